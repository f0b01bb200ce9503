//! Values that are either portable or a cloud's own. A provider's
//! [`Catalog`](crate::provider::Catalog) resolves them.

use std::fmt;

use crate::{ToValue, Value};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(String);

        impl $name {
            /// The value as declared.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        super::from_text!($name, |text: &str| $name(text.to_owned()));

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Value {
                self.0.to_value()
            }
        }
    };
}

name! {
    /// A portable region such as `"eu-central"`, or the cloud's own name for one.
    Region
}

name! {
    /// A portable size such as `"small"`, or the cloud's own name for a machine type.
    Size
}

name! {
    /// A portable image such as `"ubuntu-24.04"`, or the cloud's own name or id for one.
    Image
}

impl Region {
    /// Stands in where no region was given. No catalog resolves it.
    pub(super) const NONE: &Region = &Region(String::new());
}
