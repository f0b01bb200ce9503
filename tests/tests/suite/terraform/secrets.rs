//! Secrets that go to real providers or come from them, and plans that cannot read them.

use std::fmt::Write;
use std::fs;

use kyku_tests::project::{PASSPHRASE, Project};
use kyku_tests::services::Postgres;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::site::{APPLY, Site};

const CANARY: &str = "canary \"7f3a\"/9c+e1&d04b";

/// The stack's own files, which hold secrets by design, go to the folder that is returned.
fn routes() -> (Site<Postgres>, TempDir) {
    let mut site = Site::on_postgres("terraform/secret-routes");
    let files = TempDir::new().unwrap();
    site.project.set("CANARY", CANARY).set("FILES", files.path().display().to_string());
    (site, files)
}

/// Checks the canary as it is, in base64, escaped for JSON or a URL, and in hex.
#[track_caller]
fn assert_canary_hidden(project: &Project) {
    let hex = CANARY.bytes().fold(String::new(), |mut hex, byte| {
        write!(hex, "{byte:02x}").unwrap();
        hex
    });
    let in_url: String = url::form_urlencoded::byte_serialize(CANARY.as_bytes()).collect();
    let in_json = json!(CANARY).to_string().trim_matches('"').to_owned();
    let in_go_json = in_json.replace('&', "\\u0026");
    for spelling in [CANARY, &hex, &in_url, &in_json, &in_go_json, "7f3a\"/9c", "9c+e1&d04b"] {
        project.assert_hidden(spelling);
    }
}

#[test]
fn no_file_or_output_holds_a_secret() {
    let (mut site, files) = routes();
    // With this, the search covers temporary files too.
    let temporary = site.project.path("t");
    fs::create_dir(&temporary).unwrap();
    site.project.set("TMPDIR", temporary.display().to_string()).set("KYKU_PROVIDER_LOG", "1");
    site.project.run("plan --out first.plan").success();

    // The journal and the supervisors' replies are on disk after a kill.
    let held = site.hold(APPLY, r#"CREATE ROLE "reader""#);
    held.kill();
    site.gate.release();
    held.assert_no_process_stays();
    let left = site.project.files();
    assert!(left.keys().any(|path| path.to_string_lossy().contains("calls")), "{:?}", left.keys());

    site.project.converge();
    assert_eq!(fs::read_to_string(files.path().join("token")).unwrap(), CANARY);
    let outputs = site.project.outputs();
    let project = site.project.stage("edit");
    project.run("plan --out edit.plan --replace key --replace password").success();
    for line in ["plan", "plan --json", APPLY, "graph", "output", "output --json", "state list"] {
        project.run(line).success();
    }
    for id in ["key", "certificate", "password", "app", "reader", "token"] {
        project.run(&format!("state show {id}")).success();
        project.run(&format!("state show {id} --json")).success();
    }
    project.stage("edit+quoted").run(APPLY).failure().says("invalid input syntax");
    project.run("apply --auto-approve --json").failure().says("invalid input syntax");
    for (index, bytes) in left.values().enumerate() {
        fs::write(project.path(format!("left-by-the-kill-{index}")), bytes).unwrap();
    }

    assert_canary_hidden(project);
    project.assert_hidden(Postgres::PASSWORD);
    project.assert_hidden(outputs["password"].as_str().unwrap());
    // These lines hold the private half.
    project.assert_hidden(outputs["key"].as_str().unwrap().lines().nth(1).unwrap());
    project.assert_hidden(outputs["openssh_key"].as_str().unwrap().lines().nth(4).unwrap());
}

#[test]
fn a_provider_gets_none_of_kykus_variables() {
    let (mut site, _files) = routes();
    site.project.stage("variables").apply();
    let outputs = site.project.outputs();
    let variables = outputs["variables"].as_str().unwrap();
    assert!(variables.contains("PGHOST="), "{variables}");
    assert!(!variables.contains("KYKU_") && !variables.contains(PASSPHRASE), "{variables}");
}

#[test]
fn a_plan_that_cannot_read_secrets_shows_real_changes_and_no_others() {
    let (mut site, _files) = routes();
    let project = &mut site.project;
    project.converge();
    for lacking in [&["KYKU_PASSPHRASE"][..], &["CANARY"], &["KYKU_PASSPHRASE", "CANARY"]] {
        for name in lacking {
            project.unset(name);
        }
        project.stage("base").run("plan --detailed-exitcode").success().says("not compared");
        let plan: Value = project.run("plan --json").success().json();
        let uncompared = plan["uncomparedSecrets"].to_string();
        assert!(uncompared.contains("app") && uncompared.contains("token"), "{uncompared}");

        site.server.sql("alter role reader createdb connection limit 9");
        let plan = project.stage("edit").plan();
        assert_eq!(
            plan.actions(),
            [("app", "update"), ("certificate", "replace"), ("reader", "update")],
            "without {lacking:?}: {plan:#?}"
        );
        let fields = |id| -> Vec<_> {
            plan.fields(id).iter().map(|field| (field.path.clone(), field.drift)).collect()
        };
        assert_eq!(fields("app"), [("connection_limit".to_owned(), false)]);
        // Both are put back, but only an argument that is declared is labelled as drift.
        assert_eq!(
            fields("reader"),
            [("connection_limit".to_owned(), true), ("create_database".to_owned(), false)]
        );
        site.server.sql("alter role reader nocreatedb connection limit 3");
        project.set("KYKU_PASSPHRASE", PASSPHRASE).set("CANARY", CANARY);
    }
}

#[test]
fn the_aws_log_is_masked_and_a_write_only_value_is_not_stored() {
    let Site { mut project, server, gate: _gate } = Site::on_moto("terraform/secret-parameters");
    let sent = || {
        server.boto("result = client('ssm').get_parameter(Name='sent', WithDecryption=True)['Parameter']['Value']")
    };
    project.set("CANARY", CANARY).set("WRITE_ONLY", "write-only-first-61c2");
    project.set("KYKU_PROVIDER_LOG", "1").run(APPLY).success().says("PutParameter");
    assert_eq!(sent(), "write-only-first-61c2");
    assert!(!project.state().unwrap().contains("\"value_wo\""), "{}", project.state().unwrap());

    project.set("WRITE_ONLY", "write-only-second-90ae").assert_settled();
    assert_eq!(project.stage("next").apply().actions(), [("sent", "update")]);
    assert_eq!(sent(), "write-only-second-90ae");
    assert_canary_hidden(&project);
    project.assert_hidden("write-only-first-61c2");
    project.assert_hidden("write-only-second-90ae");
}
