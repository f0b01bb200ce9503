//! The code and message of a reply that is no success.

use kyku::Json;
use kyku::provider::parse_json_reply;

use super::decode::parse;
use super::shape::{Operation, Protocol};

/// What a service said. A proxy's page has neither a code nor a message.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct ServiceError {
    pub code: Option<String>,
    pub message: Option<String>,
}

impl ServiceError {
    pub fn read(operation: &Operation, reply: &http::Response<Vec<u8>>) -> Self {
        match operation.protocol {
            Protocol::Json { .. } | Protocol::RestJson => Self::in_json(reply),
            _ => Self::in_xml(reply.body()).unwrap_or_default(),
        }
    }

    fn in_json(reply: &http::Response<Vec<u8>>) -> Self {
        let body: Json = parse_json_reply(reply.body()).unwrap_or_default();
        let first = |keys: &[&str]| keys.iter().find_map(|key| body[key].as_str());
        let header = reply.headers().get("x-amzn-errortype").and_then(|it| it.to_str().ok());
        // A code can come with a namespace before it, and an address after it.
        let code = header.or_else(|| first(&["__type", "code"]));
        let code = code.and_then(|code| code.split(':').next()?.rsplit('#').next());
        let message = first(&["message", "Message", "errorMessage"]);
        Self { code: code.map(str::to_owned), message: message.map(str::to_owned) }
    }

    fn in_xml(body: &[u8]) -> Option<Self> {
        let document = parse(std::str::from_utf8(body).ok()?.trim()).ok()?;
        let named = |name: &str| document.descendants().find(|it| it.tag_name().name() == name);
        let text = |name: &str| Some(named(name)?.text()?.to_owned());
        let code = match named("InvalidChangeBatch") {
            // Route 53 gives this one error a document of its own.
            Some(_) => "InvalidChangeBatch".to_owned(),
            None => named("Error").and(text("Code"))?,
        };
        Some(Self { code: Some(code), message: text("Message") })
    }
}
