//! State that is committed, cloned, stale or lost.

use std::fs;
use std::process::Command;

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;

use super::{assert_both_servers_got_the_token, crash_after_first_server, quickstart};

#[track_caller]
fn git(project: &Project, line: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(project.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    ]);
    let output = git.args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn commit(project: &Project) {
    for line in ["init", "add .", "commit --allow-empty -m state"] {
        git(project, line);
    }
}

fn clone(project: &Project, option: &str) -> Project {
    let clone = project.elsewhere();
    git(&clone, &format!("clone -c {option} {} .", project.path("").display()));
    clone
}

#[test]
fn a_fresh_clone_plans_empty_whatever_its_line_ends() {
    let (_fake, project) = quickstart();
    project.run("apply --sandbox --auto-approve").success();
    commit(&project);
    assert_eq!(git(&project, "ls-files"), ".kyku/.gitignore\n.kyku/state.json\n");
    for crlf in [false, true] {
        let clone = clone(&project, &format!("core.autocrlf={crlf}"));
        assert_eq!(clone.state().unwrap().contains("\r\n"), crlf);
        clone.converge();
        assert_eq!(git(&clone, "status --porcelain"), "");
    }
}

#[test]
fn of_each_environment_only_the_state_is_committed() {
    let project = Project::new("local/witness");
    for _ in 0..2 {
        project.run("apply --auto-approve --env prod --replace witness").success();
    }
    commit(&project);
    assert_eq!(git(&project, "ls-files .kyku"), ".kyku/.gitignore\n.kyku/state.prod.json\n");
}

#[test]
fn a_stale_clone_makes_no_duplicate() {
    let fake = Fake::hetzner();
    let project = Project::example("quickstart").envs(fake.env());
    project.run("apply --auto-approve --target network").success();
    commit(&project);
    let stale = clone(&project, "core.autocrlf=false");
    project.apply();
    fake.clear_requests();
    stale.run("apply --auto-approve").failure().says("git pull");
    assert!(fake.mutations().is_empty());
    commit(&project);
    git(&stale, "pull");
    stale.assert_settled();
}

#[test]
fn a_generated_secret_outlives_a_crash_and_a_checkout() {
    let fake = Fake::hetzner();
    let project = Project::example("quickstart").envs(fake.env());
    project.run("apply --auto-approve --target network").success();
    commit(&project);
    crash_after_first_server(&project, &fake);
    git(&project, "checkout .");

    project.converge();
    assert_both_servers_got_the_token(&project, &fake);
}

#[test]
fn lost_state_is_rebuilt_from_tags_and_its_lost_secrets_are_named() {
    let (fake, project) = quickstart();
    let ids = |project: &Project| {
        project.records().into_iter().map(|it| (it.id, it.provider_id)).collect::<Vec<_>>()
    };
    let before = ids(&project);
    fs::remove_dir_all(project.path(".kyku")).unwrap();
    project.run("apply --auto-approve").failure().says("import --strays");
    project.run("import --strays").success().says("app-token");
    assert_eq!(ids(&project), before);
    project.assert_settled();
    assert!(fake.mutations().is_empty());
}
