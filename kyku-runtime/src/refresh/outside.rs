//! Reading what is not ours: lookups, and other stacks' outputs.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::stream::{self, StreamExt};
use kyku::__private::{EnvName, Source};
use kyku::{Error, Result};

use super::{Depth, Refreshed};
use crate::attributes::merge;
use crate::cloud::Cloud;
use crate::context::Context;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;
use crate::data::Data;
use crate::eval::{Basis, Evaluator};
use crate::program::Node;
use crate::state::format::File;
use crate::state::store::{Location, project_dir};
use crate::state::{Record, State};

/// Makes every lookup whose query is known, and then those that their answers make known.
pub(super) async fn lookups(context: &Context<'_>, state: &State, refreshed: &mut Refreshed) {
    let program = context.program;
    loop {
        let known = &refreshed.observed.known;
        let is_there = |part| state.current(part).is_some() || known.lookups.contains_key(part);
        let mut ready = Vec::new();
        for node in program.nodes.iter().filter(|node| program.part(node).lookup) {
            let connection = || refreshed.connections.get(&program.owner(node).provider).cloned();
            if !known.lookups.contains_key(&node.address)
                && !known.failed_lookups.contains_key(&node.address)
                && node.needs.parts.iter().all(is_there)
                && let Some(cloud) = context.clouds.simulator_for(node.kind).or_else(connection)
                && let Ok(query) = Evaluator::new(program, state, known).body(node, Basis::New)
                && query.config.reveal().is_some()
            {
                ready.push((node, cloud, query.config));
            }
        }
        if ready.is_empty() {
            return;
        }
        let each = stream::iter(ready).map(async |(node, cloud, query)| {
            (node.address.clone(), look_up(context, &cloud, node, query).await)
        });
        let outcomes: Vec<_> = each.buffer_unordered(context.settings.parallelism).collect().await;
        let known = &mut refreshed.observed.known;
        for (address, outcome) in outcomes {
            match outcome {
                Ok(found) => {
                    known.lookups.insert(address, found);
                }
                Err(error) => {
                    known.failed_lookups.insert(address, error);
                }
            }
        }
    }
}

pub async fn look_up(
    context: &Context<'_>,
    cloud: &Cloud,
    node: &Node,
    query: Data,
) -> Result<Record> {
    let found = context
        .retry(cloud)
        .find(node.kind, &query.reveal_known())
        .await
        .map_err(|failed| failed.error)?;
    let object = found.ok_or_else(|| {
        Error::new(format!(
            "no {} matches {}",
            node.kind.name,
            query.without_secrets().reveal_known()
        ))
        .help("check the id or name, and that the credentials are for the account that has it")
    })?;
    let mut record = Record { id: object.id.clone(), config: query, ..Record::default() };
    merge(&mut record, node.kind, &object);
    Ok(record)
}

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
