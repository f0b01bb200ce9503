//! One member of one role in an IAM policy.
//!
//! A policy is written whole, so each change reads it, edits that one member and sends it back with
//! its etag. A member that is there already is never adopted, and so never removed.

use kyku::provider::{ApiResult, Kind, Marking, Object, Part, Step, async_trait};
use kyku::{Json, Value, value};
use kyku_http::rest::text;
use kyku_http::{Method, Request, decode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::bucket::BUCKETS;
use super::kind;
use crate::api::{Google, Service, Setting, at};

/// Below it, conditions are hidden, and writing the policy back would lose them.
const VERSION: u8 = 3;

static BINDING: Kind = kind("iam_member")
    .marking(Marking::Name)
    .identity(&["holder", "resource", "role", "member"])
    .unlisted();

/// What has the policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Holder {
    Project,
    Bucket,
    Secret,
}

/// `resource` is the holder's id, or null for the project.
pub(super) fn part(holder: Holder, resource: Value, role: Value, member: Value) -> Part {
    Part::new(
        &BINDING,
        value!({ "holder": json!(holder), "resource": resource, "role": role, "member": member }),
    )
}

#[derive(Deserialize)]
struct Wanted {
    holder: Holder,
    #[serde(default)]
    resource: String,
    role: String,
    member: String,
}

#[derive(Serialize, Deserialize)]
struct Policy {
    #[serde(default)]
    version: u8,
    #[serde(default)]
    bindings: Vec<Binding>,
    /// The etag, and whatever else is to survive.
    #[serde(flatten)]
    rest: Map<String, Json>,
}

#[derive(Serialize, Deserialize)]
struct Binding {
    role: String,
    #[serde(default)]
    members: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

impl Wanted {
    fn is_in(&self, binding: &Binding) -> bool {
        binding.role == self.role && !binding.rest.contains_key("condition")
    }

    fn service(&self) -> Service {
        match self.holder {
            Holder::Project => Service::Projects,
            Holder::Bucket => Service::Storage,
            Holder::Secret => Service::Secrets,
        }
    }

    async fn policy(&self, google: &Google) -> ApiResult<Option<Policy>> {
        let request = match self.holder {
            Holder::Project => Request::new(Method::POST, at(&google.root()).verb("getIamPolicy"))
                .json(&json!({ "options": { "requestedPolicyVersion": VERSION } })),
            Holder::Bucket => Request::new(
                Method::GET,
                BUCKETS
                    .path(&self.resource)
                    .join("iam")
                    .query("optionsRequestedPolicyVersion", VERSION),
            ),
            Holder::Secret => Request::new(
                Method::GET,
                at(&self.resource)
                    .verb("getIamPolicy")
                    .query("options.requestedPolicyVersion", VERSION),
            ),
        };
        google.api(self.service())?.send(request).await?.json_opt()
    }

    /// A stale etag is an error that the engine tries again after.
    async fn set(&self, google: &Google, is_member: bool) -> ApiResult<Step> {
        let _turn = google.policies.lock().await;
        let mut policy = self.policy(google).await?.unwrap_or(Policy {
            version: VERSION,
            bindings: Vec::new(),
            rest: Map::new(),
        });
        if !policy.bindings.iter().any(|binding| self.is_in(binding)) {
            policy.bindings.push(Binding {
                role: self.role.clone(),
                members: Vec::new(),
                rest: Map::new(),
            });
        }
        for binding in policy.bindings.iter_mut().filter(|binding| self.is_in(binding)) {
            binding.members.retain(|member| *member != self.member);
            binding.members.extend(is_member.then(|| self.member.clone()));
        }
        policy.bindings.retain(|binding| !binding.members.is_empty());
        policy.version = VERSION;
        let (method, path, body) = match self.holder {
            Holder::Project => {
                (Method::POST, at(&google.root()).verb("setIamPolicy"), json!({ "policy": policy }))
            }
            Holder::Bucket => {
                (Method::PUT, BUCKETS.path(&self.resource).join("iam"), json!(policy))
            }
            Holder::Secret => {
                (Method::POST, at(&self.resource).verb("setIamPolicy"), json!({ "policy": policy }))
            }
        };
        google.change(self.service(), "", method, path, &body).await
    }
}

pub(super) struct Bindings;

#[async_trait]
impl Setting for Bindings {
    fn kind(&self) -> &'static Kind {
        &BINDING
    }

    fn id(&self, config: &Json) -> ApiResult<String> {
        Ok(["resource", "role", "member"]
            .iter()
            .filter_map(|key| text(config, key).ok())
            .collect::<Vec<_>>()
            .join(","))
    }

    async fn get(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>> {
        let wanted: Wanted = decode(config)?;
        let mut bindings =
            wanted.policy(google).await?.into_iter().flat_map(|policy| policy.bindings);
        Ok(bindings
            .any(|binding| wanted.is_in(&binding) && binding.members.contains(&wanted.member))
            .then(|| Object::new("", config.clone())))
    }

    async fn put(&self, google: &Google, config: &Json) -> ApiResult<Step> {
        decode::<Wanted>(config)?.set(google, true).await
    }

    async fn remove(&self, google: &Google, config: &Json, _: &Object) -> ApiResult<Step> {
        decode::<Wanted>(config)?.set(google, false).await
    }
}
