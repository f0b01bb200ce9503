//! The habits of a provider that is built on Terraform's older SDK.

use kyku_tests::services::Postgres;
use serde_json::Value;

use super::site::{APPLY, DESTROY, Site};

fn one_role() -> Site<Postgres> {
    let mut site = Site::on_postgres("terraform/roles-one");
    site.project.set("ROLE_PASSWORD", "the first password").apply();
    site
}

#[test]
fn a_provider_logs_in_as_a_role_that_the_same_apply_made() {
    let Site { project, server, gate: _gate } = Site::on_postgres("terraform/roles-tenant");
    assert_eq!(project.converge().summary.create, 3);
    // The first plan did not know the password. Applied as it was, it would have set none.
    let password = project.outputs()["password"].as_str().unwrap().to_owned();
    let owner = "select datdba::regrole from pg_database where datname = 'own'";
    assert_eq!(server.psql("tenant", &password, "own", owner).unwrap(), "tenant");
    project.destroy();
    assert_eq!([server.roles(), server.databases()].concat(), [""; 0]);
    project.assert_hidden(&password);
}

#[test]
fn a_failed_update_is_not_taken_for_done() {
    let Site { mut project, server, gate: _gate } = one_role();
    project.set("ROLE_PASSWORD", "the second password").stage("limit+refused");
    project.run(APPLY).failure().says("no date").says("roles.rs:");
    server.psql("app", "the first password", "postgres", "select 1").unwrap();

    let plan = project.stage("limit").plan();
    let paths: Vec<_> = plan.fields("app").iter().map(|field| field.path.as_str()).collect();
    assert_eq!(paths, ["connection_limit", "password"]);
    project.converge();
    server.psql("app", "the second password", "postgres", "select 1").unwrap();
}

#[test]
fn nulls_that_the_provider_respells_are_no_drift() {
    let site = one_role();
    let state = site.project.state();
    for line in ["plan --detailed-exitcode", "refresh", APPLY] {
        site.project.run(line).success().never_says("search_path");
        assert_eq!(site.project.state(), state, "after `{line}`");
    }
}

#[test]
fn state_from_a_newer_provider_is_refused_and_kept() {
    fn raise(value: &mut Value) {
        for (key, value) in value.as_object_mut().into_iter().flatten() {
            if key == "schemaVersion" { *value = 9.into() } else { raise(value) }
        }
        value.as_array_mut().into_iter().flatten().for_each(raise);
    }
    let site = one_role();
    site.project.edit_state(raise);
    let state = site.project.state();
    for line in ["plan", APPLY, DESTROY] {
        site.project.run(line).failure().says("newer").says("kyku provider upgrade");
    }
    assert_eq!(site.project.state(), state);
    assert_eq!(site.server.roles(), ["app"]);
}

#[test]
fn what_is_gone_before_or_during_a_destroy_is_forgotten() {
    let mut site = Site::on_postgres("terraform/roles-many");
    // With its log unread, the provider would hang at the twentieth call.
    site.project.set("KYKU_PROVIDER_LOG", "1").converge();
    site.project.unset("KYKU_PROVIDER_LOG");
    assert_eq!(site.server.roles().len(), 25);
    site.server.sql("drop role role_3");
    assert_eq!(site.project.plan().actions(), [("role-3", "create")]);

    let held = site.hold("destroy --auto-approve --parallelism 1", r#"DROP ROLE "\w+""#);
    let mut others = site.server.roles();
    others.retain(|role| site.gate.seen()[0] != format!("DROP ROLE \"{role}\""));
    site.server.sql(&format!("drop role {}", others.join(", ")));
    site.gate.release();
    held.run.wait().success();
    assert!(site.project.records().is_empty() && site.server.roles().is_empty());
}

#[test]
fn a_library_runs_a_provider_only_under_a_supervisor_and_the_log_has_its_calls() {
    let mut site = Site::on_postgres("terraform/roles-one");
    let project = site.project.set("ROLE_PASSWORD", "a password").set("KYKU_TEST_EMBEDDED", "1");
    project.run("without-supervisor").failure();
    let error = std::fs::read_to_string(project.path("error")).unwrap();
    assert!(error.contains("`Engine::supervisor`"), "{error}");
    assert_eq!(project.run("").success().text(), "");

    project.unset("KYKU_TEST_EMBEDDED").assert_settled();
    let log = project.run("plan -vv").success().log;
    assert!(log.contains("app: terraform-postgresql read postgresql_role -> ok"), "{log}");
}
