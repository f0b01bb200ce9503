//! The request log. The tests of secrets run with it on, and look for their canaries there.

use kyku_tests::fake::{Fake, Fault};
use kyku_tests::project::Project;

#[test]
fn each_request_has_its_resource_status_time_and_retries() {
    let fake = Fake::hetzner();
    let mut project = Project::example("quickstart").envs(fake.env());
    fake.inject_once(|request| request.operation == "create_network", Fault::Status(429));
    let run = project.run("apply --auto-approve -v").success();
    let to_cloud: Vec<_> = run.log.lines().filter(|line| line.contains(" Hetzner")).collect();
    assert_eq!(to_cloud.len(), fake.requests().len());
    for pattern in [
        r"request \S+: Hetzner[\w ]* POST http://127\S+/networks -> 429 \(\d+ ms\)",
        r"request \S+: Hetzner[\w ]* POST http://127\S+/networks -> 201 \(\d+ ms, retry 1\)",
        r"request state write \S+state.json -> ok",
        r"\nSlowest: creating \S+ \([\d.]+ s\), .*\n$",
    ] {
        assert!(
            regex_lite::Regex::new(pattern).unwrap().is_match(&run.log),
            "{pattern}\n{}",
            run.log
        );
    }
    assert!(!run.log.contains("      body "));

    assert_eq!(project.run("plan").success().log, "");
    assert!(project.set("KYKU_LOG", " Debug").run("plan --json").success().log.contains("GET"));
    project.set("KYKU_LOG", "loud").run("plan").success().says("KYKU_LOG is \"loud\"");
}

#[test]
fn bodies_show_what_is_declared_and_not_what_only_a_reply_holds() {
    let fake = Fake::hetzner();
    let project =
        Project::new("lifecycle/secrets").envs(fake.env()).envs([("CANARY", "a-logged-canary")]);
    let log = project.run("apply --auto-approve -vv").success().log;
    for text in [
        r#"body sent {"#,
        r#""ip_range":"10."#,
        r#""user_data":"[encrypted]""#,
        r#""root_password":"[encrypted]""#,
    ] {
        assert!(log.contains(text), "{text}\n{log}");
    }
    let (_, token) = fake.env().into_iter().find(|(name, _)| *name == "HCLOUD_TOKEN").unwrap();
    project.assert_hidden(&token);
    project.assert_hidden("a-logged-canary");
}
