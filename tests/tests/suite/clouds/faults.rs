//! Requests that are throttled, fail, hang or lose their reply, and lists that fail or lag.

use std::time::Duration;

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Chaos, Fault, Vendor};
use serde_json::json;

use super::{name, on, on_each_fake, on_hetzner_and_digitalocean};

on_each_fake!(
    one_request_in_five_goes_wrong,
    a_list_that_fails_midway_changes_nothing,
    a_failed_operation_is_an_error,
);
on_hetzner_and_digitalocean!(lists_that_come_back_empty_make_nothing_forgotten);

fn one_request_in_five_goes_wrong(vendor: Vendor) {
    let (clean, project) = on(vendor, "any/fleet");
    project.apply();
    for seed in 0..3 {
        let (fake, mut project) = on(vendor, "any/fleet");
        project.set("KYKU_HTTP_TIMEOUT", "2");
        fake.hang_for(Duration::from_millis(if seed == 0 { 5000 } else { 50 }));
        fake.chaos(Chaos::new(seed, 0.2));
        project.converge();
        assert_eq!(fake.live(), clean.live(), "seed {seed}");
        project.stage("replace").converge();
        assert_eq!(
            fake.count("servers") + fake.count("droplets") + fake.count("instances"),
            6,
            "seed {seed}"
        );
        project.destroy();
        assert!(fake.live().keys().all(|sort| sort == "tags"), "seed {seed}: {:?}", fake.live());
        assert!(fake.requests().iter().filter(|request| request.fault.is_some()).count() > 20);
        fake.assert_valid();
    }
}

fn a_list_that_fails_midway_changes_nothing(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/fleet");
    project.apply();
    let state = project.state();
    fake.clear_requests();
    fake.fail_lists_midway();
    project.run("apply --auto-approve").failure().says("cannot list");
    assert!(fake.mutations().is_empty() && project.state() == state);
}

fn a_failed_operation_is_an_error(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/server");
    fake.inject_once(
        |request| request.body.to_string().contains("#!/bin/sh"),
        Fault::OperationFails,
    );
    project.run("apply --auto-approve").failure().says("web-0").says("failed");
    project.destroy();
    assert_eq!(fake.live(), Default::default());
}

#[test]
fn a_reply_of_too_many_values_is_refused() {
    let (fake, project) = on(Vendor::Hetzner, "any/server");
    let zeros = format!("[{}0]", "0,".repeat(1_000_000));
    fake.inject_always(|request| request.operation == "list_servers", Fault::Body(200, zeros));
    project.run("apply --auto-approve").failure().says("more than 1000000 values");
    assert!(fake.mutations().is_empty());
}

fn lists_that_come_back_empty_make_nothing_forgotten(vendor: Vendor) {
    for stack in ["any/fleet".to_owned(), format!("{}/load_balancer", name(vendor))] {
        let (fake, project) = on(vendor, &stack);
        project.apply();
        fake.empty_lists(true);
        // Either command may fail, for what only a list can show.
        let records = project.records().len();
        project.run("refresh");
        assert_eq!(project.records().len(), records, "{stack}");
        project.run("destroy --auto-approve");
        fake.empty_lists(false);
        project.destroy();
        assert_eq!(fake.live(), Default::default(), "{stack}");
    }
}

/// A tag's count of users leaves clusters out, and deleting a tag takes it off everything.
#[test]
fn a_cluster_that_no_list_shows_keeps_its_tags() {
    let (fake, mut project) = on(Vendor::DigitalOcean, "digitalocean/pools");
    project.stage("accompanied").apply();
    let tags = || fake.objects("kubernetes_clusters")[0]["tags"].clone();
    let before = tags();
    fake.empty_lists(true);
    project.stage("base").apply();
    assert_eq!((fake.count("droplets"), tags()), (0, before));
}

#[test]
fn a_certificate_is_gone_when_it_is_deleted_and_not_when_it_is_renewed() {
    let (fake, project) = on(Vendor::DigitalOcean, "digitalocean/load_balancer");
    project.apply();
    let old = fake.objects("certificates").remove(0);
    fake.remove("certificates", &old["id"]);
    assert!(project.plan().change("subject").unwrap().parts.iter().any(|it| it.action == "create"));

    let request =
        json!({ "name": old["name"], "type": old["type"], "dns_names": old["dns_names"] });
    let renewed = fake.call("POST", "/v2/certificates", request).body["certificate"]["id"].take();
    fake.edit("load_balancers", project.provider_id("subject"), |balancer| {
        balancer["forwarding_rules"][0]["certificate_id"] = renewed;
    });
    fake.clear_requests();
    project.converge();
    assert!(fake.requests_to("certificates_create").is_empty());
}

#[test]
fn a_list_that_lags_changes_nothing() {
    for vendor in [Vendor::Hetzner, Vendor::DigitalOcean, Vendor::Gcp] {
        let (fake, project) = on(vendor, "any/server");
        fake.lag_lists(Duration::from_secs(3600));
        project.apply();
        fake.clear_requests();
        project.converge();
        assert!(fake.mutations().is_empty());
    }
}

/// Droplets may share a name, so nothing but the token tells that two are one.
#[test]
fn a_twin_that_turns_up_later_is_deleted() {
    let (fake, project) = on(Vendor::DigitalOcean, "any/server");
    fake.lag_lists(Duration::from_secs(3600));
    fake.inject_once(|request| request.operation == "droplets_create", Fault::DropReply);
    project.apply();
    assert_eq!(fake.count("droplets"), 2);
    fake.catch_up_lists();
    project.converge();
    assert_eq!(fake.ids("droplets"), [project.provider_id("web-0")]);
}
