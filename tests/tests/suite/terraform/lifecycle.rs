//! The lifecycle options and the commands, on a module of a provider's resources.

use std::fs;

use kyku_tests::project::{Plan, Project};
use kyku_tests::services::{Moto, Terraform};
use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};

fn site() -> Project {
    Terraform::find().project("everyday/site")
}

fn applied(stage: &str) -> Project {
    let mut project = site();
    project.stage(stage).apply();
    project
}

#[track_caller]
fn planned(project: &Project, flags: &str) -> Vec<String> {
    let plan: Plan = project.run(&format!("plan --json {flags}")).success().json();
    plan.actions().into_iter().map(|(id, action)| format!("{action} {id}")).collect()
}

fn read(project: &Project, path: &str) -> Option<String> {
    fs::read_to_string(project.path(path)).ok()
}

#[test]
fn depends_on_holds_back_a_resource_and_a_data_source() {
    let mut project = applied("base");
    let first = project.outputs();
    assert_eq!(read(&project, "backup").as_deref(), first["checksum"].as_str());
    assert_eq!(read(&project, "site/page").as_deref(), first["text"].as_str());

    assert_eq!(project.stage("longer").converge().action("backup"), None);
    assert_ne!(project.outputs()["text"], first["text"]);
    assert_eq!(read(&project, "site/page").as_deref(), project.outputs()["text"].as_str());
}

#[test]
fn protect_stops_a_destroy_a_cascade_and_the_removal_of_its_declaration() {
    let mut project = applied("protected");
    let before = (project.state(), read(&project, "site/page"));
    project.run("destroy --auto-approve").failure().says("page/body: it is protected");
    project.stage("protected+longer").run("apply --auto-approve").failure().says("would replace");
    project.stage("removed").run("apply --auto-approve").failure().says("without `protect`");
    assert_eq!((project.state(), read(&project, "site/page")), before);

    project.stage("base").converge();
    assert_eq!(project.stage("removed").converge().summary.delete, 3);
    assert_eq!(read(&project, "site/page"), None);
}

#[test]
fn retain_and_state_rm_forget_an_object_and_leave_it() {
    let mut project = applied("retained");
    project.run("state rm backup").success();
    let applied = project.stage("removed").converge();
    assert_eq!(applied.actions(), [("page/body", "forget"), ("page/sum", "forget")]);
    assert!(["site/page", "site/sum", "backup"].iter().all(|path| project.path(path).exists()));
}

#[test]
fn a_module_moves_with_its_objects() {
    for by_command in [false, true] {
        let mut project = applied("base");
        let written = |project: &Project| project.path("site/page").metadata().unwrap().modified();
        let before = written(&project).unwrap();
        if by_command {
            project.run("state mv page home").success();
        }
        let stage = if by_command { "renamed" } else { "renamed+moved" };
        assert_eq!(project.stage(stage).converge().summary, Default::default());
        assert_eq!(project.outputs()["checksum"], project.provider_id("home/body"));
        assert_eq!(written(&project).unwrap(), before);
    }
}

#[test]
fn a_moved_secret_still_opens() {
    let project = applied("base");
    project.run("state mv password other").success();
    assert_eq!(planned(&project, ""), ["delete other", "create password"]);
    project.run("state mv other password").success();
    project.assert_settled();
}

#[test]
fn target_exclude_and_replace_choose_what_is_planned() {
    let project = site();
    assert_eq!(planned(&project, "--target page/body"), ["create page/body", "create pet"]);
    assert_eq!(planned(&project, "--exclude pet"), ["create password"]);
    project.run("apply --auto-approve --target page").success();
    assert_eq!(project.converge().actions(), [("backup", "create"), ("password", "create")]);

    let before = project.outputs();
    let cascade = ["replace page/body", "replace page/sum", "replace pet"];
    assert_eq!(planned(&project, "--replace pet"), cascade);
    project.run("apply --auto-approve --replace password").success();
    assert_ne!(project.outputs()["password"], before["password"]);
    assert_eq!(project.outputs()["text"], before["text"]);

    project.run("destroy --auto-approve --target page/sum").success();
    assert_eq!(planned(&project, ""), ["create backup", "create page/sum"]);
}

#[test]
fn a_saved_plan_is_applied_unless_the_stack_or_an_object_has_changed() {
    let mut project = applied("base");
    project.stage("longer").run("plan --out saved").success();
    let before = project.state();
    project.stage("longer+stronger").run("apply saved").failure().says("password: now needs");
    assert_eq!(project.state(), before);

    project.stage("longer").run("apply saved").success();
    project.assert_settled();

    project.stage("longer+stronger").run("plan --out saved").success();
    fs::remove_file(project.path("backup")).unwrap();
    project.run("apply saved").failure().says("backup");
}

