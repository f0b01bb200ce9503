//! Where credentials and endpoints come from.

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;

fn endpoint(account: &Account) -> String {
    account.env().into_iter().find(|(name, _)| name == "AWS_ENDPOINT_URL").unwrap().1
}

/// A stack whose state is in a bucket of the account.
fn with_bucket(account: &Account) -> Project {
    let bucket = format!("state-{}", account.id());
    account.boto(&format!("s3.create_bucket(Bucket={bucket:?})"));
    let mut project = account.project("aws/real");
    project.set("KYKU_STATE_DIR", format!("s3://{bucket}/app")).stage("key");
    project
}

#[test]
fn a_service_can_have_an_endpoint_of_its_own() {
    let ours = Account::open();
    let theirs = Account::open();
    let mut project = ours.project("aws/real");
    project.set("AWS_ENDPOINT_URL_SECRETS_MANAGER", endpoint(&theirs)).stage("key").converge();
    assert!(ours.calls().iter().all(|call| call.service != "secretsmanager"));
    let calls = theirs.calls();
    assert!(!calls.is_empty() && calls.iter().all(|call| call.service == "secretsmanager"));
}

#[test]
fn state_in_s3_is_reached_with_the_providers_profile() {
    let account = Account::open();
    let mut project = with_bucket(&account);
    let keys =
        r#"{"Version": 1, "AccessKeyId": "from-the-profile", "SecretAccessKey": "dummy-secret"}"#;
    let config = format!(
        "[profile work]\r\nregion = us-east-1\r\nendpoint_url = {}\r\ncredential_process = /bin/echo '{keys}'\r\n",
        endpoint(&account)
    );
    let file = project.path("aws-config");
    std::fs::write(&file, config).unwrap();
    for name in [
        "ACCESS_KEY_ID",
        "SECRET_ACCESS_KEY",
        "SESSION_TOKEN",
        "REGION",
        "DEFAULT_REGION",
        "ENDPOINT_URL",
    ] {
        project.unset(&format!("AWS_{name}"));
    }
    project.set("AWS_CONFIG_FILE", file.to_str().unwrap());
    project.run("plan").failure().says("no AWS credentials");

    project.set("AWS_PROFILE", "work").converge();
    let calls = account.calls();
    assert!(calls.iter().any(|call| call.action.ends_with("/app/state.json") && call.mutates()));
    assert!(calls.iter().all(|call| call.access_key == "from-the-profile"));
}

#[test]
fn state_is_rewritten_and_unlocked_where_a_quoted_tag_is_refused() {
    let account = Account::open();
    account.intercept(|call, moto| {
        if call.if_match.starts_with('"') {
            call.refusal(412, "PreconditionFailed", "")
        } else {
            moto()
        }
    });
    let project = with_bucket(&account);
    project.converge();
    project.destroy();
    assert!(account.calls().iter().any(|call| call.if_match.starts_with('"')));
}

#[test]
fn a_custom_resource_has_the_providers_region_even_once_it_is_not_declared() {
    let account = Account::open();
    let mut project = account.project("aws/custom");
    project.converge();
    project.stage("removed").converge();
    let calls = account.calls();
    assert_eq!(super::changes(&calls), ["CreateVolume", "DeleteVolume"]);
    assert!(calls.iter().all(|call| call.region == "eu-west-1"));
}
