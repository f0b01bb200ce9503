//! What AWS is asked before a plan deletes anything.

use kyku_tests::services::account::Account;

use super::{changes, networked};

const APPLY: &str = "apply --auto-approve";

#[test]
fn a_typo_or_a_taken_name_is_refused_before_anything_is_deleted() {
    let account = Account::with_managed_policies();
    let mut project = account.project("aws/estate");
    project.apply();
    account.boto(
        "secretsmanager.create_secret(Name='theirs', SecretString='x')
secretsmanager.create_secret(Name='binned', SecretString='x')
secretsmanager.delete_secret(SecretId='binned')
document = {'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': '*', 'Resource': '*'}]}
iam.create_policy(PolicyName='theirs', Path='/elsewhere/', PolicyDocument=json.dumps(document))
rds.create_db_instance(DBInstanceIdentifier='theirs', DBInstanceClass='db.t4g.small', Engine='postgres', AllocatedStorage=20, MasterUsername='x', MasterUserPassword='12345678')
eks.create_cluster(name='theirs', roleArn='arn:aws:iam::111111111111:role/x', resourcesVpcConfig={})",
    );
    account.calls();

    project.stage("trimmed");
    for (variable, value, words) in [
        ("SIZE", "t3.smal", "has no instance type `t3.smal`"),
        ("SIZE", "t4g.small", "has no image `ubuntu-24.04`"),
        ("IMAGE", "ami-0000000000000dead", "has no image `ami-0000000000000dead`"),
        ("REGION", "eu-centrl-1", "has no region eu-centrl-1"),
        ("DB_SIZE", "db.t4g.smal", "RDS has no class `db.t4g.smal`"),
        ("DB_VERSION", "61", "RDS has no postgres 61"),
        ("NODE_SIZE", "t3.smal", "has no instance type `t3.smal`"),
        ("SECRET", "binned", "awaits deletion"),
        ("SECRET", "theirs", "exists already"),
        ("ROLE", "theirs", "exists already"),
        ("DB", "theirs", "exists already"),
        ("CLUSTER", "theirs", "exists already"),
    ] {
        project.set(variable, value).run(APPLY).failure().says(words);
        assert_eq!(changes(&account.calls()), [""; 0], "{variable}={value}");
        project.unset(variable);
    }
    project.set("CLUSTER", "renamed").set("CLUSTER_VERSION", "1.99");
    project.run(APPLY).failure().says("EKS does not offer Kubernetes 1.99");
    assert_eq!(changes(&account.calls()), [""; 0]);

    project.set("CLUSTER_VERSION", "1.34").set("SIZE", "large").set("REGION", "eu-west");
    let plan = project.set("DB_SIZE", "large").set("DB_VERSION", "17").plan();
    assert!(!plan.warnings.iter().any(|it| it.message.contains("check")), "{plan:#?}");
}

#[test]
fn a_size_that_the_zone_lacks_is_refused() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.apply();
    account.intercept(|call, moto| match call.action.as_str() {
        "DescribeInstanceTypeOfferings" => moto().replace("item>", "other>"),
        _ => moto(),
    });
    account.calls();
    project.stage("larger").run(APPLY).failure().says("us-east-1a does not offer t3.large");
    assert_eq!(changes(&account.calls()), [""; 0]);
}

#[test]
fn without_permission_to_ask_the_plan_warns_and_goes_on() {
    let account = networked();
    let mut project = account.project("aws/server_keys");
    project.apply();
    account.refuse("DescribeInstanceTypeOfferings", usize::MAX, 403, "UnauthorizedOperation");
    project.stage("larger").run(APPLY).success().says("UnauthorizedOperation");
    project.assert_settled();
}

#[test]
fn a_name_that_cannot_be_looked_for_is_a_warning() {
    let account = Account::open();
    let mut project = account.project("aws/managed_secret");
    project.apply();
    // The first read of the new name is that of the check for a deleted secret.
    let mut reads = 0;
    account.intercept(move |call, moto| {
        reads += usize::from(call.body.contains("\"other\""));
        if reads < 2 { moto() } else { call.refusal(400, "AccessDeniedException", "not this name") }
    });
    project.stage("replace").run("plan").success().says("not this name");
}
