//! Getting a state's key from whichever holder is at hand.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kyku::keys::Wrapping;
use kyku::{Error, Result};
use zeroize::Zeroizing;

use super::age::Identity;
use super::{AGE, Keychain, SSH, passphrase};
use crate::crypto::cipher::key_from;
use crate::crypto::damaged;
use crate::crypto::meta::{ALGORITHM, KeyHolder, Keyring, Meta, PASSPHRASE, require};
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;

/// How much a command needs the key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It goes on without, and asks for nothing.
    IfGiven,
    Required,
}

impl Keychain {
    /// The key of a state. `None` only under [`Need::IfGiven`].
    pub async fn unlock(
        &self,
        meta: &Meta,
        need: Need,
        warn: &dyn Fn(Error),
    ) -> Result<Option<Vault>> {
        let keyring = match (meta, need) {
            (Meta::Wrapped(keyring), _) => keyring,
            (Meta::Derived(_), Need::IfGiven) => {
                return self
                    .passphrase
                    .given(warn)?
                    .map(|it| with_passphrase(meta, it))
                    .transpose();
            }
            (Meta::Derived(_), Need::Required) => {
                return with_passphrase(meta, self.passphrase.required(false, warn)?).map(Some);
            }
        };
        require(&keyring.algorithm, ALGORITHM)?;
        let known = self.opened.borrow().iter().find_map(|it| Vault::with_key(keyring, it.clone()));
        if known.is_some() {
            return Ok(known);
        }
        let vault = self.try_each(keyring, need, warn).await?;
        self.opened.borrow_mut().extend(vault.iter().map(|vault| vault.key().clone()));
        Ok(vault)
    }

    /// What the command was given comes first, then what takes a request, and a prompt last.
    async fn try_each(
        &self,
        keyring: &Keyring,
        need: Need,
        warn: &dyn Fn(Error),
    ) -> Result<Option<Vault>> {
        let mut failures = Vec::new();
        if let Some(file) = &self.identity_file {
            match self.with_identity(keyring, file, need, warn) {
                Ok(Some(vault)) => return Ok(Some(vault)),
                Ok(None) => {}
                Err(error) => failures.push(error),
            }
        }
        let given = self.passphrase.given(warn);
        let has_none = matches!(given, Ok(None));
        match given.and_then(|given| given.map(|it| by_passphrase(keyring, it)).transpose()) {
            Ok(Some(vault)) => return Ok(Some(vault)),
            Ok(None) => {}
            Err(error) => failures.push(error),
        }
        let was_given_a_wrong_one = !failures.is_empty();
        for (name, holder) in &keyring.holders {
            match self.with_wrapper(keyring, name, holder).await {
                Ok(Some(vault)) => return Ok(Some(vault)),
                Ok(None) => {}
                Err(error) => failures.push(error),
            }
        }
        // Credentials that may read a cloud need not be let at its keys, as in a preview.
        if need == Need::IfGiven && !was_given_a_wrong_one {
            for failure in failures {
                warn(failure.context("secrets stay closed"));
            }
            return Ok(None);
        }
        let may_ask = need == Need::Required && has_none && self.can_ask();
        if may_ask && keyring.holders.contains_key(PASSPHRASE) {
            failures.into_iter().for_each(warn);
            return by_passphrase(keyring, self.passphrase.required(false, warn)?).map(Some);
        }
        Err(self.no_holder(keyring, &failures))
    }

