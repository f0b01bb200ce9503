//! Key holders and stored secrets, on a stack that needs no cloud.

mod bad_input;
mod crashes;
mod environments;
mod files;
mod format;
mod holders;
#[cfg(all(feature = "aws", feature = "shared-state"))]
mod kms;
mod merges;
#[cfg(feature = "hetzner")]
mod recovery;
mod stored;

use std::collections::BTreeMap;
use std::path::PathBuf;

use kyku_tests::project::{Project, Run};
use kyku_tests::services::KeyTools;

const TOKEN: &str = "canary/with+odd\"signs";

/// `local/team` under its passphrase, applied.
fn applied() -> Project {
    let project = Project::new("local/team");
    project.feed("secret set token", TOKEN).success();
    project.apply();
    project
}

/// The same, with the SSH key `laptop` and the age key `desk` as holders too.
fn team() -> (KeyTools, Project) {
    let tools = KeyTools::find();
    let project = applied();
    tools.ssh_key(&project.path("laptop"), &[]);
    tools.age_key(&project.path("desk"), &[]);
    project.run("keys add laptop --ssh laptop.pub").success();
    project.run("keys add desk --age desk.pub").success();
    (tools, project)
}

/// From now on the project's runs have this private key, and no passphrase.
fn only<'a>(project: &'a mut Project, key: &str) -> &'a mut Project {
    project.unset("KYKU_PASSPHRASE").set("KYKU_IDENTITY", key)
}

#[track_caller]
fn token(project: &Project) -> String {
    project.run("secret get token").success().stdout
}

#[track_caller]
fn holders(project: &Project, flags: &str) -> Vec<String> {
    let listed: Vec<serde_json::Value> =
        project.run(&format!("keys list --json {flags}")).success().json();
    listed.iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

fn states(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = project.files();
    files.retain(|path, _| path.to_string_lossy().starts_with(".kyku/state."));
    files
}

/// Checks that a command fails for this cause, and leaves every state and backup as it was.
#[track_caller]
fn refused(project: &Project, line: &str, cause: &str) -> Run {
    let before = states(project);
    let run = project.feed(line, "another value").failure().says(cause).says("help:");
    assert!(states(project) == before, "state changed: {run}");
    run
}
