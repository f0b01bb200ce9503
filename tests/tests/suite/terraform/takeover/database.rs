//! PostgreSQL with TLS and random, on the real server.

use std::fs;

use kyku_tests::services::Postgres;
use regex_lite::Regex;
use serde_json::Value;
use snapbox::{assert_data_eq, file};

use super::{Move, pairs};

const LEGACY: &str = "the legacy \"password\"";

fn applied() -> (Postgres, Move) {
    let server = Postgres::start();
    let inputs =
        pairs(&[("TF_VAR_admin_password", Postgres::PASSWORD), ("TF_VAR_legacy_password", LEGACY)]);
    let it = Move::new("database", [server.env(), inputs].concat());
    // The server refuses two grants on one database at once.
    it.tofu("apply -auto-approve -parallelism=1").success();
    (server, it)
}

#[test]
fn it_moves_over_is_edited_moves_back_and_is_destroyed() {
    let (server, it) = applied();
    let init = it
        .init("database")
        .says("main.tf:82: carry over this provisioner")
        .says("terraform state rm");
    let source = Regex::new("database-[0-9a-f]{8}")
        .unwrap()
        .replace(&it.source("database"), "database")
        .into_owned();
    assert_data_eq!(source, file!["database.txt"].raw());
    let url = it.tofu("output -raw url").success().stdout;
    assert_eq!(it.kyku("database", "output url --raw --show-secrets").success().stdout, url);
    for secret in
        [&url["postgres://owner:".len()..][..24], "the legacy", Postgres::PASSWORD, "PRIVATE KEY"]
    {
        it.assert_hidden("database", &init, secret);
    }

    it.edit("database/src/root.rs", "connection_limit: 20", "connection_limit: 30");
    it.edit("terraform/main.tf", "connection_limit = 20", "connection_limit = 30");
    it.kyku("database", "apply --auto-approve").success().says("1 to update");
    assert_eq!(server.sql("select rolconnlimit from pg_roles where rolname = 'owner'"), "30");
    it.assert_way_back("database");

    it.kyku("database", "destroy --auto-approve").failure().says("protect");
    it.edit("database/src/root.rs", "protect: true", "protect: false");
    it.kyku("database", "apply --auto-approve").success();
    it.kyku("database", "destroy --auto-approve --parallelism 1").success();
    assert!(!server.databases().contains(&"shop".to_owned()));
    assert_eq!(
        server.sql("select count(*) from pg_roles where rolname ~ '^(owner|legacy|team)'"),
        "0"
    );
}

#[test]
fn with_no_tf_files_the_state_alone_gives_an_empty_plan_and_its_references() {
    let (_server, it) = applied();
    let state = it.tofu("state pull").success().stdout;
    let saved = format!("\u{feff}{}", state.replace('\n', "\r\n"));
    let init = it.feed("", &Move::init_line("bare", "-"), saved.as_bytes()).success();
    let init =
        init.says("No changes").says("no `.tf` file was found").never_says("warning: unused");
    it.assert_source_has(
        "bare",
        &[
            "owner: &owner_role.name",
            "password: &owner_password.result",
            "role: &type_role[key].name",
        ],
    );
    let source = it.source("bare");
    assert!(!source.contains("superuser") && !source.contains("min_lower"), "{source}");
    it.assert_hidden("bare", &init, "the legacy");
}

#[test]
fn tainted_deposed_and_outdated_objects_are_taken_and_some_can_follow_later() {
    let (_server, it) = applied();
    it.tofu("taint random_id.shard[1]").success();
    let path = it.path("terraform/terraform.tfstate");
    let mut state: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let mut whole = state.clone();
    let resources = state["resources"].as_array_mut().unwrap();
    resources.retain(|it| ["random_id", "random_password"].iter().any(|name| it["type"] == *name));
    let mut deposed = resources[0]["instances"][2].clone();
    (deposed["deposed"], deposed["attributes"]["id"]) = ("0a1b2c3d".into(), "an-old-one".into());
    resources[0]["instances"].as_array_mut().unwrap().push(deposed);
    // Version 2 of its schema lacks `numeric`.
    let password = &mut resources[1]["instances"][0];
    password["schema_version"] = 2.into();
    password["attributes"].as_object_mut().unwrap().remove("numeric");
    state["outputs"] = serde_json::json!({});
    fs::write(&path, state.to_string()).unwrap();

    let init = it.kyku("", &Move::init_line("partial", "terraform/terraform.tfstate")).success();
    init.says("random_id.shard[1] is tainted")
        .says("deposed")
        .says("1 to replace")
        .says("left over from a replace");
    let exported = it.kyku("partial", "state pull --format terraform").success();
    exported.says("\"tainted\"").says("\"deposed\"");

    whole["outputs"] = serde_json::json!({});
    fs::write(&path, whole.to_string()).unwrap();
    let import = "import --terraform ../terraform/terraform.tfstate module.certificates.tls_private_key.client random_password.owner";
    let declaration = "resource TlsPrivateKey {\n    id: \"certificates/tls_private_key.client\",\n    algorithm: \"ECDSA\",\n    ecdsa_curve: \"P256\",\n};";
    let run = it
        .kyku("partial", import)
        .success()
        .says("Took 0 objects")
        .says("had 1 object already")
        .says(declaration);
    let (_, add) = run.stderr.split_once("types: kyku ").unwrap();
    it.kyku("partial", add).success();
    let tls =
        "use crate::providers::tls::*;\n    let tls = stack.provider(configure!(TlsProvider {}));";
    it.edit(
        "partial/src/main.rs",
        "    root::declare(",
        &format!("{tls}\ninfra! {{ tls => {declaration} }}\nroot::declare("),
    );
    it.kyku("partial", import).success().says("Took 1 object");
    it.kyku("partial", "plan --detailed-exitcode --target certificates/tls_private_key.client")
        .success();
    it.kyku("partial", &format!("{import} no.such")).failure().says("nothing at \"no.such\"");
}
