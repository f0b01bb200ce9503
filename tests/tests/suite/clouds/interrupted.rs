//! An update of several calls is killed after each of them. The edit is then undone, kept, or
//! changed again, and the cloud must end up as if it had only ever been given that declaration.

use std::sync::{Arc, Mutex};

use kyku_tests::fake::{Fake, Flow, Moment, Vendor};
use kyku_tests::project::{Process, Project};
use serde_json::{Value, json};

use super::{machines, on, on_hetzner_and_digitalocean};

on_hetzner_and_digitalocean!(a_servers_groups_converge, a_balancer_converges, a_record_converges);

/// What the subject has, as lines that hold no id.
type Summary = fn(Vendor, &Fake) -> Vec<String>;

/// Applies, and kills the run once `calls` mutating requests are carried out. Says whether it got that far.
fn is_killed_after(calls: usize, project: &Project, fake: &Fake) -> bool {
    let running: Arc<Mutex<Option<Process>>> = Arc::default();
    let (victim, mut seen) = (Arc::clone(&running), 0);
    fake.on_mutation(move |moment, _| {
        seen += usize::from(moment == Moment::After);
        if seen < calls {
            return Flow::Continue;
        }
        victim.lock().unwrap().iter().for_each(Process::kill);
        Flow::Abandon
    });
    let process = running.lock().unwrap().insert(project.spawn("apply --auto-approve")).clone();
    let run = process.wait();
    fake.clear_faults();
    assert!(matches!(run.code, None | Some(0)), "{run}");
    run.code.is_none()
}

fn converges(vendor: Vendor, stack: &str, stage: &str, summary: Summary) {
    let sorted = |fake: &Fake| {
        let mut lines = summary(vendor, fake);
        lines.sort();
        lines
    };
    for edition in ["0", "1", "2"] {
        let (clean, mut project) = on(vendor, stack);
        project.stage(stage).set("EDITION", edition).apply();
        assert!(!sorted(&clean).is_empty());
        for calls in 1.. {
            let (fake, mut project) = on(vendor, stack);
            project.stage(stage).apply();
            if !is_killed_after(calls, project.set("EDITION", "1"), &fake) {
                assert!(calls > 1, "the edit made no call");
                break;
            }
            project.set("EDITION", edition).converge();
            assert_eq!(sorted(&fake), sorted(&clean), "edition {edition}, after {calls} calls");
            fake.assert_valid();
        }
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn name_of(fake: &Fake, collection: &str, id: &Value) -> String {
    fake.object(collection, id).unwrap()["name"].to_string()
}

fn a_servers_groups_converge(vendor: Vendor) {
    converges(vendor, "any/edits", "server", |vendor, fake| {
        let server = fake.objects(machines(vendor)).remove(0);
        let firewalls = each(&server["public_net"]["firewalls"]);
        let tags = each(&server["tags"]).map(Value::to_string).filter(|tag| !tag.contains("kyku-"));
        firewalls.map(|it| name_of(fake, "firewalls", &it["id"])).chain(tags).collect()
    });
}

fn a_balancer_converges(vendor: Vendor) {
    converges(vendor, "any/edits", "balancer", |vendor, fake| {
        let balancer = fake.objects("load_balancers").remove(0);
        let services = each(&balancer["services"]).map(|it| &it["listen_port"]);
        let rules = each(&balancer["forwarding_rules"]).map(|it| &it["entry_port"]);
        let servers = each(&balancer["targets"]).map(|it| &it["server"]["id"]);
        let targets = servers.chain(each(&balancer["droplet_ids"]));
        let targets = targets.map(|id| name_of(fake, machines(vendor), id));
        services.chain(rules).map(Value::to_string).chain(targets).collect()
    });
}

fn a_record_converges(vendor: Vendor) {
    converges(vendor, "any/edits", "record", |_, fake| {
        let (sets, records) = (fake.objects("rrsets"), fake.objects("domain_records"));
        let values = sets.iter().flat_map(|set| each(&set["records"])).map(|it| &it["value"]);
        values.chain(records.iter().map(|it| &it["data"])).map(Value::to_string).collect()
    });
}

fn pools(_: Vendor, fake: &Fake) -> Vec<String> {
    let cluster = fake.objects("kubernetes_clusters").remove(0);
    let line = |pool: &Value| format!("{} {} {}", pool["name"], pool["size"], pool["count"]);
    each(&cluster["node_pools"]).map(line).collect()
}

#[test]
fn a_resized_node_pool_converges() {
    converges(Vendor::DigitalOcean, "digitalocean/pools", "base", pools);
}

#[test]
fn an_added_node_pool_converges() {
    converges(Vendor::DigitalOcean, "digitalocean/pools", "added", pools);
}

#[test]
fn a_resize_that_is_undone_keeps_the_old_nodes() {
    for calls in [1, 2] {
        let (fake, mut project) = on(Vendor::DigitalOcean, "digitalocean/pools");
        project.apply();
        let nodes = || fake.objects("kubernetes_clusters")[0]["node_pools"][0]["nodes"].clone();
        let before = nodes();
        assert!(is_killed_after(calls, project.set("EDITION", "1"), &fake));
        project.set("EDITION", "0").converge();
        assert_eq!(nodes(), before, "after {calls} calls");
    }
}

/// A Hetzner balancer's type bounds its services and its targets.
fn with_room_for_one_target(stack: &str) -> (Fake, Project) {
    let (fake, project) = on(Vendor::Hetzner, stack);
    fake.edit("load_balancer_types", 1_u64, |smallest| smallest["max_targets"] = json!(1));
    (fake, project)
}

#[test]
fn a_balancer_sheds_what_a_smaller_type_has_no_room_for() {
    let (fake, mut project) = with_room_for_one_target("hetzner/balancer_type");
    project.stage("large").apply();
    assert_eq!(project.stage("base").converge().actions(), [("subject", "update")]);
    let balancer = fake.objects("load_balancers").remove(0);
    assert_eq!(balancer["load_balancer_type"]["name"], "lb11");
    assert_eq!((each(&balancer["services"]).count(), each(&balancer["targets"]).count()), (2, 1));
    fake.assert_valid();
}

#[test]
fn a_full_balancer_swaps_a_target() {
    let (fake, mut project) = with_room_for_one_target("any/edits");
    project.stage("balancer").apply();
    project.set("EDITION", "1").converge();
    let target = &fake.objects("load_balancers")[0]["targets"][0]["server"]["id"];
    assert_eq!(target.to_string(), project.provider_id("second"));
}
