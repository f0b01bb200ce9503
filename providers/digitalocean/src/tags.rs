//! Tags, which carry both the user's `tags` and Kyku's mark.
//!
//! A tag is a bare name that ignores letter case, so a config holds a map in lower case, and each
//! entry is sent as `key:value`. A tag is also an object of the team, which outlives what it was
//! on. Kyku deletes its own once nothing has them. The user's stay, since a firewall may name them.

use std::collections::BTreeMap;

use kyku::provider::{
    ApiResult, Create, Created, Failure, Key, Mark, Object, Parts, Step, Target, Update,
};
use kyku::{Error, Json, ToValue, Value};
use kyku_http::rest::{Cloud, Rest, items, plain, reshaped, set};
use kyku_http::{Method, Path, decode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::api::{Awaited, Ocean};
use crate::resources::cluster;

pub(crate) const ROUTE: &str = "tags";
pub(crate) const TAGS: Key = Key::new("tags").field("tags").updates(ROUTE);

/// The resource's tags, checked.
pub(crate) fn declared(parts: &mut Parts<'_>) -> Value {
    let is_legal = |text: &str, more: &str| {
        text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
    };
    let mut tags = BTreeMap::new();
    for (key, value) in parts.tags().clone() {
        if key.is_empty()
            || !is_legal(&key, "_-")
            || !is_legal(&value, "_-:")
            || key.len() + value.len() >= 255
        {
            let error = Error::new(format!("DigitalOcean cannot take the tag {key:?}"));
            parts.error(
                error.help("use letters, digits, `-` and `_`, up to 254 in key and value together"),
            );
        }
        let key = key.to_lowercase();
        if Mark::is_reserved(&key) && !parts.tags().contains_key(&key) {
            parts.error(
                Error::new(format!("the tag `{key}` is Kyku's own ownership mark"))
                    .help("use another key"),
            );
        }
        tags.insert(key, value.to_lowercase());
    }
    tags.to_value()
}

/// The tags that a config's map stands for.
pub(crate) fn names(map: &Json) -> impl Iterator<Item = String> + use<> {
    let map = BTreeMap::<String, String>::deserialize(map).unwrap_or_default();
    map.into_iter()
        .map(|(key, value)| if value.is_empty() { key } else { format!("{key}:{value}") })
}

/// Every tag that a config puts on its object, but for the mark.
pub(crate) fn wanted(config: &Json) -> Vec<String> {
    let groups =
        items(config, "security_groups").iter().filter_map(Json::as_str).map(str::to_owned);
    names(config.get("tags").unwrap_or(&Json::Null)).chain(groups).collect()
}

/// Every tag that an [`observed`] object has.
pub(crate) fn present(object: &Object) -> Vec<String> {
    items(&object.facts, "tags").iter().filter_map(Json::as_str).map(str::to_lowercase).collect()
}

/// The object of a reply that has tags. The reply itself is kept as its facts.
pub(crate) fn observed(id: String, item: &Json, changes: Json) -> Object {
    let mut object = Object::new(id, reshaped(item, changes)).facts(item.clone());
    let tags = present(&object);
    let entries = tags
        .iter()
        .filter(|tag| !Mark::is_reserved(tag))
        .map(|tag| tag.split_once(':').unwrap_or((tag, "")));
    set(&mut object.config, "tags", entries.collect());
    object.mark(Mark::from_tags(tags.iter().map(String::as_str)))
}

/// Narrows a list of Droplets or databases to one stack's.
pub(crate) fn of_stack(path: Path, stack: &str) -> Path {
    path.query("tag_name", format_args!("{}:{stack}", Mark::STACK))
}

/// Creates an object that has tags.
pub(crate) async fn create(
    rest: &dyn Rest<Ocean>,
    cloud: &Ocean,
    create: &Create<'_>,
) -> ApiResult<Created> {
    let _in_use = cloud.tag_use.read().await;
    plain::create(rest, cloud, create).await
}

/// Deletes an object that has tags, and then those of its mark that nothing else has.
pub(crate) async fn delete(
    rest: &dyn Rest<Ocean>,
    cloud: &Ocean,
    target: &Target<'_>,
    observed: &Object,
) -> ApiResult<Step> {
    plain::delete(rest, cloud, target).await?;
    let tags = present(observed).into_iter().filter(|tag| Mark::is_reserved(tag)).collect();
    let after = Some(rest.path(cloud, target)?.to_string());
    Ok(Step::Pending(Awaited::Sweep(Sweep { after, tags }).operation()?))
}

/// Tags to put on an object, and tags to take off it.
pub(crate) struct Retag {
    on: Vec<String>,
    off: Vec<String>,
}

impl Retag {
    /// Tags that others added stay, unless they give another value to a declared key.
    pub fn of(update: &Update<'_>) -> Self {
        let (new, old) = (wanted(update.target.config), wanted(update.previous));
        let is_declared = |tag: &str| {
            let key = tag.split_once(':').map_or(tag, |(key, _)| key);
            update.target.config.get("tags").is_some_and(|tags| tags.get(key).is_some())
        };
        Self::between(update.observed, new, |tag| {
            old.iter().any(|it| it == tag) || is_declared(tag)
        })
    }

    pub fn marking(observed: &Object, mark: &Mark) -> Self {
        Self::between(observed, mark.tags().into(), Mark::is_reserved)
    }

    fn between(observed: &Object, mut on: Vec<String>, is_ours: impl Fn(&str) -> bool) -> Self {
        let present = present(observed);
        let off = present.iter().filter(|tag| is_ours(tag) && !on.contains(tag)).cloned().collect();
        on.retain(|tag| !present.contains(tag));
        Self { on, off }
    }

    /// All the tags afterwards, for a call that replaces them.
    pub fn applied(self, observed: &Object) -> Json {
        present(observed).into_iter().filter(|tag| !self.off.contains(tag)).chain(self.on).collect()
    }

    /// New tags go on first, since a Droplet with no firewall's tag is open. Each call can be repeated.
    pub async fn send(mut self, cloud: &Ocean, resource_type: &str, id: &str) -> ApiResult<Step> {
        let _in_use = cloud.tag_use.read().await;
        let body = json!({ "resources": [{ "resource_id": id, "resource_type": resource_type }] });
        let members = |tag| Path::new("tags").segment(tag).join("resources");
        for tag in &self.on {
            cloud.change(Method::POST, Path::new("tags"), &json!({ "name": tag })).await?;
            match cloud.change(Method::POST, members(tag), &body).await {
                // The tag was made just now, and may not be seen yet.
                Err(error) if error.may_be_lag => return Err(error.meaning(Failure::InUse)),
                outcome => outcome?,
            };
        }
        for tag in &self.off {
            cloud.change(Method::DELETE, members(tag), &body).await?;
        }
        self.off.retain(|tag| Mark::is_reserved(tag));
        if self.off.is_empty() {
            return Ok(Step::Settling);
        }
        Ok(Step::Pending(Awaited::Sweep(Sweep { after: None, tags: self.off }).operation()?))
    }
}

/// Tags to delete if nothing has them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// The path of an object that must be gone first.
    after: Option<String>,
    tags: Vec<String>,
}

