//! `examples/postgres`, on a real server and in the sandbox.

use kyku_tests::project::Project;
use snapbox::{assert_data_eq, file};

use super::site::{APPLY, Site};

const EXAMPLE: &str = "examples/postgres";
const LIMIT: &str = "select rolconnlimit from pg_roles where rolname = 'app'";

fn password(project: &Project) -> String {
    project.outputs()["password"].as_str().unwrap().to_owned()
}

fn shown(project: &Project, line: &str) -> String {
    project.run(line).success().stdout
}

#[test]
fn lives_its_whole_life() {
    let Site { mut project, server, gate: _gate } = Site::on_postgres(EXAMPLE);
    let as_app = |password: &str, statement| server.psql("app", password, "shop", statement);

    assert_data_eq!(shown(&project, "plan"), file!["snapshots/postgres-first.txt"].raw());
    assert_eq!(project.apply().summary.create, 3);
    let first = password(&project);
    as_app(&first, "create schema orders; drop schema orders").unwrap();
    let state = project.state();
    project.run(APPLY).success().says("No changes");
    assert_eq!(project.state(), state);

    project.stage("edited");
    assert_data_eq!(shown(&project, "plan"), file!["snapshots/postgres-edited.txt"].raw());
    project.converge();
    assert_eq!(server.sql(LIMIT), "50");
    assert!(as_app(&first, "create schema orders").unwrap_err().contains("permission denied"));

    server.sql("alter role app connection limit 1 createdb");
    server.sql("grant create on database shop to app");
    assert_data_eq!(shown(&project, "plan"), file!["snapshots/postgres-drift.txt"].raw());
    project.converge();
    assert_eq!(server.sql(LIMIT), "50");
    assert!(as_app(&first, "create schema orders").is_err());

    project.stage("rotated");
    assert_data_eq!(shown(&project, "plan"), file!["snapshots/postgres-rotated.txt"].raw());
    assert_eq!(project.converge().actions(), [("app", "update")]);
    let second = password(&project);
    assert!(as_app(&first, "select 1").unwrap_err().contains("password authentication failed"));

    project.stage("replaced");
    assert_data_eq!(shown(&project, "plan"), file!["snapshots/postgres-replaced.txt"].raw());
    assert_eq!(project.converge().actions(), [("access", "replace"), ("shop", "replace")]);
    assert_eq!(as_app(&second, "show server_encoding").unwrap(), "LATIN1");

    assert_data_eq!(
        shown(&project, "plan --destroy"),
        file!["snapshots/postgres-destroy.txt"].raw()
    );
    project.destroy();
    assert_eq!([server.roles(), server.databases()].concat(), [""; 0]);
    project.assert_hidden(&first);
    project.assert_hidden(&second);
}

#[test]
fn takes_in_a_role_and_a_database_that_exist() {
    let Site { project, server, gate: _gate } = Site::on_postgres(EXAMPLE);
    project.run("import shop shop").failure().says("there is no postgresql_database");
    server.sql("create role app login password 'set by hand'");
    server.sql("create database shop encoding 'LATIN1' template template0");
    project.run("import shop shop").failure().says("only a replace").says("encoding");
    server.sql("drop database shop");
    server.sql("create database shop");
    server.sql_in("shop", "create table orders as select 42");

    project.run("import shop shop").success();
    project.run("import app app").success();
    let applied = project.converge();
    assert_eq!(applied.action("access"), Some("create"));
    assert_eq!((applied.action("app"), applied.summary.replace), (Some("update"), 0));
    assert_eq!(server.sql_in("shop", "table orders"), "42");
    server.psql("app", &password(&project), "shop", "select 1").unwrap();
}

#[test]
fn rehearses_with_no_server_and_no_binary() {
    let mut project = Project::example("postgres").flags("--sandbox");
    // Were a binary looked for, that would fail here.
    let absent = project.path("absent").display().to_string();
    project.set("KYKU_PROVIDER_MIRROR", absent);
    assert_eq!(project.converge().summary.create, 3);
    assert_eq!(project.stage("edited").converge().action("app"), Some("update"));
    project.destroy();
}
