//! Replies that real providers seldom give, built by hand. `real` has the life cycle.

#[cfg(unix)]
mod real;

use kyku::data::Data;
use kyku::provider::KeyPath;
use kyku::provider::plugin::{Answer, Applied, Held, Planned};
use kyku::{Error, Json};
use serde_json::json;

use super::apply::{Prepared, applied};
use super::codec::{Codec, Object, encode_identity};
use super::diagnostics::split;
use super::memory::{Identity, Memory};
use super::plan::Question;
use crate::protocol::messages::{
    ApplyResourceChangeResponse, AttributePath, Deferred, Diagnostic, DynamicValue,
    PlanResourceChangeResponse, Selector, Severity, Step,
};
use crate::schema::{Capabilities, Origin};
use crate::value::samples::{TABLE, given, object, sample};

static ORIGIN: Origin = Origin {
    address: "example.com/acme/sample",
    version: "1.2.3",
    capabilities: Capabilities { plans_deletes: false, is_schema_call_optional: true },
    settings: &TABLE,
    lock: "",
};

fn codec() -> Codec<'static> {
    Codec { origin: &ORIGIN, schema: TABLE.schema() }
}

fn encoded(json: Json) -> Option<DynamicValue> {
    codec().encode(&object(json))
}

fn held(json: Json) -> Held {
    codec().held(Object { value: object(json), ..Object::default() }).unwrap().unwrap()
}

fn path(dotted: &str) -> AttributePath {
    let step = |word: &str| match word.parse() {
        Ok(index) => Step { selector: Some(Selector::ElementKeyInt(index)) },
        Err(_) => Step { selector: Some(Selector::AttributeName(word.to_owned())) },
    };
    AttributePath { steps: dotted.split_terminator('.').map(step).collect() }
}

fn diagnostic(severity: Severity, place: &str, summary: &str, detail: &str) -> Diagnostic {
    let (summary, detail) = (summary.to_owned(), detail.to_owned());
    Diagnostic { severity: severity.into(), summary, detail, attribute: Some(path(place)) }
}

#[test]
fn every_error_appears_once_with_its_path_as_users_write_it() {
    let (error, warnings) = split(
        sample(),
        &[
            diagnostic(Severity::Error, "only.0.port", "Invalid", "too low\n"),
            diagnostic(Severity::Warning, "rule.0.port", "Deprecated", ""),
            diagnostic(Severity::Error, "only.0.port", "Invalid", "too low"),
            diagnostic(Severity::Invalid, "", "", ""),
        ],
    );
    assert_eq!(
        error,
        Some(Error::new("`only.port`: Invalid: too low\nthe provider gave no reason"))
    );
    assert_eq!(warnings, [Error::new("`rule[0].port`: Deprecated")]);
}

