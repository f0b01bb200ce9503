//! A canary goes down every route, and turns up nowhere.

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;

use super::applied;

const CANARY: &str = "canary0on0every0route";

#[test]
fn a_secret_is_in_no_file_and_no_output() {
    let fake = Fake::hetzner();
    let mut project = Project::new("lifecycle/secrets").envs(fake.env()).envs([("CANARY", CANARY)]);
    fake.inject_always(|request| request.body.to_string().contains(CANARY), Fault::Echo(422));
    for json in ["", "--json"] {
        project.run(&format!("apply --auto-approve {json}")).failure().says("[encrypted]");
    }
    fake.clear_faults();
    project.converge();
    let sent = fake
        .mutations()
        .into_iter()
        .filter(|request| request.fault.is_none() && request.body.to_string().contains(CANARY));
    assert_eq!(sent.count(), 3, "the cloud gets the value itself");

    // Drift shows old and new values, and so does an edit.
    fake.edit("load_balancers", project.provider_id("balancer"), |it| {
        it["services"][0]["http"]["cookie_name"] = format!("{CANARY}2").into()
    });
    fake.edit("networks", project.provider_id("network"), |it| it["name"] = CANARY.into());
    project.stage("edited");
    let commands = [
        "validate",
        "plan",
        "plan --format markdown",
        "plan --out saved",
        "graph",
        "output",
        "state list",
        "state show web",
        "state show balancer",
        "state pull",
        "refresh",
    ];
    for command in commands {
        project.run(command).success();
        project.run(&format!("{command} --json")).success();
    }
    project.run("apply --sandbox --auto-approve").success();
    project.converge();
    assert_eq!(project.outputs()["db_password"], CANARY);
    project.assert_hidden(CANARY);
    project.destroy();
    project.assert_hidden(CANARY);
}

#[test]
fn a_journal_holds_no_secret() {
    let fake = Fake::hetzner();
    let project = Project::new("lifecycle/secrets").envs(fake.env()).envs([("CANARY", CANARY)]);
    fake.inject_always(|request| request.operation == "create_server", Fault::Hang);
    let apply = project.spawn("apply --auto-approve");
    kyku_tests::eventually("the server is asked for", || {
        !fake.requests_to("create_server").is_empty()
    });
    apply.kill();
    assert!(
        std::fs::read_to_string(project.path(".kyku/journal.jsonl")).unwrap().contains("user_data")
    );
    project.assert_hidden(CANARY);
    for command in [
        "state rm network",
        "state mv network other",
        "state rekey --new-passphrase-file .kyku/.gitignore",
    ] {
        project.run(command).failure().says("is pending");
    }
}

/// Plans in each format, and into a file. Each must show that `id` would change.
pub fn plan_every_way(project: &Project, id: &str) {
    for flags in ["", "--json", "--format markdown", "--out saved"] {
        project.run(&format!("plan {flags}")).success().says(id);
    }
}

#[test]
fn a_plan_from_the_commit_before_does_not_print_a_new_secret_as_drift() {
    let (_fake, mut project) = applied(Project::new("reviewed/cookie"));
    let mut behind = project.elsewhere();
    behind.put_state(&project.state().unwrap());
    project.stage("secret").set("CANARY", CANARY).converge();

    plan_every_way(&behind, "balancer");
    plan_every_way(behind.unset("KYKU_PASSPHRASE"), "balancer");
    behind.assert_hidden(CANARY);
}

#[test]
fn a_secret_that_comes_back_to_a_plain_field_is_not_printed_as_drift() {
    let project = Project::new("reviewed/cookie").envs([("CANARY", CANARY)]);
    let (fake, mut project) = applied(project);
    project.stage("secret").converge();
    project.stage("base").unset("CANARY").converge();
    fake.edit("load_balancers", project.provider_id("balancer"), |it| {
        it["services"][0]["http"]["cookie_name"] = CANARY.into()
    });

    plan_every_way(&project, "balancer");
    project.run("refresh").success();
    project.converge();
    project.assert_hidden(CANARY);
}

#[test]
fn drift_in_a_field_that_never_held_a_secret_is_shown() {
    let (fake, project) = applied(Project::new("reviewed/cookie"));
    fake.edit("load_balancers", project.provider_id("balancer"), |it| {
        it["services"][0]["http"]["cookie_name"] = "set-by-hand".into()
    });
    project.run("plan").success().says("set-by-hand");
}

#[test]
fn a_plain_value_is_not_hidden_for_sharing_a_word_with_a_secret() {
    let project = Project::new("reviewed/common-word").envs([("DB_USER", "postgres")]);
    let (_fake, mut project) = applied(project);
    project.run("output").success().says(r#"image = "postgres:16""#);
    project.run("plan --destroy").success().says("postgres-0");
    project
        .stage("renamed")
        .run("apply --auto-approve --replace postgres-0")
        .success()
        .says(r#""shop-postgres" -> "store-postgres""#)
        .says("created postgres-0")
        .never_says("login=");
}

#[test]
fn a_clouds_error_is_masked_even_of_a_common_word() {
    let fake = Fake::hetzner();
    let project =
        Project::new("reviewed/common-word").envs(fake.env()).envs([("DB_USER", "postgres")]);
    let refusal = r#"{ "error": { "code": "invalid_input", "message": "no user postgres here" } }"#;
    fake.inject_always(|it| it.operation == "create_server", Fault::Body(422, refusal.to_owned()));
    for json in ["", "--json"] {
        let line = format!("apply --auto-approve {json}");
        project.run(&line).failure().says("no user [encrypted] here").never_says("user postgres");
    }
}

/// The last line of a plan, and the headline of the same as Markdown.
fn verdicts(project: &Project) -> [String; 2] {
    let plan = project.run("plan").success().stdout;
    let page = project.run("plan --format markdown").success().stdout;
    [plan.lines().last(), page.lines().find(|line| line.starts_with("**"))]
        .map(|line| line.unwrap().to_owned())
}

#[test]
fn a_plan_ends_by_saying_that_secrets_were_not_compared() {
    for missing in ["KYKU_PASSPHRASE", "GIVEN"] {
        let project = Project::new("reviewed/rotation").envs([("GIVEN", "the-first-password")]);
        let (_fake, mut project) = applied(project);
        for verdict in verdicts(&project) {
            assert!(!verdict.contains("not compared"), "{verdict}");
        }
        project.set("GIVEN", "the-second-password").unset(missing);
        for stage in ["base", "reimaged"] {
            for verdict in verdicts(project.stage(stage)) {
                assert!(verdict.contains("not compared"), "{missing}, {stage}: {verdict}");
            }
        }
    }
}
