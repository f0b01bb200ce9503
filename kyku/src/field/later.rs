//! Fields that hold plain text, and take an output too.
//!
//! Programs read such a field as a `String`, so an output goes in a private field beside it.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::shapes::{Str, how};
use super::{Faults, Fit, Literal, Shape};
use crate::{Output, Text, ToValue, Value};

/// What such a field was given. It is also the field's shape.
pub struct StrOrOutput {
    text: String,
    later: Later,
}

/// The output that a field was given in place of plain text, if it was.
#[derive(Clone, Debug, Default)]
pub struct Later(Option<Value>);

// The structs that hold it are promised to be both. A `Value` is neither only on account of its
// functions, which are pure.
impl UnwindSafe for Later {}
impl RefUnwindSafe for Later {}

impl Later {
    pub(crate) fn get(&self) -> Option<&Value> {
        self.0.as_ref()
    }
}

impl StrOrOutput {
    /// The value of a required field, which is empty if it is an output, and that output.
    pub fn split(self) -> (String, Later) {
        (self.text, self.later)
    }

    /// The same for an optional field, which is then `None`.
    pub fn split_optional(given: Option<Self>) -> (Option<String>, Later) {
        match given {
            Some(Self { text, later: Later(None) }) => (Some(text), Later(None)),
            Some(Self { later, .. }) => (None, later),
            None => (None, Later(None)),
        }
    }
}

impl Shape for StrOrOutput {
    type Value = Self;
}

impl<P, V: AsRef<str>> Fit<StrOrOutput, P, how::Direct> for V {
    fn fit(self, faults: &mut Faults) -> StrOrOutput {
        StrOrOutput { text: Fit::<Str, P, _>::fit(self, faults), later: Later(None) }
    }
}

impl<P, const N: u32> Fit<StrOrOutput, P, how::Written<how::Direct>> for Literal<N> {
    fn fit(self, _: &mut Faults) -> StrOrOutput {
        StrOrOutput { text: self.0.to_owned(), later: Later(None) }
    }
}

macro_rules! outputs_fit {
    ($($type:ty),*) => {$(
        impl<P> Fit<StrOrOutput, P, how::OnProvider> for $type {
            fn fit(self, faults: &mut Faults) -> StrOrOutput {
                match self.to_value() {
                    Value::String(text) => Fit::<StrOrOutput, P, how::Direct>::fit(text, faults),
                    output => StrOrOutput { text: String::new(), later: Later(Some(output)) },
                }
            }
        }
    )*};
}

outputs_fit!(Output<String>, &Output<String>, Text, &Text);
