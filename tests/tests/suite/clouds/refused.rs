//! A replace whose create the cloud would refuse must not cost the running servers.

use kyku_tests::fake::{Fault, Vendor};
use serde_json::json;

use super::{machines, on, on_hetzner_and_digitalocean};

on_hetzner_and_digitalocean!(
    a_typo_is_refused_before_any_delete,
    a_failed_create_costs_one_server_of_three,
    a_taken_name_is_refused_with_the_lookup_named_first,
);

fn a_typo_is_refused_before_any_delete(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/sized");
    project.apply();
    fake.clear_requests();
    let typos: &[_] = match vendor {
        // The second size exists, though not in Europe.
        Vendor::Hetzner => &[("SIZE", "cpx99"), ("SIZE", "cpx11"), ("REGION", "fsn9")],
        _ => &[("SIZE", "s-1vcpu-3gb"), ("REGION", "fra9")],
    };
    for (variable, typo) in typos.iter().chain(&[("IMAGE", "ubuntu-24.40")]) {
        project.set(variable, *typo).run("apply --auto-approve").failure().says(typo).says("help:");
        assert!(fake.mutations().is_empty(), "{typo}");
        project.unset(variable);
    }
    assert_eq!(project.set("IMAGE", "debian-13").converge().summary.replace, 3);
    fake.assert_valid();
}

fn a_failed_create_costs_one_server_of_three(vendor: Vendor) {
    let (fake, mut project) = on(vendor, "any/sized");
    project.apply();
    fake.inject_always(|request| request.body.get("image").is_some(), Fault::Status(422));
    project.set("IMAGE", "debian-13").run("apply --auto-approve").failure();
    assert_eq!(fake.count(machines(vendor)), 2);
    fake.clear_faults();
    project.converge();
    assert_eq!(fake.count(machines(vendor)), 3);
}

fn a_taken_name_is_refused_with_the_lookup_named_first(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/sized");
    let (path, mut body) = (
        if vendor == Vendor::Hetzner { "/v1/networks" } else { "/v2/vpcs" },
        json!({ "name": "network", "ip_range": "10.9.0.0/16" }),
    );
    if vendor == Vendor::DigitalOcean {
        body["region"] = json!("fra1");
    }
    assert_eq!(fake.call("POST", path, body).status, 201);
    let text = project.run("apply --auto-approve").failure().text();
    let at = |words| text.find(words).unwrap_or_else(|| panic!("{words}: {text}"));
    assert!(at("ExistingVpc") < at("import"), "{text}");
}
