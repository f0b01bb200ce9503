//! `stack.terraform_state`, and what an export leaves out.

use std::fs;

use kyku_tests::project::Project;
use serde_json::{Value, json};

const CANARY: &str = "canary-from-terraform";

fn state(plain: &str) -> String {
    let outputs =
        json!({ "plain": { "value": plain }, "login": { "value": CANARY, "sensitive": true } });
    json!({ "version": 4, "lineage": "a", "outputs": outputs }).to_string()
}

#[test]
fn outputs_are_read_on_each_run_and_sensitive_ones_stay_secret() {
    let elsewhere = tempfile::TempDir::new().unwrap();
    let file = elsewhere.path().join("terraform.tfstate");
    let mut project =
        Project::new("local/terraform-reader").envs([("OTHER", file.to_str().unwrap())]);
    project.run("plan").failure().says("no such file");
    fs::write(&file, state("first")).unwrap();
    project.converge();
    assert_eq!(project.outputs(), json!({ "theirs": "first", "their_login": CANARY }));
    fs::write(&file, state("second")).unwrap();
    project.run("plan --detailed-exitcode").exits(2).says("second");
    project.stage("misspelt").run("plan").failure().says("did you mean \"plain\"?");
    project.assert_hidden(CANARY);
}

#[cfg(feature = "shared-state")]
#[test]
fn a_state_in_a_bucket_is_read_too() {
    let account = kyku_tests::services::account::Account::open();
    let bucket = format!("terraform-{}", account.id());
    account.boto(&format!("s3.create_bucket(Bucket='{bucket}')"));
    account.boto(&format!(
        "s3.put_object(Bucket='{bucket}', Key='env/a.tfstate', Body={:?})",
        state("remote")
    ));
    let project = account
        .project("local/terraform-reader")
        .envs([("OTHER", format!("s3://{bucket}/env/a.tfstate"))]);
    project.converge();
    assert_eq!(project.outputs()["theirs"], "remote");
}

#[test]
fn an_export_needs_the_key_and_names_what_it_leaves_out() {
    let mut project = Project::new("local/vault").envs([("CANARY", CANARY)]);
    project.apply();
    let exported: Value =
        project.run("state pull --format terraform").success().says("left out: calm").json();
    assert_eq!(
        exported["outputs"]["copy"],
        json!({ "value": CANARY, "type": "string", "sensitive": true })
    );
    project
        .unset("KYKU_PASSPHRASE")
        .run("state pull --format terraform")
        .failure()
        .never_says(CANARY);
}
