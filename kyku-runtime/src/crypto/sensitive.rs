//! Which plain values are treated as secrets, by their name or their content.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::provider::plugin::Shape;
use kyku::provider::{KeyPath, Kind};
pub use kyku::sensitive::is_sensitive_name;
use kyku::sensitive::{
    has_sensitive_content, has_sensitive_ending, is_public_key, is_sensitive_entry,
};

use super::vault::PREFIX;
use crate::data::{Content, Data};

fn is_sensitive_text(text: &str) -> bool {
    text.starts_with(PREFIX) || has_sensitive_content(text)
}

/// Turns every sensitive plain leaf into a secret, and returns the paths of those that the kind's
/// table did not ask for. `path` is where `data` sits in a part's config.
pub fn conceal(data: &mut Data, kind: Option<&Kind>, path: &KeyPath) -> Vec<KeyPath> {
    let mut walk = Walk::new(kind, &[]);
    walk.visit(data, path, false);
    walk.concealed
}

/// The same for a whole config. A value that the user marked `plain` is not secret for its name.
pub fn conceal_config(config: &mut Data, kind: &Kind, plain: &[Json]) {
    Walk::new(Some(kind), plain).visit(config, &KeyPath::default(), false);
}

/// The same for a value that stands by itself under `name`, such as an output.
pub fn conceal_named(name: &str, data: &mut Data, plain: &[Json]) {
    Walk::new(None, plain).visit(data, &KeyPath::default(), is_sensitive_name(name));
}

/// Where a config of format 1 has plain text that the format encrypts.
pub fn first_plaintext(config: &Data) -> Option<KeyPath> {
    let mut walk = Walk { by_name: has_sensitive_ending, ..Walk::new(None, &[]) };
    walk.visit(&mut config.clone(), &KeyPath::default(), false);
    walk.concealed.into_iter().next()
}

struct Walk<'a> {
    kind: Option<&'a Kind>,
    shape: Option<&'a dyn Shape>,
    plain: &'a [Json],
    by_name: fn(&str) -> bool,
    /// What was concealed without the provider asking for it.
    concealed: Vec<KeyPath>,
}

impl<'a> Walk<'a> {
    fn new(kind: Option<&'a Kind>, plain: &'a [Json]) -> Self {
        let shape = kind.and_then(|kind| kind.shape);
        let kind = kind.filter(|kind| kind.keys.iter().any(|key| key.sensitive.is_some()));
        Self { kind, shape, plain, by_name: is_sensitive_name, concealed: Vec::new() }
    }

    fn visit(&mut self, data: &mut Data, path: &KeyPath, named: bool) {
        match data {
            Data::Map(entries) => {
                let flags: Vec<bool> = entries
                    .keys()
                    .map(|name| named || self.is_named(path, name, entries))
                    .collect();
                for ((name, value), named) in entries.iter_mut().zip(flags) {
                    self.visit(value, &path.key(name), named);
                }
            }
            Data::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.visit(item, &path.index(index), named);
                }
            }
            Data::Unknown { secret } => *secret |= self.rule(path).unwrap_or(named),
            Data::Secret(_) | Data::Plain(Json::Null | Json::Bool(_)) => {}
            // Providers fill unset text with this, which would make a secret of most objects.
            Data::Plain(json) if self.shape.is_some() && *json == "" => {}
            Data::Plain(json) => {
                let text = json.as_str().unwrap_or_default();
                let rule = self.rule(path);
                let by_name = named && !is_public_key(text) && !self.plain.contains(json);
                if is_sensitive_text(text) || rule.unwrap_or(by_name) {
                    *data = Data::secret(Content::Clear(json.take()), None);
                    self.concealed.extend((rule != Some(true)).then(|| path.clone()));
                }
            }
        }
    }

    /// A schema says itself which of its names are secret: `kms_key` and `hash_key` are not. It
    /// cannot say so of a map's keys, nor of a `value` that a user gave a name.
    fn is_named(&self, path: &KeyPath, name: &str, entries: &BTreeMap<String, Data>) -> bool {
        let is_the_schemas = |shape: &dyn Shape| shape.slot(&path.key(name)).is_named_by_schema;
        is_sensitive_entry(name, entries, self.by_name)
            && (name == "value" || !self.shape.is_some_and(is_the_schemas))
    }

    fn rule(&self, path: &KeyPath) -> Option<bool> {
        if let Some(shape) = self.shape {
            let slot = shape.slot(path);
            return (slot.is_sensitive || slot.is_write_only).then_some(true);
        }
        self.kind?.rule(path, |key| key.sensitive)
    }
}

