//! Reading other stacks' outputs.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::{EnvName, Source};
use kyku::{Error, Result};

use super::Depth;
use crate::context::Context;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;
use crate::data::Data;
use crate::state::format::File;
use crate::state::store::{Location, project_dir};

pub(super) async fn other_stacks(
    context: &Context<'_>,
    depth: Depth,
) -> BTreeMap<Source, Result<BTreeMap<String, Data>>> {
    let sources: BTreeSet<_> =
        context.program.all_needs().flat_map(|needs| &needs.sources).collect();
    let mut outputs = BTreeMap::new();
    for source in sources {
        let read = outputs_of(context, source, depth).await;
        outputs.insert(
            source.clone(),
            read.map_err(|error| {
                error.context(format!("cannot read the stack in {}", source.state_dir))
            }),
        );
    }
    outputs
}

async fn outputs_of(
    context: &Context<'_>,
    source: &Source,
    depth: Depth,
) -> Result<BTreeMap<String, Data>> {
    let (location, env) =
        (Location::parse(&source.state_dir, &project_dir())?, EnvName::parse(&source.env)?);
    // A rehearsal reads the other stack's rehearsal, where there is one.
    let is_rehearsed = context.settings.sandbox && matches!(location, Location::Directory(_));
    let mut text = if is_rehearsed { location.open(&env, true)?.read_state().await? } else { None };
    if text.is_none() {
        text = location.open(&env, false)?.read_state().await?;
    }
    let text = text.ok_or_else(|| {
        Error::new(format!("it has no state for the environment `{env}`"))
            .help("apply it first, or name another environment with `.env(..)`")
    })?;
    let file = File::parse(&text)?;
    let Some(key) = file.key().filter(|_| file.has_secret_outputs()) else {
        return file.outputs(None);
    };
    // Without the right passphrase its secrets stay closed, which matters only if one is used.
    let vault = match &source.passphrase_variable {
        Some(variable) => Passphrase::from_env(variable)?
            .map(|passphrase| Vault::unlock(key, &passphrase))
            .transpose()?,
        None if depth == Depth::Look => {
            context.given_passphrase()?.and_then(|passphrase| Vault::unlock(key, passphrase).ok())
        }
        None => Vault::unlock(key, context.passphrase(false)?).ok(),
    };
    let mut outputs = file.outputs(vault.as_ref())?;
    outputs.values_mut().for_each(Data::close_foreign);
    Ok(outputs)
}
