//! Where the keys of S3's `CreateBucket` go in its request.

use kyku::{Error, Json, Result};

use super::xml;
use crate::Request;

const CONFIGURATION: &str = "CreateBucketConfiguration";

/// The keys that travel as headers. Any other is an element of the configuration document.
const HEADERS: &[(&str, &str)] = &[
    ("ACL", "x-amz-acl"),
    ("GrantFullControl", "x-amz-grant-full-control"),
    ("GrantRead", "x-amz-grant-read"),
    ("GrantReadACP", "x-amz-grant-read-acp"),
    ("GrantWrite", "x-amz-grant-write"),
    ("GrantWriteACP", "x-amz-grant-write-acp"),
    ("ObjectLockEnabledForBucket", "x-amz-bucket-object-lock-enabled"),
    ("ObjectOwnership", "x-amz-object-ownership"),
];

/// The headers and the document of a create.
#[derive(Debug, Default, PartialEq)]
pub(super) struct RequestParts {
    headers: Vec<(&'static str, String)>,
    elements: String,
}

impl RequestParts {
    pub fn added_to(self, request: Request) -> Request {
        let headers = self.headers.into_iter();
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        if self.elements.is_empty() {
            return request;
        }
        xml::with_document(request, CONFIGURATION, &self.elements)
    }
}

/// Sorts the keys of `body` into headers and elements.
pub(super) fn request_parts(body: &Json, location: Option<&str>) -> Result<RequestParts> {
    let mut parts = RequestParts::default();
    parts.elements.extend(location.map(|region| xml::element("LocationConstraint", region)));
    for (key, value) in body.as_object().into_iter().flatten() {
        match HEADERS.iter().find(|(name, _)| name == key) {
            Some((_, header)) => parts.headers.push((header, header_value(key, value)?)),
            None if key == "Bucket" => {}
            None if key == CONFIGURATION => parts.elements += &content(value)?,
            None => parts.elements += &elements(key, value)?,
        }
    }
    Ok(parts)
}

fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn header_value(key: &str, value: &Json) -> Result<String> {
    let text = plain(value);
    if value.is_array() || value.is_object() || !text.chars().all(|c| matches!(c, ' '..='~')) {
        return Err(Error::new(format!(
            "`{key}` is sent as a header, and its value cannot be one"
        ))
        .help("give it one line of ASCII text"));
    }
    Ok(text)
}

fn content(value: &Json) -> Result<String> {
    let entries = value.as_object().ok_or_else(|| {
        Error::new(format!("`{CONFIGURATION}` is not an object")).help("write its keys in braces")
    })?;
    entries.iter().map(|(key, value)| elements(key, value)).collect()
}

fn elements(key: &str, value: &Json) -> Result<String> {
    if !key.starts_with(|c: char| c.is_ascii_alphabetic())
        || !key.chars().all(|c| c.is_ascii_alphanumeric())
    {
        return Err(Error::new(format!("{key:?} cannot be a key of S3's `CreateBucket`"))
            .help("use S3's own spelling, such as `ObjectLockEnabledForBucket`"));
    }
    match value {
        Json::Null => Ok(String::new()),
        Json::Array(items) => items.iter().map(|item| elements(key, item)).collect(),
        Json::Object(_) => Ok(format!("<{key}>{}</{key}>", content(value)?)),
        _ => Ok(xml::element(key, &plain(value))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_become_headers_or_elements() {
        let body = json!({
            "Bucket": "assets",
            "CreateBucketConfiguration": { "Tags": { "Tag": [{ "Key": "a<" }, { "Key": 2 }] } },
            "ObjectLockEnabledForBucket": true,
        });
        let expected = RequestParts {
            headers: vec![("x-amz-bucket-object-lock-enabled", "true".into())],
            elements: "<LocationConstraint>fsn1</LocationConstraint>\
                <Tags><Tag><Key>a&#60;</Key></Tag><Tag><Key>2</Key></Tag></Tags>"
                .into(),
        };
        assert_eq!(request_parts(&body, Some("fsn1")).unwrap(), expected);
    }

    #[test]
    fn text_never_becomes_syntax() {
        for body in [json!({ "ACL": "private\r\nx-other: 1" }), json!({ "a><b": 1 })] {
            assert!(request_parts(&body, None).is_err());
        }
    }
}
