//! Types of AWS that moto makes at once. A bucket is left out: its tags are read from a host that
//! has the account's id before the endpoint's name, which is no loopback address.

use kyku::prelude::*;
use kyku_terraform::configure;

use crate::stacks::terraform::providers::aws::*;

const TRUST: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"lambda.amazonaws.com"}}]}"#;
const TRUST_REFORMATTED: &str = r#"{
  "Statement": [{ "Principal": { "Service": ["lambda.amazonaws.com"] }, "Action": ["sts:AssumeRole"], "Effect": "Allow" }],
  "Version": "2012-10-17"
}"#;

pub fn declare(stack: &Stack, stage: u32) -> Result<()> {
    let cloud = stack.provider(configure!(AwsProvider {
        region: "us-east-1",
        default_tags: [{ tags: { project: "oracle" } }],
    }));
    network(&cloud, stage);
    infra! { cloud =>
        let caller = resource DataAwsCallerIdentity { id: "caller" };
        let table = resource AwsDynamodbTable {
            id: "table",
            name: "orders",
            billing_mode: "PAY_PER_REQUEST",
            hash_key: "customer",
            range_key: "placed",
            attribute: [
                { name: if stage < 4 { "customer" } else { "placed" }, type: "S" },
                { name: if stage < 4 { "placed" } else { "customer" }, type: "S" },
            ],
            point_in_time_recovery: { enabled: stage >= 2 },
        };
        let logs = resource AwsCloudwatchLogGroup {
            id: "logs",
            name: if stage < 3 { "/app/first" } else { "/app/second" },
            retention_in_days: (stage < 4).then_some(if stage < 2 { 7 } else { 14 }),
            create_before_destroy: true,
        };
        let topic = resource AwsSnsTopic {
            id: "topic",
            name: interpolate!("events-{caller.account_id}"),
            display_name: if stage < 2 { "Events" } else { "All events" },
            tags: { tier: if stage < 2 { "hot" } else { "cold" }, owner: format!("team-{stage}") },
            ignore_changes: ["tags[\"owner\"]"],
        };
        let role = resource AwsIamRole {
            id: "role",
            name: "worker",
            description: (stage < 4).then_some("Does the work"),
            assume_role_policy: if stage < 4 { TRUST } else { TRUST_REFORMATTED },
        };
        resource AwsIamRolePolicy {
            id: "inline",
            name: "access",
            role: &role.provider_id,
            policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [
                    { "Effect": "Allow", "Action": "dynamodb:GetItem", "Resource": &table.arn },
                    { "Effect": "Allow", "Action": "logs:PutLogEvents", "Resource": &logs.arn },
                ],
            }),
        };
        // It is read in the apply whenever the table or the topic changes.
        let document = resource DataAwsIamPolicyDocument {
            id: "document",
            statement: [
                { actions: ["dynamodb:Query", "dynamodb:Scan"], resources: [&table.arn] },
                { actions: ["sns:Publish"], resources: [&topic.arn] },
            ],
        };
        resource AwsIamPolicy { id: "policy", name: "reader", policy: &document.json };
        resource AwsSsmParameter {
            id: "parameter",
            name: "/app/logs",
            type: "String",
            insecure_value: &logs.name,
        };
        resource AwsSsmParameter {
            id: "write_only",
            name: "/app/token",
            type: "SecureString",
            value_wo: format!("token-of-stage-{stage}"),
            value_wo_version: if stage < 3 { 1 } else { 2 },
        };
        let secret = resource AwsSecretsmanagerSecret { id: "secret", name: "login", recovery_window_in_days: 0 };
        resource AwsSecretsmanagerSecretVersion {
            id: "secret_version",
            secret_id: &secret.provider_id,
            secret_string: if stage < 3 { "first-password" } else { "second-password" },
        };
        if stage < 5 {
            resource AwsEcrRepository {
                id: "images",
                name: "images",
                image_scanning_configuration: { scan_on_push: stage >= 2 },
            };
        } else {
            resource AwsCloudwatchLogGroup { id: "adopted", name: "/legacy", retention_in_days: 30 };
        }
    }
    Ok(())
}

fn network(cloud: &Scope<AwsProvider>, stage: u32) {
    infra! { cloud =>
        let vpc = resource AwsVpc {
            id: "vpc",
            cidr_block: "10.0.0.0/16",
            tags: { Name: if stage < 2 { "first" } else { "second" } },
        };
        let subnet = resource AwsSubnet {
            id: "subnet",
            vpc_id: &vpc.provider_id,
            availability_zone: "us-east-1a",
            cidr_block: if stage < 3 { "10.0.1.0/24" } else { "10.0.2.0/24" },
        };
        resource AwsRouteTable { id: "routes", vpc_id: &vpc.provider_id, tags: { subnet: &subnet.provider_id } };
        let ports = match stage {
            ..2 => [80, 443],
            2..4 => [8080, 443],
            _ => [443, 8080],
        };
        resource AwsSecurityGroup {
            id: "web",
            name: "web",
            vpc_id: &vpc.provider_id,
            ingress: [
                { protocol: "tcp", from_port: ports[0], to_port: ports[0], cidr_blocks: ["10.0.0.0/8"] },
                { protocol: "tcp", from_port: ports[1], to_port: ports[1], cidr_blocks: ["10.0.0.0/8"] },
            ],
        };
        if stage < 4 {
            for name in ["unmanaged", "emptied"] {
                resource AwsSecurityGroup {
                    id: name,
                    name: name,
                    vpc_id: &vpc.provider_id,
                    ingress: [{ protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: [&subnet.cidr_block] }],
                };
            }
        } else {
            resource AwsSecurityGroup { id: "unmanaged", name: "unmanaged", vpc_id: &vpc.provider_id };
            resource AwsSecurityGroup { id: "emptied", name: "emptied", vpc_id: &vpc.provider_id, ingress: [] };
        }
    }
}
