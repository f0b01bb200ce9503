//! A web application on AWS: two private servers behind an HTTPS balancer, with a database, a
//! bucket, and a role that lets the servers reach both.

use std::process::ExitCode;

use kyku::prelude::*;
use kyku_aws::Aws;

const DOMAIN: &str = "example.com";
const SERVERS: u8 = 2;
const APP_PORT: u16 = 8080;

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        let aws = stack.provider(Aws::from_env().region("us-east").tag("app", "web"));
        let is_prod = stack.env() == "prod";

        infra! { aws =>
            let vpc = resource Vpc {
                id: "network",
                cidr: "10.0.0.0/16",
                region: "us-east",
                nat: true,
            };
            let edge = resource SecurityGroup {
                id: "edge",
                network: &vpc,
                ingress: [Rule::tcp(80).from("0.0.0.0/0"), Rule::tcp(443).from("0.0.0.0/0")],
            };
            let app = resource SecurityGroup {
                id: "app",
                network: &vpc,
                ingress: [Rule::tcp(APP_PORT).from(&edge)],
            };

            // With no `password`, Kyku generates one and keeps it encrypted in state.
            let db = resource Database {
                id: "db",
                network: &vpc,
                engine: "postgres",
                version: "16",
                allow_from: [&app],
                high_availability: is_prod,
                on_delete: if is_prod { "snapshot" } else { "discard" },
                custom_config: { DeletionProtection: is_prod },
            };
            let db_url = resource ManagedSecret { id: "db-url", value: &db.url };
            let uploads = resource Bucket {
                id: "uploads",
                region: "us-east",
                force_destroy: !is_prod,
            };
            let access = resource Role {
                id: "app-access",
                grants: [Grant::read(&db_url), Grant::read(&uploads), Grant::write(&uploads)],
            };
            let identity = resource Identity { id: "app-identity", roles: [&access] };

            let mut servers = Vec::new();
            for n in 0..SERVERS {
                servers.push(resource Vm {
                    id: format!("web-{n}"),
                    network: &vpc,
                    zone: n % 3,
                    public: false,
                    instance_type: "small",
                    image: "ubuntu-24.04",
                    security_groups: [&app],
                    identity: &identity,
                    user_data: interpolate!(
                        "#!/bin/sh\necho DB_SECRET={db_url.arn} UPLOADS={uploads.name} >/etc/app.env\n"
                    ),
                    custom_config: { MetadataOptions: { HttpTokens: "required" } },
                });
            }

            let zone = resource DnsZone { id: "zone", domain: DOMAIN };
            let balancer = resource LoadBalancer {
                id: "balancer",
                network: &vpc,
                listeners: [
                    Listener::https(443, Tls::managed(&zone, [format!("www.{DOMAIN}")])).to(APP_PORT),
                ],
                redirect_http: true,
                health_path: "/healthz",
                security_groups: [&edge],
                targets: &servers,
            };
            let www = resource DnsRecord { id: "www", zone: &zone, host: "www", target: &balancer };

            stack.output("url", interpolate!("https://{www.fqdn}"));
            stack.output("name_servers", &zone.name_servers);
            stack.output("database_url", &db.url);
        }
    })
}
