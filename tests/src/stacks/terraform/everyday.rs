//! The engine's features, on providers that need no server. Each word of a stage is an edit.

use kyku::prelude::*;
use kyku_terraform::configure;

use super::providers::aws::*;
use super::providers::local::*;
use super::providers::random::*;
use super::providers::time::*;
use crate::stacks::{Entry, edits};

pub const STACKS: &[Entry] = &[
    ("everyday/site", site),
    ("everyday/aliases", aliases),
    ("everyday/faults", faults),
    ("everyday/shown", shown),
    ("everyday/ahead", |stack, _| {
        let time = stack.provider(configure!(ahead::TimeProvider {}));
        infra! { time => resource ahead::TimeStatic { id: "now" }; }
        Ok(())
    }),
    #[cfg(feature = "hetzner")]
    ("everyday/mixed", mixed),
];

/// A page, and a file that holds its checksum.
#[derive(Resource)]
#[resource(module, outputs = Output<String>)]
struct Page {
    text: Output<String>,
}

impl Module<LocalProvider> for Page {
    fn build(self, scope: &Scope<LocalProvider>) -> Result<Output<String>> {
        infra! { scope =>
            let body = resource LocalFile { id: "body", filename: "site/page", content: self.text };
            resource LocalFile { id: "sum", filename: "site/sum", content: &body.content_sha1 };
            Ok(body.content_sha1.clone())
        }
    }
}

fn site(stack: &Stack, stage: &str) -> Result<()> {
    let has = edits(stage);
    if has("policed") {
        stack.policy(|password: &RandomPassword| match password.length.value()?.as_u64() {
            Some(32..) => Ok(()),
            _ => Err(Error::new("passwords must have 32 characters")),
        });
    }
    let pet = infra! { stack.provider(configure!(RandomProvider {})) =>
        let password = resource RandomPassword {
            id: "password",
            length: if has("stronger") { 32 } else { 16 },
            special: false,
        };
        stack.output("password", &password.result);
        resource RandomPet { id: "pet", length: if has("longer") { 3 } else { 2 } }
    };
    infra! { stack.provider(configure!(LocalProvider {})) =>
        if !has("removed") {
            let page = resource Page {
                id: if has("renamed") { "home" } else { "page" },
                moved_from: Vec::from_iter(has("moved").then_some("page")),
                text: interpolate!("Hello, {pet.provider_id}"),
                protect: has("protected"),
                retain: has("retained"),
            };
            stack.output("checksum", &*page);
            // Its source is a plain path, so only `depends_on` makes it wait.
            resource LocalFile { id: "backup", filename: "backup", source: "site/sum", depends_on: [&page] };
            let found = resource DataLocalFile { id: "found", filename: "site/page", depends_on: [&page] };
            stack.output("text", &found.content);
        }
    }
    Ok(())
}

fn aliases(stack: &Stack, stage: &str) -> Result<()> {
    for region in ["eu-west-1", "us-west-2"] {
        let cloud = stack.provider_as(region, configure!(AwsProvider { region: region }));
        if stage != region {
            infra! { cloud => resource AwsCloudwatchLogGroup { id: region, name: "/app" }; }
        }
    }
    Ok(())
}

fn faults(stack: &Stack, stage: &str) -> Result<()> {
    let has = edits(stage);
    infra! { stack.provider(configure!(RandomProvider {})) =>
        resource RandomPassword { id: "password", length: if has("negative") { -1 } else { 8 } };
        resource RandomString { id: "text", length: 8, special: false };
    }
    infra! { stack.provider(configure!(TimeProvider {})) =>
        let now = resource TimeStatic { id: "now" };
        if has("slow") {
            resource TimeSleep { id: "wait", create_duration: "3s" };
        }
        if has("late") {
            // Only the apply can tell that this is no duration.
            resource TimeSleep { id: "pause", create_duration: &now.rfc3339 };
        }
    }
    infra! { stack.provider(configure!(LocalProvider {})) =>
        #[allow(deprecated)]
        if has("deprecated") {
            resource LocalFile { id: "old", filename: "old", sensitive_content: "text" };
        }
        if has("missing") {
            resource DataLocalFile { id: "absent", filename: "absent" };
        }
        if has("file") {
            resource LocalFile { id: "file", filename: "file", content: "text" };
        }
    }
    Ok(())
}

/// Blocks, sets and JSON text, for the plans that are kept as snapshots.
fn shown(stack: &Stack, stage: &str) -> Result<()> {
    let is_edited = stage == "edited";
    infra! { stack.provider(configure!(AwsProvider { region: "us-east-1" })) =>
        let table = resource AwsDynamodbTable {
            id: "table",
            name: "orders",
            billing_mode: "PAY_PER_REQUEST",
            hash_key: "customer",
            attribute: [{ name: "customer", type: "S" }],
            point_in_time_recovery: { enabled: is_edited },
            tags: { team: "shop", tier: is_edited.then_some("gold") },
        };
        let logs = resource AwsCloudwatchLogGroup {
            id: "logs",
            name: if is_edited { "/shop/orders" } else { "/orders" },
            retention_in_days: 7,
        };
        let port = if is_edited { 8443 } else { 443 };
        resource AwsSecurityGroup {
            id: "web",
            name: "web",
            ingress: [
                { protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["10.0.0.0/8"] },
                { protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["0.0.0.0/0"] },
            ],
        };
        let actions = &["dynamodb:GetItem", "dynamodb:PutItem"][..=usize::from(is_edited)];
        resource AwsIamPolicy {
            id: "policy",
            name: "orders",
            policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [{ "Effect": "Allow", "Action": actions, "Resource": &table.arn }],
            }),
        };
        resource AwsSsmParameter { id: "pointer", name: "/logs", type: "String", insecure_value: &logs.arn };
    }
    Ok(())
}

/// A key goes into Hetzner, and an address comes back.
#[cfg(feature = "hetzner")]
fn mixed(stack: &Stack, stage: &str) -> Result<()> {
    use super::providers::tls::*;

    let key = infra! { stack.provider(configure!(TlsProvider {})) =>
        resource TlsPrivateKey { id: "key", algorithm: "ED25519" }
    };
    let web = infra! { crate::stacks::hetzner::cloud(stack) =>
        let admin = resource SshKey { id: "admin", public_key: &key.public_key_openssh };
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "eu-central" };
        resource Vm {
            id: "web",
            network: &network,
            instance_type: "small",
            image: if stage == "reimaged" { "debian-12" } else { "ubuntu-24.04" },
            public: true,
            ssh_keys: [&admin],
        }
    };
    infra! { stack.provider(configure!(LocalProvider {})) =>
        resource LocalFile { id: "hosts", filename: "hosts", content: interpolate!("{web.public_ip} web") };
    }
    Ok(())
}

/// Code of another version than the lock pins, as a bad merge leaves it.
mod ahead {
    kyku_terraform::generated_v1! {
        address "registry.opentofu.org/hashicorp/time";
        version "99.0.0";
        capabilities [];
        lock include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kyku.lock"));

        provider "time" as TimeProvider in time_provider, version 0 {
        }

        resource "time_static" as TimeStatic in time_static, version 0 {
            rfc3339: string optional computed;
        }
    }
}
