//! Bringing state up to date with the clouds. Nothing here changes a cloud or writes a file.

mod observe;
mod outside;
mod recover;
mod strays;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::join_all;
use kyku::__private::{Address, ProviderEntry};
use kyku::provider::{ClusterConnection, Failure, Kind, Object};
use kyku::{Error, Json, Result};
use observe::Findings;
pub use outside::look_up;
pub use recover::lost_secrets;
use serde::Deserialize;
pub use strays::Stray;

use crate::cloud::{Cloud, absorb, check_account, has_mark};
use crate::context::Context;
use crate::data::Data;
use crate::errors::{Errors, Outcome};
use crate::eval::{Known, World};
use crate::state::journal::Intents;
use crate::state::{AccountRecord, Record, State, Status, is_superseded};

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

/// What the clouds hold.
#[derive(Default)]
pub struct Survey {
    pub observed: HashMap<Address, Object>,
    /// The records whose objects are gone. They have been taken out of state.
    pub gone: BTreeMap<Address, Record>,
    pub known: Known,
    pub strays: Vec<Stray>,
    /// The connection that each provider's objects were seen through.
    pub connections: HashMap<Arc<str>, Rc<Cloud>>,
    /// The providers that reach a cluster of this stack, and so move with it.
    pub in_clusters: HashSet<Arc<str>>,
    pub warnings: Vec<Error>,
}

pub async fn refresh(
    context: &Context<'_>,
    state: &mut State,
    intents: &mut Intents,
    depth: Depth,
) -> Outcome<Survey> {
    let program = context.program;
    let stored =
        state.records.iter().chain(intents.values().map(|(address, record)| (address, record)));
    let mut unknown: Vec<_> =
        stored.filter_map(|(address, record)| context.kind_of(address, record).err()).collect();
    unknown.dedup_by(|a, b| a.resource() == b.resource());
    Errors::check(unknown)?;
    intents.retain(|_, (address, record)| {
        context
            .kind_of(address, record)
            .is_ok_and(|kind| context.clouds.simulator_for(kind).is_none())
    });

    let mut run =
        Refresh { context, state, intents, depth, survey: Survey::default(), listed: Vec::new() };
    run.survey.known.foreign = outside::other_stacks(context, depth).await?;
    // Settings can refer only to what was declared before their provider was registered.
    let is_free = |entry: &&ProviderEntry| {
        program.settings_needs.get(&*entry.key).is_none_or(|needs| needs.parts.is_empty())
    };
    let (free, bound): (Vec<_>, Vec<_>) = program.blueprint.providers.iter().partition(is_free);
    for wave in std::iter::once(free.as_slice()).chain(bound.chunks(1)) {
        if !context.settings.sandbox {
            run.wave(wave).await?;
        }
        outside::lookups(context, run.state, &mut run.survey).await?;
    }
    run.survey.strays = strays::sort_out(run.state, &mut run.survey.observed, run.listed);
    Ok(run.survey)
}

struct Refresh<'a> {
    context: &'a Context<'a>,
    state: &'a mut State,
    intents: &'a mut Intents,
    depth: Depth,
    survey: Survey,
    /// Listed objects with this stack's mark that no record accounts for.
    listed: Vec<Stray>,
}

