//! Networks, subnetworks, routers and firewalls.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Net};
use serde_json::{Value, json};

use super::Kind;
use super::collection::{change, fill, revise};
use super::links::{Place, link_to};
use crate::fake::cloud::{Answer, Call, Handler};
use crate::fake::gcp::common::{invalid, is_name, require};
use crate::fake::json::{Json, fields};
use crate::fake::values::{free_address, gateway, is_port_range, overlap, range};
use crate::fake::world::World;

pub(super) const KINDS: &[Kind] = &[
    Kind {
        fixed: &["description", "autoCreateSubnetworks", "networkProfile"],
        complete: complete_network,
        ..Kind::new("networks", "network")
    },
    Kind {
        fixed: &["description", "network", "ipCidrRange", "purpose"],
        fingerprinted: true,
        complete: complete_subnetwork,
        ..Kind::new("subnetworks", "subnetwork")
    },
    Kind { fixed: &["network"], complete: complete_router, ..Kind::new("routers", "router") },
    Kind {
        fixed: &["network", "direction"],
        complete: complete_firewall,
        ..Kind::new("firewalls", "firewall")
    },
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation {
        "networks.patch" => patch_network,
        "subnetworks.expandIpCidrRange" => expand_subnetwork,
        _ => return None,
    })
}

/// An address in a subnetwork that nothing in its network has.
pub(super) fn private_address(world: &World, subnetwork: &Value) -> Answer<String> {
    let interfaces =
        world.all("instances").flat_map(|instance| instance["networkInterfaces"].items());
    let holders = interfaces.chain(world.all("addresses")).chain(world.all("forwardingRules"));
    let here = holders.filter(|holder| holder["subnetwork"] == subnetwork["selfLink"]);
    let taken: HashSet<_> = here
        .flat_map(|holder| ["networkIP", "address", "IPAddress"].map(|field| holder[field].text()))
        .collect();
    free_address(subnet_range(subnetwork)?, &taken)
        .ok_or_else(|| invalid("The IP space of the subnetwork is exhausted"))
}

fn complete_network(_: &mut World, _: &Place, network: &mut Value) -> Answer<()> {
    let legacy = network["autoCreateSubnetworks"].is_null() || !network["IPv4Range"].is_null();
    require(!legacy, "Creation of legacy mode networks is deprecated: set autoCreateSubnetworks")?;
    let defaults = json!({
        "mtu": 1460,
        "routingConfig": { "routingMode": "REGIONAL" },
        "networkFirewallPolicyEnforcementOrder": "AFTER_CLASSIC_FIREWALL",
    });
    fill(network, defaults);
    require((1300..=8896).contains(&network["mtu"].number()), "mtu must be from 1300 to 8896")
}

fn patch_network(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, network, request| {
        let new = network.clone().merged(request);
        if new["mtu"] != network["mtu"] {
            let alone =
                fields(&new).all(|(field, value)| field == "mtu" || network[field] == *value);
            require(alone, "Other fields cannot be modified when modifying the MTU")?;
            let running =
                world.all("instances").filter(|instance| instance["status"] != "TERMINATED");
            let inside = running.flat_map(|instance| instance["networkInterfaces"].items());
            require(
                inside.filter(|nic| nic["network"] == network["selfLink"]).count() == 0,
                "The MTU cannot change while an instance in the network is running",
            )?;
        }
        revise(world, place, network, new, request)
    })
}

fn subnet_range(holder: &Value) -> Answer<Ipv4Net> {
    let valid =
        range(holder["ipCidrRange"].text()).filter(|range| (4..=29).contains(&range.prefix_len()));
    valid.ok_or_else(|| invalid("Invalid value for field 'ipCidrRange'"))
}

