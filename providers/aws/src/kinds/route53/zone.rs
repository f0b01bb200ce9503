//! Hosted zones. Their create takes no tags, so the mark goes in `CallerReference`, and a mark in
//! tags, as an import writes it, overrides that one.

use kyku::Json;
use kyku::provider::forms::{dns_name, domain};
use kyku::provider::{
    ApiError, ApiResult, Attribute, Create, Created, Key, Kind, Listing, Mark, Object, Page, Read,
    Reset, Sample, Sent, Step, Update, async_trait, every_page,
};
use serde::Deserialize;
use serde_json::json;

use crate::catalog::partition;
use crate::json::{items, next_page, text_at, typed, with};
use crate::kinds::{ARN, Driver, SETTLE};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::route53::*;

/// How many zones or tags one tagging call takes.
const BATCH: usize = 10;

pub(crate) static ZONE: Kind = Kind::new("hosted_zone")
    .keys(&[
        TAGS.sent(Sent::AfterCreate),
        Key::new("Name").field("domain").replaces().canonical(dns_name),
        Key::new("HostedZoneConfig.Comment")
            .updates("comment")
            .read(Read::Always)
            .reset(Reset::Omit),
    ])
    .attributes(&[
        ARN,
        Attribute::new(
            "name_servers",
            Sample::Json(r#"["ns1.simulated.invalid","ns2.simulated.invalid"]"#),
        ),
    ])
    .settle(SETTLE);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Zone {
    id: String,
    name: String,
    #[serde(default)]
    caller_reference: String,
    #[serde(default)]
    config: Json,
}

fn bare(id: &str) -> &str {
    id.trim_start_matches("/hostedzone/")
}

async fn observe(aws: &Session, zones: &[Zone]) -> ApiResult<Vec<Object>> {
    let mut objects = Vec::new();
    for batch in zones.chunks(BATCH) {
        let ids: Vec<_> = batch.iter().map(|zone| bare(&zone.id)).collect();
        let input = json!({ "ResourceType": "hostedzone", "ResourceIds": ids });
        // A zone that has just been deleted fails the whole batch, so the list is made again.
        let reply = aws.attempt(&LIST_TAGS_FOR_RESOURCES, input).await.map_err(|refusal| {
            let failure = kyku::provider::Failure::OutcomeUnknown;
            if refusal.is_not_found() { refusal.error.meaning(failure) } else { refusal.error }
        })?;
        for (zone, id) in batch.iter().zip(ids) {
            let set = items(&reply["ResourceTagSets"]).iter().find(|set| set["ResourceId"] == id);
            let tags = set.map(|set| tags::from_list(&set["Tags"])).unwrap_or_default();
            let config = json!({ "Name": zone.name, "HostedZoneConfig": zone.config });
            let mut object = tags::object(id, &config, tags);
            object.mark = object.mark.or(Mark::from_description(&zone.caller_reference).1);
            let arn = format!("arn:{}:route53:::hostedzone/{id}", partition(aws.region()));
            objects.push(object.attribute("arn", arn));
        }
    }
    Ok(objects)
}

async fn page(aws: &Session, marker: Option<&str>) -> ApiResult<(Vec<Zone>, Option<String>)> {
    let reply = aws.call(&LIST_HOSTED_ZONES, json!({ "Marker": marker })).await?;
    let zones: Option<_> = typed(&reply["HostedZones"])?;
    Ok((zones.unwrap_or_default(), next_page(&reply["NextMarker"])))
}

async fn change_tags(aws: &Session, zone: &Object, change: Json) -> ApiResult<()> {
    let input = with(&change, json!({ "ResourceType": "hostedzone", "ResourceId": zone.id }));
    aws.call(&CHANGE_TAGS_FOR_RESOURCE, input).await.map(drop)
}

pub(super) struct Zones;

#[async_trait]
impl Driver for Zones {
    fn kind(&self) -> &'static Kind {
        &ZONE
    }

    fn is_global(&self) -> bool {
        true
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let (zones, next) = page(aws, listing.page).await?;
        // A list has no name servers.
        Ok(Page::new(observe(aws, &zones).await?.into_iter().map(Object::partial).collect(), next))
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let Some(reply) = aws.if_found(&GET_HOSTED_ZONE, json!({ "Id": bare(id) })).await? else {
            return Ok(None);
        };
        let servers = items(&reply["DelegationSet"]["NameServers"]);
        let zone = observe(aws, &[typed(&reply["HostedZone"])?]).await?.pop();
        Ok(zone.map(|zone| zone.attribute("name_servers", servers)))
    }

    /// By id if the query has one, else the one public zone of that name.
    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        let (name, id) = (domain(text_at(config, "/Name")?), config["Id"].as_str().map(bare));
        let mut zones = every_page(|next| async move { page(aws, next.as_deref()).await }).await?;
        zones.retain(|zone| domain(&zone.name) == name);
        zones.retain(|zone| {
            id.map_or(zone.config["PrivateZone"] != true, |id| id == bare(&zone.id))
        });
        match zones.iter().map(|zone| bare(&zone.id)).collect::<Vec<_>>().as_slice() {
            [] => Ok(None),
            [id] => self.read(aws, id, config).await,
            ids => Err(ApiError::fatal(format!(
                "more than one zone is named {name}: {}",
                ids.join(", ")
            ))
            .help("give the `provider_id` of the one that you mean")),
        }
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let input = with(create.body, json!({ "CallerReference": create.mark.describe("") }));
        let reply = aws.call(&CREATE_HOSTED_ZONE, input).await?;
        Ok(Created::new(bare(text_at(&reply, "/HostedZone/Id")?), Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let comment =
            update.target.config["HostedZoneConfig"]["Comment"].as_str().unwrap_or_default();
        aws.call(
            &UPDATE_HOSTED_ZONE_COMMENT,
            json!({ "Id": update.target.id, "Comment": comment }),
        )
        .await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, zone: &Object, tags: &Tags) -> ApiResult<()> {
        for batch in items(&tags::to_list(tags)).chunks(BATCH) {
            change_tags(aws, zone, json!({ "AddTags": batch })).await?;
        }
        Ok(())
    }

    async fn untag(&self, aws: &Session, zone: &Object, keys: &[String]) -> ApiResult<()> {
        for batch in keys.chunks(BATCH) {
            change_tags(aws, zone, json!({ "RemoveTagKeys": batch })).await?;
        }
        Ok(())
    }

    async fn delete(&self, aws: &Session, _: &Json, zone: &Object) -> ApiResult<Step> {
        match aws.attempt(&DELETE_HOSTED_ZONE, json!({ "Id": zone.id })).await {
            Err(refusal) if refusal.code == "HostedZoneNotEmpty" => Err(refusal
                .error
                .help("the zone holds records that are not this stack's: delete them, or use `retain: true`")),
            Err(refusal) if !refusal.is_not_found() => Err(refusal.into()),
            _ => Ok(Step::Settling),
        }
    }
}
