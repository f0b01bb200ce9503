//! Each mistake gets one clear error with the next step, and changes nothing.

use std::fs;

use kyku_tests::fake::Fault;
use kyku_tests::project::{Project, Run};
use snapbox::{assert_data_eq, file};

use super::quickstart;

#[track_caller]
fn refused(project: &Project, line: &str, cause: &str) -> Run {
    let before = project.state();
    let run = project.run(line).failure().says(cause).says("help:");
    assert_eq!(run.stderr.matches("error:").count(), 1, "{run}");
    assert_eq!(project.state(), before);
    run
}

#[test]
fn every_wrong_declaration_is_reported_at_once_with_its_line() {
    let project = Project::new("lifecycle/mistakes");
    assert_data_eq!(project.run("validate").failure().stderr, file!["snapshots/mistakes.txt"]);
    project.run("apply --sandbox --auto-approve").failure();
    assert!(project.files().is_empty());
    project.assert_hidden("the-private-canary");
}

#[test]
fn a_cycle_is_spelt_out() {
    refused(Project::new("lifecycle/mistakes").stage("cycle"), "plan", "cycle")
        .says("hen")
        .says("egg");
}

#[test]
fn what_rustc_cannot_check_is_a_warning() {
    let run = Project::new("lifecycle/mistakes").stage("warned").run("validate").success();
    assert_data_eq!(run.stderr, file!["snapshots/warnings.txt"]);
}

#[test]
fn an_environment_is_a_plain_name() {
    let project = Project::example("quickstart");
    for name in ["../x", "a/b", "", ".", "a b"] {
        project
            .run_args(&["apply", "--sandbox", "--auto-approve", "--env", name])
            .failure()
            .says("environment")
            .says("help:");
    }
    assert!(project.files().is_empty());
}

#[test]
fn an_empty_state_dir_does_not_fall_back_to_another() {
    let project = Project::example("quickstart").flags("--sandbox");
    project.run_args(&["apply", "--auto-approve", "--state-dir", ""]).failure().says("--state-dir");
    assert!(project.files().is_empty());
}

#[test]
fn a_misspelt_environment_is_new_and_the_others_are_named() {
    let project = Project::example("quickstart").flags("--sandbox");
    project.run("apply --auto-approve --env prod").success();
    project.run("plan --env prdo").success().says("\"prdo\" is new").says("prod");
    fs::copy(
        project.path(".kyku/sandbox/state.prod.json"),
        project.path(".kyku/sandbox/state.dev.json"),
    )
    .unwrap();
    project.run("plan --env dev").failure().says("belongs to the environment `prod`");
}

#[test]
fn a_damaged_state_is_refused_before_any_call() {
    let (fake, project) = quickstart();
    let good = project.state().unwrap();
    let secret = good.rfind("ENC:").unwrap() + 8;
    let flipped = if &good[secret..=secret] == "A" { "B" } else { "A" };
    let cases = [
        (format!("{}{flipped}{}", &good[..secret], &good[secret + 1..]), "does not open"),
        (good[..good.len() / 2].to_owned(), "cut short"),
        (String::new(), "cut short"),
        (good.replacen("  \"outputs\"", "<<<<<<< HEAD\n  \"outputs\"", 1), "conflict marker"),
        (good.replace("\"version\": \"2.0\"", "\"version\": \"4.0\""), "newer Kyku"),
        (good.replace("\"check\"", "\"cheque\""), "no `encryptionMeta.check`"),
        (good.replace("\"iterations\": 1000", "\"iterations\": 4000000000"), "iterations"),
        ("[".repeat(100_000), "state file"),
    ];
    for (text, cause) in cases {
        fs::write(project.path(".kyku/state.json"), text).unwrap();
        refused(&project, "apply --auto-approve", cause);
    }
    fs::File::create(project.path(".kyku/state.json")).unwrap().set_len(600 << 20).unwrap();
    project.run("plan").failure().says("512 MiB");
    assert!(fake.requests().is_empty());
}

#[test]
fn a_wrong_passphrase_or_a_missing_token_is_refused_before_any_call() {
    let (fake, mut project) = quickstart();
    refused(project.stage("edited").unset("HCLOUD_TOKEN"), "apply --auto-approve", "HCLOUD_TOKEN");
    refused(
        project.set("KYKU_PASSPHRASE", "not the right passphrase"),
        "apply --auto-approve",
        "wrong passphrase",
    );
    refused(project.unset("KYKU_PASSPHRASE"), "apply --auto-approve", "KYKU_PASSPHRASE");
    assert!(fake.requests().is_empty());
}

#[test]
fn a_reply_that_is_not_the_apis_is_never_read_as_gone() {
    let (fake, mut project) = quickstart();
    let cases = [
        (Fault::Status(401), "401"),
        (Fault::Html(200), "HTML"),
        (Fault::Html(404), "HTML"),
        (Fault::Html(502), "HTML"),
        (Fault::Body(200, "{}".to_owned()), "not as expected"),
        (Fault::Body(200, "[".repeat(100_000)), "not the API's reply"),
        (Fault::Body(200, " ".repeat(70 << 20)), "MiB"),
    ];
    for (fault, cause) in cases {
        fake.clear_faults();
        fake.inject_always(|request| request.path.contains("networks"), fault);
        refused(project.stage("edited"), "apply --auto-approve", cause);
    }
    assert!(fake.mutations().is_empty());
}

#[test]
fn another_projects_token_needs_confirming() {
    let (_ours, project) = quickstart();
    let other = kyku_tests::fake::Fake::hetzner();
    let project = project.envs(other.env());
    refused(&project, "apply --auto-approve", "another project");
    project.run("refresh").success().says("web-0 is gone");
    assert_eq!(project.plan().summary.create, 5);
}

#[test]
fn nothing_is_applied_unasked_without_a_terminal() {
    let (fake, mut project) = quickstart();
    refused(project.stage("edited"), "apply", "--auto-approve");
    refused(&project, "destroy", "--auto-approve");
    refused(&project, "apply --auto-approve --target wbe-0", "did you mean");
    project.run("plan --detailed-exitcode").exits(2);
    assert!(fake.mutations().is_empty());
}
