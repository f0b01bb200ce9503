//! What the log shows of a request.
//!
//! A reply can hold a secret that no run has seen: a new server's root password, a kubeconfig, a
//! neighbour's start-up script. No list of names finds all of those. So a body keeps its structure,
//! and of its values only those that are known to be harmless.

use std::collections::HashSet;
use std::net::IpAddr;

use kyku::__private::Expr;
use kyku::Json;
use kyku::provider::KeyPath;
use kyku::provider::log::Body;

use super::parse;
use crate::crypto::mask::{self, ENCRYPTED, REDACTED, UNKNOWN, mask, mask_strong};
use crate::crypto::sensitive::{conceal, is_sensitive_name};
use crate::data::Data;

/// Of a larger body, only the size is shown.
const MAX_BYTES: usize = 1 << 20;

/// The names of what a server alone sets. Any field that a user can set, a `name` too, may have
/// been given a secret by another commit than the one that is checked out.
const SERVERS_OWN: [&str; 14] = [
    "id",
    "uid",
    "requestid",
    "status",
    "state",
    "phase",
    "code",
    "kind",
    "apiversion",
    "resourceversion",
    "action",
    "created",
    "createdat",
    "creationtimestamp",
];
/// Under these a server explains itself, in the words that an error would quote anyway.
const REPORTS: [&str; 3] = ["error", "errors", "conditions"];
const EXPLANATIONS: [&str; 3] = ["message", "reason", "type"];
/// Under these, users choose the names, which then say nothing of the values.
const FREE_FORM: [&str; 9] = [
    "data",
    "stringdata",
    "binarydata",
    "values",
    "env",
    "environment",
    "variables",
    "payload",
    "annotations",
];

/// A request's line, less any login in a URL and any value of a sensitive name.
pub(super) fn line(line: &str) -> String {
    let words: Vec<_> = line.split(' ').map(word).collect();
    mask(&words.join(" "))
}

fn word(word: &str) -> String {
    let mut shown = String::new();
    for piece in word.split_inclusive(['?', '&']) {
        let end = piece.trim_end_matches(['?', '&']).len();
        let (piece, separator) = piece.split_at(end);
        let is_secret = |name: &str| {
            let name = name.to_ascii_lowercase();
            is_sensitive_name(&name) || name.ends_with("sig") || name.ends_with("signature")
        };
        match (piece.split_once('='), piece.split_once("://")) {
            (Some((name, _)), _) if is_secret(name) => shown.extend([name, "=", REDACTED]),
            (_, Some((scheme, rest))) => {
                let authority = rest.split('/').next().unwrap_or_default();
                let host = authority.rfind('@').map_or(0, |at| at + 1);
                shown.extend([scheme, "://", rest.split_at(host).1]);
            }
            _ => shown.push_str(piece),
        }
        shown.push_str(separator);
    }
    shown
}

/// `declared` holds the texts that a plan would show.
pub(super) fn body(body: Body, is_refusal: bool, declared: &HashSet<String>) -> Option<String> {
    let size = |bytes| (bytes > 0).then(|| format!("[{bytes} bytes]"));
    let (mut data, may_echo) = match body {
        Body::None => return None,
        Body::Closed(bytes) => return size(bytes),
        Body::Bytes(bytes) => {
            match Some(&bytes).filter(|it| it.len() <= MAX_BYTES).and_then(|it| parse::tree(it)) {
                Some(tree) => (Data::from(tree), false),
                None => return size(bytes.len()),
            }
        }
        // A Terraform provider may put a secret, or a hash of it, in any attribute.
        Body::Value(data) => {
            let has_secret = data.has_secret();
            (data, has_secret)
        }
    };
    conceal(&mut data, None, &KeyPath::default());
    let secrets = data.secrets().into_iter().filter_map(Json::as_str);
    let shown =
        Shown { declared, secrets: secrets.filter(|it| it.len() >= mask::SHORTEST).collect() };
    let place = if may_echo || mask::is_incomplete() {
        Place::Opaque
    } else if is_refusal {
        Place::Report
    } else {
        Place::Object
    };
    Some(shown.json(&data, "", place).to_string())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Object,
    Report,
    /// Only declared texts are shown here.
    Opaque,
}

impl Place {
    fn under(self, name: &str) -> Self {
        if self == Self::Opaque || FREE_FORM.contains(&name) {
            Self::Opaque
        } else if REPORTS.contains(&name) {
            Self::Report
        } else {
            self
        }
    }

    fn shows(self, name: &str, json: &Json) -> bool {
        let is_explanation = self == Self::Report && EXPLANATIONS.contains(&name);
        let is_plain = is_explanation || SERVERS_OWN.contains(&name);
        self != Self::Opaque && (is_plain || json.as_str().is_none_or(is_harmless))
    }
}

struct Shown<'a> {
    declared: &'a HashSet<String>,
    /// Those that this body holds under a sensitive name. It may repeat them under another.
    secrets: Vec<&'a str>,
}