impl Sweep {
    /// Says whether it is done.
    pub async fn run(&self, cloud: &Ocean) -> ApiResult<bool> {
        let client = cloud.client();
        if let Some(path) = &self.after
            && client
                .get_opt::<Json>(Path::default().segments(path.trim_start_matches('/')))
                .await?
                .is_some()
        {
            return Ok(false);
        }
        let _alone = cloud.tag_use.write().await;
        // A tag's count leaves clusters out. A token that may not list them leaves the tags alone.
        let clusters = match cluster::all(cloud).await {
            Err(error) if error.failure == Failure::Fatal => return Ok(true),
            listed => listed?,
        };
        let on_clusters: Vec<_> = clusters.iter().flat_map(present).collect();
        for tag in self.tags.iter().filter(|tag| !on_clusters.contains(tag)) {
            match delete_if_unused(cloud, tag).await {
                // So many requests need more tries on a bad line than one call gets.
                Err(error) if error.failure == Failure::OutcomeUnknown => return Ok(false),
                outcome => outcome?,
            }
        }
        Ok(true)
    }
}

async fn delete_if_unused(cloud: &Ocean, tag: &str) -> ApiResult<()> {
    let path = Path::new("tags").segment(tag);
    let reply: Option<Json> = cloud.client().get_opt(path.clone()).await?;
    let count = reply.as_ref().and_then(|reply| reply.pointer("/tag/resources/count"));
    if count.map(decode::<u64>).transpose()? == Some(0) {
        cloud.client().delete::<Json>(path).await?;
    }
    Ok(())
}
