//! Objects that state never heard of, and requests that land after their run has given them up.

use std::fs;
use std::sync::{Arc, Mutex};

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{Fake, Fault, Request, Vendor};
use kyku_tests::project::{Process, Project};

use super::{machines, on, on_hetzner_and_digitalocean};

on_hetzner_and_digitalocean!(
    a_kind_that_is_neither_declared_nor_in_state_is_searched,
    a_create_that_lands_during_the_search_is_taken,
    a_create_that_lands_after_its_retry_leaves_no_second_object,
    a_held_create_whose_declaration_is_removed_is_deleted,
    a_delete_in_flight_is_finished_before_the_object_is_made_again,
);

/// Each stage of `any/edits`, and how the path of its subject's create ends.
fn subjects(vendor: Vendor) -> [(&'static str, &'static str); 4] {
    let records = if vendor == Vendor::Hetzner { "rrsets" } else { "records" };
    [
        ("server", machines(vendor)),
        ("group", "firewalls"),
        ("balancer", "load_balancers"),
        ("record", records),
    ]
}

fn creates_in(collection: &'static str) -> impl Fn(&Request) -> bool {
    move |request| request.method == "POST" && request.path.ends_with(collection)
}

/// Runs `command`, and kills it at the first such request, which the cloud then holds.
fn kill_with_held(
    chosen: impl Fn(&Request) -> bool + Send + 'static,
    command: &str,
    project: &Project,
    fake: &Fake,
) {
    let running: Arc<Mutex<Option<Process>>> = Arc::default();
    let victim = Arc::clone(&running);
    fake.inject(move |request| {
        if !chosen(request) {
            return None;
        }
        victim.lock().unwrap().iter().for_each(Process::kill);
        Some(Fault::Held)
    });
    let process = running.lock().unwrap().insert(project.spawn(command)).clone();
    let run = process.wait();
    assert_eq!(run.code, None, "{run}");
    fake.clear_faults();
}

/// Applies the stage, and then takes state and the program back, as a `git revert` does.
fn apply_and_revert(project: &mut Project, stage: &str) -> String {
    project.apply();
    let state = project.state().unwrap();
    project.stage(stage).apply();
    let id = project.provider_id("subject");
    fs::write(project.stage("base").path(".kyku/state.json"), state).unwrap();
    id
}

fn a_kind_that_is_neither_declared_nor_in_state_is_searched(vendor: Vendor) {
    // DigitalOcean's records carry no mark.
    let stages: &[_] = if vendor == Vendor::Hetzner { &["server", "record"] } else { &["server"] };
    for stage in stages {
        let (fake, mut project) = on(vendor, "any/edits");
        let id = apply_and_revert(&mut project, stage);
        for command in ["refresh", "import --strays", "plan --destroy"] {
            project.run(command).says(&id);
        }
        project.stage("group").run("plan").says(&id);
        fake.assert_valid();
    }
}

/// Applies each subject, with `fault` for its create, and then lets everything land.
fn assert_made_once(vendor: Vendor, fault: &Fault, applies_again: bool) {
    for (stage, collection) in subjects(vendor) {
        let (clean, mut project) = on(vendor, "any/edits");
        project.stage(stage).apply();
        let (fake, mut project) = on(vendor, "any/edits");
        fake.inject_once(creates_in(collection), fault.clone());
        project.stage(stage).apply();
        fake.release_held();
        if applies_again {
            project.apply();
        }
        project.assert_settled();
        let (mut live, mut expected) = (fake.live(), clean.live());
        live.remove("tags");
        expected.remove("tags");
        assert_eq!(live, expected, "{stage}");
        fake.assert_valid();
    }
}

fn a_create_that_lands_during_the_search_is_taken(vendor: Vendor) {
    assert_made_once(vendor, &Fault::Late(1), false);
}

fn a_create_that_lands_after_its_retry_leaves_no_second_object(vendor: Vendor) {
    assert_made_once(vendor, &Fault::Held, true);
}

fn a_held_create_whose_declaration_is_removed_is_deleted(vendor: Vendor) {
    // Each needs only what outlives its declaration, or the cloud would refuse the late create.
    let (stack, collection) = ("any/server", machines(vendor));
    let (fake, mut project) = on(vendor, stack);
    project.set("COUNT", "0").apply();
    kill_with_held(
        creates_in(collection),
        "apply --auto-approve",
        project.set("COUNT", "1"),
        &fake,
    );
    project.set("COUNT", "0").apply();
    fake.release_held();
    assert_eq!(fake.count(collection), 1);
    project.converge();
    assert_eq!(fake.count(collection), 0);

    let (fake, mut project) = on(vendor, "any/edits");
    project.apply();
    let (before, [.., (stage, collection)]) = (fake.live(), subjects(vendor));
    kill_with_held(creates_in(collection), "apply --auto-approve", project.stage(stage), &fake);
    project.stage("base").apply();
    fake.release_held();
    assert_ne!(fake.live(), before);
    project.converge();
    assert_eq!(fake.live(), before);
}

fn a_delete_in_flight_is_finished_before_the_object_is_made_again(vendor: Vendor) {
    let (fake, project) = on(vendor, "any/server");
    project.apply();
    let collection = machines(vendor);
    let deletes =
        move |request: &Request| request.method == "DELETE" && request.path.contains(collection);
    kill_with_held(deletes, "destroy --auto-approve", &project, &fake);
    project.apply();
    fake.release_held();
    assert_eq!(fake.ids(collection), [project.provider_id("web-0")]);
    project.assert_settled();
}
