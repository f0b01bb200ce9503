//! Where objects are, and the links between them.
//!
//! An object's id is its link from `projects/` on. Its `uses` note lists the ids that it links to,
//! none of which can be deleted.

use serde_json::{Value, json};

use crate::fake::cloud::{Answer, Call, ensure};
use crate::fake::gcp::common::{error, fetch, invalid, short_name};
use crate::fake::gcp::{GCP_PROJECT, GCP_PROJECT_NUMBER};
use crate::fake::json::Json;
use crate::fake::world::World;

const BASE: &str = "https://www.googleapis.com/compute/v1/";

/// The fields that hold a link or a list of them, at any depth.
const LINK_FIELDS: &[&str] = &[
    "network",
    "subnetwork",
    "source",
    "instance",
    "group",
    "healthChecks",
    "service",
    "defaultService",
    "backendService",
    "urlMap",
    "sslCertificates",
    "target",
    "natIps",
];

/// What a request's path names.
pub(super) struct Place {
    /// `global`, `regions/<name>`, `zones/<name>` or `aggregated`.
    pub scope: String,
    pub collection: String,
    pub name: String,
}

impl Place {
    pub fn of(call: &Call) -> Self {
        let (scope, next) = match call.segment(5) {
            kind @ ("regions" | "zones") => (format!("{kind}/{}", call.segment(6)), 7),
            scope @ ("global" | "aggregated") => (scope.to_owned(), 6),
            // A few of the oldest methods leave `global` out.
            _ => ("global".to_owned(), 5),
        };
        Self {
            scope,
            collection: call.segment(next).to_owned(),
            name: call.segment(next + 1).to_owned(),
        }
    }

    /// Another object in the same scope.
    pub fn beside(&self, collection: &str, name: &str) -> Self {
        Self { scope: self.scope.clone(), collection: collection.to_owned(), name: name.to_owned() }
    }

    pub fn key(&self) -> String {
        format!("projects/{GCP_PROJECT}/{}/{}/{}", self.scope, self.collection, self.name)
    }

    /// Whether an object is in this scope.
    pub fn holds(&self, link: &Value) -> bool {
        key_of(link.text()).starts_with(&format!("projects/{GCP_PROJECT}/{}/", self.scope))
    }

    /// The region's name, or nothing if this is global.
    pub fn region(&self) -> &str {
        match self.scope.split_once('/') {
            Some(("zones", zone)) => zone.rsplit_once('-').map_or(zone, |(region, _)| region),
            Some((_, region)) => region,
            None => "",
        }
    }

    /// The `region` or `zone` field of what is here. Refuses one that does not exist.
    pub fn scope_field(&self, world: &World) -> Answer<Value> {
        let Some((collection, _)) = self.scope.split_once('/') else { return Ok(json!({})) };
        let scope = world.get(collection, key_of(&self.scope));
        let scope = scope.ok_or_else(|| invalid(&format!("Unknown location '{}'", self.scope)))?;
        Ok(json!({ collection.trim_end_matches('s'): scope["selfLink"] }))
    }
}

/// The id that a full or partial link stands for.
pub(in crate::fake::gcp) fn key_of(link: &str) -> String {
    match link.split_once("projects/") {
        Some((_, rest)) => {
            format!("projects/{}", rest.replacen(GCP_PROJECT_NUMBER, GCP_PROJECT, 1))
        }
        None => format!("projects/{GCP_PROJECT}/{link}"),
    }
}

/// The full form of a link.
pub(in crate::fake::gcp) fn link_to(link: &str) -> Value {
    json!(format!("{BASE}{}", key_of(link)))
}

/// A copy of the object that a link names.
pub(in crate::fake::gcp) fn resolve(world: &World, link: &str) -> Answer<Value> {
    ensure(link.contains('/'), || invalid(&format!("The URL '{link}' is malformed")))?;
    let key = key_of(link);
    fetch(world, collection_of(&key), &key)
}

fn collection_of(key: &str) -> &str {
    key.rsplit('/').nth(1).unwrap_or_default()
}

/// Refuses while an operation is running on the object.
pub(super) fn ensure_ready(world: &World, key: &str) -> Answer<()> {
    ensure(!world.is_busy(collection_of(key), key), || {
        error(400, "resourceNotReady", &format!("The resource '{key}' is not ready"))
    })
}

/// Puts every link in a request in its full form. Each must name an object that is ready.
pub(super) fn resolve_all(world: &World, request: &mut Value) -> Answer<()> {
    each_link(request, false, &mut |link| {
        *link = resolve(world, link.text())?["selfLink"].take();
        ensure_ready(world, &key_of(link.text()))
    })
}

fn each_link(
    value: &mut Value,
    is_link: bool,
    visit: &mut impl FnMut(&mut Value) -> Answer<()>,
) -> Answer<()> {
    match value {
        Value::String(_) if is_link => visit(value),
        Value::Array(items) => {
            items.iter_mut().try_for_each(|item| each_link(item, is_link, visit))
        }
        Value::Object(object) => {
            let mut typed = object
                .iter_mut()
                .filter(|(key, _)| !matches!(key.as_str(), "labels" | "resourceManagerTags"));
            typed.try_for_each(|(key, value)| {
                each_link(value, LINK_FIELDS.contains(&key.as_str()), visit)
            })
        }
        _ => Ok(()),
    }
}

/// Records that an object uses whatever `links` links to.
pub(in crate::fake::gcp) fn mark_uses(
    world: &mut World,
    collection: &str,
    id: &str,
    mut links: Value,
) {
    let mut keys = Vec::new();
    let _ = each_link(&mut links, false, &mut |link| {
        keys.push(key_of(link.text()));
        Ok(())
    });
    world.set_note(collection, id, "uses", json!(keys));
}

/// The links of the objects of one collection that use `object`.
pub(super) fn users(world: &World, object: &Value, collection: &str) -> Value {
    let users = world.noting("uses", &json!(key_of(object["selfLink"].text())));
    users.into_iter().filter(|(kind, _)| *kind == collection).map(|(_, id)| link_to(id)).collect()
}

pub(super) fn ensure_unused(world: &World, key: &str) -> Answer<()> {
    world.noting("uses", &json!(key)).first().map_or(Ok(()), |(_, user)| Err(in_use(key, user)))
}

pub(super) fn in_use(key: &str, user: &str) -> crate::fake::Reply {
    error(
        400,
        "resourceInUseByAnotherResource",
        &format!("The resource '{key}' is already being used by '{user}'"),
    )
}

/// Whether a subnetwork is in the region of `place`.
pub(super) fn is_near(place: &Place, subnetwork: &Value) -> bool {
    short_name(subnetwork["region"].text()) == place.region()
}
