//! Stopping a machine to resize it, and its addresses, zone and placement.

use std::sync::{Arc, Mutex};

use kyku_tests::conformance::{Backend, apply_through_crashes};
use kyku_tests::fake::{Fake, Fault, Flow, Vendor};
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;
use serde_json::json;

use super::{machines, on, project};

const APPLY: &str = "apply --auto-approve";

/// A cloud whose machines a test can look at.
trait Cloud: Backend + Sized {
    /// Whether each machine runs.
    fn running(&self) -> Vec<bool>;

    fn power_off(&self, id: &str);

    /// Refuses the next resize.
    fn refuse_resize(&self);

    /// The name of the second zone, or of the only one.
    fn zone(&self) -> &'static str;
}

impl Cloud for Fake {
    fn running(&self) -> Vec<bool> {
        let all = self.objects(machines(self.vendor()));
        all.iter()
            .map(|it| matches!(it["status"].as_str(), Some("running" | "active" | "RUNNING")))
            .collect()
    }

    fn power_off(&self, id: &str) {
        Fake::power_off(self, id);
    }

    fn refuse_resize(&self) {
        let is_resize = |it: &kyku_tests::fake::Request| {
            it.body["type"] == "resize"
                || it.path.ends_with("change_type")
                || it.path.ends_with("setMachineType")
        };
        self.inject_once(is_resize, Fault::Status(400));
    }

    fn zone(&self) -> &'static str {
        match self.vendor() {
            Vendor::Hetzner => "FSN1",
            Vendor::DigitalOcean => "fra1",
            Vendor::Gcp => "europe-west3-b",
        }
    }
}

impl Cloud for Account {
    fn running(&self) -> Vec<bool> {
        let states = self.look("[i['State']['Name'] for r in ec2.describe_instances()['Reservations'] for i in r['Instances']]");
        let states = states.as_array().unwrap().iter().filter(|state| *state != "terminated");
        states.map(|state| state == "running").collect()
    }

    fn power_off(&self, id: &str) {
        self.boto(&format!("ec2.stop_instances(InstanceIds=[{id:?}])"));
    }

    fn refuse_resize(&self) {
        self.refuse("ModifyInstanceAttribute", 1, 400, "InvalidInstanceAttributeValue");
    }

    fn zone(&self) -> &'static str {
        "us-east-1b"
    }
}

macro_rules! on_each_cloud {
    ($($function:ident),+ $(,)?) => {$(
        mod $function {
            use super::*;

            #[test]
            fn aws() {
                let account = Account::open();
                super::$function(&account, project("any/machines", "aws", &account));
            }

            fn on_fake(vendor: Vendor) {
                let (fake, project) = on(vendor, "any/machines");
                super::$function(&fake, project);
                fake.assert_valid();
            }

            #[test]
            fn hetzner() {
                on_fake(Vendor::Hetzner);
            }

            #[test]
            fn digitalocean() {
                on_fake(Vendor::DigitalOcean);
            }

            #[test]
            fn gcp() {
                on_fake(Vendor::Gcp);
            }
        }
    )+};
}

on_each_cloud!(
    machines_are_stopped_one_at_a_time_and_only_if_allowed,
    a_resize_that_is_cut_short_or_refused_ends_with_the_machine_running,
    an_address_outlives_its_machine_and_moves_to_another,
);

fn machines_are_stopped_one_at_a_time_and_only_if_allowed(
    cloud: &impl Cloud,
    mut project: Project,
) {
    project.stage("two").apply();
    let ids = ["a", "b"].map(|id| project.provider_id(id));
    assert_eq!(project.stage("two+medium").plan().action("a"), Some("replace"));
    project.run("plan").success().says("set `allow_stop: true`");

    let labels = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&labels);
    cloud.after_mutation(Some(Box::new(move |label| {
        seen.lock().unwrap().push(label.to_owned());
        Flow::Continue
    })));
    project
        .stage("two+medium+allow_stop")
        .run("plan")
        .success()
        .says("stopped for this, and started again");
    assert_eq!(project.converge().actions(), [("a", "update"), ("b", "update")]);
    assert_eq!(cloud.running(), [true, true]);
    assert_eq!(["a", "b"].map(|id| project.provider_id(id)), ids);

    // A label holds the machine's id, or on AWS the name of the call.
    let mut turns: Vec<_> = labels.lock().unwrap().clone();
    let is_by_call = turns[0] == "StopInstances";
    if is_by_call {
        assert_eq!(turns, ["StopInstances", "ModifyInstanceAttribute", "StartInstances"].repeat(2));
    } else {
        turns.dedup_by_key(|label| label.contains(&ids[0]));
        assert_eq!(turns.len(), 2, "{labels:?}");
    }
}

fn a_resize_that_is_cut_short_or_refused_ends_with_the_machine_running(
    cloud: &impl Cloud,
    mut project: Project,
) {
    project.stage("allow_stop").apply();
    let id = project.provider_id("a");
    cloud.refuse_resize();
    project.stage("allow_stop+medium").run(APPLY).failure();
    assert_eq!(cloud.running(), [true]);

    apply_through_crashes(&project, cloud);
    project.assert_settled();
    assert_eq!(cloud.running(), [true]);

    // It dies once the machine is stopped, and then the edit and the option are taken back.
    let process = Arc::new(Mutex::new(None::<kyku_tests::project::Process>));
    let victim = Arc::clone(&process);
    cloud.after_mutation(Some(Box::new(move |_| {
        victim.lock().unwrap().iter().for_each(|process| process.kill());
        Flow::Abandon
    })));
    let started = process.lock().unwrap().insert(project.stage("allow_stop").spawn(APPLY)).clone();
    started.wait();
    cloud.after_mutation(None);
    cloud.power_off(&id);
    project.stage("medium").run("plan").success().says("an earlier run stopped it");
    project.converge();
    assert_eq!((cloud.running(), project.provider_id("a")), (vec![true], id.clone()));

    // One that its owner stopped is no business of Kyku's.
    cloud.power_off(&id);
    project.stage("medium+allow_stop").converge();
    assert_eq!(cloud.running(), [false]);
}

