//! Stacks that only declare, for what needs no binary.

use kyku::prelude::*;

use super::providers::aws::*;
use super::providers::postgresql::*;
use super::providers::tls::*;

pub fn database(stack: &Stack, _stage: &str) -> Result<()> {
    let server = stack.provider(kyku_terraform::configure!(PostgresqlProvider {
        host: "db.example.com",
        password: Secret::from_env("ADMIN_PASSWORD"),
    }));
    infra! { server =>
        let role = resource PostgresqlRole { id: "app", name: "app", login: true, password: Secret::generate("app") };
        let db = resource PostgresqlDatabase { id: "shop", name: "shop", owner: &role.name, protect: true };
        let found = resource DataPostgresqlSchemas { id: "schemas", database: &db.name };
        stack.output("schemas", &found.schemas);
    }
    Ok(())
}

pub fn blocks(stack: &Stack, _stage: &str) -> Result<()> {
    let tls = stack.provider(kyku_terraform::configure!(TlsProvider {}));
    let aws = stack.provider(kyku_terraform::configure!(AwsProvider { region: "us-east-1" }));
    let request = infra! { tls =>
        let key = resource TlsPrivateKey { id: "key", algorithm: "ED25519" };
        resource TlsCertRequest {
            id: "request",
            private_key_pem: &key.private_key_pem,
            subject: { common_name: "shop" },
        }
    };
    infra! { aws =>
        let name = request.subject.item(0).common_name.clone();
        let rules = ["DE", "FR"].into_iter().zip(1..).map(|(country, priority)| {
            resource aws_wafv2_web_acl::Rule {
                name: country,
                priority,
                action: { block: {} },
                statement: { not_statement: { statement: [{ geo_match_statement: { country_codes: [country] } }] } },
                visibility_config: { cloudwatch_metrics_enabled: false, metric_name: &name, sampled_requests_enabled: false },
            }
        });
        let acl = resource AwsWafv2WebAcl {
            id: "acl",
            scope: "REGIONAL",
            default_action: { allow: {} },
            rule: rules.collect::<Vec<_>>(),
            visibility_config: { cloudwatch_metrics_enabled: false, metric_name: &name, sampled_requests_enabled: false },
        };
        let statement = acl.rule.item(0).statement.not_statement.statement.item(0);
        stack.output("countries", &statement.geo_match_statement.country_codes);
        stack.output("metric", &acl.visibility_config.metric_name);
    }
    Ok(())
}
