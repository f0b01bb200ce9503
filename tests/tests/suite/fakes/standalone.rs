//! The `fake-cloud` binary, and what happens where a description is absent.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use kyku_tests::fake::TOKEN;
use kyku_tests::specs;

use super::client::http_client;

#[test]
fn the_binary_serves_at_the_address_that_it_prints() {
    let Some(_) = specs::require("hetzner-cloud") else {
        return;
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_fake-cloud"));
    let mut child =
        command.arg("hetzner").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    let endpoint = first.trim_start_matches("export HCLOUD_ENDPOINT=");
    let response = http_client().get(format!("{endpoint}/locations")).bearer_auth(TOKEN).send();
    let text = response.and_then(|response| response.text());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(text.unwrap().contains("nbg1"));
}

#[test]
fn an_absent_description_is_a_visible_skip_but_fails_in_ci() {
    let empty = tempfile::tempdir().unwrap();
    let test = "fakes::validation::bad_replies_are_recorded";
    let run = |ci| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args([test, "--exact"])
            .env("KYKU_SPECS", empty.path())
            .env("CI", ci)
            .output()
            .unwrap()
    };
    let skipped = run("");
    assert!(skipped.status.success());
    assert!(String::from_utf8_lossy(&skipped.stderr).contains("hetzner-cloud.json.gz is absent"));
    assert!(!run("true").status.success());
}
