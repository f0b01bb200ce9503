//! Objects that state has lost.

use std::collections::BTreeSet;
use std::fs;

use kyku::Provider;
use kyku::provider::{Kind, Marking};
use kyku_aws::Aws;
use kyku_tests::conformance::Backend;
use kyku_tests::services::account::Account;
use serde_json::Value;

use super::changes;

/// The kinds that a search for strays must find.
fn marked_kinds() -> BTreeSet<String> {
    let is_marked =
        |kind: &&Kind| kind.listed && matches!(kind.marking, Marking::Tags | Marking::Fixed);
    Aws::from_env().kinds().into_iter().filter(is_marked).map(|kind| kind.name.to_owned()).collect()
}

fn kinds_of(strays: &[Value]) -> BTreeSet<String> {
    strays.iter().map(|stray| stray["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_kind_is_found_with_no_declaration_of_it() {
    let account = Account::with_managed_policies();
    let mut project = account.project("aws/estate");
    project.stage("bare").apply();
    let old = project.state().unwrap();
    project.stage("base").set("KEYS", "2").apply();
    fs::write(project.path(".kyku/state.json"), old).unwrap();

    project.stage("bare").set("KEYS", "1");
    let plan = project.run("plan --replace key-0 --json").success().json::<Value>();
    assert_eq!(kinds_of(plan["strays"].as_array().unwrap()), marked_kinds());
}

#[test]
fn a_whole_stack_is_imported_after_its_state_is_lost() {
    let account = Account::with_managed_policies();
    let empty = account.live();
    let lost = account.project("aws/estate");
    lost.apply();
    let (made, project) = (account.live(), lost.elsewhere());

    project.run("import --strays").success();
    account.calls();
    let applied = project.converge();
    // A secret cannot be read back, so it is sent once more.
    let calls = account.calls();
    let resent = |action: &&str| ["UpdateSecret", "ModifyDBInstance"].contains(action);
    assert!(changes(&calls).iter().all(resent), "{applied:#?}");
    assert_eq!(account.live(), made);
    project.destroy();
    assert_eq!(account.live(), empty);
}

#[test]
fn every_kind_gives_a_lost_create_time_to_land() {
    for kind in Aws::from_env().kinds() {
        assert!(kind.settle.as_secs() >= 30, "{}", kind.name);
    }
}
