//! `DnsRecord`. DigitalOcean has a record for each value, and Kyku sees those of one name and
//! type as one object.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, Key, Kind, List, Listing, Marking, Object, Page,
    Part, Parts, Sent, Step, Target, Update, async_trait, forms,
};
use kyku::resources::{DnsRecord, RecordType};
use kyku::{Json, Result, Supports, value};
use kyku_http::rest::{Cloud, Envelope, Rest, items, pick, plain, reshaped, text};
use kyku_http::{Method, Path, decode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::dns_zone::Domains;
use super::{SETTLE, observed, refuse};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanDnsRecordCustomConfig};

const LEAST_TTL: u32 = 30;

/// Its id is `<domain>/<name>/<type>`. The create makes the first value, and an update the others.
pub(super) static RECORD_SET: Kind = Kind::new("record_set")
    .keys(&[
        Key::new("domain").field("zone").replaces().sent(Sent::Never),
        Key::new("name").field("host").replaces(),
        Key::new("type").field("record_type").replaces(),
        Key::new("values")
            .field("values")
            .updates("records")
            .sent(Sent::AfterCreate)
            .list(List::Set),
        Key::new("ttl").field("ttl").updates("records"),
    ])
    .marking(Marking::Name)
    .scope(&["domain"])
    .identity(&["domain", "name", "type"])
    .settle(SETTLE);

impl Supports<DnsRecord> for Digitalocean {
    type CustomConfig = DigitaloceanDnsRecordCustomConfig;

    fn lower(&self, record: &DnsRecord, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            parts.explicit_name().is_some(),
            "name",
            "remove it: a record's name is its `host`",
        );
        refuse(parts, record.ttl < LEAST_TTL, "ttl", "use 30 or more");
        refuse(
            parts,
            record.is_zones_own(),
            "host",
            "give the `host` to delegate: DigitalOcean makes a zone's own NS records",
        );
        let address = if record.record_type == RecordType::Aaaa { "ipv6" } else { "address" };
        let body = value!({
            "domain": record.zone.provider_id(),
            "name": record.relative_host(),
            "type": record.record_type.as_str(),
            "values": record.target.as_ref().map_or_else(|| record.absolute_values(), |balancer| vec![balancer.output(address)]),
            "ttl": record.ttl,
        });
        parts.main(Part::new(&RECORD_SET, body));
        parts.output("fqdn", record.fqdn());
        Ok(())
    }
}

/// The fields that one value is spread over.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Fields {
    data: String,
    priority: Option<u16>,
    weight: Option<u16>,
    port: Option<u16>,
    flags: Option<u8>,
    tag: Option<String>,
}

impl Fields {
    fn of(record_type: &str, value: &str) -> Self {
        let words: Vec<_> = value.splitn(if record_type == "CAA" { 3 } else { 4 }, ' ').collect();
        let holding = |data: &str| Self { data: data.to_owned(), ..Self::default() };
        match (record_type, words.as_slice()) {
            ("MX", [priority, host]) => Self { priority: priority.parse().ok(), ..holding(host) },
            ("SRV", [priority, weight, port, host]) => Self {
                priority: priority.parse().ok(),
                weight: weight.parse().ok(),
                port: port.parse().ok(),
                ..holding(host)
            },
            ("CAA", [flags, tag, rest]) => Self {
                flags: flags.parse().ok(),
                tag: Some((*tag).to_owned()),
                ..holding(&with_final_dot(tag, rest.trim_matches('"')))
            },
            _ => holding(value),
        }
    }

    /// As [`forms::record_value`] spells it.
    fn value(&self, record_type: &str, domain: &str) -> String {
        let Self { data, priority, weight, port, flags, tag } = self;
        let [priority, weight, port] =
            [priority, weight, port].map(|number| number.unwrap_or_default());
        let value = match record_type {
            "MX" => format!("{priority} {data}"),
            "SRV" => format!("{priority} {weight} {port} {data}"),
            "CAA" => format!(
                "{} {} {}",
                flags.unwrap_or_default(),
                tag.as_deref().unwrap_or_default(),
                data.trim_end_matches('.')
            ),
            _ => data.clone(),
        };
        forms::record_value(record_type, &value, domain)
    }
}

/// DigitalOcean takes an issuer as a host name, with a final dot, and gives it back without.
fn with_final_dot(tag: &str, value: &str) -> String {
    let is_host = tag != "iodef" && !value.is_empty() && !value.contains([';', ' ']);
    if is_host && !value.ends_with('.') { format!("{value}.") } else { value.to_owned() }
}

/// One record of a set. A set's facts are a list of these.
#[derive(Serialize, Deserialize)]
struct Member {
    id: String,
    value: String,
    ttl: Option<u64>,
}

fn request(config: &Json, value: &str) -> ApiResult<Json> {
    let fields = serde_json::to_value(Fields::of(&text(config, "type")?, value))?;
    let mut body = reshaped(&reshaped(config, json!({ "domain": null, "values": null })), fields);
    // DigitalOcean's description requires these two of NS, SRV and TXT records too, if only as null.
    for key in ["flags", "tag"] {
        body.as_object_mut().map(|body| body.entry(key).or_insert(Json::Null));
    }
    Ok(body)
}

fn values(config: &Json) -> impl Iterator<Item = &str> {
    items(config, "values").iter().filter_map(Json::as_str)
}

/// A create that lands after its retry leaves a value twice. The second is shown as a value of its
/// own, so that the plan sees it and the update deletes it.
fn shown_values(members: &[Member]) -> Vec<String> {
    let (mut seen, mut shown) = (HashSet::new(), Vec::new());
    for Member { value, .. } in members {
        shown.push(if seen.insert(value) { value.clone() } else { format!("{value} (duplicate)") });
    }
    shown
}

