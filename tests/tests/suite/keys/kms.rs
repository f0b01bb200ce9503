//! A KMS key on moto as a holder, and holders of a state that is in a bucket.

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use kyku_tests::services::KeyTools;
use kyku_tests::services::account::{Account, Reply};

use super::{TOKEN, applied, holders, only, refused, token};

fn new_key(account: &Account) -> String {
    let arn = account.look("kms.create_key()['KeyMetadata']['Arn']");
    arn.as_str().unwrap().to_owned()
}

/// `local/team`, whose one holder is a KMS key.
fn held_by_kms() -> (Account, Project) {
    let account = Account::open();
    let mut project = applied().envs(account.env());
    project.run(&format!("keys add ci --aws-kms {}", new_key(&account))).success();
    project.unset("KYKU_PASSPHRASE").run("keys remove passphrase").success();
    account.calls();
    (account, project)
}

#[test]
fn it_applies_with_nothing_else_and_one_call() {
    let (account, mut project) = held_by_kms();
    project.stage("added").apply();
    let [call] = &account.calls()[..] else { panic!("one call") };
    let context = serde_json::json!({ "kyku:stack": "team", "kyku:environment": "default" });
    assert_eq!((&*call.action, &call.json()["EncryptionContext"]), ("Decrypt", &context));
    project.assert_settled();
    assert_eq!(token(&project), TOKEN);
    project.assert_hidden(TOKEN);
}

#[test]
fn the_aws_provider_brings_it_along() {
    let account = Account::open();
    let mut project = Project::example("aws-web").envs(account.env());
    project.unset("KYKU_PASSPHRASE");
    project.run(&format!("keys add ci --aws-kms={}", new_key(&account))).success();
    project.feed("secret set token", TOKEN).success();
    assert_eq!(token(&project), TOKEN);
}

#[test]
fn denied_or_unreachable_it_stops_all_but_a_plan() {
    let (account, mut project) = held_by_kms();
    let add = format!("keys add second --aws-kms {}", new_key(&account));
    account.refuse("Encrypt", 1, 400, "AccessDeniedException");
    refused(&project, &add, "allow kms:Encrypt");
    account.refuse("Decrypt", usize::MAX, 400, "AccessDeniedException");
    refused(&project, "apply --auto-approve", "allow kms:Decrypt").says("`ci` (aws-kms)");
    project.run("plan").success().says("secrets stay closed").says("not compared");
    for body in ["{}", "not JSON", r#"{"Plaintext":"AAAA"}"#] {
        account.intercept(move |_, _| Reply::new(200, body));
        refused(&project, "secret set token", "`ci`");
    }
    account.pass_through();
    refused(&project, "keys add second --aws-kms alias/state", "not the ARN of a KMS key");

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    project.set("AWS_ENDPOINT_URL", format!("http://{closed}"));
    refused(&project, "apply --auto-approve", "AWS_ENDPOINT_URL");
    project.unset("AWS_ACCESS_KEY_ID").unset("AWS_SECRET_ACCESS_KEY");
    project.run("plan").success().never_says("warning");
    refused(&project, "apply --auto-approve", "needs the state's key");
}

#[test]
fn a_wrap_opens_only_for_its_own_environment() {
    let (_account, project) = held_by_kms();
    let copy = project.state().unwrap().replace("\"default\"", "\"dev\"");
    std::fs::write(project.path(".kyku/state.dev.json"), copy).unwrap();
    refused(&project, "secret get token --env dev", "made for another stack or environment");
}

#[test]
fn an_ssh_key_and_a_kms_key_share_a_state_in_a_bucket() {
    let account = Account::open();
    let tools = KeyTools::find();
    let bucket = format!("holders-{}", account.id());
    account.boto(&format!("s3.create_bucket(Bucket='{bucket}')"));
    let mut project = account.project("local/team");
    project.set("KYKU_STATE_DIR", format!("s3://{bucket}/team"));
    tools.ssh_key(&project.path("laptop"), &[]);
    only(&mut project, "laptop").run("keys add laptop --ssh laptop.pub").success();
    project.run("keys copy --from default --env prod").success();
    project.run(&format!("keys add ci --aws-kms {} --all-envs", new_key(&account))).success();
    project.feed("secret set token", TOKEN).success();
    account.calls();
    project.converge();
    assert!(account.calls().iter().all(|call| call.service != "kms"));

    project.unset("KYKU_IDENTITY").stage("added").converge();
    project.run("keys remove laptop --all-envs").success();
    assert_eq!(holders(&project, "--all-envs"), ["ci", "ci"]);
    let left = account
        .look(&format!("[it['Key'] for it in s3.list_objects_v2(Bucket='{bucket}')['Contents']]"));
    assert!(!left.to_string().contains("backup"), "{left}");
    assert_eq!(token(&project), TOKEN);
}
