//! Bringing state up to date with the clouds. Nothing here changes a cloud or writes a file.

mod connect;
mod late;
mod lookups;
mod observe;
mod outside;
pub mod plugin;
mod recover;
mod search;
mod soundness;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::join_all;
use kyku::__private::ProviderEntry;
use kyku::Result;
use kyku::provider::Failure;
use kyku::provider::plugin::{Held, Session};
pub use lookups::look_up;
use observe::{Findings, ListKey};
pub use search::search_every_kind;

use crate::attributes::{merge, suspect_echoes};
use crate::cloud::{Cloud, check_account};
use crate::context::Context;
use crate::errors::Outcome;
use crate::observed::Observed;
use crate::record_key::RecordKey;
use crate::state::journal::Intents;
use crate::state::{AccountRecord, State};
use crate::variables;

/// How far a refresh goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// For a plan, which must work with no credentials while there is nothing in state.
    Look,
    /// Before a change: it always looks for strays, and needs every credential.
    Prepare,
    /// The same, and it believes a cloud in which nothing of ours is left.
    Confirm,
}

#[derive(Default)]
pub struct Refreshed {
    pub observed: Observed,
    /// The connection that each provider's objects were seen through.
    pub connections: HashMap<Arc<str>, Rc<Cloud>>,
    /// The same, for the providers that judge their own changes.
    pub sessions: HashMap<Arc<str>, Rc<dyn Session>>,
    /// Their objects, exactly as they were read.
    pub held: HashMap<RecordKey, Held>,
    /// Those of them whose settings hold a secret that this run cannot read.
    lacking_secret: HashSet<Arc<str>>,
    /// The lists that were read, by provider.
    lists: HashSet<(Arc<str>, ListKey)>,
}

pub async fn refresh(
    context: &Context<'_>,
    state: &mut State,
    intents: &mut Intents,
    depth: Depth,
) -> Outcome<Refreshed> {
    let program = context.program;
    soundness::check_records(program, state, intents)?;
    // A simulated create makes nothing that could be found.
    intents.retain(|_, (address, record)| {
        let kind = recover::kind_of(program, address, record);
        kind.is_ok_and(|kind| context.clouds.simulator_for(kind).is_none())
    });

    let mut run = Refresh { context, state, intents, depth, result: Refreshed::default() };
    let warnings = &mut run.result.observed.warnings;
    plugin::collect_open_calls(context, run.state, run.intents, warnings).await?;
    plugin::warn_of_lost_creates(program, run.state, warnings);
    run.result.observed.known.variables = variables::read(program);
    run.result.observed.known.foreign = outside::other_stacks(context).await;
    // Settings can refer only to what was declared before their provider was registered.
    let (free, bound): (Vec<_>, Vec<_>) = program
        .blueprint
        .providers
        .iter()
        .partition(|entry| program.settings_parts(&entry.key).is_empty());
    for wave in std::iter::once(free.as_slice()).chain(bound.chunks(1)) {
        if !context.settings.sandbox {
            run.wave(wave).await?;
        }
        lookups::all_that_are_known(context, run.state, &mut run.result).await;
    }
    late::drop_long_past(run.state);
    late::keep_unheld(run.state, &mut run.result.observed.strays);
    Ok(run.result)
}

struct Refresh<'a> {
    context: &'a Context<'a>,
    state: &'a mut State,
    intents: &'a mut Intents,
    depth: Depth,
    result: Refreshed,
}

