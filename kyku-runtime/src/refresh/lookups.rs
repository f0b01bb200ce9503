//! Answering lookups and data sources.

use std::rc::Rc;

use futures_util::stream::{self, StreamExt};
use kyku::provider::plugin::{Session, Shape};
use kyku::provider::{Health, Object};
use kyku::{Error, Result};

use super::{Refreshed, plugin};
use crate::attributes::merge;
use crate::clock::Backoff;
use crate::cloud::{Cloud, Retry};
use crate::context::Context;
use crate::data::Data;
use crate::eval::{Basis, Evaluator};
use crate::log;
use crate::observed::Observed;
use crate::program::Node;
use crate::state::{Record, State};

/// Who answers a lookup.
enum Answerer {
    Cloud(Rc<Cloud>),
    /// A provider that judges its own changes, or with none the sandbox.
    Plugin(Option<Rc<dyn Session>>, &'static dyn Shape),
    /// Nobody can, for want of a secret.
    Nobody(&'static dyn Shape),
}

/// Makes every lookup whose query is known, and then those that their answers make known.
pub(super) async fn all_that_are_known(
    context: &Context<'_>,
    state: &State,
    refreshed: &mut Refreshed,
) {
    let program = context.program;
    // A query can change between rounds, and one that is no pure function would do so for ever.
    for _ in 0..=program.nodes.len() {
        let known = &refreshed.observed.known;
        let is_there = |part| state.current(part).is_some() || known.lookups.contains_key(part);
        let mut ready = Vec::new();
        for node in program.nodes.iter().filter(|node| program.part(node).lookup) {
            if !known.failed_lookups.contains_key(&node.address)
                && !known.pending_lookups.contains(&node.address)
                && node.needs.parts.iter().all(is_there)
                && let Ok(query) = Evaluator::new(program, state, known).body(node, Basis::New)
                // What its query is made from may have been refreshed since it was answered.
                && known.lookups.get(&node.address).is_none_or(|found| found.config != query.config)
                && let Some(answerer) = answerer(context, state, refreshed, node, &query.config)
            {
                ready.push((node, answerer, query.config));
            }
        }
        if ready.is_empty() {
            return;
        }
        let each = stream::iter(ready).map(async |(node, answerer, query)| {
            let outcome = match answerer {
                Answerer::Cloud(cloud) => {
                    let found =
                        log::about(&node.address, find(context.retry(&cloud), node, &query)).await;
                    found.map(|object| {
                        let is_pending = awaited(node, &object).is_some();
                        ((!is_pending).then(|| record_of(node, query, &object)), Vec::new())
                    })
                }
                Answerer::Plugin(session, shape) => {
                    let looking = plugin::look_up(session.as_deref(), node.kind, shape, query);
                    let found = log::about(&node.address, looking).await;
                    found.map(|(record, told)| (Some(record), told))
                }
                Answerer::Nobody(shape) => {
                    Ok((Some(plugin::unread_lookup(shape, query)), Vec::new()))
                }
            };
            (node.address.clone(), outcome)
        });
        let mut outcomes: Vec<_> =
            each.buffer_unordered(context.settings.parallelism).collect().await;
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        let Observed { known, warnings, .. } = &mut refreshed.observed;
        for (address, outcome) in outcomes {
            match outcome {
                Ok((None, _)) => {
                    known.lookups.remove(&address);
                    known.pending_lookups.insert(address);
                }
                Ok((Some(found), told)) => {
                    warnings.extend(told.into_iter().map(|it| program.blame(&address, it)));
                    known.lookups.insert(address, found);
                }
                Err(error) => {
                    known.lookups.remove(&address);
                    known.failed_lookups.insert(address, error);
                }
            }
        }
    }
}

fn answerer(
    context: &Context<'_>,
    state: &State,
    refreshed: &Refreshed,
    node: &Node,
    query: &Data,
) -> Option<Answerer> {
    let provider = &context.program.owner(node).provider;
    let Some(shape) = node.kind.shape else {
        let connection = || refreshed.connections.get(provider).cloned();
        let cloud = context.clouds.simulator_for(node.kind).or_else(connection)?;
        return query.reveal().map(|_| Answerer::Cloud(cloud));
    };
    if query.has_unknown() {
        return None;
    }
    if query.missing().is_some() || refreshed.lacking_secret.contains(provider) {
        // With nothing in state, nothing can be mistaken for a change.
        return (!state.records.is_empty()).then_some(Answerer::Nobody(shape));
    }
    let session = refreshed.sessions.get(provider).cloned();
    (session.is_some() || context.settings.sandbox).then_some(Answerer::Plugin(session, shape))
}

/// Answers a lookup, once its object is as it waits for it to be.
pub async fn look_up(retry: Retry<'_>, node: &Node, query: Data) -> Result<Record> {
    let mut backoff = Backoff::polls();
    loop {
        let object = find(retry, node, &query).await?;
        match awaited(node, &object) {
            Some(what) => retry.pause(&mut backoff, what).await.map_err(|failed| failed.error)?,
            None => return Ok(record_of(node, query, &object)),
        }
    }
}

async fn find(retry: Retry<'_>, node: &Node, query: &Data) -> Result<Object> {
    let found =
        retry.find(node.kind, &query.reveal_known()).await.map_err(|failed| failed.error)?;
    found.ok_or_else(|| {
        Error::new(format!(
            "no {} matches {}",
            node.kind.name,
            query.without_secrets().reveal_known()
        ))
        .help("check the id or name, and that the credentials are for the account that has it")
    })
}

/// What the lookup still waits for.
fn awaited<'a>(node: &Node, object: &'a Object) -> Option<&'a str> {
    match &object.health {
        Health::Pending(what) if node.kind.is_live => Some(what),
        _ => None,
    }
}

fn record_of(node: &Node, query: Data, object: &Object) -> Record {
    let mut record = Record { id: object.id.clone(), config: query, ..Record::default() };
    merge(&mut record, node.kind, object);
    record
}
