//! The names and the contents that make a plain value a secret.

use std::collections::BTreeMap;
use std::ffi::OsString;

use crate::data::Data;
use crate::{Error, Result};

const ENDINGS: [&str; 9] = [
    "password",
    "secret",
    "token",
    "credential",
    "credentials",
    "key",
    "private",
    "certificate",
    "connectionstring",
];
/// These end everyday words too (`bypass`, `compass`), so they count only as a word of their own.
const LAST_WORDS: [&str; 2] = ["pass", "pwd"];
/// These count before a number too, as in `PASSWORD_1`. A `key` or a `token` there seldom is secret.
const NUMBERED_ENDINGS: [&str; 4] = ["password", "passwd", "passphrase", "secret"];
/// Beside one of these, a `key` is a tag's or a selector's.
pub(crate) const BESIDE_PLAIN_KEY: [&str; 4] = ["value", "values", "operator", "effect"];
/// In upper case. The last two start a key file that has a passphrase.
const PRIVATE_KEY_MARKS: [&str; 6] = [
    "PRIVATE KEY-----",
    "PUTTY-USER-KEY-FILE-",
    "AGE-SECRET-KEY-",
    "AGE-PLUGIN-",
    "AGE ENCRYPTED FILE-----",
    "AGE-ENCRYPTION.ORG/V1",
];

/// Whether the entry `name` of an object is sensitive, given what stands beside it.
pub fn is_sensitive_entry(
    name: &str,
    entries: &BTreeMap<String, Data>,
    by_name: fn(&str) -> bool,
) -> bool {
    let beside = |wanted: &'static str| {
        entries.iter().filter(move |(other, _)| other.eq_ignore_ascii_case(wanted))
    };
    if name.eq_ignore_ascii_case("key") {
        return !BESIDE_PLAIN_KEY.iter().any(|other| beside(other).next().is_some());
    }
    if name.eq_ignore_ascii_case("value") {
        let mut labels =
            beside("name").chain(beside("key")).filter_map(|(_, label)| label.clear()?.as_str());
        return labels.any(by_name);
    }
    by_name(name)
}

/// Whether it holds a PEM private key, or a URL with a password.
pub fn has_sensitive_content(text: &str) -> bool {
    (text.contains("-----BEGIN") && text.contains("PRIVATE KEY")) || has_url_password(text)
}

fn has_url_password(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let authority =
            rest.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or_default();
        let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        login.is_some_and(|(_, password)| !password.is_empty())
    })
}

pub fn is_private_key(text: &str) -> bool {
    let has = |mark: &&str| {
        text.as_bytes().windows(mark.len()).any(|it| it.eq_ignore_ascii_case(mark.as_bytes()))
    };
    PRIVATE_KEY_MARKS.iter().any(has)
}

/// Refuses a private key that was given to a command about keys. Cargo prints the arguments that
/// it runs a program with, and a parser the one that it stumbles on, so this comes before both.
pub fn check_arguments(arguments: &[OsString]) -> Result<()> {
    let texts: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let is_about_keys = texts
        .iter()
        .any(|text| ["keys", "secret"].contains(&&**text) || text.starts_with("--identity"));
    if is_about_keys && texts.iter().any(|text| is_private_key(text)) {
        return Err(Error::new("an argument is a private key, which no command takes that way")
            .help("`keys add` takes a public key, `--identity` a file, and `secret set` reads stdin. Remove the key from your shell's history"));
    }
    Ok(())
}

pub(crate) fn simplified(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether a value is a secret for being given under this name.
pub fn is_sensitive_name(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '_' | '-' | '.'));
    let simple = simplified(stem);
    let has_ending = if stem.len() == name.len() {
        ends_sensitively(&simple)
    } else {
        has_sensitive_ending(name)
    };
    has_ending
        || NUMBERED_ENDINGS.iter().any(|ending| simple.ends_with(ending))
        || LAST_WORDS.iter().any(|word| ends_with_word(stem, word))
}

/// Whether `word` is the last one of a name in snake, kebab or camel case.
fn ends_with_word(name: &str, word: &str) -> bool {
    let Some((before, last)) = name.split_at_checked(name.len().saturating_sub(word.len())) else {
        return false;
    };
    let starts_a_word = match before.chars().next_back() {
        Some(letter) if letter.is_alphabetic() => {
            letter.is_lowercase() && last.starts_with(char::is_uppercase)
        }
        _ => true,
    };
    starts_a_word && last.eq_ignore_ascii_case(word)
}

/// The names that every format has encrypted.
pub fn has_sensitive_ending(name: &str) -> bool {
    ends_sensitively(&simplified(name))
}

/// `name` is [`simplified`].
fn ends_sensitively(name: &str) -> bool {
    let public = name.contains("publickey") && !name.ends_with("password");
    name.contains("secretkey") || (ENDINGS.iter().any(|ending| name.ends_with(ending)) && !public)
}

/// Whether the text is a public key, which no name makes a secret.
pub fn is_public_key(text: &str) -> bool {
    let starts = [
        "ssh-ed25519 ",
        "ssh-rsa ",
        "ecdsa-sha2-",
        "sk-ssh-",
        "sk-ecdsa-",
        "-----BEGIN PUBLIC KEY-----",
    ];
    starts.iter().any(|start| text.starts_with(start))
}
