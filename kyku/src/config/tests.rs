//! What `validate` says of native keys, against a small table.

use serde_json::json;

use super::Native;
use super::limits::Limits;
use super::table::{ConfigTable, Fields, Owner, Request, Shape, Typing};
use crate::error::Problems;
use crate::value::expr::Expr;
use crate::{Error, ResourceId, Secret, ToValue, Value, value};

const fn object(named: &'static [(&'static str, Shape)]) -> Fields {
    Fields { named, others: None }
}

static NETWORK: Fields =
    object(&[("enableV4", Shape::Owned(Owner::Field("public"))), ("enableV6", Shape::Bool)]);
static BOOT_DISK: Fields =
    object(&[("boot", Shape::Owned(Owner::Kyku)), ("sizeGb", Shape::IntegerAsText)]);
static DISK: Fields = object(&[("boot", Shape::Bool), ("sizeGb", Shape::IntegerAsText)]);
static LOGIN: Fields = object(&[
    ("phrase", Shape::Sensitive(&Shape::Limited(&Shape::Text, &PHRASE))),
    ("user", Shape::Text),
]);
static RULE: Fields = object(&[("not", Shape::Object(&RULE)), ("port", Shape::Integer)]);
static LABELS: Fields =
    Fields { named: &[("owner", Shape::Owned(Owner::Kyku))], others: Some(Shape::Text) };
static PHRASE: Limits = Limits { min: Some(8.0), max: None, pattern: None };
static MTU: Limits = Limits { min: Some(1300.0), max: Some(8896.0), pattern: None };
static HOST: Limits = Limits { min: None, max: None, pattern: Some("^[a-z]+$") };
static SERVER: Fields = object(&[
    ("CidrBlock", Shape::Owned(Owner::Field("cidr"))),
    ("Tenancy", Shape::Choice(&["dedicated", "default"])),
    ("disks", Shape::HeadedList(&Shape::Object(&BOOT_DISK), &Shape::Object(&DISK))),
    ("host", Shape::Limited(&Shape::Text, &HOST)),
    ("labels", Shape::Object(&LABELS)),
    ("login", Shape::Object(&LOGIN)),
    ("mtu", Shape::Limited(&Shape::Integer, &MTU)),
    ("network", Shape::Object(&NETWORK)),
    ("rule", Shape::Object(&RULE)),
]);
static TABLE: ConfigTable = ConfigTable {
    alias: Some("ServerCustomConfig"),
    main: Request { typing: Typing::Typed("create"), shape: Shape::Object(&SERVER) },
    slots: &[(
        "bucket",
        Request { typing: Typing::Untyped("it speaks S3"), shape: Shape::Object(&LABELS) },
    )],
};

fn lines(found: &[Error]) -> Vec<String> {
    let line = |error: &Error| format!("{}; {}", error.message(), error.next_step().unwrap());
    found.iter().map(line).collect()
}

fn run(mut native: Native) -> (Native, Vec<String>, Vec<String>) {
    let mut problems = Problems::default();
    native.check(&TABLE, &mut problems);
    (native, lines(&problems.errors), lines(&problems.warnings))
}

#[track_caller]
fn clean(main: Value) -> Value {
    let (native, errors, warnings) = run(Native { main, ..Native::default() });
    assert_eq!((errors, warnings), (vec![], vec![]));
    native.main
}

/// The one warning, after checking that the keys are still sent as they were written.
#[track_caller]
fn warning(main: Value) -> String {
    let written = main.known();
    let (native, errors, warnings) = run(Native { main, ..Native::default() });
    assert_eq!((errors.len(), warnings.len()), (0, 1), "{errors:?} {warnings:?}");
    assert_eq!(native.main.known(), written);
    warnings.concat()
}

#[track_caller]
fn error(main: Value) -> String {
    let (_, errors, warnings) = run(Native { main, ..Native::default() });
    assert_eq!((errors.len(), warnings.len()), (1, 0), "{errors:?} {warnings:?}");
    errors.concat()
}

fn output() -> Value {
    Value::deferred(Expr::Output {
        resource: ResourceId::parse("other").unwrap(),
        name: "x".into(),
    })
}

fn is_secret(value: &Value) -> bool {
    format!("{value:?}").contains("<secret>")
}

#[test]
fn known_keys_and_outputs_pass_in_silence() {
    clean(value!({
        "Tenancy": "default", "mtu": 8896, "host": output(), "labels": { "team": "a" },
        "network": { "enableV6": output() }, "rule": { "not": { "not": output() } },
        "disks": [{}, { "boot": false }],
    }));
}

