//! A provider for tests, and ways to look at what was declared on it.

use std::sync::Arc;

use kyku::__private::{self, Blueprint, EnvName, Lowered};
use kyku::config::Untyped;
use kyku::prelude::*;
use kyku::provider::{Api, ApiError, ApiResult, Connect, Kind, Pair, Part, Parts, async_trait};
use kyku::{Provider, value};

static THING: Kind = Kind::new("thing");

pub struct Toy(pub &'static str);

#[async_trait]
impl Provider for Toy {
    fn name(&self) -> &'static str {
        self.0
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        vec![&THING]
    }

    fn pairs(&self) -> Vec<Pair> {
        Vec::new()
    }

    async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
        Err(ApiError::fatal("declaring calls no cloud"))
    }
}

impl<R: Resource> Supports<R> for Toy {
    type CustomConfig = Untyped;

    fn lower(&self, _: &R, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({ "name": parts.explicit_name(), "tags": parts.tags() });
        parts.main(Part::new(&THING, body));
        Ok(())
    }
}

pub struct Declared(pub Blueprint);

/// Declares a stack, whatever is wrong with it.
pub fn attempt(declare: impl FnOnce(&Stack, &Scope<Toy>)) -> Declared {
    Declared(__private::declare(&EnvName::default(), |stack| {
        declare(stack, &stack.provider(Toy("toy")));
        Ok(())
    }))
}

/// Declares a stack that must have no errors.
#[track_caller]
pub fn declare(declare: impl FnOnce(&Stack, &Scope<Toy>)) -> Declared {
    let declared = attempt(declare);
    assert_eq!(declared.errors(), [""; 0]);
    declared
}

pub fn network(cloud: &Scope<Toy>) -> Handle<Vpc, Toy> {
    infra! { cloud => resource Vpc { id: "net", cidr: "10.0.0.0/16", region: "eu-central" } }
}

impl Declared {
    pub fn ids(&self) -> Vec<&str> {
        self.0.resources.iter().map(|resource| resource.id.as_str()).collect()
    }

    #[track_caller]
    pub fn lowered(&self, id: &str) -> &Lowered {
        self.0.resources.iter().find(|resource| resource.id.as_str() == id).unwrap()
    }

    #[track_caller]
    pub fn get<R: 'static>(&self, id: &str) -> &R {
        self.lowered(id).resource.downcast_ref().unwrap()
    }

    /// The main part's body, which must have no output or secret in it.
    #[track_caller]
    pub fn body(&self, id: &str) -> kyku::Json {
        self.lowered(id).parts[0].1.body.known().unwrap()
    }

    /// Each error as `id: message`.
    pub fn errors(&self) -> Vec<String> {
        let line = |error: &Error| error.to_string().lines().next().unwrap().to_owned();
        self.0.problems.errors.iter().map(line).collect()
    }
}
