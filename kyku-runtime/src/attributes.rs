//! Taking what a cloud tells of an object into its record.

use kyku::provider::{Kind, Object};
use kyku::{Error, Json};

use crate::crypto::mask;
use crate::crypto::sensitive::conceal_named;
use crate::data::{Content, Data, MAX_DEPTH};
use crate::diff::suspects;
use crate::state::Record;

/// Takes the kind's attributes from `object`.
pub fn merge(record: &mut Record, kind: &Kind, object: &Object) {
    for attribute in kind.attributes {
        let name = attribute.name;
        let Some(json) = object.attributes.get(name) else { continue };
        let mut data = Data::from(json.clone());
        let stored = record.attributes.get(name);
        let is_said_secret = attribute.secret || object.secrets.contains(name);
        // The cloud may say only once that it is secret. But what state holds in the clear anyway,
        // such as the object's name, is no secret.
        let stays_secret = matches!(stored, Some(Data::Secret(_)))
            && (is_said_secret || !is_stored_plain(record, json));
        let is_same = stored.and_then(Data::reveal).as_ref() == Some(json)
            && stays_secret == matches!(stored, Some(Data::Secret(_)));
        if is_same || data.depth() > MAX_DEPTH {
            continue;
        }
        if !json.is_null() && (is_said_secret || stays_secret || echoes_secret(record, json)) {
            data = Data::secret(Content::Clear(json.clone()), None);
        } else {
            conceal_named(name, &mut data, &[]);
        }
        data.secrets().into_iter().for_each(mask::remember);
        record.attributes.insert(name.to_owned(), data);
    }
}

/// Marks as secret each attribute that has changed to repeat a drifted value which may be one.
pub fn suspect_echoes(record: &Record, kind: &Kind, object: &mut Object) {
    for (name, stored) in &record.attributes {
        if let Some(text) = object.attributes.get(name).and_then(Json::as_str)
            && matches!(stored, Data::Plain(old) if old != text)
            && suspects(kind, record, object).iter().any(|suspect| text.contains(suspect))
        {
            object.secrets.insert(name.clone());
        }
    }
}

fn is_stored_plain(record: &Record, json: &Json) -> bool {
    json.as_str().is_some_and(|it| it == record.id || record.config.plain_texts().contains(&it))
}

/// Whether the text holds a strong secret, or one that this very object was given. A word that the
/// object's plain settings have too is there for that reason.
fn echoes_secret(record: &Record, json: &Json) -> bool {
    let Some(text) = json.as_str() else { return false };
    let is_echoed = |secret: &str| {
        secret.len() >= mask::SHORTEST_PIECE
            && text.contains(secret)
            && !record.config.plain_texts().iter().any(|plain| plain.contains(secret))
    };
    let own = record.attributes.values().chain([&record.config]).flat_map(Data::secrets);
    mask::holds_strong(text) || own.filter_map(Json::as_str).any(is_echoed)
}

/// A warning, if the record lacks a secret that its kind has.
pub fn lost_secrets(kind: &Kind, record: &Record) -> Option<Error> {
    let lost = kind
        .attributes
        .iter()
        .find(|attribute| attribute.secret && !record.attributes.contains_key(attribute.name))?;
    Some(Error::new(format!("its secret `{}` could not be read back: the cloud tells it only when it makes the object", lost.name))
        .help("rotate that secret, or make the resource again with `--replace`"))
}

#[cfg(test)]
mod tests {
    use kyku::provider::{Attribute, Sample};

    use super::*;

    static KIND: Kind = Kind::new("thing").attributes(&[Attribute::new("told", Sample::Text)]);

    fn secret(text: &str) -> Data {
        Data::secret(Content::Clear(text.into()), None)
    }

    #[test]
    fn an_attribute_that_repeats_hidden_drift_is_hidden_too() {
        for (held_secret, drifted, told, is_secret) in [
            (true, "hunter2", "copy of hunter2", true),
            (false, "hunter2", "copy of hunter2", false),
            (true, "hunter2", "something else", false),
            (true, "declared", "another copy of declared", false),
        ] {
            let mut record = Record {
                config: serde_json::json!({ "text": "declared" }).into(),
                attributes: [("told".to_owned(), Data::Plain("copy of declared".into()))].into(),
                ..Record::default()
            };
            if held_secret {
                record.former_secrets.insert(&kyku::provider::KeyPath::default());
            }
            let mut object =
                Object::new("1", serde_json::json!({ "text": drifted })).attribute("told", told);
            suspect_echoes(&record, &KIND, &mut object);
            merge(&mut record, &KIND, &object);
            assert_eq!(record.attributes["told"].has_secret(), is_secret, "{told}");
        }
    }

    #[test]
    fn an_attribute_is_secret_for_holding_a_secret_and_not_for_sharing_a_word() {
        let config = [
            ("name".to_owned(), Data::Plain("shop-postgres".into())),
            ("user".to_owned(), secret("postgres")),
            ("phrase".to_owned(), secret("open sesame")),
        ];
        for (stored, told, is_secret) in [
            (None, "shop-postgres", false),
            (None, "shop-postgres.internal", false),
            (None, "say open sesame", true),
            (Some(secret("shop-postgres")), "shop-postgres", false),
            (Some(secret("told once")), "told once", true),
            (Some(secret("told once")), "told twice", true),
        ] {
            let mut record =
                Record { config: Data::Map(config.clone().into()), ..Record::default() };
            record.attributes.extend(stored.map(|data| ("told".to_owned(), data)));
            merge(&mut record, &KIND, &Object::new("1", Json::Null).attribute("told", told));
            assert_eq!(record.attributes["told"].has_secret(), is_secret, "{told}");
            assert_eq!(record.attributes["told"].reveal(), Some(told.into()));
        }
    }
}
