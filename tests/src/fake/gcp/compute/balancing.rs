//! The parts of a load balancer, and addresses.

use serde_json::{Value, json};

use super::collection::{PAGE, change, fill};
use super::links::{Place, is_near, key_of, resolve};
use super::{Kind, Labels, networks};
use crate::fake::cloud::{Answer, Call, Handler, ensure};
use crate::fake::gcp::common::{self, check_fingerprint, error, fetch, invalid, require};
use crate::fake::json::Json;
use crate::fake::values::{CERTIFICATE_PEM, is_port_range, overlap, public_ipv4, range};
use crate::fake::world::World;

pub(super) const KINDS: &[Kind] = &[
    Kind {
        labels: Labels::OnlyAfterCreate,
        complete: complete_address,
        ..Kind::new("addresses", "address")
    },
    Kind { fingerprinted: true, ..Kind::new("instanceGroups", "instanceGroup") },
    Kind { complete: complete_health_check, ..Kind::new("healthChecks", "healthCheck") },
    Kind {
        fixed: &["loadBalancingScheme"],
        fingerprinted: true,
        complete: complete_backend_service,
        ..Kind::new("backendServices", "backendService")
    },
    Kind { fingerprinted: true, complete: complete_url_map, ..Kind::new("urlMaps", "urlMap") },
    Kind {
        fingerprinted: true,
        complete: |_, _, it| needs(it, "urlMap"),
        ..Kind::new("targetHttpProxies", "targetHttpProxy")
    },
    Kind {
        fingerprinted: true,
        complete: complete_https_proxy,
        ..Kind::new("targetHttpsProxies", "targetHttpsProxy")
    },
    Kind {
        complete: |_, _, it| needs(it, "service"),
        ..Kind::new("targetTcpProxies", "targetTcpProxy")
    },
    Kind { complete: complete_certificate, ..Kind::new("sslCertificates", "sslCertificate") },
    Kind {
        fixed: &[
            "description",
            "IPAddress",
            "IPProtocol",
            "portRange",
            "ports",
            "loadBalancingScheme",
            "network",
            "subnetwork",
            "backendService",
        ],
        fingerprinted: true,
        labels: Labels::OnlyAfterCreate,
        complete: complete_forwarding_rule,
        ..Kind::new("forwardingRules", "forwardingRule")
    },
];

pub(super) fn route(operation: &str) -> Option<Handler> {
    Some(match operation.strip_prefix("instanceGroups.")? {
        "addInstances" => |world, call| change_members(world, call, true),
        "removeInstances" => |world, call| change_members(world, call, false),
        "listInstances" => list_members,
        "setNamedPorts" => set_named_ports,
        _ => return None,
    })
}

pub(super) fn derive_address(world: &World, address: &mut Value) {
    let users = world.all("forwardingRules").filter(|rule| {
        rule["IPAddress"] == address["address"] && rule["subnetwork"] == address["subnetwork"]
    });
    let users = users.chain(super::instances::holders(world, &address["address"]));
    address["users"] = users.map(|user| user["selfLink"].clone()).collect();
    address["status"] =
        json!(if address["users"].items().is_empty() { "RESERVED" } else { "IN_USE" });
}

pub(super) fn derive_group(world: &World, group: &mut Value) {
    group["size"] = json!(
        world.note("instanceGroups", key_of(group["selfLink"].text()), "members").items().len()
    );
}

fn needs(object: &Value, field: &str) -> Answer<()> {
    require(!object[field].is_null(), &format!("Required field '{field}' not specified"))
}

/// An address in the subnetwork that `holder` names, or a public one if it is not `internal`.
fn allocate(world: &mut World, place: &Place, holder: &Value, internal: bool) -> Answer<String> {
    if !internal {
        return Ok(public_ipv4(world.next_id()));
    }
    needs(holder, "subnetwork")?;
    let subnetwork = resolve(world, holder["subnetwork"].text())?;
    require(
        place.scope == "global" || is_near(place, &subnetwork),
        "The subnetwork is in another region",
    )?;
    networks::private_address(world, &subnetwork)
}

fn complete_address(world: &mut World, place: &Place, address: &mut Value) -> Answer<()> {
    fill(
        address,
        json!({ "addressType": "EXTERNAL", "networkTier": "PREMIUM", "description": "" }),
    );
    let internal = address["addressType"] == "INTERNAL";
    if address["purpose"] == "VPC_PEERING" {
        require(
            internal && place.scope == "global",
            "A peering range must be a global internal address",
        )?;
        needs(address, "network")?;
        address["address"] = json!(peering_range(world, address)?);
    } else if address["address"].is_null() {
        address["address"] = json!(allocate(world, place, address, internal)?);
    }
    Ok(())
}

