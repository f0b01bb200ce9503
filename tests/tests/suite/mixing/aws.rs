//! Outputs and lookups on AWS, beside what boto3 sees.

use kyku_tests::conformance::Backend;
use kyku_tests::services::account::Account;
use serde_json::json;

use super::shared::{looks_up_by_outputs, outputs_over_older_state};

#[test]
fn it_looks_up_by_outputs() {
    let account = Account::open();
    let before = account.live();
    let mut project = account.project("mixing/aws/lookups");
    looks_up_by_outputs(project.set("CLOUD", "aws"));
    let (group, outputs) = (project.provider_id("group"), project.outputs());
    assert_eq!(outputs["group"], group);
    assert_eq!(outputs["zones"], json!(["us-east-1a", "us-east-1b", "us-east-1c"]));
    let server = account.look("ec2.describe_instances()['Reservations'][0]['Instances'][0]");
    assert_eq!(server["SecurityGroups"][0]["GroupId"], group);
    assert_eq!(server["VpcId"], project.provider_id("network"));
    let behind = account.look(&format!(
        "ec2.describe_security_groups(GroupIds=[{:?}])['SecurityGroups'][0]['IpPermissions'][0]",
        project.provider_id("behind")
    ));
    assert_eq!(behind["UserIdGroupPairs"][0]["GroupId"], group);
    project.destroy();
    assert_eq!(account.live(), before);
}

#[test]
fn it_gives_what_boto3_sees() {
    let account = Account::with_managed_policies();
    let mut project = account.project("mixing/aws/outputs");
    let outputs =
        outputs_over_older_state(project.set("CLOUD", "aws"), &[("cluster", "oidc_issuer")]);
    let seen = account.boto(
        "db = rds.describe_db_instances()['DBInstances'][0]
cluster = eks.describe_cluster(name=eks.list_clusters()['clusters'][0])['cluster']
node_role = eks.describe_nodegroup(clusterName=cluster['name'], nodegroupName='main')['nodegroup']['nodeRole']
balancer = elbv2.describe_load_balancers()['LoadBalancers'][0]
listener = elbv2.describe_listeners(LoadBalancerArn=balancer['LoadBalancerArn'])['Listeners'][0]
profile = iam.list_instance_profiles()['InstanceProfiles'][0]
def table(name):
    return ec2.describe_route_tables(Filters=[{'Name': 'tag:Name', 'Values': [name]}])['RouteTables'][0]['RouteTableId']
result = {
    'network.availability_zones': sorted(zone['ZoneName'] for zone in balancer['AvailabilityZones']),
    'network.public_route_table_id': table('network-public-routes'),
    'network.private_route_table_id': table('network-private-routes'),
    'db.name': db['DBInstanceIdentifier'],
    'db.database': db['DBName'],
    'db.security_group_id': db['VpcSecurityGroups'][0]['VpcSecurityGroupId'],
    'cluster.name': cluster['name'],
    'cluster.node_role_arn': node_role,
    'cluster.node_role_name': node_role.split('/')[-1],
    'issuer': cluster['identity']['oidc']['issuer'],
    'pair.name': ec2.describe_key_pairs()['KeyPairs'][0]['KeyName'],
    'zone.domain': route53.list_hosted_zones()['HostedZones'][0]['Name'].rstrip('.'),
    'settings.name': secretsmanager.list_secrets()['SecretList'][0]['Name'],
    'identity.name': profile['Roles'][0]['RoleName'],
    'identity.instance_profile_name': profile['InstanceProfileName'],
    'balancer.zone_id': balancer['CanonicalHostedZoneId'],
    'balancer.security_group_ids': balancer['SecurityGroups'],
    'listener': listener['ListenerArn'],
    'targets': listener['DefaultActions'][0]['TargetGroupArn'],
}",
    );
    for (name, value) in seen.as_object().unwrap() {
        assert_eq!(outputs[name], *value, "{name}");
    }

    project.stage("wider").run("plan").success().never_says(seen["listener"].as_str().unwrap());
    project.stage("closed").run("validate").failure().says("has no output `listener_arn(443)`");
}