fn an_address_outlives_its_machine_and_moves_to_another(cloud: &impl Cloud, mut project: Project) {
    let empty = cloud.live();
    project
        .stage("address+two+on_a+on_b")
        .run("validate")
        .failure()
        .says("an address for each machine");
    project.stage("address+on_a+private").run("validate").failure().says("`public` is false");

    project.stage("address+on_a").converge();
    let (address, id) = (project.outputs()["reserved"].clone(), project.provider_id("address"));
    assert_eq!(project.stage("address+on_a+rebuilt").converge().action("a"), Some("replace"));
    assert_eq!(project.outputs()["a_public"], address);

    project.stage("address+two+on_b+rebuilt").apply();
    project.converge();
    let outputs = project.outputs();
    assert_eq!((&outputs["b_public"], project.provider_id("address")), (&address, id));
    assert_ne!(outputs["a_public"], address);

    project.set("ZONE", cloud.zone()).stage("zone").converge();
    project.set("ZONE", "nowhere-1").run("validate").failure().says("zone");
    project.set("ZONE", cloud.zone()).destroy();
    assert_eq!(cloud.live(), empty);
}

#[test]
fn naming_the_zone_that_a_machine_is_in_moves_nothing() {
    for vendor in [Vendor::Hetzner, Vendor::Gcp] {
        let (fake, mut project) = on(vendor, "any/machines");
        project.set("ZONE", "1").stage("zone").apply();
        fake.clear_requests();
        project.set("ZONE", fake.zone()).converge();
        assert_eq!(fake.mutations().len(), 0);
    }
}

fn keeps_its_private_address(mut project: Project, stage: &str, address: &str) {
    project
        .set("ADDRESS", "192.168.0.9")
        .stage(stage)
        .run("validate")
        .failure()
        .says("outside its network");
    project.set("ADDRESS", address).converge();
    assert_eq!(project.outputs()["a_private"], address);
    assert_eq!(project.stage(&format!("{stage}+rebuilt")).converge().action("a"), Some("replace"));
    assert_eq!(project.outputs()["a_private"], address);
}

#[test]
fn a_private_address_is_fixed_where_the_cloud_can() {
    for (vendor, stage) in
        [(Vendor::Hetzner, "fixed"), (Vendor::Hetzner, "fixed+private"), (Vendor::Gcp, "fixed")]
    {
        let (fake, project) = on(vendor, "any/machines");
        keeps_its_private_address(project, stage, "10.0.1.77");
        assert_eq!(fake.running(), [true]);
        fake.assert_valid();
    }
    let account = Account::open();
    keeps_its_private_address(project("any/machines", "aws", &account), "fixed", "10.0.1.77");

    let (_fake, mut project) = on(Vendor::DigitalOcean, "any/machines");
    project
        .set("ADDRESS", "10.0.1.77")
        .stage("fixed")
        .run("validate")
        .failure()
        .says("cannot honour `private_ip`");
}

#[test]
fn pinning_the_address_that_a_machine_has_changes_nothing() {
    for vendor in [Vendor::Hetzner, Vendor::Gcp] {
        let (fake, mut project) = on(vendor, "any/machines");
        project.apply();
        fake.clear_requests();
        let address = project.outputs()["a_private"].as_str().unwrap().to_owned();
        project.set("ADDRESS", address).stage("fixed").converge();
        assert_eq!(fake.mutations().len(), 0);
    }
}

#[test]
fn hetzner_spreads_and_backs_up_its_machines_and_tells_their_ipv6() {
    let (fake, mut project) = on(Vendor::Hetzner, "any/machines");
    project.stage("two+spread+backups+ipv6").converge();
    let ids = fake.ids("servers");
    assert_eq!(fake.objects("placement_groups")[0]["servers"].as_array().unwrap().len(), 2);
    let server = fake.object("servers", project.provider_id("a")).unwrap();
    assert!(server["backup_window"].is_string());
    let range = server["public_net"]["ipv6"]["ip"].as_str().unwrap();
    assert_eq!(project.outputs()["a_ipv6"], format!("{}1", range.strip_suffix("/64").unwrap()));

    project.stage("two+other+allow_stop").run("plan").success().says("deletes the backups");
    project.converge();
    let [group] = &fake.objects("placement_groups")[..] else { panic!("the old group is left") };
    assert!(group["name"].as_str().unwrap().starts_with("other-"));
    assert_eq!(group["servers"].as_array().unwrap().len(), 2);
    assert_eq!((fake.ids("servers"), fake.running()), (ids, vec![true, true]));
    assert_eq!(fake.objects("servers")[0]["backup_window"], json!(null));
    project.destroy();
    assert!(fake.is_empty());
    fake.assert_valid();
}

#[test]
fn a_reserved_ip_whose_reply_is_lost_is_not_ordered_again() {
    let (fake, mut project) = on(Vendor::DigitalOcean, "any/machines");
    fake.inject_once(|it| it.operation == "reservedIPs_create", Fault::DropReply);
    project.stage("address").run(APPLY).failure().says("doctl compute reserved-ip list");
    let [address] = &fake.ids("reserved_ips")[..] else { panic!("it was ordered twice") };
    project.run_args(&["import", "address", address]).success();
    project.assert_settled();
}
