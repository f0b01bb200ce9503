//! Downloads from a registry that follows the published protocol.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::setup::{Setup, platform, sha256, write};
use crate::signer::Signer;

const VERSIONS: &str = "/v1/providers/acme/time/versions";
const OTHER_ZIP: &[u8] = b"the zip for Plan 9";
const OTHER_H1: &str = "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";

/// A crate, and a registry with the provider `acme/time`. Its key has expired, as many real ones have.
struct Scene {
    setup: Setup,
    server: Server,
    signer: Signer,
    address: String,
    add: String,
}

impl Scene {
    fn empty(algorithm: &str) -> Self {
        let mut setup = Setup::new();
        let server = Server::start();
        let signer = Signer::new(algorithm);
        setup.mirror = None;
        // The base is relative to where the redirect leads, and lacks its last slash.
        server.put("/.well-known/terraform.json", Reply::Redirect("/v1/services".into()));
        server.put_json("/v1/services", &json!({ "providers.v1": "providers", "login.v1": {} }));
        server.put_json(VERSIONS, &json!({ "versions": [], "warnings": null }));
        let address = format!("{}/acme/time", server.host);
        Self { setup, server, signer, add: format!("add {address}"), address }
    }

    /// With the version 1.0.0.
    fn new() -> Self {
        let scene = Self::empty("ed25519");
        scene.publish("1.0.0", &scene.zip("first"));
        scene
    }

    fn zip(&self, build: &str) -> Vec<u8> {
        self.setup.package(&self.setup.script("time", build))
    }

    fn publish(&self, version: &str, zip: &[u8]) {
        let (server, here) = (&self.server, platform());
        let (os, arch) = here.split_once('_').unwrap();
        let stem = format!("terraform-provider-time_{version}");
        let (ours, other) = (sha256(zip), sha256(OTHER_ZIP));
        let sums = format!(
            "{ours}  {stem}_{here}.zip\n{}  {stem}_manifest.json\n{other}  {stem}_plan9_386.zip\n",
            sha256(b"{}")
        );
        server.put(&format!("/{version}/SUMS.sig"), Reply::Body(self.signer.sign(sums.as_bytes())));
        server.put(&format!("/{version}/SUMS"), Reply::Body(sums.into()));
        server.put(&format!("/{version}/zip"), Reply::Redirect(format!("/blobs/{version}")));
        server.put(&format!("/blobs/{version}"), Reply::Body(zip.into()));
        let key =
            json!({ "key_id": self.signer.key_id(), "ascii_armor": self.signer.public_key() });
        let download = json!({
            "protocols": ["5.0"], "os": os, "arch": arch,
            "filename": format!("{stem}_{here}.zip"),
            "download_url": format!("../../../../../../../{version}/zip"),
            "shasums_url": format!("http://{}/{version}/SUMS", server.host),
            "shasums_signature_url": format!("/{version}/SUMS.sig"),
            "shasum": ours,
            "signing_keys": { "gpg_public_keys": [key] },
            "packages": { "plan9_386": { "hashes": [format!("zh:{other}"), OTHER_H1] } },
        });
        server.put_json(&download_path(version), &download);
        server.edit_json(VERSIONS, |listing| {
            let platforms = json!([{ "os": os, "arch": arch }, { "os": "plan9", "arch": "386" }]);
            let listed =
                json!({ "version": version, "protocols": ["5.0"], "platforms": platforms });
            listing["versions"].as_array_mut().unwrap().push(listed);
        });
    }

    /// With this one reply changed, `add` must fail and keep nothing.
    #[track_caller]
    fn refuses_with(&self, path: &str, reply: Reply, expected: &str) {
        let sound = self.server.body(path);
        self.server.put(path, reply);
        self.setup.refuses(&self.add, expected);
        assert!(self.setup.cached().is_empty());
        self.server.put(path, Reply::Body(sound));
    }

    #[track_caller]
    fn refuses_edited(&self, path: &str, pointer: &str, value: Value, expected: &str) {
        let mut json: Value = serde_json::from_slice(&self.server.body(path)).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        self.refuses_with(path, Reply::Body(json.to_string().into()), expected);
    }
}

fn download_path(version: &str) -> String {
    format!("/v1/providers/acme/time/{version}/download/{}", platform().replace('_', "/"))
}

