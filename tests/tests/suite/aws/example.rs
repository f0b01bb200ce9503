//! `examples/aws-web`, from the first plan to an empty account.

use std::collections::BTreeMap;

use kyku_tests::conformance::Backend;
use kyku_tests::project::Project;
use kyku_tests::services::account::{Account, Call};
use serde_json::json;

use super::{changes, named, the};

#[test]
fn the_example_is_applied_edited_and_destroyed() {
    let account = Account::open();
    let empty = account.live();
    let mut project = account.project("examples/aws-web");
    project.apply();
    let calls = account.calls();
    creates_carry_their_mark(&calls);
    let password = the(&calls, "CreateDBInstance").params["MasterUserPassword"].clone();
    is_wired_up(&account, &project, &password);

    project.assert_settled();
    a_plan_lists_and_changes_nothing(&account.calls());

    let edited = project.stage("grown").converge();
    assert_eq!(
        edited.actions(),
        [("balancer", "update"), ("db", "update"), ("db-url", "update"), ("web-2", "create")]
    );
    let rotated = the(&account.calls(), "ModifyDBInstance").params["MasterUserPassword"].clone();
    assert_ne!(rotated, password);
    assert!(stored_url(&account).contains(&rotated));
    let group = account.look("elbv2.describe_target_groups()['TargetGroups'][0]");
    assert_eq!(group["HealthCheckPath"], "/ready");
    let targets =
        format!("elbv2.describe_target_health(TargetGroupArn={})", group["TargetGroupArn"]);
    assert_eq!(account.look(&format!("len({targets}['TargetHealthDescriptions'])")), 3);

    project.destroy();
    deletes_come_in_an_order_that_aws_takes(&account.calls());
    assert_eq!(account.live(), empty);
    project.assert_hidden(&password);
    project.assert_hidden(&rotated);
    project.assert_hidden("dummy-secret-key");
}

#[test]
fn the_example_is_planned_and_rehearsed_with_no_account() {
    let project = Project::example("aws-web").envs([("AWS_ENDPOINT_URL", "http://127.0.0.1:9")]);
    assert_eq!(project.plan().summary.create, 13);
    project.run("apply --sandbox --auto-approve").success();
    project.run("plan --sandbox").success().says("No changes (simulated)");
}

fn stored_url(account: &Account) -> String {
    let url = account.look("secretsmanager.get_secret_value(SecretId='db-url')['SecretString']");
    url.as_str().unwrap().to_owned()
}

fn creates_carry_their_mark(calls: &[Call]) {
    let makes_an_object = |call: &&Call| {
        let starts = ["Create", "Run", "Allocate", "Request"];
        starts.iter().any(|start| call.action.starts_with(start)) && call.action != "CreateRoute"
    };
    for call in calls.iter().filter(makes_an_object) {
        assert!(call.body.contains("kyku-op"), "{call:?}");
    }
    for action in ["RunInstances", "CreateRouteTable", "CreateNatGateway"] {
        let call = named(calls, action)[0];
        let token = &call.params["ClientToken"];
        assert_eq!(call.params.values().filter(|value| *value == token).count(), 2, "{call:?}");
    }
}

fn is_wired_up(account: &Account, project: &Project, password: &str) {
    let db = account.look("rds.describe_db_instances()['DBInstances'][0]");
    assert_eq!([&db["StorageEncrypted"], &db["PubliclyAccessible"]], [true, false]);
    let host = db["Endpoint"]["Address"].as_str().unwrap();
    let url = format!("postgres://kyku:{password}@{host}:5432/app");
    assert_eq!(stored_url(account), url);
    assert_eq!(project.outputs()["database_url"], url);

    let seen = account.boto(
        "servers = [group['Instances'][0] for group in ec2.describe_instances()['Reservations']]
def way_out(server):
    inside = [{'Name': 'association.subnet-id', 'Values': [server['SubnetId']]}]
    routes = ec2.describe_route_tables(Filters=inside)['RouteTables'][0]['Routes']
    return [route['NatGatewayId'][:3] for route in routes if 'NatGatewayId' in route]
balancer = elbv2.describe_load_balancers()['LoadBalancers'][0]
listeners = elbv2.describe_listeners(LoadBalancerArn=balancer['LoadBalancerArn'])['Listeners']
zone = route53.list_hosted_zones()['HostedZones'][0]['Id']
records = route53.list_resource_record_sets(HostedZoneId=zone)['ResourceRecordSets']
result = {
    'zones': sorted(it['Placement']['AvailabilityZone'] for it in servers),
    'servers': [[way_out(it), it.get('PublicIpAddress'), it['MetadataOptions']['HttpTokens']] for it in servers],
    'listeners': sorted([it['Port'], it['Protocol'], it['DefaultActions'][0]['Type']] for it in listeners),
    'alias': [it['AliasTarget']['DNSName'] == balancer['DNSName'] for it in records if it['Type'] == 'A'],
    'policies': [it['PolicyName'] for it in iam.list_attached_role_policies(RoleName='app-identity')['AttachedPolicies']],
}",
    );
    let expected = json!({
        "zones": ["us-east-1a", "us-east-1b"],
        "servers": [[["nat"], null, "required"], [["nat"], null, "required"]],
        "listeners": [[80, "HTTP", "redirect"], [443, "HTTPS", "forward"]],
        "alias": [true],
        "policies": ["app-access"],
    });
    assert_eq!(seen, expected);
}

fn a_plan_lists_and_changes_nothing(calls: &[Call]) {
    assert_eq!(changes(calls), [""; 0]);
    let mut counts = BTreeMap::new();
    calls.iter().for_each(|call| *counts.entry(call.action.as_str()).or_insert(0) += 1);
    assert_eq!([counts["DescribeSubnets"], counts["DescribeRouteTables"]], [1, 1], "{counts:#?}");
}

/// moto deletes much that is still in use, so success alone would prove nothing.
fn deletes_come_in_an_order_that_aws_takes(calls: &[Call]) {
    let order = changes(calls);
    for (first, then) in [
        ("DeleteListener", "DeleteTargetGroup"),
        ("DeleteListener", "DeleteCertificate"),
        ("DeleteLoadBalancer", "DetachInternetGateway"),
        ("DeleteDBInstance", "DeleteDBSubnetGroup"),
        ("DeleteNatGateway", "ReleaseAddress"),
        ("DeleteNatGateway", "DetachInternetGateway"),
        ("TerminateInstances", "DeleteInstanceProfile"),
        ("DetachRolePolicy", "DeletePolicy"),
        ("DeleteSecurityGroup", "DeleteVpc"),
    ] {
        let last = order.iter().rposition(|action| *action == first).expect(first);
        let next = order.iter().position(|action| *action == then).expect(then);
        assert!(last < next, "{first} must come before {then}: {order:?}");
    }
}
