//! `SecurityGroup`: a firewall, which applies to the Droplets that have its tag.

use kyku::provider::{
    ApiResult, Health, Key, Kind, List, Marking, Object, Part, Parts, Read, Sent, Step, Update,
    async_trait, forms,
};
use kyku::resources::{Peer, Protocol, Rule, SecurityGroup};
use kyku::{Error, Json, Result, Supports, ToValue, Value, value};
use kyku_http::rest::{Envelope, Rest, plain, text};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{NAME, SETTINGS, SETTLE, group_tag, host_name, observed, refuse, setting, whole};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanSecurityGroupCustomConfig};

const MOST_RULES: usize = 50;
const ALL_PORTS: &str = "0";

pub(super) static FIREWALL: Kind = Kind::new("firewall")
    .keys(&[
        NAME,
        Key::new("network").field("network").replaces().sent(Sent::Never).read(Read::Never),
        setting("tags").read(Read::Always).list(List::Set),
        setting("tags.*").canonical(forms::lower_case),
        setting("inbound_rules").field("ingress").canonical(meaning).list(List::Set),
        setting("outbound_rules").field("egress").canonical(meaning).list(List::Set),
        setting("droplet_ids").read(Read::Always).list(List::Set),
    ])
    .marking(Marking::Name)
    .identity(&["name"])
    .held_while_used()
    .repair(SETTINGS)
    .settle(SETTLE);

impl Supports<SecurityGroup> for Digitalocean {
    type CustomConfig = DigitaloceanSecurityGroupCustomConfig;

    fn lower(&self, group: &SecurityGroup, parts: &mut Parts<'_>) -> Result<()> {
        // With no outbound rule, DigitalOcean lets nothing out, so the default is spelt out.
        let (inbound, outbound) =
            (rules(&group.ingress, "sources"), rules(&group.egress_rules(), "destinations"));
        let count = inbound.len() + outbound.len();
        refuse(
            parts,
            count == 0,
            "egress: []",
            "allow at least one thing, in or out: a firewall needs a rule",
        );
        if count > MOST_RULES {
            let error = Error::new(format!(
                "this takes {count} rules, and a DigitalOcean firewall holds {MOST_RULES}"
            ));
            parts.error(
                error.help("split the group in two; a rule for \"all\" protocols counts as three"),
            );
        }
        let tag = group_tag::lower(parts);
        let body = value!({
            "name": host_name(parts, 2),
            "network": group.network.provider_id(),
            "tags": [tag],
            "inbound_rules": inbound,
            "outbound_rules": outbound,
        });
        parts.main(Part::new(&FIREWALL, body));
        parts.output("tag", tag);
        Ok(())
    }
}

/// `end` is the key of a rule's other end.
fn rules(rules: &[Rule], end: &str) -> Vec<Value> {
    let lower = |rule: &Rule, protocol: Protocol| {
        let mut peers = Value::Null;
        for key in ["addresses", "tags", "kubernetes_ids"] {
            let of_key = |peer: &Peer| match (peer, key) {
                (Peer::Cidr(range), "addresses") => Some(range.to_value()),
                (Peer::Group(group), "tags") => Some(group.output("tag")),
                (Peer::Cluster(cluster), "kubernetes_ids") => Some(cluster.provider_id()),
                _ => None,
            };
            let values: Vec<_> = rule.peers.iter().filter_map(of_key).collect();
            peers.insert(key, Some(values).filter(|values| !values.is_empty()));
        }
        let ports = rule.ports.map_or_else(|| ALL_PORTS.to_owned(), |ports| ports.to_string());
        value!({ "protocol": protocol.as_str(), "ports": ports, end: peers })
    };
    let each = |rule: &Rule| match rule.protocol {
        Protocol::All => {
            [Protocol::Tcp, Protocol::Udp, Protocol::Icmp].map(|it| lower(rule, it)).into()
        }
        one => vec![lower(rule, one)],
    };
    rules.iter().flat_map(each).collect()
}

/// A line for each peer of each rule, however the rules group them.
fn meaning(rules: &Json) -> Json {
    let Some(rules) = rules.as_array() else { return rules.clone() };
    let mut lines = Vec::new();
    for rule in rules {
        let [protocol, ports] =
            ["protocol", "ports"].map(|key| text(rule, key).unwrap_or_default());
        let ports =
            if matches!(ports.as_str(), "" | "all" | "1-65535") { ALL_PORTS } else { &ports };
        let ends =
            ["sources", "destinations"].into_iter().filter_map(|end| rule.get(end)?.as_object());
        for (sort, peers) in ends.flatten() {
            let peers = peers
                .as_array()
                .into_iter()
                .flatten()
                .map(|peer| forms::lower_case(&forms::cidr(peer)));
            lines.extend(peers.map(|peer| format!("{protocol} {ports} {sort} {peer}")));
        }
    }
    lines.into()
}

pub(super) struct Firewalls;

#[async_trait]
impl Rest<Ocean> for Firewalls {
    fn kind(&self) -> &'static Kind {
        &FIREWALL
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("firewall", "firewalls")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("firewalls"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let health = match text(item, "status")?.as_str() {
            "succeeded" => Health::Ready,
            "failed" => Health::Failed("DigitalOcean could not apply its rules".to_owned()),
            other => Health::Pending(other.to_owned()),
        };
        Ok(observed(item, json!({}))?.health(health))
    }

    /// Names can repeat.
    async fn find_all(&self, cloud: &Ocean, config: &Json) -> ApiResult<Vec<Object>> {
        plain::find_all(self, cloud, config).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        cloud.change(Method::PUT, self.path(cloud, &update.target)?, &whole(update)).await
    }
}
