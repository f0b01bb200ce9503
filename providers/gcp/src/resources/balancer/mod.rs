//! `LoadBalancer`: a proxy balancer, global if it is public and regional if not.
//!
//! Its address is the main part. Each listener is a forwarding rule and a proxy, and each port of
//! the targets a backend service with its health check. A part is named after all that it cannot
//! change, so an edit makes the new chain first and then turns the forwarding rule to it.

pub(super) mod kinds;

use std::collections::{BTreeMap, BTreeSet};

use kinds::{
    ADDRESS, BACKEND_SERVICE, CERTIFICATE, FORWARDING_RULE, GROUP, HEALTH_CHECK, HTTP_PROXY,
    HTTPS_PROXY, TCP_PROXY, URL_MAP,
};
use kyku::provider::{Part, PartRef, Parts};
use kyku::resources::{Listener, ListenerProtocol, LoadBalancer, Tls, Zone};
use kyku::{Result, Supports, ToValue, Value, value};

use super::security_group::FIREWALL;
use super::vpc::SUBNETWORK;
use super::{NAMING, name, refuse, region};
use crate::{Gcp, GcpLoadBalancerCustomConfig};

/// Where Google's health checks and global proxies connect from.
const GOOGLE_RANGES: [&str; 2] = ["35.191.0.0/16", "130.211.0.0/22"];
/// Where a private balancer's proxies run. It is outside the ranges that networks usually have.
const PROXY_RANGE: &str = "100.64.0.0/23";

impl Supports<LoadBalancer> for Gcp {
    type CustomConfig = GcpLoadBalancerCustomConfig;

    fn lower(&self, balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            !balancer.security_groups.is_empty(),
            "security_groups",
            "remove them: its firewalls apply to machines only",
        );
        let is_managed = |listener: &Listener| matches!(listener.tls, Some(Tls::Managed { .. }));
        let instead = "use `Tls::existing` with a regional certificate: Google issues them for public balancers only";
        refuse(
            parts,
            !balancer.public && balancer.listeners.iter().any(is_managed),
            "Tls::managed",
            instead,
        );

        let region = (!balancer.public).then(|| region(&balancer.network));
        let mut body = value!({ "name": name(parts, 63), "region": region });
        if !balancer.public {
            body.insert("addressType", "INTERNAL");
            body.insert("purpose", "SHARED_LOADBALANCER_VIP");
            body.insert("subnetwork", balancer.network.output("subnetwork"));
        }
        let address = parts.main(Part::new(&ADDRESS, body)).attribute("address");
        parts.output("address", &address);

        let mut chain = Chain { balancer, parts, region, address, made: BTreeMap::new() };
        let groups = chain.groups();
        chain.firewall();
        for listener in &balancer.listeners {
            let proxy = chain.proxy(listener, &groups);
            chain.forward(listener.protocol.as_str(), listener.port, &proxy);
        }
        if let Some(secure) =
            balancer.listeners.iter().find(|it| balancer.redirect_http && it.tls.is_some())
        {
            let host = match &secure.tls {
                Some(Tls::Managed { domains, .. }) if secure.port != 443 => {
                    domains.first().map(|name| format!("{name}:{}", secure.port))
                }
                _ => None,
            };
            refuse(
                chain.parts,
                secure.port != 443 && host.is_none(),
                "redirect_http",
                "serve HTTPS on port 443, or use `Tls::managed`",
            );
            let redirect =
                value!({ "httpsRedirect": true, "stripQuery": false, "hostRedirect": host });
            let map = chain.add(
                "redirect-map",
                Part::new(&URL_MAP, value!({ "defaultUrlRedirect": redirect })),
            );
            let proxy =
                chain.add("redirect-proxy", Part::new(&HTTP_PROXY, value!({ "urlMap": map })));
            chain.forward("http", 80, &proxy);
        }
        Ok(())
    }
}

struct Chain<'a, 'p> {
    balancer: &'a LoadBalancer,
    parts: &'a mut Parts<'p>,
    /// `None` for a global balancer.
    region: Option<Value>,
    address: Value,
    made: BTreeMap<String, PartRef>,
}

fn port_name(port: u16) -> String {
    format!("port-{port}")
}

impl Chain<'_, '_> {
    /// Adds a part under these words, unless another listener has.
    fn add(&mut self, words: &str, part: Part) -> PartRef {
        let common = value!({ "name": self.parts.name_with(words, NAMING), "region": self.region });
        self.made
            .entry(words.to_owned())
            .or_insert_with(|| self.parts.add(words, part.merged(common)))
            .clone()
    }

