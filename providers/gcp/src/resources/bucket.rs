//! `Bucket`, in Cloud Storage.

use kyku::provider::{
    ApiResult, Key, Kind, Naming, Object, Part, Parts, Read, Removal, Step, Target, async_trait,
    forms,
};
use kyku::resources::{Bucket, Cors};
use kyku::{Error, Json, Result, Supports, Value, value};
use kyku_http::rest::{items, text};
use kyku_http::{Method, Path};

use super::binding::{self, Holder};
use super::{LABELS, NAME, SHORT_NAME, kind, labels, patched};
use crate::api::patch::{get, set};
use crate::api::{Carrier, Collection, Google, Insert, Place, Quirks, Service};
use crate::catalog::REGIONS;
use crate::{Gcp, GcpBucketCustomConfig};

const HOLDS_OBJECTS: &str = "holdsObjects";

/// Its id is its name.
pub(super) static BUCKET: Kind = kind("bucket")
    .keys(&[
        patched(""),
        NAME,
        LABELS,
        Key::new("location").field("region").replaces().canonical(forms::lower_case),
        Key::new("versioning.enabled").field("versioning"),
        Key::new("lifecycle").read(Read::Always),
        Key::new("cors").field("cors"),
        Key::new("hierarchicalNamespace").replaces(),
        Key::new("customPlacementConfig").replaces(),
        Key::new("acl").read(Read::Never),
        Key::new("defaultObjectAcl").read(Read::Never),
        Key::new("force_destroy").field("force_destroy").local(),
    ])
    .attributes(&[SHORT_NAME])
    .identity(&["name"])
    .holds_data()
    .before_delete(may_be_deleted);

pub(super) static BUCKETS: Collection =
    Collection::new(&BUCKET, Service::Storage, Place::World, "b")
        .items("items")
        .marked(Carrier::Labels("labels"))
        .quirks(&Buckets);

impl Supports<Bucket> for Gcp {
    type CustomConfig = GcpBucketCustomConfig;

    fn lower(&self, bucket: &Bucket, parts: &mut Parts<'_>) -> Result<()> {
        let is_legal = |name: &str| {
            (3..=63).contains(&name.len())
                && name
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c))
        };
        super::refuse(
            parts,
            !parts.explicit_name().is_none_or(is_legal),
            "name",
            "use 3 to 63 lower-case letters, digits, `-`, `_` and `.`",
        );
        let body = value!({
            "name": parts.name(Naming::up_to(63).at_least(3).random_suffix()),
            "labels": labels(parts),
            "location": REGIONS.pinned(&bucket.region)?,
            "versioning": { "enabled": bucket.versioning },
            "iamConfiguration": { "uniformBucketLevelAccess": { "enabled": true } },
            "lifecycle": bucket.expire_days.map(expiry),
            "cors": (!bucket.cors.is_empty()).then(|| bucket.cors.iter().map(cors).collect::<Value>()),
            "force_destroy": bucket.force_destroy,
        });
        let main = parts.main(Part::new(&BUCKET, body));
        if bucket.public {
            // This role reads objects, and cannot list them.
            parts.add(
                "public",
                binding::part(
                    Holder::Bucket,
                    main.id(),
                    value!("roles/storage.legacyObjectReader"),
                    value!("allUsers"),
                ),
            );
        }
        parts.output("name", main.attribute("name"));
        parts.output(
            "endpoint",
            Value::concat(vec![value!("https://storage.googleapis.com/"), main.attribute("name")]),
        );
        Ok(())
    }
}

/// As on S3, an old version is not touched.
fn expiry(days: u32) -> Value {
    value!({ "rule": [{ "action": { "type": "Delete" }, "condition": { "age": days, "isLive": true } }] })
}

/// Google's `responseHeader` also names the headers that a request may have.
fn cors(rule: &Cors) -> Value {
    value!({
        "origin": rule.origins,
        "method": rule.methods,
        "responseHeader": (!rule.headers.is_empty()).then_some(&rule.headers),
        "maxAgeSeconds": rule.max_age_seconds,
    })
}

fn may_be_deleted(removal: &Removal<'_>) -> Result<()> {
    if *get(&removal.observed.facts, HOLDS_OBJECTS) == true
        && *get(removal.config, "force_destroy") != true
    {
        return Err(Error::new("the bucket holds objects or old versions, and `force_destroy` is not set")
            .help("empty it yourself, or declare `force_destroy: true` and apply that first; to keep it, use `retain: true`"));
    }
    Ok(())
}

/// The first of the bucket's objects and their versions.
async fn objects(google: &Google, bucket: &str, most: u32) -> ApiResult<Vec<Json>> {
    let path = BUCKETS.path(bucket).join("o").query("versions", true).query("maxResults", most);
    let reply: Option<Json> = google.api(Service::Storage)?.get_opt(path).await?;
    Ok(reply.iter().flat_map(|reply| items(reply, "items")).cloned().collect())
}

struct Buckets;

#[async_trait]
impl Quirks for Buckets {
    fn listing(&self, google: &Google, path: Path) -> Path {
        path.query("project", &google.project)
    }

    /// A plan must know whether it is empty.
    fn observe(&self, bucket: Object) -> ApiResult<Option<Object>> {
        Ok(Some(bucket.partial()))
    }

    async fn complete(&self, google: &Google, _: &Json, mut bucket: Object) -> ApiResult<Object> {
        set(&mut bucket.facts, HOLDS_OBJECTS, !objects(google, &bucket.id, 1).await?.is_empty());
        bucket.partial = false;
        Ok(bucket)
    }

    async fn prepare(&self, google: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        insert.path = self.listing(google, insert.path.clone());
        Ok(())
    }

    async fn send_patch(
        &self,
        of: &Collection,
        google: &Google,
        id: &str,
        current: &Json,
        patch: Json,
    ) -> ApiResult<Step> {
        of.send(
            google,
            id,
            Method::PATCH,
            of.path(id).query("ifMetagenerationMatch", text(current, "metageneration")?),
            &patch,
        )
        .await
    }

    async fn delete(
        &self,
        of: &Collection,
        google: &Google,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        if *get(&observed.facts, HOLDS_OBJECTS) != true
            || *get(target.config, "force_destroy") != true
        {
            return of.remove(google, target.id, of.path(target.id)).await;
        }
        for object in objects(google, target.id, 1000).await? {
            let path = of
                .path(target.id)
                .join("o")
                .segment(text(&object, "name")?)
                .query("generation", text(&object, "generation")?);
            of.remove(google, target.id, path).await?;
        }
        Ok(Step::Again(None))
    }
}
