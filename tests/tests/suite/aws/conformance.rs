//! The conformance suite, over all that AWS offers.

use kyku_aws::Aws;
use kyku_tests::conformance::{Case, Step};
use kyku_tests::services::account::Account;

use super::{networked, with_network};

/// The case whose subject drifts by this Python, in which `id` is its provider id.
fn case(stack: &'static str, tamper: &'static str) -> Case<Account> {
    Case::new(stack).drift(move |account: &Account, id| {
        account.boto(&format!("id = {id:?}\n{tamper}"));
    })
}

fn vpc_case() -> Case<Account> {
    case("aws/vpc",
        "table = ec2.describe_route_tables(Filters=[{'Name': 'tag:Name', 'Values': ['subject-public-routes']}])
ec2.delete_route(RouteTableId=table['RouteTables'][0]['RouteTableId'], DestinationCidrBlock='0.0.0.0/0')")
}

fn vm_case() -> Case<Account> {
    case("aws/vm",
        "groups = ec2.describe_security_groups(Filters=[{'Name': 'group-name', 'Values': ['second']}])
ec2.modify_instance_attribute(InstanceId=id, Groups=[groups['SecurityGroups'][0]['GroupId']])")
}

fn volume_case() -> Case<Account> {
    case("aws/volume", "ec2.modify_volume(VolumeId=id, VolumeType='gp2')")
}

fn security_group_case() -> Case<Account> {
    case(
        "aws/security_group",
        "ec2.authorize_security_group_ingress(GroupId=id, IpProtocol='tcp', FromPort=1, ToPort=9, CidrIp='0.0.0.0/0')",
    )
}

fn ssh_key_case() -> Case<Account> {
    case("aws/ssh_key", "ec2.delete_key_pair(KeyName='subject')")
}

fn public_ip_case() -> Case<Account> {
    case("aws/public_ip", "ec2.delete_tags(Resources=[id], Tags=[{'Key': 'team'}])")
        .learns_later("the address takes the place of the one that the instance started with")
        .without(Step::Replace, "that takes another region, and an account is inspected in one")
}

kyku_tests::conformance! {
    provider: Aws::from_env();
    vpc("Vpc"): Account::open() => vpc_case();
    vm("Vm"): networked() => vm_case();
    volume("Volume"): networked() => volume_case();
    security_group("SecurityGroup"): networked() => security_group_case();
    ssh_key("SshKey"): Account::open() => ssh_key_case();
    public_ip("PublicIp"): Account::open() => public_ip_case();
    load_balancer("LoadBalancer"): networked() => case("aws/load_balancer",
        "group = elbv2.describe_target_groups()['TargetGroups'][0]['TargetGroupArn']
elbv2.modify_target_group(TargetGroupArn=group, HealthCheckPath='/elsewhere')");
    database("Database"): Account::open() => case("aws/database",
        "rds.modify_db_instance(DBInstanceIdentifier=id, BackupRetentionPeriod=1, ApplyImmediately=True)");
    dns_zone("DnsZone"): Account::open() => case("aws/dns_zone",
        "route53.change_tags_for_resource(ResourceType='hostedzone', ResourceId=id, RemoveTagKeys=['team'])");
    dns_record("DnsRecord"): Account::open() => case("aws/dns_record",
        "record = {'Name': 'www.example.com', 'Type': 'A', 'TTL': 5, 'ResourceRecords': [{'Value': '192.0.2.9'}]}
change = {'Action': 'UPSERT', 'ResourceRecordSet': record}
route53.change_resource_record_sets(HostedZoneId=id.split('/')[0], ChangeBatch={'Changes': [change]})");
    kubernetes_cluster("KubernetesCluster"): with_network(Account::with_managed_policies()) =>
        case("aws/kubernetes_cluster", "eks.delete_nodegroup(clusterName=id, nodegroupName='main')");
    bucket("Bucket"): Account::open() => case("aws/bucket", "s3.delete_bucket_policy(Bucket=id)");
    managed_secret("ManagedSecret"): Account::open() => case("aws/managed_secret", "secretsmanager.delete_secret(SecretId=id)");
    identity("Identity"): Account::open() => case("aws/identity",
        "policy = iam.list_attached_role_policies(RoleName=id)['AttachedPolicies'][0]
iam.detach_role_policy(RoleName=id, PolicyArn=policy['PolicyArn'])");
    role("Role"): Account::open() => case("aws/role",
        "document = {'Version': '2012-10-17', 'Statement': [{'Effect': 'Allow', 'Action': '*', 'Resource': '*'}]}
iam.create_policy_version(PolicyArn=id, PolicyDocument=json.dumps(document), SetAsDefault=True)");
}

/// EC2's cases again, with its SDK making the requests.
mod through_the_sdk {
    use super::*;

    #[test]
    fn vpc() {
        let account = Account::open();
        vpc_case().env("EC2_SDK", "on").run(&account, "Vpc");
    }

    #[test]
    fn vm() {
        let account = networked();
        vm_case().env("EC2_SDK", "on").run(&account, "Vm");
    }

    #[test]
    fn volume() {
        let account = networked();
        volume_case().env("EC2_SDK", "on").run(&account, "Volume");
    }

    #[test]
    fn security_group() {
        let account = networked();
        security_group_case().env("EC2_SDK", "on").run(&account, "SecurityGroup");
    }

    #[test]
    fn ssh_key() {
        let account = Account::open();
        ssh_key_case().env("EC2_SDK", "on").run(&account, "SshKey");
    }

    #[test]
    fn public_ip() {
        let account = Account::open();
        public_ip_case().env("EC2_SDK", "on").run(&account, "PublicIp");
    }
}