#[test]
fn the_real_provider_is_verified_pinned_for_every_platform_and_fetched_once() {
    let scene = Scene::empty("rsa2048");
    let Scene { setup, server, signer, .. } = &scene;
    let zip = setup.package(&fs::read(setup.real_binary("time")).unwrap());
    scene.publish("1.0.0", &zip);

    let printed = setup.run(&scene.add);
    assert!(printed.contains(&format!("is signed by the key {}", signer.key_id())), "{printed}");
    assert!(setup.read("src/providers/time.rs").contains("TimeSleep"));
    let lock = setup.read("kyku.lock");
    let other = format!("plan9_386 = [\n    \"{OTHER_H1}\",\n    \"zh:{}\",\n]", sha256(OTHER_ZIP));
    assert!(lock.contains(&other) && lock.contains(&format!("zh:{}", sha256(&zip))), "{lock}");
    assert!(!lock.contains(&sha256(b"{}")), "{lock}");

    let requests = server.count("/");
    setup.run("install");
    setup.run("add time");
    assert_eq!((server.count("/"), server.count("/blobs")), (requests, 1));
}

#[test]
fn a_subkey_may_sign_and_any_of_the_keys() {
    let scene = Scene::empty("ed25519");
    scene.signer.add_subkey();
    scene.publish("1.0.0", &scene.zip("first"));
    scene.server.edit_json(&download_path("1.0.0"), |download| {
        let keys = download["signing_keys"]["gpg_public_keys"].as_array_mut().unwrap();
        keys.insert(0, json!({ "ascii_armor": "no key" }));
    });
    assert!(scene.setup.run(&scene.add).contains(&scene.signer.key_id()));
}

#[test]
fn a_wrong_checksum_or_signature_is_refused() {
    let scene = Scene::new();
    let stranger = Signer::new("ed25519");
    let (download, sums) = (download_path("1.0.0"), scene.server.body("/1.0.0/SUMS"));
    let wrong = "the signature of its checksums is wrong";
    scene.refuses_with("/blobs/1.0.0", Reply::Body(scene.zip("another")), "has the wrong checksum");
    scene.refuses_with("/1.0.0/SUMS", Reply::Body([&sums, &b"\n"[..]].concat()), wrong);
    scene.refuses_with("/1.0.0/SUMS.sig", Reply::Body(stranger.sign(&sums)), wrong);
    scene.refuses_with("/1.0.0/SUMS.sig", Reply::Body(Vec::new()), wrong);
    scene.refuses_edited(
        &download,
        "/shasum",
        sha256(OTHER_ZIP).into(),
        "not the one in its signed list",
    );
    scene.refuses_edited(&download, "/signing_keys", Value::Null, "has no signing key");
    scene.refuses_edited(&download, "/shasums_signature_url", "".into(), "are not signed");
    scene.setup.run(&scene.add);
}

#[test]
fn a_signed_archive_with_a_path_outside_itself_is_refused() {
    let scene = Scene::empty("ed25519");
    scene.publish("1.0.0", &scene.setup.zip(&[("terraform-provider-time", b""), ("../out", b"")]));
    scene.setup.refuses(&scene.add, "has a path outside itself: \"../out\"");
    assert!(scene.setup.cached().is_empty());
}

#[test]
fn a_broken_reply_is_a_clear_error() {
    let scene = Scene::new();
    let raw = |rest: &str| Reply::Raw(format!("HTTP/1.1 {rest}"));
    let huge = raw("200 OK\r\nContent-Length: 99999999999\r\n\r\n");
    for (path, reply, expected) in [
        ("/v1/services", Reply::Body(b"{}".into()), "is not a registry of providers"),
        (VERSIONS, Reply::Body(b"<html>".into()), "does not follow the protocol"),
        (VERSIONS, raw("503 No\r\nContent-Length: 0\r\n\r\n"), "answered 503"),
        (VERSIONS, raw("401 No\r\nContent-Length: 0\r\n\r\n"), "sends no token"),
        (VERSIONS, huge.clone(), "over the limit of 32 MiB"),
        (VERSIONS, Reply::Redirect(VERSIONS.into()), "redirects without end"),
        ("/blobs/1.0.0", huge, "over the limit of 4096 MiB"),
        ("/blobs/1.0.0", raw("200 OK\r\nContent-Length: 99\r\n\r\nPK"), "cannot fetch"),
        ("/blobs/1.0.0", Reply::Redirect(format!("ftp://{}/a", scene.server.host)), "not https"),
    ] {
        scene.refuses_with(path, reply, expected);
    }
    let file = format!("file://{}", scene.setup.path("Cargo.toml").display());
    scene.refuses_edited(
        &download_path("1.0.0"),
        "/download_url",
        file.into(),
        "is not an https URL",
    );
}

