//! `LoadBalancer`.

use std::collections::BTreeMap;

use kyku::provider::{
    ApiResult, Attribute, Checked, Health, Key, Kind, List, Marking, Object, Part, Parts, Proposal,
    Sample, Step, Update, async_trait,
};
use kyku::resources::{Listener, ListenerProtocol, LoadBalancer, Tls};
use kyku::{Json, Result, Supports, ToValue, Value, value};
use kyku_http::rest::{Envelope, Rest, checked, items, plain, text};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{
    NAME, REGION, SETTLE_LONG, certificate, host_name, observed, refuse, region, setting, told,
    whole,
};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanLoadBalancerCustomConfig, offers};

pub(super) static BALANCER: Kind = Kind::new("load_balancer")
    .keys(&[
        NAME,
        REGION,
        Key::new("vpc_uuid").field("network").replaces(),
        Key::new("network").field("public").replaces(),
        setting("forwarding_rules").field("listeners").list(List::Set),
        setting("droplet_ids").field("targets").list(List::Set),
        setting("redirect_http_to_https").field("redirect_http"),
        setting("health_check"),
        setting("health_check.path").field("health_path"),
        setting("size_unit"),
        setting("sticky_sessions"),
        setting("enable_proxy_protocol"),
        setting("enable_backend_keepalive"),
        setting("http_idle_timeout_seconds"),
        setting("disable_lets_encrypt_dns_records"),
        setting("firewall"),
        setting("tls_cipher_policy"),
    ])
    .attributes(&[
        Attribute::new("address", Sample::Ip),
        Attribute::new("ipv6", Sample::Json("\"2001:db8::1\"")),
    ])
    .marking(Marking::Name)
    .identity(&["name"])
    .settle(SETTLE_LONG);

impl Supports<LoadBalancer> for Digitalocean {
    type CustomConfig = DigitaloceanLoadBalancerCustomConfig;

    fn lower(&self, balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Result<()> {
        let instead = "remove them: its firewalls apply to Droplets only; use `custom_config: { firewall: { .. } }`";
        refuse(parts, !balancer.security_groups.is_empty(), "security_groups", instead);
        let body = value!({
            "name": host_name(parts, 1),
            "region": region(&balancer.network),
            "vpc_uuid": balancer.network.provider_id(),
            "network": if balancer.public { "EXTERNAL" } else { "INTERNAL" },
            "forwarding_rules": forwarding_rules(balancer, parts),
            "droplet_ids": balancer.targets.iter().map(|vm| vm.output("number")).collect::<Value>(),
            "redirect_http_to_https": balancer.redirect_http,
            "health_check": {
                "protocol": if balancer.health_path.is_some() { "http" } else { "tcp" },
                "path": balancer.health_path,
                "port": balancer.listeners.first().map(|listener| listener.target_port),
            },
            // Otherwise DigitalOcean adds records that nothing owns.
            "disable_lets_encrypt_dns_records": true,
        });
        let main = parts.main(Part::new(&BALANCER, body));
        let has_ipv6 =
            parts.custom_config().get("network_stack").and_then(Value::as_str) == Some("DUALSTACK");
        for name in ["address"].into_iter().chain(has_ipv6.then_some("ipv6")) {
            parts.output(name, main.attribute(name));
        }
        Ok(())
    }
}

fn forwarding_rules(balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Value {
    // A redirect needs a rule for the port that it redirects.
    let secure =
        balancer.listeners.iter().find(|listener| balancer.redirect_http && listener.tls.is_some());
    let redirected = secure.map(|secure| Listener::http(80).to(secure.target_port));
    let mut issued = BTreeMap::new();
    let mut rule = |listener: &Listener| {
        let certificate = listener.tls.as_ref().map(|tls| match tls {
            Tls::Existing(id) => id.to_value(),
            Tls::Managed { zone, domains, .. } => {
                let mut domains = domains.clone();
                domains.sort();
                issued
                    .entry(domains)
                    .or_insert_with_key(|domains| certificate::lower(zone, domains, parts))
                    .clone()
            }
        });
        value!({
            "entry_protocol": listener.protocol.as_str(),
            "entry_port": listener.port,
            "target_protocol": if listener.protocol == ListenerProtocol::Tcp { "tcp" } else { "http" },
            "target_port": listener.target_port,
            "certificate_id": certificate,
        })
    };
    balancer.listeners.iter().chain(&redirected).map(&mut rule).collect()
}

pub(super) struct Balancers;

#[async_trait]
impl Rest<Ocean> for Balancers {
    fn kind(&self) -> &'static Kind {
        &BALANCER
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("load_balancer", "load_balancers")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("load_balancers"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let without_blanks = |rule: &Json| {
            let entries = rule
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| *value != "" && *value != false);
            entries.map(|(key, value)| (key.clone(), value.clone())).collect::<Json>()
        };
        let rules: Json = items(item, "forwarding_rules").iter().map(without_blanks).collect();
        let mut object = observed(item, json!({ "forwarding_rules": rules }))?;
        told(&mut object, "address", text(item, "ip").ok());
        told(&mut object, "ipv6", text(item, "ipv6").ok());
        Ok(object.health(match text(item, "status")?.as_str() {
            "active" => Health::Ready,
            "errored" => Health::Failed("DigitalOcean could not set it up".to_owned()),
            other => Health::Pending(other.to_owned()),
        }))
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_balancer(cloud, proposal).await)
    }

    /// Names can repeat.
    async fn find_all(&self, cloud: &Ocean, config: &Json) -> ApiResult<Vec<Object>> {
        plain::find_all(self, cloud, config).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        cloud.change(Method::PUT, self.path(cloud, &update.target)?, &whole(update)).await
    }
}
