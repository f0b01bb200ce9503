//! The calls that make, read, change and delete a bucket.

use std::sync::OnceLock;

use kyku::Json;
use kyku::provider::{
    Api, ApiError, ApiResult, Create, Created, Failure, Kind, Listing, Object, Page, Step, Target,
    Update, async_trait,
};
use serde_json::json;

use super::policy::Policy;
use super::sign::Signer;
use super::{Service, create, may_be_emptied, not_empty, objects, rules, xml};
use crate::reply::unexpected;
use crate::rest::{pick, set, text, unknown_route};
use crate::{Client, Method, Path, Request};

const HOLDS_OBJECTS: &str = "holds_objects";

/// Whether the bucket held anything when it was read.
pub(super) fn holds_objects(bucket: &Object) -> bool {
    bucket.facts.get(HOLDS_OBJECTS) == Some(&Json::Bool(true))
}

/// The buckets of one service, in any region.
pub(super) struct Buckets {
    service: &'static Service,
    endpoint: String,
    keys: Option<(String, String)>,
    /// The first client, whose connections the others share.
    pool: OnceLock<ApiResult<Client>>,
}

/// One bucket, whether or not it exists. It is addressed by path, which suits any name and endpoint.
struct Bucket {
    client: Client,
    name: String,
    path: Path,
    url: String,
}

impl Buckets {
    pub fn new(
        service: &'static Service,
        endpoint: String,
        keys: Option<(String, String)>,
    ) -> Self {
        Self { service, endpoint, keys, pool: OnceLock::new() }
    }

    fn bucket(&self, name: &str, config: &Json) -> ApiResult<Bucket> {
        let (access_key, secret_key) = self.keys.clone().ok_or_else(|| self.no_keys())?;
        let region = text(config, "region")?;
        // The region becomes part of a host name.
        if region.is_empty() || !region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(ApiError::fatal(format!("{region:?} is not a region")));
        }
        let base = self.endpoint.replace("{region}", &region);
        let region = self.service.signing_region.map_or(region, str::to_owned);
        let pool = self.pool.get_or_init(|| Client::new(&base, self.service)).clone()?;
        let path = Path::default().segment(name);
        Ok(Bucket {
            client: pool.at(&base)?.credentials(Signer { access_key, secret_key, region }),
            name: name.to_owned(),
            url: format!("{}{path}", base.trim_end_matches('/')),
            path,
        })
    }

    fn no_keys(&self) -> ApiError {
        let Service { name, variables, .. } = self.service;
        ApiError::new(Failure::NoCredentials, format!("there are no keys for {name}")).help(format!(
            "make an access key in the cloud's console, and set `{}` and `{}`; the API token does not work for buckets",
            variables.access_key, variables.secret_key
        ))
    }
}

impl Bucket {
    fn request(&self, method: Method, setting: &'static str) -> Request {
        Request::new(method, self.path.clone().flag(setting))
    }

    async fn send(&self, request: Request) -> ApiResult<()> {
        self.client.send(request).await?.bytes().map(drop)
    }

    /// Only its owner may read a bucket's versioning, so another's public bucket is never taken for ours.
    async fn read(&self, declared: &Json) -> ApiResult<Option<Object>> {
        let reply = self.client.send(self.request(Method::GET, "versioning")).await?;
        if reply.is_not_found() {
            return Ok(None);
        }
        let body = reply.bytes()?;
        let versioning = xml::parse(&body, "VersioningConfiguration")
            .map(|document| xml::text(document.root_element(), "Status") == Some("Enabled"))?;
        let public = self.policy().await?.is_public();
        let mut config = json!({ "Bucket": self.name, "versioning": versioning, "public": public });
        if declared.get("expire_days").is_some()
            && let Some(body) = self.lifecycle().await?
            && let Some(days) = rules::expiry(&body)?
        {
            set(&mut config, "expire_days", days.into());
        }
        if declared.get("cors").is_some()
            && let Some(body) = self.document("cors", "NoSuchCORSConfiguration").await?
        {
            set(&mut config, "cors", rules::cors(&body)?);
        }
        let facts = json!({ HOLDS_OBJECTS: objects::any(&self.client, &self.path).await? });
        let object = Object::new(&self.name, config).facts(facts);
        Ok(Some(object.attribute("name", &*self.name).attribute("endpoint", &*self.url)))
    }

    /// `None` if the service answers with the code `absent`.
    async fn document(&self, setting: &'static str, absent: &str) -> ApiResult<Option<Vec<u8>>> {
        let reply = self.client.send(self.request(Method::GET, setting)).await?;
        if reply.code() == Some(absent) { Ok(None) } else { reply.bytes().map(Some) }
    }

