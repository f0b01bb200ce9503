//! Hiding known secrets inside text that Kyku did not write: a cloud's error, a panic.
//!
//! Any secret is hidden in such text. A value that the user declared plain is another matter: a
//! user name that is kept in a secret may well be a word of an image's name. Only a *strong* secret
//! is hidden there, one that cannot turn up by chance.
//!
//! The list belongs to the threads of one run, so that a panic hook can reach it, and two runs in
//! one process learn nothing of each other's.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use kyku::Json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use crate::data::{ENCRYPTED, REDACTED, UNKNOWN};

/// Shorter text turns up by chance so often that hiding it would give it away.
pub const SHORTEST: usize = 4;
/// The same, for a line or an encoding of a secret, and for deciding that a whole value is one.
pub const SHORTEST_PIECE: usize = 8;
/// A key, a token or a generated password is at least this long, and a word seldom is.
const SHORTEST_STRONG: usize = 16;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Default)]
struct Known {
    secrets: HashSet<String>,
    strong: HashSet<String>,
    /// Built when first needed, since most runs print no foreign text.
    matcher: Option<AhoCorasick>,
    /// Whether state holds secrets that this run cannot read.
    is_incomplete: bool,
}

thread_local! {
    static KNOWN: RefCell<Mask> = RefCell::default();
}

/// One run's list of secrets.
#[derive(Clone, Default)]
pub struct Mask(Arc<Mutex<Known>>);

impl Mask {
    pub fn of_this_thread() -> Self {
        KNOWN.with_borrow(Clone::clone)
    }

    pub fn share_with_this_thread(&self) {
        KNOWN.set(self.clone());
    }
}

fn with_known<T>(work: impl FnOnce(&mut Known) -> T) -> T {
    KNOWN.with_borrow(|mask| work(&mut mask.0.lock().unwrap_or_else(PoisonError::into_inner)))
}

pub fn note_incomplete() {
    with_known(|known| known.is_incomplete = true);
}

/// Whether a cloud may repeat a secret of this stack that the mask would let through.
pub fn is_incomplete() -> bool {
    with_known(|known| known.is_incomplete)
}

pub fn remember_text(secret: &str) {
    with_known(|known| {
        if secret.len() >= SHORTEST && !known.secrets.contains(secret) {
            known.secrets.insert(secret.to_owned());
            known.matcher = None;
        }
    });
}

/// Remembers a credential, a generated secret or the value of a secret's variable.
pub fn remember_strong(secret: &str) {
    remember_text(secret);
    if secret.len() >= SHORTEST_STRONG {
        with_known(|known| known.strong.insert(secret.to_owned()));
    }
}

pub fn remember(secret: &Json) {
    match secret {
        Json::String(text) => remember_text(text),
        Json::Number(number) => remember_text(&number.to_string()),
        Json::Array(items) => items.iter().for_each(remember),
        Json::Object(entries) => entries.values().for_each(remember),
        Json::Null | Json::Bool(_) => {}
    }
}

/// `text`, with every known secret replaced, in any of its usual encodings.
pub fn mask(text: &str) -> String {
    mask_sparing(text, &[])
}

/// The same, but for what is shown anyway as a piece of one of the `plain` texts.
pub fn mask_sparing(text: &str, plain: &[&str]) -> String {
    with_known(|known| replace(known, text, plain))
}

fn replace(known: &mut Known, text: &str, plain: &[&str]) -> String {
    if known.secrets.is_empty() {
        return text.to_owned();
    }
    if known.matcher.is_none() {
        let spellings: HashSet<_> =
            known.secrets.iter().flat_map(|secret| spellings(secret)).collect();
        known.matcher =
            AhoCorasick::builder().match_kind(MatchKind::Standard).build(spellings).ok();
    }
    let Some(matcher) = &known.matcher else {
        return ENCRYPTED.to_owned();
    };
    // Matches may overlap, and replacing one of them alone would leave the rest of the other.
    let mut hidden = vec![false; text.len()];
    for found in matcher.find_overlapping_iter(text) {
        let piece = text.get(found.range());
        let is_spared = piece.is_some_and(|piece| plain.iter().any(|it| it.contains(piece)));
        if !is_spared && let Some(bytes) = hidden.get_mut(found.range()) {
            bytes.fill(true);
        }
    }
    let mut masked = String::with_capacity(text.len());
    let mut was_hidden = false;
    for (offset, character) in text.char_indices() {
        let is_hidden = hidden.get(offset) == Some(&true);
        if !is_hidden {
            masked.push(character);
        } else if !was_hidden {
            masked.push_str(ENCRYPTED);
        }
        was_hidden = is_hidden;
    }
    masked
}

