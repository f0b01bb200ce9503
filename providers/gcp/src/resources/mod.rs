//! One file per resource: how it is lowered, its lifecycle table, and what is peculiar in its calls.

mod attachment;
mod balancer;
mod binding;
mod bucket;
mod cluster;
mod database;
mod dns_record;
mod dns_zone;
mod identity;
mod offers;
mod peering;
mod public_ip;
mod role;
mod secret;
mod security_group;
mod ssh_key;
mod vm;
mod volume;
mod vpc;

use std::time::Duration;

use kyku::provider::{
    Attribute, Change, Key, Kind, Naming, Object, Pair, Parts, Read, Reset, Sample, Sent, Verdict,
    decide,
};
use kyku::resources::{
    Bucket, Database, DnsRecord, DnsZone, ExistingDnsZone, ExistingSecurityGroup, ExistingSshKey,
    ExistingVpc, Identity, KubernetesCluster, LoadBalancer, ManagedSecret, PublicIp, Role,
    SecurityGroup, SshKey, Vm, Volume, Vpc, Zone,
};
use kyku::{Error, Json, Ref, Result, ToValue, Value};

use self::balancer::kinds as balancing;
pub use self::ssh_key::GcpSshKeyCustomConfig;
use crate::Gcp;
use crate::api::names::{last, same_meaning};
use crate::api::patch::get;
use crate::api::{Collection, RESPELL, Setting};
use crate::catalog::REGIONS;

pub(crate) static COLLECTIONS: &[&Collection] = &[
    &vpc::NETWORKS,
    &vpc::SUBNETWORKS,
    &vpc::ROUTERS,
    &security_group::FIREWALLS,
    &vm::INSTANCES,
    &volume::DISKS,
    &balancing::ADDRESSES,
    &balancing::GROUPS,
    &balancing::HEALTH_CHECKS,
    &balancing::BACKEND_SERVICES,
    &balancing::URL_MAPS,
    &balancing::CERTIFICATES,
    &balancing::HTTP_PROXIES,
    &balancing::HTTPS_PROXIES,
    &balancing::TCP_PROXIES,
    &balancing::FORWARDING_RULES,
    &database::SQL_INSTANCES,
    &dns_zone::ZONES,
    &dns_record::RECORD_SETS,
    &cluster::CLUSTERS,
    &bucket::BUCKETS,
    &secret::SECRETS,
    &identity::ACCOUNTS,
    &role::ROLES,
];

pub(crate) static SETTINGS: &[&dyn Setting] =
    &[&attachment::Attachments, &peering::Connections, &binding::Bindings];

pub(crate) fn kinds() -> Vec<&'static Kind> {
    let collections = COLLECTIONS.iter().map(|collection| collection.kind);
    collections
        .chain(SETTINGS.iter().map(|setting| setting.kind()))
        .chain([&ssh_key::SSH_KEY])
        .collect()
}

pub(crate) fn pairs() -> Vec<Pair> {
    vec![
        Pair::offered::<Gcp, Vpc>(&vpc::NETWORK).part("subnetwork", &vpc::SUBNETWORK),
        Pair::offered::<Gcp, Vm>(&vm::INSTANCE).note("the first item of `disks` merges into the boot disk, and that of `networkInterfaces` into the interface"),
        Pair::offered::<Gcp, Volume>(&volume::DISK),
        Pair::offered::<Gcp, PublicIp>(&balancing::ADDRESS),
        Pair::offered::<Gcp, SecurityGroup>(&security_group::FIREWALL).note("it is several firewalls, and `custom_config` merges into each"),
        Pair::offered::<Gcp, SshKey>(&ssh_key::SSH_KEY).note("it is a line in each machine's metadata, for the user `kyku`"),
        Pair::offered::<Gcp, LoadBalancer>(&balancing::ADDRESS)
            .part("backend_service", &balancing::BACKEND_SERVICE)
            .part("health_check", &balancing::HEALTH_CHECK)
            .part("forwarding_rule", &balancing::FORWARDING_RULE)
            .note("a machine can be behind one balancer only; a private balancer adds the proxy-only subnetwork 100.64.0.0/23 to its network"),
        Pair::offered::<Gcp, Database>(&database::SQL_INSTANCE)
            .note("a deleted instance can hold its network's private connection for four days: destroy again then"),
        Pair::offered::<Gcp, DnsZone>(&dns_zone::ZONE),
        Pair::offered::<Gcp, DnsRecord>(&dns_record::RECORD_SET)
            .note("it can carry no label: Kyku checks that its name is free before it creates it, and finds a lost create by that name"),
        Pair::offered::<Gcp, KubernetesCluster>(&cluster::CLUSTER)
            .note("an item of `nodePools` merges into the pool with the same `name`; nodes are in one zone, and with `locations`, `count` is for each zone"),
        Pair::offered::<Gcp, Bucket>(&bucket::BUCKET),
        Pair::offered::<Gcp, ManagedSecret>(&secret::SECRET),
        Pair::offered::<Gcp, Identity>(&identity::ACCOUNT),
        Pair::offered::<Gcp, Role>(&role::ROLE).note("`grants` become bindings of Google's own roles, for each `Identity` that has this role"),
        Pair::offered::<Gcp, ExistingVpc>(&vpc::NETWORK),
        Pair::offered::<Gcp, ExistingDnsZone>(&dns_zone::ZONE),
        Pair::absent::<ExistingSecurityGroup>(
            "a group on Google Cloud is a tag and its firewalls, and no one object",
        ),
        Pair::absent::<ExistingSshKey>("Google Cloud has no key objects: declare an `SshKey`"),
    ]
}

