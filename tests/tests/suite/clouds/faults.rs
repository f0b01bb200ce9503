//! Requests that are throttled, fail, hang or lose their reply, and lists that fail or lag.

use std::time::Duration;

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Chaos, Fault, Vendor};

use super::{on, on_each_fake};

on_each_fake!(
    one_request_in_five_goes_wrong,
    a_list_that_fails_midway_changes_nothing,
    a_failed_operation_is_an_error
);

fn one_request_in_five_goes_wrong(vendor: Vendor) {
    let Some((clean, project)) = on(vendor, "any/fleet") else { return };
    project.apply();
    for seed in 0..3 {
        let (fake, mut project) = on(vendor, "any/fleet").unwrap();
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
    let Some((fake, project)) = on(vendor, "any/fleet") else { return };
    project.apply();
    let state = project.state();
    fake.clear_requests();
    fake.fail_lists_midway();
    project.run("apply --auto-approve").failure().says("cannot list");
    assert!(fake.mutations().is_empty() && project.state() == state);
}

fn a_failed_operation_is_an_error(vendor: Vendor) {
    let Some((fake, project)) = on(vendor, "any/server") else { return };
    fake.inject_once(
        |request| request.body.to_string().contains("#!/bin/sh"),
        Fault::OperationFails,
    );
    project.run("apply --auto-approve").failure().says("web-0").says("failed");
    project.destroy();
    assert_eq!(fake.live(), Default::default());
}

#[test]
fn a_list_that_lags_changes_nothing() {
    for vendor in [Vendor::Hetzner, Vendor::DigitalOcean, Vendor::Gcp] {
        let Some((fake, project)) = on(vendor, "any/server") else { return };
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
    let Some((fake, project)) = on(Vendor::DigitalOcean, "any/server") else { return };
    fake.lag_lists(Duration::from_secs(3600));
    fake.inject_once(|request| request.operation == "droplets_create", Fault::DropReply);
    project.apply();
    assert_eq!(fake.count("droplets"), 2);
    fake.catch_up_lists();
    project.converge();
    assert_eq!(fake.ids("droplets"), [project.provider_id("web-0")]);
}
