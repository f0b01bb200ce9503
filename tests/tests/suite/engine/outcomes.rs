//! What a run that failed, or that left something out, says and leaves in the outputs.

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;
use serde_json::Value;

use super::applied;

const APPLY: &str = "apply --auto-approve";
const NEW_PASSWORD: &str = "the-second-password";

fn rotation() -> Project {
    Project::new("reviewed/rotation").envs([("GIVEN", "the-first-password")])
}

fn refuse_servers(fake: &Fake) {
    fake.inject_always(|request| request.operation == "create_server", Fault::Status(422));
}

/// Checks that the outputs give the passwords that the cloud holds.
#[track_caller]
fn assert_outputs_are_in_use(project: &Project, fake: &Fake) {
    let (outputs, records) = (project.outputs(), Value::from(fake.objects("rrsets")).to_string());
    for name in ["generated", "given"] {
        assert!(records.contains(outputs[name].as_str().unwrap()), "{name}: {outputs}\n{records}");
    }
}

#[test]
fn a_rotation_that_fails_leaves_the_outputs_at_the_passwords_in_use() {
    let (fake, mut project) = applied(rotation());
    let before = project.outputs();
    fake.inject_always(|request| request.mutating, Fault::Status(422));
    project.stage("rotated").set("GIVEN", NEW_PASSWORD).run(APPLY).failure();
    assert_eq!(project.outputs(), before);

    fake.clear_faults();
    for line in ["refresh", "apply --auto-approve --target network"] {
        project.run(line).success();
        assert_eq!(project.outputs(), before, "{line}");
    }
    project.converge();
    assert_ne!(project.outputs()["generated"], before["generated"]);
    assert_outputs_are_in_use(&project, &fake);
}

#[test]
fn a_rotation_that_is_left_out_changes_no_output() {
    let lines = [
        "apply --auto-approve --target web",
        "apply --auto-approve --exclude login",
        "refresh",
        "destroy --auto-approve --target www",
    ];
    for line in lines {
        let (fake, mut project) = applied(rotation());
        project.stage("rotated+reimaged").set("GIVEN", NEW_PASSWORD).run(line).success();
        assert_outputs_are_in_use(&project, &fake);
    }
}

#[test]
fn a_rotation_that_succeeds_reaches_the_outputs_though_another_step_fails() {
    let (fake, mut project) = applied(rotation());
    refuse_servers(&fake);
    project.stage("rotated+reimaged").set("GIVEN", NEW_PASSWORD).run(APPLY).failure();
    assert_eq!(project.outputs()["given"], NEW_PASSWORD);
    assert_outputs_are_in_use(&project, &fake);
}

#[test]
fn the_address_of_a_deleted_server_is_no_output() {
    let (fake, mut project) = applied(rotation());
    refuse_servers(&fake);
    project.stage("reimaged").run(APPLY).failure();
    assert_eq!(fake.count("servers"), 0);
    let outputs = project.outputs();
    assert_eq!((&outputs["address"], &outputs["range"]), (&Value::Null, &"10.0.0.0/16".into()));
}

#[test]
fn a_failed_apply_ends_with_what_was_done_what_failed_and_what_was_skipped() {
    let fake = Fake::hetzner();
    refuse_servers(&fake);
    let run = rotation().envs(fake.env()).run(APPLY).failure();
    let lines: Vec<_> = run.stderr.lines().collect();
    let expected = [("Done:", "network"), ("Failed:", "web"), ("Skipped:", "www")];
    for (line, (start, id)) in lines[lines.len() - 3..].iter().zip(expected) {
        let ids: Vec<_> =
            ["network", "web", "www"].into_iter().filter(|id| line.contains(id)).collect();
        assert!(line.starts_with(start) && ids == [id], "{run}");
    }
}

#[test]
fn a_failed_apply_lists_the_same_in_json() {
    let fake = Fake::hetzner();
    refuse_servers(&fake);
    let project = rotation().envs(fake.env());
    let document: Value = project.run(&format!("{APPLY} --json")).failure().json();
    assert_eq!(document["errors"][0]["resource"], "web");
    let expected: [(_, &[_]); 3] =
        [("done", &["login", "network", "zone"]), ("failed", &["web"]), ("skipped", &["www"])];
    for (key, ids) in expected {
        let entries = document[key].as_array().expect(key);
        assert!(entries.iter().all(|entry| entry["action"] == "create"), "{document:#}");
        let mut listed: Vec<_> = entries.iter().filter_map(|it| it["address"].as_str()).collect();
        listed.sort_unstable();
        assert_eq!(listed, ids, "{document:#}");
    }
}

#[test]
fn a_failed_destroy_ends_the_same_way() {
    let (fake, project) = applied(rotation());
    fake.inject_always(|request| request.operation == "delete_server", Fault::Status(422));
    let run = project.run("destroy --auto-approve").failure();
    for (start, id) in [("Done:", "zone"), ("Failed:", "web"), ("Skipped:", "network")] {
        assert!(
            run.stderr.lines().any(|line| line.starts_with(start) && line.contains(id)),
            "{run}"
        );
    }
}
