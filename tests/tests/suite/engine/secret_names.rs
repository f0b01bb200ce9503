//! Which names make a value secret, and how a user says that it is not.

use std::fs;

use kyku_tests::project::Project;
use serde_json::{Value, json};

/// A stack that gives each name a value of its own, as a setting and as an output.
fn settings(names: &[&str]) -> Project {
    let values: Value = names.iter().map(|name| (*name, value_of(name))).collect();
    Project::new("local/settings").envs([("VALUES", values.to_string())])
}

fn value_of(name: &str) -> String {
    format!("the value of {name}.")
}

/// Those of `names` whose values state holds in the clear.
fn readable<'a>(project: &Project, names: &[&'a str]) -> Vec<&'a str> {
    let state = project.state().unwrap();
    names.iter().copied().filter(|name| state.contains(&value_of(name))).collect()
}

#[test]
fn every_usual_name_of_a_password_is_secret() {
    let names = [
        "DB_PASS",
        "DB_PASSWD",
        "PASSPHRASE",
        "PASSWORD_1",
        "PASSWORD2",
        "MYSQL_PWD",
        "pass",
        "dbPass",
        "smtp-pass",
        "DB_PASS_2",
        "keyPassphrase",
    ];
    let project = settings(&names);
    project.run("plan").success();
    project.converge();
    assert_eq!(readable(&project, &names), [""; 0]);
    for name in names {
        assert_eq!(project.outputs()[name], value_of(name));
        project.assert_hidden(&value_of(name));
    }
}

#[test]
fn a_word_that_only_ends_like_one_is_plain() {
    let names = ["BYPASS", "compass", "CACHE_BYPASS", "PASS_RATE", "PASSENGERS", "SERVER_1"];
    let project = settings(&names);
    project.converge();
    assert_eq!(readable(&project, &names), names);
}

#[test]
fn a_value_that_is_marked_plain_is_shown_whatever_its_name() {
    let names = ["CACHE_KEY", "existingSecret", "DB_PASS"];
    for stage in ["plain", "plain-output"] {
        let mut project = settings(&names);
        let plan = project.stage(stage).run("plan").success();
        project.converge();
        let outputs: Value = project.run("output --json").success().json();
        for name in names {
            assert_eq!(plan.stdout.matches(&value_of(name)).count(), 2, "{plan}");
            assert_eq!(outputs[name], value_of(name));
            assert_eq!(
                project.state_json()["resources"]["settings"]["config"]["values"][name],
                value_of(name)
            );
        }
    }
}

#[test]
fn the_mark_can_be_added_and_taken_off_later() {
    let mut project = settings(&["CACHE_KEY"]);
    for (stage, shown) in [("base", 0), ("plain", 2), ("base", 0)] {
        project.stage(stage).converge();
        let state = project.state().unwrap();
        assert_eq!(state.matches(&value_of("CACHE_KEY")).count(), shown, "{stage}: {state}");
    }
}

#[test]
fn the_mark_reveals_no_secret_and_no_url_with_a_password() {
    let mut project = settings(&["note"]);
    project.stage("plain-secret").converge();
    project.assert_hidden(&value_of("note"));

    let values = json!({ "link": "postgres://app:canary-in-a-url@db/app" });
    let mut project = Project::new("local/settings").envs([("VALUES", values.to_string())]);
    project.stage("plain").converge();
    project.assert_hidden("canary-in-a-url");
}

#[test]
fn older_state_that_holds_a_password_plain_opens_and_is_encrypted_at_the_next_write() {
    let names = ["DB_PASS", "PASSWORD_1", "colour"];
    let project = settings(&names);
    project.put_state(&fs::read_to_string("fixtures/state/2.0-plain-passwords.json").unwrap());
    assert_eq!(readable(&project, &names), names);
    let mut without_passphrase = project.elsewhere();
    without_passphrase.put_state(&project.state().unwrap());
    for project in [&project, &*without_passphrase.unset("KYKU_PASSPHRASE")] {
        project.run("plan --detailed-exitcode").success();
    }

    assert_eq!(project.converge().actions(), []);
    assert_eq!(readable(&project, &names), ["colour"]);
    assert_eq!(project.outputs()["DB_PASS"], value_of("DB_PASS"));
}
