//! Declaring resources on one provider, inside one module.

use std::any::Any;
use std::cell::RefCell;
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;

use crate::blueprint::Move;
use crate::config::ConfigType;
use crate::error::Problems;
use crate::id::EnvName;
use crate::options::Options;
use crate::provider::Parts;
use crate::resource::ResourceInfo;
use crate::stack::{Declarations, Declared};
use crate::{Checks, Custom, Error, Handle, Handler, Resource, ResourceId, Supports};

thread_local! {
    /// The prefix of the module being built, for `Secret::generate`, which takes no scope.
    static CURRENT_MODULE: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(crate) fn in_current_module(key: &str) -> String {
    CURRENT_MODULE.with_borrow(|prefix| format!("{prefix}{key}"))
}

/// Where resources are declared: a provider, and the module around them if there is one.
pub struct Scope<P> {
    declarations: Rc<RefCell<Declarations>>,
    env: EnvName,
    key: Arc<str>,
    provider: Arc<P>,
    /// Empty, or the module's id and a `/`.
    prefix: String,
    inherited: Rc<Options>,
}

impl<P> Scope<P> {
    pub(crate) fn root(
        declarations: Rc<RefCell<Declarations>>,
        env: EnvName,
        key: Arc<str>,
        provider: Arc<P>,
    ) -> Self {
        Self { declarations, env, key, provider, prefix: String::new(), inherited: Rc::default() }
    }

    /// The environment chosen with `--env`, or `"default"`.
    pub fn env(&self) -> &str {
        self.env.as_str()
    }

    /// Declares a resource. Builders end here.
    #[doc(hidden)]
    pub fn add<R: Resource>(
        &self,
        mut options: Options,
        resource: R,
        location: &'static Location<'static>,
    ) -> Handle<R, P>
    where
        P: Supports<R>,
    {
        let resource = Arc::new(resource);
        let Some(id) = self.claim(&mut options, location) else {
            return Handle::new(self, ResourceId::invalid(), resource);
        };
        let (provider, key) = (Arc::clone(&self.provider), self.key());
        let faults = std::mem::take(&mut options.faults);
        let lower = move |resource: &dyn Any, parts: &mut Parts<'_>| {
            let Some(resource) = resource.downcast_ref::<R>() else {
                return Ok(());
            };
            let mut checks = Checks::new(Arc::clone(&key), faults.clone());
            resource.check(&mut checks);
            parts.problems.errors.extend(checks.problems.errors);
            parts.problems.warnings.extend(checks.problems.warnings);
            if parts.problems.errors.is_empty() { provider.lower(resource, parts) } else { Ok(()) }
        };
        self.declarations.borrow_mut().resources.push(Declared {
            id: id.clone(),
            info: R::INFO,
            provider: Arc::clone(&self.key),
            location,
            options,
            table: P::CustomConfig::table(),
            resource: resource.clone(),
            lower: Box::new(lower),
        });
        Handle::new(self, id, resource)
    }

    /// Runs `build` in the scope of a module, and returns the module's id with its result.
    #[doc(hidden)]
    pub fn module<T>(
        &self,
        mut options: Options,
        info: &'static ResourceInfo,
        location: &'static Location<'static>,
        build: impl FnOnce(&Scope<P>) -> Option<T>,
    ) -> (ResourceId, Option<T>) {
        let Some(id) = self.claim(&mut options, location) else {
            return (ResourceId::invalid(), None);
        };
        let inner = Scope { prefix: format!("{id}/"), inherited: Rc::new(options), ..self.clone() };
        self.declarations.borrow_mut().modules.insert(id.clone(), info);
        let outer = CURRENT_MODULE.replace(inner.prefix.clone());
        let built = build(&inner);
        CURRENT_MODULE.set(outer);
        (id, built)
    }

    /// The same place in the stack, on the provider of the custom resource `R`.
    pub(crate) fn handler<R: Handler>(&self, at: &'static Location<'static>) -> Scope<Custom<R>> {
        let (key, provider) = self.declarations.borrow_mut().register_handler::<R>(at);
        let root = Scope::root(Rc::clone(&self.declarations), self.env.clone(), key, provider);
        Scope { prefix: self.prefix.clone(), inherited: Rc::clone(&self.inherited), ..root }
    }

    /// Changes a declaration after it was made.
    pub(crate) fn amend<R: Resource + Clone>(
        &self,
        id: &ResourceId,
        change: impl FnOnce(&mut R),
    ) -> bool {
        let mut declarations = self.declarations.borrow_mut();
        let Some(declared) = declarations.resources.iter_mut().rfind(|declared| declared.id == *id)
        else {
            return false;
        };
        let Some(mut resource) = declared.resource.downcast_ref::<R>().cloned() else {
            return false;
        };
        change(&mut resource);
        declared.resource = Arc::new(resource);
        true
    }

    /// Records a declaration error, to be reported with all the others.
    #[doc(hidden)]
    pub fn report(&self, error: Error) {
        self.declarations.borrow_mut().problems.errors.push(error);
    }

    pub(crate) fn warn(&self, warning: Error) {
        self.declarations.borrow_mut().problems.warnings.push(warning);
    }

    pub(crate) fn add_problems(
        &self,
        found: Problems,
        id: &ResourceId,
        at: &'static Location<'static>,
    ) {
        self.declarations.borrow_mut().problems.merge(found, id, at);
    }

    /// The provider's name in state.
    pub(crate) fn key(&self) -> Arc<str> {
        Arc::clone(&self.key)
    }

    /// Takes the id for one declaration, and makes the ids in its options absolute.
    fn claim(
        &self,
        options: &mut Options,
        location: &'static Location<'static>,
    ) -> Option<ResourceId> {
        let id = ResourceId::parse(&format!("{}{}", self.prefix, options.id))
            .map_err(|error| self.report(error.at(location)))
            .ok()?;
        let first = self.declarations.borrow().ids.get(&id).copied();
        if let Some(first) = first {
            let help = if first == location {
                "this line runs more than once: put the loop's counter in the id, as in `format!(\"vm-{n}\")`".to_owned()
            } else {
                format!(
                    "give this one another id than the one at {}:{}",
                    first.file(),
                    first.line()
                )
            };
            self.report(Error::new("this id is declared twice").help(help).on(&id).at(location));
            return None;
        }
        for dependency in &mut options.lifecycle.depends_on {
            *dependency = self.absolute(dependency);
        }
        options.lifecycle.inherit(&self.inherited.lifecycle);
        for (key, value) in &self.inherited.tags {
            options.tags.entry(key.clone()).or_insert_with(|| value.clone());
        }
        let mut declarations = self.declarations.borrow_mut();
        declarations.ids.insert(id.clone(), location);
        let moves = options.moved_from.iter().map(|from| Move {
            from: self.absolute(from),
            to: id.clone(),
            location,
        });
        declarations.moves.extend(moves);
        Some(id)
    }

    fn absolute(&self, id: &str) -> String {
        id.strip_prefix('/').map_or_else(|| format!("{}{id}", self.prefix), str::to_owned)
    }
}

impl<P> Clone for Scope<P> {
    fn clone(&self) -> Self {
        Self {
            declarations: Rc::clone(&self.declarations),
            env: self.env.clone(),
            key: Arc::clone(&self.key),
            provider: Arc::clone(&self.provider),
            prefix: self.prefix.clone(),
            inherited: Rc::clone(&self.inherited),
        }
    }
}
