//! Situations in which infrastructure tools have hurt their users. AWS has its own, on moto.

use std::time::Duration;

use kyku_tests::conformance::{Backend, apply_through_crashes};
use kyku_tests::fake::{Fault, Flow, Moment, Vendor};
use kyku_tests::project::Project;
use serde_json::{Value, json};
use snapbox::assert_data_eq;

use super::{name, on, on_each_fake, snapshot};

on_each_fake!(
    respelt_ranges_and_keys_are_no_change,
    records_hold_what_was_meant,
    an_imported_server_is_kept_and_a_later_edit_shows,
    a_server_moves_before_its_old_group_goes,
    a_replace_that_died_beside_the_old_object_is_finished,
    a_record_is_found_on_the_last_page_of_a_large_zone,
    forty_slow_servers_fit_a_rate_limit,
    only_a_stopped_server_is_resized_in_place,
    what_is_looked_up_is_used_and_left_alone,
    validate_names_what_would_work,
);

/// The collections of machines and of records.
fn sorts(vendor: Vendor) -> (&'static str, &'static str) {
    match vendor {
        Vendor::Hetzner => ("servers", "rrsets"),
        Vendor::DigitalOcean => ("droplets", "domain_records"),
        Vendor::Gcp => ("instances", "rrsets"),
    }
}

fn respelt_ranges_and_keys_are_no_change(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/server");
    project.converge();
    for id in fake.ids("firewalls") {
        fake.edit("firewalls", id, |firewall| {
            let text = firewall
                .to_string()
                .replace("2001:db8::/48", "2001:DB8:0:0::/48")
                .replace("\"::/0\"", "\"::0/0\"");
            *firewall = serde_json::from_str(&text).unwrap();
            for rules in ["rules", "inbound_rules", "outbound_rules", "sourceRanges"] {
                firewall
                    .get_mut(rules)
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .for_each(|list| list.reverse());
            }
        });
    }
    project.stage("commented").assert_settled();
}

fn records_hold_what_was_meant(vendor: Vendor) {
    let (fake, project) = on(vendor, &format!("{}/spellings", name(vendor)));
    project.converge();
    let held = json!(fake.objects(sorts(vendor).1)).to_string();
    assert!(
        held.contains("mail.example.com") && !held.contains("example.com.example.com"),
        "{held}"
    );
    let (long, quoted) = match vendor {
        Vendor::DigitalOcean => ("k".repeat(400), r#""say \"hi\" now""#),
        _ => (
            format!("{}\\\" \\\"{}", "k".repeat(255), "k".repeat(145)),
            r#""\"say \\\"hi\\\" now\"""#,
        ),
    };
    assert!(held.contains(&long) && held.contains(quoted), "{held}");
    fake.assert_valid();
}

fn an_imported_server_is_kept_and_a_later_edit_shows(vendor: Vendor) {
    let (_fake, mut project) = on(vendor, "any/server");
    project.apply();
    let id = project.provider_id("web-0");
    project.run("state rm web-0").success();
    // Google returns a machine's script and keys, but not its image.
    let unchecked = if vendor == Vendor::Gcp { &["image"][..] } else { &["user_data", "ssh_keys"] };
    let import = project.run_args(&["import", "web-0", &id]).success().says("not checked");
    unchecked.iter().fold(import, |import, field| import.says(field));
    project.assert_settled();
    assert_eq!(project.stage("rescripted").plan().action("web-0"), Some("replace"));
}

fn a_server_moves_before_its_old_group_goes(vendor: Vendor) {
    let (_fake, mut project) = on(vendor, "any/server");
    project.apply();
    let progress = project.stage("regrouped").run("apply --auto-approve").success().stderr;
    let at = |words| progress.find(words).unwrap_or_else(|| panic!("{words}: {progress}"));
    assert!(
        at("created b") < at("updating web-0") && at("updated web-0") < at("deleting a"),
        "{progress}"
    );
    project.assert_settled();
}

fn a_replace_that_died_beside_the_old_object_is_finished(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/server");
    project.stage("beside").apply();
    let (machines, _) = sorts(vendor);
    fake.set_latency(Duration::from_millis(20));
    let apply = project.stage("beside+rescripted").spawn("apply --auto-approve");
    let victim = apply.clone();
    fake.on_mutation(move |moment, request| {
        let is_due = moment == Moment::Before && request.method == "DELETE";
        if is_due.then(|| victim.kill()).is_some() { Flow::Abandon } else { Flow::Continue }
    });
    apply.wait();
    fake.clear_faults();
    let both = fake.ids(machines);
    assert_eq!(both.len(), 2);
    project.converge();
    assert_eq!(fake.ids(machines), both[1..]);
}

fn a_record_is_found_on_the_last_page_of_a_large_zone(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/record");
    project.apply();
    let zone = project.provider_id("zone");
    for n in 0..449 {
        let (path, body) = match vendor {
            Vendor::Hetzner => (
                format!("/v1/zones/{zone}/rrsets"),
                json!({ "name": format!("h{n}"), "type": "A", "records": [{ "value": "192.0.2.9" }] }),
            ),
            Vendor::DigitalOcean => (
                format!("/v2/domains/{zone}/records"),
                json!({ "name": format!("h{n}"), "type": "A", "data": "192.0.2.9" }),
            ),
            Vendor::Gcp => (
                format!("/dns/dns/v1/{zone}/rrsets"),
                json!({ "name": format!("h{n}.example.com."), "type": "A", "rrdatas": ["192.0.2.9"] }),
            ),
        };
        assert!(fake.call("POST", &path, body).status < 300);
    }
    fake.set_page_size(20);
    apply_through_crashes(project.stage("recorded"), &fake);
    project.assert_settled();
    let id = project.provider_id("ours");
    project.run("state rm ours").success();
    project.run_args(&["import", "ours", &id]).success();
    project.assert_settled();
    assert_eq!(fake.count(sorts(vendor).1), 450);
}

fn forty_slow_servers_fit_a_rate_limit(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/server");
    fake.operations_take(4);
    fake.limit_rate(3600, Duration::from_millis(10));
    fake.spend_rate_limits();
    // A busy machine may never send faster than that limit allows.
    fake.inject_once(|_| true, Fault::Status(429));
    project.set("COUNT", "40").run("apply --auto-approve").success().says("rate limit");
    assert_eq!((fake.count(sorts(vendor).0), project.records().len()), (40, 43));
}

fn only_a_stopped_server_is_resized_in_place(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/server");
    project.apply();
    project
        .stage("larger")
        .run("plan")
        .success()
        .says("1 to replace")
        .says("its disk is lost")
        .says("first");
    fake.power_off(project.provider_id("web-0"));
    assert_eq!(project.converge().actions(), [("web-0", "update")]);
    fake.assert_valid();
}

fn what_is_looked_up_is_used_and_left_alone(vendor: Vendor) {
    let (fake, owner) = on(vendor, "any/record");
    owner.apply();
    let (before, mut tenant) = (fake.live(), super::project("any/lookups", &name(vendor), &fake));
    tenant.stage("misspelt").run("plan").failure().says("theirs").says("netwrok");
    assert_eq!(tenant.stage("base").converge().summary.create, 2);
    assert_eq!(tenant.outputs()["range"], "10.0.0.0/16");
    tenant.destroy();
    assert_eq!(fake.live(), before);
    owner.assert_settled();
}

fn validate_names_what_would_work(vendor: Vendor) {
    let errors = Project::new("any/mistakes")
        .envs([("CLOUD", name(vendor))])
        .run("validate")
        .failure()
        .stderr;
    assert_data_eq!(errors, snapshot("mistakes", &name(vendor)));
}