/// The route of the keys that a merge patch sets.
const PATCH: &str = "patch";
const NAME: Key = Key::new("name").field("name").replaces();
const LABELS: Key = Key::new("labels").field("tags").updates("labels");
/// A key that says where the object is, and that no reply has in that form.
const fn place(key: &'static str, field: &'static str) -> Key {
    Key::new(key).field(field).replaces().sent(Sent::Never).read(Read::Never)
}
const REGION: Key = place("region", "network");
const ZONE: Key = place("zone", "zone").decided(RESPELL, same_zone);
/// It holds the mark.
const FIXED_DESCRIPTION: Key =
    Key::new("description").replaces().note("Google cannot change it once the object is made");
const SHORT_NAME: Attribute = Attribute::new("name", Sample::Copy("name"));
const NAMING: Naming = Naming::up_to(63);

/// A key that a patch sets, and resets with `null`.
const fn patched(key: &'static str) -> Key {
    Key::new(key).updates(PATCH).reset(Reset::Omit)
}

/// How long IAM takes to show a change everywhere.
const IAM_SETTLE: Duration = Duration::from_secs(60);

/// Any key can hold a link or a partial name, which comes back as a whole name. A create starts an
/// operation, which may wait in a queue before its object shows.
const fn kind(name: &'static str) -> Kind {
    Kind::new(name).respelt(same_meaning).settle(Duration::from_secs(30))
}

/// The region of what is in `network`. One that Google lacks is the network's error.
fn region(network: &Ref<Vpc>) -> Value {
    REGIONS.pinned(network.region()).unwrap_or_default()
}

/// Naming the zone that an object is in moves nothing.
fn same_zone(change: &Change<'_>) -> Verdict {
    match change.new.and_then(Json::as_str) {
        Some(name) if name == last(fact(change.observed, "zone")) => Verdict::Update,
        _ => Verdict::Replace("it cannot move to another zone".to_owned()),
    }
}

/// The `zone` of what is in `network`, checked.
fn zone(network: &Ref<Vpc>, zone: Zone<'_>, parts: &mut Parts<'_>) -> Value {
    if let (Zone::Name(name), Ok(region)) = (zone, REGIONS.resolve(network.region()))
        && name.rsplit_once('-').is_none_or(|(start, _)| start != region)
    {
        let error = Error::new(format!("{name:?} is not a zone of {region}"));
        parts.error(error.help(format!("use an index from 0, or a name such as \"{region}-b\"")));
    }
    zone.to_value()
}

/// The last segment of an object's id, link or name.
fn short_name(id: &Value) -> Value {
    id.map(|id: String| last(&id).to_owned())
}

/// The `selfLink` of the Compute object with this id.
fn self_link(id: Value) -> Value {
    Value::concat(vec!["https://www.googleapis.com/compute/v1/".to_value(), id])
}

fn is_name(text: &str, most: usize) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    text.len() <= most
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && !text.ends_with('-')
        && text.chars().all(is_plain)
}

/// The name of an object that takes Compute's sort of name, of at most `most` characters.
fn name(parts: &mut Parts<'_>, most: usize) -> Value {
    if let Some(name) = parts.explicit_name().filter(|name| !is_name(name, most)) {
        let rule = format!(
            "use up to {most} lower-case letters, digits and `-`, with a letter first and no `-` last"
        );
        parts.error(Error::new(format!("Google Cloud cannot take the name {name:?}")).help(rule));
    }
    parts.name(Naming::up_to(most))
}

/// The resource's tags, checked.
fn labels(parts: &mut Parts<'_>) -> Value {
    let is_legal = |text: &str| {
        text.len() <= 63
            && text
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c))
    };
    for (key, value) in parts.tags().clone() {
        if !is_legal(&key)
            || !is_legal(&value)
            || !key.starts_with(|c: char| c.is_ascii_lowercase())
        {
            let rule = "use up to 63 lower-case letters, digits, `_` and `-` in key and value, with a letter first in the key";
            parts.error(Error::new(format!("Google Cloud cannot take the tag {key:?}")).help(rule));
        }
    }
    parts.tags().to_value()
}

/// Reports a portable field that is set, and that Google Cloud has nothing for.
fn refuse(parts: &mut Parts<'_>, is_set: bool, field: &str, instead: &str) {
    if is_set {
        parts.error(decide::unsupported("Google Cloud", field, instead));
    }
}

/// Refuses to delete an object whose flag at these dotted keys is on.
fn unprotected(object: &Object, keys: &str) -> Result<()> {
    if *get(&object.config, keys) == true {
        return Err(Error::new(format!(
            "it has Google's `{keys}`, which Kyku never lifts by itself"
        ))
        .help("declare that as `false`, and apply first"));
    }
    Ok(())
}

/// The text at these dotted keys of what the cloud said, or nothing.
fn fact<'a>(object: &'a Object, keys: &str) -> &'a str {
    get(&object.facts, keys).as_str().unwrap_or_default()
}

/// Adds an attribute, unless the reply leaves it out.
fn told(object: &mut Object, name: &str, value: Json) {
    object.attributes.extend((!value.is_null()).then(|| (name.to_owned(), value)));
}
