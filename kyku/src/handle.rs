//! What a declaration returns, and how one resource names another.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use crate::resource::Outputs;
use crate::value::expr::Expr;
use crate::{Resource, ResourceId, Scope, Value};

/// A declared `R` on the provider `P`. Its fields are the resource's outputs.
pub struct Handle<R: Resource, P> {
    pub(crate) reference: Ref<R>,
    pub(crate) scope: Scope<P>,
    outputs: R::Outputs,
}

impl<R: Resource, P> Handle<R, P> {
    pub(crate) fn new(
        scope: &Scope<P>,
        id: ResourceId,
        origin: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        Self {
            outputs: R::Outputs::of(&id),
            scope: scope.clone(),
            reference: Ref { id, origin, provider: scope.key(), of: PhantomData },
        }
    }

    /// The resource's key in state.
    pub fn id(&self) -> &ResourceId {
        self.reference.id()
    }

    /// The handle of a custom resource, as one of the scope that declared it.
    pub(crate) fn in_scope<Q>(self, scope: &Scope<Q>) -> Handle<R, Q> {
        Handle::new(scope, self.reference.id, self.reference.origin)
    }

    /// The handle of a lookup, as one of the resource that it finds.
    pub(crate) fn standing_for<Found: Resource>(self) -> Handle<Found, P> {
        Handle::new(&self.scope, self.reference.id, self.reference.origin)
    }
}

impl<R: Resource, P> Clone for Handle<R, P> {
    fn clone(&self) -> Self {
        Self {
            reference: self.reference.clone(),
            scope: self.scope.clone(),
            outputs: self.outputs.clone(),
        }
    }
}

impl<R: Resource, P> fmt::Debug for Handle<R, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kyku::Handle({}:{})", R::INFO.name, self.id())
    }
}

impl<R: Resource, P> Deref for Handle<R, P> {
    type Target = R::Outputs;

    fn deref(&self) -> &Self::Target {
        &self.outputs
    }
}

/// Where `handle.id` ends up when the outputs have no such field. rustc alone would advise calling
/// [`Handle::id`], which is not the cloud's id.
pub struct NoId {
    #[doc(hidden)]
    #[deprecated = "the cloud's id is `provider_id`; `.id()` is the resource's key in state"]
    pub id: UseProviderId,
}

/// No field takes this.
#[derive(Clone, Copy)]
pub struct UseProviderId;

#[doc(hidden)]
#[allow(deprecated)]
pub static NO_ID: NoId = NoId { id: UseProviderId };

/// Leads from these structs of outputs on to [`NoId`].
#[doc(hidden)]
#[macro_export]
macro_rules! __no_id {
    ($($outputs:ty),* $(,)?) => {$(
        #[doc(hidden)]
        impl ::core::ops::Deref for $outputs {
            type Target = $crate::__private::NoId;

            fn deref(&self) -> &Self::Target {
                &$crate::__private::NO_ID
            }
        }
    )*};
}

/// A field that names another resource, as a provider sees it.
pub struct Ref<R> {
    id: ResourceId,
    /// The declaration, or the lookup that stands for it.
    pub(crate) origin: Arc<dyn Any + Send + Sync>,
    /// The key of its provider.
    pub(crate) provider: Arc<str>,
    of: PhantomData<fn() -> R>,
}

impl<R: 'static> Ref<R> {
    /// The other resource's key in state.
    pub fn id(&self) -> &ResourceId {
        &self.id
    }

    /// Its fields as first declared, or `None` if it was looked up.
    pub fn declared(&self) -> Option<&R> {
        self.origin.downcast_ref()
    }

    /// One of the outputs that its provider gave it with
    /// [`Parts::output`](crate::provider::Parts::output), whether or not users can see that one.
    pub fn output(&self, name: impl Into<String>) -> Value {
        Value::deferred(Expr::Output { resource: self.id.clone(), name: name.into() })
    }

    /// The cloud's id of its main object.
    pub fn provider_id(&self) -> Value {
        self.output("provider_id")
    }
}

impl<R> Clone for Ref<R> {
    fn clone(&self) -> Self {
        Self {
            id: self.id.clone(),
            origin: Arc::clone(&self.origin),
            provider: Arc::clone(&self.provider),
            of: PhantomData,
        }
    }
}

impl<R> fmt::Debug for Ref<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kyku::Ref({})", self.id)
    }
}
