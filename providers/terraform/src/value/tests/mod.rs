mod round_trips;
mod wire;

use kyku::Json;
use kyku::data::Data;
use serde_json::json;

use super::data::{self, STAND_IN};
use super::samples::{given, object, sample};
use super::{Number, Value};
use crate::protocol::types::type_json;

#[test]
fn a_config_comes_to_one_normal_form() {
    for (name, written, normal) in [
        ("name", json!(5), json!("5")),
        ("name", json!(1.50), json!("1.5")),
        ("name", json!(true), json!("true")),
        ("name", json!("e\u{301}"), json!("\u{e9}")),
        ("size", json!("5"), json!(5)),
        ("size", json!(5.0), json!(5)),
        ("on", json!("false"), json!(false)),
        ("ports", json!([10, "9", 10, 9.5]), json!([9, 9.5, 10])),
        ("ports", json!(["?", 1, "?", 1]), json!([1, "?", "?"])),
        ("tags", json!({ "e\u{301}": 1, "b": null }), json!({ "\u{e9}": "1", "b": null })),
        ("owner", json!({ "a": "x", "b": null }), json!({ "a": "x" })),
        ("pair", json!([1, "true"]), json!(["1", true])),
        ("rule", json!("?"), json!("?")),
        ("rule", json!(null), json!([])),
        ("rule_set", json!([{ "port": 1 }, { "port": "1" }]), json!([{ "port": 1 }])),
        ("keys", json!({ "secret": ["a", 1] }), json!(["a", "1"])),
        ("tags", json!({ "secret": { "a": "b" } }), json!({ "a": "b" })),
        ("name", json!("sealed"), json!(STAND_IN)),
        ("size", json!("sealed"), json!(1)),
        ("keys", json!("sealed"), json!([])),
        ("pair", json!("sealed"), json!([STAND_IN, false])),
        ("manifest", json!({ "a": "sealed" }), json!({ "a": STAND_IN })),
    ] {
        let read = Data::from(object(json!({ name: written })));
        assert_eq!(read.get(name), Some(&given(normal)), "{name}: {written}");
    }
}

#[test]
fn null_is_not_empty() {
    for (name, empty) in [("ports", json!([])), ("tags", json!({})), ("name", json!(""))] {
        assert_ne!(object(json!({ name: empty })), object(json!({ name: null })), "{name}");
    }
}

#[test]
fn what_does_not_fit_is_refused_by_its_path_and_never_quoted() {
    let deep = (0..60).fold(json!(1), |inner, _| json!([inner]));
    for (config, message) in [
        (json!({ "size": "canary" }), "`size`: expected a number"),
        (json!({ "size": "1e999999999" }), "`size`: expected a number"),
        (json!({ "on": 1 }), "`on`: expected true or false"),
        (json!({ "name": ["canary"] }), "`name`: expected text"),
        (json!({ "keys": "canary" }), "`keys`: expected a list"),
        (json!({ "pair": ["canary"] }), "`pair`: expected a list of length 2"),
        (json!({ "nmae": "canary" }), "`nmae`: the schema has no such attribute"),
        (json!({ "rule": [{}, { "port": true }] }), "`rule[1].port`: expected a number"),
        (json!({ "only": [{ "port": true }] }), "`only.port`: expected a number"),
        (json!({ "size": { "secret": "canary" } }), "`size`: expected a number"),
        (
            json!({ "tags": { "secret": { "canary": [] } } }),
            "`tags`: expected text, somewhere in this secret",
        ),
        (json!({ "manifest": deep }), "`manifest`: it is nested more than 48 deep"),
    ] {
        let mismatch = data::read_config(sample(), &given(config)).unwrap_err();
        assert_eq!(mismatch.error(sample()).message(), message);
    }
}

#[test]
fn a_dynamic_value_has_the_type_of_a_literal() {
    let read = object(json!({ "manifest": { "a": [1, "x", "?"], "b": null, "c": {} } }));
    let Value::Dynamic(of, _) = read.get("manifest") else { panic!("{read:?}") };
    let types = json!({
        "a": ["tuple", ["number", "string", "dynamic"]],
        "b": "dynamic",
        "c": ["object", {}],
    });
    assert_eq!(type_json(of), json!(["object", types]));
}

#[test]
fn an_unknown_is_guessed_to_be_text_only_among_text() {
    let manifest = json!({ "data": { "a": "?", "b": "x" }, "ips": ["?"], "replicas": "?" });
    let guess = object(json!({ "manifest": manifest })).with_unknowns_as_text();
    let Value::Dynamic(of, _) = guess.get("manifest") else { panic!("{guess:?}") };
    let types = json!({
        "data": ["object", { "a": "string", "b": "string" }],
        "ips": ["tuple", ["string"]],
        "replicas": "dynamic",
    });
    assert_eq!(type_json(of), json!(["object", types]));
}

#[test]
fn numbers_have_one_spelling_and_lose_no_digit() {
    let long = "0.1000000000000000000000000001";
    for (text, spelt, json) in [
        ("+5", "5", json!(5)),
        ("-0.0", "0", json!(0)),
        ("1.2E3", "1200", json!(1200)),
        ("00.50", "0.5", json!(0.5)),
        ("-15e-3", "-0.015", json!(-0.015)),
        ("4611686018427387905", "4611686018427387905", json!((1_i64 << 62) + 1)),
        ("18446744073709551615", "18446744073709551615", json!(u64::MAX)),
        ("18446744073709551617", "18446744073709551617", json!("18446744073709551617")),
        (long, long, Json::from(long)),
    ] {
        let number = Number::parse(text).unwrap();
        assert_eq!((number.to_string().as_str(), number.to_json()), (spelt, json), "{text}");
    }
    for text in ["", ".", "-", "1e", "0x10", "1.2.3", "NaN", "inf", " 1", "--1", "\u{661}"] {
        assert_eq!(Number::parse(text), None, "{text}");
    }
}

#[test]
fn a_float_midway_between_two_decimals_is_the_same_number_in_state() {
    let number = Number::from_float(2.0 + 1.0 / 131_072.0).unwrap();
    assert_eq!(number.to_string(), "2.0000076293945312");
    assert_eq!(Number::from_json(number.to_json().as_number().unwrap()), Some(number));

    let neighbour = "2.0000076293945313";
    assert_eq!(Number::parse(neighbour).unwrap().to_json(), Json::from(neighbour));
}

#[test]
fn unknown_values_become_null_in_normal_form() {
    let partly = object(json!({ "id": "?", "rule": "?", "rule_set": [{ "arn": "?" }, {}] }));
    assert_eq!(partly.without_unknowns(sample()).unwrap(), object(json!({ "rule_set": [{}] })));
}
