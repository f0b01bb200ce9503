//! Fields that take one of a few words.

use crate::suggest::closest;
use crate::{Error, Result};

/// An enum made by [`choice!`](crate::choice).
pub trait Choice: Copy + 'static {
    /// Each word, with its variant.
    const WORDS: &'static [(&'static str, Self)];
    /// What stands in for a word that was refused.
    const FIRST: Self;

    /// The variant for a word that was computed, in any letter case.
    fn read(text: &str) -> Result<Self> {
        let known = Self::WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        known.map(|(_, variant)| *variant).ok_or_else(|| {
            let words = || Self::WORDS.iter().map(|(word, _)| *word);
            let help = match closest(text, words()) {
                Some(near) => format!("did you mean {near:?}?"),
                None => format!("use one of {}", words().collect::<Vec<_>>().join(", ")),
            };
            Error::new(format!("{text:?} is not one of its choices")).help(help)
        })
    }
}

/// A choice that has a word of this [`spelling`].
pub trait Spelled<const SPELLING: u32> {}

/// FNV-1a, which `infra!` computes too.
pub const fn spelling(word: &str) -> u32 {
    let (mut hash, mut rest) = (0x811c_9dc5_u32, word.as_bytes());
    while let [byte, tail @ ..] = rest {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        rest = tail;
    }
    hash
}

/// Defines an enum for a field that takes one of a few words.
///
/// In [`infra!`](crate::infra), a string literal for such a field is checked by rustc, and a
/// computed string by `validate`. List the words in the field's `takes`, for the compile error.
///
/// ```
/// kyku::choice! {
///     /// How much to log.
///     pub enum Level {
///         /// Errors only.
///         Quiet = "quiet",
///         /// Everything.
///         Loud = "loud",
///     }
/// }
///
/// #[derive(kyku::Resource)]
/// #[resource(module)]
/// pub struct Logging {
///     #[resource(default = "quiet", takes = r#""quiet" or "loud""#)]
///     pub level: Level,
/// }
///
/// assert_eq!(Level::Loud.as_str(), "loud");
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_attribute:meta])* $variant:ident = $word:literal),+ $(,)?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $($(#[$variant_attribute])* $variant,)+
        }

        impl $name {
            /// The word for it.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl $crate::__private::field::Choice for $name {
            const WORDS: &'static [(&'static str, Self)] = &[$(($word, Self::$variant)),+];
            const FIRST: Self = [$(Self::$variant),+][0];
        }

        $(impl $crate::__private::field::Spelled<{ $crate::__private::field::spelling($word) }>
            for $name {})+

        impl ::core::convert::From<&$name> for $name {
            fn from(choice: &$name) -> Self {
                *choice
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: D,
            ) -> ::core::result::Result<Self, D::Error> {
                let word: ::std::string::String =
                    $crate::__private::serde::Deserialize::deserialize(deserializer)?;
                <Self as $crate::__private::field::Choice>::read(&word)
                    .map_err($crate::__private::serde::de::Error::custom)
            }
        }

        impl $crate::ToValue for $name {
            fn to_value(&self) -> $crate::Value {
                $crate::ToValue::to_value(self.as_str())
            }
        }
    };
}