#[test]
fn memory_keeps_its_layout() {
    let identity = json!({ "name": "app", "region": null, "ports": [1] });
    let sent = encode_identity(Identity { version: 1, value: identity.clone() });
    let value = object(json!({ "manifest": [true] }));
    let original = Object { value: value.clone(), private: b"{}".to_vec(), identity: sent.clone() };
    let stored = codec().held(original).unwrap().unwrap();
    let layout = json!({
        "schemaVersion": 2,
        "providerVersion": "1.2.3",
        "private": { "secret": "e30=" },
        "identity": { "version": 1, "value": identity },
        "dynamicTypes": { "/manifest": r#"["tuple",["bool"]]"# },
    });
    assert_eq!(stored.memory, given(layout));
    assert_eq!(stored.attributes.get("manifest"), Some(&given(json!([true]))));

    let again = codec().object(&stored).unwrap();
    assert_eq!((again.value, &*again.private, again.identity), (value, &b"{}"[..], sent));
    let least = json!({ "schemaVersion": 2, "providerVersion": "1.2.3" });
    assert_eq!(held(json!({})).memory, given(least));
}

#[test]
fn what_cannot_be_read_of_memory_is_absent() {
    let stored = |text: Json| {
        let identity = json!({ "version": 1, "value": { "name": text } });
        given(json!({ "schemaVersion": 2, "private": text, "identity": identity }))
    };
    let sealed = Memory::read(&stored(json!("sealed"))).unwrap();
    assert_eq!(sealed, Memory { schema_version: 2, ..Memory::default() });
    let open = Memory::read(&stored(json!({ "secret": "e30=" }))).unwrap();
    assert_eq!(open.identity.unwrap().value, json!({ "name": "e30=" }));

    let damaged = Memory::read(&Data::default()).unwrap_err();
    assert_eq!(damaged.message(), "state has no valid `schemaVersion` for this object");
}

fn plan(config: Json, ignored: &[String], reply: PlanResourceChangeResponse) -> Answer<Planned> {
    let prior = held(json!({ "name": "a" }));
    Question::change(codec(), Some(&prior), &given(config), ignored)?.answered(reply)
}

fn planning(json: Json) -> PlanResourceChangeResponse {
    PlanResourceChangeResponse { planned_state: encoded(json), ..Default::default() }
}

#[test]
fn only_a_legacy_providers_plan_has_ignored_values_put_back() {
    for (legacy_type_system, name) in [(true, "a"), (false, "hash")] {
        let reply = PlanResourceChangeResponse {
            legacy_type_system,
            ..planning(json!({ "name": "hash" }))
        };
        let (planned, _) = plan(json!({ "name": "b" }), &["name".to_owned()], reply).unwrap();
        assert_eq!(planned.is_change, !legacy_type_system);
        let request = Prepared::of(planned).unwrap().request;
        assert_eq!(request.config, encoded(json!({ "name": "a" })));
        assert_eq!(request.planned_state, encoded(json!({ "name": name })));
    }
}

#[test]
fn a_write_only_value_is_sent_in_the_config_alone() {
    let config = json!({ "name": "a", "password": "canary" });
    let question = Question::change(codec(), None, &given(config.clone()), &[]).unwrap();
    assert_eq!(question.request.config, encoded(config.clone()));
    assert_eq!(question.request.proposed_new_state, encoded(json!({ "name": "a" })));

    let (planned, _) = plan(config.clone(), &[], planning(config.clone())).unwrap();
    assert!(!planned.is_change && planned.attributes.get("password").is_none());

    let requires_replace = vec![path("password")];
    let reply = PlanResourceChangeResponse { requires_replace, ..planning(json!({ "name": "a" })) };
    let (planned, _) = plan(config, &[], reply).unwrap();
    assert!(planned.is_change && planned.replacing == [KeyPath::dotted("password")]);
}

#[test]
fn a_plan_that_would_be_applied_wrongly_is_not_sent() {
    for (name, requires_replace, refusal) in [
        ("?", vec![], "the config was not wholly known"),
        ("sealed", vec![], "an encrypted value is needed"),
        ("b", vec![path("name")], "this change takes a new object"),
    ] {
        let config = json!({ "name": name });
        let reply = PlanResourceChangeResponse { requires_replace, ..planning(config.clone()) };
        let error = Prepared::of(plan(config, &[], reply).unwrap().0).err().unwrap();
        assert!(error.message().starts_with(refusal), "{error}");
    }
}

#[test]
fn a_plan_that_the_protocol_does_not_allow_is_an_error() {
    let deferred = Some(Deferred { reason: 1 });
    let planned_state = Some(DynamicValue { msgpack: vec![], json: br#"{"new":1}"#.to_vec() });
    for (reply, message) in [
        (planning(json!(null)), "the provider planned no object"),
        (
            PlanResourceChangeResponse { deferred, ..planning(json!({})) },
            "the provider put off its answer, which it was told not to do",
        ),
        (
            PlanResourceChangeResponse { planned_state, ..Default::default() },
            "the provider's binary does not match the generated code: in its `sample`: `new`: the \
             schema has no such attribute",
        ),
    ] {
        assert_eq!(plan(json!({}), &[], reply).err().unwrap().message(), message);
    }
}

#[test]
fn an_apply_gives_whatever_object_there_is_beside_any_error() {
    let (id, partly, null) = (json!({ "id": "i" }), json!({ "id": "i", "zone": "?" }), json!(null));
    for (is_delete, state, has_failed, has_object, message) in [
        (Some(false), &id, false, true, ""),
        (Some(false), &id, true, true, "Failed"),
        (Some(false), &null, true, false, "Failed"),
        (Some(false), &partly, true, true, "Failed"),
        (Some(false), &partly, false, true, "the provider left values unknown after the change"),
        (Some(false), &null, false, false, "the provider returned no object, and no error"),
        (Some(true), &null, false, false, ""),
        (Some(true), &id, true, true, "Failed"),
        (
            Some(true),
            &id,
            false,
            true,
            "the provider returned the object that it was to delete, and no error",
        ),
        (None, &null, false, false, ""),
    ] {
        let mut diagnostics = vec![diagnostic(Severity::Warning, "", "Slow", "")];
        diagnostics.extend(has_failed.then(|| diagnostic(Severity::Error, "", "Failed", "")));
        let new_state = encoded(state.clone());
        let reply = ApplyResourceChangeResponse { new_state, diagnostics, ..Default::default() };
        let Applied::Answered { object, error, warnings } = applied(codec(), reply, is_delete)
        else {
            panic!("{state} was not read");
        };
        assert_eq!(object, has_object.then(|| held(id.clone())));
        assert_eq!(error.as_ref().map_or("", Error::message), message);
        assert_eq!(warnings, [Error::new("Slow")]);
    }
}

#[test]
fn an_apply_whose_object_cannot_be_read_is_unanswered() {
    let new_state = Some(DynamicValue { msgpack: vec![0x81], json: vec![] });
    let reply = ApplyResourceChangeResponse { new_state, ..Default::default() };
    assert!(matches!(applied(codec(), reply, Some(false)), Applied::Unanswered(_)));
}
