//! What each command does to a crate.

use serde_json::json;

use crate::setup::{Setup, platform};

const TIME: &str = "registry.opentofu.org/hashicorp/time";

/// A state file that holds one object.
fn state(provider: &str, kind: &str) -> String {
    let resources = json!({ "mine": { "provider": provider, "kind": kind } });
    json!({ "version": "2.0", "resources": resources }).to_string()
}

#[test]
fn add_writes_the_files_and_says_what_to_write_next() {
    let setup = Setup::new();
    setup.write("src/main.rs", "this does not compile");
    let printed = setup.run("add HashiCorp/TLS");
    for line in
        ["mod providers;", "use providers::tls::*;", "configure!(TlsProvider {})", "resource Tls"]
    {
        assert!(printed.contains(line), "{printed}");
    }
    assert!(setup.read("src/providers/mod.rs").ends_with("\npub mod tls;\n"));
    assert!(setup.read("Cargo.toml").contains("\nkyku-terraform = \"0.1.0\"\n"));
    let listed = setup.run("list");
    assert!(listed.contains("  tls_private_key\n") && listed.contains("  data.tls_public_key\n"));

    let first = setup.files();
    setup.run("add tls");
    setup.run("upgrade");
    assert!(first == setup.files());
}

#[test]
fn a_second_add_adds_types_and_a_short_name_finds_any_namespace() {
    let setup = Setup::new();
    setup.run("add cyrilgdn/postgresql postgresql_role");
    setup.run("add postgresql data.postgresql_schemas");
    assert_eq!(
        setup.run("list"),
        "cyrilgdn/postgresql 1.26.0\n  data.postgresql_schemas\n  postgresql_role\n"
    );
    let found = setup.run("search postgresql ROLE");
    let names: Vec<_> =
        found.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).collect();
    assert!(names.contains(&vec!["postgresql_role", "(added)"]), "{found}");
    assert!(names.iter().all(|words| words[0].contains("role")), "{found}");
    setup.refuses("add hashicorp/postgresql", "can have only one provider named `postgresql`");
}

#[test]
fn search_changes_nothing_and_needs_no_crate() {
    let setup = Setup::new();
    let before = setup.files();
    assert!(setup.run("search random pet").contains("\nrandom_pet  "));
    assert!(before == setup.files());

    std::fs::remove_file(setup.path("Cargo.toml")).unwrap();
    setup.refuses("search random pasword", "did you mean `password`?");
    setup.refuses("add random", "is not in an infra crate");
}

#[test]
fn a_mistake_says_what_was_meant_and_changes_nothing() {
    let setup = Setup::new();
    for (command, expected) in [
        ("add randon", "did you mean `hashicorp/random`?"),
        ("add someone/tls", "did you mean `hashicorp/tls`?"),
        ("add ../tls", "is not a provider's address"),
        ("add tls --version 4.3.1", "did you mean `4.3.0`?"),
        ("add tls --version ../4", "neither a version nor a constraint"),
        ("add tls tls_privat_key", "did you mean `tls_private_key`?"),
        ("add kubernetes", "`kyku provider search hashicorp/kubernetes WORD`"),
        ("remove tls", "kyku.lock has no provider \"tls\""),
        ("upgrade tls", "kyku.lock has no provider \"tls\""),
    ] {
        setup.refuses(command, expected);
    }
}

#[test]
fn a_users_files_and_lines_are_kept() {
    let setup = Setup::new();
    setup.write("src/providers/time.rs", "// Mine.\n");
    setup.refuses("add time", "src/providers/time.rs is left as it is");

    let own = "\u{feff}// Mine.\r\npub mod time;\r\n";
    setup.write("src/providers/mod.rs", own);
    setup.run("add random random_pet");
    assert_eq!(setup.read("src/providers/mod.rs"), own.replace("pub", "pub mod random;\r\npub"));
    // As git checks them out on Windows.
    for file in ["kyku.lock", "Cargo.toml", "src/providers/random.rs"] {
        setup.write(file, &setup.read(file).replace('\n', "\r\n"));
    }
    let before = setup.files();
    setup.run("add random random_pet");
    assert!(before == setup.files());
    setup.run("remove random");
    assert_eq!(setup.read("src/providers/mod.rs"), own);

    setup.write("src/providers.rs", "");
    setup.refuses("add random", "move it to src/providers/mod.rs");
}

