//! One mistake per file in `cases/`, beside the message that it gets.
//!
//! The wording is partly rustc's, so the messages hold for the workspace's `rust-version`.
//! `TRYBUILD=overwrite` rewrites them.

use std::fs;

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");
}

#[test]
fn each_mistake_is_one_error_in_the_users_own_file() {
    let paths = fs::read_dir("tests/cases").unwrap().map(|entry| entry.unwrap().path());
    for case in paths.filter(|path| path.extension().is_some_and(|it| it == "rs")) {
        let message = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let errors = message.lines().filter(|line| line.starts_with("error")).count();
        let place = message.lines().find(|line| line.contains("-->")).unwrap();
        assert!(errors == 1 && place.contains("--> tests/cases/"), "{case:?}:\n{message}");
        // What rustc quotes of a macro's own code would tell the user nothing.
        assert!(!message.contains("#[derive(Clone") && !message.contains("draft.rs"), "{message}");
    }
}
