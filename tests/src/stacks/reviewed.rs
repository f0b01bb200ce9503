//! Edits that a plan cannot show, and values that outputs follow, on Hetzner. Each word of a stage,
//! between `+`, is an edit.

use kyku::prelude::*;
use kyku_hetzner::Hetzner;

use super::{Entry, edits, hetzner, pairs, variable};

pub const STACKS: &[Entry] = &[
    ("reviewed/unseen", unseen),
    ("reviewed/rotation", rotation),
    ("reviewed/cookie", cookie),
    ("reviewed/common-word", common_word),
];

/// Each edit leaves what a first plan prints of its values as it was.
fn unseen(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    let second_account = stack.provider_as("second", Hetzner::from_env());
    let network = pairs::network(&cloud);
    let verb = |edit| if has(edit) { "publish" } else { "remember" };
    let token = Secret::generate(if has("secret-source") { "other" } else { "token" });
    let word = Secret::from_env(if has("variable") { "OTHER_WORD" } else { "WORD" });
    let literal = Secret::new(variable("LITERAL"));
    infra! { cloud =>
        let action = verb("secret-text");
        let first = resource Vm {
            id: "first",
            network: &network,
            instance_type: "small",
            image: "ubuntu-24.04",
            user_data: interpolate!("#!/bin/sh\n{action} {token} {word} {literal}\n"),
        };
        let second = resource Vm { id: "second", network: &network, instance_type: "small", image: "ubuntu-24.04" };
        let peer = if has("unknown-resource") {
            &second.private_ip
        } else if has("unknown-attribute") {
            &first.public_ip
        } else {
            &first.private_ip
        };
        let action = verb("unknown-text");
        resource Vm {
            id: "third",
            network: &network,
            instance_type: "small",
            image: "ubuntu-24.04",
            user_data: interpolate!("#!/bin/sh\n{action} {peer}\n"),
            protect: has("protected"),
        };
        stack.output("address", if has("output-source") { &second.public_ip } else { &first.public_ip });
    }
    let account = if has("provider") { second_account } else { cloud };
    infra! { account =>
        resource DnsZone { id: "zone", domain: "example.com" };
    }
    let action = verb("output-secret-text");
    stack.output("login", interpolate!("{action}:{token}"));
    if !has("output-removed") {
        stack.output("motto", verb("output-text"));
    }
    if has("output-added") {
        stack.output("extra", "more");
    }
    Ok(())
}

/// Two passwords that a record holds and that outputs give, and a server that a record names.
fn rotation(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    let network = pairs::network(&cloud);
    let generated = Secret::generate("generated").version(if has("rotated") { 2 } else { 1 });
    let given = Secret::from_env("GIVEN");
    infra! { cloud =>
        let zone = resource DnsZone { id: "zone", domain: "example.com" };
        resource DnsRecord { id: "login", zone: &zone, host: "login", record_type: "TXT", values: [interpolate!("{generated} {given}")] };
        let web = resource Vm {
            id: "web",
            network: &network,
            instance_type: "small",
            image: if has("reimaged") { "debian-12" } else { "ubuntu-24.04" },
        };
        resource DnsRecord { id: "www", zone: &zone, host: "www", values: [&web.public_ip] };
        stack.output("address", &web.public_ip);
    }
    stack.output("range", &network.cidr);
    stack.output("generated", generated);
    stack.output("given", given);
    Ok(())
}

/// A value that the cloud reads back, and that becomes a secret.
fn cookie(stack: &Stack, stage: &str) -> Result<()> {
    let cloud = hetzner::cloud(stack);
    let network = pairs::network(&cloud);
    let cookie =
        if stage == "secret" { Text::from(Secret::from_env("CANARY")) } else { Text::from("open") };
    infra! { cloud =>
        resource LoadBalancer {
            id: "balancer",
            network: &network,
            listeners: [Listener::http(80)],
            custom_config: { services: [{ listen_port: 80, http: { cookie_name: cookie } }] },
        };
    }
    Ok(())
}

/// A secret whose value is a word that plain values hold too.
fn common_word(stack: &Stack, stage: &str) -> Result<()> {
    let user = Secret::from_env("DB_USER");
    infra! { hetzner::cloud(stack) =>
        let name = if stage == "renamed" { "store-postgres" } else { "shop-postgres" };
        let network = resource Vpc { id: "network", name, cidr: "10.0.0.0/16", region: "eu-central" };
        resource Vm { id: "postgres-0", network: &network, instance_type: "small", image: "ubuntu-24.04", user_data: interpolate!("login={user}") };
    }
    stack.output("image", "postgres:16");
    Ok(())
}
