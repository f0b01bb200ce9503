//! Reading one provider's objects: a list per kind and scope, and direct reads only where that is not enough.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use kyku::Json;
use kyku::provider::{ApiError, ApiResult, KeyPath, Kind, Object, Read, Target};

use super::recover::kind_of;
use crate::clock;
use crate::cloud::{Cloud, check_account};
use crate::context::Context;
use crate::data::Data;
use crate::eval::{Basis, Evaluator, Known};
use crate::keys::{has_mark, scope_of};
use crate::observed::Stray;
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::state::{AccountRecord, Record, State};

pub(super) struct Findings {
    pub account: Option<AccountRecord>,
    /// Each record's object, or `None` if the cloud says that it is gone.
    pub objects: Vec<(RecordKey, &'static Kind, Option<Object>)>,
    /// Listed objects with this stack's mark that no record accounts for.
    pub unclaimed: Vec<Stray>,
    pub lists: Vec<ListKey>,
}

/// A kind's name and a scope as text.
pub(super) type ListKey = (&'static str, String);
type Lists = BTreeMap<ListKey, (&'static Kind, Json)>;
/// What each list holds, by id.
type Listed = HashMap<ListKey, HashMap<String, Object>>;

struct Wanted<'a> {
    key: &'a RecordKey,
    record: &'a Record,
    kind: &'static Kind,
    list: Option<ListKey>,
}

/// Observes the provider's records. If it `looks_for_new`, it also lists where the declared parts
/// that state lacks would be.
pub(super) async fn provider(
    context: &Context<'_>,
    cloud: &Cloud,
    state: &State,
    known: &Known,
    looks_for_new: bool,
) -> ApiResult<Findings> {
    let program = context.program;
    let evaluator = Evaluator::new(program, state, known);
    let (mut lists, mut wanted) = (Lists::new(), Vec::new());
    for (key, record) in state.records.iter().filter(|(_, record)| record.provider == cloud.key) {
        let kind = program.kind_of(key, record)?;
        if context.clouds.simulator_for(kind).is_none() {
            wanted.push(Wanted { key, record, kind, list: want(&mut lists, kind, &record.config) });
        }
    }
    for lost in state.lost_creates.iter().filter(|lost| lost.record.provider == cloud.key) {
        if let Ok(kind) = kind_of(program, &lost.address, &lost.record)
            && has_mark(kind)
        {
            want(&mut lists, kind, &lost.record.config);
        }
    }
    for node in program.nodes.iter().filter(|node| looks_for_new && has_mark(node.kind)) {
        if program.owner(node).provider == cloud.key
            && !program.part(node).lookup
            && state.current(&node.address).is_none()
            && let Ok(body) = evaluator.body(node, Basis::New)
        {
            want(&mut lists, node.kind, &body.config);
        }
    }

    let (account, listed) = tokio::join!(
        cloud.account(context.retry(cloud)),
        list(context, cloud, &lists, &state.prefix)
    );
    let (account, mut listed) = (account?, listed?);
    if !wanted.is_empty() {
        check_account(&cloud.key, state.accounts.get(&*cloud.key), account.as_ref())?;
    }
    let objects = read(context, cloud, &evaluator, wanted, &mut listed).await?;

    let mut unclaimed = Vec::new();
    for (key, (kind, scope)) in &lists {
        for object in listed.remove(key).into_iter().flat_map(HashMap::into_values) {
            if object.mark.as_ref().is_some_and(|mark| mark.stack == state.prefix) {
                let provider = Arc::clone(&cloud.key);
                unclaimed.push(Stray { provider, kind, scope: scope.clone(), object });
            }
        }
    }
    Ok(Findings { account, objects, unclaimed, lists: lists.into_keys().collect() })
}

/// Adds the list that would show an object with this config, if there is one.
fn want(lists: &mut Lists, kind: &'static Kind, config: &Data) -> Option<ListKey> {
    let kind = kind.seen_in.map_or(kind, |(parent, _)| parent);
    let scope = scope_of(kind, config).filter(|_| kind.listed)?;
    let key = (kind.name, scope.to_string());
    lists.entry(key.clone()).or_insert((kind, scope));
    Some(key)
}

async fn list(
    context: &Context<'_>,
    cloud: &Cloud,
    lists: &Lists,
    prefix: &str,
) -> ApiResult<Listed> {
    let each = stream::iter(lists).map(async |(key, (kind, scope))| {
        let objects = context.retry(cloud).list(kind, scope, prefix).await.map_err(|failed| {
            reworded(failed, |error| error.context(format!("cannot list each {}", kind.name)))
        })?;
        Ok((key.clone(), objects.into_iter().map(|object| (object.id.clone(), object)).collect()))
    });
    each.buffer_unordered(context.settings.parallelism).try_collect().await
}

/// Takes each object out of its list. One that is not there is read: only that says "gone".
async fn read(
    context: &Context<'_>,
    cloud: &Cloud,
    evaluator: &Evaluator<'_>,
    mut wanted: Vec<Wanted<'_>>,
    listed: &mut Listed,
) -> ApiResult<Vec<(RecordKey, &'static Kind, Option<Object>)>> {
    let (mut objects, mut unread) = (Vec::with_capacity(wanted.len()), Vec::new());
    // What is seen inside another object comes first, while that is still in its list.
    wanted.sort_by_key(|it| it.kind.seen_in.is_none());
    for Wanted { key, record, kind, list } in wanted {
        let found = match (list.and_then(|list| listed.get_mut(&list)), kind.seen_in) {
            (None, _) => None,
            (Some(objects), None) => objects.remove(&record.id),
            (Some(parents), Some((_, view))) => match parents.get(&record.id) {
                Some(parent) => view(parent, &record.possible_config(kind).reveal_known())?,
                None => None,
            },
        };
        let config = || read_config(context.program, evaluator, key, record, kind);
        let has_direct_rows = kind.keys.iter().any(|key| key.read == Some(Read::Directly));
        match found.filter(|object| !object.partial) {
            Some(object) if !has_direct_rows || !has_direct_key(kind, &config()) => {
                objects.push((key.clone(), kind, Some(object)));
            }
            _ => unread.push((key, record, kind, config().reveal_known())),
        }
    }
    let reads = stream::iter(unread).map(async |(key, record, kind, config)| {
        let attributes = record.plain_attributes();
        let target = Target::new(kind, &record.id, &config).with_attributes(&attributes);
        let age = clock::age(&record.created_at).unwrap_or(kind.settle);
        let read = context.retry(cloud).read_settled(&target, age);
        let object = crate::log::about(&key.address, read).await;
        let object = object
            .map_err(|failed| reworded(failed, |error| context.program.blame_record(key, error)))?;
        Ok::<_, ApiError>((key.clone(), kind, object))
    });
    let read: Vec<_> = reads.buffer_unordered(context.settings.parallelism).try_collect().await?;
    objects.extend(read);
    Ok(objects)
}

/// What may have been applied, with any newly declared keys but those that say where the object is.
fn read_config(
    program: &Program,
    evaluator: &Evaluator<'_>,
    key: &RecordKey,
    record: &Record,
    kind: &Kind,
) -> Data {
    let mut config = record.possible_config(kind);
    let node =
        program.node(&key.address).filter(|it| it.kind.name == kind.name && !key.is_superseded());
    if let Some(declared) = node.and_then(|it| evaluator.body(it, Basis::Existing(record)).ok()) {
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
