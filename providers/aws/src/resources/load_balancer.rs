//! `LoadBalancer`: an application or network balancer, with a target group for each target port.

use std::collections::BTreeMap;

use kyku::provider::decide::unsupported;
use kyku::provider::placement::check_groups;
use kyku::provider::{Naming, Part, PartRef, Parts};
use kyku::resources::{Listener, ListenerProtocol, LoadBalancer, Rule};
use kyku::{Ref, Result, Supports, Value, value};

use super::certificate::Certificates;
use super::network::Network;
use super::security_group::{firewall, lines, tcp_line};
use crate::kinds::elb::tables::{BALANCER, LISTENER, TARGET_GROUP};
use crate::{Aws, AwsLoadBalancerCustomConfig, tags};

const NAMING: Naming = Naming::up_to(32);
/// AWS puts this before the host name of a private balancer.
const OWN_NAMING: Naming = NAMING.never_starting("internal-");
/// TLS 1.2 and 1.3. The API's own default still allows 1.0.
const TLS_POLICY: &str = "ELBSecurityPolicy-TLS13-1-2-2021-06";

struct Lowering<'a> {
    balancer: &'a LoadBalancer,
    network: Network<'a>,
    tags: Value,
    is_tcp: bool,
}

impl Lowering<'_> {
    /// Its groups, and their rules.
    fn firewalls(&self, parts: &mut Parts<'_>) -> [Value; 2] {
        let LoadBalancer { security_groups, listeners, public, redirect_http, network, .. } =
            self.balancer;
        check_groups(network, security_groups, parts);
        if !security_groups.is_empty() {
            return ["provider_id", "rules"]
                .map(|output| security_groups.iter().map(|group| group.output(output)).collect());
        }
        let clients = if *public { value!("0.0.0.0/0") } else { network.cidr() };
        let ports =
            listeners.iter().map(|listener| listener.port).chain(redirect_http.then_some(80));
        let ingress: Vec<_> = ports.map(|port| tcp_line(port, clients.clone())).collect();
        let egress = lines(&[Rule::all().to("0.0.0.0/0")]);
        firewall(parts, &self.network, &self.tags, [&ingress, &egress]).map(|part| value!([part]))
    }

    fn target_group(&self, parts: &mut Parts<'_>, main: &PartRef, port: u16) -> PartRef {
        let protocol = if self.is_tcp { "TCP" } else { "HTTP" };
        // An application balancer cannot check a bare port, so any answer but a 5xx stands for that.
        let (check, path, healthy) = match (self.balancer.health_path.as_deref(), self.is_tcp) {
            (Some(path), _) => ("HTTP", Some(path), Some("200-399")),
            (None, false) => ("HTTP", Some("/"), Some("200-499")),
            (None, true) => ("TCP", None, None),
        };
        let body = value!({
            "Region": self.network.region,
            "Name": parts.name_with(&port.to_string(), NAMING),
            "VpcId": self.network.id(),
            "ForBalancer": main,
            "Protocol": protocol,
            "Port": port,
            "TargetType": "instance",
            "HealthCheckProtocol": check,
            "HealthCheckPath": path,
            "Matcher": healthy.map(|codes| value!({ "HttpCode": codes })),
            "TargetIds": self.balancer.targets.iter().map(Ref::provider_id).collect::<Value>(),
            "Tags": self.tags,
        });
        let group = Part::new(&TARGET_GROUP, body).configured_by("target_group");
        let group = parts.add(&format!("targets-{port}"), group);
        parts.output(format!("target_group_arn({port})"), &group);
        group
    }

    fn listener(&self, main: &PartRef, port: u16, protocol: &str, action: Value) -> Part {
        let body = value!({
            "Region": self.network.region,
            "LoadBalancerArn": main,
            "Port": port,
            "Protocol": protocol,
            "DefaultActions": [action],
            "Tags": self.tags,
        });
        Part::new(&LISTENER, body)
    }

    fn listeners(&self, parts: &mut Parts<'_>, main: &PartRef) {
        let mut groups = BTreeMap::new();
        let mut certificates = Certificates::new(self.network.region, &self.tags);
        for Listener { port, protocol, target_port, tls, .. } in &self.balancer.listeners {
            let group = groups
                .entry(target_port)
                .or_insert_with(|| self.target_group(parts, main, *target_port));
            let forward = value!({ "Type": "forward", "TargetGroupArn": *group });
            let mut listener =
                self.listener(main, *port, &protocol.as_str().to_uppercase(), forward);
            if let Some(tls) = tls {
                let certificate = value!({ "CertificateArn": certificates.arn(parts, tls) });
                let secure = value!({ "Certificates": [certificate], "SslPolicy": TLS_POLICY });
                listener = listener.merged(secure).configured_by("https_listener");
            }
            add_listener(parts, *port, listener);
        }
        let secure = self.balancer.listeners.iter().filter(|it| it.tls.is_some()).map(|it| it.port);
        if let Some(port) =
            secure.min_by_key(|port| *port != 443).filter(|_| self.balancer.redirect_http)
        {
            let to =
                value!({ "Protocol": "HTTPS", "Port": port.to_string(), "StatusCode": "HTTP_301" });
            let redirect = value!({ "Type": "redirect", "RedirectConfig": to });
            add_listener(parts, 80, self.listener(main, 80, "HTTP", redirect));
        }
    }
}

fn add_listener(parts: &mut Parts<'_>, port: u16, listener: Part) {
    let listener = parts.add(&format!("listener-{port}"), listener);
    parts.output(format!("listener_arn({port})"), listener);
}

impl Supports<LoadBalancer> for Aws {
    type CustomConfig = AwsLoadBalancerCustomConfig;

    fn lower(&self, balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Result<()> {
        let tcp = |listener: &Listener| listener.protocol == ListenerProtocol::Tcp;
        let is_tcp = balancer.listeners.iter().any(tcp);
        if is_tcp && !balancer.listeners.iter().all(tcp) {
            return Err(unsupported(
                "AWS",
                "listeners",
                "put the tcp listeners on a balancer of their own",
            ));
        }
        let (network, tags) = (Network::of(&balancer.network), tags::declared_plainly(parts));
        parts.check_name(OWN_NAMING);
        let subnets = if balancer.public { network.subnets(true) } else { network.inner_subnets() };
        let lowering = Lowering { balancer, network, tags, is_tcp };
        let [groups, rules] = lowering.firewalls(parts);
        let body = value!({
            "Region": lowering.network.region,
            "Name": parts.name(OWN_NAMING),
            "Type": if is_tcp { "network" } else { "application" },
            "Scheme": if balancer.public { "internet-facing" } else { "internal" },
            "Subnets": subnets,
            "SecurityGroups": groups,
            "Tags": lowering.tags,
        });
        let routes = lowering.network.routes(balancer.public);
        let main = parts.main(Part::new(&BALANCER, body).after(routes).after(rules));
        lowering.listeners(parts, &main);
        parts.output("arn", &main);
        parts.output("address", main.attribute("address"));
        parts.output("zone", main.attribute("zone"));
        parts.output("zone_id", main.attribute("zone"));
        parts.output("security_group_ids", groups);
        Ok(())
    }
}
