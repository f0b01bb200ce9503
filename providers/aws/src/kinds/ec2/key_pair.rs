//! Key pairs, made from a public key.

use kyku::Json;
use kyku::provider::forms::{PublicKey, ssh_key};
use kyku::provider::{ApiResult, Attribute, Key, Kind, Object, Read, Sample, async_trait};
use serde_json::json;

use super::{Calls, Particulars, amended, filter};
use crate::kinds::{ARN, HOME, SETTLE};
use crate::tags::TAGS;
use crate::wire::tables::ec2::{DELETE_KEY_PAIR, DESCRIBE_KEY_PAIRS, IMPORT_KEY_PAIR};

pub(crate) static KEY_PAIR: Kind = Kind::new("key_pair")
    .keys(&[
        TAGS,
        Key::new("KeyName").field("name").replaces(),
        Key::new("PublicKeyMaterial")
            .field("public_key")
            .replaces()
            .not_secret()
            .read(Read::IfPresent)
            .canonical(ssh_key),
    ])
    .attributes(&[
        ARN,
        HOME,
        Attribute::new("name", Sample::Copy("KeyName")),
        Attribute::new("fingerprint", Sample::Text),
    ])
    .identity(&["KeyName"])
    .settle(SETTLE);

pub(super) struct KeyPairs;

#[async_trait]
impl Particulars for KeyPairs {
    fn kind(&self) -> &'static Kind {
        &KEY_PAIR
    }

    fn calls(&self) -> Calls {
        Calls {
            resource_type: "key-pair",
            id: "KeyPairId",
            create: &IMPORT_KEY_PAIR,
            created: "/KeyPairId",
            describe: &DESCRIBE_KEY_PAIRS,
            list: "KeyPairs",
            page_size: None,
            delete: &DELETE_KEY_PAIR,
        }
    }

    fn observe(&self, object: Object) -> ApiResult<Option<Object>> {
        let [name, key] = ["KeyName", "PublicKey"].map(|member| object.config[member].clone());
        // AWS's own fingerprint is of another form for each algorithm.
        let parsed = key.as_str().and_then(|text| PublicKey::parse(text).ok());
        let fingerprint = parsed.map(|key| key.fingerprint());
        let object = amended(object, json!({ "PublicKeyMaterial": key }));
        Ok(Some(object.attribute("name", name).attribute("fingerprint", fingerprint)))
    }

    fn filters(&self, config: &Json) -> Option<Vec<Json>> {
        let by_id = config.get("KeyPairId").map(|id| filter("key-pair-id", id));
        Some(vec![by_id.unwrap_or_else(|| filter("key-name", &config["KeyName"]))])
    }
}
