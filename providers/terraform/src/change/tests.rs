use kyku::Json;
use kyku::provider::KeyPath;
use serde_json::json;

use super::{ignore_in_config, ignore_in_plan, propose, replacing};
use crate::value::samples::{object, sample};

#[track_caller]
fn check_proposed(prior: Json, config: Json, proposed: Json) {
    assert_eq!(propose(sample(), &object(prior), &object(config)), object(proposed));
}

#[test]
fn only_computed_attributes_that_the_config_leaves_null_are_taken_from_the_prior_object() {
    let prior = json!({ "id": "i", "zone": "a", "name": "old" });
    check_proposed(prior.clone(), json!({}), json!({ "id": "i", "zone": "a" }));
    check_proposed(prior.clone(), json!({ "zone": "?" }), json!({ "id": "i", "zone": "?" }));
    check_proposed(prior, json!(null), json!(null));
    check_proposed(json!(null), json!({ "rule": [{}] }), json!({ "rule": [{}] }));
}

#[test]
fn lists_pair_by_index_and_maps_by_key() {
    check_proposed(
        json!({ "rule": [{ "port": 1, "arn": "a" }], "rule_map": { "b": { "arn": "b" } } }),
        json!({ "rule": [{ "port": 2 }, { "port": 1 }], "rule_map": { "a": {}, "b": {} } }),
        json!({
            "rule": [{ "port": 2, "arn": "a" }, { "port": 1 }],
            "rule_map": { "a": {}, "b": { "arn": "b" } },
        }),
    );
    check_proposed(json!({ "rule": [{}] }), json!({ "rule": "?" }), json!({ "rule": "?" }));
}

#[test]
fn set_elements_pair_by_what_is_not_computed_and_only_once() {
    let prior = json!({ "rule_set": [
        { "port": 1, "arn": "a", "note": "n" },
        { "port": 2, "arn": "b", "note": "n" },
    ] });
    for (config, proposed) in [
        (
            json!([{ "port": 2 }, { "port": 3 }]),
            json!([{ "port": 2, "arn": "b", "note": "n" }, { "port": 3 }]),
        ),
        (json!([{ "port": 1, "note": "new" }]), json!([{ "port": 1, "note": "new" }])),
        (json!([{ "port": "?" }]), json!([{ "port": "?" }])),
        (
            json!([{ "port": 1 }, { "port": 1, "note": "n" }]),
            json!([{ "port": 1 }, { "port": 1, "arn": "a", "note": "n" }]),
        ),
    ] {
        check_proposed(
            prior.clone(),
            json!({ "rule_set": config }),
            json!({ "rule_set": proposed }),
        );
    }
}

#[test]
fn a_computed_nested_attribute_that_was_configured_is_removed() {
    check_proposed(json!({ "nested": { "port": 1, "arn": "a" } }), json!({}), json!({}));
    let chosen = json!({ "nested": { "arn": "a", "note": "n" } });
    check_proposed(chosen.clone(), json!({}), chosen);
}

#[test]
fn write_only_values_are_not_proposed() {
    let config = json!({ "password": "p", "login": { "user": "u", "token": "t" } });
    check_proposed(json!(null), config, json!({ "login": { "user": "u" } }));
}

#[test]
fn an_ignored_place_takes_its_prior_value() {
    let rules = |port| json!([{ "port": port, "note": port }]);
    let mixed = json!([{ "port": 1, "note": 2 }]);
    for (pattern, prior, config, ignored) in [
        ("name", json!("a"), json!("b"), json!("a")),
        ("name", json!("a"), json!("?"), json!("a")),
        ("name", json!(null), json!("b"), json!(null)),
        ("id", json!("i"), json!(null), json!(null)),
        ("tags", json!({ "a": 1 }), json!({ "b": 2 }), json!({ "a": 1 })),
        ("tags.a", json!({ "a": 1, "b": 1 }), json!({ "b": 2 }), json!({ "a": 1, "b": 2 })),
        ("tags.a", json!(null), json!({ "a": 2, "ab": 2 }), json!({ "ab": 2 })),
        ("tags.a", json!({ "a": 1 }), json!(null), json!({ "a": 1 })),
        ("tags.a", json!({ "b": 1 }), json!(null), json!(null)),
        ("tags.a", json!({ "a": 1 }), json!("?"), json!("?")),
        ("tags.k8s.io/x", json!({ "k8s.io/x": 1 }), json!({}), json!({ "k8s.io/x": 1 })),
        ("rule", json!([{ "port": 1, "arn": "a" }]), json!([]), json!([{ "port": 1 }])),
        ("rule.0.port", rules(1), rules(2), mixed.clone()),
        ("rule.*.port", rules(1), rules(2), mixed.clone()),
        ("rule.**.port", rules(1), rules(2), mixed.clone()),
        ("rule.1.port", rules(1), rules(2), rules(2)),
        ("rule.0.port", json!([]), rules(2), rules(2)),
        ("rule.port", rules(1), rules(2), rules(2)),
        ("only.port", rules(1), rules(2), mixed.clone()),
        ("only.0.port", rules(1), rules(2), mixed),
        ("login.user", json!(null), json!({ "user": "u" }), json!({ "user": "u" })),
        ("manifest.a", json!({ "a": [1] }), json!({ "b": 2 }), json!({ "a": [1], "b": 2 })),
        ("manifest.a", json!({ "a": 1, "n": null }), json!({}), json!({ "a": 1, "n": null })),
    ] {
        let name = pattern.split('.').next().unwrap();
        let mut read = object(json!({ name: config }));
        ignore_in_config(sample(), &object(json!({ name: prior })), &mut read, &[pattern.into()]);
        assert_eq!(read, object(json!({ name: ignored })), "{pattern}: {prior} to {config}");
    }
}

#[test]
fn ignoring_everything_puts_nothing_computed_in_a_config_and_leaves_a_create_alone() {
    let all = ["*".to_owned()];
    let prior = object(json!({ "id": "i", "zone": "z", "rule_set": [{ "port": 1, "arn": "a" }] }));
    let new = object(json!({ "name": "new" }));

    let (mut config, mut planned, mut created) = (new.clone(), new.clone(), new.clone());
    ignore_in_config(sample(), &prior, &mut config, &all);
    ignore_in_plan(sample(), &prior, &mut planned, &all);
    ignore_in_config(sample(), &object(json!(null)), &mut created, &all);
    assert_eq!(config, object(json!({ "zone": "z", "rule_set": [{ "port": 1 }] })));
    assert_eq!((planned, created), (prior, new));
}

#[test]
fn only_what_changed_is_unknown_or_is_write_only_replaces() {
    let names =
        ["name", "size", "zone", "password", "tags.a", "tags.b", "owner.a", "no.such", "name"];
    let named = || names.map(KeyPath::dotted).to_vec();
    let prior = object(json!({ "name": "a", "size": 1, "zone": "z", "tags": { "b": "b" } }));
    let planned = object(json!({
        "name": "b", "size": 1.0, "zone": "?", "tags": { "a": "a", "b": "b" }, "owner": "?",
    }));
    assert_eq!(
        replacing(sample(), &prior, &planned, named()),
        ["name", "owner.a", "password", "tags.a", "zone"].map(KeyPath::dotted)
    );
    assert_eq!(replacing(sample(), &object(json!(null)), &planned, named()), []);
}
