//! Wrapping and unlocking, with a passphrase and a kind of holder that stands for a key service.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kyku::keys::Wrapping;
use kyku::provider::async_trait;
use kyku::{Error, Result};

use super::*;
use crate::crypto::meta::{Keyring, Meta, PASSPHRASE};
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;

/// It gives a key back to the one who is signed in.
struct Service {
    user: &'static str,
}

#[async_trait]
impl KeyWrapper for Service {
    fn kind(&self) -> &'static str {
        "service"
    }

    fn recipient(&self, given: &str) -> Result<String> {
        Ok(given.to_owned())
    }

    async fn wrap(&self, _: Wrapping<'_>, key: &[u8]) -> Result<Vec<u8>> {
        Ok(key.iter().rev().copied().collect())
    }

    async fn unwrap(&self, wrapping: Wrapping<'_>, wrapped: &[u8]) -> Result<Option<Vec<u8>>> {
        match self.user {
            "" => Ok(None),
            user if user == wrapping.recipient => Ok(Some(wrapped.iter().rev().copied().collect())),
            _ => Err(Error::new("denied")),
        }
    }
}

fn passphrase(text: &str) -> Passphrase {
    Passphrase::new(format!("{text}, and more words"), "the test").unwrap()
}

fn keychain(user: &'static str, text: Option<&str>) -> Keychain {
    let sources = Sources { fixed: text.map(passphrase), ..Sources::default() };
    Keychain::new(sources, vec![Arc::new(Service { user })])
}

fn run<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}

/// Held by `ci`, `laptop` and the passphrase `right`.
static KEYRING: LazyLock<Keyring> = LazyLock::new(|| {
    let keychain = keychain("", None);
    let key = |name: &str| (name.to_owned(), keychain.grantee("service", name).unwrap());
    let right = (PASSPHRASE.to_owned(), Grantee::Passphrase(passphrase("right")));
    let grantees = BTreeMap::from([key("ci"), key("laptop"), right]);
    run(keychain.issue("shop", "prod", &grantees)).unwrap().meta().keyring().unwrap().clone()
});

fn unlock(keychain: &Keychain, keyring: &Keyring, need: Need) -> Result<Option<Vault>> {
    run(keychain.unlock(&Meta::Wrapped(keyring.clone()), need, &|_| {}))
}

#[test]
fn any_one_holder_opens_and_a_plan_fails_only_for_a_wrong_key_that_it_was_given() {
    for (user, text, need, expected) in [
        ("laptop", None, Need::Required, Ok(true)),
        ("", Some("right"), Need::Required, Ok(true)),
        ("laptop", Some("wrong"), Need::Required, Ok(true)),
        ("", None, Need::IfGiven, Ok(false)),
        ("stranger", None, Need::IfGiven, Ok(false)),
        ("", Some("wrong"), Need::IfGiven, Err("wrong passphrase")),
        ("stranger", Some("wrong"), Need::Required, Err("the holder `ci`: denied")),
    ] {
        match (unlock(&keychain(user, text), &KEYRING, need), expected) {
            (Ok(vault), Ok(opens)) => assert_eq!(vault.is_some(), opens, "{user} {text:?}"),
            (Err(error), Err(cause)) => {
                let message = error.message();
                assert!(message.contains(cause), "{message}");
                assert!(message.ends_with("`ci` (service), `laptop` (service), `passphrase`"));
            }
            (outcome, _) => panic!("{user} {text:?}: {:?}", outcome.err()),
        }
    }
}

#[test]
fn a_ciphertext_opens_in_no_other_stack_or_environment_even_under_its_own_key() {
    let vault = unlock(&keychain("ci", None), &KEYRING, Need::Required).unwrap().unwrap();
    let sealed = vault.seal("db", "/password", &"value".into()).unwrap();
    assert_eq!(vault.open("db", "/password", &sealed).unwrap(), "value");
    for (stack, environment) in [("shop", "dev"), ("blog", "prod")] {
        let moved =
            Keyring { stack: stack.into(), environment: environment.into(), ..KEYRING.clone() };
        assert!(Vault::with_key(&moved, vault.key().clone()).is_none());
    }
}

#[test]
fn no_key_is_wrapped_for_a_holder_that_was_written_in_or_redirected() {
    let keychain = keychain("ci", Some("right"));
    let (mut added, mut redirected) = (KEYRING.clone(), KEYRING.clone());
    added.holders.insert("guest".to_owned(), KEYRING.holders["laptop"].clone());
    redirected.holders.get_mut("laptop").unwrap().recipient = "guest".to_owned();
    for (keyring, name) in [(added, "guest"), (redirected, "laptop")] {
        let vault = unlock(&keychain, &keyring, Need::Required).unwrap().unwrap();
        let error = keychain.grantees(&vault, &[], &|_| {}).err().unwrap();
        assert!(error.message().starts_with(&format!("the holder `{name}` was not added")));
        let rest = keychain.grantees(&vault, &[name.to_owned()], &|_| {}).unwrap();
        assert!(rest.contains_key("ci") && !rest.contains_key(name));
    }
}

#[test]
fn a_mistyped_passphrase_does_not_take_the_place_of_the_right_one() {
    let keychain = keychain("ci", Some("wrong"));
    let vault = unlock(&keychain, &KEYRING, Need::Required).unwrap().unwrap();
    let error = keychain.grantees(&vault, &[], &|_| {}).err().unwrap();
    assert!(error.message().starts_with("wrong passphrase"));
}
