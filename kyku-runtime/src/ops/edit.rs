//! The commands that change state and no cloud.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::closest;
use kyku::{Error, ResourceId, Result};

use super::{Loaded, Unlock, load, locked, owner};
use crate::context::Context;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;
use crate::errors::Outcome;
use crate::state::State;
use crate::state::format::{self, File};

/// State that exists, and that no unfinished run has a claim on.
async fn settled(context: &Context<'_>, unlock: Unlock) -> Result<Loaded> {
    let loaded = load(context, unlock).await?;
    if loaded.has_journal {
        return Err(Error::new(format!(
            "an earlier run did not finish, and {} is pending",
            context.store.journal_name()
        ))
        .help("run `apply` or `refresh` first, which takes it into state"));
    }
    if loaded.text.is_none() {
        return Err(no_state(context));
    }
    Ok(loaded)
}

fn no_state(context: &Context<'_>) -> Error {
    Error::new(format!("there is no state at {}", context.store.state_name()))
        .help("check `--env` and `--state-dir`")
}

/// The resource `typed`, or those in the module of that id.
pub fn resources(state: &State, typed: &str) -> Result<BTreeSet<ResourceId>> {
    let id = ResourceId::parse(typed)?;
    let found: BTreeSet<_> =
        state.within(&id).map(|(key, _)| key.address.resource.clone()).collect();
    if found.is_empty() {
        let near = closest(typed, state.records.keys().map(|key| key.address.resource.as_str()));
        let help = near.map_or_else(
            || "`state list` shows what is".to_owned(),
            |near| format!("did you mean `{near}`?"),
        );
        return Err(Error::new(format!("`{typed}` is not in state")).help(help));
    }
    Ok(found)
}

/// Forgets resources, whose objects live on.
pub async fn remove(context: &Context<'_>, ids: &[String]) -> Outcome<BTreeSet<ResourceId>> {
    locked(context, async {
        let mut loaded = settled(context, Unlock::Never).await?;
        owner::check(context, &loaded.state)?;
        let mut removed = BTreeSet::new();
        for id in ids {
            removed.append(&mut resources(&loaded.state, id)?);
        }
        loaded.state.forget(&removed);
        loaded.ledger(context).finish().await?;
        Ok(removed)
    })
    .await
}

/// Gives a resource, or all in a module, another id. The next apply rewrites their tags.
pub async fn rename(
    context: &Context<'_>,
    from: &str,
    to: &str,
) -> Outcome<BTreeMap<ResourceId, ResourceId>> {
    locked(context, async {
        let mut loaded = settled(context, Unlock::ToRead).await?;
        owner::check(context, &loaded.state)?;
        let mut renames = BTreeMap::new();
        for old in resources(&loaded.state, from)? {
            let new = ResourceId::parse(&format!(
                "{to}{}",
                old.as_str().strip_prefix(from).unwrap_or_default()
            ))?;
            if loaded.state.has_resource(&new) {
                return Err(Error::new(format!("`{new}` is in state already"))
                    .help("choose another id, or forget that one with `state rm`")
                    .into());
            }
            renames.insert(old, new);
        }
        loaded.state.rename(&renames);
        loaded.state.move_generated(from, &ResourceId::parse(to)?, |_| false);
        loaded.ledger(context).finish().await?;
        Ok(renames)
    })
    .await
}

/// Makes the state this stack's, as after a change of its name, and returns whose it was. The prefix
/// stays, since the objects carry it. A pending journal stays too: only its owner could finish it.
pub async fn claim(context: &Context<'_>) -> Outcome<Option<String>> {
    locked(context, async {
        let text = context.store.read_state().await?.ok_or_else(|| no_state(context))?;
        let mut state = File::parse(&text)?.open(None)?;
        let earlier = state.stack.replace(context.program.name.clone());
        context.store.write_state(&format::render(&state, None)?).await?;
        Ok(earlier)
    })
    .await
}

/// Encrypts everything again, under a new passphrase and salt.
pub async fn rekey(context: &Context<'_>, new: impl FnOnce() -> Result<Passphrase>) -> Outcome<()> {
    locked(context, async {
        let mut loaded = settled(context, Unlock::ToWrite).await?;
        let new = new()?;
        if let Some(weakness) = new.weakness() {
            context.warn(weakness);
        }
        let vault = Vault::create(&new)?;
        let mut meta = vault.meta().clone();
        if let Some(earlier) = &loaded.state.encryption {
            meta.keep_unknown_fields(earlier);
        }
        (loaded.state.encryption, loaded.vault) = (Some(meta), Some(vault));
        loaded.ledger(context).finish().await?;
        Ok(context.store.remove_backup().await?)
    })
    .await
}

/// The state file as it is stored.
pub async fn pull(context: &Context<'_>) -> Outcome<String> {
    Ok(settled(context, Unlock::Never).await?.text.unwrap_or_default())
}

/// Stores a state file. One that holds other objects is overwritten only by `force`.
pub async fn push(context: &Context<'_>, text: String, force: bool) -> Outcome<()> {
    let new = File::parse(&text)
        .and_then(|file| file.open(None))
        .map_err(|error| error.context("cannot push the file"))?;
    if !new.environment.is_empty() && new.environment != context.program.env.as_str() {
        let error =
            Error::new(format!("the file belongs to the environment `{}`", new.environment));
        return Err(error.help(format!("push it with `--env {}`", new.environment)).into());
    }
    locked(context, async {
        if !context.store.read_journal().await?.is_empty() {
            settled(context, Unlock::Never).await?;
        }
        let old = context
            .store
            .read_state()
            .await?
            .filter(|_| !force)
            .map(|text| File::parse(&text)?.open(None))
            .transpose()?;
        let held: BTreeSet<_> =
            new.records.values().map(|record| (&record.kind, &record.id)).collect();
        if let Some((address, _)) = old
            .iter()
            .flat_map(|old| &old.records)
            .find(|(_, record)| !held.contains(&(&record.kind, &record.id)))
        {
            let message = format!(
                "{} holds `{address}`, whose object the pushed state does not",
                context.store.state_name()
            );
            return Err(Error::new(message)
                .help("check that the file is the newer one; `--force` overwrites all the same")
                .into());
        }
        Ok(context.store.write_state(&text).await?)
    })
    .await
}
