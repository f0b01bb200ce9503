//! Lifecycle options, modules and mistakes, on Hetzner. Each word of a stage, between `+`, is an edit.

use std::time::Duration;

use kyku::prelude::*;
use kyku_hetzner::Hetzner;

use super::{Entry, edits, hetzner, variable};

pub const STACKS: &[Entry] = &[
    ("lifecycle/site", site),
    ("lifecycle/mistakes", mistakes),
    ("lifecycle/text", text),
    ("lifecycle/secrets", secrets),
];

/// A server with its disk.
#[derive(Resource)]
#[resource(module, outputs = Output<String>)]
struct Worker {
    /// Where it runs.
    network: Handle<Vpc, Hetzner>,
    image: String,
    ignored: Vec<String>,
}

impl Module<Hetzner> for Worker {
    fn build(self, scope: &Scope<Hetzner>) -> Result<Output<String>> {
        let token = Secret::generate("token");
        infra! { scope =>
            let disk = resource Volume { id: "disk", network: &self.network, size_gb: 10, on_delete: "discard" };
            let server = resource Vm {
                id: "vm",
                network: &self.network,
                instance_type: "small",
                image: self.image,
                public: false,
                volumes: [&disk],
                user_data: interpolate!("#!/bin/sh\necho {token}\n"),
                ignore_changes: self.ignored,
            };
            Ok(server.private_ip.clone())
        }
    }
}

fn site(stack: &Stack, stage: &str) -> Result<()> {
    let has = edits(stage);
    if has("policed") {
        stack.policy(|vm: &Vm| {
            if vm.image.as_str().starts_with("debian") {
                Ok(())
            } else {
                Err(Error::new("servers must run Debian"))
            }
        });
    }
    infra! { hetzner::cloud(stack) =>
        let network = resource Vpc { id: "network", cidr: if has("readdressed") { "10.1.0.0/16" } else { "10.0.0.0/16" }, region: "eu-central" };
        resource DnsZone { id: "zone", domain: "example.com" };
        if !has("removed") {
            let worker = resource Worker {
                id: if has("renamed") { "crew" } else { "worker" },
                moved_from: Vec::from_iter(has("moved").then_some("worker")),
                network: &network,
                image: if has("reimaged") { "debian-12" } else { "ubuntu-24.04" },
                ignored: Vec::from_iter(has("ignoring").then(|| "image".to_owned())),
                protect: has("protected"),
                retain: has("retained"),
                timeout: Duration::from_secs(if has("hurried") { 1 } else { 120 }),
            };
            stack.output("address", &*worker);
        }
    }
    Ok(())
}

fn mistakes(stack: &Stack, stage: &str) -> Result<()> {
    infra! { hetzner::cloud(stack) =>
        if stage == "cycle" {
            resource DnsZone { id: "hen", domain: "example.com", depends_on: "egg" };
            resource DnsZone { id: "egg", domain: "example.org", depends_on: "hen" };
        } else if stage == "warned" {
            let network = resource Vpc { id: "a", cidr: "10.0.0.0/16", region: "eu-central", custom_config: { "expose_route_to_vswitch": true } };
            let computed = String::from("fastest");
            resource LoadBalancer { id: "b", network: &network, listeners: [Listener::http(80)], custom_config: { algorithm: { type: raw("random") } } };
            resource LoadBalancer { id: "c", network: &network, listeners: [Listener::http(80)], custom_config: { algorithm: { type: computed } } };
        } else {
            resource Vpc { id: "twice", cidr: "10.0.0.0/16", region: "eu-central" };
            resource Vpc { id: "twice", cidr: "10.1.0.0/16", region: "eu-central" };
            resource Vpc { id: "range", cidr: "10.0.0.1/8", region: "eu-central" };
            resource Vpc { id: "owned", cidr: "10.2.0.0/16", region: "eu-central", custom_config: { "ip_range": "10.3.0.0/16" } };
            resource SshKey { id: "key", public_key: "-----BEGIN OPENSSH PRIVATE KEY-----\nthe-private-canary\n-----END OPENSSH PRIVATE KEY-----" };
        }
    }
    Ok(())
}

/// The text in `TEXT`, as a name and an output.
fn text(stack: &Stack, _: &str) -> Result<()> {
    infra! { hetzner::cloud(stack) => resource Vpc { id: variable("ID"), name: variable("TEXT"), cidr: "10.0.0.0/16", region: "eu-central" }; }
    stack.output("text", variable("TEXT"));
    Ok(())
}

/// `CANARY`, by every way into a request.
fn secrets(stack: &Stack, stage: &str) -> Result<()> {
    let canary = Secret::from_env("CANARY");
    infra! { hetzner::cloud(stack) =>
        let network = resource Vpc { id: "network", cidr: "10.0.0.0/16", region: "eu-central" };
        let script = if stage == "edited" { interpolate!("echo {canary} again") } else { interpolate!("echo {canary}") };
        resource Vm { id: "web", network: &network, instance_type: "small", image: "ubuntu-24.04", public: false, user_data: script };
        resource LoadBalancer {
            id: "balancer",
            network: &network,
            listeners: [Listener::http(80)],
            custom_config: { services: [{ listen_port: 80, http: { cookie_name: &canary } }] },
        };
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        resource DnsRecord { id: "proof", zone: &zone, host: "@", record_type: "TXT", values: [canary.map(|text| format!("proof={text}"))] };
    }
    stack.output("db_password", variable("CANARY"));
    stack.output("link", format!("postgres://app:{}@db/app", variable("CANARY")));
    Ok(())
}
