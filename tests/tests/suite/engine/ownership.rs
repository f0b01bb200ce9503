//! Kyku changes an object only if its tags say that it is this resource of this stack.

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;

use super::{applied_at, changes_nothing};

const FOREIGN: &str = "the tag of another stack";
const MISTAKEN: &str = "is tagged as another resource";

/// An applied stack, and a stack of another name with the same declarations and no state.
fn neighbours() -> (Fake, Project, Project) {
    let (fake, owner) = applied_at("guarded/disk", "base");
    let other = owner.elsewhere().envs([("CARGO_PKG_NAME", "neighbour")]);
    (fake, owner, other)
}

#[test]
fn another_stacks_object_is_imported_only_by_force() {
    let (fake, owner, other) = neighbours();
    let import = format!("import network {}", owner.provider_id("network"));
    changes_nothing(&other, &fake, &import, FOREIGN).says("--force");
    other.run("import --strays").success();
    other.destroy();
    owner.assert_settled();

    other.run(&format!("{import} --force")).success();
    assert_eq!(other.provider_id("network"), owner.provider_id("network"));
    changes_nothing(&owner, &fake, "destroy --auto-approve", FOREIGN);
}

#[test]
fn another_environments_object_is_not_imported() {
    let (fake, project) = applied_at("guarded/disk", "base");
    let import = format!("import network {} --env dev", project.provider_id("network"));
    changes_nothing(&project, &fake, &import, FOREIGN);
}

#[test]
fn the_help_for_a_name_that_is_taken_offers_a_lookup_before_an_import() {
    let (_fake, _owner, other) = neighbours();
    let run = other.run("apply --auto-approve --target network").failure();
    let help = run.stderr.lines().find(|line| line.contains("help:")).unwrap_or_default();
    let lookup = ["look", "Existing"].into_iter().filter_map(|word| help.find(word)).min();
    assert!(lookup.is_some() && lookup < help.find("import"), "{run}");
}

#[test]
fn a_stray_may_be_of_another_stack_of_the_same_name() {
    let (fake, owner) = applied_at("guarded/disk", "base");
    let other = owner.elsewhere();
    changes_nothing(&other, &fake, "apply --auto-approve", "another stack of the same name");
}

#[test]
fn records_with_each_others_ids_change_neither_object() {
    let (fake, mut project) = applied_at("guarded/pair", "base");
    let [precious, scratch] = ["precious", "scratch"].map(|id| project.provider_id(id));
    project.edit_state(|state| {
        state["resources"]["precious"]["providerId"] = scratch.into();
        state["resources"]["scratch"]["providerId"] = precious.into();
    });
    let attempts = [
        ("base", "destroy --auto-approve --target scratch"),
        ("base", "apply --auto-approve --target scratch --replace scratch"),
        ("grown", "apply --auto-approve --target scratch"),
        ("renamed", "apply --auto-approve --target scratch"),
        // Were the tags rewritten to match, the next destroy would go through.
        ("base", "apply --auto-approve"),
    ];
    for (stage, line) in attempts {
        changes_nothing(project.stage(stage), &fake, line, MISTAKEN);
    }
}

#[test]
fn two_records_of_one_object_are_refused() {
    let (fake, project) = applied_at("guarded/pair", "base");
    let precious = project.provider_id("precious");
    project.edit_state(|state| state["resources"]["scratch"]["providerId"] = precious.into());
    for line in ["destroy --auto-approve --target scratch", "apply --auto-approve", "plan"] {
        changes_nothing(&project, &fake, line, "both name").says("precious").says("scratch");
    }

    project.run("state rm scratch").success();
    project.run("import --strays").success();
    project.assert_settled();
}

#[test]
fn an_object_that_still_has_the_tag_of_its_earlier_id_is_ours() {
    let commands = [
        ("destroy --auto-approve --target spare", 1),
        ("apply --auto-approve --replace spare", 2),
        ("apply --auto-approve", 2),
    ];
    for (line, volumes_left) in commands {
        for by_command in [false, true] {
            let (fake, mut project) = applied_at("guarded/pair", "base");
            if by_command {
                project.run("state mv scratch spare").success();
            }
            project.stage(if by_command { "renamed+grown" } else { "renamed+grown+moved" });
            project.run(line).success();
            assert_eq!(fake.count("volumes"), volumes_left, "{line}");
        }
    }
}
