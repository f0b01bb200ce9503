//! S3 buckets.

mod access;
mod rules;

use kyku::provider::decide::one_way_on;
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, Key, Kind, Listing, Object, Page, Read, Removal,
    Reset, Sent, Step, Update, async_trait,
};
use kyku::{Error, Json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Driver, REGION, SETTLE};
use crate::json::{column, next_page, only, text_at, texts, typed, with};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::s3::*;

pub(super) const DRIVERS: &[&dyn Driver] = &[&Buckets];

const EMPTY_IT: &str =
    "empty it, or apply `force_destroy: true` first to have Kyku delete its objects";

const fn access_list(key: &'static str) -> Key {
    Key::new(key).updates("acl").read(Read::Never).reset(Reset::Omit)
}

pub(crate) static BUCKET: Kind = Kind::new("bucket")
    .keys(&[
        REGION,
        TAGS,
        Key::new("Bucket").field("name").replaces(),
        Key::new("Versioning").field("versioning").updates("versioning").sent(Sent::AfterCreate),
        Key::new("Public").field("public").updates("public").sent(Sent::AfterCreate),
        Key::new("expire_days")
            .field("expire_days")
            .updates("expiry")
            .sent(Sent::AfterCreate)
            .note("it applies to the objects that exist too"),
        Key::new("cors").field("cors").updates("cors").sent(Sent::AfterCreate),
        Key::new("ObjectOwnership")
            .updates("ownership")
            .reset(Reset::To(r#""BucketOwnerEnforced""#)),
        Key::new("ObjectLockEnabledForBucket")
            .decided("lock", one_way_on)
            .one_way()
            .read(Read::Never),
        access_list("ACL"),
        access_list("GrantFullControl"),
        access_list("GrantRead"),
        access_list("GrantReadACP"),
        access_list("GrantWrite"),
        access_list("GrantWriteACP"),
        Key::new("force_destroy").field("force_destroy").local(),
    ])
    .scope(&["Region"])
    .identity(&["Bucket"])
    // In us-east-1, creating one's own bucket again succeeds, and resets its access list.
    .look_first()
    .holds_data()
    .before_delete(may_be_emptied)
    .settle(SETTLE);

fn may_be_emptied(removal: &Removal<'_>) -> kyku::Result<()> {
    if removal.observed.facts["has_objects"] == true && removal.config["force_destroy"] != true {
        return Err(
            Error::new(format!("the bucket {} holds objects", removal.observed.id)).help(EMPTY_IT)
        );
    }
    Ok(())
}

/// `None` if there is no such bucket.
async fn tags_of(aws: &Session, bucket: &str) -> ApiResult<Option<Tags>> {
    match aws.attempt(&GET_BUCKET_TAGGING, json!({ "Bucket": bucket })).await {
        Ok(reply) => Ok(Some(tags::from_list(&reply["TagSet"]))),
        Err(refusal) if refusal.code == "NoSuchTagSet" => Ok(Some(Tags::new())),
        Err(refusal) if refusal.code == "NoSuchBucket" => Ok(None),
        Err(refusal) => Err(refusal.into()),
    }
}

/// S3 replaces all tags at once.
async fn edit_tags(
    aws: &Session,
    bucket: &str,
    edit: impl FnOnce(&mut Tags) + Send,
) -> ApiResult<()> {
    let current = tags_of(aws, bucket).await?.unwrap_or_default();
    let mut tags = current.clone();
    edit(&mut tags);
    if tags != current {
        let input = json!({ "Bucket": bucket, "Tagging": { "TagSet": tags::to_list(&tags) } });
        aws.call(&PUT_BUCKET_TAGGING, input).await?;
    }
    Ok(())
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Version {
    key: String,
    version_id: Option<String>,
}

/// The first versions of a bucket's objects, and the markers of deleted ones.
async fn versions(aws: &Session, bucket: &str, most: u16) -> ApiResult<Vec<Version>> {
    let input = json!({ "Bucket": bucket, "MaxKeys": most });
    let reply = aws.if_found(&LIST_OBJECT_VERSIONS, input).await?.unwrap_or_default();
    let lists: [Option<Vec<Version>>; 2] =
        [typed(&reply["Versions"])?, typed(&reply["DeleteMarkers"])?];
    Ok(lists.into_iter().flatten().flatten().take(most.into()).collect())
}

/// Deletes one page of objects, and says whether there were any.
async fn delete_some(aws: &Session, bucket: &str) -> ApiResult<bool> {
    let versions = versions(aws, bucket, 1000).await?;
    if versions.is_empty() {
        return Ok(false);
    }
    let input = json!({ "Bucket": bucket, "Delete": { "Objects": versions, "Quiet": true } });
    let failed = &aws.call(&DELETE_OBJECTS, input).await?["Errors"][0];
    match [&failed["Key"], &failed["Code"], &failed["Message"]].map(Json::as_str) {
        [Some(key), code, message] => Err(ApiError::fatal(format!(
            "cannot delete the object `{key}`: {}: {}",
            code.unwrap_or_default(),
            message.unwrap_or_default()
        ))),
        _ => Ok(true),
    }
}

struct Buckets;

#[async_trait]
impl Driver for Buckets {
    fn kind(&self) -> &'static Kind {
        &BUCKET
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let input = json!({ "BucketRegion": aws.region(), "MaxBuckets": 100, "ContinuationToken": listing.page });
        let reply = aws.call(&LIST_BUCKETS, input).await?;
        let mut buckets = Vec::new();
        for name in texts(&column(&reply["Buckets"], "Name")) {
            match tags_of(aws, name).await {
                Ok(tags) => {
                    buckets.extend(tags.map(|tags| tags::object(name, &Json::Null, tags).partial()))
                }
                // Other teams' buckets may be closed to us. One of ours is then read by itself.
                Err(error) if error.failure == Failure::Fatal => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Page::new(buckets, next_page(&reply["ContinuationToken"])))
    }

    async fn read(&self, aws: &Session, id: &str, config: &Json) -> ApiResult<Option<Object>> {
        let Some(tags) = tags_of(aws, id).await? else {
            return Ok(None);
        };
        let bucket = || json!({ "Bucket": id });
        let versioning = aws.if_found(&GET_BUCKET_VERSIONING, bucket()).await?.unwrap_or_default();
        let ownership = match config.get("ObjectOwnership") {
            Some(_) => aws.if_found(&GET_BUCKET_OWNERSHIP_CONTROLS, bucket()).await?,
            None => None,
        };
        let mut declared = serde_json::Map::new();
        if config.get("expire_days").is_some() {
            declared.insert("expire_days".to_owned(), rules::expiry(aws, id).await?);
        }
        if config.get("cors").is_some() {
            declared.insert("cors".to_owned(), rules::cors(aws, id).await?);
        }
        let settings = json!({
            "Bucket": id,
            "Versioning": versioning["Status"] == "Enabled",
            "Public": access::observe(aws, id).await?,
            "ObjectOwnership": ownership.unwrap_or_default()["OwnershipControls"]["Rules"][0]["ObjectOwnership"],
        });
        let facts = json!({ "has_objects": !versions(aws, id, 1).await?.is_empty() });
        Ok(Some(tags::object(id, &with(&settings, declared.into()), tags).facts(facts)))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        let found = self.read(aws, text_at(config, "/Bucket")?, config).await;
        found.map_err(|error| match error.failure {
            Failure::Fatal => error.help(
                "all AWS customers share bucket names: if this one is not yours, choose another",
            ),
            _ => error,
        })
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let (name, tags) = (text_at(create.body, "/Bucket")?, tags::for_create(create));
        let location = Some(aws.region()).filter(|region| *region != "us-east-1");
        let settings = with(
            &create.body["CreateBucketConfiguration"],
            json!({ "LocationConstraint": location, "Tags": tags::to_list(&tags) }),
        );
        let input =
            with(create.body, json!({ "Tags": null, "CreateBucketConfiguration": settings }));
        aws.call(&CREATE_BUCKET, input).await?;
        // Stand-ins for S3 drop the tags of a create.
        let tagged = edit_tags(aws, name, |all| all.extend(tags)).await;
        tagged.map_err(|error| error.meaning(Failure::OutcomeUnknown))?;
        Ok(Created::new(name, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let (bucket, config) = (update.target.id, update.target.config);
        let is_on = |key: &str| config[key] == true;
        let (operation, input) = match update.route {
            // A new bucket is closed already.
            "public"
                if !is_on("Public")
                    && update.previous.get("Public").is_none()
                    && update.observed.config["Public"] == false =>
            {
                return Ok(Step::Settling);
            }
            "public" => {
                access::set_public(aws, bucket, is_on("Public")).await?;
                return Ok(Step::Settling);
            }
            "expiry" => {
                rules::set_expiry(aws, bucket, &config["expire_days"]).await?;
                return Ok(Step::Settling);
            }
            "cors" => {
                rules::set_cors(aws, bucket, &config["cors"]).await?;
                return Ok(Step::Settling);
            }
            // Versioning that was never on stays so: once set, it can only be suspended.
            "versioning" if config["Versioning"] == update.observed.config["Versioning"] => {
                return Ok(Step::Settling);
            }
            "versioning" => {
                let status = if is_on("Versioning") { "Enabled" } else { "Suspended" };
                (&PUT_BUCKET_VERSIONING, json!({ "VersioningConfiguration": { "Status": status } }))
            }
            "ownership" => {
                let rules = json!([{ "ObjectOwnership": config["ObjectOwnership"] }]);
                (&PUT_BUCKET_OWNERSHIP_CONTROLS, json!({ "OwnershipControls": { "Rules": rules } }))
            }
            "lock" if !is_on("ObjectLockEnabledForBucket") => return Ok(Step::Settling),
            "lock" => {
                let lock = json!({ "ObjectLockConfiguration": { "ObjectLockEnabled": "Enabled" } });
                (&PUT_OBJECT_LOCK_CONFIGURATION, lock)
            }
            _ => {
                let grants = only(config, |key| key == "ACL" || key.starts_with("Grant"));
                (
                    &PUT_BUCKET_ACL,
                    if grants == json!({}) { json!({ "ACL": "private" }) } else { grants },
                )
            }
        };
        aws.call(operation, with(&input, json!({ "Bucket": bucket }))).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, bucket: &Object, tags: &Tags) -> ApiResult<()> {
        edit_tags(aws, &bucket.id, |all| all.extend(tags.clone())).await
    }

    async fn untag(&self, aws: &Session, bucket: &Object, keys: &[String]) -> ApiResult<()> {
        edit_tags(aws, &bucket.id, |all| all.retain(|key, _| !keys.contains(key))).await
    }

    async fn delete(&self, aws: &Session, config: &Json, bucket: &Object) -> ApiResult<Step> {
        let forced = config["force_destroy"] == true;
        if forced && delete_some(aws, &bucket.id).await? {
            return Ok(Step::Again(None));
        }
        match aws.attempt(&DELETE_BUCKET, json!({ "Bucket": bucket.id })).await {
            Err(refusal) if refusal.code == "BucketNotEmpty" && forced => {
                Err(refusal.error.meaning(Failure::InUse))
            }
            Err(refusal) if refusal.code == "BucketNotEmpty" => Err(refusal.error.help(EMPTY_IT)),
            Err(refusal) if !refusal.is_not_found() => Err(refusal.into()),
            _ => Ok(Step::Settling),
        }
    }
}
