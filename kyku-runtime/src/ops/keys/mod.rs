//! The commands that change who can open a state.
//!
//! Each makes the new key of every environment before it writes any, and each state is then
//! replaced whole. So a refusal changes nothing, and a kill leaves each state under one key or the other.

mod exposed;

use std::collections::BTreeMap;

pub use exposed::Exposed;
use kyku::__private::{EnvName, closest};
use kyku::{Error, Result};

use super::load::{existing, settled};
use super::locked::all_locked;
use super::{Loaded, Unlock, load, locked, owner};
use crate::context::Context;
use crate::crypto::meta::{KeyHolder, PASSPHRASE};
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;
use crate::errors::Outcome;
use crate::holders::Grantee;
use crate::state::State;

type Holders = BTreeMap<String, KeyHolder>;

/// Which environments a command is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    One,
    /// Each that has a state in the same place. One that is as asked already is passed over, so
    /// that a command which was cut short can be run again.
    All,
}

/// One environment, after a command has changed its holders.
pub struct Changed {
    pub environment: String,
    /// Whether it had no state before.
    pub is_new: bool,
    pub holders: Vec<String>,
    pub removed: Vec<String>,
    /// What those who were removed could read.
    pub exposed: Vec<Exposed>,
}

/// The holders of each environment.
pub async fn list(context: &Context<'_>, reach: Reach) -> Outcome<Vec<(String, Holders)>> {
    let mut listed = Vec::new();
    for environment in environments(context, reach).await? {
        let state = load(&environment, Unlock::Never).await?.state;
        listed.push((environment.env.to_string(), holders(&state)));
    }
    Ok(listed)
}

pub async fn add(
    context: &Context<'_>,
    reach: Reach,
    name: &str,
    grantee: &Grantee,
) -> Outcome<Vec<Changed>> {
    change(context, reach, async |context| {
        let listed = holders(&settled(context, Unlock::Never).await?.state);
        if reach == Reach::All && listed.get(name).is_some_and(|it| is_same(it, grantee)) {
            return Ok(None);
        }
        check_new(&listed, name, grantee)?;
        let mut loaded = owned(context, Unlock::ToRewrap).await?;
        let vault = match loaded.vault.take() {
            Some(mut vault) if vault.meta().keyring().is_some() => {
                context.keychain.grant(&mut vault, name, grantee).await?;
                vault
            }
            earlier => {
                let mut all = match &earlier {
                    Some(earlier) => grantees(context, earlier, &[])?,
                    // A first apply would have taken this passphrase too.
                    None => given_passphrase(context)?,
                };
                all.insert(name.to_owned(), grantee.clone());
                issue(context, &all).await?
            }
        };
        loaded.set_vault(vault);
        Ok(Some((loaded, Vec::new())))
    })
    .await
}

/// Takes holders out, and encrypts everything again under a data key that they never had.
pub async fn remove(
    context: &Context<'_>,
    reach: Reach,
    names: &[String],
) -> Outcome<Vec<Changed>> {
    let mut seen = Holders::new();
    for (_, mut holders) in list(context, reach).await? {
        seen.append(&mut holders);
    }
    if let Some(name) = names.iter().find(|name| !seen.contains_key(*name)) {
        return Err(no_such_holder(name, &seen).into());
    }
    change(context, reach, async |context| {
        let listed = holders(&existing(context, Unlock::Never).await?.state);
        let removed: Vec<_> = listed.keys().filter(|it| names.contains(it)).cloned().collect();
        if removed.is_empty() {
            return Ok(None);
        }
        if removed.len() == listed.len() {
            return Err(Error::new(
                "the last holder cannot be removed: nothing would open the state",
            )
            .help("add another first, with `keys add`"));
        }
        let mut loaded = owned(context, Unlock::ToRewrap).await?;
        let remaining = grantees(context, vault_of(&loaded)?, &removed)?;
        loaded.set_vault(issue(context, &remaining).await?);
        Ok(Some((loaded, removed)))
    })
    .await
}

/// Gives an environment that has no key one of its own, with the holders of the environment `from`.
pub async fn copy(context: &Context<'_>, from: EnvName) -> Outcome<Vec<Changed>> {
    let source = context.sibling(from)?;
    change(context, Reach::One, async |context| {
        if !holders(&settled(context, Unlock::Never).await?.state).is_empty() {
            return Err(Error::new(format!("the environment `{}` has a key already", context.env))
                .help("name the new one with `--env`; `keys add` gives this one more holders"));
        }
        // Only its key can show that nobody has written themselves into its list.
        let theirs = load(&source, Unlock::ToRewrap).await?;
        let vault = theirs.vault.as_ref().ok_or_else(|| {
            Error::new(format!("the environment `{}` has no key to take holders from", source.env))
                .help("`keys list --all-envs` shows those that have")
        })?;
        let all = grantees(context, vault, &[])?;
        let mut loaded = owned(context, Unlock::ToRewrap).await?;
        loaded.set_vault(issue(context, &all).await?);
        Ok(Some((loaded, Vec::new())))
    })
    .await
}

