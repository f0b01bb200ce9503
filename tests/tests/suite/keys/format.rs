//! Format 3.0, opened by other programs than Kyku.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kyku_tests::project::Project;
use kyku_tests::services::KeyTools;
use serde_json::Value;

use super::{TOKEN, applied, only, team, token};

/// What the `age` program makes of a holder's wrapped key, with this private key.
fn unwrap(tools: &KeyTools, project: &Project, holder: &str, key: &str) -> Option<Vec<u8>> {
    let state = project.state_json();
    let wrapped = state["encryptionMeta"]["holders"][holder]["wrappedKey"].as_str().unwrap();
    fs::write(project.path("wrapped"), BASE64_STANDARD.decode(wrapped).unwrap()).unwrap();
    let mut age = Command::new(tools.program("age"));
    let output =
        age.current_dir(project.path("")).args(["-d", "-i", key, "wrapped"]).output().unwrap();
    output.status.success().then_some(output.stdout)
}

/// What Web Crypto makes of a field, with a data key, or else with the passphrase.
fn decrypt(project: &Project, data_key: Option<&[u8]>, id: &str, pointer: &str) -> Option<Value> {
    let mut node = Command::new("node");
    node.arg("fixtures/decrypt.mjs").arg(project.path(".kyku/state.json")).args([id, pointer]);
    match data_key {
        Some(key) => node.env("DATA_KEY", BASE64_STANDARD.encode(key)),
        None => node.env("KYKU_PASSPHRASE", kyku_tests::project::PASSPHRASE),
    };
    serde_json::from_slice(&node.output().expect("`node` is on PATH").stdout).ok()
}

/// The id and the pointer of each ciphertext.
fn ciphertexts(state: &Value) -> Vec<(String, String)> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), state)]);
    while let Some((pointer, value)) = open.pop() {
        let entries = value.as_object().into_iter().flatten();
        open.extend(entries.map(|(key, inner)| (format!("{pointer}/{key}"), inner)));
        if value.as_str().is_some_and(|text| text.starts_with("ENC:")) {
            found.push(
                match pointer.strip_prefix("/resources/").and_then(|it| it.split_once('/')) {
                    Some((id, rest)) => (id.to_owned(), format!("/{rest}")),
                    None => (String::new(), pointer),
                },
            );
        }
    }
    found
}

#[test]
fn age_unwraps_the_data_key_and_web_crypto_opens_a_field() {
    let (tools, project) = team();
    let key = unwrap(&tools, &project, "laptop", "laptop").unwrap();
    assert_eq!(unwrap(&tools, &project, "desk", "desk").unwrap(), key);
    for key in [Some(&key[..]), None] {
        assert_eq!(decrypt(&project, key, "direct", "/config/content").unwrap(), TOKEN);
        assert_eq!(decrypt(&project, key, "", "/storedSecrets/token/value").unwrap(), TOKEN);
    }
}

#[test]
fn neither_a_removed_key_nor_the_old_data_key_opens_anything() {
    let (tools, project) = team();
    let old = unwrap(&tools, &project, "laptop", "laptop").unwrap();
    project.run("keys remove laptop").success();
    assert_eq!(unwrap(&tools, &project, "desk", "laptop"), None);
    let new = unwrap(&tools, &project, "desk", "desk").unwrap();
    let fields = ciphertexts(&project.state_json());
    assert_eq!(fields.len(), 15);
    for (id, pointer) in fields {
        assert!(decrypt(&project, Some(&new), &id, &pointer).is_some(), "{id} {pointer}");
        assert_eq!(decrypt(&project, Some(&old), &id, &pointer), None, "{id} {pointer}");
    }
}

/// The fixture must open for ever: never edit it.
#[test]
fn version_3_0_opens_whole_with_each_holder_and_is_written_back_as_it_was() {
    let mut project = Project::new("local/team");
    let text = fs::read_to_string("fixtures/state/3.0.json").unwrap().replace("\r\n", "\n");
    project.put_state(&text);
    fs::copy("fixtures/state/3.0.identity.txt", project.path("desk")).unwrap();
    assert_eq!(token(&project), TOKEN);
    only(&mut project, "desk").converge();
    assert_eq!(project.outputs()["login"], format!("user:{TOKEN}"));
    assert_eq!(project.state().unwrap(), text);
}

#[test]
fn with_only_a_passphrase_the_format_stays_2_0() {
    let state = applied().state_json();
    assert_eq!(state["version"], "2.0");
    let fields: Vec<_> = state["encryptionMeta"].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["algorithm", "check", "iv", "kdf", "kdfParams"]);
}

#[test]
fn fields_that_kyku_does_not_know_outlive_a_change_of_key() {
    let (_, project) = team();
    let places = ["", "/encryptionMeta", "/encryptionMeta/holders/desk", "/storedSecrets/token"];
    project.edit_state(|state| {
        for place in places {
            state.pointer_mut(place).unwrap()["later"] = true.into();
        }
    });
    project.run("keys remove laptop").success();
    for place in places {
        assert_eq!(project.state_json().pointer(place).unwrap()["later"], true, "{place}");
    }
}
