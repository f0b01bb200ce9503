//! `SecurityGroup`: a group, and its rules.

use kyku::config::Untyped;
use kyku::provider::{Naming, Part, PartRef, Parts};
use kyku::resources::{ExistingSecurityGroup, Peer, Protocol, Rule, SecurityGroup};
use kyku::{Result, Supports, ToValue, Value, value};

use super::network::Network;
use crate::kinds::ec2::group::{GROUP, RULES, rule_start};
use crate::{Aws, AwsSecurityGroupCustomConfig, tags};

const NAMING: Naming = Naming::up_to(255).never_starting("sg-");

/// A rule for each peer, in the form that the rules' kind takes.
pub(super) fn lines(rules: &[Rule]) -> Vec<Value> {
    let line = |rule: &Rule, peer: &Peer| {
        let (peer, is_ipv6) = match peer {
            Peer::Cidr(range) => (range.to_value(), range.is_ipv6()),
            Peer::Group(group) => (group.provider_id(), false),
            Peer::Cluster(cluster) => (cluster.output("security_group"), false),
        };
        let protocol = if rule.protocol == Protocol::Icmp && is_ipv6 {
            "icmpv6"
        } else {
            rule.protocol.as_str()
        };
        let ports = rule.ports.map(|ports| (ports.from.into(), ports.to.into()));
        Value::concat(vec![rule_start(protocol, ports).to_value(), peer])
    };
    rules.iter().flat_map(|rule| rule.peers.iter().map(move |peer| line(rule, peer))).collect()
}

fn group(network: &Network<'_>, name: Value, tags: &Value) -> Part {
    let body = value!({
        "Region": network.region,
        "VpcId": network.id(),
        "GroupName": name,
        "Description": "Managed by Kyku",
        "Tags": tags,
    });
    Part::new(&GROUP, body)
}

fn rules(network: &Network<'_>, group: &PartRef, ingress: &[Value], egress: &[Value]) -> Part {
    let body = value!({ "Region": network.region, "GroupId": group, "Ingress": ingress, "Egress": egress });
    Part::new(&RULES, body)
}

/// Adds a group for another resource's own use.
pub(super) fn firewall(
    parts: &mut Parts<'_>,
    network: &Network<'_>,
    tags: &Value,
    [ingress, egress]: [&[Value]; 2],
) -> [PartRef; 2] {
    let group = parts.add("firewall", group(network, parts.name_with("firewall", NAMING), tags));
    let rules = parts.add("firewall-rules", rules(network, &group, ingress, egress));
    [group, rules]
}

/// TCP to one port, from a range that may be known only later.
pub(super) fn tcp_line(port: u16, range: Value) -> Value {
    Value::concat(vec![rule_start("tcp", Some((port.into(), port.into()))).to_value(), range])
}

impl Supports<SecurityGroup> for Aws {
    type CustomConfig = AwsSecurityGroupCustomConfig;

    fn lower(&self, declared: &SecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        let (network, tags) = (Network::of(&declared.network), tags::declared(parts));
        parts.check_name(NAMING);
        let main = parts.main(group(&network, parts.name(NAMING), &tags));
        let egress = declared.egress_rules();
        let rules =
            parts.add("rules", rules(&network, &main, &lines(&declared.ingress), &lines(&egress)));
        parts.output("arn", main.attribute("arn"));
        parts.output("rules", rules);
        Ok(())
    }
}

impl Supports<ExistingSecurityGroup> for Aws {
    type CustomConfig = Untyped;

    fn lower(&self, group: &ExistingSecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        let network = Network::of(&group.network);
        let mut query = group.query("GroupId", "GroupName")?;
        query.insert("Region", network.region);
        query.insert("VpcId", network.id());
        let found = parts.main(Part::lookup(&GROUP, query));
        parts.output("arn", found.attribute("arn"));
        // Its rules are its owner's, so its users have only the group itself to wait for.
        parts.output("rules", found);
        Ok(())
    }
}
