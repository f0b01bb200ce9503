//! The ownership mark, in the three forms that clouds can carry.

use super::naming::{short_hash, slug};
use crate::id::Address;

/// Says which stack, part and create an object belongs to.
///
/// Each value is at most 63 of `a-z0-9-`, with a letter first and no `-` last, which every cloud takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// The stack's prefix.
    pub stack: String,
    /// The part's address, made to fit.
    pub id: String,
    /// The create's token: 32 hexadecimal digits.
    pub token: String,
}

impl Mark {
    /// The key of [`stack`](Self::stack), which lists filter by.
    pub const STACK: &'static str = "kyku-stack";
    /// The key of [`id`](Self::id).
    pub const ID: &'static str = "kyku-id";
    /// The key of [`token`](Self::token).
    pub const TOKEN: &'static str = "kyku-op";

    #[doc(hidden)]
    pub fn new(stack: &str, address: &Address, token: &str) -> Self {
        Self { stack: stack.to_owned(), id: Self::id_of(address), token: token.to_owned() }
    }

    /// A slug for people to read, and a hash so that `web/vm-0` and `web-vm-0` differ.
    #[doc(hidden)]
    pub fn id_of(address: &Address) -> String {
        let exact = address.to_string();
        format!("{}-{}", slug(&exact, '-', 40), short_hash(&exact, 10))
    }

    /// Whether a tag's key, or a bare tag, is part of a mark.
    pub fn is_reserved(tag: &str) -> bool {
        let key = tag.split_once(':').map_or(tag, |(key, _)| key);
        [Self::STACK, Self::ID, Self::TOKEN].contains(&key)
    }

    /// The mark as keys and values.
    pub fn labels(&self) -> [(&'static str, &str); 3] {
        [(Self::STACK, &self.stack), (Self::ID, &self.id), (Self::TOKEN, &self.token)]
    }

    /// Finds the mark among keys and values.
    pub fn from_labels<K: AsRef<str>, V: AsRef<str>>(
        labels: impl IntoIterator<Item = (K, V)>,
    ) -> Option<Self> {
        let (mut stack, mut id, mut token) = (None, None, None);
        for (key, value) in labels {
            let slot = match key.as_ref() {
                Self::STACK => &mut stack,
                Self::ID => &mut id,
                Self::TOKEN => &mut token,
                _ => continue,
            };
            *slot = Some(value.as_ref().to_owned());
        }
        Some(Self { stack: stack?, id: id.unwrap_or_default(), token: token.unwrap_or_default() })
    }

    /// The mark as bare tags, `key:value`.
    pub fn tags(&self) -> [String; 3] {
        self.labels().map(|(key, value)| format!("{key}:{value}"))
    }

    /// Finds the mark among bare tags.
    pub fn from_tags<'a>(tags: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        Self::from_labels(tags.into_iter().filter_map(|tag| tag.split_once(':')))
    }

    /// The user's description with the mark after it, which adds up to 101 characters.
    pub fn describe(&self, description: &str) -> String {
        let gap = if description.is_empty() { "" } else { " " };
        format!("{description}{gap}[kyku:{}:{}:{}]", self.stack, self.id, self.token)
    }

    /// Splits a description into the user's text and the mark.
    pub fn from_description(description: &str) -> (&str, Option<Self>) {
        let split = || {
            let (text, mark) = description.strip_suffix(']')?.rsplit_once("[kyku:")?;
            let mark = Self::from_labels(
                [Self::STACK, Self::ID, Self::TOKEN].into_iter().zip(mark.split(':')),
            )?;
            Some((text.strip_suffix(' ').unwrap_or(text), Some(mark)))
        };
        split().unwrap_or((description, None))
    }

    /// The token in the layout of a UUID.
    pub fn uuid(&self) -> String {
        let mut uuid = String::new();
        for (position, digit) in self.token.chars().enumerate() {
            if matches!(position, 8 | 12 | 16 | 20) {
                uuid.push('-');
            }
            uuid.push(digit);
        }
        uuid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(address: &str) -> Mark {
        Mark::new("a3f27b1d", &Address::parse(address).unwrap(), "b0123456789abcdef0123456789abcde")
    }

    #[test]
    fn every_form_reads_back() {
        let mark = mark("web/vm-0#disk");
        assert_eq!(Mark::from_labels(mark.labels()), Some(mark.clone()));
        assert_eq!(Mark::from_tags(mark.tags().iter().map(String::as_str)), Some(mark.clone()));
        for text in ["", "prod [eu] ", "a [kyku:b]"] {
            assert_eq!(Mark::from_description(&mark.describe(text)), (text, Some(mark.clone())));
        }
        assert_eq!(Mark::from_description("no mark [here]"), ("no mark [here]", None));
        assert_eq!(mark.uuid(), "b0123456-789a-bcde-f012-3456789abcde");
    }

    #[test]
    fn ids_fit_every_cloud_and_stay_apart() {
        assert_ne!(mark("web/vm-0").id, mark("web-vm-0").id);
        let legal = regex_lite::Regex::new("^[a-z][a-z0-9-]{0,61}[a-z0-9]$").unwrap();
        for id in ["0", "Ünï/cödé", "_", &"x".repeat(255)] {
            assert!(legal.is_match(&mark(id).id), "{id}");
            assert!(mark(id).describe("x").len() <= 102);
        }
    }
}