/// The start of a range that overlaps nothing else in the network.
fn peering_range(world: &World, address: &Value) -> Answer<String> {
    let length = address["prefixLength"].number();
    require((8..=24).contains(&length), "prefixLength must be from 8 to 24")?;
    let range_of = |it: &Value| {
        range(it["ipCidrRange"].text()).or(range(&format!(
            "{}/{}",
            it["address"].text(),
            it["prefixLength"]
        )))
    };
    let neighbours = world.all("subnetworks").chain(world.all("addresses"));
    let used: Vec<_> =
        neighbours.filter(|it| it["network"] == address["network"]).filter_map(range_of).collect();
    let is_free = |candidate: &_| !used.iter().any(|other| overlap(*other, *candidate));
    let found = match address["address"].is_null() {
        true => range("10.0.0.0/8").and_then(|pool| pool.subnets(length as u8).ok()?.find(is_free)),
        false => range_of(address).filter(is_free),
    };
    found.map(|range| range.addr().to_string()).ok_or_else(|| invalid("The range is not free"))
}

fn complete_health_check(_: &mut World, _: &Place, check: &mut Value) -> Answer<()> {
    needs(check, "type")?;
    fill(
        check,
        json!({ "checkIntervalSec": 5, "timeoutSec": 5, "healthyThreshold": 2, "unhealthyThreshold": 2 }),
    );
    let protocol = check["type"].text().to_lowercase();
    let field = format!("{protocol}HealthCheck");
    needs(check, &field)?;
    let others =
        ["tcp", "ssl", "http", "https", "http2"].into_iter().filter(|other| *other != protocol);
    require(
        others.into_iter().all(|other| check[format!("{other}HealthCheck")].is_null()),
        "Only the check of its type may be set",
    )?;
    fill(&mut check[&field], json!({ "proxyHeader": "NONE" }));
    if protocol.starts_with("http") {
        fill(&mut check[&field], json!({ "requestPath": "/" }));
    }
    require(
        check["timeoutSec"].number() <= check["checkIntervalSec"].number(),
        "timeoutSec may not exceed checkIntervalSec",
    )
}

fn complete_backend_service(_: &mut World, place: &Place, service: &mut Value) -> Answer<()> {
    let defaults = json!({
        "loadBalancingScheme": "EXTERNAL", "protocol": if place.scope == "global" { "HTTP" } else { "TCP" },
        "description": "", "timeoutSec": 30, "sessionAffinity": "NONE", "connectionDraining": { "drainingTimeoutSec": 0 },
    });
    fill(service, defaults);
    let passthrough =
        place.scope != "global" && !service["loadBalancingScheme"].text().ends_with("_MANAGED");
    if !passthrough {
        fill(service, json!({ "port": 80, "portName": "http", "enableCDN": false }));
    }
    require(
        service["backends"].items().is_empty() || service["healthChecks"].items().len() == 1,
        "A backend service needs one health check",
    )?;
    for backend in service["backends"].items_mut() {
        needs(backend, "group")?;
        if passthrough {
            fill(backend, json!({ "balancingMode": "CONNECTION" }));
            require(
                backend["balancingMode"] == "CONNECTION",
                "A passthrough balancer needs the CONNECTION balancing mode",
            )?;
        } else {
            fill(backend, json!({ "balancingMode": "UTILIZATION", "capacityScaler": 1 }));
        }
    }
    Ok(())
}

fn complete_url_map(_: &mut World, _: &Place, map: &mut Value) -> Answer<()> {
    let defaults = [
        &map["defaultService"],
        &map["defaultUrlRedirect"],
        &map["defaultRouteAction"]["weightedBackendServices"],
    ];
    require(
        defaults.iter().filter(|default| !default.is_null()).count() == 1,
        "A URL map needs exactly one default",
    )
}

fn complete_https_proxy(_: &mut World, _: &Place, proxy: &mut Value) -> Answer<()> {
    needs(proxy, "urlMap")?;
    fill(proxy, json!({ "quicOverride": "NONE" }));
    require(
        !proxy["sslCertificates"].items().is_empty() || proxy["certificateMap"].is_string(),
        "At least 1 SSL certificate must be specified",
    )
}

