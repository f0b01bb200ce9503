//! The objects of a release, as the cluster has them.

use std::collections::{BTreeMap, HashMap};

use futures_util::stream::{self, StreamExt, TryStreamExt};
use http::StatusCode;
use kyku::Json;
use kyku::provider::{ApiResult, Drift, Health, KeyPath, Mark, Object, every_page};

use super::manifest::{Key, Manifest};
use super::record::Record;
use crate::api::{self, Items, Objects, Place, Url, text};
use crate::catalog::ObjectType;
use crate::kinds::OTHER;

/// The key under which a release tells of those of its objects that are not as rendered.
pub(crate) const OBJECTS: &str = "objects";
const LEFT: &str = "left by a failed upgrade";
pub(super) const REQUESTS_AT_ONCE: usize = 8;

/// One object of a release.
pub(super) struct Member {
    /// As the latest revision that has it rendered it.
    pub rendered: Json,
    /// Whether the release's latest revision has it. Otherwise an unfinished upgrade left it.
    pub is_current: bool,
    pub live: Live,
}

pub(super) enum Live {
    There(Place, Json),
    Gone,
    /// The credentials may not read it.
    Unseen,
}

pub(super) type Members = BTreeMap<Key, Member>;

/// The live objects of each release, given its records with the latest last. All releases share
/// one list for each kind and namespace.
pub(super) async fn read(objects: &Objects<'_>, releases: &[&[Record]]) -> ApiResult<Vec<Members>> {
    let (mut wanted, mut urls) = (Vec::new(), HashMap::new());
    for (position, history) in releases.iter().enumerate() {
        for (key, (rendered, is_current)) in rendered(history)? {
            let place = objects.locate(&OTHER, None, &rendered).await.or_else(|failed| {
                // The name of an object that was never made need not be a legal one.
                if api::is_segment(text(&rendered, "/metadata/name").unwrap_or_default()) {
                    return Err(failed);
                }
                Ok(None)
            })?;
            let mut list = None;
            if let Some(place) = &place {
                let url = place.collection.url(text(&rendered, "/metadata/namespace"))?;
                list = Some(url.as_str().to_owned());
                urls.insert(url.as_str().to_owned(), url);
            }
            wanted.push((
                position,
                key,
                Member { rendered, is_current, live: Live::Gone },
                place.zip(list),
            ));
        }
    }
    let each: Vec<_> = urls.into_iter().map(|(key, url)| list(objects, key, url)).collect();
    let lists: HashMap<_, _> =
        stream::iter(each).buffer_unordered(REQUESTS_AT_ONCE).try_collect().await?;

    let mut all: Vec<_> = releases.iter().map(|_| Members::new()).collect();
    for (position, key, mut member, place) in wanted {
        if let Some((place, list)) = place {
            let name = text(&member.rendered, "/metadata/name").unwrap_or_default();
            member.live = match lists.get(&list).and_then(Option::as_ref).map(|list| list.get(name))
            {
                None => Live::Unseen,
                Some(Some(live)) => Live::There(place, live.clone()),
                // It may only have lost its label.
                Some(None) => {
                    objects.get(&place).await?.map_or(Live::Gone, |it| Live::There(place, it))
                }
            };
        }
        all[position].insert(key, member);
    }
    Ok(all)
}

/// The objects of every revision that no finished upgrade has followed up, and whether each is the latest one's.
fn rendered(history: &[Record]) -> ApiResult<BTreeMap<Key, (Json, bool)>> {
    let mut all = BTreeMap::new();
    for (position, record) in history.iter().enumerate() {
        if !matches!(record.status(), "superseded" | "uninstalled") {
            let (manifest, is_latest): (Manifest, _) =
                (record.manifest()?, position + 1 == history.len());
            all.extend(manifest.into_iter().map(|(key, object)| (key, (object, is_latest))));
        }
    }
    Ok(all)
}

