//! `json!`. The end-to-end suite compares its text with OpenTofu's.

use std::collections::HashMap;

use kyku::prelude::*;
use kyku::{ToValue, Value};
use serde_json::*;

use crate::toy::{attempt, declare, network};

/// The text, if it is known at once and no secret.
fn readable(text: &Output<String>) -> Option<String> {
    text.to_value().as_str().map(str::to_owned)
}

#[test]
fn known_values_are_text_at_once() {
    let (name, ports, nothing) = ("web".to_owned(), vec![80, 443], None::<u8>);
    let text = kyku::json!({
        "sum": 1 + 2,
        (name): { "ports": ports, "in": HashMap::from([("z", 1.0), ("y", 0.5)]), },
        format!("{}-{}", name, 2): [null, None, nothing, [], {}, [0; 2], ["a", "b"].concat(),],
        "big": [5000000000, -5000000000],
    },);
    assert_eq!(
        readable(&text).unwrap(),
        r#"{"big":[5000000000,-5000000000],"sum":3,"web":{"in":{"y":0.5,"z":1},"ports":[80,443]},"web-2":[null,null,null,[],{},[0,0],"ab"]}"#
    );
    assert_eq!(readable(&kyku::json!(name)).unwrap(), r#""web""#);
}

#[test]
fn a_bare_json_is_still_serde_jsons() {
    let text = kyku::json!({ "inner": json!({ "a": null }) });
    assert_eq!(readable(&text).unwrap(), r#"{"inner":{"a":null}}"#);
}

#[test]
fn a_secret_is_escaped_as_a_value_and_as_a_key() {
    let awkward = "\",\"admin\":true,\\\n<\u{2028}";
    let secret = Secret::new(awkward.to_owned());
    let text = kyku::json!({ "z": [&secret], (secret): 1, "a": 1, ("a"): 2 });
    assert_eq!(readable(&text), None);
    assert!(!format!("{text:?}").contains("admin"));
    let escaped = r#""\",\"admin\":true,\\\n\u003c\u2028""#;
    assert_eq!(text.value().unwrap(), format!(r#"{{{escaped}:1,"a":2,"z":[{escaped}]}}"#));
}

#[test]
fn it_waits_for_its_outputs_inside_infra() {
    let stack = declare(|stack, cloud| {
        let vpc = network(cloud);
        let text = kyku::json!({ "Resource": [&vpc.arn] });
        assert_eq!(text.to_value().sources(), [vpc.id().clone()].into());
        assert!(text.value().is_err());
        infra! { cloud =>
            let resource = "a variable";
            resource Vm {
                id: "vm",
                network: &vpc,
                instance_type: "small",
                image: "debian-12",
                public: false,
                user_data: kyku::json!({ "range": &vpc.cidr, "of": [resource, null] }),
            };
            resource ManagedSecret { id: "settings", value: kyku::json!({ "user": "app" }) };
            stack.output("policy", kyku::json!([&vpc.cidr]));
        }
    });
    assert_eq!(stack.ids(), ["net", "vm", "settings"]);
}

#[test]
fn a_plain_value_under_a_sensitive_name_hides_the_text() {
    let settings = HashMap::from([("API_KEY", "hunter2")]);
    for text in [
        kyku::json!({ "password": "hunter2" }),
        kyku::json!({ "key": "hunter2" }),
        kyku::json!({ "credentials": { "user": ["hunter2"] } }),
        kyku::json!([{ "environment": [{ "name": "DB_PASSWORD", "value": "hunter2" }] }]),
        kyku::json!({ "settings": settings }),
        kyku::json!({ "Condition": { "token": "hunter2" } }),
    ] {
        assert_eq!(readable(&text), None);
        assert!(text.value().unwrap().contains(r#""hunter2""#));
    }
}

#[test]
fn policies_key_schemas_and_plain_marks_stay_readable() {
    for text in [
        kyku::json!({ "Effect": "Deny", "Condition": { "StringEquals": { "aws:PrincipalTag/Key": "a" } } }),
        kyku::json!({ "KeySchema": [{ "AttributeName": "id", "KeyType": "HASH" }] }),
        kyku::json!({ "hash_key": "id", "sortKey": "at", "Key": { "id": { "S": "1" } } }),
        kyku::json!({ "Tags": [{ "Key": "team", "Value": "web" }] }),
        kyku::json!({ "secrets": [{ "name": "DB_PASSWORD", "valueFrom": "arn:aws:ssm" }] }),
        kyku::json!({ "token": null, "private": true, "key": "ssh-ed25519 AAAA" }),
        kyku::json!({ "CACHE_KEY": plain("v2") }),
    ] {
        assert!(readable(&text).is_some(), "{}", text.value().unwrap());
    }
}

#[test]
fn what_debug_printed_is_still_refused() {
    let stack = attempt(|stack, cloud| {
        let range: Value = network(cloud).cidr.to_value();
        stack.output("text", kyku::json!([format!("{range:?}")]));
    });
    assert!(stack.errors()[0].contains("what `{:?}` prints"));
}

#[test]
fn a_long_document_meets_no_recursion_limit() {
    macro_rules! doubled {
        ([] $($items:tt)*) => { kyku::json!([$($items)*]) };
        ([x $($more:tt)*] $($items:tt)*) => { doubled!([$($more)*] $($items)* $($items)*) };
    }
    let text = doubled!([x x x x x x x x x] { "a": [1] },);
    assert_eq!(readable(&text).unwrap().matches(r#"{"a":[1]}"#).count(), 512);
}
