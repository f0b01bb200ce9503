//! The compile errors for an output or a secret that is used as text.
//!
//! rustc's own would advise `{:?}`, which prints a description and not the value.

use std::convert::Infallible;
use std::fmt::{self, Display};

use crate::{Output, Secret};

/// No value has this, so neither type can be displayed.
#[diagnostic::on_unimplemented(
    message = "an `Output` or a `Secret` is not text: its value is known only at apply",
    label = "use `interpolate!` in place of `format!`",
    note = "`interpolate!(\"https://{{host}}\")` joins text, outputs and secrets, and `.map(|value| ..)` computes with one"
)]
pub trait KnownNow {}

impl KnownNow for Infallible {}

macro_rules! not_text {
    ($($type:ident),*) => {$(
        #[doc(hidden)]
        impl<T: KnownNow> Display for $type<T> {
            fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
                Ok(())
            }
        }

        impl<T> $type<T> {
            #[doc(hidden)]
            #[allow(clippy::inherent_to_string_shadow_display, reason = "it can never be called")]
            pub fn to_string(&self) -> String
            where
                T: KnownNow,
            {
                String::new()
            }
        }
    )*};
}

not_text!(Output, Secret);
