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

/// How the names end of what identifies an object, or says how it is.
const DESCRIPTIVE: [&str; 25] = [
    "id",
    "ids",
    "name",
    "names",
    "arn",
    "arns",
    "link",
    "status",
    "state",
    "phase",
    "message",
    "reason",
    "type",
    "kind",
    "version",
    "region",
    "zone",
    "location",
    "namespace",
    "protocol",
    "action",
    "time",
    "timestamp",
    "created",
    "createdat",
];
/// With one of these in its name, an id or a name may be half of a credential.
const OF_ACCESS: [&str; 9] =
    ["key", "secret", "token", "pass", "user", "auth", "credential", "session", "external"];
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
pub(super) fn body(body: Body, declared: &HashSet<String>) -> Option<String> {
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
    Some(shown.json(&data, "", may_echo || mask::is_incomplete()).to_string())
}

struct Shown<'a> {
    declared: &'a HashSet<String>,
    /// Those that this body holds under a sensitive name. It may repeat them under another.
    secrets: Vec<&'a str>,
}

impl Shown<'_> {
    /// Of what `is_opaque`, only declared texts are shown.
    fn json(&self, data: &Data, name: &str, is_opaque: bool) -> Json {
        match data {
            Data::List(items) => items.iter().map(|it| self.json(it, name, is_opaque)).collect(),
            Data::Map(entries) => {
                let each = entries.iter().map(|(key, value)| {
                    // This is how XML and forms spell the items of a list.
                    let is_item =
                        ["item", "member"].contains(&&**key) || key.parse::<u16>().is_ok();
                    let mut name = if is_item { name } else { key }.to_ascii_lowercase();
                    name.retain(|c| !matches!(c, '_' | '-'));
                    let is_opaque = is_opaque || FREE_FORM.contains(&name.as_str());
                    (mask(key), self.json(value, &name, is_opaque))
                });
                each.collect()
            }
            Data::Secret(_) => ENCRYPTED.into(),
            Data::Unknown { .. } => UNKNOWN.into(),
            Data::Plain(json @ (Json::Null | Json::Bool(_))) => json.clone(),
            Data::Plain(json) => self.scalar(json, name, is_opaque),
        }
    }

    fn scalar(&self, json: &Json, name: &str, is_opaque: bool) -> Json {
        let text = Expr::text_of(json);
        let shown = if text.is_empty() || self.declared.contains(&text) {
            mask_strong(&text)
        } else if self.secrets.iter().any(|secret| text.contains(secret)) {
            ENCRYPTED.to_owned()
        } else if !is_opaque && (json.is_number() || is_descriptive(name) || is_harmless(&text)) {
            mask(&text)
        } else if mask(&text) != text {
            ENCRYPTED.to_owned()
        } else {
            REDACTED.to_owned()
        };
        if shown == text { json.clone() } else { shown.into() }
    }
}

fn is_descriptive(name: &str) -> bool {
    let is_named = name == "code" || DESCRIPTIVE.iter().any(|ending| name.ends_with(ending));
    is_named && !OF_ACCESS.iter().any(|word| name.contains(word))
}

/// A flag or a port as XML and forms spell them, an address, or a network.
fn is_harmless(text: &str) -> bool {
    let network = text.split_once('/').filter(|(_, bits)| bits.parse::<u8>().is_ok());
    text.parse::<bool>().is_ok()
        || text.parse::<u16>().is_ok()
        || network.map_or(text, |(address, _)| address).parse::<IpAddr>().is_ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(json: &Json) -> Json {
        let declared = HashSet::from(["nginx:1.29".to_owned()]);
        let text = body(Body::Bytes(json.to_string().into_bytes()), &declared).unwrap();
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn a_secret_that_only_a_reply_holds_is_hidden_under_any_name() {
        let reply = json!({
            "id": 7, "name": "web", "status": "running", "ip": "10.0.0.2", "image": "nginx:1.29",
            "root_password": "first-canary",
            "message": "it was set to first-canary",
            "kubeconfig": "second-canary",
            "AccessKeyId": "third-canary",
            "data": { "name": "fourth-canary", "pin": 1234, "image": "nginx:1.29" },
        });
        let expected = json!({
            "id": 7, "name": "web", "status": "running", "ip": "10.0.0.2", "image": "nginx:1.29",
            "root_password": ENCRYPTED,
            "message": ENCRYPTED,
            "kubeconfig": REDACTED,
            "AccessKeyId": REDACTED,
            "data": { "name": REDACTED, "pin": REDACTED, "image": "nginx:1.29" },
        });
        assert_eq!(shown(&reply), expected);
        let token = body(Body::Bytes(b"a-bare-token".to_vec()), &HashSet::new());
        assert_eq!(token.as_deref(), Some("[12 bytes]"));
    }

    #[test]
    fn a_run_that_cannot_read_its_secrets_shows_only_what_is_declared() {
        mask::Mask::default().share_with_this_thread();
        let reply = json!({ "name": "a secret name", "port": 5432, "image": "nginx:1.29" });
        mask::remember_text("secret");
        assert_eq!(shown(&reply)["name"], "a [encrypted] name");
        mask::note_incomplete();
        assert_eq!(
            shown(&reply),
            json!({ "name": REDACTED, "port": REDACTED, "image": "nginx:1.29" })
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
