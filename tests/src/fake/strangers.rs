//! Objects of other owners, in shapes that Kyku never makes. No list may break on them.

use serde_json::{Value, json};

use super::{Fake, GCP_PROJECT, Vendor};

impl Fake {
    /// Adds them, outside the inventory.
    pub fn add_strangers(&self) {
        let creates = match self.vendor {
            Vendor::Hetzner => hetzner(),
            Vendor::DigitalOcean => digitalocean(),
            Vendor::Gcp => gcp(),
        };
        for (path, body) in creates {
            let reply = self.call("POST", &path, body);
            assert!(reply.status < 300, "{path}: {}", reply.body);
        }
        self.mark_seeded();
    }
}

fn under<const N: usize>(root: &str, creates: [(&str, Value); N]) -> Vec<(String, Value)> {
    creates.into_iter().map(|(path, body)| (format!("{root}/{path}"), body)).collect()
}

fn hetzner() -> Vec<(String, Value)> {
    let labels = json!({ "kyku-stack": "another-stack" });
    let unplugged = json!({ "enable_ipv4": false, "enable_ipv6": false });
    let by_label =
        json!([{ "type": "label_selector", "label_selector": { "selector": "team=theirs" } }]);
    under(
        "/v1",
        [
            (
                "networks",
                json!({ "name": "theirs", "ip_range": "172.16.0.0/16", "labels": labels }),
            ),
            (
                "servers",
                json!({ "name": "theirs", "server_type": "cpx22", "image": "debian-12", "public_net": unplugged, "start_after_create": false }),
            ),
            ("firewalls", json!({ "name": "theirs", "apply_to": by_label })),
            (
                "volumes",
                json!({ "name": "theirs", "size": 10, "location": "hel1", "format": "xfs" }),
            ),
            (
                "load_balancers",
                json!({ "name": "theirs", "load_balancer_type": "lb11", "location": "hel1" }),
            ),
            ("primary_ips", json!({ "name": "theirs", "type": "ipv6", "location": "hel1" })),
            (
                "zones",
                json!({ "name": "theirs.example", "mode": "secondary", "primary_nameservers": [{ "address": "192.0.2.53" }] }),
            ),
        ],
    )
}

fn digitalocean() -> Vec<(String, Value)> {
    let tags = json!(["Theirs:Upper:Case", "odd:"]);
    let from_anywhere =
        json!([{ "protocol": "icmp", "ports": "0", "sources": { "addresses": ["::/0"] } }]);
    let passthrough = json!([{ "entry_protocol": "udp", "entry_port": 53, "target_protocol": "udp", "target_port": 53 }]);
    under(
        "/v2",
        [
            (
                "droplets",
                json!({ "name": "theirs", "region": "nyc3", "size": "s-1vcpu-2gb", "image": "debian-12-x64", "tags": tags }),
            ),
            ("volumes", json!({ "name": "theirs", "region": "nyc3", "size_gigabytes": 1 })),
            ("firewalls", json!({ "name": "theirs", "inbound_rules": from_anywhere })),
            (
                "load_balancers",
                json!({ "name": "theirs", "region": "nyc3", "tag": "odd:", "forwarding_rules": passthrough }),
            ),
            ("reserved_ips", json!({ "region": "fra1" })),
            ("domains", json!({ "name": "theirs.example", "ip_address": "192.0.2.1" })),
        ],
    )
}

fn gcp() -> Vec<(String, Value)> {
    let network = format!("projects/{GCP_PROJECT}/global/networks/theirs");
    let denied = json!([{ "IPProtocol": "47" }]);
    let mut creates = under(
        &format!("/compute/compute/v1/projects/{GCP_PROJECT}"),
        [
            (
                "global/networks",
                json!({ "name": "theirs", "autoCreateSubnetworks": false, "description": "[kyku:another-stack]" }),
            ),
            (
                "global/firewalls",
                json!({ "name": "theirs", "network": network, "direction": "EGRESS", "denied": denied }),
            ),
            ("global/addresses", json!({ "name": "theirs", "description": "[kyku:" })),
            (
                "global/healthChecks",
                json!({ "name": "theirs", "type": "SSL", "sslHealthCheck": { "port": 1 } }),
            ),
        ],
    );
    creates.push((
        format!("/iam/v1/projects/{GCP_PROJECT}/serviceAccounts"),
        json!({ "accountId": "theirs" }),
    ));
    creates.push((
        format!("/storage/storage/v1/b?project={GCP_PROJECT}"),
        json!({ "name": "theirs", "location": "EU" }),
    ));
    creates
}
