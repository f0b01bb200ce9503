//! The shape that Google's objects share: `<parent>/<collection>/<name>`.

use std::collections::BTreeSet;

use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, Kind, Listing, Mark, Object, Page, Proposal,
    Step, Target, Update,
};
use kyku::{Error, Json};
use kyku_http::rest::text;
use kyku_http::{Method, Path, Request, StatusCode, decode};
use serde::Deserialize;
use serde_json::json;

use super::google::ListPage;
use super::names::{last, relative, shorten_links, whole};
use super::patch::{self, get, set};
use super::quirks::{NoQuirks, Quirks};
use super::{Carrier, Google, Service, at, dialect};

/// The route of a key that only says in other words where the object is. It takes no call.
pub(crate) const RESPELL: &str = "respell";

/// What holds a collection.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// Compute's `global`.
    Global,
    /// Compute's region that the config's `region` names.
    Region,
    /// Compute's `global`, or the config's `region` if it has one.
    GlobalOrRegion,
    /// The zone that the config's `region` and `zone` index pick. One list covers all zones.
    Zone,
    /// The location that the config's `region` names.
    Location,
    /// The project.
    Project,
    /// The object whose id is under this key of the config.
    Inside(&'static str),
    /// Nothing: names are shared with all customers, and are the ids.
    World,
}

/// The objects of one kind. An id is a resource name, and a config has the short one as `name`.
pub(crate) struct Collection {
    pub kind: &'static Kind,
    pub service: Service,
    place: Place,
    name: &'static str,
    items: &'static str,
    carrier: Carrier,
    quirks: &'static dyn Quirks,
    /// The resource that looks up an object that is someone else's.
    lookup: Option<&'static str>,
}

impl Collection {
    /// A collection whose lists keep the items under its own name.
    pub const fn new(
        kind: &'static Kind,
        service: Service,
        place: Place,
        name: &'static str,
    ) -> Self {
        Self {
            kind,
            service,
            place,
            name,
            items: name,
            carrier: Carrier::Description,
            quirks: &NoQuirks,
            lookup: None,
        }
    }

    /// A global or regional collection of Compute, marked in its description.
    pub const fn compute(kind: &'static Kind, name: &'static str) -> Self {
        Self::new(kind, Service::Compute, Place::GlobalOrRegion, name).items("items")
    }

    /// A zonal collection of Compute, marked in its description.
    pub const fn zonal(kind: &'static Kind, name: &'static str) -> Self {
        Self::new(kind, Service::Compute, Place::Zone, name)
    }

