//! What the state file promises about its secrets.

use std::fs;
use std::process::Command;

use kyku_tests::project::PASSPHRASE;
use serde_json::Value;

use super::{CANARY, vault};

#[test]
#[ignore = "needs Node.js"]
fn web_crypto_decrypts_a_field_from_the_documented_format() {
    let project = vault();
    project.apply();
    let fields = [
        ("calm", "/config/content", CANARY),
        ("", "/outputs/copy", CANARY),
        ("", "/encryptionMeta/check", "kyku"),
    ];
    for (id, pointer, expected) in fields {
        let mut node = Command::new("node");
        node.arg("fixtures/decrypt.mjs").arg(project.path(".kyku/state.json")).args([id, pointer]);
        let output = node.env("KYKU_PASSPHRASE", PASSPHRASE).output().expect("`node` is on PATH");
        assert_eq!(
            serde_json::from_slice::<Value>(&output.stdout).ok(),
            Some(expected.into()),
            "{output:?}"
        );
    }
}

#[test]
fn a_value_opens_only_where_it_was_put() {
    let project = vault();
    project.apply();
    let good = project.state_json();
    for (value, cause) in [
        (good["outputs"]["copy"].clone(), "moved from elsewhere"),
        ("in the clear".into(), "where a secret belongs"),
    ] {
        let mut edited = good.clone();
        edited["resources"]["calm"]["config"]["content"] = value;
        fs::write(project.path(".kyku/state.json"), edited.to_string()).unwrap();
        project.run("apply --auto-approve").failure().says(cause);
    }
}

#[test]
fn a_secret_changes_its_own_ciphertext_and_no_other() {
    let mut project = vault();
    project.apply();
    let (text, before, generated) =
        (project.state(), project.state_json(), project.outputs()["generated"].clone());
    project.apply();
    assert_eq!(project.state(), text);

    project.stage("rotated").converge();
    assert_ne!(project.outputs()["generated"], generated);
    assert_eq!(project.state_json()["resources"], before["resources"]);
    assert_eq!(project.set("CANARY", "another-canary").plan().action("calm"), Some("update"));
}

#[test]
fn a_plan_needs_no_passphrase_and_says_what_it_did_not_compare() {
    let mut project = vault();
    project.apply();
    project.unset("KYKU_PASSPHRASE").unset("CANARY");
    project.run("plan --detailed-exitcode").success().says("not compared").says("content");
    project.run("output").success().says("login = [redacted]").says("plain = \"hello\"");
    project.run("output --show-secrets").failure().says("KYKU_PASSPHRASE");
    project.run("output login --raw").failure().says("--show-secrets");
}

#[test]
fn rekey_changes_the_salt_and_keeps_every_value() {
    let mut project = vault();
    project.apply();
    let (outputs, before) = (project.outputs(), project.state_json());
    project.run("state rekey").failure().says("--new-passphrase-file");
    fs::write(project.path("new"), "a new and longer passphrase\r\n").unwrap();
    project.run("state rekey --new-passphrase-file new").success().says("git history");
    assert_ne!(
        project.state_json()["encryptionMeta"]["kdfParams"]["salt"],
        before["encryptionMeta"]["kdfParams"]["salt"]
    );
    assert!(!project.path(".kyku/state.json.backup").exists());
    project.run("output --show-secrets").failure().says("wrong passphrase");
    assert_eq!(project.set("KYKU_PASSPHRASE", "a new and longer passphrase").outputs(), outputs);
    project.assert_settled();
}

#[test]
fn a_merge_of_a_rekey_and_a_new_secret_is_explained_and_can_be_redone() {
    const NEW: &str = "a new and longer passphrase";
    let mut project = vault();
    project.apply();
    let mut branch = project.elsewhere();
    branch.put_state(&project.state().unwrap());
    branch.stage("doubled").apply();
    fs::write(project.path("new"), NEW).unwrap();
    project.run("state rekey --new-passphrase-file new").success();

    let added = branch.state_json()["resources"]["second"].clone();
    project.edit_state(|state| state["resources"]["second"] = added);
    project.stage("doubled").set("KYKU_PASSPHRASE", NEW);
    for command in ["plan", "apply --auto-approve"] {
        project.run(command).failure().says("second").says("rekey").says("merge");
    }

    project.put_state(&branch.state().unwrap());
    project
        .set("KYKU_PASSPHRASE", PASSPHRASE)
        .run("state rekey --new-passphrase-file new")
        .success();
    project.set("KYKU_PASSPHRASE", NEW).assert_settled();
    assert_eq!(project.outputs(), branch.outputs());
}

#[test]
fn outside_this_suite_a_key_takes_600_000_rounds_and_a_weaker_one_is_refused() {
    let mut project = vault();
    project.unset("KYKU_TEST_WEAK_KEYS").apply();
    assert_eq!(project.state_json()["encryptionMeta"]["kdfParams"]["iterations"], 600_000);
    let mut weak = vault();
    weak.apply();
    weak.unset("KYKU_TEST_WEAK_KEYS")
        .run("output --show-secrets")
        .failure()
        .says("1000 iterations");
}
