//! The aws provider, on two motos. OpenTofu takes seconds to start it, so the stages are few.

use std::path::Path;

use kyku_tests::services::{Moto, Terraform};
use serde_json::Value;
use snapbox::{assert_data_eq, file};

use super::pair::{Group, Pair, Site};

pub const GROUP: Group = Group {
    stack: "oracle/aws",
    configuration: include_str!("../../../../fixtures/oracle/aws.tf"),
    random:
        "create_date unique_id policy_id version_id secret_version.id
        default_network_acl_id default_route_table_id default_security_group_id main_route_table_id",
    chosen_ids: "vpc subnet routes web unmanaged emptied secret",
};

const INVENTORY: &str = r#"
ec2, iam, ssm, sns = map(client, ["ec2", "iam", "ssm", "sns"])
tables, secrets = client("dynamodb"), client("secretsmanager")
ours = [{"Name": "tag:project", "Values": ["oracle"]}]
def pick(items, *keys):
    return [{key: item.get(key) for key in keys} for item in items]
def inline(role):
    names = iam.list_role_policies(RoleName=role)["PolicyNames"]
    return [iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"] for name in names]
roles = iam.list_roles()["Roles"]
result = {
    "vpcs": pick(ec2.describe_vpcs(Filters=ours)["Vpcs"], "VpcId", "CidrBlock", "Tags"),
    "subnets": pick(ec2.describe_subnets(Filters=ours)["Subnets"], "SubnetId", "VpcId", "CidrBlock"),
    "routes": pick(ec2.describe_route_tables(Filters=ours)["RouteTables"], "VpcId", "Tags"),
    "groups": pick(ec2.describe_security_groups(Filters=ours)["SecurityGroups"], "GroupId", "IpPermissions"),
    "tables": pick([tables.describe_table(TableName=it)["Table"] for it in tables.list_tables()["TableNames"]], "TableName", "KeySchema"),
    "logs": pick(client("logs").describe_log_groups()["logGroups"], "logGroupName", "retentionInDays"),
    "topics": [sns.get_topic_attributes(**it)["Attributes"]["DisplayName"] for it in sns.list_topics()["Topics"]],
    "roles": pick(roles, "RoleName", "Description", "AssumeRolePolicyDocument"),
    "inline": [inline(it["RoleName"]) for it in roles],
    "policies": [iam.get_policy_version(PolicyArn=it["Arn"], VersionId=it["DefaultVersionId"])["PolicyVersion"]["Document"] for it in iam.list_policies(Scope="Local")["Policies"]],
    "parameters": pick(ssm.get_parameters_by_path(Path="/app", WithDecryption=True)["Parameters"], "Name", "Value", "Version"),
    "secrets": [secrets.get_secret_value(SecretId=it["ARN"])["SecretString"] for it in secrets.list_secrets()["SecretList"]],
    "images": pick(client("ecr").describe_repositories()["repositories"], "repositoryName", "imageScanningConfiguration"),
}
"#;

const DRIFT: &str = r#"
ec2, logs = client("ec2"), client("logs")
web = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"][0]
ec2.authorize_security_group_ingress(GroupId=web["GroupId"], IpProtocol="tcp", FromPort=23, ToPort=23, CidrIp="10.9.0.0/16")
ec2.create_tags(Resources=[web["VpcId"]], Tags=[{"Key": "Name", "Value": "renamed"}])
client("ssm").delete_parameter(Name="/app/logs")
client("dynamodb").delete_table(TableName="orders")
logs.create_log_group(logGroupName="/legacy")
"#;

impl Site for Moto {
    fn variables(&self) -> Vec<(String, String)> {
        self.env()
    }

    fn inventory(&self, _: &Path) -> Value {
        self.boto(INVENTORY)
    }
}

#[test]
fn the_same_edits_give_the_same_actions_and_objects() {
    let start = || Moto::start_with(&[("MOTO_IAM_LOAD_MANAGED_POLICIES", "false")]);
    let terraform = Terraform::find();
    let ours = start();
    let theirs = start();
    let mut pair = Pair::new(terraform, GROUP, [ours, theirs]);
    pair.stage(1).apply("create");
    pair.stage(2).apply("edit in place");
    pair.stage(3).apply("edit what replaces");
    pair.stage(4).apply("remove arguments, reorder, and reformat JSON");

    pair.meddle(|moto, _| drop(moto.boto(DRIFT)));
    pair.stage(5)
        .import("aws_cloudwatch_log_group", "adopted", "/legacy")
        .apply("drift, import, and remove a resource");
    assert_data_eq!(pair.destroy(), file!["aws.txt"]);
}
