//! The journal, the backup and `import --strays`, under holders.

use std::fs;

use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use kyku_tests::services::KeyTools;

use super::only;
use crate::engine::{assert_both_servers_got_the_token, crash_after_first_server};

/// `examples/quickstart`, with the age keys `desk` and `leaver` as its holders.
fn quickstart() -> (Fake, Project) {
    let fake = Fake::hetzner();
    let tools = KeyTools::find();
    let mut project = Project::example("quickstart").envs(fake.env());
    only(&mut project, "desk");
    for key in ["desk", "leaver"] {
        tools.age_key(&project.path(key), &[]);
        project.run(&format!("keys add {key} --age {key}.pub")).success();
    }
    (fake, project)
}

#[test]
fn another_holder_finishes_a_crashed_run() {
    let (fake, mut project) = quickstart();
    crash_after_first_server(&project, &fake);
    only(&mut project, "leaver").converge();
    assert_both_servers_got_the_token(&project, &fake);
}

#[test]
fn a_journal_is_taken_in_though_git_has_changed_the_key_or_removed_the_state() {
    for is_removed in [false, true] {
        let (fake, project) = quickstart();
        let earlier = project.state().unwrap();
        project.run("keys remove leaver").success();
        let pulled = project.state().unwrap();
        project.put_state(&earlier);
        crash_after_first_server(&project, &fake);
        project.put_state(&pulled);
        if is_removed {
            fs::remove_file(project.path(".kyku/state.json")).unwrap();
        }
        project.converge();
        assert_both_servers_got_the_token(&project, &fake);
        assert_eq!(project.state().unwrap().contains("leaver"), is_removed);
    }
}

#[test]
fn the_backup_opens_and_a_lost_state_is_rebuilt() {
    let (fake, project) = quickstart();
    project.apply();
    let outputs = project.outputs();
    project.feed("secret set spare", "a spare value").success();
    fs::rename(project.path(".kyku/state.json.backup"), project.path(".kyku/state.json")).unwrap();
    assert_eq!(project.outputs(), outputs);

    fake.clear_requests();
    fs::remove_dir_all(project.path(".kyku")).unwrap();
    project.run("keys add desk --age desk.pub").success();
    project.run("import --strays").success();
    project.assert_settled();
    assert!(fake.mutations().is_empty());
    assert_eq!(project.state_json()["version"], "3.0");
}
