//! The commands that change state and no cloud.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::closest;
use kyku::{Error, ResourceId, Result};

use super::load::{existing, no_state};
use super::{Unlock, keys, locked, owner};
use crate::context::Context;
use crate::errors::Outcome;
use crate::holders::Need;
use crate::state::State;
use crate::state::format::{self, File};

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
        let mut loaded = existing(context, Unlock::Never).await?;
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
        let mut loaded = existing(context, Unlock::ToRead).await?;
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
        let file = File::parse(&text)?;
        let name = &context.program.name;
        // Under holders, each ciphertext is bound to the stack's name.
        let bound = file.key().filter(|key| key.keyring().is_some_and(|it| it.stack != *name));
        let old = match bound {
            Some(key) => context.unlock(key, Need::Required).await?,
            None => None,
        };
        let mut state = file.open(old.as_ref())?;
        let earlier = state.stack.replace(name.clone());
        let new = match &old {
            Some(old) => {
                let grantees = keys::grantees(context, old, &[])?;
                Some(context.keychain.issue(name, &state.environment, &grantees).await?)
            }
            None => None,
        };
        if let Some(new) = &new {
            state.set_key(new.meta());
        }
        context.store.write_state(&format::render(&state, new.as_ref())?).await?;
        Ok(earlier)
    })
    .await
}

/// The state file as it is stored.
pub async fn pull(context: &Context<'_>) -> Outcome<String> {
    Ok(existing(context, Unlock::Never).await?.text.unwrap_or_default())
}

/// Stores a state file. One that holds other objects or secrets is overwritten only by `force`.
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
            existing(context, Unlock::Never).await?;
        }
        let old = context
            .store
            .read_state()
            .await?
            .filter(|_| !force)
            .map(|text| File::parse(&text)?.open(None))
            .transpose()?;
        if let Some(loss) = old.and_then(|old| loss(&old, &new)) {
            return Err(Error::new(format!("{} {loss}", context.store.state_name()))
                .help("check that the file is the newer one; `--force` overwrites all the same")
                .into());
        }
        Ok(context.store.write_state(&text).await?)
    })
    .await
}

/// What putting `new` in place of `old` would lose, or give away.
fn loss(old: &State, new: &State) -> Option<String> {
    let held: BTreeSet<_> = new.records.values().map(|record| (&record.kind, &record.id)).collect();
    if let Some((key, _)) = old.records.iter().find(|(_, it)| !held.contains(&(&it.kind, &it.id))) {
        return Some(format!("holds `{key}`, whose object the pushed state does not"));
    }
    for (name, stored) in &old.stored {
        if new.stored.get(name).is_none_or(|pushed| pushed.updated_at < stored.updated_at) {
            return Some(format!(
                "holds the secret `{name}`, whose value the pushed state does not"
            ));
        }
    }
    // The pushed key may be one that a leaver has.
    let keyring = old.keyring()?;
    (new.keyring().map(|it| &it.check) != Some(&keyring.check))
        .then(|| "is under another key than the pushed state".to_owned())
}