    pub const fn only_in(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub const fn looked_up_by(self, resource: &'static str) -> Self {
        Self { lookup: Some(resource), ..self }
    }

    pub const fn items(self, items: &'static str) -> Self {
        Self { items, ..self }
    }

    pub const fn marked(self, carrier: Carrier) -> Self {
        Self { carrier, ..self }
    }

    pub const fn quirks(self, quirks: &'static dyn Quirks) -> Self {
        Self { quirks, ..self }
    }

    /// The resource name of the collection that `config` belongs in.
    pub async fn home(&self, google: &Google, config: &Json) -> ApiResult<String> {
        let (root, region) = (google.root(), || text(config, "region"));
        let parent = match self.place {
            Place::GlobalOrRegion if config.get("region").is_none() => format!("{root}/global"),
            Place::Global => format!("{root}/global"),
            Place::GlobalOrRegion | Place::Region => format!("{root}/regions/{}", region()?),
            Place::Zone => format!("{root}/zones/{}", zone_of(google, config).await??),
            Place::Location => format!("{root}/locations/{}", region()?),
            Place::Project => root,
            Place::Inside(key) => text(config, key)?,
            Place::World => return Ok(self.name.to_owned()),
        };
        Ok(format!("{parent}/{}", self.name))
    }

    fn id_in(&self, home: &str, name: &str) -> String {
        match self.place {
            Place::World => name.to_owned(),
            _ => format!("{home}/{name}"),
        }
    }

    pub fn path(&self, id: &str) -> Path {
        match self.place {
            Place::World => Path::new(self.name).segment(id),
            _ => at(id),
        }
    }

    /// The id of the object that `config` describes.
    pub async fn id_of(&self, google: &Google, config: &Json) -> ApiResult<String> {
        Ok(self.id_in(&self.home(google, config).await?, &self.quirks.name(google, config)?))
    }

    /// The id for what a user gave to `import`: a resource name, a link, or a short name.
    async fn locate(&self, google: &Google, target: &Target<'_>) -> ApiResult<String> {
        let given = relative(target.id);
        if !given.contains('/') {
            return self
                .id_of(google, &patch::applied(target.config, &json!({ "name": given })))
                .await;
        }
        let is_here = given.starts_with(&format!("{}/", google.root()));
        if is_here && given.split('/').skip(2).any(|segment| segment == self.name) {
            return Ok(given.to_owned());
        }
        let (kind, project) = (self.kind.name, &google.project);
        Err(ApiError::fatal(format!("`{given}` names no {kind} of the project {project}"))
            .help(format!("give its name alone, or as `projects/{project}/…/{}/NAME`", self.name)))
    }

    /// The cloud's own description of an object.
    pub async fn fetch(&self, google: &Google, id: &str) -> ApiResult<Option<Json>> {
        google.api(self.service)?.get_opt(self.path(id)).await
    }

    /// The same, just before a change: it has the latest fingerprints.
    pub async fn current(&self, google: &Google, id: &str) -> ApiResult<Json> {
        google.api(self.service)?.get(self.path(id)).await
    }

    /// `item` in the shape of its request. The facts are the item as it came, but for its links.
    fn object(&self, id: String, mut item: Json) -> ApiResult<Option<Object>> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
            region: Option<String>,
        }
        shorten_links(&mut item);
        let Named { name, region } = decode(&item)?;
        let mut config = item.clone();
        let mark = self.carrier.take(&mut config);
        set(&mut config, "name", last(&name));
        if let Some(region) = region {
            set(&mut config, "region", last(&region));
        }
        let object = Object::new(id, config).mark(mark).attribute("name", last(&name)).facts(item);
        self.quirks.observe(object)
    }

    fn listed(&self, google: &Google, home: &str, item: Json) -> ApiResult<Option<Object>> {
        let id = match self.place {
            Place::Zone => relative(decode(get(&item, "selfLink"))?).to_owned(),
            _ => self.id_in(home, &self.quirks.name(google, &item)?),
        };
        self.object(id, item)
    }

    async fn list_path(&self, google: &Google, scope: &Json) -> ApiResult<(String, Path)> {
        let home = match self.place {
            Place::Zone => format!("{}/aggregated/{}", google.root(), self.name),
            _ => self.home(google, scope).await?,
        };
        let path = self.quirks.listing(google, at(&home));
        Ok((home, path))
    }

    /// Every object in the scope of `config`, whoever owns it.
    pub async fn all(&self, google: &Google, config: &Json) -> ApiResult<Vec<Object>> {
        let (home, path) = self.list_path(google, config).await?;
        let items = google.all(self.service, Method::GET, path, self.items).await?;
        items.into_iter().filter_map(|item| self.listed(google, &home, item).transpose()).collect()
    }

    pub(super) async fn list(&self, google: &Google, listing: &Listing<'_>) -> ApiResult<Page> {
        let (home, path) = self.list_path(google, listing.scope).await?;
        let filter = match (self.carrier, self.service) {
            (Carrier::Labels(keys), Service::Compute | Service::Secrets) => Some((keys, '=')),
            (Carrier::Labels(keys), Service::Sql) => Some((keys, ':')),
            _ => None,
        };
        let filter =
            filter.map(|(keys, is)| format!("{keys}.{}{is}{}", Mark::STACK, listing.stack));
        let path = path.query_opt("filter", filter).query_opt("pageToken", listing.page);
        let reply = google.api(self.service)?.send(Request::new(Method::GET, path)).await?;
        // An object that state holds is read directly before it counts as gone, and that fails.
        let parent_is_gone = reply.is_not_found() && matches!(self.place, Place::Inside(_));
        if parent_is_gone || reply.code() == Some(dialect::DISABLED) {
            return Ok(Page::default());
        }
        let ListPage { items, next } = ListPage::read(reply.json()?, self.items)?;
        let objects =
            items.into_iter().filter_map(|item| self.listed(google, &home, item).transpose());
        Ok(Page::new(objects.collect::<ApiResult<_>>()?, next))
    }

    /// Where to list in a search for strays. One list over all regions tells which of them hold
    /// anything that Kyku made.
    pub(super) async fn scopes(&self, google: &Google) -> ApiResult<Vec<Json>> {
        let (everywhere, key) = match self.place {
            Place::Global | Place::Zone | Place::Project | Place::World => {
                return Ok(vec![json!({})]);
            }
            Place::Inside(_) => return Ok(Vec::new()),
            Place::Region | Place::GlobalOrRegion => ("aggregated", "region"),
            Place::Location => ("locations/-", "location"),
        };
        let path = at(&format!("{}/{everywhere}/{}", google.root(), self.name));
        let mut regions = BTreeSet::new();
        for mut item in google.all_if_enabled(self.service, path, self.name).await? {
            if self.carrier.take(&mut item).is_some() {
                regions.extend(get(&item, key).as_str().map(|link| last(link).to_owned()));
            }
        }
        let global = matches!(self.place, Place::GlobalOrRegion).then(|| json!({}));
        Ok(global.into_iter().chain(regions.iter().map(|it| json!({ "region": it }))).collect())
    }

    /// Why Google would refuse this, if it can be asked and would.
    pub(super) async fn objection(
        &self,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        // A network and a bucket have their region as `location`.
        let region = proposal.sends("region").or(proposal.sends("location"));
        if let Some(region) = region.and_then(Json::as_str) {
            let known = google.regions().await?;
            if !known.iter().any(|it| it == region) {
                let error = Error::new(format!("Google Cloud has no region {region}"));
                return Ok(Some(error.help(format!("use one of {}", known.join(", ")))));
            }
            if matches!(self.place, Place::Zone)
                && let Err(objection) = zone_of(google, proposal.config).await?
            {
                return Ok(Some(objection));
            }
        }
        self.quirks.objection(self, google, proposal).await
    }

    /// The object with this id, without what [`Quirks::complete`] adds.
    pub async fn get(&self, google: &Google, id: &str) -> ApiResult<Option<Object>> {
        match self.fetch(google, id).await? {
            Some(item) => self.object(id.to_owned(), item),
            None => Ok(None),
        }
    }

    /// The object that has the name in `config`.
    pub async fn named(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>> {
        self.get(google, &self.id_of(google, config).await?).await
    }

    pub(super) async fn read(
        &self,
        google: &Google,
        target: &Target<'_>,
    ) -> ApiResult<Option<Object>> {
        match self.get(google, &self.locate(google, target).await?).await? {
            Some(object) => self.quirks.complete(google, target.config, object).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) async fn find(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>> {
        match self.quirks.find(self, google, config).await? {
            Some(object) => self.quirks.complete(google, config, object).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) async fn create(&self, google: &Google, create: &Create<'_>) -> ApiResult<Created> {
        let home = self.home(google, create.config).await?;
        let id = self.id_in(&home, &self.quirks.name(google, create.config)?);
        let mut body = create.body.clone();
        self.carrier.put(&mut body, create.mark);
        let mut request = Insert { id: &id, config: create.config, path: at(&home), body };
        self.quirks.prepare(google, &mut request).await?;
        let Insert { path, body, .. } = request;
        let token = (self.service == Service::Compute).then(|| create.mark.uuid());
        let request = Request::new(Method::POST, path.query_opt("requestId", token)).json(&body);

        let reply = google.api(self.service)?.send(request).await?;
        let is_conflict = reply.status() == StatusCode::CONFLICT;
        match reply.json() {
            Ok(reply) => Ok(Created::new(&id, self.service.step(&id, &reply)?)),
            Err(error) if is_conflict && error.failure == Failure::Fatal => {
                self.taken(google, create, &id, error).await
            }
            Err(error) => Err(error),
        }
    }

    /// The name is taken. The object is ours only if it carries this create's token.
    async fn taken(
        &self,
        google: &Google,
        create: &Create<'_>,
        id: &str,
        error: ApiError,
    ) -> ApiResult<Created> {
        if let Ok(Some(object)) = self.get(google, id).await
            && object.mark.as_ref() == Some(create.mark)
        {
            return Ok(Created::new(id, Step::Settling));
        }
        // Importing comes last, because `destroy` then deletes the object.
        let first = match self.lookup {
            Some(lookup) => {
                format!("to use it, look it up with `{lookup}`; for a new one, set another `name`")
            }
            None => "set another `name`".to_owned(),
        };
        Err(error.help(format!("{first}; only if nothing else manages it, import `{id}`")))
    }

    pub(super) async fn update(&self, google: &Google, update: &Update<'_>) -> ApiResult<Step> {
        if update.route == RESPELL {
            return Ok(Step::Done(None));
        }
        self.quirks.update(self, google, update).await
    }

    /// Makes the changes of a route with one patch.
    pub async fn patch(&self, google: &Google, update: &Update<'_>) -> ApiResult<Step> {
        let id = update.target.id;
        let current = self.current(google, id).await?;
        let mut patch = patch::of(update.changed, update.target.config);
        self.carrier.keep(&mut patch, &current, update);
        self.quirks.send_patch(self, google, id, &current, patch).await
    }

    pub(super) async fn mark(&self, google: &Google, id: &str, mark: &Mark) -> ApiResult<Step> {
        let current = self.current(google, id).await?;
        let patch = self.carrier.rewrite(&current, mark);
        self.quirks.send_patch(self, google, id, &current, patch).await
    }

    pub(super) async fn delete(
        &self,
        google: &Google,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        self.quirks.delete(self, google, target, observed).await
    }

    /// Sends a change to the object `id`.
    pub async fn send(
        &self,
        google: &Google,
        id: &str,
        method: Method,
        path: Path,
        body: &Json,
    ) -> ApiResult<Step> {
        google.change(self.service, id, method, path, body).await
    }

    /// Posts to one of the methods of the Compute object `id`.
    pub async fn call(
        &self,
        google: &Google,
        id: &str,
        method: &'static str,
        body: &Json,
    ) -> ApiResult<Step> {
        self.send(google, id, Method::POST, self.path(id).join(method), body).await
    }

    /// Sends the `DELETE` of the object `id`.
    pub async fn remove(&self, google: &Google, id: &str, path: Path) -> ApiResult<Step> {
        match google.api(self.service)?.delete(path).await? {
            Some(reply) => self.service.step(id, &reply),
            None => Ok(Step::Done(None)),
        }
    }
}

/// The zone that a config's `region` and `zone` pick, or why there is none.
pub(crate) async fn zone_of(google: &Google, config: &Json) -> ApiResult<Result<String, Error>> {
    let (region, zone) = (text(config, "region")?, get(config, "zone"));
    match zone.as_str() {
        Some(name) => google.zone_named(&region, name).await,
        None => google.zone(&region, whole(zone).unwrap_or_default().try_into()?).await,
    }
}

/// A create request, for [`Quirks::prepare`] to finish.
pub(crate) struct Insert<'a> {
    pub id: &'a str,
    pub config: &'a Json,
    pub path: Path,
    pub body: Json,
}
