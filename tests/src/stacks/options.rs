//! Stacks whose stage lists the options that they use, joined by `+`.

use kyku::prelude::*;

use super::{edits, pairs, variable};

/// The machine `a`, and with `two` also `b`.
pub fn machines<P>(stack: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Supports<Vpc> + Supports<Vm> + Supports<PublicIp>,
{
    let (has, network) = (edits(stage), &pairs::network(cloud));
    let zone = Some(variable("ZONE")).filter(|_| has("zone"));
    infra! { cloud =>
        let address = has("address").then(|| resource PublicIp { id: "address", network });
        stack.output("reserved", address.as_ref().map(|it| &it.address));
        for id in ["a"].into_iter().chain(has("two").then_some("b")) {
            let has_address = has(&format!("on_{id}"));
            let vm = resource Vm {
                id,
                network,
                zone: &zone,
                instance_type: if has("medium") { "medium" } else { "small" },
                image: "ubuntu-24.04",
                user_data: if has("rebuilt") { "#!/bin/sh\ntrue\n" } else { "#!/bin/sh\n" },
                public: !has("private"),
                allow_stop: has("allow_stop"),
                public_ip: address.as_ref().filter(|_| has_address),
                private_ip: has("fixed").then(|| variable("ADDRESS")),
                placement_group: ["spread", "other"].into_iter().find(|word| has(word)),
                backups: has("backups"),
            };
            stack.output(format!("{id}_private"), &vm.private_ip);
            if !has("private") {
                stack.output(format!("{id}_public"), &vm.public_ip);
            }
            if has("ipv6") {
                stack.output(format!("{id}_ipv6"), &vm.public_ipv6);
            }
        }
    }
    Ok(())
}

pub fn bucket_rules<P: Supports<Bucket>>(_: &Stack, cloud: &Scope<P>, stage: &str) -> Result<()> {
    let has = edits(stage);
    infra! { cloud =>
        let site = Cors { origins: ["https://example.com", "https://a&b.example"] };
        let uploads = Cors { origins: ["*"], methods: ["PUT"], headers: ["content-type"], max_age_seconds: 600 };
        let wrong = has("wrong").then(|| Cors { origins: ["https://example.com/"], methods: ["get"] });
        let rules = [has("site").then_some(site), has("uploads").then_some(uploads), wrong];
        resource Bucket {
            id: "subject",
            region: if variable("CLOUD") == "aws" { "us-east" } else { "eu-central" },
            versioning: true,
            expire_days: [7, 30].into_iter().find(|days| has(&days.to_string())),
            cors: rules.into_iter().flatten(),
        };
    }
    Ok(())
}

/// What only DigitalOcean and Google Cloud manage.
pub fn managed(stack: &Stack, stage: &str) -> Result<()> {
    match variable("CLOUD").as_str() {
        "gcp" => services(&super::gcp::cloud(stack), stage),
        _ => services(&super::digitalocean::cloud(stack), stage),
    }
}

fn services<P>(cloud: &Scope<P>, stage: &str) -> Result<()>
where
    P: Supports<Vpc>
        + Supports<Vm>
        + Supports<Database>
        + Supports<KubernetesCluster>
        + Supports<LoadBalancer>,
{
    let (has, network) = (edits(stage), &pairs::network(cloud));
    infra! { cloud =>
        if has("database") {
            resource Database {
                id: "database",
                network,
                engine: "postgres",
                version: "16",
                instance_type: ["medium", "large"].into_iter().find(|size| has(size)).unwrap_or("small"),
                storage_gb: 40,
                tags: { "team": if has("retagged") { "data" } else { "web" } },
            };
        }
        if has("cluster") {
            let node_pools = [NodePool { name: "main", count: 1 }];
            resource KubernetesCluster { id: "cluster", network, version: variable("VERSION"), node_pools };
        }
        if has("balancers") {
            let vm = resource Vm { id: "server", network, instance_type: "small", image: "ubuntu-24.04" };
            for id in ["first", "second"] {
                resource LoadBalancer { id, network, listeners: [Listener::http(80)], targets: has(id).then_some(&vm).into_iter() };
            }
        }
    }
    Ok(())
}