fn complete_subnetwork(world: &mut World, _: &Place, subnetwork: &mut Value) -> Answer<()> {
    require(subnetwork["network"].is_string(), "Required field 'network' not specified")?;
    let own = subnet_range(subnetwork)?;
    let clash = world.all("subnetworks").any(|other| {
        let sibling = other["network"] == subnetwork["network"] && other["id"] != subnetwork["id"];
        sibling && subnet_range(other).is_ok_and(|other| overlap(own, other))
    });
    require(!clash, "The range conflicts with an existing subnetwork")?;
    let defaults = json!({
        "gatewayAddress": gateway(own), "purpose": "PRIVATE", "stackType": "IPV4_ONLY",
        "privateIpGoogleAccess": false, "privateIpv6GoogleAccess": "DISABLE_GOOGLE_ACCESS",
    });
    fill(subnetwork, defaults);
    Ok(())
}

fn expand_subnetwork(world: &mut World, call: &Call) -> Answer {
    change(world, call, |world, place, subnetwork, request| {
        require(
            subnet_range(request)?.contains(&subnet_range(subnetwork)?),
            "The new range must contain the old one",
        )?;
        subnetwork.merge(request);
        complete_subnetwork(world, place, subnetwork)
    })
}

fn complete_router(_: &mut World, _: &Place, router: &mut Value) -> Answer<()> {
    fill(router, json!({ "encryptedInterconnectRouter": false }));
    for nat in router["nats"].items_mut() {
        require(
            nat["sourceSubnetworkIpRangesToNat"].is_string(),
            "Required field 'sourceSubnetworkIpRangesToNat' not specified",
        )?;
        fill(
            nat,
            json!({ "type": "PUBLIC", "endpointTypes": ["ENDPOINT_TYPE_VM"], "enableEndpointIndependentMapping": false }),
        );
    }
    Ok(())
}

fn complete_firewall(_: &mut World, _: &Place, firewall: &mut Value) -> Answer<()> {
    let defaults = json!({
        "network": link_to("global/networks/default"), "direction": "INGRESS", "priority": 1000,
        "description": "", "disabled": false, "logConfig": { "enable": false },
    });
    fill(firewall, defaults);
    let has = |field: &str| !firewall[field].items().is_empty();
    require(
        has("allowed") != has("denied"),
        "Exactly one of 'allowed' and 'denied' must be given",
    )?;
    for rule in firewall["allowed"].items().iter().chain(firewall["denied"].items()) {
        let ports = rule["ports"].items();
        require(
            ports.is_empty() || matches!(rule["IPProtocol"].text(), "tcp" | "udp" | "sctp"),
            "Ports may only be specified on tcp, udp and sctp",
        )?;
        require(
            ports.iter().all(|port| *port == "0-65535" || is_port_range(port.text())),
            "Invalid port",
        )?;
    }
    let mut tags = firewall["sourceTags"].items().iter().chain(firewall["targetTags"].items());
    require(tags.all(|tag| is_name(tag.text(), 63)), "Invalid network tag")?;
    check_ranges(firewall)?;
    let ingress = firewall["direction"] == "INGRESS";
    require(ingress || !has("sourceTags"), "Source tags cannot be used on an egress rule")?;
    // A rule that names no other end is open to all.
    if ingress && !["sourceRanges", "sourceTags", "sourceServiceAccounts"].into_iter().any(has) {
        firewall["sourceRanges"] = json!(["0.0.0.0/0"]);
    } else if !ingress && !has("destinationRanges") {
        firewall["destinationRanges"] = json!(["0.0.0.0/0"]);
    }
    Ok(())
}

fn check_ranges(firewall: &Value) -> Answer<()> {
    let ranges =
        firewall["sourceRanges"].items().iter().chain(firewall["destinationRanges"].items());
    let is_ipv4 = |range: &Value| {
        let address = range.text().parse::<IpNet>().map(|range| range.addr()).ok();
        address.or(range.text().parse::<IpAddr>().ok()).map(|address| address.is_ipv4())
    };
    let families: HashSet<_> = ranges.map(is_ipv4).collect();
    require(!families.contains(&None), "Must be a CIDR address range")?;
    require(families.len() <= 1, "Mixture of IPv4 and IPv6 in the same rule is not allowed")
}
