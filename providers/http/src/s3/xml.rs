//! S3's XML: its errors, its replies, and the few documents that are sent to it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use kyku::provider::{ApiResult, Failure, check_xml_depth};
use md5::{Digest, Md5};
use roxmltree::{Document, Node};

use super::Service;
use crate::reply::unexpected;
use crate::{Dialect, Refusal, Request, StatusCode};

impl Dialect for &'static Service {
    fn name(&self) -> &'static str {
        self.name
    }

    fn refusal(&self, _status: StatusCode, body: &[u8]) -> Option<Refusal> {
        let document = parse(body, "Error").ok()?;
        let error = document.root_element();
        let code = text(error, "Code")?;
        let refusal = Refusal::new(code, text(error, "Message").unwrap_or(code));
        let (access_key, secret_key) = (self.variables.access_key, self.variables.secret_key);
        Some(match code {
            "NoSuchBucket" => refusal.not_found(),
            "SlowDown" => refusal.meaning(Failure::Throttled(None)),
            "OperationAborted" => refusal.meaning(Failure::InUse),
            "InvalidAccessKeyId" | "SignatureDoesNotMatch" => {
                refusal.help(format!("check `{access_key}` and `{secret_key}`"))
            }
            "AccessDenied" | "BucketAlreadyExists" => refusal.help(
                "all customers share bucket names, so choose another if this one is not yours; if it is, give the key full access",
            ),
            "RequestTimeTooSkewed" => refusal.help("set this machine's clock"),
            _ => refusal,
        })
    }
}

/// The document in `body`, whose root must be the element `root`.
pub(super) fn parse<'a>(body: &'a [u8], root: &str) -> ApiResult<Document<'a>> {
    let text = str::from_utf8(body).ok().filter(|text| check_xml_depth(text).is_ok());
    let document = text.and_then(|text| Document::parse(text).ok());
    document
        .filter(|document| document.root_element().tag_name().name() == root)
        .ok_or_else(|| unexpected(&format!("it is not an S3 `{root}` document")))
}

/// The children of `parent` that have this name.
pub(super) fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

/// The text of the first such child.
pub(super) fn text<'a>(parent: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    children(parent, name).next()?.text()
}

/// An element around text. White space other than a space is escaped, or a parser would change it.
pub(super) fn element(name: &str, text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '\r' | '\n' | '\t' => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    format!("<{name}>{}</{name}>", text.chars().map(escape).collect::<String>())
}

/// Gives `request` the document `root` around `inner`, with the checksum that some calls insist on.
pub(super) fn with_document(request: Request, root: &str, inner: &str) -> Request {
    let body =
        format!(r#"<{root} xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{inner}</{root}>"#);
    with_checksum(request, "application/xml", body)
}

/// Gives `request` a body and its checksum.
pub(super) fn with_checksum(request: Request, content_type: &'static str, body: String) -> Request {
    request.header("content-md5", STANDARD.encode(Md5::digest(&body))).body(content_type, body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_from_an_element() {
        let key = "a</Key><Key>b & c\r\n\t]]> ü";
        let document = format!("<Object>{}</Object>", element("Key", key));
        let document = parse(document.as_bytes(), "Object").unwrap();
        assert_eq!(text(document.root_element(), "Key"), Some(key));
    }

    #[test]
    fn other_pages_and_deep_documents_are_not_replies() {
        let deep = format!("<Error>{}{}</Error>", "<a>".repeat(100_000), "</a>".repeat(100_000));
        for body in ["", "<html><body>log in</body></html>", "{}", "<Error>", &deep] {
            assert!(parse(body.as_bytes(), "Error").is_err());
        }
    }
}
