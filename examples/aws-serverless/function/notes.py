"""Keeps notes in a DynamoDB table, behind `GET` and `PUT /notes/{id}`."""

import base64
import os

import boto3

MAX_BYTES = 100_000

table = boto3.resource("dynamodb").Table(os.environ["TABLE"])


def handle(event, _context):
    key = {"id": event["pathParameters"]["id"]}
    if event["requestContext"]["http"]["method"] == "PUT":
        return put(key, body_of(event))
    note = table.get_item(Key=key).get("Item")
    return reply(200, note["text"]) if note else reply(404, "no such note")


def put(key, body):
    if len(body) > MAX_BYTES:
        return reply(413, f"a note holds at most {MAX_BYTES} bytes")
    table.put_item(Item={**key, "text": body.decode(errors="replace")})
    return reply(204, "")


def body_of(event):
    body = event.get("body", "")
    return base64.b64decode(body) if event["isBase64Encoded"] else body.encode()


def reply(status, text):
    return {"statusCode": status, "headers": {"content-type": "text/plain; charset=utf-8"}, "body": text}
