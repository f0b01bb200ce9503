//! Which of an object's attributes are secret.
//!
//! A provider returns the whole object with nothing marked, and repeats its arguments there: as they
//! were, respelt, moved within a set, inside longer text, or as a checksum.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::Json;
use kyku::provider::plugin::Held;
use kyku::provider::{KeyPath, Kind};
use sha2::Digest;

use super::rewritten;
use crate::crypto::sensitive::conceal_config;
use crate::crypto::{hex, mask};
use crate::data::{Content, Data};
use crate::state::{Record, SecretPaths};

/// What is known of one object's secrets.
pub struct Secrecy<'a> {
    kind: &'a Kind,
    /// Where it holds a secret, or once did. Whatever is found there later may be one too.
    places: SecretPaths,
    /// The values that were declared plain, with their places. In a list, some items may be secret
    /// and others not.
    declared_plain: Vec<(String, &'a Json)>,
    /// The spellings and checksums of its secrets.
    traces: HashSet<String>,
}

impl<'a> Secrecy<'a> {
    /// By the object's record, and by how it is `declared` now.
    pub fn new(kind: &'a Kind, record: &'a Record, declared: &'a Data) -> Self {
        let attributes = Data::Map(record.attributes.clone());
        let mut places = record.secret_paths();
        places.add(SecretPaths::of(declared));
        places.add(SecretPaths::of(&attributes));

        let (mut declared_plain, mut traces) = (Vec::new(), HashSet::new());
        let declared_secrets = declared.secrets();
        for config in record.attempts.iter().chain([&record.config, declared]) {
            for (path, leaf) in config.leaves() {
                if let Data::Plain(json) = leaf
                    && !declared_secrets.contains(&json)
                {
                    declared_plain.push((SecretPaths::place_of(&path), json));
                }
            }
            for secret in texts(config.secrets()) {
                traces.extend(mask::encodings(secret));
                traces.extend(checksums(secret));
            }
        }
        Self { kind, places, declared_plain, traces }
    }

    /// The attributes, with each secret marked.
    pub fn conceal(&self, attributes: &Data) -> Data {
        let mut attributes = attributes.clone();
        let plain: Vec<_> = self.declared_plain.iter().map(|(_, json)| (*json).clone()).collect();
        conceal_config(&mut attributes, self.kind, &plain);
        // What the provider made up and marked, such as a password, it may also repeat unmarked.
        let made: Vec<_> = texts(attributes.secrets())
            .into_iter()
            .filter(|secret| secret.len() >= mask::SHORTEST_PIECE)
            .flat_map(mask::encodings)
            .collect();
        rewritten(&attributes, &KeyPath::default(), &mut |path, data| {
            let is_secret = self.is_at_secret_place(path, data) || self.has_trace(data, &made);
            is_secret.then(|| hidden(data))
        })
    }

    /// The same for a whole object. Its secrets are masked from now on.
    pub fn conceal_held(&self, held: &Held) -> Held {
        let attributes = self.conceal(&held.attributes);
        attributes.secrets().into_iter().for_each(mask::remember);
        // Its identity repeats some of the attributes.
        let secrets: Vec<_> = texts(attributes.secrets()).into_iter().map(str::to_owned).collect();
        let memory = rewritten(&held.memory, &KeyPath::default(), &mut |_, data| {
            self.has_trace(data, &secrets).then(|| hidden(data))
        });
        Held { attributes, memory }
    }

    fn is_at_secret_place(&self, path: &KeyPath, data: &Data) -> bool {
        let is_blank =
            data.is_null() || data.is_empty() || data.clear().is_some_and(|json| json == "");
        if is_blank || !self.places.contains(path) {
            return false;
        }
        let place = SecretPaths::place_of(path);
        !self.declared_plain.iter().any(|(at, json)| *at == place && data.clear() == Some(json))
    }

    /// Whether the leaf is text that gives a secret away. What is declared plain gives away nothing.
    fn has_trace(&self, data: &Data, more: &[String]) -> bool {
        let Data::Plain(Json::String(text)) = data else { return false };
        let is_trace = |trace: &String| {
            // A short one turns up in longer text by chance.
            let is_there = if trace.len() < mask::SHORTEST_PIECE {
                !text.is_empty() && text == trace
            } else {
                text.contains(trace)
            };
            let mut plain = self.declared_plain.iter().filter_map(|(_, json)| json.as_str());
            is_there && !plain.any(|plain| plain.contains(trace))
        };
        mask::holds_strong(text) || self.traces.iter().chain(more).any(is_trace)
    }
}

/// A list or a map becomes one secret, so that its keys are hidden too.
fn hidden(data: &Data) -> Data {
    match data.reveal() {
        _ if matches!(data, Data::Secret(_)) => data.clone(),
        Some(json) => Data::secret(Content::Clear(json), None),
        None if data.has_unknown() => Data::Unknown { secret: true },
        None => Data::redacted(),
    }
}

/// The text in these values, at any depth.
fn texts(mut open: Vec<&Json>) -> Vec<&str> {
    let mut texts = Vec::new();
    while let Some(json) = open.pop() {
        match json {
            Json::String(text) => texts.push(text.as_str()),
            Json::Array(items) => open.extend(items),
            Json::Object(entries) => open.extend(entries.values()),
            Json::Null | Json::Bool(_) | Json::Number(_) => {}
        }
    }
    texts
}

/// State holds no hash of a secret, as a guess could be tried against it.
fn checksums(secret: &str) -> Vec<String> {
    let digests = [
        md5::Md5::digest(secret).to_vec(),
        sha1::Sha1::digest(secret).to_vec(),
        sha2::Sha256::digest(secret).to_vec(),
        sha2::Sha512::digest(secret).to_vec(),
    ];
    digests.iter().flat_map(|digest| [hex(digest, usize::MAX), BASE64.encode(digest)]).collect()
}
