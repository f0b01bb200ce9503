//! `examples/aws-serverless`, from the first plan to an empty account.

use std::collections::BTreeMap;
use std::fs;

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use kyku_tests::services::Terraform;
use kyku_tests::services::account::{Account, Call};
use serde_json::{Value, json};

const STACK: &str = "examples/aws-serverless";
/// In the crate's folder, which is not the one that the commands are run in.
const ZIP: &str = "crate/target/notes-default.zip";

#[test]
fn the_example_is_applied_edited_and_destroyed() {
    let terraform = Terraform::find();
    let account = Account::with_managed_policies();
    let empty = live(&account);
    let mut project = terraform.project(STACK).envs(account.env()).flags("--state-dir state");
    let folder = project.path("crate");
    fs::create_dir(&folder).unwrap();
    project.set("CARGO_MANIFEST_DIR", folder.display().to_string());

    project.converge();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "the crate gains only its `target`");
    let state = fs::read_to_string(project.path("state/state.json")).unwrap();
    assert!(!state.contains(folder.to_str().unwrap()), "state holds a path of this machine");
    let outputs = project.outputs();
    is_wired_up(&account, &outputs);
    assert_eq!(
        answers(&account, &project),
        json!([[404, "no such note"], [204, ""], [200, "tea"]])
    );

    let edited = project.stage("edited").converge();
    assert_eq!(edited.actions(), [("function", "update"), ("logs", "update")]);
    assert_eq!(answers(&account, &project)[0], json!([404, "nothing is noted there"]));
    assert_eq!(account.look("lambda_.list_functions()['Functions'][0]['MemorySize']"), 512);
    assert_eq!(account.look("logs.describe_log_groups()['logGroups'][0]['retentionInDays']"), 90);

    account.calls();
    project.destroy();
    deletes_come_in_an_order_that_aws_takes(&account.calls(), &outputs["subnet_ids"]);
    assert_eq!(live(&account), empty);
    project.assert_hidden("dummy-secret-key");
}

#[test]
fn the_example_is_rehearsed_with_no_account_and_no_binary() {
    let mut project = Project::new(STACK).envs([("AWS_ENDPOINT_URL", "http://127.0.0.1:9")]);
    project.set("KYKU_PROVIDER_MIRROR", project.path("absent").display().to_string());
    project.run("apply --sandbox --auto-approve").success();
    project.run("plan --sandbox").success().says("No changes (simulated)");
}

/// How many objects of each sort the account has, with the sorts that only this example makes.
fn live(account: &Account) -> BTreeMap<String, usize> {
    let more = account.boto(
        "found = {
    'apis': apigatewayv2.get_apis()['Items'],
    'endpoints': [it for it in ec2.describe_vpc_endpoints()['VpcEndpoints'] if it['State'] != 'deleted'],
    'functions': lambda_.list_functions()['Functions'],
    'log_groups': logs.describe_log_groups()['logGroups'],
    'tables': dynamodb.list_tables()['TableNames'],
}
result = {sort: len(objects) for sort, objects in found.items()}",
    );
    let mut live: BTreeMap<_, _> = serde_json::from_value(more).unwrap();
    live.extend(account.live());
    live
}

fn is_wired_up(account: &Account, outputs: &Value) {
    let seen = account.boto(include_str!("serverless/wiring.py"));
    let table = format!("arn:aws:dynamodb:us-east-1:{}:table/notes-default", account.id());
    let actions = ["dynamodb:GetItem", "dynamodb:PutItem"];
    let mut subnets: Vec<String> = serde_json::from_value(outputs["subnet_ids"].clone()).unwrap();
    subnets.sort();
    let expected = json!({
        "subnets": subnets,
        "groups": [outputs["security_group_id"]],
        "table": [outputs["table"], "PAY_PER_REQUEST", "ENABLED"],
        "role_allows": [[actions, table]],
        "role_has": ["AWSLambdaVPCAccessExecutionRole"],
        "endpoint_allows": [[actions, table]],
        "endpoint_serves": subnets,
        "default_routes": [],
        "routes": [["GET /notes/{id}", "AWS_IAM", true], ["PUT /notes/{id}", "AWS_IAM", true]],
        "callers": [["apigateway.amazonaws.com", true]],
        "stages": [["$default", true]],
        "logs": [["/aws/lambda/notes-default", 30]],
        "url": outputs["url"],
    });
    assert_eq!(subnets.len(), 3);
    assert_eq!(seen, expected);
}

/// What the deployed code answers to a read, a write and a read of a new note. moto would need
/// Docker to run it, so boto3's own Python does.
fn answers(account: &Account, project: &Project) -> Value {
    let zip = json!(project.path(ZIP));
    account.boto(&format!("zip_path = {zip}\n{}", include_str!("serverless/answers.py")))
}

/// moto deletes much that is still in use, so success alone would prove nothing.
fn deletes_come_in_an_order_that_aws_takes(calls: &[Call], subnets: &Value) {
    const FUNCTION: &str = "DELETE /2015-03-31/functions/notes-default";
    // Nothing is in the public subnets, so they may go at any time.
    let is_private = |id: &String| subnets.as_array().unwrap().contains(&json!(id));
    let matters = |call: &&Call| call.params.get("SubnetId").is_none_or(is_private);
    let order: Vec<_> = calls.iter().filter(matters).map(|call| call.action.as_str()).collect();
    for (first, then) in [
        (FUNCTION, "DeleteLogGroup"),
        (FUNCTION, "DeleteSubnet"),
        (FUNCTION, "DeleteSecurityGroup"),
        ("DeleteSecurityGroup", "DetachRolePolicy"),
        ("DetachRolePolicy", "DeleteRole"),
        ("DeleteVpcEndpoints", "DeleteVpc"),
    ] {
        let last = order.iter().rposition(|action| *action == first).expect(first);
        let next = order.iter().position(|action| *action == then).expect(then);
        assert!(last < next, "{first} must come before {then}: {order:?}");
    }
}