impl Refresh<'_> {
    async fn wave(&mut self, providers: &[&ProviderEntry]) -> Outcome<()> {
        let mut clouds = Vec::new();
        for entry in providers {
            clouds.extend(self.connect(entry).await.map_err(|error| error.at(entry.location))?);
        }
        if !self.intents.is_empty() {
            for cloud in &clouds {
                // In the wrong account, every open create would look as if it had made nothing.
                let account = cloud
                    .account(self.context.patience(cloud))
                    .await
                    .map_err(|failed| failed.error)?;
                self.check_account(&cloud.key, account.as_ref())?;
                recover::open_creates(
                    self.context,
                    cloud,
                    self.state,
                    self.intents,
                    &mut self.survey.warnings,
                )
                .await?;
            }
        }
        let hunts = self.depth != Depth::Look || !self.state.records.is_empty();
        let observations = clouds.iter().map(|cloud| {
            observe::provider(self.context, cloud, self.state, &self.survey.known, hunts)
        });
        let all = join_all(observations).await;
        for (cloud, findings) in clouds.into_iter().zip(all) {
            match findings {
                Ok(findings) => self.take(&cloud.key, findings)?,
                Err(failed)
                    if failed.failure == Failure::NoCredentials && self.may_skip(&cloud.key) =>
                {
                    continue;
                }
                Err(failed) => return Err(failed.error.into()),
            }
            self.survey.connections.insert(Arc::clone(&cloud.key), cloud);
        }
        Ok(())
    }

    fn has_objects(&self, key: &str) -> bool {
        self.state
            .records
            .values()
            .chain(self.intents.values().map(|(_, record)| record))
            .any(|record| &*record.provider == key)
    }

    fn may_skip(&self, key: &str) -> bool {
        self.depth == Depth::Look && !self.has_objects(key)
    }

    fn check_account(&self, key: &str, found: Option<&AccountRecord>) -> Result<()> {
        check_account(key, self.state.accounts.get(key).filter(|_| self.has_objects(key)), found)
    }

    /// The provider's connection, if it is needed and can be had.
    async fn connect(&mut self, entry: &ProviderEntry) -> Result<Option<Rc<Cloud>>> {
        let (program, key) = (self.context.program, &entry.key);
        let mut declared = program.nodes.iter().filter(|node| program.owner(node).provider == *key);
        let is_needed = match self.depth == Depth::Look && self.state.records.is_empty() {
            true => declared.any(|node| program.part(node).lookup),
            false => declared.next().is_some(),
        };
        if !is_needed && !self.has_objects(key) {
            return Ok(None);
        }
        let settings =
            World::new(program, self.state, &self.survey.known).value(&entry.settings)?;
        if settings.has_unknown() {
            return self.cut_off(key, &settings).map(|()| None);
        }
        if let Some(lack) = settings.lack() {
            if self.depth != Depth::Look {
                return Err(lack.error().context(format!("the settings of the provider `{key}`")));
            }
            if self.has_objects(key) {
                self.survey.warnings.push(
                    lack.error().context(format!("the objects of `{key}` were not refreshed")),
                );
            }
            return Ok(None);
        }
        let settings: Json = settings.reveal_known();
        if ClusterConnection::deserialize(&settings).is_ok() {
            self.survey.in_clusters.insert(Arc::clone(key));
        }
        match self.context.clouds.connect(entry, settings).await {
            Ok(cloud) => Ok(Some(cloud)),
            Err(failed) if failed.failure == Failure::NoCredentials && self.may_skip(key) => {
                Ok(None)
            }
            Err(failed) => Err(failed.error),
        }
    }

    /// The provider's settings come from something that does not exist. Its objects went with
    /// that, if it was their cluster; otherwise they are out of reach until it is made.
    fn cut_off(&mut self, key: &str, settings: &Data) -> Result<()> {
        if !self.has_objects(key) {
            return Ok(());
        }
        let needs = self.context.program.settings_needs.get(key);
        let was_deleted = needs
            .into_iter()
            .flat_map(|needs| &needs.parts)
            .any(|part| self.survey.gone.contains_key(part));
        if !was_deleted || settings.get("issuer").is_none() {
            return Err(Error::new(format!("the provider `{key}` has objects in state, but its settings come from something that does not exist yet"))
                .help("keep its old settings until its resources are removed and that is applied, or register the new one with `provider_as`"));
        }
        self.intents.retain(|_, (_, record)| &*record.provider != key);
        self.survey
            .gone
            .extend(self.state.records.extract_if(.., |_, record| &*record.provider == key));
        Ok(())
    }

    fn take(&mut self, key: &str, findings: Findings) -> Result<()> {
        let Findings { account, objects, unclaimed } = findings;
        self.check_account(key, account.as_ref())?;
        if account.is_none() && unclaimed.is_empty() && self.depth != Depth::Confirm {
            self.check_any_left(key, &objects)?;
        }
        for (address, kind, object) in objects {
            match (object, self.state.records.get_mut(&address)) {
                (Some(object), Some(record)) => {
                    absorb(record, kind, &object);
                    self.survey.observed.insert(address, object);
                }
                _ => self.survey.gone.extend(self.state.records.remove_entry(&address)),
            }
        }
        self.listed.extend(unclaimed);
        Ok(())
    }

    /// Where a cloud does not tell whose the credentials are, those of another project look like
    /// the loss of everything.
    fn check_any_left(
        &self,
        key: &str,
        objects: &[(Address, &'static Kind, Option<Object>)],
    ) -> Result<()> {
        let was_in_use = |address: &Address| {
            !is_superseded(address)
                && self
                    .state
                    .records
                    .get(address)
                    .is_some_and(|record| record.status == Status::Ready)
        };
        let marked = || objects.iter().filter(|(_, kind, _)| has_mark(kind));
        if marked().any(|(_, _, object)| object.is_some())
            || !marked().any(|(address, ..)| was_in_use(address))
        {
            return Ok(());
        }
        Err(Error::new(format!("none of this state's objects on `{key}` can be found, so the credentials may be for another project"))
            .help("check them; if the objects were really deleted, run `refresh` to confirm it"))
    }
}