/// The same for whole secrets only, and not for their lines, which may be the plain part of a template.
pub fn mask_whole(text: &str) -> String {
    let mut secrets: Vec<_> =
        with_known(|known| known.secrets.iter().filter(|it| text.contains(*it)).cloned().collect());
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, ENCRYPTED))
}

/// A plain value, with every strong secret replaced.
pub fn mask_strong(text: &str) -> String {
    if holds_strong(text) { mask(text) } else { text.to_owned() }
}

pub fn holds_strong(text: &str) -> bool {
    text.len() >= SHORTEST_STRONG
        && with_known(|known| known.strong.iter().any(|secret| text.contains(secret)))
}

/// The whole secret, in each of its usual encodings.
pub fn encodings(secret: &str) -> Vec<String> {
    let unquote = |quoted: String| {
        quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().to_owned()
    };
    let json = unquote(Json::from(secret).to_string());
    let encoded = utf8_percent_encode(secret, RESERVED).to_string();
    vec![
        secret.to_owned(),
        unquote(format!("{secret:?}")),
        unquote(Json::from(json.as_str()).to_string()),
        json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"),
        json,
        encoded.replace("%20", "+"),
        encoded,
        secret
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;"),
        STANDARD_NO_PAD.encode(secret),
    ]
}

fn spellings(secret: &str) -> Vec<String> {
    let mut whole = encodings(secret);
    let mut pieces: Vec<String> = secret.lines().map(|line| line.trim().to_owned()).collect();
    // Inside longer base64, a secret has three spellings, by where it starts.
    for skip in 0..3 {
        let rest = secret.as_bytes().get(skip..).unwrap_or_default();
        let groups = rest.get(..rest.len() / 3 * 3).unwrap_or_default();
        pieces.extend([STANDARD_NO_PAD.encode(groups), URL_SAFE_NO_PAD.encode(groups)]);
    }
    // A provider may have encoded it before the engine saw it, and a cloud may echo it decoded.
    let decoded = STANDARD_NO_PAD.decode(secret.trim_end_matches('=')).ok();
    pieces.extend(decoded.and_then(|bytes| String::from_utf8(bytes).ok()));
    whole.extend(pieces.into_iter().filter(|piece| piece.len() >= SHORTEST_PIECE));
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_secret_in_every_usual_spelling() {
        let secret = "mask \"me\" & co/1\nsecond line of it";
        remember_text(secret);
        let url = utf8_percent_encode(secret, RESERVED).to_string();
        for echo in
            [secret.to_owned(), url, STANDARD_NO_PAD.encode(secret), "second line of it".to_owned()]
        {
            assert_eq!(mask(&format!("bad value {echo}!")), "bad value [encrypted]!");
        }
        assert_eq!(mask(&Json::from(secret).to_string()), "\"[encrypted]\"");
        for before in ["", "a", "ab"] {
            let masked = mask(&STANDARD_NO_PAD.encode(format!("{before}{secret}tail")));
            assert!(masked.contains(ENCRYPTED) && masked.len() < ENCRYPTED.len() + 14, "{masked}");
        }
    }

    #[test]
    fn a_word_is_hidden_in_a_clouds_text_and_not_in_a_plain_value() {
        remember_text("mariadb");
        remember_strong("a token that is long enough");
        assert_eq!(mask("no user mariadb"), "no user [encrypted]");
        assert_eq!(mask_sparing("mariadb:10", &["mariadb:11"]), "mariadb:10");
        assert_eq!(mask_strong("mariadb:11"), "mariadb:11");
        assert_eq!(mask_strong("(a token that is long enough)"), "([encrypted])");
    }

    #[test]
    fn hides_all_of_two_secrets_that_overlap() {
        remember_text("overlap-left-mid");
        remember_text("mid-overlap-right");
        assert_eq!(mask("(overlap-left-mid-overlap-right)"), "([encrypted])");
    }
}