#[test]
fn what_the_registry_lacks_is_named_with_what_it_has() {
    let scene = Scene::new();
    scene.publish("1.1.0", &scene.zip("second"));
    let Scene { setup, add, .. } = &scene;
    setup.refuses(&format!("{add}s"), "the registry has no provider");
    setup.refuses(&format!("{add} --version 1.1.1"), "did you mean `1.1.0`?");
    setup.refuses(&format!("{add} --version >2"), "the newest are: 1.1.0, 1.0.0");
    let elsewhere = json!([{ "os": "plan9", "arch": "386" }]);
    let expected = "only for: plan9_386\n  help: `--version 1.0.0` is the newest that works here";
    scene.refuses_edited(VERSIONS, "/versions/1/platforms", elsewhere, expected);
    scene.refuses_edited(VERSIONS, "/versions/1/protocols", json!(["4.0"]), "Kyku speaks 5 and 6");
    scene.refuses_edited(
        &download_path("1.1.0"),
        "/protocols",
        json!(["7"]),
        "Kyku speaks 5 and 6",
    );
}

#[test]
fn a_registrys_words_cannot_drive_the_terminal() {
    let scene = Scene::new();
    scene
        .server
        .edit_json(VERSIONS, |listing| listing["warnings"] = json!(["old\x1b[2J\nerror: no"]));
    assert!(scene.setup.run(&scene.add).contains("says: old\\u{1b}[2J\\nerror: no\n"));
}

#[test]
fn a_lock_from_the_registry_works_with_a_mirror_and_the_reverse() {
    let mut scene = Scene::new();
    let zip = scene.server.body("/blobs/1.0.0");
    let Scene { setup, server, address, add, .. } = &mut scene;
    let binary = setup
        .beside(&format!("unpacked/{address}/1.0.0/{}/terraform-provider-time_v1", platform()));
    write(&binary.with_file_name("LICENSE"), b"none");
    // A file that this process wrote could still be open in a child that another test has forked.
    write(&setup.beside("script"), &setup.script("time", "first"));
    assert!(
        Command::new("install")
            .arg(setup.beside("script"))
            .arg(&binary)
            .status()
            .unwrap()
            .success()
    );

    setup.run(add);
    let requests = server.count("/");
    setup.mirror_zip(address, "1.0.0", &platform(), &zip);
    setup.empty_cache();
    setup.run("install");
    setup.mirror = Some(setup.beside("unpacked").into());
    setup.empty_cache();
    assert!(setup.run("install").contains(binary.to_str().unwrap()));

    setup.run("remove time");
    setup.run(add);
    assert_eq!(server.count("/"), requests, "a mirror stands for the registry");
    assert!(!setup.read("kyku.lock").contains("zh:"));
    setup.mirror = None;
    setup.run("install");
    assert_eq!(server.count("/blobs"), 2);
}

#[test]
fn a_release_that_was_replaced_is_not_installed_until_it_is_pinned_again() {
    let scene = Scene::new();
    scene.setup.run(&scene.add);
    let replaced = scene.zip("replaced");
    scene.publish("1.0.0", &replaced);
    scene.setup.empty_cache();
    for command in ["install", "add time", "search time", "upgrade", "upgrade time --version 1.0.0"]
    {
        scene.setup.refuses(command, "does not match kyku.lock, and was not run");
    }
    scene.setup.run("upgrade time --repin");
    let lock = scene.setup.read("kyku.lock");
    assert!(lock.contains(&sha256(&replaced)) && lock.matches("zh:").count() == 2, "{lock}");
}

#[test]
fn processes_that_share_a_cache_download_once() {
    let scene = Scene::new();
    scene.setup.run(&scene.add);
    scene.setup.empty_cache();
    let children = [(); 4].map(|()| scene.setup.command("install").spawn().unwrap());
    for child in children {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(scene.server.count("/blobs"), 2);
}

#[test]
fn a_signal_during_a_download_leaves_nothing() {
    let scene = Scene::new();
    let Scene { setup, server, .. } = &scene;
    let before = setup.files();
    server.put("/blobs/1.0.0", Reply::Stall);
    for (earlier, signal) in ["-INT", "-KILL"].into_iter().enumerate() {
        let mut child = setup.command(&scene.add).spawn().unwrap();
        while server.count("/blobs") == earlier {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let script = format!("kill {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        assert!(!child.wait().unwrap().success());
        assert!(setup.cached().is_empty() && setup.files() == before);
    }
}
