//! Requests, endpoints and errors are as the official SDK had them.

use std::collections::BTreeSet;

use kyku::Json;
use serde::Deserialize;
use serde_json::json;

use super::sent::{Sent, config, signing};
use crate::wire::tables::*;
use crate::wire::{Operation, ServiceError, kms, request};

static SERVICES: [(&str, &[&Operation]); 10] = [
    ("acm", acm::ALL),
    ("eks", eks::ALL),
    ("elbv2", elbv2::ALL),
    ("iam", iam::ALL),
    ("kms", &[&kms::ENCRYPT, &kms::DECRYPT]),
    ("rds", rds::ALL),
    ("route53", route53::ALL),
    ("s3", s3::ALL),
    ("secretsmanager", secretsmanager::ALL),
    ("sts", sts::ALL),
];

fn operations(service: &str) -> &'static [&'static Operation] {
    SERVICES.iter().find(|(name, _)| *name == service).unwrap().1
}

#[derive(Deserialize)]
struct RecordedRequest {
    service: String,
    operation: String,
    input: Json,
    request: Sent,
}

#[test]
fn every_operation_is_sent_as_the_sdk_sent_it() {
    let mut seen = BTreeSet::new();
    for line in include_str!("recorded/requests.jsonl").lines() {
        let RecordedRequest { service, operation, input, mut request } =
            serde_json::from_str(line).unwrap();
        let found = operations(&service).iter().find(|it| it.name == operation).unwrap();
        // The SDK names some of S3's operations for its own logs. botocore does not.
        request.query.as_object_mut().unwrap().remove("x-id");
        let ours = Sent::of(found, &input).without_token(found, &input);
        assert_eq!(ours, request.without_token(found, &input), "{operation}: {input}");
        seen.insert((service, operation));
    }
    assert_eq!(seen.len(), SERVICES.iter().map(|(_, all)| all.len()).sum::<usize>());
}

#[test]
fn every_service_is_where_the_sdk_found_it() {
    for line in include_str!("recorded/endpoints.txt").lines() {
        let (asked, expected) = line.split_once(" -> ").unwrap();
        let [service, bucket, region, variant, endpoint] = asked.split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("{line}");
        };
        let (operation, input) = match (service, bucket) {
            ("eks", _) => (&eks::LIST_CLUSTERS, json!({})),
            ("route53", _) => (&route53::LIST_HOSTED_ZONES, json!({})),
            ("s3", "-") => (&s3::LIST_BUCKETS, json!({})),
            ("s3", _) => (&s3::GET_BUCKET_TAGGING, json!({ "Bucket": bucket })),
            _ => (operations(service)[0], json!({})),
        };
        let config = config(variant, Some(endpoint).filter(|url| *url != "-"));
        let found = match request(&signing(&config, region), operation, &input).map(Sent::from) {
            Ok(sent) => format!("{} {}", sent.address, sent.scope),
            Err(_) => "refused".to_owned(),
        };
        assert_eq!(found, expected, "{asked}");
    }
}

#[derive(Deserialize)]
struct RecordedError {
    service: String,
    error_type: String,
    body: String,
    code: Option<String>,
    message: Option<String>,
}

#[test]
fn errors_are_read_as_the_sdk_read_them() {
    for line in include_str!("recorded/errors.jsonl").lines() {
        let RecordedError { service, error_type, body, code, message } =
            serde_json::from_str(line).unwrap();
        let mut reply = http::Response::new(body.into_bytes());
        if !error_type.is_empty() {
            reply.headers_mut().insert("x-amzn-errortype", error_type.parse().unwrap());
        }
        let read = ServiceError::read(operations(&service)[0], &reply);
        assert_eq!(read, ServiceError { code, message }, "{line}");
    }
}
