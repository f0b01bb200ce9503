//! A request to AWS and its reply, as the proxy sees them.

use std::collections::BTreeMap;

use axum::http::{HeaderMap, Method, Uri};
use serde_json::{Value, json};

/// One request.
#[derive(Clone, Debug)]
pub struct Call {
    /// The access key that signed it.
    pub access_key: String,
    /// The region that it was signed for.
    pub region: String,
    /// The service that it was signed for.
    pub service: String,
    /// `CreateVpc`, or for a REST service its method and path, with S3's subresource.
    pub action: String,
    /// The parameters of its query and its form.
    pub params: BTreeMap<String, String>,
    /// Its `If-Match` header, or nothing.
    pub if_match: String,
    /// Its body.
    pub body: String,
}

/// One reply.
#[derive(Clone, Debug)]
pub struct Reply {
    /// Its status.
    pub status: u16,
    /// Its body.
    pub body: String,
    pub(super) headers: HeaderMap,
}

impl Reply {
    /// A reply of the test's own.
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), headers: HeaderMap::new() }
    }

    /// The same reply, with `new` wherever its body had `old`.
    #[must_use]
    pub fn replace(mut self, old: &str, new: &str) -> Self {
        self.body = self.body.replace(old, new);
        self
    }
}

impl Call {
    pub(super) fn new(method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
        let (_, credential) =
            header("authorization").split_once("Credential=").expect("it is signed");
        let scope: Vec<_> = credential.split('/').collect();
        let form = if header("content-type").contains("form-urlencoded") { body } else { &[] };
        let params: BTreeMap<_, _> = [uri.query().unwrap_or_default().as_bytes(), form]
            .into_iter()
            .flat_map(|text| url::form_urlencoded::parse(text).into_owned())
            .collect();
        let action = match (params.get("Action"), header("x-amz-target").split_once('.')) {
            (Some(action), _) => action.clone(),
            (None, Some((_, action))) => action.to_owned(),
            (None, None) => {
                let bare = params.iter().filter(|(_, value)| value.is_empty());
                bare.fold(format!("{method} {}", uri.path()), |text, (key, _)| text + "?" + key)
            }
        };
        Self {
            access_key: scope[0].to_owned(),
            region: scope[2].to_owned(),
            service: scope[3].to_owned(),
            action,
            params,
            if_match: header("if-match").to_owned(),
            body: String::from_utf8_lossy(body).into_owned(),
        }
    }

    /// Whether it can change anything.
    pub fn mutates(&self) -> bool {
        let is_tag_list = self.action == "POST /2013-04-01/tags/hostedzone";
        !is_tag_list
            && !["Describe", "List", "Get", "GET ", "HEAD "]
                .iter()
                .any(|read| self.action.starts_with(read))
    }

    /// The parameter of this name, if it has one.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str)
    }

    /// Its body, as JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// An error, in the form that its service gives one.
    pub fn refusal(&self, status: u16, code: &str, message: &str) -> Reply {
        let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
        match self.service.as_str() {
            "ec2" => Reply::new(status, format!("<Response><Errors>{error}</Errors></Response>")),
            "s3" => Reply::new(status, error),
            "acm" | "eks" | "kms" | "secretsmanager" => {
                Reply::new(status, json!({ "__type": code, "message": message }))
            }
            _ => Reply::new(status, format!("<ErrorResponse>{error}</ErrorResponse>")),
        }
    }
}
