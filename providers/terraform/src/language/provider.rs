//! A generated provider, with its settings.

use kyku::__private::ResourceInfo;
use kyku::__private::field::Faults;
use kyku::provider::{ApiError, Kind, Pair};
use kyku::{Resource, Supports, Value};

use super::arguments::Arguments;
use super::body::Source;
use crate::plugin::Binary;
use crate::schema::Origin;

/// Makes a provider from its settings, for `stack.provider(..)`.
///
/// ```text
/// let server = stack.provider(kyku_terraform::configure!(PostgresqlProvider {
///     host: &database.host,
///     password: Secret::from_env("ADMIN_PASSWORD"),
///     clientcert: { cert: "client.pem", key: "client.key" },
/// }));
/// ```
///
/// The braces are written and checked as those of a resource are. No setting is required here, as
/// the provider may read it from a variable of its own.
#[macro_export]
macro_rules! configure {
    ($($provider:tt)*) => {
        $crate::__private::unscoped! { $($provider)* }
    };
}

/// Implements `Provider` for a struct around a [`Configured`].
#[doc(hidden)]
#[macro_export]
macro_rules! __provider {
    ($provider:ident, $name:literal, [$(($type:ty, $kind:path, $blocks:path)),*]) => {
        const _: () = {
            use ::std::boxed::Box;
            use ::std::sync::Arc;
            use ::std::vec::Vec;

            use $crate::__private::interface::plugin::Plugin;
            use $crate::__private::interface::{Api, ApiResult, Connect, Kind, Pair, Provider};

            #[$crate::__private::interface::async_trait]
            impl Provider for self::$provider {
                fn name(&self) -> &'static str {
                    $name
                }

                fn kinds(&self) -> Vec<&'static Kind> {
                    ::std::vec![$(&$kind),*]
                }

                fn pairs(&self) -> Vec<Pair> {
                    ::std::vec![$($crate::__private::pair::<Self, $type>(&$kind, $blocks)),*]
                }

                fn settings(&self) -> $crate::__private::Value {
                    self.0.settings.clone()
                }

                fn settings_faults(&self) -> &[$crate::__private::Error] {
                    &self.0.faults
                }

                fn plugin(&self) -> ::core::option::Option<&dyn Plugin> {
                    ::core::option::Option::Some(&self.0.binary)
                }

                async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
                    ::core::result::Result::Err($crate::__private::no_api($name))
                }
            }
        };
    };
}

pub struct Configured {
    pub settings: Value,
    pub faults: Faults,
    pub binary: Binary,
}

impl Configured {
    pub fn new(origin: &'static Origin, arguments: Arguments) -> Self {
        let mut faults = Faults::new();
        let settings = arguments.into_body(origin.settings, Source::Settings, &mut faults);
        Self { settings, faults, binary: Binary::new(origin) }
    }
}

pub fn pair<P: Supports<R>, R: Resource>(
    kind: &'static Kind,
    blocks: &'static [ResourceInfo],
) -> Pair {
    Pair { blocks, ..Pair::offered::<P, R>(kind) }
}

pub fn no_api(name: &str) -> ApiError {
    ApiError::fatal(format!("`{name}` is reached through its binary, and has no API to connect to"))
}
