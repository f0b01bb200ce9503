use kyku::data::Data;
use kyku::provider::plugin::{Shape, Slot};
use kyku::provider::{KeyPath, Kind};
use serde_json::json;

use super::{fill, schema_of};
use crate::value::data;
use crate::value::samples::{TABLE, block, field, given, sample, typed};

fn path(dotted: &str) -> KeyPath {
    dotted.split('.').fold(KeyPath::default(), |path, word| match word.parse() {
        Ok(index) => path.index(index),
        Err(_) => path.key(word),
    })
}

#[test]
fn a_slot_says_what_the_schema_does() {
    for (place, flags) in [
        ("name", "named"),
        ("zone", "named"),
        ("keys.0", "named sensitive"),
        ("login.token", "named write-only"),
        ("status.0.ip", "named computed"),
        ("rule.0.arn", "named computed"),
        ("ports", "named set"),
        ("ports.0", "named"),
        ("rule_set", "named set"),
        ("only", "named single"),
        ("only.0", "named"),
        ("tags.password", ""),
        ("rule_map.key", ""),
        ("rule_map.key.port", "named"),
        ("manifest", "named"),
        ("manifest.name", ""),
        ("manifest.items.0", ""),
        ("keys.no.such", "sensitive"),
        ("no.such", ""),
    ] {
        let slot = Slot {
            is_sensitive: flags.contains("sensitive"),
            is_write_only: flags.contains("write-only"),
            is_computed_only: flags.contains("computed"),
            is_named_by_schema: flags.contains("named"),
            is_set: flags.contains("set"),
            is_single: flags.contains("single"),
        };
        assert_eq!(TABLE.slot(&path(place)), slot, "{place}");
    }
}

#[test]
fn what_the_provider_would_choose_is_expected_to_be_unknown() {
    let config = json!({
        "name": 5, "zone": "z", "on": null, "ports": [2, 1, 2], "keys": ["sealed"],
        "size": { "secret": 1 }, "password": "p", "rule": [{ "port": "?" }],
        "login": { "secret": { "user": "u", "token": "t" } }, "group": { "token": "t" },
    });
    let expected = json!({
        "name": "5", "zone": "z", "ports": [1, 2], "keys": ["sealed"], "size": { "secret": 1 },
        "id": "?", "status": "?", "nested": "?", "rule": [{ "port": "?", "note": "?", "arn": "?" }],
        "login": { "secret": { "user": "u" } },
        "group": {}, "only": [], "rule_set": [], "rule_map": {},
    });
    assert_eq!(TABLE.expected(&given(config)), given(expected));
}

#[test]
fn simulated_values_fit_the_schema_and_differ_by_place_and_seed() {
    let config = |ports: [u8; 2]| {
        let rules = ports.map(|port| json!({ "port": port }));
        given(json!({ "name": "sealed", "size": "?", "password": "p", "rule_set": rules }))
    };
    let object = TABLE.simulated(&config([1, 2]), "a");
    assert!(!object.has_unknown() && data::read_config(sample(), &object).is_ok());
    assert_eq!((object.get("name"), object.get("password")), (Some(&given(json!("sealed"))), None));
    assert_eq!(object, TABLE.simulated(&config([2, 1]), "a"));

    let other = TABLE.simulated(&config([1, 2]), "b");
    let mut seen = Vec::new();
    for object in [&object, &other] {
        for place in ["id", "zone", "status.0.ip", "nested.arn", "rule_set.0.arn", "rule_set.1.arn"]
        {
            let text = object.at(&path(place)).and_then(Data::clear).unwrap().as_str().unwrap();
            assert!(text.starts_with("simulated-") && !seen.contains(&text), "{place}: {text}");
            seen.push(text);
        }
    }
}

#[test]
fn a_simulated_object_has_an_id_even_if_that_is_not_computed() {
    let block = block([("id", field("optional", typed(json!("string"))))]);
    assert!(fill::simulated(&block, &Data::default(), "a").get("id").is_some());
    let named = given(json!({ "id": "mine" }));
    assert_eq!(fill::simulated(&block, &named, "a"), named);
}

#[test]
fn a_kind_gives_its_table_back() {
    static GENERATED: Kind = Kind::of_plugin("sample", &TABLE);
    static NATIVE: Kind = Kind::new("bucket");
    assert_eq!(schema_of(&GENERATED).unwrap().name, "sample");
    assert_eq!(
        schema_of(&NATIVE).unwrap_err().message(),
        "`bucket` is no type of a Terraform provider"
    );
}
