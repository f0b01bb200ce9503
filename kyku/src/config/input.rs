//! Checked native keys, as values that can be passed around.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use crate::{ToValue, Value};

/// Sends `value` as it is, where the cloud's description would refuse it at compile time: an enum
/// value that is newer than Kyku, as in `InstanceTenancy: raw("host-v2")`. `validate` warns of it.
pub fn raw(value: impl ToValue) -> Value {
    value.to_value()
}

macro_rules! checked_keys {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<R, P> {
            pub(super) keys: BTreeMap<String, Value>,
            pair: PhantomData<fn() -> (R, P)>,
        }

        impl<R, P> $name<R, P> {
            pub(super) fn new(keys: BTreeMap<String, Value>) -> Self {
                Self { keys, pair: PhantomData }
            }

            /// Sets one key without a macro. As with a quoted key, `validate` checks it and rustc does not.
            #[must_use]
            pub fn with(mut self, key: impl Into<String>, value: impl ToValue) -> Self {
                self.keys.insert(key.into(), value.to_value());
                self
            }
        }

        impl<R, P> Default for $name<R, P> {
            fn default() -> Self {
                Self::new(BTreeMap::new())
            }
        }

        impl<R, P> Clone for $name<R, P> {
            fn clone(&self) -> Self {
                Self::new(self.keys.clone())
            }
        }

        impl<R, P> From<&$name<R, P>> for $name<R, P> {
            fn from(config: &Self) -> Self {
                config.clone()
            }
        }

        // The values are left out: those that are secret by name are not yet marked.
        impl<R, P> fmt::Debug for $name<R, P> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.keys.keys()).finish()
            }
        }
    };
}

checked_keys! {
    /// Native keys for the resource `R` on the provider `P`, made by
    /// [`custom_config!`](crate::custom_config!). The default has none.
    ///
    /// A module that is generic over the cloud cannot write native keys, so it takes one of these.
    CustomConfig
}

checked_keys! {
    /// Native keys for the other objects of the resource `R` on the provider `P`, made by
    /// [`part_config!`](crate::part_config!). The default has none.
    PartConfig
}
