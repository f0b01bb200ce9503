//! Each refusal names its cause, and leaves state untouched.

use std::fs;

use kyku_tests::eventually;
use kyku_tests::project::Project;
use kyku_tests::services::KeyTools;

use super::{TOKEN, applied, only, refused, team, token};

#[test]
fn a_key_that_is_no_holders_is_told_who_the_holders_are() {
    let (tools, mut project) = team();
    tools.ssh_key(&project.path("stranger"), &[]);
    only(&mut project, "stranger");
    for line in ["plan", "apply --auto-approve", "secret set token", "keys remove desk"] {
        refused(&project, line, "the key in stranger is no holder's")
            .says("`desk` (age), `laptop` (ssh), `passphrase`");
    }
    refused(&project, "keys add stranger --ssh stranger.pub", "is no holder's");
    refused(only(&mut project, "laptop.pub"), "plan", "holds a public key");
    refused(only(&mut project, "absent"), "plan", "cannot read the key file absent");
    refused(project.unset("KYKU_IDENTITY"), "apply --auto-approve", "KYKU_IDENTITY");
}

#[test]
fn a_private_key_in_the_wrong_place_is_never_printed() {
    let (_, mut project) = team();
    let before = project.state();
    for (file, flag) in [("laptop", "--ssh"), ("desk", "--age")] {
        let text = fs::read_to_string(project.path(file)).unwrap();
        let piece = text.lines().nth(2).unwrap();
        let runs = [
            project.run_args(&["keys", "add", "new", flag, file]),
            project.run_args(&["keys", "add", "new", flag, &text]),
            project.run_args(&["keys", "add", "new", &text]),
            project.run_args(&["keys", "add", &text]),
            project.run_args(&["keys", "add", "new", "--aws-kms", &text]),
            project.run_args(&["secret", "set", "new", &text]),
            project.run_args(&["plan", "--identity", &text]),
        ];
        for run in runs {
            run.failure().says("a private key").never_says(piece);
        }
        let run = only(&mut project, &text).run("plan");
        run.failure().says("where its file is wanted").never_says(piece);
        only(&mut project, "desk");
    }
    assert_eq!(project.state(), before);
}

#[test]
fn names_keys_and_the_last_holder() {
    let (tools, mut project) = team();
    tools.ssh_key(&project.path("other"), &[]);
    tools.ssh_key(&project.path("ecdsa"), &["-t", "ecdsa"]);
    tools.ssh_key(&project.path("short"), &["-t", "rsa", "-b", "1024"]);
    let public = |name| fs::read_to_string(project.path(name)).unwrap();
    fs::write(project.path("two.pub"), public("other.pub") + &public("laptop.pub")).unwrap();
    fs::write(project.path("cut.pub"), &public("other.pub")[..50]).unwrap();
    fs::write(project.path("empty.pub"), "").unwrap();
    for (line, cause) in [
        ("keys add laptop --ssh other.pub", "named `laptop` already"),
        ("keys add Laptop --ssh other.pub", "named `laptop` already"),
        ("keys add again --ssh laptop.pub", "a holder already, as `laptop`"),
        ("keys add passphrase --ssh other.pub", "kept for the passphrase"),
        ("keys add a/b --ssh other.pub", "cannot be a holder's name"),
        ("keys add new", "needs one public key"),
        ("keys add new --shh other.pub", "did you mean `--ssh`?"),
        ("keys add new --other-vault=x", "no kind of holder named `other-vault`"),
        ("keys add new --age other.pub", "give it with `--ssh`"),
        ("keys add new --age age1abc", "not a public key"),
        ("keys add new --ssh cut.pub", "not a public key"),
        ("keys add new --ssh empty.pub", "0 public keys"),
        ("keys add new --ssh two.pub", "2 public keys"),
        ("keys add new --ssh ecdsa.pub", "only Ed25519 and RSA"),
        ("keys add new --ssh short.pub", "2,048 to 4,096 bits"),
        ("keys remove labtop", "did you mean `laptop`?"),
        ("keys remove laptop desk passphrase", "the last holder"),
    ] {
        refused(&project, line, cause);
    }
    refused(only(&mut project, "desk"), "keys remove laptop", "someone who has the passphrase");
    refused(&applied(), "keys remove passphrase", "the last holder");
}

#[test]
fn a_damaged_wrap_locks_out_its_own_holder_alone() {
    let (_, mut project) = team();
    let good = project.state().unwrap();
    let wrap = project.state_json()["encryptionMeta"]["holders"]["laptop"]["wrappedKey"].clone();
    let wrap = wrap.as_str().unwrap();
    for damaged in ["", "not base64!", &wrap[..wrap.len() - 8], &wrap[4..]] {
        project.put_state(&good.replace(wrap, damaged));
        refused(only(&mut project, "laptop"), "apply --auto-approve", "holder `laptop` is damaged");
        assert_eq!(token(only(&mut project, "desk")), TOKEN);
    }
    project.run("keys remove passphrase").success();
    assert_eq!(token(only(&mut project, "laptop")), TOKEN);
}

#[test]
fn nothing_is_changed_while_a_journal_is_pending() {
    let tools = KeyTools::find();
    let project = Project::new("local/witness");
    tools.age_key(&project.path("desk"), &[]);
    project.run("keys add desk --age desk.pub").success();
    project.feed("secret set token", TOKEN).success();
    fs::write(project.path("hold"), "").unwrap();
    let apply = project.spawn("apply --auto-approve");
    eventually("the create has begun", || project.path("log").exists());
    apply.kill();
    tools.age_key(&project.path("new"), &[]);
    for line in
        ["keys add new --age new.pub", "keys remove desk", "secret set token", "secret rm token"]
    {
        refused(&project, line, "is pending");
    }
}