/// Helm's objects in one list, by name. `None` if the credentials may not see them.
async fn list(
    objects: &Objects<'_>,
    key: String,
    url: Url,
) -> ApiResult<(String, Option<HashMap<String, Json>>)> {
    let url = &url.query("labelSelector", "app.kubernetes.io/managed-by=Helm");
    let page = |next: Option<String>| async move {
        match Items::try_page(objects.client, url.clone(), next.as_deref()).await? {
            Err(refusal) if refusal.code == StatusCode::FORBIDDEN => Ok((vec![None], None)),
            answer => {
                let (items, next) = answer?;
                Ok((items.into_iter().map(Some).collect(), next))
            }
        }
    };
    let named = |item: Option<Json>| {
        let item = item?;
        Some((text(&item, "/metadata/name").unwrap_or_default().to_owned(), item))
    };
    Ok((key, every_page(page).await?.into_iter().map(named).collect()))
}

impl Member {
    /// The live object, if Helm would delete it with the release of this id.
    pub(super) fn deletable(&self, release: &str) -> Option<(&Place, &Json)> {
        let Live::There(place, live) = &self.live else { return None };
        let annotation = |key| live.pointer("/metadata/annotations")?.get(key)?.as_str();
        let owner = annotation("meta.helm.sh/release-namespace")
            .zip(annotation("meta.helm.sh/release-name"));
        let is_imported =
            live.pointer("/metadata/labels").and_then(|it| it.get(Mark::ID)).is_some();
        let is_kept = annotation("helm.sh/resource-policy") == Some("keep");
        (owner == release.split_once('/') && !is_imported && !is_kept).then_some((place, live))
    }

    /// How it is not as it was rendered. No value is quoted, as any may come from a secret.
    fn drift(&self, objects: &Objects<'_>, release: &str) -> Option<String> {
        let is_going = |live: &Json| live.pointer("/metadata/deletionTimestamp").is_some();
        if !self.is_current {
            return self
                .deletable(release)
                .filter(|(_, live)| !is_going(live))
                .map(|_| LEFT.to_owned());
        }
        match &self.live {
            // A Job with a time to live deletes itself, and must not run again for that.
            Live::Gone if self.rendered.pointer("/spec/ttlSecondsAfterFinished").is_some() => None,
            Live::Gone => Some("deleted".to_owned()),
            Live::Unseen => None,
            Live::There(_, live) => {
                let found =
                    api::drift::differences(&self.rendered, live, &objects.managers.fields(live));
                let paths = found.iter().map(|(path, _)| path).filter(|it| is_compared(it));
                let paths: Vec<_> = paths.map(KeyPath::to_string).collect();
                (!paths.is_empty()).then(|| format!("changed in {}", paths.join(", ")))
            }
        }
    }

    /// What keeps it from being ready, as Helm waits for that.
    pub(super) fn lack(&self) -> Option<String> {
        let Live::There(_, live) = &self.live else { return None };
        let of = ObjectType::of(&self.rendered).filter(|of| of.kind != "Ingress")?;
        match api::health::of(of, live, true) {
            Health::Pending(what) | Health::Failed(what) => Some(what),
            _ => None,
        }
    }
}

/// The rest says which object it is, or is the server's to write.
fn is_compared(path: &KeyPath) -> bool {
    let is_own_metadata =
        ["metadata.labels", "metadata.annotations"].iter().any(|it| path.is_within(it));
    is_own_metadata
        || !["apiVersion", "kind", "status", "metadata"].iter().any(|it| path.is_within(it))
}

/// Adds to a release how each of its objects has drifted.
pub(super) fn note_drift(release: &mut Object, objects: &Objects<'_>, members: &Members) {
    for (key, member) in members {
        if let Some(drift) = member.drift(objects, &release.id) {
            api::set(&mut release.config, &[OBJECTS, &key.to_string()], drift);
        }
    }
}

/// What [`note_drift`] has added, for the engine.
pub(crate) fn drift(_declared: &Json, release: &Object) -> Vec<Drift> {
    let drifted = release.config.get(OBJECTS).and_then(Json::as_object).into_iter().flatten();
    let each = drifted.map(|(key, how)| {
        let wanted = if how == LEFT { "deleted" } else { "as rendered" };
        Drift::undeclared(KeyPath::dotted(OBJECTS).key(key), wanted)
    });
    each.collect()
}
