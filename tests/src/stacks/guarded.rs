//! Objects that a user means to keep, on Hetzner. Each word of a stage, between `+`, is an edit.

use kyku::prelude::*;

use super::{Entry, edits, hetzner, pairs};

pub const STACKS: &[Entry] = &[
    ("guarded/server", server),
    ("guarded/disk", disk),
    ("guarded/pair", pair),
    ("guarded/firewalled", firewalled),
    ("guarded/borrowed-key", borrowed_key),
];

/// A server that holds a generated password, with a volume attached.
fn server(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    if let Ok(name) = std::env::var("STACK_NAME") {
        stack.name(name);
    }
    let network = pairs::network(&cloud);
    if has("removed") {
        return Ok(());
    }
    let password = Secret::generate("password");
    infra! { cloud =>
        let disk = resource Volume { id: "disk", network: &network, size_gb: 10, on_delete: "discard" };
        resource Vm {
            id: "web",
            name: ["first", "second"].into_iter().find(|name| has(name)),
            network: &network,
            instance_type: "small",
            image: if has("reimaged") { "debian-12" } else { "ubuntu-24.04" },
            volumes: [&disk],
            user_data: interpolate!("#!/bin/sh\necho {password}\n"),
            create_before_destroy: has("beside"),
            protect: has("protected"),
            retain: has("retained"),
        };
    }
    stack.output("password", password);
    Ok(())
}

/// A volume, under each guard in turn.
fn disk(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    let network = pairs::network(&cloud);
    infra! { cloud =>
        resource Volume {
            id: "disk",
            name: ["ours", "theirs"].into_iter().find(|name| has(name)),
            network: &network,
            size_gb: 10,
            on_delete: if has("refusing") { "refuse" } else { "discard" },
            create_before_destroy: has("beside"),
            protect: has("protected"),
            retain: has("retained"),
        };
    }
    Ok(())
}

/// A protected volume, and one like it that may go.
fn pair(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    let network = pairs::network(&cloud);
    infra! { cloud =>
        resource Volume { id: "precious", network: &network, size_gb: 10, on_delete: "discard", protect: true };
        resource Volume {
            id: if has("renamed") { "spare" } else { "scratch" },
            moved_from: Vec::from_iter(has("moved").then_some("scratch")),
            network: &network,
            size_gb: if has("grown") { 20 } else { 10 },
            on_delete: "discard",
        };
    }
    Ok(())
}

/// Two servers that are replaced beside their old selves, behind a firewall, and a zone that has
/// nothing to do with them.
fn firewalled(stack: &Stack, stage: &str) -> Result<()> {
    let (cloud, has) = (hetzner::cloud(stack), edits(stage));
    let network = pairs::network(&cloud);
    let names = if has("swapped") {
        ["green", "blue"]
    } else if has("parked") {
        ["parked-a", "parked-b"]
    } else {
        ["blue", "green"]
    };
    infra! { cloud =>
        let firewall = resource SecurityGroup { id: "firewall", name: has("named").then_some("wall"), network: &network };
        for (id, name) in ["a", "b"].into_iter().zip(names) {
            resource Vm {
                id,
                name,
                network: &network,
                instance_type: "small",
                image: if has("reimaged") { "debian-12" } else { "ubuntu-24.04" },
                security_groups: [&firewall],
                create_before_destroy: true,
            };
        }
        if has("zoned") {
            resource DnsZone { id: "zone", domain: "example.com" };
        }
    }
    Ok(())
}

/// A server with a key that someone else manages.
fn borrowed_key(stack: &Stack, _: &str) -> Result<()> {
    let cloud = hetzner::cloud(stack);
    let network = pairs::network(&cloud);
    infra! { cloud =>
        let key = resource ExistingSshKey { id: "key", name: "borrowed" };
        resource Vm { id: "web", network: &network, instance_type: "small", image: "ubuntu-24.04", ssh_keys: [&key] };
    }
    Ok(())
}
