//! Fields that hold an index, and take a name too.
//!
//! Programs read such a field as a `u8`, so a name goes in a private field beside it.

use super::shapes::{Str, how};
use super::{Faults, Fit, Literal, Shape};

/// What such a field was given. It is also the field's shape.
pub struct IndexOrName {
    index: u8,
    name: Option<String>,
}

impl IndexOrName {
    /// The field's value, which is 0 if it was given a name, and that name.
    pub fn split(self) -> (u8, Option<String>) {
        (self.index, self.name)
    }

    /// Clouds write these names in lower case.
    fn named(text: &str) -> Self {
        match text.trim().parse() {
            Ok(index) => Self { index, name: None },
            Err(_) => Self { index: 0, name: Some(text.trim().to_lowercase()) },
        }
    }
}

impl Shape for IndexOrName {
    type Value = Self;
}

impl<P> Fit<IndexOrName, P, how::Direct> for u8 {
    fn fit(self, _: &mut Faults) -> IndexOrName {
        IndexOrName { index: self, name: None }
    }
}

impl<P> Fit<IndexOrName, P, how::Direct> for &u8 {
    fn fit(self, _: &mut Faults) -> IndexOrName {
        IndexOrName { index: *self, name: None }
    }
}

impl<P, const N: u32> Fit<IndexOrName, P, how::Written<how::Direct>> for Literal<N> {
    fn fit(self, _: &mut Faults) -> IndexOrName {
        IndexOrName::named(self.0)
    }
}

// With one impl for all that is `AsRef<str>`, rustc could not tell that a number is a `u8`.
macro_rules! texts_fit {
    ($($type:ty),*) => {$(
        impl<P> Fit<IndexOrName, P, how::Parsed> for $type {
            fn fit(self, faults: &mut Faults) -> IndexOrName {
                IndexOrName::named(&Fit::<Str, P, _>::fit(self, faults))
            }
        }
    )*};
}

texts_fit!(&str, &&str, String, &String);
