//! The lifecycle options and the commands that steer a plan, on a module and all inside it.

use kyku_tests::fake::Fake;
use kyku_tests::project::{Plan, Project};
use serde_json::json;

fn site(stage: &str) -> (Fake, Project) {
    super::applied_at("lifecycle/site", stage)
}

fn planned(project: &Project, flags: &str) -> Vec<(String, String)> {
    let plan: Plan = project.run(&format!("plan --json {flags}")).success().json();
    plan.actions().into_iter().map(|(id, action)| (id.to_owned(), action.to_owned())).collect()
}

#[test]
fn protect_stops_a_destroy_a_cascade_and_the_removal_of_its_declaration() {
    let (fake, mut project) = site("protected");
    project.run("destroy --auto-approve").failure().says("worker/vm: it is protected");
    project
        .stage("protected+readdressed")
        .run("apply --auto-approve")
        .failure()
        .says("would replace it");
    project
        .stage("removed")
        .run("apply --auto-approve")
        .failure()
        .says("declare it again without `protect`");
    assert!(fake.mutations().is_empty());
    project.stage("base").converge();
    assert_eq!(project.stage("removed").converge().summary.delete, 2);
}

#[test]
fn retain_forgets_and_leaves_no_stray() {
    let (fake, mut project) = site("retained");
    assert_eq!(
        project.stage("removed").converge().actions(),
        [("worker/disk", "forget"), ("worker/vm", "forget")]
    );
    assert!(fake.mutations().is_empty());
}

#[test]
fn a_module_moves_with_its_objects_and_its_secret() {
    for by_command in [false, true] {
        let (fake, mut project) = site("base");
        let server = project.provider_id("worker/vm");
        if by_command {
            project.run("state mv worker crew").success();
        }
        let applied =
            project.stage(if by_command { "renamed" } else { "renamed+moved" }).converge();
        assert_eq!(
            (applied.summary.create, applied.summary.replace, applied.summary.delete),
            (0, 0, 0),
            "{applied:#?}"
        );
        assert_eq!(project.provider_id("crew/vm"), server);
        let labels = &fake.object("servers", server).unwrap()["labels"];
        assert!(labels["kyku-id"].as_str().unwrap().starts_with("crew-vm"), "{labels}");
    }
}

#[test]
fn ignore_changes_keeps_a_server() {
    let (_fake, mut project) = site("base");
    assert_eq!(project.stage("reimaged").plan().action("worker/vm"), Some("replace"));
    project.stage("reimaged+ignoring").assert_settled();
}

#[test]
fn target_exclude_and_replace_choose_what_is_planned() {
    let fake = Fake::hetzner();
    let project = Project::new("lifecycle/site").envs(fake.env());
    let ids = |flags| planned(&project, flags).into_iter().map(|(id, _)| id).collect::<Vec<_>>();
    assert_eq!(ids("--target worker"), ["network", "worker/disk", "worker/vm"]);
    assert_eq!(ids("--exclude network"), ["worker/disk", "zone"]);
    project.apply();
    let disk = project.provider_id("worker/disk");
    project.run("apply --auto-approve --replace worker/vm").success().says("1 replaced");
    assert_eq!(
        fake.object("volumes", disk).unwrap()["server"].to_string(),
        project.provider_id("worker/vm")
    );
    project.run("destroy --auto-approve --target worker").success();
    assert_eq!(fake.counts().into_keys().collect::<Vec<_>>(), ["networks", "zones"]);
}

#[test]
fn a_plan_that_loses_data_ends_by_saying_so() {
    let (_fake, project) = site("base");
    let plan = project.run("plan --destroy").success().stdout;
    let last = plan.lines().last().unwrap();
    assert!(
        last.contains("data") && last.contains("worker/disk") && last.contains("zone"),
        "{plan}"
    );
}

#[test]
fn a_step_that_times_out_is_taken_up_by_the_next_apply() {
    let fake = Fake::hetzner();
    let mut project = Project::new("lifecycle/site").envs(fake.env());
    project.run("apply --auto-approve --exclude worker/vm").success();
    fake.operations_take(u32::MAX);
    project.stage("hurried").run("apply --auto-approve").failure().says("timed out after 1s");
    fake.operations_take(1);
    fake.finish_operations();
    project.stage("base").converge();
    assert_eq!(fake.requests_to("create_server").len(), 1);
}

#[test]
fn a_policy_reaches_into_modules_in_every_command() {
    let mut project = Project::new("lifecycle/site");
    for command in ["validate", "plan", "apply --sandbox --auto-approve"] {
        project
            .stage("policed")
            .run(command)
            .failure()
            .says("worker/vm")
            .says("servers must run Debian");
    }
    project.stage("policed+reimaged").run("validate").success();
}

#[test]
fn schema_shows_a_modules_docs_and_suggests_near_misses() {
    let project = Project::new("lifecycle/site");
    project.run("schema worker").success().says("A server with its disk.").says("Where it runs.");
    project.run("schema database").success().says("no managed databases");
    project.run("schema securitygrop").failure().says("did you mean `SecurityGroup`");
    project.run("schema vm --provider aws").failure().says("add the crate `kyku-aws`");
    project.run("completions bash").success().says("force-unlock");
}

#[test]
fn import_refuses_to_set_up_a_replace_and_never_takes_a_strangers_object_by_name() {
    let fake = Fake::hetzner();
    let subnets =
        json!([{ "type": "cloud", "network_zone": "eu-central", "ip_range": "10.1.0.0/16" }]);
    fake.call(
        "POST",
        "/v1/networks",
        json!({ "name": "network", "ip_range": "10.1.0.0/16", "subnets": subnets }),
    );
    let (id, mut project) =
        (fake.ids("networks").remove(0), Project::new("lifecycle/site").envs(fake.env()));
    project.run("apply --auto-approve --target network").failure().says("import");
    project
        .run(&format!("import network {id}"))
        .failure()
        .says("only a replace")
        .says("10.1.0.0/16");
    project.stage("readdressed").run(&format!("import network {id}")).success();
    assert_eq!(project.converge().action("network"), None);
    fake.edit("networks", &id, |network| network["labels"] = json!({}));
    project.run("destroy --auto-approve").failure().says("lost this stack's tag");
}
