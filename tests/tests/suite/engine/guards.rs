//! What stands between a plan and the loss of something that the user meant to keep.

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::{applied_at, changes_nothing};

const APPLY: &str = "apply --auto-approve";

fn server(stage: &str) -> (Fake, Project) {
    applied_at("guarded/server", stage)
}

#[test]
fn protect_stops_a_replace_though_the_old_object_would_be_retained() {
    let (fake, mut project) = server("first+protected+retained");
    for edit in ["first+reimaged", "second+reimaged", "second+reimaged+beside"] {
        project.stage(&format!("{edit}+protected+retained"));
        changes_nothing(&project, &fake, "plan", "web: it is protected");
        changes_nothing(&project, &fake, APPLY, "web: it is protected");
    }
    project.stage("second+protected+retained");
    changes_nothing(&project, &fake, "plan --replace web", "web: it is protected");
}

#[test]
fn protect_stops_a_cascade_into_a_retained_module() {
    let (fake, mut project) = applied_at("lifecycle/site", "protected+retained");
    project.stage("protected+retained+readdressed");
    changes_nothing(&project, &fake, APPLY, "worker/vm: it is protected");
}

#[test]
fn a_retained_object_is_not_replaced_by_one_of_its_own_name() {
    let (fake, mut project) = server("first+retained");
    let old = project.provider_id("web");
    changes_nothing(&project, &fake, "plan --replace web", "same name");
    changes_nothing(project.stage("first+retained+reimaged"), &fake, APPLY, "same name");

    assert_eq!(project.stage("second+retained+reimaged").converge().action("web"), Some("replace"));
    assert_eq!(fake.ids("servers"), [old, project.provider_id("web")]);
}

#[test]
fn a_retained_object_with_a_default_name_is_replaced_only_beside_itself() {
    let (fake, mut project) = server("retained");
    let old = project.provider_id("web");
    changes_nothing(project.stage("retained+reimaged"), &fake, APPLY, "same name");
    project.stage("retained+reimaged+beside").converge();
    assert_eq!(fake.ids("servers"), [old, project.provider_id("web")]);
}

#[test]
fn a_replace_deletes_nothing_if_the_new_name_is_taken() {
    let (fake, mut project) = server("first");
    let theirs = json!({ "name": "second", "server_type": "cpx12", "image": "debian-12" });
    assert_eq!(fake.call("POST", "/v1/servers", theirs).status, 201);
    project.stage("second+reimaged");
    changes_nothing(&project, &fake, APPLY, "exists already");
    changes_nothing(&project, &fake, "plan", "exists already");
}

#[test]
fn the_password_of_an_object_that_left_state_is_kept() {
    for command in [APPLY, "destroy --auto-approve"] {
        let (_fake, mut project) = server("base");
        let (password, id) = (project.outputs()["password"].clone(), project.provider_id("web"));
        project.run("state rm web disk").success();
        project.stage("removed").run(command).success();
        assert!(project.state_json()["generatedSecrets"]["password"].is_object(), "{command}");

        if command == APPLY {
            let line = format!("import web {id} --json");
            let import: Value = project.stage("base").run(&line).success().json();
            assert_eq!(import["lostSecrets"], json!([]));
            assert_eq!(project.outputs()["password"], password);
        }
    }
}

#[test]
fn the_password_of_a_deleted_object_is_dropped() {
    let (_fake, mut project) = server("base");
    assert!(project.state_json()["generatedSecrets"]["password"].is_object());
    project.stage("removed").converge();
    assert!(project.state_json()["generatedSecrets"]["password"].is_null());
}

#[test]
fn a_resource_that_left_state_and_is_still_declared_is_not_made_twice() {
    let (fake, project) = applied_at("guarded/disk", "base");
    let id = project.provider_id("disk");
    project.run("state rm disk").success();
    changes_nothing(&project, &fake, APPLY, "import");
    project.run("import --strays").success();
    assert_eq!(project.provider_id("disk"), id);
}
