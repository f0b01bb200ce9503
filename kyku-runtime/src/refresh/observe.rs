//! Reading one provider's objects: a list per kind and scope, and direct reads only where that is not enough.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::__private::Address;
use kyku::Json;
use kyku::provider::{ApiError, ApiResult, KeyPath, Kind, Object, Read, Target};

use super::Stray;
use crate::clock;
use crate::cloud::{Cloud, has_mark, scope_of};
use crate::context::Context;
use crate::data::Data;
use crate::eval::{Choice, Known, World};
use crate::state::{AccountRecord, Pins, Record, State};

#[derive(Default)]
pub(super) struct Findings {
    pub account: Option<AccountRecord>,
    /// Each record's object, or `None` if the cloud says that it is gone.
    pub objects: Vec<(Address, &'static Kind, Option<Object>)>,
    pub unclaimed: Vec<Stray>,
}

/// A kind's name and a scope as text.
type ListKey = (&'static str, String);
type Lists = BTreeMap<ListKey, (&'static Kind, Json)>;

struct Wanted<'a> {
    address: &'a Address,
    record: &'a Record,
    kind: &'static Kind,
    list: Option<ListKey>,
}

/// Observes the provider's records. If it `hunts`, it also lists where its declared parts would be.
pub(super) async fn provider(
    context: &Context<'_>,
    cloud: &Cloud,
    state: &State,
    known: &Known,
    hunts: bool,
) -> ApiResult<Findings> {
    let (program, width) = (context.program, context.settings.parallelism);
    let world = World::new(program, state, known);
    let (mut lists, mut wanted) = (Lists::new(), Vec::new());
    for (address, record) in state.records.iter().filter(|(_, record)| record.provider == cloud.key)
    {
        let kind = context.kind_of(address, record)?;
        if context.clouds.simulator_for(kind).is_none() {
            wanted.push(Wanted {
                address,
                record,
                kind,
                list: want(&mut lists, kind, &record.config),
            });
        }
    }
    let new = program
        .nodes
        .iter()
        .filter(|node| hunts && has_mark(node.kind) && !state.records.contains_key(&node.address));
    for node in
        new.filter(|node| program.owner(node).provider == cloud.key && !program.part(node).lookup)
    {
        if let Ok(body) = world.body(node, &Pins::new(), Choice::planned(false)) {
            want(&mut lists, node.kind, &body.config);
        }
    }

    let listings = stream::iter(&lists).map(async |(key, (kind, scope))| {
        let objects = context.patience(cloud).list(kind, scope, &state.prefix).await;
        let objects = objects.map_err(|failed| {
            reworded(failed, |error| error.context(format!("cannot list each {}", kind.name)))
        })?;
        Ok::<_, ApiError>((
            key,
            objects
                .into_iter()
                .map(|object| (object.id.clone(), object))
                .collect::<HashMap<_, _>>(),
        ))
    });
    let listings = listings.buffer_unordered(width).try_collect::<HashMap<_, _>>();
    let (account, listed) = tokio::join!(cloud.account(context.patience(cloud)), listings);
    let (account, mut listed) = (account?, listed?);
    if !wanted.is_empty() {
        crate::cloud::check_account(&cloud.key, state.accounts.get(&*cloud.key), account.as_ref())?;
    }

    let (mut objects, mut unread) = (Vec::with_capacity(wanted.len()), Vec::new());
    // What is seen inside another object comes first, while that is still in its list.
    wanted.sort_by_key(|it| it.kind.seen_in.is_none());
    for Wanted { address, record, kind, list } in wanted {
        let found = match (list.and_then(|key| listed.get_mut(&key)), kind.seen_in) {
            (None, _) => None,
            (Some(objects), None) => objects.remove(&record.id),
            (Some(parents), Some((_, view))) => parents
                .get(&record.id)
                .map_or(Ok(None), |parent| view(parent, &record.config.reveal_known()))?,
        };
        let found = found.filter(|object| !object.partial);
        let may_need_read =
            found.is_none() || kind.keys.iter().any(|key| key.read == Some(Read::Directly));
        match may_need_read.then(|| read_config(context, &world, address, record, kind)) {
            Some(config) if found.is_none() || has_direct_key(kind, &config) => {
                unread.push((address, record, kind, config))
            }
            _ => objects.push((address.clone(), kind, found)),
        }
    }
    let reads = stream::iter(unread).map(async |(address, record, kind, config)| {
        let age = clock::age(&record.created_at).unwrap_or(kind.settle);
        let object = context
            .patience(cloud)
            .read_settled(&Target::new(kind, &record.id, &config.reveal_known()), age)
            .await;
        Ok::<_, ApiError>((
            address.clone(),
            kind,
            object.map_err(|failed| reworded(failed, |error| program.blame(address, error)))?,
        ))
    });
    objects.extend(reads.buffer_unordered(width).try_collect::<Vec<_>>().await?);

    let mut unclaimed = Vec::new();
    for (key, (kind, scope)) in &lists {
        let left = listed.remove(key).into_iter().flat_map(HashMap::into_values);
        let ours = left
            .filter(|object| object.mark.as_ref().is_some_and(|mark| mark.stack == state.prefix));
        unclaimed.extend(ours.map(|object| Stray {
            provider: Arc::clone(&cloud.key),
            kind,
            scope: scope.clone(),
            object,
        }));
    }
    Ok(Findings { account, objects, unclaimed })
}

fn want(lists: &mut Lists, kind: &'static Kind, config: &Data) -> Option<ListKey> {
    let kind = kind.seen_in.map_or(kind, |(parent, _)| parent);
    let scope = scope_of(kind, config).filter(|_| kind.listed)?;
    let key = (kind.name, scope.to_string());
    lists.entry(key.clone()).or_insert((kind, scope));
    Some(key)
}

/// What was last applied, with any newly declared keys but those that say where the object is.
fn read_config(
    context: &Context<'_>,
    world: &World<'_>,
    address: &Address,
    record: &Record,
    kind: &Kind,
) -> Data {
    let mut config = record.config.clone();
    let node = context.program.node(address).filter(|node| node.kind.name == kind.name);
    if let Some(declared) =
        node.and_then(|node| world.body(node, &record.pins, Choice::planned(false)).ok())
    {
        config.fill_from(&declared.config);
        for path in kind.scope.iter().chain(kind.identity).map(|keys| KeyPath::dotted(keys)) {
            config.set(path.segments(), record.config.at(&path).cloned());
        }
    }
    config
}

fn has_direct_key(kind: &Kind, config: &Data) -> bool {
    let is_direct = |path: &KeyPath| kind.rule(path, |key| key.read) == Some(Read::Directly);
    config.without(&KeyPath::default(), &is_direct).as_ref() != Some(config)
}

fn reworded(mut failed: ApiError, reword: impl FnOnce(kyku::Error) -> kyku::Error) -> ApiError {
    failed.error = reword(failed.error);
    failed
}