    async fn lifecycle(&self) -> ApiResult<Option<Vec<u8>>> {
        self.document("lifecycle", "NoSuchLifecycleConfiguration").await
    }

    /// A document cannot be without rules, so it is then deleted.
    async fn set_rules(&self, setting: &'static str, root: &str, rules: &str) -> ApiResult<()> {
        if rules.is_empty() {
            return self.send(self.request(Method::DELETE, setting)).await;
        }
        self.send(xml::with_document(self.request(Method::PUT, setting), root, rules)).await
    }

    async fn policy(&self) -> ApiResult<Policy> {
        let reply = self.client.send(self.request(Method::GET, "policy")).await?;
        if reply.code() == Some("NoSuchBucketPolicy") {
            return Ok(Policy::new(&self.name, None));
        }
        let document = Some(reply.json::<Json>()?).filter(Json::is_object);
        let document = document.ok_or_else(|| unexpected("it is not a bucket policy"))?;
        Ok(Policy::new(&self.name, Some(document)))
    }

    async fn set_versioning(&self, on: bool) -> ApiResult<()> {
        let status = xml::element("Status", if on { "Enabled" } else { "Suspended" });
        let request = self.request(Method::PUT, "versioning");
        self.send(xml::with_document(request, "VersioningConfiguration", &status)).await
    }

    async fn set_public(&self, public: bool) -> ApiResult<()> {
        let request = match self.policy().await?.with_public(public) {
            Some(document) => {
                let request = self.request(Method::PUT, "policy");
                xml::with_checksum(request, "application/json", document.to_string())
            }
            None => self.request(Method::DELETE, "policy"),
        };
        self.send(request).await
    }
}

#[async_trait]
impl Api for Buckets {
    async fn list(&self, _listing: &Listing<'_>) -> ApiResult<Page> {
        Err(ApiError::fatal("buckets carry no mark, so a stack's cannot be listed"))
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.bucket(target.id, target.config)?.read(target.config).await
    }

    async fn find(&self, _kind: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        self.bucket(&text(config, "Bucket")?, config)?.read(config).await
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        let bucket = self.bucket(&text(create.config, "Bucket")?, create.config)?;
        let region = text(create.config, "region")?;
        let location = self.service.signing_region.is_none().then_some(region.as_str());
        let request = Request::new(Method::PUT, bucket.path.clone());
        bucket.send(create::request_parts(create.body, location)?.added_to(request)).await?;
        Ok(Created::new(bucket.name, Step::Settling))
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        let config = update.target.config;
        let bucket = self.bucket(update.target.id, config)?;
        let is_on = |config: &Json| config.get(update.route) == Some(&Json::Bool(true));
        match update.route {
            // Suspending what was never on would make a new bucket a versioned one for good.
            "versioning" | "public" if is_on(config) == is_on(&update.observed.config) => {}
            "versioning" => bucket.set_versioning(is_on(config)).await?,
            "public" => bucket.set_public(is_on(config)).await?,
            "expiry" => {
                let days = config.get("expire_days").and_then(Json::as_u64);
                let all = rules::with_expiry(bucket.lifecycle().await?.as_deref(), days)?;
                bucket.set_rules("lifecycle", rules::LIFECYCLE, &all).await?;
            }
            "cors" => bucket.set_rules("cors", rules::CORS, &rules::cors_rules(config)).await?,
            "acl" => {
                let parts = create::request_parts(&pick(config, &["ACL"]), None)?;
                bucket.send(parts.added_to(bucket.request(Method::PUT, "acl"))).await?;
            }
            _ => return Err(unknown_route(update)),
        }
        Ok(Step::Settling)
    }

    async fn delete(&self, target: &Target<'_>, _observed: &Object) -> ApiResult<Step> {
        let bucket = self.bucket(target.id, target.config)?;
        let reply = bucket.client.send(Request::new(Method::DELETE, bucket.path.clone())).await?;
        if reply.code() != Some("BucketNotEmpty") {
            if !reply.is_not_found() {
                reply.bytes()?;
            }
            return Ok(Step::Done(None));
        }
        if !may_be_emptied(target.config) {
            return Err(not_empty().into());
        }
        if objects::delete_some(&bucket.client, &bucket.path).await? {
            return Ok(Step::Again(None));
        }
        Err(ApiError::new(Failure::InUse, "the bucket lists no object, and is not empty yet")
            .help("abort its unfinished multipart uploads, then try again"))
    }

    fn credentials(&self) -> Vec<String> {
        self.keys.iter().flat_map(|(access, secret)| [access.clone(), secret.clone()]).collect()
    }
}
