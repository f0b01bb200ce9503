//! `SecurityGroup`: a network tag, and a firewall for each direction, protocol, range of ports and
//! address family.
//!
//! The main one denies all ingress, below every rule that allows. Its name is the tag.

use std::collections::BTreeMap;

use kyku::provider::{Key, Kind, List, Part, PartRef, Parts, Read, Reset, forms};
use kyku::resources::{Peer, Protocol, Rule, SecurityGroup};
use kyku::{Result, Supports, ToValue, Value, value};

use super::{NAME, NAMING, SHORT_NAME, kind, name, patched, refuse};
use crate::api::{Collection, Place};
use crate::{Gcp, GcpSecurityGroupCustomConfig};

/// Above the rules that a project's default network starts with.
const DENIAL_PRIORITY: u32 = 65_000;

const fn members(key: &'static str) -> Key {
    patched(key).read(Read::Always).list(List::Set)
}

pub(super) static FIREWALL: Kind = kind("firewall")
    .keys(&[
        NAME,
        Key::new("network").field("network").replaces(),
        members("allowed"),
        members("denied"),
        members("sourceRanges"),
        members("sourceTags"),
        members("destinationRanges"),
        members("targetTags"),
        Key::new("sourceRanges.*").canonical(forms::cidr),
        Key::new("destinationRanges.*").canonical(forms::cidr),
        patched("priority"),
        patched("description").reset(Reset::To("\"\"")),
        patched("disabled").reset(Reset::To("false")),
        patched("logConfig").reset(Reset::To(r#"{"enable":false}"#)),
    ])
    .attributes(&[SHORT_NAME])
    .identity(&["name"]);

pub(super) static FIREWALLS: Collection =
    Collection::compute(&FIREWALL, "firewalls").only_in(Place::Global);

impl Supports<SecurityGroup> for Gcp {
    type CustomConfig = GcpSecurityGroupCustomConfig;

    fn lower(&self, group: &SecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        let (tag, network) = (name(parts, 63), group.network.provider_id());
        let body = value!({
            "name": tag,
            "network": network,
            "targetTags": [tag],
            "direction": "INGRESS",
            "priority": DENIAL_PRIORITY,
            "denied": [{ "IPProtocol": "all" }],
            "sourceRanges": ["0.0.0.0/0"],
        });
        let main = parts.main(Part::new(&FIREWALL, body));
        // The default is spelt out, so that a machine in two groups may do what either allows.
        let mut bodies = allowances(&group.ingress, "INGRESS", parts);
        bodies.extend(allowances(&group.egress_rules(), "EGRESS", parts));
        for (family, range) in
            [("v4", "0.0.0.0/0"), ("v6", "::/0")].into_iter().filter(|_| group.egress.is_some())
        {
            let body = value!({ "direction": "EGRESS", "priority": DENIAL_PRIORITY, "denied": [{ "IPProtocol": "all" }], "destinationRanges": [range] });
            bodies.insert(format!("egress-denied-{family}"), body);
        }
        let mut rules: Vec<PartRef> = Vec::new();
        for (words, mut body) in bodies {
            body.insert("name", parts.name_with(&words, NAMING));
            body.insert("network", &network);
            body.insert("targetTags", value!([main.attribute("name")]));
            rules.push(
                parts.add(&words, Part::new(&FIREWALL, body).merged(parts.custom_config().clone())),
            );
        }
        parts.output("tag", main.attribute("name"));
        parts.output("rules", rules);
        Ok(())
    }
}

/// The firewalls that allow `rules`, by the words that name them.
fn allowances(rules: &[Rule], direction: &str, parts: &mut Parts<'_>) -> BTreeMap<String, Value> {
    let is_ingress = direction == "INGRESS";
    let mut ends: BTreeMap<_, (&Rule, Vec<Value>, Vec<Value>)> = BTreeMap::new();
    for (rule, peer) in
        rules.iter().flat_map(|rule| rule.peers.iter().map(move |peer| (rule, peer)))
    {
        let is_ipv6 = matches!(peer, Peer::Cidr(range) if range.is_ipv6());
        let (_, ranges, tags) = ends
            .entry((rule.protocol.as_str(), rule.ports, is_ipv6))
            .or_insert((rule, Vec::new(), Vec::new()));
        match peer {
            Peer::Cidr(range) => ranges.push(range.to_value()),
            Peer::Group(group) if is_ingress => tags.push(group.output("tag")),
            _ => refuse(
                parts,
                true,
                &direction.to_lowercase(),
                "give that peer as a range: only `ingress` can name a group, and no rule a cluster",
            ),
        }
    }
    type Peers<'a> = (&'a Rule, Vec<Value>, Vec<Value>);
    let firewall = |((protocol, ports, is_ipv6), (rule, ranges, tags)): (
        (&str, _, bool),
        Peers<'_>,
    )| {
        let ports = Option::map(ports, |ports: kyku::resources::Ports| ports.to_string());
        let words = [Some(direction), Some(protocol), ports.as_deref(), is_ipv6.then_some("v6")];
        let words = words.into_iter().flatten().collect::<Vec<_>>().join("-").to_lowercase();
        // ICMP for IPv6 goes by its number.
        let protocol = if rule.protocol == Protocol::Icmp && is_ipv6 { "58" } else { protocol };
        let mut body = value!({ "direction": direction, "allowed": [{ "IPProtocol": protocol, "ports": ports.map(|ports| vec![ports]) }] });
        body.insert(if is_ingress { "sourceRanges" } else { "destinationRanges" }, ranges);
        body.insert("sourceTags", is_ingress.then_some(tags));
        (words, body)
    };
    ends.into_iter().map(firewall).collect()
}
