//! A state file of each readable format. These fixtures must open for ever: add to them, and never edit one.

use std::fs;

use kyku_tests::project::Project;
use serde_json::{Value, json};

fn holding(fixture: &str) -> Project {
    let project = Project::example("quickstart");
    fs::create_dir(project.path(".kyku")).unwrap();
    fs::copy(format!("fixtures/state/{fixture}"), project.path(".kyku/state.json")).unwrap();
    project
}

fn read(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn version_2_0_opens_whole_and_is_written_back_as_it_was() {
    let project = holding("2.0.json");
    let expected = read(&fs::read_to_string("fixtures/state/2.0.outputs.json").unwrap());
    let before = project.state().unwrap().replace("\r\n", "\n");
    assert_eq!((project.records().len(), project.outputs()), (5, expected));
    project.run("state mv admin other").success();
    project.run("state mv other admin").success();
    assert_eq!(project.state().unwrap(), before);
}

#[test]
fn version_1_opens_whole_and_keeps_what_kyku_does_not_know() {
    let project = holding("1.json");
    assert_eq!(project.provider_id("web-0"), "4711");
    project.run("state show web-0").success().says("depends on network");
    project.run("state rm spare").success();
    let (mut old, new) = (
        read(&fs::read_to_string("fixtures/state/1.json").unwrap()),
        read(&project.state().unwrap()),
    );
    old["resources"].as_object_mut().unwrap().remove("spare");
    assert_eq!(new["version"], json!("2.0"));
    for key in ["resources", "metadata", "reviewedBy"] {
        assert_eq!(new[key], old[key], "{key}");
    }
    project.run("plan").failure().says("import");
}
