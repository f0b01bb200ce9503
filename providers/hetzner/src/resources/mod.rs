//! One file per resource: how it is lowered, its lifecycle table, and what is peculiar in its calls.

mod attachment;
#[cfg(feature = "s3")]
pub(crate) mod bucket;
mod certificate;
mod dns_record;
mod dns_zone;
mod load_balancer;
mod placement_group;
mod public_ip;
mod rules;
mod security_group;
mod services;
mod ssh_key;
mod vm;
mod volume;
mod vpc;

use std::time::Duration;

use kyku::provider::{
    ApiResult, Attribute, Change, Key, Mark, Naming, Object, Pair, Parts, Sample, Verdict,
};
use kyku::resources::{
    Bucket, Database, DnsRecord, DnsZone, ExistingDnsZone, ExistingSecurityGroup, ExistingSshKey,
    ExistingVpc, Identity, KubernetesCluster, LoadBalancer, ManagedSecret, PublicIp, Role,
    SecurityGroup, SshKey, Vm, Volume, Vpc,
};
use kyku::{Error, Json, Ref, Value};
use kyku_http::decode;
use kyku_http::rest::{self, Rest, set};
use serde::Deserialize;

use crate::api::Hcloud;
use crate::{Hetzner, labels};

pub(crate) static ALL: &[&dyn Rest<Hcloud>] = &[
    &vpc::Networks,
    &security_group::Firewalls,
    &ssh_key::Keys,
    &vm::Servers,
    &placement_group::Groups,
    &public_ip::PrimaryIps,
    &volume::Volumes,
    &attachment::Attachments,
    &load_balancer::Balancers,
    &certificate::Certificates,
    &dns_zone::Zones,
    &dns_record::RecordSets,
];

pub(crate) fn pairs() -> Vec<Pair> {
    vec![
        Pair::offered::<Hetzner, Vpc>(&vpc::NETWORK),
        Pair::offered::<Hetzner, Vm>(&vm::SERVER),
        Pair::offered::<Hetzner, Volume>(&volume::VOLUME),
        Pair::offered::<Hetzner, PublicIp>(&public_ip::PRIMARY_IP)
            .note("a server is made with its address, so giving it another replaces it"),
        Pair::offered::<Hetzner, SecurityGroup>(&security_group::FIREWALL).note(
            "a Hetzner firewall filters the public interface only, and belongs to no network",
        ),
        Pair::offered::<Hetzner, SshKey>(&ssh_key::SSH_KEY),
        Pair::offered::<Hetzner, LoadBalancer>(&load_balancer::BALANCER)
            .note("an item of `services` merges into the listener with the same `listen_port`"),
        Pair::offered::<Hetzner, DnsZone>(&dns_zone::ZONE)
            .note("Hetzner hosts registrable domains only, not subdomains"),
        Pair::offered::<Hetzner, DnsRecord>(&dns_record::RRSET),
        #[cfg(feature = "s3")]
        Pair::offered::<Hetzner, Bucket>(&kyku_http::s3::BUCKET),
        #[cfg(not(feature = "s3"))]
        Pair::absent::<Bucket>("it needs the cargo feature `s3` of kyku-hetzner"),
        Pair::offered::<Hetzner, ExistingVpc>(&vpc::NETWORK),
        Pair::offered::<Hetzner, ExistingSecurityGroup>(&security_group::FIREWALL),
        Pair::offered::<Hetzner, ExistingSshKey>(&ssh_key::SSH_KEY),
        Pair::offered::<Hetzner, ExistingDnsZone>(&dns_zone::ZONE),
        Pair::absent::<Database>("Hetzner Cloud has no managed databases"),
        Pair::absent::<KubernetesCluster>("Hetzner Cloud has no managed Kubernetes"),
        Pair::absent::<ManagedSecret>("Hetzner Cloud has no secret store"),
        Pair::absent::<Identity>("a Hetzner server has no identity to run as"),
        Pair::absent::<Role>("Hetzner's tokens cover a whole project, and have no roles"),
    ]
}

/// The route of the keys that an object's own `PUT` sets.
const SETTINGS: &str = "settings";
const NAME: Key = Key::new("name").field("name").updates(SETTINGS);
const LABELS: Key = Key::new("labels").field("tags").updates(SETTINGS);
/// The id as a number, which is how requests refer to other objects.
const NUMBER: Attribute = Attribute::new("number", Sample::Number);
const NAMING: Naming = Naming::up_to(63);
/// How long a create that timed out at Hetzner's gateway is looked for, before it is sent again.
const SETTLE: Duration = Duration::from_secs(30);

fn number<R: 'static>(other: &Ref<R>) -> Value {
    other.output(NUMBER.name)
}

/// The name of an object that may be called anything of up to 128 characters.
fn free_name(parts: &mut Parts<'_>) -> Value {
    let is_legal = |name: &str| !name.trim().is_empty() && name.chars().count() <= 128;
    name(parts, is_legal, "use 1 to 128 characters")
}

fn name(parts: &mut Parts<'_>, is_legal: impl Fn(&str) -> bool, rule: &str) -> Value {
    if let Some(name) = parts.explicit_name().filter(|name| !is_legal(name)) {
        parts.error(Error::new(format!("Hetzner cannot take the name {name:?}")).help(rule));
    }
    parts.name(NAMING)
}

/// Reports a portable field that is set, and that Hetzner has nothing for.
fn refuse(parts: &mut Parts<'_>, is_set: bool, field: &str, instead: &str) {
    if is_set {
        parts.error(kyku::provider::decide::unsupported("Hetzner", field, instead));
    }
}

/// Moving to another network replaces an object. One that was cut off is only attached again.
fn reattach(change: &Change<'_>) -> Verdict {
    match change.old {
        None | Some(Json::Null) => Verdict::Update,
        Some(Json::Array(networks)) if networks.is_empty() => Verdict::Update,
        Some(_) => Verdict::Replace("it cannot move to another network".to_owned()),
    }
}

#[derive(Deserialize)]
struct Id {
    id: u64,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// The object of a reply that has a numeric id. `reshaped` holds the keys that the reply spells
/// otherwise than the request does.
fn observed(item: &Json, reshaped: Json) -> ApiResult<Object> {
    let Id { id } = decode(item)?;
    Ok(observed_as(id.to_string(), item, reshaped).attribute(NUMBER.name, id))
}

fn observed_as(id: String, item: &Json, reshaped: Json) -> Object {
    let mut labels = labels::of(item);
    let mark = Mark::from_labels(&labels);
    labels.retain(|key, _| !Mark::is_reserved(key));
    let mut config = rest::reshaped(item, reshaped);
    set(&mut config, "labels", labels.into_iter().collect());
    Object::new(id, config).mark(mark)
}