impl Shown<'_> {
    fn json(&self, data: &Data, name: &str, place: Place) -> Json {
        match data {
            Data::List(items) => items.iter().map(|it| self.json(it, name, place)).collect(),
            Data::Map(entries) => {
                let each = entries.iter().map(|(key, value)| {
                    let mut name = key.to_ascii_lowercase();
                    name.retain(|c| !matches!(c, '_' | '-'));
                    (mask(key), self.json(value, &name, place.under(&name)))
                });
                each.collect()
            }
            Data::Secret(_) => ENCRYPTED.into(),
            Data::Unknown { .. } => UNKNOWN.into(),
            Data::Plain(json @ (Json::Null | Json::Bool(_))) => json.clone(),
            Data::Plain(json) => self.scalar(json, name, place),
        }
    }

    fn scalar(&self, json: &Json, name: &str, place: Place) -> Json {
        let text = Expr::text_of(json);
        let shown = if text.is_empty() || self.declared.contains(&text) {
            mask_strong(&text)
        } else if self.secrets.iter().any(|secret| text.contains(secret)) {
            ENCRYPTED.to_owned()
        } else if place.shows(name, json) {
            mask(&text)
        } else if mask(&text) != text {
            ENCRYPTED.to_owned()
        } else {
            REDACTED.to_owned()
        };
        if shown == text { json.clone() } else { shown.into() }
    }
}

/// A flag or a port as XML and forms spell them, an address, a network, or an id of EC2's.
fn is_harmless(text: &str) -> bool {
    let network = text.split_once('/').filter(|(_, bits)| bits.parse::<u8>().is_ok());
    let is_id = text.split_once('-').is_some_and(|(kind, digits)| {
        (1..=8).contains(&kind.len())
            && kind.bytes().all(|it| it.is_ascii_lowercase())
            && digits.len() == 17
            && digits.bytes().all(|it| it.is_ascii_hexdigit())
    });
    is_id
        || text.parse::<bool>().is_ok()
        || text.parse::<u16>().is_ok()
        || network.map_or(text, |(address, _)| address).parse::<IpAddr>().is_ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(json: &Json) -> Json {
        let declared = HashSet::from(["nginx:1.29".to_owned()]);
        let text = body(Body::Bytes(json.to_string().into_bytes()), false, &declared).unwrap();
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn a_secret_that_only_a_reply_holds_is_hidden_under_any_name() {
        let reply = json!({
            "id": 7, "status": "running", "ip": "10.0.0.2", "image": "nginx:1.29",
            "root_password": "first-canary",
            "error": { "message": "it was set to first-canary", "reason": "Taken" },
            "cookie_name": "fifth-canary", "vpc": "vpc-0123456789abcdef0",
            "kubeconfig": "second-canary",
            "AccessKeyId": "third-canary",
            "data": { "name": "fourth-canary", "pin": 1234, "image": "nginx:1.29" },
        });
        let expected = json!({
            "id": 7, "status": "running", "ip": "10.0.0.2", "image": "nginx:1.29",
            "root_password": ENCRYPTED,
            "error": { "message": ENCRYPTED, "reason": "Taken" },
            "cookie_name": REDACTED, "vpc": "vpc-0123456789abcdef0",
            "kubeconfig": REDACTED,
            "AccessKeyId": REDACTED,
            "data": { "name": REDACTED, "pin": REDACTED, "image": "nginx:1.29" },
        });
        assert_eq!(shown(&reply), expected);
        let token = body(Body::Bytes(b"a-bare-token".to_vec()), false, &HashSet::new());
        assert_eq!(token.as_deref(), Some("[12 bytes]"));
    }

    #[test]
    fn a_run_that_cannot_read_its_secrets_shows_only_what_is_declared() {
        mask::Mask::default().share_with_this_thread();
        let reply = json!({ "status": "a secret name", "port": 5432, "image": "nginx:1.29" });
        mask::remember_text("secret");
        assert_eq!(shown(&reply)["status"], "a [encrypted] name");
        mask::note_incomplete();
        assert_eq!(
            shown(&reply),
            json!({ "status": ENCRYPTED, "port": REDACTED, "image": "nginx:1.29" })
        );
        mask::Mask::default().share_with_this_thread();
    }

    #[test]
    fn a_line_loses_its_logins_and_tokens() {
        for (given, expected) in [
            ("GET http://h/a@b?page=2&name=x", "GET http://h/a@b?page=2&name=x"),
            (
                "GET http://u:p@h/a?token=t&X-Amz-Signature=s&b=1",
                "GET http://h/a?token=[redacted]&X-Amz-Signature=[redacted]&b=1",
            ),
            (
                "upgrade --repo=https://u:p@w@h/c --password=p",
                "upgrade --repo=https://h/c --password=[redacted]",
            ),
        ] {
            assert_eq!(line(given), expected);
        }
    }
}
