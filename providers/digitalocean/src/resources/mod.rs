//! One file per resource: how it is lowered, its lifecycle table, and what is peculiar in its calls.

mod attachment;
pub(crate) mod bucket;
mod certificate;
pub(crate) mod cluster;
mod database;
mod dns_record;
mod dns_zone;
mod group_tag;
mod load_balancer;
mod node_pools;
mod public_ip;
mod security_group;
mod ssh_key;
mod vm;
mod volume;
mod vpc;

use std::time::Duration;

use kyku::provider::{
    ApiResult, Key, Naming, Object, OnChange, Pair, Parts, Reset, Sent, Update, decide,
};
use kyku::resources::{
    Bucket, Database, DnsRecord, DnsZone, ExistingDnsZone, ExistingSecurityGroup, ExistingSshKey,
    ExistingVpc, Identity, KubernetesCluster, LoadBalancer, ManagedSecret, PublicIp, Role,
    SecurityGroup, SshKey, Vm, Volume, Vpc, Zone,
};
use kyku::{Error, Json, Ref, Value};
use kyku_http::rest::{Rest, reshaped, set, text};

use crate::Digitalocean;
use crate::api::Ocean;
use crate::catalog::{REGIONS, is_slug_char};

pub(crate) static ALL: &[&dyn Rest<Ocean>] = &[
    &vpc::Vpcs,
    &group_tag::GroupTags,
    &security_group::Firewalls,
    &ssh_key::Keys,
    &vm::Droplets,
    &public_ip::ReservedIps,
    &public_ip::Assignments,
    &volume::Volumes,
    &attachment::Attachments,
    &load_balancer::Balancers,
    &certificate::Certificates,
    &database::Databases,
    &dns_zone::Domains,
    &dns_record::RecordSets,
    &cluster::Clusters,
];

pub(crate) fn pairs() -> Vec<Pair> {
    type P = Digitalocean;
    const BY_NAME: &str = "it can carry no tag: Kyku checks that its name is free before it creates it, and finds a lost create by that name";
    vec![
        Pair::offered::<P, Vpc>(&vpc::VPC)
            .note("ranges may not overlap anywhere in a team, so give each environment its own"),
        Pair::offered::<P, Vm>(&vm::DROPLET),
        Pair::offered::<P, Volume>(&volume::VOLUME),
        Pair::offered::<P, PublicIp>(&public_ip::RESERVED_IP).note(
            "it has neither name nor tag, so one whose create is cut short cannot be found again, and must be imported",
        ),
        Pair::offered::<P, SecurityGroup>(&security_group::FIREWALL).note(BY_NAME),
        Pair::offered::<P, SshKey>(&ssh_key::SSH_KEY)
            .note("a team holds a key once, and a lost create is found by its fingerprint"),
        Pair::offered::<P, LoadBalancer>(&load_balancer::BALANCER).note(BY_NAME),
        Pair::offered::<P, Database>(&database::DATABASE),
        Pair::offered::<P, DnsZone>(&dns_zone::DOMAIN).note(BY_NAME),
        Pair::offered::<P, DnsRecord>(&dns_record::RECORD_SET).note(BY_NAME),
        Pair::offered::<P, KubernetesCluster>(&cluster::CLUSTER)
            .note("an item of `node_pools` merges into the pool with the same `name`"),
        Pair::offered::<P, Bucket>(&kyku_http::s3::BUCKET).note(BY_NAME),
        Pair::offered::<P, ExistingVpc>(&vpc::VPC),
        Pair::absent::<ExistingSecurityGroup>(
            "a group on DigitalOcean is a tag and its firewall, and no one object",
        ),
        Pair::offered::<P, ExistingSshKey>(&ssh_key::SSH_KEY),
        Pair::offered::<P, ExistingDnsZone>(&dns_zone::DOMAIN),
        Pair::absent::<ManagedSecret>("DigitalOcean's API description has no secret store"),
        Pair::absent::<Identity>("a Droplet has no identity to run as"),
        Pair::absent::<Role>(
            "DigitalOcean's tokens have scopes, and there are no roles for workloads",
        ),
    ]
}

