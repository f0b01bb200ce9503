//! The calls for every kind of object. All changes go by server-side apply.

use http::StatusCode;
use kyku::Json;
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, Health, Kind, Listing, Mark, Object, Page, Step,
    Target, Update,
};
use serde_json::json;

use super::apply::{Applier, Changed};
use super::client::{Answer, Client, Mode, Patch};
use super::discovery::{Collection, Discovery};
use super::fields::Managers;
use super::refusal::Refusal;
use super::url::Url;
use super::wire::{self, text};
use super::{HELM_RECORD, Items, taken};
use crate::catalog::{self, ObjectType};
use crate::kinds;

/// No object has this version: it is the store's before its first write. The server ignores it
/// on a create, so an apply that names it can create an object but never take one over.
const CREATE_ONLY: &str = "1";

pub(crate) struct Objects<'a> {
    pub client: &'a Client,
    pub discovery: &'a Discovery,
    pub managers: Managers<'a>,
}

/// Where one object is.
pub(crate) struct Place {
    kind: &'static Kind,
    pub collection: Collection,
    name: String,
    pub url: Url,
    wait: bool,
}

impl Place {
    /// The place of the object with this id, or else of the one that `config` names.
    fn new(
        kind: &'static Kind,
        collection: Collection,
        id: Option<&str>,
        config: &Json,
    ) -> ApiResult<Self> {
        let prefix = format!("{}/", collection.object_type());
        let id = id.map(|id| id.strip_prefix(&prefix).unwrap_or(id));
        let (namespace, name) = match id.and_then(|id| id.split_once('/')) {
            Some((namespace, name)) if collection.namespaced => (Some(namespace), Some(name)),
            _ => (text(config, "/metadata/namespace"), id.or(text(config, "/metadata/name"))),
        };
        let name = name.unwrap_or_default().to_owned();
        if collection.namespaced && namespace.is_none() {
            let message = format!("the namespace of the {} {name:?} is not known", collection.kind);
            return Err(ApiError::fatal(message).help("give its id as `namespace/name`"));
        }
        let url = collection.url(namespace)?.segment(&name)?;
        let wait = config.get(kinds::WAIT) == Some(&Json::Bool(true));
        Ok(Self { kind, collection, name, url, wait })
    }

    pub(crate) fn body(&self, config: &Json) -> Json {
        wire::body(self.kind, &self.collection, config)
    }
}

fn type_of<'a>(kind: &Kind, config: &'a Json) -> ApiResult<ObjectType<'a>> {
    let known = catalog::built_in(kind.name).map(|known| known.of);
    known
        .or(ObjectType::of(config))
        .ok_or_else(|| ApiError::fatal("the object's kind is not known"))
}

