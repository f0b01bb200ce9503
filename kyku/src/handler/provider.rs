//! The pure half of a custom resource's provider.

use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;

use super::Handler;
use super::api::Calls;
use crate::config::Untyped;
use crate::provider::{Api, ApiResult, Connect, Kind, Pair, Part, Parts};
use crate::{Error, Provider, Result, Supports};

/// The provider of the custom resource `R`. State knows it as `custom.` and the type's name.
pub struct Custom<R>(PhantomData<fn() -> R>);

impl<R> Custom<R> {
    pub(crate) fn new() -> Self {
        Self(PhantomData)
    }
}

#[async_trait]
impl<R: Handler> Provider for Custom<R> {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        vec![R::kind()]
    }

    fn pairs(&self) -> Vec<Pair> {
        vec![Pair::offered::<Self, R>(R::kind())]
    }

    async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
        Ok(Arc::new(Calls::<R>(PhantomData)))
    }
}

impl<R: Handler> Supports<R> for Custom<R> {
    type CustomConfig = Untyped;

    fn lower(&self, resource: &R, parts: &mut Parts<'_>) -> Result<()> {
        let main = parts.main(Part::new(R::kind(), resource.write()?));
        for attribute in R::kind().attributes {
            if attribute.name == "id" {
                return Err(Error::new("an output cannot be named `id`")
                    .help("rename it `provider_id`, which holds the id that `create` returns"));
            }
            parts.output(attribute.name, main.attribute(attribute.name));
        }
        Ok(())
    }
}
