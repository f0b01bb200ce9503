//! What is sent and accepted, against messages that are built by hand.

use rmpv::Value as Packed;
use serde_json::json;

use crate::value::pointer::{DynamicTypes, dynamic_types};
use crate::value::samples::{block, field, given, object, sample, typed};
use crate::value::{Value, data, json, msgpack};

fn sent(config: kyku::Json) -> Packed {
    rmpv::decode::read_value(&mut &*msgpack::write(sample(), &object(config))).unwrap()
}

/// Reads a reply in which one attribute is replaced, or else left out.
fn received(name: &str, value: Option<Packed>) -> Result<Value, String> {
    let Packed::Map(mut entries) = sent(json!({})) else { panic!("an object is a map") };
    entries.retain(|(key, _)| key.as_str() != Some(name));
    entries.extend(value.map(|value| (name.into(), value)));
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, &Packed::Map(entries)).unwrap();
    msgpack::read(sample(), &bytes).map_err(|error| error.error(sample()).message().to_owned())
}

fn map<const N: usize>(entries: [(&str, Packed); N]) -> Packed {
    Packed::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn dynamic(of: &str, value: Packed) -> Packed {
    Packed::Array(vec![Packed::Binary(of.into()), value])
}

#[test]
fn objects_are_sent_with_exactly_their_keys_and_absent_blocks_as_empty() {
    let sent = sent(json!({ "owner": { "a": "x" } }));
    let keys = sent.as_map().unwrap().iter().map(|(key, _)| key.as_str().unwrap());
    assert!(keys.eq(sample().fields.keys()));
    assert_eq!(sent["owner"], map([("a", "x".into()), ("b", Packed::Nil)]));
    assert_eq!(sent["rule"], Packed::Array(vec![]));
    assert_eq!(sent["rule_set"], Packed::Array(vec![]));
    assert_eq!(sent["rule_map"], map([]));
    assert_eq!(sent["group"], map([("token", Packed::Nil), ("user", Packed::Nil)]));
    for name in ["login", "nested", "ports", "tags", "manifest"] {
        assert_eq!(sent[name], Packed::Nil, "{name}");
    }
}

#[test]
fn values_are_sent_as_their_type() {
    for (name, config, packed) in [
        ("name", json!(5), Packed::from("5")),
        ("name", json!("?"), Packed::Ext(0, vec![0])),
        ("size", json!((1_i64 << 62) + 1), Packed::from((1_i64 << 62) + 1)),
        ("size", json!(0.1), Packed::from("0.1")),
        ("manifest", json!("x"), dynamic(r#""string""#, "x".into())),
        ("manifest", json!("?"), Packed::Ext(0, vec![0])),
    ] {
        assert_eq!(sent(json!({ name: config }))[name], packed, "{name}: {config}");
    }
}

#[test]
fn replies_are_read_in_every_spelling() {
    for (name, packed, read) in [
        ("size", Packed::F64(0.1), json!(0.1)),
        ("size", Packed::F32(2.0), json!(2)),
        ("size", Packed::from("0.10"), json!(0.1)),
        ("size", Packed::from(u64::MAX), json!(u64::MAX)),
        ("name", Packed::from("e\u{301}"), json!("\u{e9}")),
        ("name", Packed::Ext(12, vec![0x81, 1, 0xc2]), json!("?")),
        ("ports", Packed::Array(vec![2.into(), 1.into(), 2.into()]), json!([1, 2])),
        ("rule", Packed::Nil, json!([])),
        ("manifest", dynamic(r#""bool""#, true.into()), json!(true)),
        ("manifest", dynamic(r#""bool""#, Packed::Nil), json!(null)),
    ] {
        assert_eq!(received(name, Some(packed)), Ok(object(json!({ name: read }))), "{name}");
    }
}

#[test]
fn replies_that_do_not_fit_are_refused() {
    let deep = (0..500).fold(Packed::Nil, |inner, _| dynamic(r#""dynamic""#, inner));
    for (name, packed, message) in [
        ("zone", None, "`zone`: it is missing"),
        ("added", Some(Packed::Nil), "`added`: the schema has no such attribute"),
        ("name", Some(5.into()), "`name`: expected text"),
        ("size", Some(f64::INFINITY.into()), "`size`: expected a finite number"),
        ("manifest", Some("bare".into()), "`manifest`: expected a value with its type"),
        ("manifest", Some(deep), "it is nested more than 48 deep"),
    ] {
        assert_eq!(received(name, packed), Err(message.to_owned()));
    }
}

#[test]
fn a_reply_in_json_keeps_its_digits_and_types() {
    let text = r#" { "size": 0.1000000000000000000001, "name": null,
        "manifest": { "type": ["set", "number"], "value": [2, 1] } } "#;
    let read = json::read(sample(), text.as_bytes()).unwrap();
    assert_eq!(read.get("size"), object(json!({ "size": "0.1000000000000000000001" })).get("size"));
    assert!(
        matches!(read.get("manifest"), Value::Dynamic(_, set) if matches!(**set, Value::Set(_)))
    );

    let wrapped = (0..500)
        .fold("1".to_owned(), |inner, _| format!(r#"{{"type":"dynamic","value":{inner}}}"#));
    let error = json::read(sample(), format!(r#"{{"manifest":{wrapped}}}"#).as_bytes());
    assert!(error.unwrap_err().error(sample()).message().ends_with("more than 48 deep"));
}

#[test]
fn the_type_of_a_stored_dynamic_value_is_kept_by_its_path() {
    let block = block([("by", field("optional", typed(json!(["map", "dynamic"]))))]);
    let state = json!({ "by": { "a/b": { "type": ["list", "string"], "value": ["x"] } } });
    let read = json::read(&block, state.to_string().as_bytes()).unwrap();
    let types = dynamic_types(&read);
    assert_eq!(types.keys().collect::<Vec<_>>(), ["/by/a~1b"]);

    let bare = given(json!({ "by": { "a/b": ["x"] } }));
    assert_eq!(bare, read.clone().into());
    assert_eq!(data::read_at((&*block).into(), &bare, &types, "").unwrap(), read);
    assert_eq!(json::write(&block, &bare, &types).unwrap(), state);
}

#[test]
fn state_of_an_older_schema_is_written_as_it_is() {
    let stored = json!({ "gone": [{ "a": { "secret": 1 } }], "size": "sealed", "old": "sealed" });
    assert_eq!(
        json::write(sample(), &given(stored), &DynamicTypes::new()).unwrap(),
        json!({ "gone": [{ "a": 1 }], "size": 1, "old": data::STAND_IN })
    );
}
