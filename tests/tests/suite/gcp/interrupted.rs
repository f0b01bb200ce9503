//! Each change of several calls, killed after each of them.

use kyku_tests::fake::Fake;
use kyku_tests::interrupted::Goal::{self, Stage};
use kyku_tests::interrupted::{converges_both_ways, kill_after};
use serde_json::{Value, json};

use super::{APPLY, on_fake};

const EDIT: [Goal; 2] = [Stage("base"), Stage("update")];

fn pools(fake: &Fake) -> Vec<Value> {
    let mut pools = fake.objects("clusters")[0]["nodePools"].as_array().unwrap().clone();
    pools.sort_by_key(|pool| pool["name"].to_string());
    pools
}

#[test]
fn node_pools() {
    let (fake, mut project) = on_fake("gcp/steps/pools");
    let settings = |pool: &Value| {
        let scales = pool["autoscaling"]["enabled"] == true;
        // The autoscaler's count is its own.
        let count = (!scales).then_some(&pool["initialNodeCount"]);
        json!([pool["name"], pool["config"]["machineType"], count])
    };
    converges_both_ways(&mut project, &fake, EDIT, |fake| {
        pools(fake).iter().map(settings).collect()
    });
}

/// An upgrade cannot be undone, so each point starts from a new cluster.
#[test]
fn an_upgrade_is_finished_on_every_pool() {
    for point in 1.. {
        let (fake, mut project) = on_fake("gcp/steps/pools");
        project.apply();
        let mut calls = 0;
        let is_due = move |_: &str| {
            calls += 1;
            calls == point
        };
        let Some(call) = kill_after(project.stage("upgraded"), &fake, APPLY, is_due) else {
            return assert_eq!(point, 7, "twice over, the control plane and two pools");
        };
        project.converge();
        let is_upgraded = |pool: &Value| pool["version"].as_str().unwrap().starts_with("1.35.");
        assert!(pools(&fake).iter().all(is_upgraded), "after call {point}, {call}");
    }
}

#[test]
fn the_members_of_a_group() {
    let (fake, mut project) = on_fake("gcp/steps/targets");
    converges_both_ways(&mut project, &fake, EDIT, |fake| {
        let group = format!("/compute/compute/v1/{}/listInstances", fake.ids("instanceGroups")[0]);
        fake.call("POST", &group, json!({})).body["items"].clone()
    });
}

#[test]
fn the_schedule_of_a_disk() {
    let (fake, mut project) = on_fake("gcp/steps/schedules");
    converges_both_ways(&mut project, &fake, EDIT, |fake| {
        fake.objects("disks")[0]["resourcePolicies"].clone()
    });
}