impl Objects<'_> {
    fn observe(&self, place: &Place, live: Json) -> Object {
        wire::observe(place.kind, &place.collection, self.managers, live, place.wait)
    }

    /// Where to look for an object. `None` if its kind is gone, and the object with it.
    pub(crate) async fn locate(
        &self,
        kind: &'static Kind,
        id: Option<&str>,
        config: &Json,
    ) -> ApiResult<Option<Place>> {
        let collection = self.discovery.find(self.client, type_of(kind, config)?).await?;
        collection.map(|collection| Place::new(kind, collection, id, config)).transpose()
    }

    /// Where to apply `config`, which only its own version will do for.
    async fn destination(
        &self,
        kind: &'static Kind,
        id: Option<&str>,
        config: &Json,
    ) -> ApiResult<Place> {
        let wanted = type_of(kind, config)?;
        match self.locate(kind, id, config).await? {
            Some(place) if place.collection.api_version == wanted.api_version => Ok(place),
            other => Err(Self::unserved(wanted, other.as_ref())),
        }
    }

    /// The error for a type that the cluster lacks, or has only in the version of another place.
    pub(crate) fn unserved(wanted: ObjectType<'_>, instead: Option<&Place>) -> ApiError {
        let ObjectType { api_version, kind: name } = wanted;
        let help = match instead {
            Some(place) => format!("use `apiVersion: {}`", place.collection.api_version),
            None => {
                "check the spelling with `kubectl api-resources`; if another resource installs \
                     its definition, name that one in `depends_on`"
                    .to_owned()
            }
        };
        // A few more tries cover the moment that a new definition takes to be listed.
        let message = format!("the cluster has no kind {name} in {api_version}");
        ApiError::new(Failure::Unreachable, message).help(help)
    }

    pub(crate) async fn list(&self, listing: &Listing<'_>) -> ApiResult<Page> {
        let kind = listing.kind;
        let found = self.discovery.find(self.client, type_of(kind, listing.scope)?).await?;
        let Some(collection) = found else { return Ok(Page::default()) };
        let mut url = collection
            .url(text(listing.scope, "/metadata/namespace"))?
            .query("labelSelector", &format!("{}={}", Mark::STACK, listing.stack));
        if kind.name == kinds::SECRET.name {
            url = url.query("fieldSelector", &format!("type!={HELM_RECORD}"));
        }
        let (items, next) = Items::page(self.client, url, listing.page).await?;
        let objects = items.into_iter().filter(wire::was_written_by_kyku).map(|item| {
            // Whether an object's rollout counts is in its config, which only a read is given.
            let mut object = wire::observe(kind, &collection, self.managers, item, true);
            object.partial = matches!(object.health, Health::Failed(_));
            object
        });
        Ok(Page::new(objects.collect(), next))
    }

    /// Reads the object with this id, or else the one that `config` names.
    pub(crate) async fn read(
        &self,
        kind: &'static Kind,
        id: Option<&str>,
        config: &Json,
    ) -> ApiResult<Option<Object>> {
        let Some(place) = self.locate(kind, id, config).await? else { return Ok(None) };
        Ok(self.get(&place).await?.map(|live| self.observe(&place, live)))
    }

    /// The object as the server has it.
    pub(crate) async fn get(&self, place: &Place) -> ApiResult<Option<Json>> {
        match self.client.get(&place.url).await? {
            Ok(live) => Ok(Some(live)),
            Err(refusal) if refusal.is_missing(&place.name) => Ok(None),
            Err(refusal) if refusal.code == StatusCode::NOT_FOUND => {
                // Its definition may just have been deleted, which the next try will see.
                self.discovery.forget().await;
                Err(ApiError::from(refusal).meaning(Failure::Unreachable))
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub(crate) async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        let place = self.destination(create.kind, None, create.config).await?;
        let refusal = match self.send_new(&place, create.config, create.mark, Mode::Real).await? {
            Ok(live) => return Ok(Created::object(self.observe(&place, live))),
            Err(refusal) if refusal.code == StatusCode::CONFLICT => refusal,
            Err(refusal) => return Err(refusal.into()),
        };
        match self.read(create.kind, None, create.config).await? {
            Some(object) if object.mark.as_ref() == Some(create.mark) => {
                Ok(Created::object(object))
            }
            Some(object) if object.config.pointer("/metadata/deletionTimestamp").is_some() => {
                let message = format!("an earlier {} is still being deleted", object.id);
                Err(ApiError::new(Failure::InUse, message))
            }
            Some(object) => Err(taken(&place.collection.kind, &object, create.mark)),
            None => Err(refusal.into()),
        }
    }

    pub(crate) async fn send_new(
        &self,
        place: &Place,
        config: &Json,
        mark: &Mark,
        mode: Mode,
    ) -> ApiResult<Answer> {
        let mut body = place.body(config);
        wire::set_mark(&mut body, mark);
        wire::set(&mut body, &["metadata", "resourceVersion"], CREATE_ONLY);
        self.client.patch(&mode.of(&place.url), Patch::Apply, &body).await
    }

    pub(crate) async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        let Target { kind, id, config, .. } = update.target;
        let place = self.destination(kind, Some(id), config).await?;
        let changed = self.send_update(&place, update, Mode::Real).await??;
        Ok(Step::Done(Some(self.observe(&place, changed.object))))
    }

    pub(crate) async fn send_update(
        &self,
        place: &Place,
        update: &Update<'_>,
        mode: Mode,
    ) -> ApiResult<Result<Changed, Refusal>> {
        // What the engine was told of it lacks what others hold.
        let live = self.get(place).await?;
        let uid = |object| text(object, "/metadata/uid");
        let Some(live) = live.as_ref().filter(|live| uid(live) == uid(&update.observed.config))
        else {
            let message = format!("{} was deleted during this run", update.target.id);
            return Err(ApiError::fatal(message).help("run the command again"));
        };
        let mut body = place.body(update.target.config);
        wire::set_mark(&mut body, update.mark);
        pin(&mut body, live);
        if wire::has_revision(place.kind) {
            let content_changes = kinds::CONTENT.iter().any(|key| update.changes(key));
            wire::set_revision(&mut body, live, content_changes);
        }
        let applier = Applier { client: self.client, managers: self.managers, url: &place.url };
        applier.change(live, &place.body(update.previous), body, mode).await
    }

    pub(crate) async fn mark(
        &self,
        target: &Target<'_>,
        observed: &Object,
        mark: &Mark,
    ) -> ApiResult<Step> {
        let place = self.locate(target.kind, Some(target.id), target.config).await?;
        let place = place.ok_or_else(|| ApiError::fatal("the cluster no longer has its kind"))?;
        // An apply of the labels alone would remove all else that Kyku has applied.
        let mut patch = json!({});
        wire::set_mark(&mut patch, mark);
        pin(&mut patch, &observed.config);
        let live = self.client.patch(&place.url, Patch::Merge, &patch).await??;
        Ok(Step::Done(Some(self.observe(&place, live))))
    }

    pub(crate) async fn delete(&self, target: &Target<'_>, observed: &Object) -> ApiResult<Step> {
        let Some(place) = self.locate(target.kind, Some(target.id), target.config).await? else {
            return Ok(Step::Done(None));
        };
        self.remove(&place, &observed.config).await
    }

    /// Deletes this very object, and no later one of its name.
    pub(crate) async fn remove(&self, place: &Place, live: &Json) -> ApiResult<Step> {
        if live.pointer("/metadata/deletionTimestamp").is_some() {
            return Ok(Step::Settling);
        }
        let uid = live.pointer("/metadata/uid");
        // A Job's own default is to leave its pods behind.
        let options = json!({ "propagationPolicy": "Background", "preconditions": { "uid": uid } });
        match self.client.delete(&place.url, &options).await? {
            Ok(live) if live.pointer("/metadata/deletionTimestamp").is_some() => Ok(Step::Settling),
            Ok(_) => Ok(Step::Done(None)),
            Err(refusal) if refusal.is_missing(&place.name) => Ok(Step::Done(None)),
            // It is another object by now, or its definition is gone.
            Err(refusal) if matches!(refusal.code.as_u16(), 404 | 409) => {
                self.discovery.forget().await;
                Err(ApiError::from(refusal).meaning(Failure::Unreachable))
            }
            Err(refusal) => Err(refusal.into()),
        }
    }
}

/// Makes a patch fail if the name has passed to another object since this one was read.
fn pin(patch: &mut Json, observed: &Json) {
    if let Some(uid) = text(observed, "/metadata/uid") {
        wire::set(patch, &["metadata", "uid"], uid);
    }
}
