//! The commands for stored secrets. They change state, and no cloud.

use std::collections::BTreeSet;

use kyku::__private::{Expr, closest};
use kyku::{Error, Result};

use super::load::{existing, settled};
use super::{Unlock, load, locked, owner};
use crate::context::Context;
use crate::crypto::mask;
use crate::data::Missing;
use crate::errors::Outcome;
use crate::program::{Needs, Program};
use crate::state::{State, Stored};

/// A secret that is stored, or that the stack asks for.
pub struct Listed {
    pub name: String,
    /// `None` if it is not set.
    pub updated_at: Option<String>,
    pub users: Vec<String>,
}

pub async fn list(context: &Context<'_>) -> Outcome<Vec<Listed>> {
    let state = load(context, Unlock::Never).await?.state;
    let wanted = context.program.all_needs().flat_map(|needs| &needs.stored);
    let names: BTreeSet<_> = state.stored.keys().chain(wanted).collect();
    let each = names.into_iter().map(|name| Listed {
        name: name.clone(),
        updated_at: state.stored.get(name).map(|stored| stored.updated_at.clone()),
        users: users(context.program, name),
    });
    Ok(each.collect())
}

/// Returns whether that changed it.
pub async fn set(context: &Context<'_>, name: &str, value: &str) -> Outcome<bool> {
    Stored::check_name(name)?;
    if value.is_empty() {
        return Err(Error::new(format!("the value for `{name}` is empty, and nothing was stored"))
            .help("type it at the prompt, or pipe it in")
            .into());
    }
    mask::remember_strong(value);
    locked(context, async {
        let mut loaded = settled(context, Unlock::ToWrite).await?;
        owner::check_surely(context, &loaded.state)?;
        let stored = loaded.state.stored.entry(name.to_owned()).or_default();
        // A new serial would show as a change in every plan that has no key.
        if stored.value.clear().is_some_and(|earlier| earlier == value) {
            return Ok(false);
        }
        stored.set(value)?;
        loaded.ledger(context).finish().await?;
        Ok(true)
    })
    .await
}

pub async fn get(context: &Context<'_>, name: &str) -> Outcome<String> {
    let state = load(context, Unlock::ToRead).await?.state;
    owner::check(context, &state)?;
    let value = find(&state, name)?.value.clear().ok_or_else(|| Missing::Passphrase.error())?;
    Ok(Expr::text_of(value))
}

/// One that the stack uses goes only by `force`, since nothing can be applied without it.
pub async fn remove(context: &Context<'_>, name: &str, force: bool) -> Outcome<()> {
    locked(context, async {
        let mut loaded = existing(context, Unlock::Never).await?;
        owner::check_surely(context, &loaded.state)?;
        find(&loaded.state, name)?;
        let users = users(context.program, name);
        if !users.is_empty() && !force {
            return Err(Error::new(format!("the secret `{name}` is used by {}", users.join(", ")))
                .help("take it out of the stack first; `--force` removes it all the same")
                .into());
        }
        loaded.state.stored.remove(name);
        Ok(loaded.ledger(context).finish().await?)
    })
    .await
}

/// The resources, providers and outputs that are declared with the secret.
pub fn users(program: &Program, name: &str) -> Vec<String> {
    let uses = |needs: &Needs| needs.stored.iter().any(|used| used == name);
    let mut users = Vec::new();
    for node in program.nodes.iter().filter(|node| uses(&node.needs)) {
        users.push(node.address.resource.to_string());
    }
    users.sort();
    users.dedup();
    for (key, _) in program.settings_needs.iter().filter(|(_, needs)| uses(needs)) {
        users.push(format!("the provider `{key}`"));
    }
    for (output, _) in program.output_needs.iter().filter(|(_, needs)| uses(needs)) {
        users.push(format!("the output {output:?}"));
    }
    users
}

fn find<'a>(state: &'a State, name: &str) -> Result<&'a Stored> {
    Stored::check_name(name)?;
    state.stored.get(name).ok_or_else(|| {
        let help = match closest(name, state.stored.keys().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`secret list` shows those that are; check `--env` too".to_owned(),
        };
        let environment = &state.environment;
        Error::new(format!("the secret `{name}` is not stored in the environment `{environment}`"))
            .help(help)
    })
}