pub(super) struct RecordSets;

impl RecordSets {
    /// The sets on every page of `path`, since one set can straddle pages.
    async fn sets(&self, cloud: &Ocean, path: Path, domain: &str) -> ApiResult<Vec<Object>> {
        let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Object { id, config, .. } in plain::all(self, cloud, path).await? {
            let (name, record_type) =
                (text(&config, "name")?.to_lowercase(), text(&config, "type")?);
            let value = decode::<Fields>(&config)?.value(&record_type, domain);
            sets.entry((name, record_type)).or_default().push(Member {
                id,
                value,
                ttl: config.get("ttl").and_then(Json::as_u64),
            });
        }
        let set = |((name, record_type), members): ((String, String), Vec<Member>)| {
            let values = shown_values(&members);
            let ttl = members.first().and_then(|member| member.ttl);
            let config = json!({ "domain": domain, "name": name, "type": record_type, "values": values, "ttl": ttl });
            Object::new(format!("{domain}/{name}/{record_type}"), config).facts(json!(members))
        };
        Ok(sets.into_iter().map(set).collect())
    }

    /// No call reads a set directly, and an empty list does not prove it gone. The list of a whole
    /// zone can be told from a faulty one, as a zone always has records of its own.
    async fn find_in_whole_zone(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let domain = text(config, "domain")?;
        let all = self.sets(cloud, self.collection(cloud, config)?, &domain).await?;
        if all.is_empty() && Domains.find(cloud, &json!({ "name": domain })).await?.is_some() {
            let message = format!("DigitalOcean lists no record of {domain}, not even its SOA");
            return Err(ApiError::new(Failure::OutcomeUnknown, message).help("try again later"));
        }
        Ok(all.into_iter().find(|set| self.is_match(config, set)))
    }
}

#[async_trait]
impl Rest<Ocean> for RecordSets {
    fn kind(&self) -> &'static Kind {
        &RECORD_SET
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("domain_record", "domain_records")
    }

    fn collection(&self, _: &Ocean, config: &Json) -> ApiResult<Path> {
        Ok(Path::new("domains").segment(text(config, "domain")?).join("records"))
    }

    /// One record, not yet a set.
    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        observed(item, json!({}))
    }

    async fn list(&self, cloud: &Ocean, listing: &Listing<'_>) -> ApiResult<Page> {
        let path = self.collection(cloud, listing.scope)?;
        Ok(Page::new(self.sets(cloud, path, &text(listing.scope, "domain")?).await?, None))
    }

    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        let [domain, name, record_type] = target.id.split('/').collect::<Vec<_>>()[..] else {
            return Err(ApiError::fatal(format!(
                "{:?} is not the id of a set of records",
                target.id
            ))
            .help("write it as `<domain>/<host>/<type>`, such as `example.com/www/A`"));
        };
        let named = json!({ "domain": forms::domain(domain), "name": name.to_lowercase(), "type": record_type.to_uppercase() });
        match self.find(cloud, &named).await? {
            Some(set) => Ok(Some(set)),
            None => self.find_in_whole_zone(cloud, &named).await,
        }
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let (domain, name) = (text(config, "domain")?, text(config, "name")?);
        let fqdn = if name == "@" { domain.clone() } else { format!("{name}.{domain}") };
        let path = self
            .collection(cloud, config)?
            .query("name", fqdn)
            .query("type", text(config, "type")?);
        Ok(self
            .sets(cloud, path, &domain)
            .await?
            .into_iter()
            .find(|set| self.is_match(config, set)))
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        let config = create.config;
        let id = ["domain", "name", "type"]
            .map(|key| text(config, key))
            .into_iter()
            .collect::<ApiResult<Vec<_>>>()?;
        let first = request(config, values(config).next().unwrap_or_default())?;
        Ok(Created::new(
            id.join("/"),
            cloud.change(Method::POST, self.collection(cloud, config)?, &first).await?,
        ))
    }

    /// The calls follow from what was observed, which the engine reads again after any error.
    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        let (declared, records) =
            (update.target.config, self.collection(cloud, update.target.config)?);
        let (mut lacking, ttl) =
            (values(declared).collect::<BTreeSet<_>>(), declared.get("ttl").and_then(Json::as_u64));
        let mut spare = Vec::new();
        for member in decode::<Vec<Member>>(&update.observed.facts)? {
            let path = records.clone().segment(&member.id);
            if !lacking.remove(member.value.as_str()) {
                spare.push(path);
            } else if member.ttl != ttl {
                cloud.change(Method::PATCH, path, &pick(declared, &["type", "ttl"])).await?;
            }
        }
        // A spare record is rewritten, so that the name always answers and a CNAME stays alone.
        for value in lacking {
            let (method, path) =
                spare.pop().map_or((Method::POST, records.clone()), |path| (Method::PUT, path));
            cloud.change(method, path, &request(declared, value)?).await?;
        }
        for path in spare {
            cloud.client().delete::<Json>(path).await?;
        }
        Ok(Step::Settling)
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        for member in decode::<Vec<Member>>(&observed.facts)? {
            cloud
                .client()
                .delete::<Json>(self.collection(cloud, target.config)?.segment(member.id))
                .await?;
        }
        Ok(Step::Done(None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_survives_being_spread_over_fields() {
        let cases = [
            ("MX", "10 mail.example.com."),
            ("SRV", "1 2 5060 sip.example.com."),
            ("CAA", "0 issue \"a.org; x=1\""),
            ("TXT", "say  \"hi\""),
        ];
        for (record_type, value) in cases {
            assert_eq!(Fields::of(record_type, value).value(record_type, "example.com"), value);
        }
        assert_eq!(Fields::of("MX", "10 @").value("MX", "example.com"), "10 example.com.");
    }
}