#[test]
fn a_policy_reads_the_declared_arguments() {
    let mut project = site();
    let refused = project.stage("policed").run("apply --auto-approve").failure();
    refused
        .says("password: against policy: passwords must have 32 characters")
        .says("everyday.rs:");
    assert_eq!(project.state(), None);
    project.stage("policed+stronger").run("validate").success();
}

#[test]
fn refresh_forgets_what_has_gone() {
    let project = applied("base");
    fs::remove_file(project.path("backup")).unwrap();
    let refreshed: Value = project.run("refresh --json").success().json();
    assert_eq!(refreshed["gone"], json!(["backup"]));
    assert!(project.records().iter().all(|record| record.id != "backup"));
    assert_eq!(project.converge().actions(), [("backup", "create")]);
}

#[test]
fn a_generated_password_survives_a_new_passphrase_and_is_shown_only_on_request() {
    let mut project = applied("base");
    let password = project.run("output password --raw --show-secrets").success().stdout;
    assert_eq!(password.len(), 16);
    project.run("output").success().says("password = [").says("text = \"Hello, ");
    project.run("state show password").success().says("length");

    fs::write(project.path("phrase"), "another passphrase for tests").unwrap();
    project.run("state rekey --new-passphrase-file phrase").success();
    project.run("plan").failure().says("passphrase");
    project.set("KYKU_PASSPHRASE", "another passphrase for tests").assert_settled();
    assert_eq!(project.outputs()["password"], password);
    project.assert_hidden(&password);
}

#[test]
fn import_refuses_what_the_provider_cannot_import_or_would_replace() {
    let terraform = Terraform::find();
    let mut project = terraform.project("everyday/faults");
    project.stage("file").run("import file file").failure().says("not support import");
    // An imported string is taken to allow special characters.
    project.run("import text abcdefgh").failure().says("only a replace").says("`special`");
    assert!(project.records().is_empty());

    project.run("import password abcdefgh").success();
    assert_eq!(project.converge().action("password"), None);
    project.assert_hidden("abcdefgh");
}

#[test]
fn a_provider_may_take_longer_than_any_request_of_kykus_own() {
    let terraform = Terraform::find();
    let mut project = terraform.project("everyday/faults").envs([("KYKU_HTTP_TIMEOUT", "1")]);
    assert_eq!(project.stage("slow").converge().action("wait"), Some("create"));
}

#[test]
fn graph_and_schema_describe_a_providers_types() {
    let mut project = applied("base");
    assert_data_eq!(
        project.stage("longer").run("graph").success().stdout,
        file!["snapshots/graph.mmd"]
    );
    project.run("schema").success().says("RandomPassword").says("DataLocalFile");
    assert_data_eq!(
        project.run("schema RandomPet").success().stdout,
        file!["snapshots/schema.txt"]
    );
}

#[test]
fn each_alias_has_settings_of_its_own() {
    let terraform = Terraform::find();
    let moto = Moto::start();
    let mut project = terraform.project("everyday/aliases").envs(moto.env());
    let groups = "result = [len(client('logs', region_name=it).describe_log_groups()['logGroups'])
        for it in ['eu-west-1', 'us-west-2', 'us-east-1']]";
    project.apply();
    assert_eq!(moto.boto(groups), json!([1, 1, 0]));
    assert_eq!(project.stage("us-west-2").apply().actions(), [("us-west-2", "delete")]);
    assert_eq!(moto.boto(groups), json!([1, 0, 0]));
}

#[cfg(feature = "hetzner")]
#[test]
fn outputs_flow_to_a_native_provider_and_back() {
    let terraform = Terraform::find();
    let fake = kyku_tests::fake::Fake::hetzner();
    let mut project = terraform.project("everyday/mixed").envs(fake.env());
    let assert_joined = |project: &Project| {
        let key = &project.state_json()["resources"]["key"]["outputs"]["public_key_openssh"];
        assert_eq!(fake.objects("ssh_keys")[0]["public_key"], key.as_str().unwrap().trim());
        let address = fake.objects("servers")[0]["public_net"]["ipv4"]["ip"].clone();
        assert_eq!(read(project, "hosts"), Some(format!("{} web", address.as_str().unwrap())));
    };
    assert_eq!(project.converge().summary.create, 5);
    assert_joined(&project);
    let applied = project.stage("reimaged").converge();
    assert_eq!(applied.actions(), [("hosts", "replace"), ("web", "replace")]);
    assert_joined(&project);

    let applied: Plan = project.run("apply --auto-approve --json --replace key").success().json();
    assert_eq!(applied.action("admin"), Some("replace"));
    assert_joined(&project);
    project.assert_hidden("PRIVATE KEY");
    project.destroy();
    assert!(fake.is_empty() && read(&project, "hosts").is_none());
}
