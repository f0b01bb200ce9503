//! A state belongs to one stack.

use std::fs;

use kyku_tests::fake::Fake;
use kyku_tests::project::{Project, stacks_binary};
use tempfile::TempDir;

use super::{applied, changes_nothing};

const REFUSAL: &str = "belongs to the stack";

fn named(name: &str) -> (Fake, Project) {
    applied(Project::new("guarded/server").envs([("STACK_NAME", name)]))
}

/// Makes state what it was before it recorded its stack.
fn forget_name(project: &Project) {
    project.edit_state(|state| {
        state["metadata"].as_object_mut().unwrap().remove("stack");
    });
}

#[test]
fn another_stack_is_refused_by_every_command_that_plans_or_writes() {
    let (fake, mut project) = named("shop");
    let import = format!("import network {}", project.provider_id("network"));
    project.set("STACK_NAME", "blog").stage("removed");
    let commands = [
        "plan",
        "plan --destroy",
        "apply --auto-approve",
        "destroy --auto-approve",
        "refresh",
        &import,
        "import --strays",
        "state rm web",
        "state mv web other",
    ];
    for line in commands {
        changes_nothing(&project, &fake, line, REFUSAL)
            .says("shop")
            .says("blog")
            .says("state claim");
    }
}

#[test]
fn a_stack_is_renamed_by_claiming_its_state_and_keeps_its_tag() {
    let (fake, mut project) = named("shop");
    let before = project.state_json()["metadata"].clone();
    assert_eq!(before["stack"], "shop");
    project.set("STACK_NAME", "store").run("state claim").success();

    let after = project.state_json()["metadata"].clone();
    assert_eq!((&after["stack"], &after["prefix"]), (&"store".into(), &before["prefix"]));
    project.assert_settled();
    changes_nothing(project.set("STACK_NAME", "shop"), &fake, "plan", REFUSAL);
    project.set("STACK_NAME", "store").destroy();
    assert!(fake.is_empty());
}

#[test]
fn two_binaries_of_one_crate_do_not_share_a_state() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [shop, blog] = ["shop", "blog"].map(|name| {
        let path = folder.path().join(name);
        fs::hard_link(stacks_binary(), &path).unwrap();
        path
    });
    let mut project = Project::new("guarded/server").envs([("CARGO_PKG_NAME", "infra")]);
    project.binary(&shop);
    let (fake, mut project) = applied(project);
    changes_nothing(project.binary(blog).stage("removed"), &fake, "apply --auto-approve", REFUSAL);
    // Outside cargo, the first is still itself.
    project.binary(shop).stage("base").unset("CARGO_PKG_NAME").assert_settled();
}

#[test]
fn state_without_a_name_gains_one_only_when_it_next_changes() {
    let (_fake, mut project) = named("shop");
    forget_name(&project);
    let before = project.state();
    project.converge();
    assert_eq!(project.state(), before);
    project.stage("reimaged").converge();
    assert_eq!(project.state_json()["metadata"]["stack"], "shop");
}

#[test]
fn state_without_a_name_is_not_destroyed_by_a_stack_of_another_tag() {
    let (fake, mut project) = named("shop");
    forget_name(&project);
    project.set("STACK_NAME", "store").assert_settled();
    project.stage("removed");
    for line in ["apply --auto-approve", "destroy --auto-approve"] {
        // What changes no object must not hand the state over.
        project.run("refresh").success();
        changes_nothing(&project, &fake, line, "state claim");
    }
    project.run("state claim").success();
    project.destroy();
    assert!(fake.is_empty());
}

#[test]
fn state_without_a_name_serves_a_renamed_stack_that_declares_all_of_it() {
    let (_fake, mut project) = named("shop");
    forget_name(&project);
    project.set("STACK_NAME", "store").stage("reimaged").converge();
    assert_eq!(project.state_json()["metadata"]["stack"], "store");
}
