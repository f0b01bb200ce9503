use kyku::Json;
use serde_json::json;

use super::*;
use crate::data::Content;
use crate::diff::Effect;
use crate::fixture::gadgets::GADGET;
use crate::report::shown;

/// JSON in which `"?"` is unknown, and text that starts with `!` is a secret.
fn data(json: Json) -> Data {
    rewritten(&json.into(), &KeyPath::default(), &mut |_, leaf| match leaf.clear()?.as_str()? {
        "?" => Some(Data::Unknown { secret: false }),
        text => Some(Data::secret(Content::Clear(text.strip_prefix('!')?.into()), None)),
    })
}

#[track_caller]
fn check(old: Json, new: Json, declared: Json, replacing: &[KeyPath], expected: &[&str]) {
    let (old, new, declared) = (&data(old), &data(new), &data(declared));
    let comparison = Comparison { kind: &GADGET, old, new, last: old, declared, replacing };
    let line = |it: &crate::diff::Difference| {
        let [old, new] = [&it.old, &it.new]
            .map(|side| side.as_ref().map(|it| shown(it, "!")).unwrap_or_default());
        let mark = if it.effect == Effect::Replace { " replaces" } else { "" };
        format!("{}: {old} -> {new}{mark}", it.path)
    };
    assert_eq!(comparison.differences().iter().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn a_nested_change_is_shown_by_the_path_that_users_write() {
    let with = |cpu| json!({ "limits": [{ "cpu": cpu, "memory": 1 }], "tags": { "a": "1" } });
    check(with(1), with(2), with(2), &[], &["limits.cpu: 1 -> 2"]);
    let tagged = json!({ "tags": { "a": "1" } });
    check(json!({}), tagged.clone(), tagged, &[], &[r#"tags.a: null -> "1""#]);
}

#[test]
fn a_set_shows_only_the_blocks_that_come_and_go() {
    let rules = |ports: &[u32]| json!({ "rule": ports.iter().map(|port| json!({ "port": port, "note": "" })).collect::<Json>() });
    let forces = [KeyPath::dotted("rule")];
    check(
        rules(&[22, 80]),
        rules(&[80, 443]),
        rules(&[]),
        &forces,
        &["rule[1].port: 22 -> 443 replaces"],
    );
    check(rules(&[80]), rules(&[22, 80]), rules(&[]), &[], &[r#"rule[0]: null -> {"port":22}"#]);
}

#[test]
fn json_text_is_compared_as_json() {
    let policy = |action: &str| json!({ "content": json!({ "Statement": [{ "Action": [action], "Effect": "Allow" }] }).to_string() });
    let expected = r#"content.Statement[0].Action: ["get"] -> ["put"]"#;
    check(policy("get"), policy("put"), policy("put"), &[], &[expected]);
    let hidden = |text: &str| json!({ "content": format!("!{{\"a\":\"{text}\"}}") });
    check(hidden("old"), hidden("new"), hidden("new"), &[], &[r#"content: "!" -> "!""#]);
}

#[test]
fn what_only_follows_from_a_change_is_left_out_unless_it_is_all_there_is() {
    let old = json!({ "size": 1, "checksum": "c", "rule": [], "tags": { "a": "1" }, "tags_all": { "a": "1" } });
    let new = json!({ "size": "?", "checksum": "?", "flag": false, "tags": { "a": "2" }, "tags_all": { "a": "2" } });
    let expected = [r#"size: 1 -> "(known after apply)""#, r#"tags.a: "1" -> "2""#];
    check(old, new, json!({ "size": "?", "tags": { "a": "2" } }), &[], &expected);
    let only = [r#"checksum: "c" -> "(known after apply)""#];
    check(json!({ "checksum": "c" }), json!({ "checksum": "?" }), json!({}), &[], &only);
}

#[test]
fn a_new_objects_blocks_are_taken_apart() {
    let config = data(
        json!({ "limits": [{ "cpu": 1 }], "rule": [{ "port": 1 }, { "port": 2 }], "ports": [] }),
    );
    let mut paths: Vec<_> =
        arguments(&GADGET, &config).iter().map(|(path, _)| path.to_string()).collect();
    paths.sort();
    assert_eq!(paths, ["limits.cpu", "ports", "rule[0].port", "rule[1].port"]);
}

#[test]
fn a_secret_is_found_wherever_the_provider_repeats_it() {
    let config = data(json!({
        "content": "!open \"sesame\"",
        "rule": [{ "text": "plain" }, { "text": "!hidden" }],
        "whole": "!x",
    }));
    let told = data(json!({
        "content": "respelt",
        "rule": [{ "text": "moved" }, { "text": "plain" }],
        "whole": { "even its key": 1 },
        "inside_json": "{\"a\":\"open \\\"sesame\\\"\"}",
        "base64": "b3BlbiAic2VzYW1lIg==",
        "made_password": "made up by the provider",
        "url": "login with made up by the provider",
        "md5_of_x": "9dd4e461268c8034f5c8564e155c67a6",
        "hash_key": "a name from the schema",
        "tags": { "DB_PASSWORD": "a key of a map", "team": "web" },
        "password": "",
    }));
    let concealed = Secrecy::new(&GADGET, &Record::default(), &config).conceal(&told);
    assert_eq!(concealed.reveal(), told.reveal());
    assert_eq!(concealed.plain_texts(), ["a name from the schema", "", "plain", "web"]);
    assert!(matches!(concealed.get("whole"), Some(Data::Secret(_))));
}

#[test]
fn a_place_that_once_held_a_secret_stays_hidden() {
    let mut record =
        Record { config: data(json!({ "tags": { "a": "!gone" } })), ..Record::default() };
    set_config(&mut record, data(json!({})));
    let back = data(json!({ "tags": { "a": "gone" } }));
    assert!(Secrecy::new(&GADGET, &record, &record.config).conceal(&back).has_secret());
}

#[test]
fn an_object_with_no_id_that_can_be_stored_is_known_by_its_token() {
    for (id, expected) in [
        (json!("i-1"), "i-1"),
        (json!(7), "7"),
        (json!("none"), "t"),
        (json!("!secret"), "t"),
        (Json::Null, "t"),
    ] {
        let mut record = Record { token: "t".to_owned(), ..Record::default() };
        hold(&mut record, Held { attributes: data(json!({ "id": id })), memory: data(json!({})) });
        assert_eq!(record.id, expected);
    }
}

#[test]
fn one_id_in_two_regions_is_two_objects() {
    let record = |region: &str| {
        let mut record = Record::default();
        let attributes = data(json!({ "id": "logs", "region": region }));
        hold(&mut record, Held { attributes, memory: data(json!({})) });
        record
    };
    assert!(record("a").has_id_of(&record("a")) && !record("a").has_id_of(&record("b")));
}

#[test]
fn a_set_with_an_unknown_item_has_no_known_order() {
    let planned = data(json!({ "rule": [{ "port": 1 }, { "port": "?" }], "list": [1, "?"] }));
    assert_eq!(for_outputs(&GADGET, &planned), data(json!({ "rule": "?", "list": [1, "?"] })));
}