    fn scheme(&self) -> &'static str {
        if self.balancer.public { "EXTERNAL_MANAGED" } else { "INTERNAL_MANAGED" }
    }

    fn target_ports(&self) -> BTreeSet<u16> {
        self.balancer.listeners.iter().map(|listener| listener.target_port).collect()
    }

    /// An instance group for each zone that has targets.
    fn groups(&mut self) -> Vec<PartRef> {
        let mut zones: BTreeMap<Zone<'_>, Vec<Value>> = BTreeMap::new();
        for vm in &self.balancer.targets {
            self.parts.reserve(
                vm.id(),
                "balancer",
                "Google puts a machine behind one balancer only: give that one all the listeners",
            );
            zones
                .entry(vm.declared().map_or(Zone::Index(0), |vm| vm.zone()))
                .or_default()
                .push(vm.provider_id());
        }
        let ports: Value = self
            .target_ports()
            .into_iter()
            .map(|port| value!({ "name": port_name(port), "port": port }))
            .collect();
        let network = &self.balancer.network;
        let group = |(zone, instances)| {
            let body = value!({ "region": region(network), "zone": zone, "network": network.provider_id(), "namedPorts": ports, "instances": instances });
            self.add(&format!("zone-{zone}"), Part::new(&GROUP, body))
        };
        zones.into_iter().map(group).collect()
    }

    /// Lets the proxies and the health checks reach the targets, whatever groups those are in.
    fn firewall(&mut self) {
        let balancer = self.balancer;
        if balancer.targets.is_empty() {
            return;
        }
        let ports: Vec<_> = self.target_ports().iter().map(u16::to_string).collect();
        let body = value!({
            "name": self.parts.name_with("health", NAMING),
            "network": balancer.network.provider_id(),
            "direction": "INGRESS",
            "allowed": [{ "IPProtocol": "tcp", "ports": ports }],
            "sourceRanges": GOOGLE_RANGES.into_iter().chain((!balancer.public).then_some(PROXY_RANGE)).collect::<Value>(),
            "destinationRanges": balancer.targets.iter().map(|vm| vm.output("private_ip")).collect::<Value>(),
        });
        self.parts.add("firewall", Part::new(&FIREWALL, body));
    }

    fn backend(&mut self, protocol: &str, port: u16, groups: &[PartRef]) -> PartRef {
        let check = match &self.balancer.health_path {
            Some(path) => {
                value!({ "type": "HTTP", "httpHealthCheck": { "port": port, "requestPath": path } })
            }
            None => value!({ "type": "TCP", "tcpHealthCheck": { "port": port } }),
        };
        let check = self.add(
            &format!("check-{port}"),
            Part::new(&HEALTH_CHECK, check).configured_by("health_check"),
        );
        let backend =
            |group| value!({ "group": group, "balancingMode": "UTILIZATION", "capacityScaler": 1 });
        let body = value!({
            "loadBalancingScheme": self.scheme(),
            "protocol": protocol.to_uppercase(),
            "portName": port_name(port),
            "healthChecks": [check],
            "backends": groups.iter().map(backend).collect::<Value>(),
        });
        self.add(
            &format!("backend-{protocol}-{port}"),
            Part::new(&BACKEND_SERVICE, body).configured_by("backend_service"),
        )
    }

    fn proxy(&mut self, listener: &Listener, groups: &[PartRef]) -> PartRef {
        let port = listener.target_port;
        let words = format!("proxy-{}-{}-{port}", listener.protocol, listener.port);
        if listener.protocol == ListenerProtocol::Tcp {
            let service = self.backend("tcp", port, groups);
            return self.add(&words, Part::new(&TCP_PROXY, value!({ "service": service })));
        }
        let service = self.backend("http", port, groups);
        let map = self.add(
            &format!("map-{port}"),
            Part::new(&URL_MAP, value!({ "defaultService": service })),
        );
        let certificate = match &listener.tls {
            None => return self.add(&words, Part::new(&HTTP_PROXY, value!({ "urlMap": map }))),
            Some(Tls::Existing(id)) => id.to_value(),
            Some(Tls::Managed { domains, .. }) => {
                refuse(
                    self.parts,
                    domains.iter().any(|name| name.contains('*')),
                    "Tls::managed",
                    "name each host: these certificates take no wildcard",
                );
                let domains: Vec<_> = BTreeSet::from_iter(domains).into_iter().cloned().collect();
                let body = value!({ "type": "MANAGED", "managed": { "domains": domains } });
                self.add(
                    &format!("certificate:{}", domains.join("+")),
                    Part::new(&CERTIFICATE, body),
                )
                .id()
            }
        };
        self.add(
            &words,
            Part::new(&HTTPS_PROXY, value!({ "urlMap": map, "sslCertificates": [certificate] })),
        )
    }

    fn forward(&mut self, protocol: &str, port: u16, proxy: &PartRef) {
        let network = &self.balancer.network;
        let body = value!({
            "loadBalancingScheme": self.scheme(),
            "IPAddress": self.address,
            "IPProtocol": "TCP",
            "portRange": format!("{port}-{port}"),
            "target": proxy,
            "network": self.region.as_ref().map(|_| network.provider_id()),
            "subnetwork": self.region.as_ref().map(|_| network.output("subnetwork")),
        });
        // A region of a network has one such subnetwork, so one that was looked up must bring its own.
        let proxies = self.region.as_ref().filter(|_| network.declared().is_some() && !self.made.contains_key("proxies")).map(|region| {
            let name = network.output("name").map(|name: String| format!("{}-proxies", name.chars().take(55).collect::<String>()));
            value!({ "name": name, "region": region, "network": network.provider_id(), "ipCidrRange": PROXY_RANGE, "purpose": "REGIONAL_MANAGED_PROXY", "role": "ACTIVE" })
        });
        if let Some(proxies) = proxies {
            let shared =
                self.parts.shared(network.id(), "proxies", Part::new(&SUBNETWORK, proxies));
            self.made.insert("proxies".to_owned(), shared);
        }
        let part = Part::new(&FORWARDING_RULE, body)
            .after(self.made.get("proxies").cloned())
            .configured_by("forwarding_rule");
        self.add(&format!("{protocol}-{port}"), part);
    }
}
