//! Firewall rules: from the portable form to Hetzner's, and what they mean.

use std::collections::BTreeSet;

use kyku::provider::forms;
use kyku::resources::{Cidr, Peer, Protocol, Rule};
use kyku::{Error, Json, Result};
use serde::{Deserialize, Serialize};

const EVERY_PORT: &str = "1-65535";
const MOST_PEERS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    In,
    Out,
}

#[derive(Serialize, Deserialize)]
pub(super) struct NativeRule {
    pub direction: Direction,
    protocol: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    port: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    source_ips: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    destination_ips: Vec<String>,
}

/// Hetzner's rules for these. Traffic inside `network` is never filtered, so a peer there is an error.
pub(super) fn lower(
    rules: &[Rule],
    direction: Direction,
    network: &Cidr,
) -> Result<Vec<NativeRule>> {
    let mut native = Vec::new();
    for rule in rules {
        let peers: BTreeSet<_> =
            rule.peers.iter().map(|peer| range(peer, network)).collect::<Result<_>>()?;
        let peers = Vec::from_iter(peers);
        for (protocol, port) in protocols(rule) {
            native.extend(peers.chunks(MOST_PEERS).map(|peers| NativeRule {
                direction,
                protocol: protocol.to_owned(),
                port: port.clone(),
                source_ips: if direction == Direction::In { peers.to_vec() } else { Vec::new() },
                destination_ips: if direction == Direction::Out {
                    peers.to_vec()
                } else {
                    Vec::new()
                },
            }));
        }
    }
    Ok(native)
}

fn range(peer: &Peer, network: &Cidr) -> Result<String> {
    let inside = match peer {
        Peer::Cidr(range) if !network.contains(range) => return Ok(range.to_string()),
        Peer::Cidr(range) => range.to_string(),
        Peer::Group(group) => format!("the group `{}`", group.id()),
        Peer::Cluster(cluster) => format!("the cluster `{}`", cluster.id()),
    };
    Err(Error::new(format!(
        "Hetzner cannot honour {inside} as a peer, which is inside the network"
    ))
    .help(
        "remove it: its firewalls filter the public interface only, and all private traffic passes",
    ))
}

/// Hetzner has no rule for every protocol, so that takes one for each.
fn protocols(rule: &Rule) -> Vec<(&'static str, Option<String>)> {
    match rule.protocol {
        Protocol::All => {
            let with_ports = ["tcp", "udp"].map(|name| (name, Some(EVERY_PORT.to_owned())));
            with_ports.into_iter().chain(["icmp", "esp", "gre"].map(|name| (name, None))).collect()
        }
        one => vec![(one.as_str(), rule.ports.map(|ports| ports.to_string()))],
    }
}

/// What a list of rules lets through, one line per protocol, port and peer, however they are
/// grouped, ordered and spelt.
pub(super) fn meaning(rules: &Json) -> Json {
    let Ok(parsed) = Vec::<NativeRule>::deserialize(rules) else { return rules.clone() };
    let lines: BTreeSet<_> = parsed.iter().flat_map(NativeRule::lines).collect();
    lines.into_iter().collect()
}

impl NativeRule {
    fn lines(&self) -> impl Iterator<Item = String> {
        let (word, peers) = match self.direction {
            Direction::In => ("from", &self.source_ips),
            Direction::Out => ("to", &self.destination_ips),
        };
        let port = match self.port.as_deref() {
            None => String::new(),
            Some("any") => format!(" {EVERY_PORT}"),
            Some(ports) => match ports.split_once('-') {
                Some((from, to)) if from == to => format!(" {from}"),
                _ => format!(" {ports}"),
            },
        };
        peers.iter().map(move |peer| {
            let range = forms::cidr(&peer.as_str().into());
            format!("{}{port} {word} {}", self.protocol, range.as_str().unwrap_or(peer))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_mean_the_same_however_they_are_written() {
        let rules = [
            Rule::tcp(22).from("::0/0").from("2001:0DB8:0::/48"),
            Rule::udp(1..=65535).from("::/0"),
        ];
        let declared = json!(lower(&rules, Direction::In, &"10.0.0.0/16".into()).unwrap());
        let observed = json!([
            { "direction": "in", "protocol": "udp", "port": "any", "source_ips": ["::/0"] },
            { "direction": "in", "protocol": "tcp", "port": "22-22", "source_ips": ["2001:DB8::/48"] },
            { "direction": "in", "protocol": "tcp", "port": "22", "source_ips": ["::/0"], "description": "x" },
        ]);
        let lines =
            json!(["tcp 22 from 2001:db8::/48", "tcp 22 from ::/0", "udp 1-65535 from ::/0"]);
        assert_eq!(
            [meaning(&declared), meaning(&observed), meaning(&lines)],
            [(); 3].map(|()| lines.clone())
        );
    }

    #[test]
    fn long_lists_of_peers_are_split() {
        let rule = (0..=200).fold(Rule::icmp(), |rule, n| rule.to(format!("192.0.2.{n}/32")));
        let native = lower(&[rule], Direction::Out, &"10.0.0.0/16".into()).unwrap();
        assert_eq!(
            native.iter().map(|it| it.destination_ips.len()).collect::<Vec<_>>(),
            [100, 100, 1]
        );
    }
}