#[test]
fn an_unknown_key_is_sent_with_a_warning() {
    assert_eq!(
        warning(value!({ "network": { "enableV66": true } })),
        "`custom_config.network.enableV66` is not a key that Kyku knows; did you mean `enableV6`? \
         If not, it is sent as it is, and the cloud may refuse or ignore it"
    );
    assert!(!warning(value!({ "BrandNewField": { "a": [1] } })).contains("did you mean"));
}

#[test]
fn an_owned_path_is_an_error_at_any_depth() {
    assert_eq!(
        error(value!({ "CidrBlock": "10.0.0.0/8" })),
        "`custom_config.CidrBlock` is set by the portable field `cidr`; remove the key, and use `cidr`"
    );
    assert!(error(value!({ "network": { "enableV4": output() } })).contains("field `public`"));
    assert!(error(value!({ "disks": [{ "boot": true }] })).contains("disks[0].boot` is managed"));
    assert!(error(value!({ "labels": { "owner": "me" } })).contains("managed by Kyku"));
    assert!(error(json!({ "CidrBlock": null }).to_value()).contains("`cidr`"));
}

#[test]
fn so_is_another_spelling_of_one() {
    for key in ["cidrblock", "cidr_block", "network.enableV4"] {
        assert!(error(value!({ key: 1 })).contains("another spelling"), "{key}");
    }
}

#[test]
fn so_is_a_value_that_would_overwrite_one() {
    let hidden = Secret::new(json!({ "enableV4": false })).to_value();
    for network in [output(), hidden, value!("off"), value!([])] {
        let found = error(value!({ "network": network }));
        assert!(found.starts_with("`custom_config.network` would overwrite its `enableV4`"));
    }
    assert!(error(json!({ "network": null }).to_value()).contains("would overwrite"));
    assert!(error(value!({ "disks": output() })).contains("its `0.boot`"));
    assert!(error(value!({ "disks": [output()] })).contains("its `boot`"));
}

#[test]
fn a_value_outside_the_description_is_sent_with_a_warning() {
    let cases = [
        (value!({ "Tenancy": "host-v2" }), r#"is not one of "dedicated", "default"; it is sent"#),
        (value!({ "Tenancy": "dedicate" }), r#"did you mean "dedicated"?"#),
        (value!({ "Tenancy": output() }), "is known only at apply"),
        (value!({ "mtu": 1299 }), "`custom_config.mtu` should be 1300 to 8896"),
        (value!({ "mtu": 8897 }), "should be 1300 to 8896"),
        (value!({ "mtu": 1500.5 }), "should be of type integer"),
        (value!({ "mtu": "1500" }), "should be of type integer"),
        (value!({ "host": "Web" }), "should match `^[a-z]+$`"),
        (value!({ "labels": { "team": 1 } }), "labels.team` should be of type text"),
    ];
    for (keys, expected) in cases {
        let found = warning(keys);
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn what_the_description_marks_becomes_a_secret_and_is_never_quoted() {
    let main = value!({ "login": { "phrase": "canary", "user": "app" } });
    let (native, _, warnings) = run(Native { main, ..Native::default() });
    assert!(warnings.concat().contains("phrase` should have at least 8 characters"));
    assert!(!warnings.concat().contains("canary"));
    let login = native.main.get("login").unwrap();
    assert!(is_secret(login.get("phrase").unwrap()));
    assert_eq!(login.get("user").unwrap().as_str(), Some("app"));
    assert!(is_secret(clean(value!({ "login": output() })).get("login").unwrap()));
}

#[test]
fn a_long_integer_is_sent_as_the_text_that_the_cloud_returns() {
    let sent = clean(value!({ "disks": [{ "sizeGb": 20 }, { "sizeGb": "30" }] }));
    assert_eq!(sent.known(), Some(json!({ "disks": [{ "sizeGb": "20" }, { "sizeGb": "30" }] })));
}

#[test]
fn an_untyped_request_warns_once_and_still_guards_its_owned_paths() {
    let bucket = |keys| run(Native { main: Value::Null, parts: [("bucket".into(), keys)].into() });
    let (_, errors, warnings) = bucket(value!({ "a": "1", "b": "2" }));
    assert_eq!((errors.len(), warnings.len()), (0, 1));
    assert!(warnings.concat().starts_with("`part_config.bucket` is not checked: it speaks S3"));
    assert!(bucket(value!({ "owner": "me" })).1.concat().contains("bucket.owner` is managed"));
    assert!(bucket(output()).1.concat().contains("is not an object with known keys"));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |levels| (1..levels).fold(value!({}), |inner, _| value!({ "not": inner }));
    clean(value!({ "rule": nested(31) }));
    assert!(error(value!({ "rule": nested(32) })).contains("more than 32 levels"));
}
