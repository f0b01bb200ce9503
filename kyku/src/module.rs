//! Modules: resources that are made of other resources.

use std::fmt;
use std::ops::Deref;

use crate::resource::ResourceInfo;
use crate::{Checks, ResourceId, Result, Scope};

/// What a struct with `#[resource(module)]` declares on the provider `P`.
///
/// ```
/// use kyku::prelude::*;
///
/// /// A network with room for a thousand machines.
/// #[derive(Resource)]
/// #[resource(module, outputs = Output<String>)]
/// pub struct Network {
///     #[resource(default = "eu-central")]
///     pub region: String,
/// }
///
/// impl<P: Supports<Vpc>> Module<P> for Network {
///     fn build(self, scope: &Scope<P>) -> Result<Output<String>> {
///         infra! { scope =>
///             let vpc = resource Vpc { id: "vpc", cidr: "10.0.0.0/22", region: self.region };
///             Ok(vpc.provider_id.clone())
///         }
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the module `{Self}` cannot be built on `{P}`",
    note = "it needs an `impl Module<{P}> for {Self}`, or one for every provider: `impl<P: Supports<..>> Module<P>`"
)]
pub trait Module<P>: Composite {
    /// Declares the module's resources in `scope`, which puts the module's id before theirs.
    fn build(self, scope: &Scope<P>) -> Result<Self::Outputs>;
}

/// What `#[derive(Resource)]` implements for a module.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module",
    note = "put `#[derive(Resource)]` and `#[resource(module)]` on it"
)]
pub trait Composite: Sized {
    /// What `build` returns.
    type Outputs;
    /// What `schema` says about it.
    const INFO: &'static ResourceInfo;

    /// Checks the inputs.
    fn check(&self, _checks: &mut Checks) {}
}

/// A declared module. Its fields are the module's outputs, and `depends_on` takes it.
///
/// If the module failed to build it has no outputs. Reading one then ends the declaration of the
/// stack, and the module's error is reported.
#[derive(Clone)]
pub struct Instance<O> {
    id: ResourceId,
    outputs: Option<O>,
}

/// Unwinds out of the user's closure, once the reason is among the stack's errors.
pub(crate) struct Abandoned;

fn abandon() -> ! {
    std::panic::resume_unwind(Box::new(Abandoned))
}

impl<O> Instance<O> {
    pub(crate) fn new(id: ResourceId, outputs: Option<O>) -> Self {
        Self { id, outputs }
    }

    /// The module's id, which starts the id of everything in it.
    pub fn id(&self) -> &ResourceId {
        &self.id
    }

    /// The outputs, by value.
    pub fn into_outputs(self) -> O {
        self.outputs.unwrap_or_else(|| abandon())
    }
}

impl<O: fmt::Debug> fmt::Debug for Instance<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("kyku::Instance").field(&self.id.as_str()).field(&self.outputs).finish()
    }
}

impl<O> Deref for Instance<O> {
    type Target = O;

    fn deref(&self) -> &O {
        self.outputs.as_ref().unwrap_or_else(|| abandon())
    }
}

/// Runs the user's closure, which stops early if it reads an output of a module that failed.
pub(crate) fn until_abandoned(declare: impl FnOnce() -> Result<()>) -> Result<()> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(declare)) {
        Ok(outcome) => outcome,
        Err(reason) if reason.is::<Abandoned>() => Ok(()),
        Err(panic) => std::panic::resume_unwind(panic),
    }
}
