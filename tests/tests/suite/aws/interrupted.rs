//! Each change of several calls, killed after each of them.

use kyku_tests::conformance::Backend;
use kyku_tests::interrupted::Goal::{self, Destroyed, Stage};
use kyku_tests::interrupted::{converges_both_ways, kill_after};
use kyku_tests::services::account::Account;
use serde_json::json;

use super::networked;

const APPLY: &str = "apply --auto-approve";
const EDIT: [Goal; 2] = [Stage("base"), Stage("update")];
const SECRETS: &str = "[secretsmanager.get_secret_value(SecretId=it['ARN'])['SecretString'] for it in secretsmanager.list_secrets()['SecretList']]";
const POLICIES: &str = "[[it['PolicyName'] for it in iam.list_attached_role_policies(RoleName=role['RoleName'])['AttachedPolicies']] for role in iam.list_roles()['Roles']]
    + [len(it['Roles']) for it in iam.list_instance_profiles()['InstanceProfiles']]";

/// `look` is a Python expression for what the change changes.
fn converges(account: Account, stack: &str, goals: [Goal; 2], look: &str) {
    let mut project = account.project(stack).envs([("ACCOUNT", account.id())]);
    converges_both_ways(&mut project, &account, goals, |account| {
        account.look(&format!("({look})"))
    });
}

#[test]
fn a_restored_secret() {
    let account = Account::open();
    let mut project = account.project("aws/steps/secret");
    // Each time, the secret that is restored was another resource's, with another value.
    for call in ["RestoreSecret", "UpdateSecret", "TagResource"] {
        for (stage, values) in [("second", json!(["the canary of second"])), ("removed", json!([]))]
        {
            project.stage("first").apply();
            project.destroy();
            kill_after(project.stage("second"), &account, APPLY, move |it| it == call).unwrap();
            project.stage(stage).converge();
            assert_eq!(account.look(SECRETS), values, "{stage}, after {call}");
            project.destroy();
        }
    }
}

#[test]
fn a_secret_that_was_restored_goes_with_destroy_though_it_is_no_longer_declared() {
    let account = Account::open();
    let mut project = account.project("aws/steps/secret");
    for is_killed in [true, false] {
        project.stage("first").apply();
        project.destroy();
        if is_killed {
            kill_after(&project, &account, APPLY, |call| call == "RestoreSecret").unwrap();
        } else {
            account.refuse("UpdateSecret", usize::MAX, 400, "AccessDeniedException");
            project.run(APPLY).failure().says("AccessDeniedException");
        }
        assert_ne!(account.look(SECRETS), json!([]));
        project.stage("removed").destroy();
        assert_eq!(account.look(SECRETS), json!([]), "killed: {is_killed}");
    }
}

#[test]
fn tags() {
    let look = "sorted(tag['Key'] for tag in ec2.describe_key_pairs()['KeyPairs'][0]['Tags'])";
    converges(Account::open(), "aws/ssh_key", EDIT, look);
}

#[test]
fn rules() {
    let look = "sorted(rule['FromPort'] for group in ec2.describe_security_groups()['SecurityGroups']
    for rule in group['IpPermissions'] if rule['IpRanges'] or rule['UserIdGroupPairs'] if 'FromPort' in rule)";
    converges(networked(), "aws/security_group", EDIT, look);
}

#[test]
fn attached_policies() {
    converges(Account::open(), "aws/identity", EDIT, POLICIES);
}

#[test]
fn the_delete_of_a_role_and_its_profile() {
    converges(Account::open(), "aws/identity", [Stage("base"), Destroyed], POLICIES);
}

#[test]
fn attached_volumes() {
    let look =
        "sorted(tag['Value'] for it in ec2.describe_volumes()['Volumes'] if it['Attachments']
    for tag in it.get('Tags', []) if tag['Key'] == 'Name')";
    converges(networked(), "aws/steps/volumes", EDIT, look);
}

#[test]
fn registered_targets() {
    let look = "sorted(it['Target']['Id'] for group in elbv2.describe_target_groups()['TargetGroups']
    for it in elbv2.describe_target_health(TargetGroupArn=group['TargetGroupArn'])['TargetHealthDescriptions']
    if it['TargetHealth']['State'] != 'draining')";
    converges(networked(), "aws/steps/targets", EDIT, look);
}

/// Whether the one bucket is blocked, and whether it has a policy.
fn access(account: &Account) -> serde_json::Value {
    account.boto(
        "name = s3.list_buckets()['Buckets'][0]['Name']
try: has_policy = bool(s3.get_bucket_policy(Bucket=name))
except s3.exceptions.ClientError: has_policy = False
result = [s3.get_public_access_block(Bucket=name)['PublicAccessBlockConfiguration']['RestrictPublicBuckets'], has_policy]",
    )
}

#[test]
fn a_bucket_that_is_closed() {
    let account = Account::open();
    let mut project = account.project("aws/steps/access").envs([("ACCOUNT", account.id())]);
    project.apply();
    converges_both_ways(&mut project, &account, EDIT, access);
}

#[test]
fn a_bucket_that_is_opened() {
    let account = Account::open();
    let mut project = account.project("aws/steps/access").envs([("ACCOUNT", account.id())]);
    converges_both_ways(&mut project, &account, [Stage("update"), Stage("base")], access);
}

#[test]
fn the_dns_settings_of_a_network() {
    let look =
        "[ec2.describe_vpc_attribute(VpcId=it['VpcId'], Attribute='e' + key[1:])[key]['Value']
    for it in ec2.describe_vpcs()['Vpcs'] for key in ['EnableDnsSupport', 'EnableDnsHostnames']]";
    converges(Account::open(), "aws/steps/dns_settings", EDIT, look);
}

#[test]
fn a_nat_gateway_and_its_route() {
    let account = Account::open();
    let routes = "sum('NatGatewayId' in route for it in ec2.describe_route_tables()['RouteTables'] for route in it['Routes'])";
    let look = |account: &Account| json!([account.live(), account.look(routes)]);
    converges_both_ways(&mut account.project("aws/vpc"), &account, EDIT, look);
}