#[cfg(test)]
mod tests {
    use kyku::provider::Key;
    use serde_json::json;

    use super::*;

    static POD: Kind = Kind::new("pod")
        .keys(&[Key::new("**.topologyKey").not_secret(), Key::new("data").secret()]);

    #[track_caller]
    fn check(config: Json, expected: bool) {
        let mut data = Data::from(config.clone());
        conceal(&mut data, Some(&POD), &KeyPath::default());
        assert_eq!(data.has_secret(), expected, "{config}");
        assert_eq!(data.reveal(), Some(config));
    }

    #[test]
    fn secrets_are_found_by_name_content_and_table() {
        for name in [
            "password",
            "MasterUserPassword",
            "API_KEY",
            "ssh-private-key",
            "connectionString",
            "secret_key_base",
            "credentials",
            "key",
            "DB_PASS",
            "dbPass",
            "DB_PASSWD",
            "PASSPHRASE",
            "PASSWORD_1",
            "mysql.pwd",
        ] {
            check(json!({ "deep": [{ name: "x" }] }), true);
        }
        check(json!({ "credentials": { "user": 1234 } }), true);
        check(json!({ "env": [{ "name": "DB_PASSWORD", "value": "x" }] }), true);
        check(json!({ "Tags": [{ "Key": "api_token", "Value": "x" }] }), true);
        check(json!({ "url": "see postgres://app:p%40ss@db:5432/app" }), true);
        check(json!({ "note": "-----BEGIN OPENSSH PRIVATE KEY-----\nabc" }), true);
        check(json!({ "note": "ENC:looks:sealed" }), true);
        check(json!({ "topologyKey": "ENC:looks:sealed" }), true);
        check(json!({ "data": { "a": "x" } }), true);
    }

    #[test]
    fn a_value_that_is_marked_plain_escapes_its_name_and_nothing_else() {
        let url = "postgres://app:pw@db";
        let config = json!({ "CACHE_KEY": "v2", "API_KEY": "x", "data": "v2", "url": url });
        let mut data = Data::from(config);
        conceal_config(&mut data, &POD, &["v2".into(), url.into()]);
        let secret: Vec<_> = data.entries().filter(|(_, it)| it.has_secret()).collect();
        assert_eq!(
            secret.iter().map(|(key, _)| *key).collect::<Vec<_>>(),
            ["API_KEY", "data", "url"]
        );
    }

    #[test]
    fn the_first_format_is_held_only_to_the_names_that_it_encrypted() {
        assert_eq!(first_plaintext(&json!({ "DB_PASS": "x" }).into()), None);
        assert!(first_plaintext(&json!({ "password": "x" }).into()).is_some());
    }

    #[test]
    fn lookalikes_stay_readable() {
        check(
            json!({ "use_password": true, "token": null, "keys": "x", "passwords_kept": 3 }),
            false,
        );
        check(
            json!({ "public_key": "x", "PublicKeyMaterial": "x", "key": "ssh-ed25519 AAAA" }),
            false,
        );
        check(
            json!({ "tags": [{ "Key": "team", "Value": "web" }], "match": { "key": "zone", "operator": "In" } }),
            false,
        );
        check(json!({ "url": "https://host:8443/a@b", "git": "ssh://git@host:22/x" }), false);
        check(json!({ "BYPASS": "x", "compass": "x", "pass_count": 2, "key_2": "x" }), false);
        check(json!({ "affinity": { "topologyKey": "zone" } }), false);
    }
}
