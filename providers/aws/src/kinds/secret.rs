//! Secrets Manager. A deleted secret keeps its name for 30 days, and counts as gone meanwhile.

use std::collections::BTreeMap;

use kyku::provider::{
    ApiError, ApiResult, Attribute, Create, Created, Failure, Key, Kind, List, Listing, Object,
    Page, Proposal, Read, Reset, Sample, Step, Update, async_trait,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use super::{Driver, SETTLE, read_each};
use crate::json::{column, items, missing_from, only, text_at, texts, typed, with};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::secretsmanager::*;

pub(super) const DRIVERS: &[&dyn Driver] = &[&Secrets];

pub(crate) static SECRET: Kind = Kind::new("secret")
    .keys(&[
        TAGS,
        Key::new("Name").field("name").replaces(),
        Key::new("SecretString").field("value").updates("secret").secret().read(Read::Never),
        Key::new("Description").updates("secret").read(Read::Always).reset(Reset::To(r#""""#)),
        Key::new("KmsKeyId").updates("secret").read(Read::Never).reset(Reset::To(r#""""#)),
        Key::new("Type").updates("secret"),
        Key::new("ForceOverwriteReplicaSecret")
            .updates("replicas")
            .reset(Reset::Omit)
            .read(Read::Never),
        Key::new("AddReplicaRegions")
            .updates("replicas")
            .reset(Reset::Omit)
            .read(Read::Always)
            .list(List::Keyed("Region")),
        Key::new("AddReplicaRegions.*.KmsKeyId").read(Read::Never),
    ])
    .attributes(&[
        super::HOME,
        Attribute::new("version", Sample::Text).changes_with(&["SecretString"]),
    ])
    .identity(&["Name"])
    .revives()
    .holds_data()
    .settle(SETTLE);

/// The keys that `UpdateSecret` sets.
const SETTINGS: [&str; 4] = ["SecretString", "Description", "KmsKeyId", "Type"];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Secret {
    #[serde(rename = "ARN")]
    arn: String,
    version_ids_to_stages: Option<BTreeMap<String, Vec<String>>>,
}

fn observe(reply: &Json) -> ApiResult<Object> {
    let secret: Secret = typed(reply)?;
    let regions = column(&reply["ReplicationStatus"], "Region");
    let replicas: Json = items(&regions).iter().map(|region| json!({ "Region": region })).collect();
    let config = with(reply, json!({ "AddReplicaRegions": replicas }));
    let mut object = tags::object(&secret.arn, &config, tags::from_list(&reply["Tags"]));
    let mut versions = secret.version_ids_to_stages.into_iter().flatten();
    let current = versions.find(|(_, stages)| stages.iter().any(|stage| stage == "AWSCURRENT"));
    object.attributes.extend(current.map(|(version, _)| ("version".to_owned(), version.into())));
    Ok(object)
}

fn is_deleted(secret: &Object) -> bool {
    secret.config.get("DeletedDate").is_some()
}

async fn describe(aws: &Session, id: &str) -> ApiResult<Option<Object>> {
    aws.if_found(&DESCRIBE_SECRET, json!({ "SecretId": id }))
        .await?
        .as_ref()
        .map(observe)
        .transpose()
}

fn awaits_deletion(name: &str) -> Error {
    Error::new(format!(
        "the name `{name}` is held by a secret that awaits deletion, and is not this stack's"
    ))
    .help("choose another `name`, or restore that secret and import it")
}

async fn set_replicas(aws: &Session, secret: &Object, config: &Json, old: &Json) -> ApiResult<()> {
    let existing = column(&secret.config["AddReplicaRegions"], "Region");
    let old = column(&old["AddReplicaRegions"], "Region");
    let mut removed = missing_from(&old, &column(&config["AddReplicaRegions"], "Region"));
    removed.retain(|region| texts(&existing).contains(region));
    if !removed.is_empty() {
        let input = json!({ "SecretId": secret.id, "RemoveReplicaRegions": removed });
        aws.call(&REMOVE_REGIONS_FROM_REPLICATION, input).await?;
    }
    let mut added = items(&config["AddReplicaRegions"]).to_vec();
    added.retain(|replica| !items(&existing).contains(&replica["Region"]));
    if !added.is_empty() {
        let force = &config["ForceOverwriteReplicaSecret"];
        let input = json!({ "SecretId": secret.id, "AddReplicaRegions": added, "ForceOverwriteReplicaSecret": force });
        aws.call(&REPLICATE_SECRET_TO_REGIONS, input).await?;
    }
    Ok(())
}

struct Secrets;

impl Secrets {
    /// Brings back a secret that this stack deleted. Each step can be repeated, and the new mark
    /// goes on last, so that a crash on the way leads here again.
    async fn revive(&self, aws: &Session, old: &Object, create: &Create<'_>) -> ApiResult<()> {
        if is_deleted(old) {
            aws.call(&RESTORE_SECRET, json!({ "SecretId": old.id })).await?;
        }
        // The secret is live from here on, so no error may pass for "nothing was made".
        let renewed = self.renew(aws, old, create).await;
        renewed.map_err(|error| error.meaning(Failure::OutcomeUnknown))
    }

    /// Gives a restored secret what a new one would have.
    async fn renew(&self, aws: &Session, old: &Object, create: &Create<'_>) -> ApiResult<()> {
        let defaults =
            json!({ "Description": "", "KmsKeyId": old.config.get("KmsKeyId").map(|_| "") });
        let settings = with(&defaults, only(create.body, |key| SETTINGS.contains(&key)));
        let input = with(
            &settings,
            json!({ "SecretId": old.id, "ClientRequestToken": create.mark.uuid() }),
        );
        aws.call(&UPDATE_SECRET, input).await?;
        set_replicas(aws, old, create.config, &Json::Null).await?;
        let tags = tags::for_create(create);
        let mut stale: Vec<_> = tags::from_map(&old.config["Tags"]).into_keys().collect();
        stale.retain(|key| !tags.contains_key(key) && !key.starts_with("aws:"));
        if !stale.is_empty() {
            self.untag(aws, old, &stale).await?;
        }
        self.tag(aws, old, &tags).await
    }
}

#[async_trait]
impl Driver for Secrets {
    fn kind(&self) -> &'static Kind {
        &SECRET
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let filters = json!([{ "Key": "tag-value", "Values": [listing.stack] }]);
        let input = json!({ "Filters": filters, "MaxResults": 100, "NextToken": listing.page });
        let reply = aws.call(&LIST_SECRETS, input).await?;
        // A list can be five minutes old, so it only says what to describe.
        read_each(self, aws, texts(&column(&reply["SecretList"], "ARN")), &reply["NextToken"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        Ok(describe(aws, id).await?.filter(|secret| !is_deleted(secret)))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/Name")?, config).await
    }

    /// A deleted secret is not found, and yet holds its name against all but its own stack.
    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        let Some(name) = proposal.sends("Name").and_then(Json::as_str) else {
            return Ok(None);
        };
        let Some(holder) = describe(aws, name).await?.filter(is_deleted) else {
            return Ok(None);
        };
        let ours = proposal.observed.and_then(|secret| secret.mark.as_ref());
        let is_foreign = match (&holder.mark, ours) {
            (None, _) => true,
            (Some(theirs), Some(ours)) => theirs.stack != ours.stack,
            (Some(_), None) => false,
        };
        Ok(is_foreign.then(|| awaits_deletion(name)))
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let name = text_at(create.body, "/Name")?;
        let Some(old) = describe(aws, name).await? else {
            let tags = tags::to_list(&tags::for_create(create));
            let input = with(
                create.body,
                json!({ "Tags": tags, "ClientRequestToken": create.mark.uuid() }),
            );
            let reply = aws.attempt(&CREATE_SECRET, input).await.map_err(|refusal| {
                // A secret that was just deleted for good holds its name for some seconds more.
                let held = refusal.error.error.to_string().contains("scheduled for deletion");
                if held { refusal.error.meaning(Failure::InUse) } else { refusal.error }
            })?;
            return Ok(Created::new(text_at(&reply, "/ARN")?, Step::Settling));
        };
        let ours = old.mark.as_ref().filter(|mark| mark.stack == create.mark.stack);
        match (ours, is_deleted(&old)) {
            (Some(mark), deleted) if deleted || mark.id == create.mark.id => {
                self.revive(aws, &old, create).await?;
                Ok(Created::new(old.id, Step::Settling))
            }
            (_, true) => Err(awaits_deletion(name).into()),
            (_, false) => Err(ApiError::fatal(format!("a secret named `{name}` exists already"))
                .help(format!(
                    "choose another `name`; only if nothing else manages that secret, import {}",
                    old.id
                ))),
        }
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let config = update.target.config;
        if update.route == "replicas" {
            set_replicas(aws, update.observed, config, update.previous).await?;
        } else {
            let changes = only(config, |key| SETTINGS.contains(&key) && update.changes(key));
            aws.call(&UPDATE_SECRET, with(&changes, json!({ "SecretId": update.target.id })))
                .await?;
        }
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, secret: &Object, tags: &Tags) -> ApiResult<()> {
        aws.call(&TAG_RESOURCE, json!({ "SecretId": secret.id, "Tags": tags::to_list(tags) }))
            .await
            .map(drop)
    }

    async fn untag(&self, aws: &Session, secret: &Object, keys: &[String]) -> ApiResult<()> {
        aws.call(&UNTAG_RESOURCE, json!({ "SecretId": secret.id, "TagKeys": keys })).await.map(drop)
    }

    async fn delete(&self, aws: &Session, config: &Json, secret: &Object) -> ApiResult<Step> {
        set_replicas(aws, secret, &Json::Null, config).await?;
        aws.if_found(&DELETE_SECRET, json!({ "SecretId": secret.id })).await?;
        Ok(Step::Settling)
    }
}
