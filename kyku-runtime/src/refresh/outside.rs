//! Reading what is not ours: lookups, and other stacks' outputs.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::{EnvName, Source};
use kyku::{Error, Result};

use super::{Depth, Survey};
use crate::cloud::{Cloud, absorb};
use crate::context::Context;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::vault::Vault;
use crate::data::Data;
use crate::eval::{Choice, World};
use crate::program::Node;
use crate::state::format::File;
use crate::state::store::{Location, project_dir};
use crate::state::{Pins, Record, State};

/// Makes every lookup whose query is known, and then those that their answers make known.
pub(super) async fn lookups(
    context: &Context<'_>,
    state: &State,
    survey: &mut Survey,
) -> Result<()> {
    let program = context.program;
    loop {
        let world = World::new(program, state, &survey.known);
        let open = program.nodes.iter().filter(|node| {
            program.part(node).lookup && !survey.known.lookups.contains_key(&node.address)
        });
        let ready = open.filter_map(|node| {
            let cloud = context
                .clouds
                .simulator_for(node.kind)
                .or_else(|| survey.connections.get(&program.owner(node).provider).cloned())?;
            let is_there =
                |part| state.records.contains_key(part) || survey.known.lookups.contains_key(part);
            let query = world.body(node, &Pins::new(), Choice::planned(false)).ok()?.config;
            (node.needs.parts.iter().all(is_there) && query.reveal().is_some())
                .then_some((node, cloud, query))
        });
        let found = stream::iter(ready).map(async |(node, cloud, query)| {
            let record = look_up(context, &cloud, node, query)
                .await
                .map_err(|error| program.blame(&node.address, error))?;
            Ok::<_, Error>((node.address.clone(), record))
        });
        let found: Vec<_> =
            found.buffer_unordered(context.settings.parallelism).try_collect().await?;
        if found.is_empty() {
            return Ok(());
        }
        survey.known.lookups.extend(found);
    }
}

pub async fn look_up(
    context: &Context<'_>,
    cloud: &Cloud,
    node: &Node,
    query: Data,
) -> Result<Record> {
    let found = context
        .patience(cloud)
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
    absorb(&mut record, node.kind, &object);
    Ok(record)
}

pub(super) async fn other_stacks(
    context: &Context<'_>,
    depth: Depth,
) -> Result<BTreeMap<Source, BTreeMap<String, Data>>> {
    let sources: BTreeSet<_> =
        context.program.all_needs().flat_map(|needs| &needs.sources).collect();
    let mut outputs = BTreeMap::new();
    for source in sources {
        let read = outputs_of(context, source, depth).await;
        outputs.insert(
            source.clone(),
            read.map_err(|error| {
                error.context(format!("cannot read the stack in {}", source.state_dir))
            })?,
        );
    }
    Ok(outputs)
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
