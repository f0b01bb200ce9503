//! A notes API on AWS: a function behind an HTTP API, which can reach one table and nothing else.
//!
//! The network is Kyku's own. The rest comes from the Terraform providers `aws` and `archive`.

mod providers;

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_aws::Aws;
use kyku_terraform::configure;
use providers::archive::*;
use providers::aws::*;

const REGION: &str = "us-east-1";
const TABLE_ACTIONS: [&str; 2] = ["dynamodb:GetItem", "dynamodb:PutItem"];

fn main() -> ExitCode {
    kyku_runtime::main(infra)
}

fn infra(stack: &Stack) {
    let native = stack.provider(Aws::from_env().region(REGION).tag("app", "notes"));
    let aws = stack.provider(configure!(AwsProvider {
        region: REGION,
        default_tags: [{ tags: { "app": "notes" } }],
    }));
    let archive = stack.provider(configure!(ArchiveProvider {}));
    let name = format!("notes-{}", stack.env());
    let is_prod = stack.env() == "prod";

    infra! { aws =>
        let table = resource AwsDynamodbTable {
            id: "table",
            name: &name,
            billing_mode: "PAY_PER_REQUEST",
            hash_key: "id",
            attribute: [{ name: "id", type: "S" }],
            point_in_time_recovery: { enabled: true },
            deletion_protection_enabled: is_prod,
        };
        let logs = resource AwsCloudwatchLogGroup {
            id: "logs",
            name: format!("/aws/lambda/{name}"),
            retention_in_days: 30,
        };

        let role = resource AwsIamRole {
            id: "role",
            name: &name,
            assume_role_policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [{
                    "Effect": "Allow",
                    "Principal": { "Service": "lambda.amazonaws.com" },
                    "Action": "sts:AssumeRole",
                }],
            }),
        };
        let table_access = resource AwsIamRolePolicy {
            id: "table-access",
            role: &role.name,
            name: "table",
            policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [{
                    "Effect": "Allow",
                    "Action": TABLE_ACTIONS,
                    "Resource": &table.arn,
                }],
            }),
        };
        // With this, Lambda makes the function's network interfaces, and writes its log.
        let network_access = resource AwsIamRolePolicyAttachment {
            id: "network-access",
            role: &role.name,
            policy_arn: "arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole",
        };

        let (network, firewall) = infra! { native =>
            // Lambda removes its interfaces some twenty minutes after the function, and needs the
            // role for that. So these two get time to be deleted, and the role outlasts them.
            let network = resource Vpc {
                id: "network",
                cidr: "10.0.0.0/16",
                region: REGION,
                timeout: "45m",
            };
            let firewall = resource SecurityGroup {
                id: "firewall",
                network: &network,
                egress: [Rule::tcp(443).to("0.0.0.0/0")],
                timeout: "45m",
                depends_on: [&network_access],
            };
            (network, firewall)
        };
        // The private subnets have no NAT gateway, so this is their one way out.
        let table_route = resource AwsVpcEndpoint {
            id: "table-route",
            vpc_id: &network.provider_id,
            service_name: format!("com.amazonaws.{REGION}.dynamodb"),
            route_table_ids: [&network.private_route_table_id],
            policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [{
                    "Effect": "Allow",
                    "Principal": "*",
                    "Action": TABLE_ACTIONS,
                    "Resource": &table.arn,
                }],
            }),
        };

        let code = infra! { archive =>
            resource DataArchiveFile {
                id: "code",
                type: "zip",
                source: [{ filename: "notes.py", content: include_str!("../function/notes.py") }],
                // A provider's relative paths start at this crate, wherever the command is run.
                output_path: format!("target/{name}.zip"),
            }
        };
        let function = resource AwsLambdaFunction {
            id: "function",
            function_name: &name,
            role: &role.arn,
            runtime: "python3.13",
            architectures: ["arm64"],
            handler: "notes.handle",
            filename: &code.output_path,
            source_code_hash: &code.output_base64sha256,
            memory_size: 256,
            timeout: 10,
            environment: { variables: { "TABLE": &table.name } },
            vpc_config: {
                subnet_ids: &network.private_subnet_ids,
                security_group_ids: [&firewall.provider_id],
            },
            depends_on: [&logs, &table_access, &network_access, &table_route],
        };

        let api = resource AwsApigatewayv2Api { id: "api", name: &name, protocol_type: "HTTP" };
        let permission = resource AwsLambdaPermission {
            id: "api-may-call",
            function_name: &function.function_name,
            statement_id: "api",
            action: "lambda:InvokeFunction",
            principal: "apigateway.amazonaws.com",
            source_arn: interpolate!("{api.execution_arn}/*/*/notes/*"),
        };
        let integration = resource AwsApigatewayv2Integration {
            id: "integration",
            api_id: &api.provider_id,
            integration_type: "AWS_PROXY",
            integration_uri: &function.invoke_arn,
            payload_format_version: "2.0",
            depends_on: [&permission],
        };
        for method in ["GET", "PUT"] {
            resource AwsApigatewayv2Route {
                id: format!("{}-note", method.to_lowercase()),
                api_id: &api.provider_id,
                route_key: format!("{method} /notes/{{id}}"),
                authorization_type: "AWS_IAM",
                target: interpolate!("integrations/{integration.provider_id}"),
            };
        }
        resource AwsApigatewayv2Stage {
            id: "stage",
            api_id: &api.provider_id,
            name: "$default",
            auto_deploy: true,
            default_route_settings: { throttling_rate_limit: 50, throttling_burst_limit: 100 },
        };

        stack.output("url", interpolate!("{api.api_endpoint}/notes"));
        stack.output("table", &table.name);
        stack.output("subnet_ids", &network.private_subnet_ids);
        stack.output("security_group_id", &firewall.provider_id);
    }
}
