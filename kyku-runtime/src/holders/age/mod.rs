//! Holders that are age or SSH keys. A wrapped key is an age file, which the `age` program opens too.
//!
//! No error of the `age` crate is shown: some quote their input, and in a debug build their texts
//! are read from the crate's sources, which need not be on the machine that runs the stack.
#![allow(deprecated, reason = "SSH and X25519 keys are the ones that teams have")]

mod identity;
mod key_file;

use std::path::Path;

use age::ssh::ParseRecipientKeyError;
pub(super) use identity::Identity;
use kyku::sensitive::is_private_key;
use kyku::{Error, Result};

use super::AGE;
use crate::crypto::cipher::Key;

enum Recipient {
    Classic(age::x25519::Recipient),
    PostQuantum(Box<age::pq::Recipient>),
    Ssh(Box<age::ssh::Recipient>),
}

/// The public key that `given` is, or that the file of that name holds.
pub(super) fn recipient(kind: &str, given: &str) -> Result<String> {
    let is_key = ["age1", "ssh-", "ecdsa-", "sk-"]
        .iter()
        .any(|start| given.trim_start().to_ascii_lowercase().starts_with(start));
    if is_key && !Path::new(given).exists() {
        return only_recipient(kind, given.as_bytes());
    }
    let bytes = key_file::read(Path::new(given))?;
    only_recipient(kind, &bytes).map_err(|error| error.context(format!("cannot use {given}")))
}

fn only_recipient(kind: &str, bytes: &[u8]) -> Result<String> {
    let lines = key_file::lines(bytes);
    let has_private_line = match &lines {
        Ok(lines) => lines.iter().any(|line| is_private_key(line)),
        Err(_) => bytes.starts_with(identity::ENCRYPTED_START),
    };
    if has_private_line {
        return Err(Error::new("that is a private key, and a holder is added by its public one")
            .help("give the `.pub` file of an SSH key, or what `age-keygen -y FILE` prints"));
    }
    let lines = lines?;
    let keys = lines.iter().map(|line| parse(line)).collect::<Result<Vec<_>>>()?;
    let [key] = keys.as_slice() else {
        return Err(Error::new(format!("it has {} public keys, and a holder has one", keys.len()))
            .help("give one key for each holder"));
    };
    match (key, kind == AGE) {
        (Recipient::Classic(key), true) => Ok(key.to_string()),
        (Recipient::PostQuantum(key), true) => Ok(key.to_string()),
        (Recipient::Ssh(key), false) => Ok(key.to_string()),
        (_, true) => Err(Error::new("that is an SSH key").help("give it with `--ssh`")),
        (_, false) => Err(Error::new("that is an age key").help("give it with `--age`")),
    }
}

fn parse(line: &str) -> Result<Recipient> {
    let words: Vec<_> = line.split_whitespace().take(2).collect();
    let first = words.first().copied().unwrap_or_default().to_ascii_lowercase();
    if let Ok(key) = first.parse() {
        return Ok(Recipient::Classic(key));
    }
    if let Ok(key) = first.parse() {
        return Ok(Recipient::PostQuantum(Box::new(key)));
    }
    // The parser takes a key to be cut short unless something follows it.
    match format!("{} .", words.join(" ")).parse() {
        Ok(key) => Ok(Recipient::Ssh(Box::new(key))),
        Err(error) => Err(unusable(&error)),
    }
}

fn unusable(error: &ParseRecipientKeyError) -> Error {
    match error {
        ParseRecipientKeyError::RsaModulusTooLarge | ParseRecipientKeyError::RsaModulusTooSmall => {
            Error::new("an RSA key must have 2,048 to 4,096 bits")
                .help("make another with `ssh-keygen -t ed25519`")
        }
        ParseRecipientKeyError::Unsupported(_) => {
            Error::new("of SSH keys, only Ed25519 and RSA ones in a file can decrypt")
                .help("make one with `ssh-keygen -t ed25519`")
        }
        _ => Error::new("that is not a public key, or not all of one")
            .help("give one line that starts with `age1`, `ssh-ed25519` or `ssh-rsa`"),
    }
}

pub(super) fn wrap(recipient: &str, key: &Key) -> Result<Vec<u8>> {
    let wrapped = match parse(recipient)? {
        Recipient::Classic(recipient) => age::encrypt(&recipient, key.as_ref()),
        Recipient::PostQuantum(recipient) => age::encrypt(&*recipient, key.as_ref()),
        Recipient::Ssh(recipient) => age::encrypt(&*recipient, key.as_ref()),
    };
    wrapped.map_err(|_| Error::new("age cannot encrypt to this key").help("make another key"))
}
