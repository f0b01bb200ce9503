//! What the state file promises about its secrets.

use std::fs;
use std::process::Command;

use kyku_tests::project::{PASSPHRASE, Project};
use kyku_tests::specs::skip;
use serde_json::Value;

use super::{CANARY, vault};

fn state(project: &Project) -> Value {
    serde_json::from_str(&project.state().unwrap()).unwrap()
}

#[test]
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
        let Ok(output) = node.env("KYKU_PASSPHRASE", PASSPHRASE).output() else {
            return skip("`node` is not on PATH");
        };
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
    let good = state(&project);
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
        (project.state(), state(&project), project.outputs()["generated"].clone());
    project.apply();
    assert_eq!(project.state(), text);

    project.stage("rotated").converge();
    assert_ne!(project.outputs()["generated"], generated);
    assert_eq!(state(&project)["resources"], before["resources"]);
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
    let (outputs, before) = (project.outputs(), state(&project));
    project.run("state rekey").failure().says("--new-passphrase-file");
    fs::write(project.path("new"), "a new and longer passphrase\r\n").unwrap();
    project.run("state rekey --new-passphrase-file new").success().says("git history");
    assert_ne!(
        state(&project)["encryptionMeta"]["kdfParams"]["salt"],
        before["encryptionMeta"]["kdfParams"]["salt"]
    );
    assert!(!project.path(".kyku/state.json.backup").exists());
    project.run("output --show-secrets").failure().says("wrong passphrase");
    assert_eq!(project.set("KYKU_PASSPHRASE", "a new and longer passphrase").outputs(), outputs);
    project.assert_settled();
}
