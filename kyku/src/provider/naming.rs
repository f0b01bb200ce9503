//! Default names: an id, made legal for a cloud.

use sha2::{Digest, Sha256};

use crate::value::expr::DefaultName;

const HASH_CHARS: usize = 6;

/// A cloud's rules for one sort of name. A default name is always lower-case letters, digits and
/// the separator, with a letter first and no separator last.
#[derive(Clone, Copy, Debug)]
pub struct Naming {
    min: usize,
    max: usize,
    separator: char,
    always_random: bool,
    reserved: Option<&'static str>,
}

impl Naming {
    /// Names of at most `max` characters, which must be 16 or more, with `-` between words.
    pub const fn up_to(max: usize) -> Self {
        Self { min: 1, max, separator: '-', always_random: false, reserved: None }
    }

    /// Shorter default names are padded.
    pub const fn at_least(mut self, min: usize) -> Self {
        self.min = min;
        self
    }

    /// Words are joined by this character.
    pub const fn separator(mut self, separator: char) -> Self {
        self.separator = separator;
        self
    }

    /// Default names always end in a random suffix.
    pub const fn random_suffix(mut self) -> Self {
        self.always_random = true;
        self
    }

    /// The cloud keeps names that start with this for itself. A default name is made to avoid
    /// them, and one of the user's is an error.
    pub const fn never_starting(mut self, prefix: &'static str) -> Self {
        self.reserved = Some(prefix);
        self
    }

    /// The reserved prefix that `name` starts with, if it does.
    pub(super) fn reserved_in(&self, name: &str) -> Option<&'static str> {
        self.reserved.filter(|prefix| name.to_lowercase().starts_with(prefix))
    }

    pub(super) fn default_name(&self, words: &str) -> DefaultName {
        let usual = self.spelt(words);
        let avoiding =
            |name: String, other: fn(DefaultName) -> String| match self.reserved_in(&name) {
                Some(_) => other(self.spelt(&format!("k-{words}"))),
                None => name,
            };
        DefaultName {
            plain: avoiding(usual.plain, |it| it.plain),
            stem: avoiding(usual.stem, |it| it.stem),
            ..usual
        }
    }

    fn spelt(&self, words: &str) -> DefaultName {
        let room = self.max.saturating_sub(DefaultName::SUFFIX_CHARS + 1);
        DefaultName {
            plain: self.fit(words, self.max),
            stem: format!("{}{}", self.fit(words, room), self.separator),
            always_random: self.always_random,
        }
    }

    /// The words as a name of at most `max` characters. If any had to go, a hash stands for them.
    pub(super) fn fit(&self, words: &str, max: usize) -> String {
        let whole = slug(words, self.separator, usize::MAX);
        if (self.min..=max).contains(&whole.len()) && words.is_ascii() {
            return whole;
        }
        let start = slug(words, self.separator, max.saturating_sub(HASH_CHARS + 1));
        format!("{start}{}{}", self.separator, short_hash(words, HASH_CHARS))
    }

    pub(super) fn join(&self, name: &str, suffix: &str) -> String {
        let mut joined = format!("{name}{}{}", self.separator, self.fit(suffix, self.max));
        if self.reserved_in(&joined).is_some() {
            joined = format!("k{}{joined}", self.separator);
        }
        if joined.len() <= self.max { joined } else { self.fit(&joined, self.max) }
    }
}

pub(super) fn slug(text: &str, separator: char, max: usize) -> String {
    let mut slug = String::with_capacity(text.len());
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() {
            slug.push(separator);
        }
        slug.push_str(word);
    }
    slug.make_ascii_lowercase();
    if !slug.starts_with(|c: char| c.is_ascii_lowercase()) {
        slug.insert(0, 'k');
    }
    slug.truncate(max.max(1));
    slug.truncate(slug.trim_end_matches(separator).len());
    slug
}

pub(super) fn short_hash(text: &str, chars: usize) -> String {
    let digits = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).take(chars).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_names_are_legal_and_keep_environments_apart() {
        let naming = Naming::up_to(20).at_least(6);
        assert_eq!(naming.default_name("web/VM_0").plain, "web-vm-0");
        assert_eq!(naming.separator('_').default_name("1st/role").plain, "k1st_role");
        assert_eq!(naming.default_name("a").plain.len(), 8);
        let [dev, prod] = ["dev", "prod"]
            .map(|env| naming.default_name(&format!("a-very-long-resource-id-{env}")));
        assert_ne!(dev.plain, prod.plain);
        assert!(dev.plain.len() <= 20 && dev.stem.len() + DefaultName::SUFFIX_CHARS <= 20);
    }
}
