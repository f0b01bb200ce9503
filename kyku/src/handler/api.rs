//! The engine's calls, passed on to a handler.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

use async_trait::async_trait;

use super::fields::Stored;
use super::{Handler, Report};
use crate::error::panic_message;
use crate::provider::log::{self, Body, Status};
use crate::provider::{
    Api, ApiResult, Create, Created, Kind, Listing, Object, Page, Step, Target, Update,
};
use crate::{Error, Json, Result, Value};

pub(super) struct Calls<R>(pub PhantomData<fn() -> R>);

#[async_trait]
impl<R: Handler> Api for Calls<R> {
    async fn list(&self, _: &Listing<'_>) -> ApiResult<Page> {
        Ok(Page::default())
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        Ok(observe::<R>(target.id, target.config).await?)
    }

    async fn find(&self, _: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        let resource = R::read_fields(&Stored::new(config))?;
        match guarded::<R, _, _>("find", || resource.find()).await? {
            Some(id) => Ok(observe::<R>(&id, config).await?),
            None => Ok(None),
        }
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        let (resource, mut report) = (R::read_fields(&Stored::new(create.config))?, Report::new());
        let id = guarded::<R, _, _>("create", || resource.create(&mut report)).await?;
        Ok(Created::object(report.into_object(&id)))
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        let Target { id, config, .. } = update.target;
        let (resource, mut report) = (R::read_fields(&Stored::new(config))?, Report::new());
        let previous = R::read_fields(&Stored::new(update.previous).or(config))?;
        guarded::<R, _, _>("update", || resource.update(id, previous, &mut report)).await?;
        Ok(Step::Done(Some(report.into_object(id))))
    }

    async fn delete(&self, target: &Target<'_>, _: &Object) -> ApiResult<Step> {
        let resource = R::read_fields(&Stored::new(target.config))?;
        guarded::<R, _, _>("delete", || resource.delete(target.id)).await?;
        Ok(Step::Done(None))
    }
}

/// The object holds only the fields that the handler changed. One that it passed back may not have
/// been looked at, and must not count as proof that a newly declared value is there already.
async fn observe<R: Handler>(id: &str, config: &Json) -> Result<Option<Object>> {
    let (stored, mut report) = (Stored::new(config), Report::new());
    let resource = match R::read_fields(&stored) {
        Err(_) if stored.is_incomplete() => return Ok(Some(report.into_object(id))),
        other => other?,
    };
    let given = resource.write()?;
    let found = match guarded::<R, _, _>("read", || resource.read(id, &mut report)).await {
        Ok(Some(found)) => found.write()?,
        Ok(None) => return Ok(None),
        Err(error) if error.is_not_known_yet() => given.clone(),
        Err(error) => return Err(error),
    };
    let drifted = R::INFO.fields.iter().filter_map(|field| {
        let of = |body: &Value| body.get(field.name).map_or(Some(Json::Null), Value::revealed);
        let now = of(&found)?;
        (of(&given)? != now).then_some((field.name, now))
    });
    let mut object = report.into_object(id);
    object.config = drifted.collect();
    Ok(Some(object))
}

/// Runs one of the handler's methods, and makes an error of a panic in it.
async fn guarded<R: Handler, T, F>(method: &str, start: impl FnOnce() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let logged = log::begin(R::INFO.name, || method.to_owned(), || Body::None);
    let mut call = pin!(async { start().await });
    let outcome = std::future::poll_fn(|context| {
        catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(context))).unwrap_or_else(|panic| {
            let message = format!("the handler panicked in `{method}`: {}", panic_message(&*panic));
            Poll::Ready(Err(Error::new(message).help("fix the handler, and run the command again")))
        })
    })
    .await;
    logged.end(Status::of(&outcome), || Body::None);
    outcome
}
