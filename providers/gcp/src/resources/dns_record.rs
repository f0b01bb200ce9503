//! `DnsRecord`: a record set.

use kyku::provider::forms::{self, Escapes};
use kyku::provider::{
    ApiResult, Key, Kind, List, Marking, Object, Part, Parts, Sent, Step, Update, async_trait,
};
use kyku::resources::{DnsRecord, RecordType};
use kyku::{Json, Result, Supports, value};
use kyku_http::Method;
use kyku_http::rest::{items, pick, text};

use super::{PATCH, fact, kind, patched, place, refuse};
use crate::api::patch::{get, set};
use crate::api::{Carrier, Collection, Google, Insert, Place, Quirks, Service};
use crate::{Gcp, GcpDnsRecordCustomConfig};

/// Its id is `<zone id>/rrsets/<name>./<type>`.
pub(super) static RECORD_SET: Kind = kind("record_set")
    .keys(&[
        place("zone", "zone"),
        Key::new("name").field("host").replaces(),
        Key::new("type").field("record_type").replaces(),
        Key::new("values").field("values").updates(PATCH).sent(Sent::Never).list(List::Set),
        Key::new("ttl").field("ttl").updates(PATCH),
        patched("signatureRrdatas"),
    ])
    .marking(Marking::Name)
    .scope(&["zone"])
    .identity(&["zone", "name", "type"]);

pub(super) static RECORD_SETS: Collection =
    Collection::new(&RECORD_SET, Service::Dns, Place::Inside("zone"), "rrsets")
        .marked(Carrier::Nothing)
        .quirks(&RecordSets);

impl Supports<DnsRecord> for Gcp {
    type CustomConfig = GcpDnsRecordCustomConfig;

    fn lower(&self, record: &DnsRecord, parts: &mut Parts<'_>) -> Result<()> {
        let instead = "give the `host` to delegate: Google makes a zone's own NS record";
        super::refuse(parts, record.is_zones_own(), "host", instead);
        refuse(
            parts,
            parts.explicit_name().is_some(),
            "name",
            "remove it: a record's name is its `host`",
        );
        let is_apex_ns = record.record_type == RecordType::Ns && record.relative_host() == "@";
        refuse(
            parts,
            is_apex_ns,
            "host",
            "give the `host` to delegate: Google makes a zone's own NS records",
        );
        refuse(
            parts,
            record.target.is_some() && record.record_type == RecordType::Aaaa,
            "target",
            "use an A record: a balancer has an IPv4 address",
        );
        let body = value!({
            "zone": record.zone.provider_id(),
            "name": format!("{}.", record.fqdn()),
            "type": record.record_type.as_str(),
            "values": record.target.as_ref().map_or_else(|| record.absolute_values(), |balancer| vec![balancer.output("address")]),
            "ttl": record.ttl,
        });
        parts.main(Part::new(&RECORD_SET, body));
        parts.output("fqdn", record.fqdn());
        Ok(())
    }
}

/// The request, with TXT quoted and split.
fn request(config: &Json) -> Json {
    let quoted = |value: &str| {
        if get(config, "type") == "TXT" {
            forms::txt_quote(value, Escapes::Decimal)
        } else {
            value.to_owned()
        }
    };
    let mut body = pick(config, &["name", "type", "ttl", "signatureRrdatas"]);
    set(
        &mut body,
        "rrdatas",
        items(config, "values").iter().filter_map(Json::as_str).map(quoted).collect::<Json>(),
    );
    body
}

struct RecordSets;

#[async_trait]
impl Quirks for RecordSets {
    fn name(&self, _: &Google, described: &Json) -> ApiResult<String> {
        Ok(format!("{}/{}", text(described, "name")?, text(described, "type")?))
    }

    fn observe(&self, mut records: Object) -> ApiResult<Option<Object>> {
        // Names come with their final dot, so none needs the zone's.
        let plain = |value: &str| match fact(&records, "type") {
            "TXT" => forms::txt_unquote(value, Escapes::Decimal),
            other => forms::record_value(other, value, ""),
        };
        let values: Json =
            items(&records.facts, "rrdatas").iter().filter_map(Json::as_str).map(plain).collect();
        set(&mut records.config, "values", values);
        Ok(Some(records))
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        set(&mut insert.body, "rrdatas", get(&request(insert.config), "rrdatas").clone());
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        of.send(
            google,
            update.target.id,
            Method::PATCH,
            of.path(update.target.id),
            &request(update.target.config),
        )
        .await
    }
}
