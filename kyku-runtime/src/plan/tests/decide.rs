//! What happens to each part, and to its resource.

use kyku::Error;
use kyku::provider::{Health, KeyPath};
use serde_json::json;

use super::*;
use crate::plan::{Action, Reason};

#[test]
fn an_edit_takes_what_the_table_says() {
    for (before, after, expected) in [
        ("a", "a", ""),
        ("", "a", "a: Create"),
        ("a", "", "a: Delete"),
        ("a", "a note=x", "a: Update"),
        ("a", "a size=1", "a: Replace"),
        ("a", "a size=1 beside", "a: ReplaceBeside"),
        ("a", "a discard", "a: Record"),
        ("a", "a protect", "a: Record"),
        ("a retain", "a", "a: Record"),
        ("a", "a sort=named", "a: Replace"),
        ("a", "a lookup name=x", "a: Delete; a: LookUp"),
        (
            "a; b in=a; c at=a; d",
            "a size=1; b in=a; c at=a; d",
            "a: Replace; b: Replace; c: Update",
        ),
        ("a; b in=a", "a note=x; b in=a", "a: Update"),
        ("a; b on=a", "a size=1; b on=a", "a: Replace; b: Replace"),
        ("a; b on=a", "a note=x; b on=a", "a: Update"),
    ] {
        Case::applied(before).steps(after, expected);
    }
}

#[test]
fn a_step_has_the_reason_that_no_field_shows() {
    let failed = |it: &mut Object| it.health = Health::Failed("no room".into());
    let pending = |it: &mut Object| it.health = Health::Pending("booting".into());
    let with = |status| Case::applied("a").record("a", |it| it.status = status);
    for (case, stack, action, reason) in [
        (Case::applied("a").gone("a"), "a", StepAction::Create, Some(Reason::DeletedOutside)),
        (Case::applied("a").gone("a"), "", StepAction::Delete, Some(Reason::GoneAlready)),
        (Case::applied("a").asking("replace=a"), "a", StepAction::Replace, Some(Reason::AskedFor)),
        (with(Status::Deleting), "a", StepAction::Replace, Some(Reason::DeleteBegan)),
        (with(Status::Revived), "a", StepAction::Create, Some(Reason::Revived)),
        (with(Status::Creating), "a", StepAction::Tidy, None),
        (
            with(Status::Creating).object("a", failed),
            "a",
            StepAction::Replace,
            Some(Reason::NeverReady("no room".into())),
        ),
        (
            with(Status::Updating).object("a", pending),
            "a",
            StepAction::Update,
            Some(Reason::NotReadyYet("booting".into())),
        ),
        (with(Status::Ready).object("a", failed), "a", StepAction::Idle, None),
        (with(Status::Ready).object("a", pending), "a", StepAction::Idle, None),
    ] {
        let plan = case.plan(stack);
        assert_eq!((plan.steps[0].action, &plan.steps[0].reason), (action, &reason));
    }
}

#[test]
fn a_resource_is_judged_by_its_main_part() {
    for (case, stack, expected) in [
        (Case::applied(""), "a rule=1", Action::Create),
        (Case::applied("a"), "a rule=1", Action::Update),
        (Case::applied("a rule=1"), "a rule=2", Action::Update),
        (Case::applied("a rule=1"), "a", Action::Update),
        (Case::applied("a rule=1"), "a rule=1 size=1", Action::Replace),
        (Case::applied("a rule=1"), "", Action::Delete),
        (Case::applied("a rule=1 retain"), "", Action::Forget),
        (Case::applied("a"), "a protect", Action::Record),
        (Case::applied("a").second("a", Status::Twin), "a", Action::Update),
        (Case::applied("c; a on=c"), "c size=1; a on=c", Action::Create),
    ] {
        assert_eq!(case.plan(stack).resources.last().unwrap().action, expected, "{stack}");
    }
}

#[test]
fn drift_is_mended_in_place_or_reported_and_never_replaces() {
    let drifted =
        |key: &'static str| Case::applied("a").object("a", move |it| it.config[key] = json!(7));
    assert!(drifted("note").steps("a", "a: Update").steps[0].differences[0].drift);
    assert!(warnings(&drifted("size").steps("a", "")).contains("cannot be changed back"));
}

#[test]
fn drift_is_hidden_where_a_secret_was_or_may_be() {
    let note = KeyPath::dotted("note");
    let shown = |case: Case, stack: &str, value: &str| {
        let case = case.object("a", |it| it.config["note"] = json!(value));
        case.plan(stack).steps[0].differences[0].old.as_ref().unwrap().reveal().is_some()
    };
    let once_secret =
        |path: &KeyPath| Case::applied("a").record("a", |it| it.former_secrets.insert(path));
    assert!(shown(Case::applied("a"), "a", "hunter2"));
    assert!(shown(once_secret(&KeyPath::dotted("phrase")), "a", "hunter2"));
    assert!(!shown(once_secret(&note), "a", "hunter2"));
    assert!(!shown(once_secret(&KeyPath::default()), "a", "hunter2"));
    assert!(!shown(Case::applied("a sort=unmarked"), "a sort=unmarked", "hunter2"));
    assert!(shown(Case::applied("a sort=unmarked"), "a sort=unmarked", "192.0.2.1"));
}

#[test]
fn an_update_that_was_cut_short_is_undone_though_the_cloud_does_not_tell() {
    let case = Case::applied("a phrase=old").record("a", |record| {
        let mut attempt = record.config.clone();
        attempt.set(KeyPath::dotted("phrase").segments(), Some(json!("new").into()));
        (record.attempts, record.status) = (vec![attempt], Status::Updating);
    });
    for stack in ["a phrase=old", "a phrase=new", "a phrase=third"] {
        assert_eq!(case.steps(stack, "a: Update").steps[0].differences.len(), 1, "{stack}");
    }
}

#[test]
fn a_lookup_that_failed_stops_only_what_needs_it() {
    let stack = "net lookup name=x; web in=net; other";
    let failed = |words| {
        let mut case = Case::applied(stack).asking(words);
        case.observed.known.lookups.clear();
        case.observed.known.failed_lookups.insert(key("net").address, Error::new("no match"));
        case
    };
    failed("").refuses(stack, "net: no match");
    failed("target=other").steps(stack, "");
    failed("destroy").steps(stack, "other: Delete; web: Delete");
}
