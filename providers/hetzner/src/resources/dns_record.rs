//! `DnsRecord`: a record set.

use kyku::provider::forms::{self, Escapes};
use kyku::provider::{
    ApiError, ApiResult, Create, Key, Kind, List, Listing, Object, Page, Part, Parts, Search, Sent,
    Step, Target, Update, async_trait,
};
use kyku::resources::{DnsRecord, RecordType};
use kyku::{Error, Json, Result, Supports, value};
use kyku_http::rest::{Cloud, Envelope, Rest, items, pick, plain, set, text, unknown_route};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::dns_zone::{ZONE, Zones};
use super::{LABELS, SETTINGS, SETTLE, observed_as, refuse};
use crate::api::Hcloud;
use crate::{Hetzner, HetznerDnsRecordCustomConfig, labels};

const LEAST_TTL: u32 = 60;

/// Its id is `<zone id>/<name>/<type>`.
pub(super) static RRSET: Kind = Kind::new("rrset")
    .keys(&[
        Key::new("zone").field("zone").replaces().sent(Sent::Never),
        // A reply's names can be relative to the zone, and it does not give the zone's.
        Key::new("domain").local(),
        Key::new("name").field("host").replaces(),
        Key::new("type").field("record_type").replaces(),
        Key::new("values").field("values").updates("records").sent(Sent::Never).list(List::Set),
        Key::new("ttl").field("ttl").updates("ttl"),
        LABELS,
    ])
    .scope(&["zone", "domain"])
    .identity(&["zone", "name", "type"])
    .settle(SETTLE);

impl Supports<DnsRecord> for Hetzner {
    type CustomConfig = HetznerDnsRecordCustomConfig;

    fn lower(&self, record: &DnsRecord, parts: &mut Parts<'_>) -> Result<()> {
        refuse(
            parts,
            parts.explicit_name().is_some(),
            "name",
            "remove it: a record's name is its `host`",
        );
        if record.ttl < LEAST_TTL {
            let error = Error::new(format!("Hetzner cannot honour a `ttl` of {}", record.ttl));
            parts.error(error.help(format!("use {LEAST_TTL} or more")));
        }
        if record.is_zones_own() {
            let error = Error::new("Hetzner makes a zone's own NS records, and never deletes them");
            parts.error(error.help("remove this record, or give the `host` to delegate"));
        }
        let address = if record.record_type == RecordType::Aaaa { "ipv6" } else { "address" };
        let values = match &record.target {
            Some(balancer) => vec![balancer.output(address)],
            None => record.absolute_values(),
        };
        let body = value!({
            "zone": record.zone.provider_id(),
            "domain": record.zone.domain(),
            "name": record.relative_host(),
            "type": record.record_type.as_str(),
            "values": values,
            "ttl": record.ttl,
            "labels": labels::declared(parts),
        });
        parts.main(Part::new(&RRSET, body));
        parts.output("fqdn", record.fqdn());
        Ok(())
    }
}

pub(super) struct RecordSets;

#[derive(Deserialize)]
struct RecordSet {
    zone: u64,
    name: String,
    #[serde(rename = "type")]
    kind: String,
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    value: String,
}

/// The request's `records`, with TXT quoted and split.
fn records(config: &Json) -> ApiResult<Json> {
    let is_text = text(config, "type")? == "TXT";
    let record = |value: &str| json!({ "value": if is_text { forms::txt_quote(value, Escapes::Decimal) } else { value.to_owned() } });
    Ok(items(config, "values").iter().filter_map(Json::as_str).map(record).collect())
}

/// Spells the values as declared ones are spelt, which takes the `domain` in `config`.
fn absolute(mut object: Object, config: &Json) -> ApiResult<Object> {
    let (kind, domain) = (text(&object.config, "type")?, text(config, "domain")?);
    let values = items(&object.config, "values").iter().filter_map(Json::as_str);
    let values = values.map(|value| forms::record_value(&kind, value, &domain)).collect();
    set(&mut object.config, "values", values);
    Ok(object)
}

#[async_trait]
impl Rest<Hcloud> for RecordSets {
    fn kind(&self) -> &'static Kind {
        &RRSET
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("rrset", "rrsets")
    }

    fn collection(&self, _: &Hcloud, config: &Json) -> ApiResult<Path> {
        Ok(Path::new("zones").segment(text(config, "zone")?).join("rrsets"))
    }

    fn path(&self, cloud: &Hcloud, target: &Target<'_>) -> ApiResult<Path> {
        let [zone, name, kind] = target.id.split('/').collect::<Vec<_>>()[..] else {
            return Err(ApiError::fatal(format!("{:?} is not the id of a record set", target.id))
                .help("write it as `<zone id>/<host>/<type>`, such as `42/www/A`"));
        };
        let sets = cloud.member(Path::new("zones"), zone)?.join("rrsets");
        Ok(sets.segment(name.to_lowercase()).segment(kind.to_uppercase()))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let RecordSet { zone, name, kind, records } = decode(item)?;
        let plain = |Record { value }| {
            if kind == "TXT" { forms::txt_unquote(&value, Escapes::Decimal) } else { value }
        };
        let values: Json = records.into_iter().map(plain).collect();
        let reshaped = json!({ "zone": zone.to_string(), "values": values });
        Ok(observed_as(format!("{zone}/{name}/{kind}"), item, reshaped))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    fn create_body(&self, cloud: &Hcloud, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = create.body.clone();
        set(&mut body, "records", records(create.config)?);
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    async fn list(&self, cloud: &Hcloud, listing: &Listing<'_>) -> ApiResult<Page> {
        let page = plain::list(self, cloud, listing).await?;
        let objects = page.objects.into_iter().map(|object| absolute(object, listing.scope));
        Ok(Page::new(objects.collect::<ApiResult<_>>()?, page.next))
    }

    /// A set can be in a zone that the stack no longer names, so the project's zones are searched
    /// too. Each costs a request, so that stops at one page of them.
    async fn scopes(&self, cloud: &Hcloud, search: &Search<'_>) -> ApiResult<Vec<Json>> {
        let page = plain::page(&Zones, cloud, Zones.collection(cloud, &Json::Null)?, None).await?;
        let listed = page.objects.iter().map(|zone| (&zone.id, &zone.config));
        let ours = search.neighbours.iter().filter(|it| it.kind.name == ZONE.name);
        let ours = ours.filter_map(|zone| Some((zone.id.as_ref()?, &zone.config)));
        let mut scopes = search.shared_scopes();
        // A secondary zone's sets are its primary server's.
        let is_primary = |config: &Json| config.get("mode").is_none_or(|mode| mode == "primary");
        for (id, config) in ours.chain(listed).filter(|(_, config)| is_primary(config)) {
            let Ok(domain) = text(config, "name") else { continue };
            let scope = json!({ "zone": id, "domain": domain });
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        Ok(scopes)
    }

    async fn read(&self, cloud: &Hcloud, target: &Target<'_>) -> ApiResult<Option<Object>> {
        plain::read(self, cloud, target).await?.map(|it| absolute(it, target.config)).transpose()
    }

    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        plain::find(self, cloud, config).await?.map(|it| absolute(it, config)).transpose()
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        let (path, declared) = (self.path(cloud, &update.target)?, update.target.config);
        match update.route {
            SETTINGS => cloud.put_settings(path, update).await,
            "records" => {
                cloud
                    .act(path.join("actions/set_records"), json!({ "records": records(declared)? }))
                    .await
            }
            "ttl" => cloud.act(path.join("actions/change_ttl"), pick(declared, &["ttl"])).await,
            _ => Err(unknown_route(update)),
        }
    }
}
