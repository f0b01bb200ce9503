//! Looking for strays of every kind, also of those that the stack neither declares nor holds. An
//! older state and program, put back together, leave no other trace of them.

use std::rc::Rc;
use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::ProviderEntry;
use kyku::Error;
use kyku::provider::{ApiResult, Failure, Kind, Neighbour, Search};
use tokio::sync::Semaphore;

use super::{Refreshed, late};
use crate::cloud::Cloud;
use crate::concurrent::in_order;
use crate::context::Context;
use crate::eval::{Basis, Evaluator};
use crate::keys::has_mark;
use crate::observed::Stray;
use crate::state::State;

/// Adds to the strays. A kind that cannot be searched, as for want of a permission, is a warning:
/// the stack does not use it.
pub async fn search_every_kind(context: &Context<'_>, state: &State, refreshed: &mut Refreshed) {
    if context.settings.sandbox {
        return;
    }
    // Kinds and their scopes are both searched side by side, and share the one limit.
    let turns = Semaphore::new(context.settings.parallelism.min(Semaphore::MAX_PERMITS));
    for entry in &context.program.blueprint.providers {
        let mut kinds = context.program.kinds_of(&entry.key).to_vec();
        kinds.retain(|kind| has_mark(kind) && kind.listed && kind.seen_in.is_none());
        if kinds.is_empty() {
            continue;
        }
        let Some(cloud) = connection(context, state, refreshed, entry).await else { continue };
        let neighbours = neighbours(context, state, refreshed, &entry.key);
        let searches = kinds.into_iter().map(async |kind| {
            let wanted = Search::new(kind, &neighbours);
            (kind, search(context, &cloud, &wanted, state, refreshed, &turns).await)
        });
        let outcomes = in_order(searches, context.settings.parallelism).await;
        let mut failures = Vec::new();
        for (kind, outcome) in outcomes {
            match outcome {
                Ok(strays) => refreshed.observed.strays.extend(strays),
                Err(failed) if failed.failure == Failure::NoCredentials => {}
                Err(failed) => failures.push((kind, failed.error)),
            }
        }
        refreshed.observed.warnings.extend(unsearched(&entry.key, failures));
    }
    late::keep_unheld(state, &mut refreshed.observed.strays);
}

/// A provider that the stack has stopped using is searched too, if it can be reached.
async fn connection(
    context: &Context<'_>,
    state: &State,
    refreshed: &Refreshed,
    entry: &ProviderEntry,
) -> Option<Rc<Cloud>> {
    if let Some(cloud) = refreshed.connections.get(&entry.key) {
        return Some(Rc::clone(cloud));
    }
    let evaluator = Evaluator::new(context.program, state, &refreshed.observed.known);
    let settings = evaluator.value(&entry.settings).ok()?.reveal()?;
    context.clouds.connect(entry, settings).await.ok()
}

fn neighbours(
    context: &Context<'_>,
    state: &State,
    refreshed: &Refreshed,
    provider: &str,
) -> Vec<Neighbour> {
    let (program, known) = (context.program, &refreshed.observed.known);
    let mut neighbours = Vec::new();
    for (key, record) in state.records.iter().filter(|(_, it)| &*it.provider == provider) {
        if let Ok(kind) = program.kind_of(key, record) {
            let config = record.config.without_secrets().reveal_known();
            neighbours.push(Neighbour::new(kind, Some(record.id.clone()), config));
        }
    }
    let evaluator = Evaluator::new(program, state, known);
    for node in program.nodes.iter().filter(|node| &*program.owner(node).provider == provider) {
        if let Ok(body) = evaluator.body(node, Basis::New) {
            let id = known.lookups.get(&node.address).map(|found| found.id.clone());
            neighbours.push(Neighbour::new(
                node.kind,
                id,
                body.config.without_secrets().reveal_known(),
            ));
        }
    }
    neighbours
}

async fn search(
    context: &Context<'_>,
    cloud: &Cloud,
    search: &Search<'_>,
    state: &State,
    refreshed: &Refreshed,
    turns: &Semaphore,
) -> ApiResult<Vec<Stray>> {
    let (retry, kind) = (context.retry(cloud), search.kind);
    let mut scopes = {
        let _turn = turns.acquire().await;
        retry.call(|| cloud.api.scopes(search)).await?
    };
    scopes.retain(|scope| {
        !refreshed.lists.contains(&(Arc::clone(&cloud.key), (kind.name, scope.to_string())))
    });
    let lists = stream::iter(scopes).map(async |scope| {
        let _turn = turns.acquire().await;
        let objects = retry.list(kind, &scope, &state.prefix).await?.into_iter();
        let ours = objects.filter(|it| it.mark.as_ref().is_some_and(|it| it.stack == state.prefix));
        let stray =
            |object| Stray { provider: Arc::clone(&cloud.key), kind, scope: scope.clone(), object };
        Ok(ours.map(stray).collect::<Vec<_>>())
    });
    lists.buffered(context.settings.parallelism).try_concat().await
}

fn unsearched(provider: &str, failures: Vec<(&Kind, Error)>) -> Option<Error> {
    let names: Vec<_> = failures.iter().map(|(kind, _)| kind.name).collect();
    let (_, first) = failures.into_iter().next()?;
    let what = format!("`{provider}` was not searched for strays of {}", names.join(", "));
    Some(
        first
            .context(what)
            .help("let the credentials list those, if this stack may ever have had one"),
    )
}
