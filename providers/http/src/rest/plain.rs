//! The calls of a resource that has nothing peculiar about it.

use kyku::Json;
use kyku::provider::{
    ApiError, ApiResult, Create, Created, Failure, KeyPath, Kind, Listing, Object, Page, Step,
    Target, every_page,
};

use super::{Cloud, Rest};
use crate::reply::unexpected;
use crate::{Method, Path, Request};

/// `GET` one page of the collection, narrowed to the stack.
pub async fn list<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    listing: &Listing<'_>,
) -> ApiResult<Page> {
    let path = rest.of_stack(cloud, rest.collection(cloud, listing.scope)?, listing.stack);
    page(rest, cloud, path, listing.page).await
}

/// `GET` one page of the list at `path`.
pub async fn page<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    path: Path,
    page: Option<&str>,
) -> ApiResult<Page> {
    let reply = rest.client(cloud).send(Request::new(Method::GET, cloud.paged(path, page))).await?;
    // Only a list inside something else can be gone. Elsewhere, "not found" is a wrong endpoint.
    if reply.is_not_found() && page.is_none() && !rest.kind().scope.is_empty() {
        return Ok(Page::default());
    }
    let reply: Json = reply.json()?;
    let envelope = rest.envelope();
    let items = match reply.get(envelope.many) {
        Some(Json::Array(items)) => items.as_slice(),
        Some(Json::Null) => &[],
        None if envelope.omits_empty && reply.is_object() => &[],
        _ => return Err(unexpected(&format!("it has no list `{}`", envelope.many))),
    };
    let objects = items.iter().map(|item| rest.object(cloud, item)).collect::<ApiResult<_>>()?;
    Ok(Page::new(objects, cloud.next_page(&reply)?))
}

/// `GET` every page of the list at `path`.
pub async fn all<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    path: Path,
) -> ApiResult<Vec<Object>> {
    every_page(|next| {
        let path = path.clone();
        async move { page(rest, cloud, path, next.as_deref()).await.map(|it| (it.objects, it.next)) }
    }).await
}

/// `GET` the object.
pub async fn read<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    target: &Target<'_>,
) -> ApiResult<Option<Object>> {
    let reply: Option<Json> = rest.client(cloud).get_opt(rest.path(cloud, target)?).await?;
    reply.map(|reply| object_in(rest, cloud, &reply)).transpose()
}

/// Every match on every page of the collection.
pub async fn find_all<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    config: &Json,
) -> ApiResult<Vec<Object>> {
    let path = rest.narrowed(rest.collection(cloud, config)?, config);
    let mut matches = all(rest, cloud, path).await?;
    matches.retain(|object| rest.is_match(config, object));
    Ok(matches)
}

/// Searches every page of the collection. Several matches are an error, never a guess.
pub async fn find<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    config: &Json,
) -> ApiResult<Option<Object>> {
    let mut matches = find_all(rest, cloud, config).await?;
    if matches.len() > 1 {
        let ids: Vec<_> = matches.iter().map(|object| object.id.as_str()).collect();
        let message = format!("more than one {} matches: {}", rest.kind().name, ids.join(", "));
        return Err(ApiError::fatal(message).help("rename all but one, or name it by its id"));
    }
    Ok(matches.pop())
}

/// Reads the object that a [lookup](super::query) gives the id of, or else [searches](find) for it.
pub async fn existing<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    config: &Json,
) -> ApiResult<Option<Object>> {
    match config.get("id").and_then(Json::as_str) {
        Some(id) => rest.read(cloud, &Target::new(rest.kind(), id, config)).await,
        None => find(rest, cloud, config).await,
    }
}

/// `POST` to the collection. The reply holds the object, and maybe an operation.
pub async fn create<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    create: &Create<'_>,
) -> ApiResult<Created> {
    let (path, body) = (rest.collection(cloud, create.config)?, rest.create_body(cloud, create)?);
    let reply: Json = rest.client(cloud).post(path, &body).await?;
    let created = object_in(rest, cloud, &reply).and_then(|object| {
        Ok(match cloud.operation(&reply)? {
            Some(operation) => Created::new(object.id, Step::Pending(operation)),
            None => Created::object(object),
        })
    });
    created.map_err(|error| error.meaning(Failure::OutcomeUnknown))
}

/// `DELETE` the object.
pub async fn delete<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    target: &Target<'_>,
) -> ApiResult<Step> {
    match rest.client(cloud).delete::<Json>(rest.path(cloud, target)?).await? {
        Some(reply) => cloud.step(&reply),
        None => Ok(Step::Done(None)),
    }
}

/// The one object in a reply.
pub fn object_in<C: Cloud, R: Rest<C> + ?Sized>(
    rest: &R,
    cloud: &C,
    reply: &Json,
) -> ApiResult<Object> {
    let key = rest.envelope().one;
    let item = KeyPath::dotted(key).find(reply).filter(|item| item.is_object());
    rest.object(
        cloud,
        item.ok_or_else(|| unexpected(&format!("it holds no {}", rest.kind().name)))?,
    )
}

/// Whether `object` agrees with `config` on every key of the kind's identity, in canonical form.
pub fn same_identity(kind: &Kind, config: &Json, object: &Object) -> bool {
    let same = |keys: &&str| {
        let path = KeyPath::dotted(keys);
        let canonical = kind.form(&path, |key| key.canonical).unwrap_or(Json::clone);
        path.find(config).map(canonical) == path.find(&object.config).map(canonical)
    };
    !kind.identity.is_empty() && kind.identity.iter().all(same)
}