impl Refresh<'_> {
    /// Refreshes providers that do not depend on each other.
    async fn wave(&mut self, providers: &[&ProviderEntry]) -> Outcome<()> {
        let (plugins, natives): (Vec<&ProviderEntry>, Vec<_>) =
            providers.iter().partition(|entry| entry.provider.plugin().is_some());
        let mut clouds = Vec::new();
        for entry in natives {
            clouds.extend(self.connect(entry).await.map_err(|error| error.at(entry.location))?);
        }
        for cloud in &clouds {
            self.recover(cloud).await?;
        }
        let (known, looks_for_new) = (&self.result.observed.known, !self.is_first_look());
        let each = clouds
            .iter()
            .map(|cloud| observe::provider(self.context, cloud, self.state, known, looks_for_new));
        let each_plugin = plugins.iter().map(|entry| self.observe_plugin(entry));
        let (all, of_plugins) = tokio::join!(join_all(each), join_all(each_plugin));
        for (entry, findings) in plugins.iter().zip(of_plugins) {
            self.take_plugin(&entry.key, findings?);
        }
        for (cloud, findings) in clouds.into_iter().zip(all) {
            match findings {
                Ok(findings) => {
                    self.take(&cloud.key, findings)?;
                    self.result.connections.insert(Arc::clone(&cloud.key), cloud);
                }
                Err(it) if it.failure == Failure::NoCredentials && self.may_skip(&cloud.key) => {}
                Err(failed) => return Err(failed.error.into()),
            }
        }
        late::take_in_listed(self.state, &mut self.result.observed);
        late::promote_survivors(self.state, &mut self.result.observed);
        Ok(())
    }

    /// Looks for what the creates of earlier runs made.
    async fn recover(&mut self, cloud: &Cloud) -> Result<()> {
        if self.intents.is_empty() && !self.has_lost_creates(&cloud.key) {
            return Ok(());
        }
        // In the wrong account, every open create would look as if it had made nothing.
        match cloud.account(self.context.retry(cloud)).await {
            Ok(account) => self.check_account(&cloud.key, account.as_ref())?,
            Err(it) if it.failure == Failure::NoCredentials && self.may_skip(&cloud.key) => {
                return Ok(());
            }
            Err(failed) => return Err(failed.error),
        }
        let warnings = &mut self.result.observed.warnings;
        recover::open_creates(self.context, cloud, self.state, self.intents, warnings).await?;
        late::find_unlisted(self.context, cloud, self.state).await
    }

    /// Whether this is a plan of a stack that has made nothing yet.
    fn is_first_look(&self) -> bool {
        self.depth == Depth::Look && self.state.records.is_empty()
    }

    fn has_objects(&self, key: &str) -> bool {
        self.state.uses_provider(key)
            || self.intents.values().any(|(_, record)| &*record.provider == key)
    }

    fn has_lost_creates(&self, key: &str) -> bool {
        self.state.lost_creates.iter().any(|lost| &*lost.record.provider == key)
    }

    fn may_skip(&self, key: &str) -> bool {
        self.depth == Depth::Look && !self.has_objects(key)
    }

    fn check_account(&self, key: &str, found: Option<&AccountRecord>) -> Result<()> {
        let is_bound = self.has_objects(key) || self.has_lost_creates(key);
        check_account(key, self.state.accounts.get(key).filter(|_| is_bound), found)
    }

    fn take(&mut self, provider: &Arc<str>, findings: Findings) -> Result<()> {
        let Findings { account, objects, unclaimed, lists } = findings;
        self.check_account(provider, account.as_ref())?;
        if account.is_none() && unclaimed.is_empty() && self.depth != Depth::Confirm {
            soundness::check_any_left(provider, self.state, &objects)?;
        }
        let (observed, prefix) = (&mut self.result.observed, self.state.prefix.clone());
        for (key, kind, object) in objects {
            match (object, self.state.records.get_mut(&key)) {
                (Some(mut object), Some(record)) => {
                    recover::reconcile(&key, record, kind, &object, &prefix);
                    suspect_echoes(record, kind, &mut object);
                    merge(record, kind, &object);
                    observed.objects.insert(key, object);
                }
                _ => observed.gone.extend(self.state.records.remove_entry(&key)),
            }
        }
        observed.strays.extend(unclaimed);
        self.result.lists.extend(lists.into_iter().map(|list| (Arc::clone(provider), list)));
        Ok(())
    }
}
