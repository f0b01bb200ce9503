//! Adding and removing holders.

use std::fs;

use kyku_tests::project::{PASSPHRASE, Project};
use kyku_tests::services::KeyTools;
use serde_json::{Value, json};

use super::{TOKEN, holders, only, refused, team, token};

#[test]
fn each_holder_applies_with_nothing_else() {
    let (_, mut project) = team();
    assert_eq!(holders(&project, ""), ["desk", "laptop", "passphrase"]);
    assert_eq!(project.state_json()["version"], "3.0");
    let before = project.state();
    project.converge();
    assert_eq!(project.state(), before);
    for key in ["laptop", "desk"] {
        only(&mut project, key).stage(key).converge();
        assert_eq!(token(&project), TOKEN);
    }
    project.unset("KYKU_IDENTITY").run("plan --detailed-exitcode").success().says("not compared");
    project.run("secret get token --identity laptop").success().says(TOKEN);
    project.assert_hidden(TOKEN);
}

#[test]
fn an_ssh_key_is_listed_by_its_fingerprint() {
    let (tools, project) = team();
    let mut keygen = std::process::Command::new(tools.program("ssh-keygen"));
    let shown = keygen.arg("-lf").arg(project.path("laptop.pub")).output().unwrap().stdout;
    let fingerprint = String::from_utf8(shown).unwrap().split(' ').nth(1).unwrap().to_owned();
    project.run("keys list").success().says(&fingerprint).never_says("a comment");
}

#[test]
fn a_removal_names_what_to_rotate_and_leaves_nothing_for_the_leaver() {
    let (_, mut project) = team();
    let before = project.state().unwrap();
    let run = project.run("keys remove laptop").success().says("git history").says("state rekey");
    for line in ["stored secret token", "generated secret own", "content of direct", "output login"]
    {
        assert!(run.stdout.contains(line), "{run}");
    }
    assert!(!project.path(".kyku/state.json.backup").exists());
    refused(only(&mut project, "laptop"), "secret get token", "is no holder's");
    only(&mut project, "desk").assert_settled();
    assert_eq!(token(&project), TOKEN);

    project.put_state(&before);
    let removed: Value = project.run("keys remove laptop passphrase --json").success().json();
    assert_eq!(removed["changed"][0]["holders"], json!(["desk"]));
    assert_eq!(removed["changed"][0]["exposed"][0], json!({ "kind": "stored", "name": "token" }));
    project.unset("KYKU_IDENTITY").set("KYKU_PASSPHRASE", PASSPHRASE);
    refused(&project, "apply --auto-approve", "no passphrase opens this state");
}

#[test]
fn the_passphrase_is_changed_dropped_and_added_as_a_holder() {
    const NEW: &str = "a new and longer passphrase";
    let (_, mut project) = team();
    fs::write(project.path("new"), NEW).unwrap();
    let check = project.state_json()["encryptionMeta"]["check"].clone();
    only(&mut project, "desk").run("state rekey --new-passphrase-file new").success();
    assert_ne!(project.state_json()["encryptionMeta"]["check"], check);
    project.unset("KYKU_IDENTITY").set("KYKU_PASSPHRASE", PASSPHRASE);
    refused(&project, "secret get token", "wrong passphrase");
    assert_eq!(token(project.set("KYKU_PASSPHRASE", NEW)), TOKEN);

    project.run("keys remove passphrase").success();
    refused(only(&mut project, "laptop"), "state rekey --new-passphrase-file new", "no passphrase");
    project.run("keys add passphrase --new-passphrase-file new").success();
    assert_eq!(token(project.unset("KYKU_IDENTITY").set("KYKU_PASSPHRASE", NEW)), TOKEN);
}

#[test]
fn a_state_can_start_with_a_key_and_never_have_a_passphrase() {
    let tools = KeyTools::find();
    let mut project = Project::new("local/team");
    tools.ssh_key(&project.path("laptop"), &[]);
    refused(only(&mut project, "laptop"), "secret set token", "keys add");
    project.run("keys add laptop --ssh laptop.pub").success().says("The new environment");
    project.feed("secret set token", TOKEN).success();
    project.converge();
    assert_eq!(holders(&project, ""), ["laptop"]);
}

#[test]
fn a_plan_that_one_holder_saved_is_applied_by_another_unless_a_secret_has_changed() {
    let tools = KeyTools::find();
    let mut project = Project::new("local/vault").envs([("CANARY", TOKEN)]);
    for key in ["laptop", "desk"] {
        tools.age_key(&project.path(key), &[]);
        project.run(&format!("keys add {key} --age {key}.pub")).success();
    }
    only(&mut project, "laptop").run("plan --out saved").success();
    only(&mut project, "desk").set("CANARY", "another value");
    refused(&project, "apply saved", "a secret in `content` differs");
    project.set("CANARY", TOKEN).run("apply saved").success();
    project.assert_hidden(TOKEN);
}

#[test]
fn a_renamed_stack_claims_its_state_with_a_key() {
    let (_, mut project) = team();
    refused(project.stage("renamed"), "keys remove laptop", "state claim");
    refused(project.unset("KYKU_PASSPHRASE"), "state claim", "needs the state's key");
    project.set("KYKU_PASSPHRASE", PASSPHRASE).run("state claim").success();
    assert_eq!(project.state_json()["encryptionMeta"]["stack"], "renamed");
    only(&mut project, "laptop").assert_settled();
    assert_eq!(token(&project), TOKEN);
}

#[test]
fn another_stack_reads_secret_outputs_with_any_holders_key() {
    let (tools, theirs) = team();
    let other = theirs.path(".kyku").display().to_string();
    let mut reader = Project::new("local/reader").envs([("OTHER", other)]);
    reader.apply();
    assert_eq!(reader.outputs()["their_login"], format!("user:{TOKEN}"));

    tools.age_key(&reader.path("own"), &[]);
    reader.run("keys add own --age own.pub").success();
    reader
        .run_args(&["keys", "add", "desk", "--age", theirs.path("desk.pub").to_str().unwrap()])
        .success();
    theirs.feed("secret set token", "a second token").success();
    theirs.apply();
    only(&mut reader, "own").run("apply --auto-approve").failure().says("keys add");
    only(&mut reader, theirs.path("desk").to_str().unwrap()).converge();
    assert_eq!(reader.outputs()["their_login"], "user:a second token");
}