/// A managed certificate stays in `PROVISIONING`: it is issued only once its names lead to the balancer.
fn complete_certificate(_: &mut World, place: &Place, certificate: &mut Value) -> Answer<()> {
    fill(certificate, json!({ "type": "SELF_MANAGED" }));
    if certificate["type"] == "MANAGED" {
        require(place.scope == "global", "A managed certificate cannot be regional")?;
        needs(&certificate["managed"], "domains")?;
        let states: Value = certificate["managed"]["domains"]
            .items()
            .iter()
            .map(|name| (name.text(), "PROVISIONING"))
            .collect();
        certificate["managed"].merge(&json!({ "status": "PROVISIONING", "domainStatus": states }));
    } else {
        let keys = [
            certificate.unset("privateKey"),
            certificate.unset("selfManaged")["privateKey"].take(),
        ];
        require(keys.iter().any(Value::is_string), "Required field 'privateKey' not specified")?;
        fill(certificate, json!({ "certificate": CERTIFICATE_PEM }));
    }
    Ok(())
}

fn complete_forwarding_rule(world: &mut World, place: &Place, rule: &mut Value) -> Answer<()> {
    fill(
        rule,
        json!({ "IPProtocol": "TCP", "loadBalancingScheme": "EXTERNAL", "networkTier": "PREMIUM", "description": "" }),
    );
    require(
        rule["target"].is_null() != rule["backendService"].is_null(),
        "Exactly one of 'target' and 'backendService' must be given",
    )?;
    if let Some(ports) = rule["portRange"].as_str() {
        require(is_port_range(ports), "Invalid value for field 'portRange'")?;
        if !ports.contains('-') {
            rule["portRange"] = json!(format!("{ports}-{ports}"));
        }
    }
    if let Some(link) = rule["subnetwork"].as_str() {
        let network = resolve(world, link)?["network"].take();
        fill(rule, json!({ "network": network }));
    }
    let scheme = rule["loadBalancingScheme"].text();
    if place.scope != "global" && scheme.ends_with("_MANAGED") {
        let serves = |it: &Value| {
            it["purpose"] == "REGIONAL_MANAGED_PROXY"
                && it["network"] == rule["network"]
                && is_near(place, it)
        };
        require(
            world.all("subnetworks").any(serves),
            "An active proxy-only subnetwork is required in the same region and network",
        )?;
    }
    // A link to a reserved address reads back as the address itself.
    rule["IPAddress"] = match rule["IPAddress"].as_str() {
        Some(link) if link.contains('/') => resolve(world, link)?["address"].take(),
        Some(address) => json!(address),
        None => json!(allocate(world, place, rule, scheme.starts_with("INTERNAL"))?),
    };
    let clash = world.all("forwardingRules").any(|other| {
        other["id"] != rule["id"]
            && ["IPAddress", "IPProtocol", "portRange", "ports", "network"]
                .iter()
                .all(|field| other[field] == rule[field])
    });
    require(!clash, "The IP address and port are in use by another forwarding rule")
}

fn change_members(world: &mut World, call: &Call, joining: bool) -> Answer {
    change(world, call, |world, place, _, request| {
        let mut members = world.note("instanceGroups", place.key(), "members").clone();
        for link in request["instances"].items().iter().map(|entry| &entry["instance"]) {
            require(place.holds(link), "The instance must be in the group's zone")?;
            let is_balanced = |(_, group): &(&str, &str)| {
                *group != place.key() && !world.noting("uses", &json!(group)).is_empty()
            };
            ensure(!joining || !world.noting("members", link).iter().any(is_balanced), || {
                error(
                    400,
                    "instanceInMultipleLoadBalancedIgs",
                    "An instance may belong to at most one load-balanced instance group",
                )
            })?;
            let reason = if joining { "memberAlreadyExists" } else { "memberNotFound" };
            ensure(members.has(link) != joining, || {
                error(400, reason, &format!("Cannot change the membership of {link}"))
            })?;
            members.items_mut().retain(|member| member != link);
            members.items_mut().extend(joining.then(|| link.clone()));
        }
        world.set_note("instanceGroups", place.key(), "members", members);
        Ok(())
    })
}

fn list_members(world: &mut World, call: &Call) -> Answer {
    let key = Place::of(call).key();
    let group = fetch(world, "instanceGroups", &key)?;
    let members = world.note("instanceGroups", &key, "members").items().iter().map(|link| {
        Ok(json!({ "instance": link, "status": resolve(world, link.text())?["status"], "namedPorts": group["namedPorts"] }))
    });
    common::page(world, call, "items", members.collect::<Answer<_>>()?, PAGE)
}

fn set_named_ports(world: &mut World, call: &Call) -> Answer {
    change(world, call, |_, _, group, request| {
        if let Some(given) = request.get("fingerprint") {
            check_fingerprint(&group["fingerprint"], given)?;
        }
        group["namedPorts"] = request["namedPorts"].clone();
        Ok(())
    })
}
