//! `Engine` in a process of its own. The rest of it is tested in `kyku-runtime`.

use std::fs;

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;

#[test]
fn it_prints_nothing_takes_no_setting_from_a_variable_and_shares_its_state_with_the_command_line() {
    let fake = Fake::hetzner();
    let mut project = Project::new("lifecycle/secrets").envs(fake.env()).envs([
        ("CANARY", "a-canary-for-the-library"),
        ("KYKU_TEST_EMBEDDED", "1"),
        ("KYKU_LOG", "trace"),
        ("KYKU_STATE_DIR", "elsewhere"),
    ]);
    let error = || fs::read_to_string(project.path("error")).unwrap();
    let keyless = project.run("without-passphrase").failure();
    assert!(error().contains("`Engine::passphrase`"), "{}", error());

    fake.inject_always(|request| request.operation == "create_server", Fault::Echo(422));
    let refused = project.run("").failure();
    assert!(error().contains("[encrypted]"), "{}", error());
    fake.clear_faults();
    for run in [keyless, refused, project.run("").success()] {
        assert_eq!(run.text() + &run.log, "");
    }

    project.unset("KYKU_TEST_EMBEDDED").unset("KYKU_STATE_DIR").assert_settled();
    project.assert_hidden("a-canary-for-the-library");
}
