//! Mirrors in folders and on the network.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::server::{Reply, Server};
use crate::setup::{Setup, platform, sha256, write};

const TIME: &str = "registry.terraform.io/hashicorp/time";

fn h1s(lock: &str) -> BTreeSet<&str> {
    lock.split('"').filter(|text| text.starts_with("h1:")).collect()
}

/// The lock that OpenTofu makes of `time` in this folder mirror.
fn opentofus_lock(setup: &Setup, mirror: &Path, platforms: &[&str]) -> String {
    let folder = tempfile::TempDir::new().unwrap();
    let config = json!({ "terraform": { "required_providers": { "time": { "source": TIME } } } });
    write(&folder.path().join("main.tf.json"), config.to_string().as_bytes());
    let output = Command::new(setup.terraform.join("bin/tofu"))
        .current_dir(&folder)
        .env_clear()
        .env("HOME", folder.path())
        .env("CHECKPOINT_DISABLE", "1")
        .args(["providers", "lock", &format!("-fs-mirror={}", mirror.display())])
        .args(platforms.iter().map(|platform| format!("-platform={platform}")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(folder.path().join(".terraform.lock.hcl")).unwrap()
}

#[test]
fn an_unpacked_mirror_is_used_in_place_with_opentofus_checksum() {
    let setup = Setup::new();
    setup.run("add time");
    let theirs = opentofus_lock(&setup, &setup.terraform.join("plugins"), &[&platform()]);
    assert_eq!(h1s(&theirs).len(), 1);
    assert_eq!(h1s(&setup.read("kyku.lock")), h1s(&theirs));
    assert!(setup.run("install").contains(setup.real_binary("time").to_str().unwrap()));
}

#[test]
fn a_packed_mirror_gives_opentofus_checksums_for_every_platform() {
    let mut setup = Setup::new();
    let other =
        setup.zip(&[("terraform-provider-time", b"9"), ("a/b", b"1"), ("a.b", b"2"), ("Z", b"")]);
    setup.mirror_zip(TIME, "1.0.0", "plan9_386", &other);
    setup.refuses(
        "add time",
        &format!("no build of hashicorp/time 1.0.0 for {}, only for: plan9_386", platform()),
    );
    setup.mirror_zip(TIME, "1.0.0", &platform(), &setup.package(&setup.script("time", "")));
    setup.run("add time");

    let theirs = opentofus_lock(&setup, &setup.beside("packed"), &[&platform(), "plan9_386"]);
    let ours = setup.read("kyku.lock");
    assert_eq!(h1s(&theirs).len(), 2);
    assert_eq!(h1s(&ours), h1s(&theirs));
    assert!(ours.contains(&format!("zh:{}", sha256(&other))));
}

#[test]
fn a_network_mirror_is_held_to_its_hashes_and_gives_the_same_lock() {
    let mut setup = Setup::new();
    // OpenTofu's `h1:` of a zip with an entry for a folder is not that of the files in it.
    let zip = setup.zip(&[("terraform-provider-time", &setup.script("time", "")), ("docs/", b"")]);
    setup.mirror_zip(TIME, "1.0.0", &platform(), &zip);
    setup.run("add time");
    let from_folder = setup.read("kyku.lock");
    let told = opentofus_lock(&setup, &setup.beside("packed"), &[&platform()]);
    setup.run("remove time");
    setup.empty_cache();

    let (server, base) = (Server::start(), format!("/mirror/{TIME}"));
    setup.mirror = Some(format!("http://me:canary@{}/mirror", server.host).into());
    let refusal = setup.refuses("add time", "has no provider hashicorp/time");
    assert!(!refusal.contains("canary"));
    server.put_json(&format!("{base}/index.json"), &json!({ "versions": { "1.0.0": {} } }));
    let archives = json!({ platform(): { "url": "time.zip", "hashes": h1s(&told) } });
    server.put_json(&format!("{base}/1.0.0.json"), &json!({ "archives": archives }));
    assert!(!setup.refuses("add time", "is listed, but is not there").contains("canary"));
    server.put(&format!("{base}/time.zip"), Reply::Body(setup.package(b"another")));
    setup.refuses("add time", "has the wrong checksum");
    assert!(setup.cached().is_empty());

    server.put(&format!("{base}/time.zip"), Reply::Body(zip));
    setup.run("add time");
    assert_eq!(setup.read("kyku.lock"), from_folder);
    setup.empty_cache();
    setup.run("install");
}

#[test]
fn a_platform_that_the_lock_lacks_is_added_by_the_command_that_the_error_names() {
    let setup = Setup::new();
    setup.run("add time");
    setup.write("kyku.lock", &setup.read("kyku.lock").replace(&platform(), "plan9_386"));
    let message = setup.refuses("install", "only for: plan9_386");
    let (_, command) = message.split_once("`kyku provider ").unwrap();
    setup.run(command.split_once('`').unwrap().0);
    setup.run("install");
    assert!(setup.read("kyku.lock").contains("plan9_386"));
}
