//! Custom resources, an outside provider, and another stack's outputs.

use std::fs;

use kyku_tests::project::Project;

use super::{CANARY, vault};

#[test]
fn the_custom_resource_example_manages_its_file() {
    let mut project = Project::example("custom-resource");
    project.run("apply --sandbox --auto-approve").success();
    assert!(!project.path("deploy.token").exists(), "a handler ran in the sandbox");

    project.converge();
    let token = project.outputs()["deploy"].as_str().unwrap().to_owned();
    let file = project.path("deploy.token");
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("deploy:{token}\n"));
    assert!(!project.state().unwrap().contains(&token));

    fs::write(&file, format!("intruder:{token}\n")).unwrap();
    assert!(project.converge().fields("deploy")[0].drift);
    assert_eq!(project.stage("renamed").converge().action("deploy"), Some("update"));
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("ci:{token}\n"));
    assert_eq!(project.stage("moved").converge().action("deploy"), Some("replace"));
    assert_ne!(project.outputs()["deploy"], token);
    project.destroy();
    assert!(!file.exists() && !project.path("ci.token").exists());
    project.assert_hidden(&token);

    fs::write(project.path("ci.token"), "someone:else").unwrap();
    project.run("apply --auto-approve").failure().says("import deploy ci.token");
}

#[test]
fn the_outside_provider_example_gets_the_whole_engine() {
    let mut project = Project::example("outside-provider");
    assert_eq!(project.converge().summary.create, 2);
    assert!(
        fs::read_to_string(project.path("shelf/index")).unwrap().contains("see shelf/greeting")
    );
    assert_eq!(project.stage("edited").converge().actions(), [("greeting", "update")]);
    fs::remove_dir_all(project.path(".kyku")).unwrap();
    project.run("import --strays").success();
    project.assert_settled();
    project.destroy();
    assert_eq!(fs::read_dir(project.path("shelf")).unwrap().count(), 0);
}

#[test]
fn a_handler_that_panics_or_fails_fails_alone_and_tells_no_secret() {
    for mood in ["panics", "fails"] {
        let mut project = vault();
        project.stage(mood).run("apply --auto-approve").failure().says("moody").says("cannot keep");
        assert_eq!(project.records().iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["calm"]);
        project.stage("base").converge();
        project.assert_hidden(CANARY);
        project.assert_hidden("canary/with+odd");
    }
}

#[test]
fn a_removed_handler_is_asked_for_once_more() {
    let mut project = vault();
    project.apply();
    let state = project.state();
    project
        .stage("unregistered")
        .run("apply --auto-approve")
        .failure()
        .says("stack.handler::<Safe>()");
    assert_eq!(project.state(), state);
    assert_eq!(project.stage("emptied").converge().actions(), [("calm", "delete")]);
    project.stage("unregistered").assert_settled();
}

#[test]
fn another_stacks_outputs_are_read_and_its_secrets_stay_secret() {
    let other = vault();
    other.apply();
    let mut reader =
        Project::new("local/reader").envs([("OTHER", other.path(".kyku").display().to_string())]);
    reader.converge();
    assert_eq!(
        reader.outputs(),
        serde_json::json!({ "theirs": "hello", "their_login": format!("user:{CANARY}") })
    );
    reader.run("output").success().says("their_login = [redacted]");
    reader.stage("misspelt").run("plan").failure().says("did you mean");
    reader.stage("base").set("OTHER", "nowhere").run("plan").failure().says("nowhere");
    reader.assert_hidden(CANARY);
}
