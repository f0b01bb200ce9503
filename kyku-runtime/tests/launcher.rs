//! The `kyku` launcher, with a script in the place of `cargo`.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

fn kyku(directory: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kyku"));
    command.current_dir(directory).args(args).env("PATH", directory);
    command
}

#[track_caller]
fn refusal(directory: &Path, args: &[&str]) -> String {
    let output = kyku(directory, args).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

/// A directory with the infra crate `shop`, and in that a `cargo` that runs `script`.
fn scaffolded(script: &str) -> TempDir {
    let home = TempDir::new().unwrap();
    assert!(
        kyku(home.path(), &["init", "shop", "--provider", "Hetzner"])
            .output()
            .unwrap()
            .status
            .success()
    );
    // A file that this process wrote could still be open in a child that another test has forked.
    let (source, cargo) = (home.path().join("script"), home.path().join("shop/cargo"));
    fs::write(&source, format!("#!/bin/sh\n{script}\n")).unwrap();
    assert!(Command::new("cp").args([&source, &cargo]).status().unwrap().success());
    fs::set_permissions(cargo, fs::Permissions::from_mode(0o755)).unwrap();
    home
}

#[test]
fn arguments_and_the_exit_code_pass_through() {
    let home = scaffolded(r#"shift 4; printf '[%s]' "$@"; exit 2"#);
    let output =
        kyku(&home.path().join("shop"), &["plan", "--target", "a b", "--help"]).output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stdout),
        (Some(2), &b"[plan][--target][a b][--help]"[..])
    );
}

#[test]
fn no_process_stands_between_a_signal_and_the_run() {
    let home = scaffolded("echo $$");
    let mut child =
        kyku(&home.path().join("shop"), &["apply"]).stdout(Stdio::piped()).spawn().unwrap();
    let id = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(id, child.id().to_string());
    assert!(child.wait().unwrap().success());
}

#[test]
fn init_overwrites_nothing() {
    let home = scaffolded("");
    let main = home.path().join("shop/src/main.rs");
    fs::write(&main, "mine").unwrap();
    assert!(
        refusal(home.path(), &["init", "shop", "--provider", "aws"]).contains("has files in it")
    );
    assert_eq!(fs::read_to_string(main).unwrap(), "mine");
}

#[test]
fn two_crates_of_one_name_are_two_stacks() {
    for provider in ["hetzner", "kubernetes"] {
        let [first, second] = [(); 2].map(|()| {
            let home = TempDir::new().unwrap();
            let init = kyku(home.path(), &["init", "infra", "--provider", provider]).output();
            assert!(init.unwrap().status.success());
            let main = fs::read_to_string(home.path().join("infra/src/main.rs")).unwrap();
            let (_, rest) = main.split_once("stack.name(\"").expect("the stack is named");
            rest.split_once('"').unwrap().0.to_owned()
        });
        assert!(first.starts_with("infra-") && first != second, "{first} and {second}");
    }
}

#[test]
fn git_takes_the_state_of_a_new_crate_and_leaves_its_locks() {
    let home = scaffolded("");
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(home.path().join("shop")).args(args).output().unwrap().stdout
    };
    git(&["init"]);
    let files = [".kyku/.kyku.lock", ".kyku/.kyku.prod.lock", ".kyku/state.json", "Cargo.lock"];
    let ignored = git(&[&["check-ignore"], &files[..]].concat());
    assert_eq!(String::from_utf8(ignored).unwrap(), ".kyku/.kyku.lock\n.kyku/.kyku.prod.lock\n");
}

#[test]
fn a_bad_init_says_what_would_work_and_writes_nothing() {
    let home = TempDir::new().unwrap();
    for (args, expected) in [
        (&["init", "9 lives", "--provider", "gcp"][..], "with a letter first"),
        (&["init", "shop", "--provider", "azure"], "possible values: aws, digitalocean"),
        (&["init", "shop", "--provider", "gcp", "--path", "."], "is not a checkout of Kyku"),
    ] {
        let message = refusal(home.path(), args);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn no_other_crate_is_run() {
    let home = TempDir::new().unwrap();
    assert!(refusal(home.path(), &["plan"]).contains("kyku init NAME"));
    fs::write(home.path().join("Cargo.toml"), "[package]\nname = \"game\"\n").unwrap();
    assert!(refusal(home.path(), &["destroy"]).contains("not in an infra crate"));
}

#[test]
fn a_crate_needs_no_native_provider() {
    let home = TempDir::new().unwrap();
    let output = kyku(home.path(), &["init", "shop"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("kyku provider add"));
    let manifest = fs::read_to_string(home.path().join("shop/Cargo.toml")).unwrap();
    assert!(manifest.contains("[dependencies]\nkyku = \"0.1.0\"\nkyku-runtime = \"0.1.0\"\n\n"));
}

#[test]
fn help_lists_the_provider_command() {
    let home = TempDir::new().unwrap();
    let output = kyku(home.path(), &["--help"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("\n  provider "));
}

#[cfg(not(feature = "providers"))]
#[test]
fn without_the_feature_it_says_how_to_install_again() {
    let home = TempDir::new().unwrap();
    let message = refusal(home.path(), &["provider", "add", "tls", "--version", "4"]);
    assert!(message.contains("`cargo install --path kyku-runtime --features providers`"));
}

#[test]
fn a_private_key_is_refused_before_cargo_can_print_it() {
    let home = scaffolded(r#"echo "$@" >&2; exit 1"#);
    let said =
        refusal(&home.path().join("shop"), &["keys", "add", "ci", "--age", "AGE-SECRET-KEY-1QQQ"]);
    assert!(said.contains("a private key") && !said.contains("1QQQ"), "{said}");
}

#[test]
fn git_merges_neighbouring_resources_through_the_driver_and_marks_a_change_of_key() {
    let home = TempDir::new().unwrap();
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.current_dir(&home).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let driver =
            format!("merge.kyku.driver='{}' merge-state %O %A %B", env!("CARGO_BIN_EXE_kyku"));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", &driver]);
        git.args(line.split(' ')).output().unwrap()
    };
    let path = home.path().join(".kyku/state.prod.json");
    let state = |check: &str, ids: &[&str]| {
        let resources: serde_json::Map<_, _> = ids
            .iter()
            .map(|id| (id.to_string(), serde_json::json!({ "providerId": id })))
            .collect();
        let meta = serde_json::json!({ "check": check });
        format!(
            "{:#}\n",
            serde_json::json!({ "encryptionMeta": meta, "resources": resources, "version": "3.0" })
        )
    };
    let commit = |checkout: &str, text: String| {
        assert!(git(checkout).status.success());
        fs::write(&path, text).unwrap();
        assert!(git("add .").status.success() && git("commit -m state").status.success());
    };
    fs::create_dir(home.path().join(".kyku")).unwrap();
    fs::write(home.path().join(".gitattributes"), "**/.kyku/state*.json merge=kyku\n").unwrap();
    commit("init -b main", state("old", &["a"]));
    commit("checkout -b rekeyed main", state("new", &["a"]));
    commit("checkout -b theirs main", state("old", &["a", "c"]));
    commit("checkout main", state("old", &["a", "b"]));

    assert!(git("merge theirs").status.success());
    assert_eq!(fs::read_to_string(&path).unwrap(), state("old", &["a", "b", "c"]));
    let refused = git("merge rekeyed");
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("across a change of key"));
    assert!(fs::read_to_string(&path).unwrap().starts_with("<<<<<<< ours"));
}
