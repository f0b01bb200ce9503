//! A canary goes down every route, and turns up nowhere.

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;

const CANARY: &str = "canary0on0every0route";

#[test]
fn a_secret_is_in_no_file_and_no_output() {
    let Some(fake) = Fake::hetzner() else { return };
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
    let Some(fake) = Fake::hetzner() else { return };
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
