//! What portable sizes, regions and images stand for on one cloud.

use crate::suggest::closest;
use crate::{Error, Result, Value};

/// A table from portable values to a cloud's own, which pass through it.
///
/// ```
/// use kyku::provider::Catalog;
///
/// static SIZES: Catalog =
///     Catalog::new("instance_type", &[("small", "t3.small")], |size| size.contains('.'));
/// assert_eq!(SIZES.resolve("small")?, "t3.small");
/// assert_eq!(SIZES.resolve("m7g.large")?, "m7g.large");
/// assert!(SIZES.resolve("smal").is_err());
/// # Ok::<(), kyku::Error>(())
/// ```
#[derive(Debug)]
pub struct Catalog {
    field: &'static str,
    entries: &'static [(&'static str, &'static str)],
    is_native: fn(&str) -> bool,
}

impl Catalog {
    /// The table for the portable `field`, as `(portable, native)` pairs. `is_native` tells
    /// whether any other value has the shape of one of the cloud's own.
    pub const fn new(
        field: &'static str,
        entries: &'static [(&'static str, &'static str)],
        is_native: fn(&str) -> bool,
    ) -> Self {
        Self { field, entries, is_native }
    }

    /// The `(portable, native)` pairs.
    pub fn entries(&self) -> &'static [(&'static str, &'static str)] {
        self.entries
    }

    /// The cloud's own value for `declared`.
    pub fn resolve<'a>(&self, declared: &'a (impl AsRef<str> + ?Sized)) -> Result<&'a str> {
        let declared = declared.as_ref();
        let known = self.entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(declared));
        match known {
            Some((_, native)) => Ok(native),
            None if !declared.is_empty() && (self.is_native)(declared) => Ok(declared),
            None => Err(self.unknown(declared)),
        }
    }

    /// The same, [pinned](Value::pinned) under the field's name so that a newer table never
    /// replaces an object.
    pub fn pinned(&self, declared: &(impl AsRef<str> + ?Sized)) -> Result<Value> {
        Ok(Value::pinned(self.field, declared.as_ref(), self.resolve(declared)?))
    }

    fn unknown(&self, declared: &str) -> Error {
        let portable = || self.entries.iter().map(|(name, _)| *name);
        let help = match closest(declared, portable()) {
            Some(near) => format!("did you mean {near:?}?"),
            None => format!(
                "use one of {}, or the cloud's own name",
                portable().collect::<Vec<_>>().join(", ")
            ),
        };
        Error::new(format!("`{}`: {declared:?} is not known on this cloud", self.field)).help(help)
    }
}