#[test]
fn a_lock_that_cannot_be_read_is_not_written() {
    let setup = Setup::new();
    for (text, expected) in
        [("format = 2\n", "has format 2"), ("<<<<<<< HEAD\n", "merge conflict at line 1")]
    {
        setup.write("kyku.lock", text);
        for command in ["add time", "upgrade", "install", "remove time", "list"] {
            setup.refuses(command, expected);
        }
    }
}

#[test]
fn commands_at_once_lose_no_change() {
    let setup = Setup::new();
    let children = ["add time", "add local"].map(|words| setup.command(words).spawn().unwrap());
    for child in children {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert!(setup.read("src/providers/mod.rs").ends_with("pub mod local;\npub mod time;\n"));
    assert_eq!(setup.read("kyku.lock").matches("[[provider]]").count(), 2);
}

#[test]
fn upgrade_stays_in_its_range_and_names_the_types_that_are_gone() {
    let mut setup = Setup::new();
    let publish = |setup: &mut Setup, version: &str, real: &str| {
        setup.mirror_zip(TIME, version, &platform(), &setup.package(&setup.script(real, version)));
    };
    publish(&mut setup, "1.9.0", "time");
    setup.run("add time --version ~>1.0 time_sleep");
    publish(&mut setup, "1.10.0", "time");
    publish(&mut setup, "1.11.0-rc1", "time");
    // Another provider stands for a release that has none of the old types.
    publish(&mut setup, "2.0.0", "random");

    setup.run("add time time_static");
    assert!(setup.run("list").starts_with("hashicorp/time 1.9.0 (~> 1.0)\n"));
    setup.refuses("add time --version 2", "kyku provider upgrade time --version '2.0.0'");
    assert!(setup.run("upgrade").contains("hashicorp/time 1.9.0 is now 1.10.0."));
    assert!(setup.read("src/providers/time.rs").contains("1.10.0"));

    setup.write(".kyku/state.json", &state("terraform-time", "time_sleep"));
    setup.refuses("upgrade time --version 2", "state still holds `mine` in state.json");
    setup.write(".kyku/state.json", &state("terraform-random", "random_pet"));
    assert!(setup.run("upgrade time --version 2").contains("dropped: time_sleep time_static\n"));
    assert_eq!(setup.run("list"), "hashicorp/time 2.0.0\n");
}

#[test]
fn a_provider_that_dies_at_its_start_changes_nothing() {
    let mut setup = Setup::new();
    let zip = setup.package(b"#!/bin/sh\nprintf 'no licence\\033[2J' >&2\nexit 3\n");
    setup.mirror_zip(TIME, "1.0.0", &platform(), &zip);
    assert!(!setup.refuses("add time", "cannot").contains('\x1b'));
    setup.mirror_zip(TIME, "2.0.0", &platform(), &setup.zip(&[("README", b"")]));
    setup.refuses("add time", "has no file named terraform-provider-time");
}

#[test]
fn remove_refuses_what_state_still_holds() {
    let setup = Setup::new();
    setup.run("add time time_sleep time_static");
    setup.write(".kyku/state.prod.json", &state("terraform-time.second", "time_sleep"));
    setup.refuses("remove time", "state still holds `mine` in state.prod.json");
    setup.refuses("remove time time_sleep", "state still holds");
    setup.refuses("remove time time_statik", "did you mean `time_static`?");
    setup.run("remove time time_static");
    assert!(setup.run("list").ends_with("0\n  time_sleep\n"));

    assert!(setup.run("remove time --force").contains("warning: state still holds"));
    assert!(!setup.path("src/providers/time.rs").exists());
    assert!(!setup.read("src/providers/mod.rs").contains("mod time"));
    assert!(setup.run("list").starts_with("This crate has no Terraform provider"));
}
