//! `plan --out` and `apply FILE`.

use std::fs;

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;

use super::{changes_nothing, quickstart};

#[test]
fn a_saved_plan_is_applied_unasked_with_a_new_token() {
    let (fake, mut project) = quickstart();
    let (secret, passphrase) =
        (project.outputs()["app_token"].clone(), kyku_tests::project::PASSPHRASE);
    project.stage("replaced").unset("KYKU_PASSPHRASE").run("plan --out saved").success();
    fake.set_token("a-fresh-token");
    project
        .set("HCLOUD_TOKEN", "a-fresh-token")
        .set("KYKU_PASSPHRASE", passphrase)
        .run("apply saved")
        .success();
    project.assert_settled();
    project.assert_hidden(secret.as_str().unwrap());
    project.assert_hidden("a-fresh-token");
}

#[test]
fn a_saved_plan_that_no_longer_holds_is_refused_with_what_differs() {
    let (fake, mut project) = quickstart();
    project.stage("edited").run("plan --out saved").success();
    project.stage("replaced").run("apply saved").failure().says("web-0: now needs a replace");
    fake.edit("networks", project.provider_id("network"), |network| {
        network["name"] = "other".into()
    });
    project.stage("edited").run("apply saved").failure().says("network: `name` differs");
    assert!(fake.mutations().is_empty());

    fs::write(project.path("notes"), "mine").unwrap();
    project.run("apply notes").failure().says("not a plan");
    project.run("plan --out notes").failure().says("not a plan");
    assert_eq!(fs::read_to_string(project.path("notes")).unwrap(), "mine");
}

#[test]
fn a_saved_plan_is_applied_to_its_own_environment_alone() {
    let project = Project::example("quickstart");
    project.run("plan --sandbox --env prod --out saved").success();
    for other in ["default", "dev"] {
        project.run(&format!("apply saved --env {other}")).failure().says("prod");
    }
    project.run("apply saved").success();
    project.run("plan --sandbox --env prod --detailed-exitcode").success();
}

const CHANGED: &str = "has changed since it was saved";
const LITERAL: &str = "a-secret-in-the-program";

/// A plan of `reviewed/unseen`, in the file `saved`.
fn unseen() -> (Fake, Project) {
    let fake = Fake::hetzner();
    let secrets = [("WORD", "first-word"), ("OTHER_WORD", "second-word"), ("LITERAL", LITERAL)];
    let project = Project::new("reviewed/unseen").envs(fake.env()).envs(secrets);
    project.run("plan --out saved").success();
    (fake, project)
}

#[track_caller]
fn assert_each_is_refused(edits: &[&str]) {
    let mut applied_all_the_same = Vec::new();
    for edit in edits {
        let (fake, mut project) = unseen();
        let run = project.stage(edit).run("apply saved");
        if fake.mutations().is_empty() {
            run.failure().says(CHANGED);
        } else {
            applied_all_the_same.push(edit);
        }
    }
    assert!(applied_all_the_same.is_empty(), "{applied_all_the_same:?}");
}

#[test]
fn an_edit_of_the_text_around_a_hidden_value_is_refused() {
    assert_each_is_refused(&["secret-text", "unknown-text"]);
}

#[test]
fn another_source_for_a_hidden_value_is_refused() {
    assert_each_is_refused(&["secret-source", "variable", "unknown-resource", "unknown-attribute"]);
}

#[test]
fn an_edit_of_an_output_is_refused() {
    assert_each_is_refused(&[
        "output-text",
        "output-secret-text",
        "output-source",
        "output-added",
        "output-removed",
    ]);
}

#[test]
fn another_provider_or_guard_is_refused() {
    assert_each_is_refused(&["provider", "protected"]);
}

#[test]
fn another_kind_with_the_same_fields_is_refused() {
    let mut project = Project::new("local/lookalike");
    project.run("plan --out saved").success();
    project.stage("other-kind").run("apply saved").failure().says(CHANGED);
    project.stage("base").run("apply saved").success();
}

#[test]
fn an_edit_of_a_replacements_hidden_text_is_refused() {
    let (fake, mut project) = unseen();
    project.apply();
    project.stage("secret-source").run("plan --out saved").success();
    changes_nothing(project.stage("secret-source+secret-text"), &fake, "apply saved", CHANGED);
    project.stage("secret-source").run("apply saved").success();
}

#[test]
fn an_unedited_plan_applies_and_its_file_holds_nothing_of_a_secret() {
    let (_fake, project) = unseen();
    project.run("apply saved").success();
    project.assert_settled();
    for secret in [LITERAL, "first-word"] {
        project.assert_hidden(secret);
    }
}

#[test]
fn a_refusal_names_each_action_with_its_article() {
    let (_fake, mut project) = quickstart();
    project.run("plan --out saved").success();
    project.stage("edited").run("apply saved").failure().says("network: now needs an update");
    project.run("plan --out saved").success();
    project.stage("replaced").run("apply saved").failure().never_says(" a update");
}

#[test]
fn a_plan_file_of_the_first_format_is_to_be_made_again() {
    let project = Project::example("quickstart");
    fs::copy("fixtures/plan/1.json", project.path("saved")).unwrap();
    project.run("apply saved").failure().says("plan --out");
    assert!(!project.path(".kyku/sandbox/state.json").exists());
    project.run("plan --sandbox --out saved").success();
    project.run("apply saved").success();
}
