//! `json!` through the engine, and beside OpenTofu's `jsonencode`.

use std::fs;
use std::process::Stdio;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use kyku_tests::fake::Fake;
use kyku_tests::project::Project;
use kyku_tests::services::Terraform;
use serde_json::{Value, json};

#[test]
fn it_is_unknown_until_its_outputs_are_and_hides_its_secrets() {
    let fake = Fake::hetzner();
    let login = "the-canary\",\"admin\":\"<\\";
    let mut project = Project::new("mixing/hetzner/json").envs(fake.env());
    project.run("plan").success().says("(known after apply)");
    project.set("LOGIN", login).converge();

    let open = r#"{"10.0.0.0/16:sub":["10.0.0.0/16"],"absent":null}"#;
    assert_eq!(project.run("output --json").success().json::<Value>()["open"], open);
    let sent = fake.requests_to("create_server").remove(0).body;
    let user_data: Value = serde_json::from_str(sent["user_data"].as_str().unwrap()).unwrap();
    assert_eq!(user_data, json!({ "login": login, "stage": "base" }));

    // An edit of what is plain in it shows with neither the secret nor the passphrase.
    project.unset("LOGIN").unset("KYKU_PASSPHRASE").assert_settled();
    assert_eq!(project.stage("edited").plan().actions(), [("server", "replace")]);
    project.assert_hidden("the-canary");
    project.assert_hidden("the-named-canary");
}

/// OpenTofu also composes a letter and its accent into one character, so there is no lone accent.
fn text(random: &mut fastrand::Rng) -> String {
    let others = ['é', '\u{a0}', '\u{2028}', '\u{2029}', '\u{feff}', '\u{ffff}', '😀'];
    let alphabet: Vec<char> = ('\0'..='\u{7f}').chain(others).collect();
    (0..random.usize(..12)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

fn document(random: &mut fastrand::Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 5 } else { 8 }) {
        0 => json!(random.bool().then(|| random.bool())),
        1 => json!(random.i64(..)),
        2 => json!(f64::from(random.i32(-999..999)) * 10_f64.powi(random.i32(-25..25))),
        3 | 4 => json!(text(random)),
        5 => (0..random.u8(..5)).map(|_| document(random, depth - 1)).collect(),
        _ => (0..random.u8(..5)).map(|_| (text(random), document(random, depth - 1))).collect(),
    }
}

#[test]
#[ignore = "needs OpenTofu"]
fn it_writes_what_jsonencode_writes() {
    let terraform = Terraform::find();
    let mut random = fastrand::Rng::with_seed(9);
    let documents: Value = (0..400).map(|_| document(&mut random, 3)).collect();
    let folder = tempfile::tempdir().unwrap();
    let expression = folder.path().join("expression");
    fs::write(folder.path().join("documents.json"), documents.to_string()).unwrap();
    fs::write(&expression, r#"base64encode(jsonencode(jsondecode(file("documents.json"))))"#)
        .unwrap();
    let console = terraform
        .tofu(folder.path())
        .arg("console")
        .stdin(fs::File::open(expression).unwrap())
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    let printed = String::from_utf8(console.stdout).unwrap();
    let theirs = String::from_utf8(STANDARD.decode(printed.trim().trim_matches('"')).unwrap());

    let secret = kyku::Secret::new(documents.clone());
    for ours in [kyku::json!(documents), kyku::json!(secret)] {
        assert_eq!(&ours.value().unwrap(), theirs.as_ref().unwrap());
    }
}
