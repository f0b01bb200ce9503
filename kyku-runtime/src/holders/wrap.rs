//! Giving a data key to holders.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::__private::closest;
use kyku::keys::Wrapping;
use kyku::{Error, Result};

use super::{AGE, Keychain, SSH, age, passphrase, with_passphrase};
use crate::crypto::meta::{KeyHolder, Meta, PASSPHRASE};
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;

const MAX_NAME_CHARS: usize = 64;

/// All that it takes to wrap a key for one holder.
#[derive(Clone)]
pub enum Grantee {
    Passphrase(Passphrase),
    Key { kind: String, recipient: String },
}

/// The error does not quote the name, which may be a key in the wrong place.
pub fn check_name(name: &str) -> Result<()> {
    let is_legal = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= MAX_NAME_CHARS
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@+".contains(c));
    if is_legal {
        return Ok(());
    }
    Err(Error::new("that cannot be a holder's name")
        .help("use up to 64 letters, digits and `-_.@+`, such as `laptop` or `ci`"))
}

impl Keychain {
    /// The holder that `--KIND GIVEN` names.
    pub fn grantee(&self, kind: &str, given: &str) -> Result<Grantee> {
        let recipient = match kind {
            AGE | SSH => age::recipient(kind, given)?,
            _ => self.wrapper(kind).ok_or_else(|| self.unknown(kind))?.recipient(given)?,
        };
        Ok(Grantee::Key { kind: kind.to_owned(), recipient })
    }

    /// The holders of `vault`, less those `left_out`, each ready to get another key.
    pub fn grantees(
        &self,
        vault: &Vault,
        left_out: &[String],
        warn: &dyn Fn(Error),
    ) -> Result<BTreeMap<String, Grantee>> {
        let mut grantees = BTreeMap::new();
        let Some(keyring) = vault.meta().keyring() else {
            grantees.insert(PASSPHRASE.to_owned(), self.same_passphrase(vault.meta(), warn)?);
            return Ok(grantees);
        };
        for (name, holder) in keyring.holders.iter().filter(|(name, _)| !left_out.contains(name)) {
            vault.check_holder(name, holder)?;
            let grantee = match holder.kind.as_str() {
                PASSPHRASE => self.same_passphrase(vault.meta(), warn)?,
                kind => Grantee::Key { kind: kind.to_owned(), recipient: holder.recipient.clone() },
            };
            grantees.insert(name.clone(), grantee);
        }
        Ok(grantees)
    }

    /// A passphrase has no public half, so it must be at hand. It is tried first, as a mistyped one
    /// would take its place.
    fn same_passphrase(&self, meta: &Meta, warn: &dyn Fn(Error)) -> Result<Grantee> {
        if self.passphrase.given(warn)?.is_none() && !self.can_ask() {
            return Err(Error::new(
                "this makes a new data key, and the holder `passphrase` can get it only from someone who has the passphrase",
            )
            .help("set KYKU_PASSPHRASE or give --passphrase-file; or drop that holder, by naming `passphrase` to `keys remove`"));
        }
        let passphrase = self.passphrase.required(false, warn)?;
        with_passphrase(meta, passphrase)?;
        Ok(Grantee::Passphrase(passphrase.clone()))
    }

    /// A new data key, which only these holders have.
    pub async fn issue(
        &self,
        stack: &str,
        environment: &str,
        grantees: &BTreeMap<String, Grantee>,
    ) -> Result<Vault> {
        let mut vault = Vault::generate(stack, environment)?;
        for (name, grantee) in grantees {
            self.grant(&mut vault, name, grantee).await?;
        }
        Ok(vault)
    }

    /// Gives the vault's key to one more holder.
    pub async fn grant(&self, vault: &mut Vault, name: &str, grantee: &Grantee) -> Result<()> {
        let holder = match grantee {
            Grantee::Passphrase(text) => passphrase::wrap(text, vault.key()),
            Grantee::Key { kind, recipient } => self.wrap(vault, kind, recipient).await,
        };
        let holder = holder.map_err(|error| {
            error.context(format!("cannot wrap the key for the holder `{name}`"))
        })?;
        vault.add_holder(name, holder)
    }

    async fn wrap(&self, vault: &Vault, kind: &str, recipient: &str) -> Result<KeyHolder> {
        let wrapped = match (kind, self.wrapper(kind), vault.meta().keyring()) {
            (AGE | SSH, _, _) => age::wrap(recipient, vault.key())?,
            (_, Some(wrapper), Some(keyring)) => {
                let wrapping = Wrapping::new(recipient, &keyring.stack, &keyring.environment);
                wrapper.wrap(wrapping, vault.key().as_ref()).await?
            }
            _ => return Err(self.unknown(kind)),
        };
        Ok(KeyHolder {
            kind: kind.to_owned(),
            recipient: recipient.to_owned(),
            wrapped_key: BASE64.encode(wrapped),
            ..KeyHolder::default()
        })
    }

    pub(super) fn knows(&self, kind: &str) -> bool {
        [PASSPHRASE, AGE, SSH].contains(&kind) || self.wrapper(kind).is_some()
    }

    fn unknown(&self, kind: &str) -> Error {
        let kinds = [AGE, SSH].into_iter().chain(self.wrappers.iter().map(|it| it.kind()));
        let help = match closest(kind, kinds) {
            Some(near) => format!("did you mean `--{near}`?"),
            None => "register it with `stack.key_wrapper(..)`. A provider's crate may have it behind a feature, and then registers it by itself".to_owned(),
        };
        Error::new(format!("this stack has no kind of holder named `{kind}`")).help(help)
    }
}