    fn with_identity(
        &self,
        keyring: &Keyring,
        file: &Path,
        need: Need,
        warn: &dyn Fn(Error),
    ) -> Result<Option<Vault>> {
        let identity = match self.identity.get() {
            Some(identity) => identity,
            None => {
                let identity = Identity::read(file)?;
                self.identity.get_or_init(|| identity)
            }
        };
        let own = || {
            keyring.holders.iter().filter(|(_, holder)| {
                [AGE, SSH].contains(&holder.kind.as_str()) && identity.may_be(&holder.recipient)
            })
        };
        // Nobody is asked for the passphrase of a key that would open nothing.
        if own().next().is_some() && !identity.unlock(need == Need::Required && self.can_ask())? {
            let locked = Error::new(format!("{} has a passphrase of its own", file.display()))
                .help("set KYKU_IDENTITY_PASSPHRASE");
            if need == Need::Required {
                return Err(locked);
            }
            warn(locked.context("it is not used"));
            return Ok(None);
        }
        let mut failure = Error::new(format!("the key in {} is no holder's", file.display()))
            .help("ask a holder to run `keys add` with its public key");
        for (name, holder) in own() {
            let key =
                identity.unwrap(&wrapped_key(name, holder)?).ok_or_else(|| damaged_wrap(name));
            match key.and_then(|key| vault_of(keyring, name, &key)) {
                Ok(vault) => return Ok(Some(vault)),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    async fn with_wrapper(
        &self,
        keyring: &Keyring,
        name: &str,
        holder: &KeyHolder,
    ) -> Result<Option<Vault>> {
        let Some(wrapper) = self.wrapper(&holder.kind) else { return Ok(None) };
        let wrapping = Wrapping::new(&holder.recipient, &keyring.stack, &keyring.environment);
        let key = wrapper.unwrap(wrapping, &wrapped_key(name, holder)?).await;
        let key = key.map_err(|error| error.context(format!("the holder `{name}`")))?;
        key.map(|key| vault_of(keyring, name, &Zeroizing::new(key))).transpose()
    }

    fn no_holder(&self, keyring: &Keyring, failures: &[Error]) -> Error {
        let mut causes: Vec<_> = failures.iter().map(|it| it.message().to_owned()).collect();
        if causes.is_empty() {
            causes.push("this command needs the state's key, and has no holder's".to_owned());
        }
        for holder in keyring.holders.values().filter(|holder| !self.knows(&holder.kind)) {
            causes.push(format!("this stack cannot use a holder of the kind `{}`", holder.kind));
        }
        causes.dedup();
        let help = failures.iter().find_map(Error::next_step).unwrap_or(
            "set KYKU_IDENTITY to a private key's file, or KYKU_PASSPHRASE, or sign in to a holder's key service",
        );
        Error::new(format!("{}. The holders are {}", causes.join("; "), keyring.describe_holders()))
            .help(help)
    }
}

/// The key of a state of either format, by this passphrase and nothing else.
pub fn with_passphrase(meta: &Meta, passphrase: &Passphrase) -> Result<Vault> {
    match meta {
        Meta::Derived(derived) => Vault::unlock(derived, passphrase),
        Meta::Wrapped(keyring) => by_passphrase(keyring, passphrase),
    }
}

fn by_passphrase(keyring: &Keyring, given: &Passphrase) -> Result<Vault> {
    let holder = keyring.holders.get(PASSPHRASE).ok_or_else(|| {
        Error::new(format!("no passphrase opens this state, and {} gives one", given.source()))
            .help("leave it out, and use a holder's key")
    })?;
    let key = passphrase::unwrap(given, holder, &wrapped_key(PASSPHRASE, holder)?)?;
    vault_of(keyring, PASSPHRASE, key.as_ref())
}

fn wrapped_key(name: &str, holder: &KeyHolder) -> Result<Vec<u8>> {
    BASE64.decode(&holder.wrapped_key).map_err(|_| damaged_wrap(name))
}

fn damaged_wrap(name: &str) -> Error {
    damaged(format!("the wrapped key of the holder `{name}` is damaged"))
}

fn vault_of(keyring: &Keyring, name: &str, key: &[u8]) -> Result<Vault> {
    key_from(key).and_then(|key| Vault::with_key(keyring, key)).ok_or_else(|| {
        damaged(format!(
            "the holder `{name}` has a key that does not open this state: the file was merged across a change of key, or edited, or copied from another stack or environment"
        ))
    })
}
