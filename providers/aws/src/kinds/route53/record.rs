//! Record sets. The body is a `ResourceRecordSet` with its zone, and with `Values` as plain text.
//!
//! An id is `zone/name/type`, and then `/identifier` for a set with a routing policy.

use kyku::Json;
use kyku::provider::forms::{Escapes, dns_name, domain, record_value, txt_quote, txt_unquote};
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Key, Kind, List, Listing, Marking, Object, Page, Reset,
    Step, Update, async_trait,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::proof::{is_needed, is_same_proof, proved_domain};
use crate::json::{column, items, text_at, texts, typed, with};
use crate::kinds::{Driver, SETTLE, only_answer};
use crate::session::Session;
use crate::wire::tables::route53::{CHANGE_RESOURCE_RECORD_SETS, LIST_RESOURCE_RECORD_SETS};

pub(crate) static RECORD: Kind = Kind::new("record_set")
    .keys(&[
        Key::new("").updates("upsert").reset(Reset::Omit),
        Key::new("HostedZoneId").field("zone").replaces(),
        Key::new("Name").field("host").replaces().canonical(dns_name),
        Key::new("Type").field("record_type").replaces(),
        Key::new("SetIdentifier").replaces(),
        Key::new("TTL").field("ttl"),
        Key::new("Values").field("values").list(List::Set),
        Key::new("AliasTarget").field("target"),
        Key::new("AliasTarget.DNSName").canonical(dns_name),
    ])
    .marking(Marking::Name)
    .scope(&["HostedZoneId"])
    .identity(&["HostedZoneId", "Name", "Type", "SetIdentifier"])
    .takes_up(is_same_proof)
    .settle(SETTLE);

/// Where a list starts.
#[derive(Default, Deserialize, Serialize)]
struct Start {
    #[serde(rename = "StartRecordName", alias = "NextRecordName")]
    name: Option<String>,
    #[serde(rename = "StartRecordType", alias = "NextRecordType")]
    record_type: Option<String>,
    #[serde(rename = "StartRecordIdentifier", alias = "NextRecordIdentifier")]
    identifier: Option<String>,
}

fn name_of(set: &Json) -> ApiResult<String> {
    Ok(domain(text_at(set, "/Name")?).replace("\\052", "*"))
}

fn id_of(zone: &str, set: &Json) -> ApiResult<String> {
    let identifier = set["SetIdentifier"].as_str().map(|it| format!("/{it}")).unwrap_or_default();
    Ok(format!("{zone}/{}/{}{identifier}", name_of(set)?, text_at(set, "/Type")?))
}

fn observe(zone: &str, set: &Json) -> ApiResult<Object> {
    let plain = |value: &str| match set["Type"].as_str().unwrap_or_default() {
        "TXT" => txt_unquote(value, Escapes::Octal),
        // To Route 53 every name is absolute, with or without its final dot.
        named @ ("CNAME" | "NS" | "MX" | "SRV") => {
            record_value(named, &format!("{}.", value.trim_end_matches('.')), "")
        }
        other => record_value(other, value, ""),
    };
    let values: Vec<_> =
        texts(&column(&set["ResourceRecords"], "Value")).into_iter().map(plain).collect();
    let config =
        with(set, json!({ "HostedZoneId": zone, "Name": name_of(set)?, "Values": values }));
    Ok(Object::new(id_of(zone, set)?, config).facts(set.clone()))
}

fn record_set(config: &Json) -> Json {
    let record = |value: &str| match config["Type"].as_str() {
        Some("TXT") => json!({ "Value": txt_quote(value, Escapes::Octal) }),
        _ => json!({ "Value": value }),
    };
    let records: Vec<_> = texts(&config["Values"]).into_iter().map(record).collect();
    let records = (!records.is_empty()).then_some(records);
    with(config, json!({ "HostedZoneId": null, "Values": null, "ResourceRecords": records }))
}

fn change(zone: &Json, action: &str, set: &Json) -> Json {
    let changes = json!([{ "Action": action, "ResourceRecordSet": set }]);
    json!({ "HostedZoneId": zone, "ChangeBatch": { "Changes": changes } })
}

async fn page(aws: &Session, zone: &str, start: Start, size: &str) -> ApiResult<Page> {
    let input =
        with(&serde_json::to_value(start)?, json!({ "HostedZoneId": zone, "MaxItems": size }));
    let Some(reply) = aws.if_found(&LIST_RESOURCE_RECORD_SETS, input).await? else {
        return Ok(Page::default());
    };
    let sets = items(&reply["ResourceRecordSets"]).iter().map(|set| observe(zone, set));
    let next = serde_json::to_string(&typed::<Start>(&reply)?)?;
    Ok(Page::new(sets.collect::<ApiResult<_>>()?, (reply["IsTruncated"] == true).then_some(next)))
}

pub(super) struct Records;

#[async_trait]
impl Driver for Records {
    fn kind(&self) -> &'static Kind {
        &RECORD
    }

    fn is_global(&self) -> bool {
        true
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let start = listing.page.map(serde_json::from_str).transpose()?.unwrap_or_default();
        page(aws, text_at(listing.scope, "/HostedZoneId")?, start, "300").await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let mut pieces = id.splitn(4, '/');
        let (Some(zone), Some(name), Some(record_type)) =
            (pieces.next(), pieces.next(), pieces.next())
        else {
            return Err(ApiError::fatal(format!("`{id}` is not the id of a record"))
                .help("write it as `ZONE_ID/www.example.com/A`"));
        };
        let (name, record_type) = (domain(name), record_type.to_uppercase());
        let identifier = pieces.next().map(str::to_owned);
        let wanted = id_of(
            zone,
            &json!({ "Name": name, "Type": record_type, "SetIdentifier": identifier }),
        )?;
        let start = Start { name: Some(name), record_type: Some(record_type), identifier };
        // One name and type has at most 100 sets.
        only_answer(page(aws, zone, start, "100").await?, &wanted)
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, &id_of(text_at(config, "/HostedZoneId")?, config)?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let body = create.body;
        let id = id_of(text_at(body, "/HostedZoneId")?, body)?;
        let action = if proved_domain(body).is_some() { "UPSERT" } else { "CREATE" };
        aws.call(
            &CHANGE_RESOURCE_RECORD_SETS,
            change(&body["HostedZoneId"], action, &record_set(body)),
        )
        .await?;
        Ok(Created::new(id, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let config = update.target.config;
        let input = change(&config["HostedZoneId"], "UPSERT", &record_set(config));
        aws.call(&CHANGE_RESOURCE_RECORD_SETS, input).await?;
        Ok(Step::Settling)
    }

    /// A delete must repeat the set exactly as Route 53 has it now.
    async fn delete(&self, aws: &Session, config: &Json, record: &Object) -> ApiResult<Step> {
        if let Some(domain) = proved_domain(&record.config)
            && is_needed(aws, domain).await?
        {
            return Ok(Step::Done(None));
        }
        if let Some(current) = self.read(aws, &record.id, config).await? {
            let records = current.facts.get("ResourceRecords").filter(|it| !items(it).is_empty());
            let set = with(&current.facts, json!({ "ResourceRecords": records }));
            let input = change(&current.config["HostedZoneId"], "DELETE", &set);
            aws.if_found(&CHANGE_RESOURCE_RECORD_SETS, input).await?;
        }
        Ok(Step::Settling)
    }
}
