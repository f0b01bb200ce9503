//! What each tool holds, in a form in which the two can be compared.

use std::collections::{BTreeMap, BTreeSet};

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use base64::prelude::{BASE64_STANDARD, Engine};
use kyku_tests::project::PASSPHRASE;
use serde_json::{Value, json};

/// The lists whose order means something. Each tool writes a set in an order of its own.
const ORDERED: &[&str] = &["allowed_uses", "dns_names", "input", "result", "search_path", "values"];

/// The attributes of each resource in a state of Kyku's, decrypted, and the outputs under `"outputs"`.
pub fn in_state(state: &Value) -> BTreeMap<String, Value> {
    let parameters = &state["encryptionMeta"]["kdfParams"];
    let salt = BASE64_STANDARD.decode(parameters["salt"].as_str().unwrap_or_default()).unwrap();
    let iterations = parameters["iterations"].as_u64().unwrap_or(1).try_into().unwrap();
    let key = kyku_kdf::derive_key(PASSPHRASE.as_bytes(), &salt, iterations);
    let cipher = Aes256Gcm::new_from_slice(&*key).unwrap();

    let mut objects = BTreeMap::new();
    for (id, resource) in state["resources"].as_object().into_iter().flatten() {
        objects.insert(id.clone(), decrypted(&cipher, id, "/outputs", &resource["outputs"]));
    }
    objects.insert("outputs".to_owned(), decrypted(&cipher, "", "/outputs", &state["outputs"]));
    objects
}

fn decrypted(cipher: &Aes256Gcm, id: &str, pointer: &str, value: &Value) -> Value {
    let inside = |key: &str, value| {
        let key = key.replace('~', "~0").replace('/', "~1");
        decrypted(cipher, id, &format!("{pointer}/{key}"), value)
    };
    match value {
        Value::Object(entries) => {
            entries.iter().map(|(key, it)| (key.clone(), inside(key, it))).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| inside(&at.to_string(), it)).collect()
        }
        Value::String(text) if text.starts_with("ENC:") => {
            let pieces = text.split(':').skip(1);
            let bytes: Vec<u8> =
                pieces.flat_map(|it| BASE64_STANDARD.decode(it).unwrap()).collect();
            let (nonce, msg) = bytes.split_at(12);
            let place = json!([id, pointer]).to_string();
            let payload = Payload { msg, aad: place.as_bytes() };
            let clear = cipher.decrypt(&nonce.try_into().unwrap(), payload).unwrap();
            serde_json::from_slice(&clear).unwrap()
        }
        other => other.clone(),
    }
}

/// Makes one tool's values comparable, from stage to stage.
pub struct Normalizer {
    /// The ends of the paths whose values are random, such as `key.id` or `uid`.
    random: Vec<&'static str>,
    /// Text that names the site or is a server's choice, and what stands for it.
    names: Vec<(String, String)>,
    /// The values that each random place has had.
    seen: BTreeMap<String, Vec<Value>>,
}

impl Normalizer {
    pub fn new(random: &'static str, site: Option<String>) -> Self {
        Self {
            random: random.split_whitespace().collect(),
            names: Vec::from_iter(site.map(|site| (site, "SITE".to_owned()))),
            seen: BTreeMap::new(),
        }
    }

    /// From now on `text` is compared as `name`, wherever it is. So a reference must be to the right
    /// object, and not to the one that it replaced.
    pub fn name(&mut self, text: &str, name: &str) {
        if self.names.iter().all(|(known, _)| known != text) {
            let earlier = self.names.iter().filter(|(_, it)| it.starts_with(&format!("<{name} ")));
            self.names.push((text.to_owned(), format!("<{name} {}>", earlier.count() + 1)));
        }
    }

    /// Each leaf by its path. Blanks are left out, as Kyku does not rewrite state for them.
    pub fn leaves(&mut self, objects: &BTreeMap<String, Value>) -> BTreeSet<String> {
        let mut leaves = BTreeSet::new();
        for (id, object) in objects {
            let value = self.normalized(id, object);
            flatten(id, &value, &mut leaves);
        }
        leaves
    }

    fn normalized(&mut self, path: &str, value: &Value) -> Value {
        if is_blank(value) {
            return Value::Null;
        }
        // A random value cannot be compared, but the stages at which it changes can.
        if self.random.iter().any(|end| path == *end || path.ends_with(&format!(".{end}"))) {
            let seen = self.seen.entry(path.to_owned()).or_default();
            if !seen.contains(value) {
                seen.push(value.clone());
            }
            return format!("<random {}>", seen.iter().position(|it| it == value).unwrap()).into();
        }
        match value {
            Value::Object(entries) => {
                let mut kept = serde_json::Map::new();
                for (key, value) in entries {
                    let value = self.normalized(&format!("{path}.{key}"), value);
                    if !value.is_null() {
                        kept.insert(self.renamed(key), value);
                    }
                }
                kept.into()
            }
            Value::Array(items) => {
                let mut items: Vec<_> = items.iter().map(|it| self.normalized(path, it)).collect();
                if !ORDERED.iter().any(|key| path.ends_with(&format!(".{key}"))) {
                    items.sort_by_key(Value::to_string);
                }
                items.into()
            }
            Value::String(text) => self.renamed(text).into(),
            other => other.clone(),
        }
    }

    fn renamed(&self, text: &str) -> String {
        self.names.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
    }
}

fn is_blank(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

fn flatten(path: &str, value: &Value, leaves: &mut BTreeSet<String>) {
    match value {
        Value::Null => {}
        Value::Object(entries) => {
            for (key, value) in entries {
                flatten(&format!("{path}.{key}"), value, leaves);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(&format!("{path}[{index}]"), item, leaves);
            }
        }
        leaf => {
            leaves.insert(format!("{path} = {leaf}"));
        }
    }
}
