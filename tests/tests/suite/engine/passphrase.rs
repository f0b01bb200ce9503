//! Where the passphrase comes from.

use std::fs;

use kyku_tests::project::PASSPHRASE;

use super::vault;

const SHOW: &str = "output plain --show-secrets";

#[test]
fn a_file_opens_state_however_it_was_saved() {
    let mut project = vault();
    project.apply();
    project.unset("KYKU_PASSPHRASE");
    for (start, end) in [("", ""), ("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n\r\n")] {
        fs::write(project.path("file"), format!("{start}{PASSPHRASE}{end}")).unwrap();
        project
            .unset("KYKU_PASSPHRASE_FILE")
            .run(&format!("{SHOW} --passphrase-file file"))
            .success();
        project.set("KYKU_PASSPHRASE_FILE", "file").run(SHOW).success();
    }
    project.set("KYKU_PASSPHRASE_FILE", "missing.txt").run(SHOW).failure().says("missing.txt");
    fs::write(project.path("padded"), format!("{PASSPHRASE} \n")).unwrap();
    project.set("KYKU_PASSPHRASE_FILE", "padded").run(SHOW).failure().says("white space");
    fs::write(project.path("blank"), "\n").unwrap();
    project.set("KYKU_PASSPHRASE_FILE", "blank").run(SHOW).failure().says("empty");
}

#[test]
fn the_variable_wins_and_an_ignored_flag_is_named() {
    let mut project = vault();
    project.apply();
    project.run(&format!("{SHOW} --passphrase wrong")).success().says("--passphrase is ignored");
    project
        .unset("KYKU_PASSPHRASE")
        .run_args(&["output", "--show-secrets", "--passphrase", PASSPHRASE])
        .success();
}

#[test]
fn a_short_one_is_warned_of_and_an_empty_one_refused() {
    vault()
        .set("KYKU_PASSPHRASE", "short")
        .run("apply --auto-approve")
        .success()
        .says("fewer than 16");
    vault().set("KYKU_PASSPHRASE", "").run("apply --auto-approve").failure().says("empty");
}