/// Encrypts everything again, under a new passphrase. With other holders the data key is new too,
/// as the old passphrase still gets the old one from git history.
pub async fn rekey(context: &Context<'_>, new: impl FnOnce() -> Result<Passphrase>) -> Outcome<()> {
    locked(context, async {
        let mut loaded = existing(context, Unlock::ToWrite).await?;
        if !holders(&loaded.state).contains_key(PASSPHRASE) {
            return Err(Error::new("this state has no passphrase to change")
                .help("`keys add passphrase` gives it one")
                .into());
        }
        let new = new()?;
        if let Some(weakness) = new.weakness() {
            context.warn(weakness);
        }
        let vault = if loaded.state.keyring().is_some() {
            owner::check(context, &loaded.state)?;
            let mut all = grantees(context, vault_of(&loaded)?, &[PASSPHRASE.to_owned()])?;
            all.insert(PASSPHRASE.to_owned(), Grantee::Passphrase(new));
            issue(context, &all).await?
        } else {
            Vault::create(&new)?
        };
        loaded.set_vault(vault);
        loaded.ledger(context).finish().await?;
        Ok(context.store.remove_backup().await?)
    })
    .await
}

/// Has `prepare` make each environment's new state and name the holders that it lost, then writes them.
async fn change<'a>(
    context: &Context<'a>,
    reach: Reach,
    prepare: impl AsyncFn(&Context<'a>) -> Result<Option<(Loaded, Vec<String>)>>,
) -> Outcome<Vec<Changed>> {
    let environments = environments(context, reach).await?;
    all_locked(context, &environments, async {
        let mut prepared = Vec::new();
        for environment in &environments {
            let ready = context.stop.unless_asked(prepare(environment)).await;
            let ready = ready.map_err(|error| match reach {
                Reach::One => error,
                Reach::All => error.context(format!("the environment `{}`", environment.env)),
            })?;
            prepared.extend(ready.map(|(loaded, removed)| (environment, loaded, removed)));
        }
        let mut changed = Vec::new();
        for (environment, mut loaded, removed) in prepared {
            let (is_new, has_leaver) = (loaded.is_new(), !removed.is_empty());
            changed.push(Changed {
                environment: environment.env.to_string(),
                is_new,
                holders: holders(&loaded.state).into_keys().collect(),
                exposed: if has_leaver { exposed::of(&loaded.state) } else { Vec::new() },
                removed,
            });
            loaded.ledger(environment).finish().await?;
            // It opens with the leaver's key.
            if has_leaver {
                environment.store.remove_backup().await?;
            }
        }
        Ok(changed)
    })
    .await
}

async fn environments<'a>(context: &Context<'a>, reach: Reach) -> Result<Vec<Context<'a>>> {
    if reach == Reach::One {
        return Ok(vec![context.sibling(context.env.clone())?]);
    }
    let names = context.store.environments().await?;
    if names.is_empty() {
        return Err(Error::new("no environment has a state here")
            .help("check `--state-dir`, or leave out `--all-envs`"));
    }
    names.iter().map(|name| context.sibling(EnvName::parse(name)?)).collect()
}

async fn owned(context: &Context<'_>, unlock: Unlock) -> Result<Loaded> {
    let loaded = settled(context, unlock).await?;
    owner::check_surely(context, &loaded.state)?;
    Ok(loaded)
}

/// A state with only a passphrase has that as its one holder.
fn holders(state: &State) -> Holders {
    match &state.encryption {
        Some(meta) if meta.has_check() => meta.keyring().map_or_else(
            || {
                let holder = KeyHolder { kind: PASSPHRASE.to_owned(), ..KeyHolder::default() };
                Holders::from([(PASSPHRASE.to_owned(), holder)])
            },
            |keyring| keyring.holders.clone(),
        ),
        _ => Holders::new(),
    }
}

fn is_same(holder: &KeyHolder, grantee: &Grantee) -> bool {
    match grantee {
        Grantee::Passphrase(_) => holder.kind == PASSPHRASE,
        Grantee::Key { kind, recipient } => holder.kind == *kind && holder.recipient == *recipient,
    }
}

fn check_new(listed: &Holders, name: &str, grantee: &Grantee) -> Result<()> {
    if let Some(taken) = listed.keys().find(|taken| taken.eq_ignore_ascii_case(name)) {
        let help = match taken.as_str() {
            PASSPHRASE => "`state rekey` changes the passphrase",
            _ => "choose another name. To change its key, add the new one, and then remove this",
        };
        return Err(Error::new(format!("there is a holder named `{taken}` already")).help(help));
    }
    // Removing one of two names would leave the key able to open the state.
    if let Some((other, _)) = listed.iter().find(|(_, holder)| is_same(holder, grantee)) {
        return Err(Error::new(format!("that key is a holder already, as `{other}`"))
            .help("give each holder a key of its own"));
    }
    Ok(())
}

fn no_such_holder(name: &str, listed: &Holders) -> Error {
    let help = match closest(name, listed.keys().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`keys list` shows the holders; check `--env` too".to_owned(),
    };
    Error::new(format!("there is no holder named `{name}`")).help(help)
}

fn vault_of(loaded: &Loaded) -> Result<&Vault> {
    loaded.vault.as_ref().ok_or_else(|| Error::new("the state has no key"))
}

pub(super) fn grantees(
    context: &Context<'_>,
    vault: &Vault,
    left_out: &[String],
) -> Result<BTreeMap<String, Grantee>> {
    context.keychain.grantees(vault, left_out, &|warning| context.warn(warning))
}

fn given_passphrase(context: &Context<'_>) -> Result<BTreeMap<String, Grantee>> {
    let given = context.given_passphrase()?.cloned();
    Ok(given.map(|it| (PASSPHRASE.to_owned(), Grantee::Passphrase(it))).into_iter().collect())
}

async fn issue(context: &Context<'_>, grantees: &BTreeMap<String, Grantee>) -> Result<Vault> {
    context.keychain.issue(&context.program.name, context.env.as_str(), grantees).await
}
