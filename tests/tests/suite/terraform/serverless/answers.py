# Runs the zip at `zip_path` as Lambda would, once its checksum shows that it is the deployed one.
import base64
import hashlib
import os
import uuid
import zipfile
from unittest import mock

function = lambda_.get_function_configuration(FunctionName='notes-default')
with open(zip_path, 'rb') as file:
    assert base64.b64encode(hashlib.sha256(file.read()).digest()).decode() == function['CodeSha256']

module, handler = function['Handler'].split('.')
code = {}
with mock.patch.dict(os.environ, function['Environment']['Variables']), zipfile.ZipFile(zip_path) as archive:
    exec(archive.read(f'{module}.py'), code)
code['table'].meta.client.meta.events.register('before-send', choose_account)

request = {'pathParameters': {'id': uuid.uuid4().hex}, 'isBase64Encoded': False}
result = []
for method, body in [('GET', {}), ('PUT', {'body': 'tea'}), ('GET', {})]:
    reply = code[handler]({**request, **body, 'requestContext': {'http': {'method': method}}}, None)
    result.append([reply['statusCode'], reply['body']])