/// The route of the keys that an object's own `PUT` or `PATCH` sets.
const SETTINGS: &str = "settings";
const NAME: Key = Key::new("name").field("name").updates(SETTINGS);
const REGION: Key = Key::new("region").field("network").replaces();
const NAMING: Naming = Naming::up_to(63);
/// How long a create that timed out at the gateway is looked for, before it is sent again.
const SETTLE: Duration = Duration::from_secs(30);
/// The same, for what is billed by the hour and would be made twice.
const SETTLE_LONG: Duration = Duration::from_secs(60);

/// A key that a `PUT` resets by leaving it out.
const fn setting(key: &'static str) -> Key {
    Key::new(key).updates(SETTINGS).reset(Reset::Omit)
}

/// The body of a `PUT` that resets what it omits: the declaration, and the cloud's own values of
/// the settings that Kyku never declared.
fn whole(update: &Update<'_>) -> Json {
    let mut body = update.target.config.as_object().cloned().unwrap_or_default();
    for key in update.target.kind.keys {
        let is_setting = matches!(key.on_change, Some(OnChange::Update(SETTINGS)));
        if key.sent == Some(Sent::Never) {
            body.remove(key.pattern);
        } else if let Some(theirs) = update.observed.config.get(key.pattern)
            && is_setting
            && update.previous.get(key.pattern).is_none()
        {
            body.entry(key.pattern).or_insert_with(|| theirs.clone());
        }
    }
    body.into()
}

/// The region of what is in `network`. One that DigitalOcean lacks is the network's error.
fn region(network: &Ref<Vpc>) -> Value {
    REGIONS.pinned(network.region()).unwrap_or_default()
}

/// The name of an object that takes letters, digits, `.` and `-`, and at least `least` of them.
fn host_name(parts: &mut Parts<'_>, least: usize) -> Value {
    let is_legal = |name: &str| {
        (least..=255).contains(&name.len())
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
    };
    let rule =
        format!("use {least} to 255 letters, digits, `.` and `-`, with a letter or a digit first");
    name(parts, NAMING.at_least(least), is_legal, &rule)
}

/// The name of an object that takes lower-case letters, digits and `-`.
fn slug_name(parts: &mut Parts<'_>) -> Value {
    let is_legal = |name: &str| {
        (3..=63).contains(&name.len())
            && name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(is_slug_char)
    };
    let rule = "use 3 to 63 lower-case letters, digits and `-`, with a letter first";
    name(parts, NAMING.at_least(3), is_legal, rule)
}

fn name(
    parts: &mut Parts<'_>,
    naming: Naming,
    is_legal: impl Fn(&str) -> bool,
    rule: &str,
) -> Value {
    if let Some(name) =
        parts.explicit_name().filter(|name| name.trim().is_empty() || !is_legal(name))
    {
        parts.error(Error::new(format!("DigitalOcean cannot take the name {name:?}")).help(rule));
    }
    parts.name(naming)
}

/// Reports a portable field that is set, and that DigitalOcean has nothing for.
fn refuse(parts: &mut Parts<'_>, is_set: bool, field: &str, instead: &str) {
    if is_set {
        parts.error(decide::unsupported("DigitalOcean", field, instead));
    }
}

fn refuse_zone(parts: &mut Parts<'_>, network: &Ref<Vpc>, zone: Zone<'_>) {
    let is_region = REGIONS.resolve(network.region()).is_ok_and(|it| zone == Zone::Name(it));
    refuse(parts, zone != Zone::Index(0) && !is_region, "zone", "remove it: a region is one zone");
}

/// The object of a reply that has no tags. `changes` holds what the request spells otherwise.
fn observed(item: &Json, changes: Json) -> ApiResult<Object> {
    let mut config = reshaped(item, changes);
    if let Ok(slug) = text(item, "region.slug") {
        set(&mut config, "region", slug.into());
    }
    Ok(Object::new(text(item, "id")?, config))
}

/// Adds an attribute, unless the reply leaves it out or blank.
fn told(object: &mut Object, name: &str, value: Option<String>) {
    object
        .attributes
        .extend(value.filter(|it| !it.is_empty()).map(|it| (name.to_owned(), it.into())));
}
