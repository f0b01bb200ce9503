//! Objects that state has lost.

use std::collections::BTreeSet;
use std::fs;

use kyku::Provider;
use kyku::provider::{Kind, Marking};
use kyku_gcp::Gcp;
use kyku_tests::fake::Fault;
use serde_json::{Value, json};

use super::on_fake;

/// The kinds that a search for strays must find.
fn marked_kinds() -> BTreeSet<String> {
    let is_marked =
        |kind: &&Kind| kind.listed && matches!(kind.marking, Marking::Tags | Marking::Fixed);
    Gcp::from_env().kinds().into_iter().filter(is_marked).map(|kind| kind.name.to_owned()).collect()
}

fn kinds_of(strays: &[Value]) -> BTreeSet<String> {
    strays.iter().map(|stray| stray["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_kind_is_found_with_no_declaration_of_it() {
    let (fake, mut project) = on_fake("gcp/estate");
    project.stage("bare").apply();
    let old = project.state().unwrap();
    project.stage("base").apply();
    fs::write(project.path(".kyku/state.json"), old).unwrap();

    let plan = project.stage("bare").set("BUCKETS", "2").plan();
    assert_eq!(kinds_of(&plan.strays), marked_kinds());
    // One balancer is global, and the other is in a region that nothing declared names.
    let rules = plan.strays.iter().filter(|stray| stray["kind"] == "forwarding_rule");
    assert_eq!(rules.count(), fake.count("forwardingRules"));
    fake.assert_valid();
}

#[test]
fn an_api_that_is_not_enabled_is_searched_in_silence() {
    let (fake, mut project) = on_fake("gcp/estate");
    project.stage("bare").apply();
    let details = [json!({ "reason": "SERVICE_DISABLED" })];
    let error = json!({ "error": { "code": 403, "message": "It is disabled", "status": "PERMISSION_DENIED", "details": details } });
    fake.inject_always(
        |request| !request.operation.starts_with("storage."),
        Fault::Body(403, error.to_string()),
    );

    let plan = project.set("BUCKETS", "2").plan();
    assert!(plan.warnings.is_empty(), "{plan:#?}");
    assert!(!fake.requests_to("container.projects.locations.clusters.list").is_empty());
}

#[test]
fn every_kind_gives_a_lost_create_time_to_land() {
    for kind in Gcp::from_env().kinds() {
        assert!(kind.settle.as_secs() >= 30, "{}", kind.name);
    }
}
