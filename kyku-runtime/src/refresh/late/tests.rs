//! Which listed objects are strays, which are twins, and which twins take their part's place.

use serde_json::json;

use super::*;
use crate::fixture::{NAMED, REVIVING, TAGGED};

fn key(text: &str) -> RecordKey {
    RecordKey::parse(text).unwrap()
}

fn record(kind: &Kind, id: &str, token: &str) -> Record {
    Record {
        type_name: "Thing".into(),
        provider: "things".into(),
        kind: kind.name.to_owned(),
        id: id.to_owned(),
        token: token.to_owned(),
        config: json!({ "size": 1 }).into(),
        ..Record::default()
    }
}

fn stray(kind: &'static Kind, id: &str, marked_as: &str, token: &str) -> Stray {
    let object =
        Object::new(id, json!({})).mark(Some(Mark::new("ours", &key(marked_as).address, token)));
    Stray { provider: "things".into(), kind, scope: json!({ "zone": "a" }), object }
}

fn state(records: impl IntoIterator<Item = (&'static str, Record)>) -> State {
    State {
        records: records.into_iter().map(|(at, it)| (key(at), it)).collect(),
        ..State::default()
    }
}

/// The record that the stray gets, if it gets one.
fn taken_in(mut state: State, stray: Stray) -> Option<Record> {
    let mut observed = Observed { strays: vec![stray], ..Observed::default() };
    take_in_listed(&mut state, &mut observed);
    assert_eq!(observed.strays.len() + observed.objects.len(), 1);
    state.records.remove(observed.objects.keys().next()?)
}

#[test]
fn a_stray_is_what_state_neither_holds_nor_has_let_go_of() {
    let mut state = state([("a", record(&TAGGED, "1", "t")), ("b", record(&TAGGED, "2", "u"))]);
    state.retain(&key("b"));
    let seen = |kind, id, token| stray(kind, id, "a", token);
    for (mut strays, expected) in [
        (vec![seen(&TAGGED, "1", "other")], 0),
        // The same object, in the list of another kind.
        (vec![seen(&NAMED, "1", "t")], 0),
        (vec![seen(&NAMED, "1", "other")], 1),
        (vec![seen(&TAGGED, "2", "u")], 0),
        (vec![seen(&TAGGED, "3", "x"), seen(&TAGGED, "3", "x")], 1),
        (vec![seen(&TAGGED, "3", "x"), seen(&TAGGED, "4", "x")], 2),
        (vec![seen(&TAGGED, "3", "x"), seen(&NAMED, "3", "x")], 2),
        // One name, in two regions.
        (vec![seen(&TAGGED, "3", "x"), seen(&TAGGED, "3", "y")], 2),
    ] {
        keep_unheld(&state, &mut strays);
        assert_eq!(strays.len(), expected);
    }
}

#[test]
fn a_stray_is_taken_in_only_for_a_create_that_state_knows() {
    for (lost_kind, lost_token, found, expected) in [
        (&TAGGED, "t", stray(&TAGGED, "1", "b", "t"), Some(Status::Twin)),
        (&TAGGED, "t", stray(&TAGGED, "1", "a", "other"), None),
        (&TAGGED, "t", stray(&NAMED, "1", "a", "t"), None),
        (&TAGGED, "", stray(&TAGGED, "1", "a", ""), None),
        (&REVIVING, "t", stray(&REVIVING, "1", "a", "t"), Some(Status::Twin)),
        (&REVIVING, "t", stray(&REVIVING, "1", "a", "earlier"), Some(Status::Revived)),
        (&REVIVING, "t", stray(&REVIVING, "1", "b", "earlier"), None),
        (&TAGGED, "t", stray(&REVIVING, "1", "a", "earlier"), None),
    ] {
        let mut state = State::default();
        let intent = Record { supersedes: "old".into(), ..record(lost_kind, "", lost_token) };
        state.note_lost_create(key("a").address, intent);
        let taken = taken_in(state, found);
        assert_eq!(taken.as_ref().map(|it| it.status), expected);
        assert!(taken.is_none_or(|it| it.supersedes.is_empty() && it.type_name == "Thing".into()));
    }
}

#[test]
fn a_twin_with_no_intent_is_described_by_its_sibling_or_its_place() {
    let sibling = Record { protect: true, ..record(&TAGGED, "1", "t") };
    let twin = taken_in(state([("a", sibling.clone())]), stray(&TAGGED, "2", "a", "t")).unwrap();
    let config = json!({ "size": 1, "zone": "a" }).into();
    assert_eq!(twin, Record { id: "2".into(), status: Status::Twin, config, ..sibling });

    let mut state = state([("a", record(&NAMED, "1", "u"))]);
    let bare = Record { kind: "tagged".into(), token: "t".into(), ..Record::default() };
    state.note_lost_create(key("a").address, bare);
    let twin = taken_in(state, stray(&TAGGED, "2", "a", "t")).unwrap();
    assert_eq!((&*twin.type_name, twin.config), ("tagged", json!({ "zone": "a" }).into()));
}

#[test]
fn only_a_twin_that_is_seen_takes_an_empty_place() {
    for (status, is_seen, has_current, expected) in [
        (Status::Twin, true, false, Some(Status::Creating)),
        (Status::Revived, true, false, Some(Status::Revived)),
        (Status::Twin, false, false, None),
        (Status::Twin, true, true, None),
        // A leftover is what the declaration no longer wants.
        (Status::Ready, true, false, None),
        (Status::Deleting, true, false, None),
    ] {
        let second = "a#~superseded-x";
        let mut state = state([(second, Record { status, ..record(&TAGGED, "2", "t") })]);
        let mut observed = Observed::default();
        observed.objects.extend(is_seen.then(|| (key(second), Object::default())));
        let first = if has_current { &mut state.records } else { &mut observed.gone };
        first.insert(key("a"), record(&TAGGED, "1", "t"));
        promote_survivors(&mut state, &mut observed);
        let promoted = state.current(&key("a").address).filter(|it| it.id == "2");
        assert_eq!(promoted.map(|it| it.status), expected);
        assert_eq!(observed.gone.is_empty(), has_current || expected.is_some());
    }
}
