//! Finding the types that a declaration's braces are checked against.
//!
//! Method lookup tries [`Probe`], then [`InGenericCode`], then [`Unsupported`], and takes the first
//! whose bounds hold. So each situation gets its own message, or none where another error is due.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Deref;

use super::typed::{Any, Owned};
use super::{CustomConfig, PartConfig};
use crate::{Scope, Supports, Value};

/// A `CustomConfig` type whose keys rustc can see. `ConfigType` does not imply it, on purpose.
pub trait Checked {
    /// The type of `custom_config`.
    type Main;
    /// The type of `part_config`.
    type Parts;
}

/// The `CustomConfig` type of the resource `R` on the provider `P`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a provider's `custom_config` type",
    note = "name one such as `HetznerVmCustomConfig`; `cargo run -- schema` prints each pair's"
)]
pub trait AliasOf<R, P>: Checked {}

crate::__owner!(
    ConcreteProvider,
    "native keys cannot be written in code that is generic over the provider: take a `CustomConfig<R, P>` or `PartConfig<R, P>` as an input, and pass that"
);
crate::__owner!(SeveralParts, "this resource has no part to configure: use `custom_config`");

/// The `part_config` of a pair with no slots.
pub type NoParts = Owned<dyn SeveralParts>;

/// The pair of a declaration.
pub struct Probe<R, P>(InGenericCode<R, P>);

/// A pair whose provider is a type parameter.
pub struct InGenericCode<R, P>(PhantomData<(R, P)>);

/// A pair that is not offered, which the declaration itself reports.
pub struct Unsupported;

/// The pair of `R` and the scope's provider.
pub fn probe<R, P>(_scope: &Scope<P>) -> Probe<R, P> {
    Probe(InGenericCode(PhantomData))
}

/// The pair that the type `A` belongs to.
pub fn probe_alias<A: AliasOf<R, P>, R, P>() -> AliasProbe<A, R, P> {
    AliasProbe(Probe(InGenericCode(PhantomData)), PhantomData)
}

/// A pair that is named by its `CustomConfig` type.
pub struct AliasProbe<A, R, P>(Probe<R, P>, PhantomData<A>);

macro_rules! checks {
    ([$($generics:tt)*] $type:ty, $main:ty, $parts:ty) => {
        impl<$($generics)*> $type {
            /// Has rustc check `custom_config`. The closure never runs.
            pub fn main(&self, _check: impl Fn(&$main)) {}

            /// Has rustc check `part_config`. The closure never runs.
            pub fn parts(&self, _check: impl Fn(&$parts)) {}
        }
    };
}

checks!([A: Checked, R, P] AliasProbe<A, R, P>, A::Main, A::Parts);
checks!([R, P: Supports<R, CustomConfig = C>, C: Checked] Probe<R, P>, C::Main, C::Parts);
checks!(
    [R, P: Supports<R>] InGenericCode<R, P>,
    Owned<dyn ConcreteProvider>,
    Owned<dyn ConcreteProvider>
);
checks!([] Unsupported, Any, Any);

impl<R, P> Probe<R, P> {
    /// The checked keys, as a value.
    pub fn custom_config(&self, keys: BTreeMap<String, Value>) -> CustomConfig<R, P> {
        CustomConfig::new(keys)
    }

    /// The checked slots, as a value.
    pub fn part_config(&self, slots: BTreeMap<String, Value>) -> PartConfig<R, P> {
        PartConfig::new(slots)
    }
}

impl<A, R, P> Deref for AliasProbe<A, R, P> {
    type Target = Probe<R, P>;

    fn deref(&self) -> &Probe<R, P> {
        &self.0
    }
}

impl<R, P> Deref for Probe<R, P> {
    type Target = InGenericCode<R, P>;

    fn deref(&self) -> &InGenericCode<R, P> {
        &self.0
    }
}

impl<R, P> Deref for InGenericCode<R, P> {
    type Target = Unsupported;

    fn deref(&self) -> &Unsupported {
        &Unsupported
    }
}
