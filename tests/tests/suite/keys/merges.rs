//! What git makes of two branches' states.

use std::fs;
use std::process::Command;

use kyku_tests::project::Project;

use super::{TOKEN, holders, only, refused, team, token};

/// Makes two changes to one state, and has git merge them. Returns whether that was clean.
fn merge(
    project: &mut Project,
    ours: impl Fn(&mut Project),
    theirs: impl Fn(&mut Project),
) -> bool {
    let base = project.state().unwrap();
    fs::write(project.path("base"), &base).unwrap();
    theirs(project);
    fs::write(project.path("theirs"), project.state().unwrap()).unwrap();
    project.put_state(&base);
    ours(project);
    let mut git = Command::new("git");
    git.current_dir(project.path("")).args(["merge-file", ".kyku/state.json", "base", "theirs"]);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").status().unwrap().success()
}

fn adding(id: &'static str, key: &'static str) -> impl Fn(&mut Project) {
    move |project| drop(only(project, key).stage(id).apply())
}

fn removing_laptop(project: &mut Project) {
    only(project, "desk").run("keys remove laptop passphrase").success();
}

#[test]
fn two_branches_that_each_add_a_resource_merge_cleanly() {
    let (_, mut project) = team();
    assert!(merge(&mut project, adding("east", "laptop"), adding("north", "desk")));
    project.stage("east+north").assert_settled();
    assert_eq!(project.records().len(), 6);
}

#[test]
fn a_merge_across_a_change_of_key_says_so_and_can_be_redone() {
    let (_, mut project) = team();
    assert!(merge(&mut project, removing_laptop, adding("east", "desk")));
    for line in ["plan", "apply --auto-approve"] {
        refused(&project, line, "a merge across a change of key").says("east");
    }
    project.put_state(&fs::read_to_string(project.path("theirs")).unwrap());
    removing_laptop(&mut project);
    project.assert_settled();
}

#[test]
fn a_conflict_warns_that_a_leaver_may_be_back() {
    let (_, mut project) = team();
    let setting = |project: &mut Project| drop(project.feed("secret set token", "new").success());
    assert!(!merge(&mut project, removing_laptop, setting));
    refused(&project, "plan", "a merge across a change of key").says("keys list");
}

#[test]
fn a_holder_that_was_added_under_the_old_key_gets_no_new_one() {
    let (tools, mut project) = team();
    tools.age_key(&project.path("guest"), &[]);
    let base = project.state().unwrap();
    project.run("keys add guest --age guest.pub").success();
    let guest = project.state_json()["encryptionMeta"]["holders"]["guest"].clone();
    project.put_state(&base);
    project.run("keys remove passphrase").success();
    project.edit_state(|state| state["encryptionMeta"]["holders"]["guest"] = guest);

    refused(only(&mut project, "guest"), "plan", "merged across a change of key");
    only(&mut project, "desk");
    for line in ["apply --auto-approve", "keys remove laptop", "keys copy --from default --env new"]
    {
        refused(&project, line, "the holder `guest` was not added under this state's key");
    }
    project.run("keys remove guest").success();
    assert_eq!(
        (holders(&project, ""), token(&project)),
        (vec!["desk".into(), "laptop".into()], TOKEN.into())
    );
}
