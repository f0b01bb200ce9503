//! `examples/quickstart`, on the fake and in the sandbox.

use kyku_tests::fake::Fake;
use kyku_tests::project::{Plan, Project};
use snapbox::{assert_data_eq, file};

/// Plan, apply, an in-place edit, a replacing edit and destroy. `check` sees each stage applied.
fn life(mut project: Project, flag: &str, check: impl Fn(&str)) -> Project {
    let json = |project: &Project, command: &str| {
        project.run(&format!("{command} --json {flag}")).success().json::<Plan>()
    };
    assert_eq!(json(&project, "plan").summary.create, 5);
    let stages = [
        (
            "base",
            vec![
                ("admin", "create"),
                ("firewall", "create"),
                ("network", "create"),
                ("web-0", "create"),
                ("web-1", "create"),
            ],
        ),
        ("edited", vec![("firewall", "update"), ("network", "update")]),
        ("replaced", vec![("web-0", "replace"), ("web-1", "replace")]),
    ];
    for (stage, actions) in stages {
        assert_eq!(json(project.stage(stage), "apply --auto-approve").actions(), actions);
        project.run(&format!("plan --detailed-exitcode {flag}")).success().says("No changes");
        check(stage);
    }
    let token =
        project.run(&format!("output app_token --raw --show-secrets {flag}")).success().stdout;
    project.run(&format!("output {flag}")).success().says("app_token = [redacted]");
    project.assert_hidden(&token);
    assert_eq!(json(&project, "destroy --auto-approve").summary.delete, 5);
    project
}

#[test]
fn lives_its_whole_life_on_the_fake() {
    let fake = Fake::hetzner();
    life(Project::example("quickstart").envs(fake.env()), "", |stage| {
        assert_eq!(fake.objects("networks")[0]["expose_routes_to_vswitch"], stage != "base");
        let images: Vec<_> =
            fake.objects("servers").iter().map(|server| server["image"]["name"].clone()).collect();
        assert_eq!(images, [if stage == "replaced" { "debian-12" } else { "ubuntu-24.04" }; 2]);
    });
    assert!(fake.is_empty(), "{:?}", fake.counts());
    fake.assert_valid();
}

#[test]
fn lives_the_same_life_in_the_sandbox_and_calls_no_cloud() {
    let fake = Fake::hetzner();
    let project = life(Project::example("quickstart").envs(fake.env()), "--sandbox", |_| {});
    assert!(fake.requests().is_empty() && project.state().is_none());
    assert!(project.path(".kyku/sandbox/state.json").is_file());
}

#[test]
fn its_plans_read_as_reviewed() {
    let fake = Fake::hetzner();
    let project = Project::example("quickstart");
    assert_data_eq!(project.run("plan").success().stdout, file!["snapshots/first_plan.txt"].raw());
    let mut project = project.envs(fake.env());
    // The fake gives out addresses in the order in which it is asked.
    project.run("apply --auto-approve --parallelism 1").success();
    fake.edit("networks", project.provider_id("network"), |network| {
        network["name"] = "renamed".into()
    });
    project.stage("replaced").unset("KYKU_PASSPHRASE");
    assert_data_eq!(project.run("plan").success().stdout, file!["snapshots/edited_plan.txt"]);
    assert_data_eq!(
        project.run("plan --format markdown").success().stdout,
        file!["snapshots/edited_plan.md"]
    );
    assert_data_eq!(project.run("graph").success().stdout, file!["snapshots/graph.mmd"].raw());
    assert_data_eq!(
        project.run("schema vpc --provider Hetzner").success().stdout,
        file!["snapshots/schema.txt"].raw()
    );
}
