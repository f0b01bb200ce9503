//! The part of every builder that does not depend on its resource.

use std::panic::Location;

use crate::module::Composite;
use crate::options::Options;
use crate::{Checks, Handle, Handler, Instance, Module, Resource, Scope, Supports};

/// A builder that has all that it needs.
pub trait Declare {
    /// What the declaration gives.
    type Declared;

    /// Makes the declaration, as that of the caller's line.
    #[track_caller]
    fn declare(self) -> Self::Declared;
}

/// Finishes a builder. Called by its path, it makes rustc say which bound is unmet, once, and quote
/// no definition. A method, a function or [`Declare`] itself would each fail at one of those.
pub trait Finish<D> {
    /// Makes the declaration, as that of the caller's line.
    #[track_caller]
    fn finish(self) -> D;
}

impl<D, B: Declare<Declared = D>> Finish<D> for B {
    #[track_caller]
    fn finish(self) -> D {
        self.declare()
    }
}

/// A declaration in the making.
pub struct Draft<P> {
    scope: Scope<P>,
    /// Its common fields.
    pub options: Options,
}

impl<P> Draft<P> {
    /// A declaration in `scope`, with nothing set.
    pub fn new(scope: &Scope<P>) -> Self {
        Self { scope: scope.clone(), options: Options::default() }
    }

    /// Declares a provider's resource.
    #[track_caller]
    pub fn resource<R: Resource>(self, resource: R) -> Handle<R, P>
    where
        P: Supports<R>,
    {
        self.scope.add(self.options, resource, Location::caller())
    }

    /// Declares a lookup, which stands for a `Found`.
    #[track_caller]
    pub fn lookup<R: Resource, Found: Resource>(self, lookup: R) -> Handle<Found, P>
    where
        P: Supports<R>,
    {
        self.resource(lookup).standing_for()
    }

    /// Declares a custom resource, and registers its handler.
    #[track_caller]
    pub fn custom<R: Handler>(self, resource: R) -> Handle<R, P> {
        let location = Location::caller();
        self.scope
            .handler::<R>(location)
            .add(self.options, resource, location)
            .in_scope(&self.scope)
    }

    /// Declares a module, and all that it builds.
    #[track_caller]
    pub fn module<M: Module<P>>(mut self, module: M) -> Instance<M::Outputs> {
        let location = Location::caller();
        let mut checks = self.checks();
        Composite::check(&module, &mut checks);
        let (id, outputs) = self.scope.module(self.options, M::INFO, location, |inner| {
            checks.problems.errors.is_empty().then(|| module.build(inner))
        });
        let outputs = outputs.and_then(|built| built.map_err(|error| checks.error(error)).ok());
        self.scope.add_problems(checks.problems, &id, location);
        Instance::new(id, outputs)
    }

    /// Finishes a value that is part of another declaration.
    #[track_caller]
    pub fn nested<T>(mut self, value: T, check: fn(&T, &mut Checks)) -> T {
        let (mut checks, location) = (self.checks(), Location::caller());
        check(&value, &mut checks);
        checks.problems.errors.into_iter().for_each(|error| self.scope.report(error.at(location)));
        checks.problems.warnings.into_iter().for_each(|it| self.scope.warn(it.at(location)));
        value
    }

    fn checks(&mut self) -> Checks {
        Checks::new(self.scope.key(), std::mem::take(&mut self.options.faults))
    }
}
