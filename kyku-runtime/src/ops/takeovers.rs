//! Objects that are known by their own name, and so can pass from one declaration to another.

use std::collections::HashMap;
use std::sync::Arc;

use kyku::__private::Address;

use super::Loaded;
use crate::context::Context;
use crate::eval::{Basis, Evaluator};
use crate::observed::Observed;
use crate::program::{Node, Program};
use crate::record_key::RecordKey;
use crate::refresh::Refreshed;
use crate::state::State;

/// An account or cluster, a kind, and an id.
type Name = (Arc<str>, String, String);

/// Gives each part the record of the object that it declares, wherever state has that.
pub(super) async fn follow(context: &Context<'_>, loaded: &mut Loaded, refreshed: &mut Refreshed) {
    let program = context.program;
    // In most plans every part has its record, and nothing needs to be evaluated.
    let is_new = |node: &&Node| {
        let record = loaded.state.current(&node.address);
        record.is_none_or(|it| {
            it.provider != program.owner(node).provider || it.kind != node.kind.name
        })
    };
    let has_new_part = program.nodes.iter().filter(is_new).any(|it| it.kind.known_by.is_some());
    let has_spare_record =
        loaded.state.records.keys().any(|it| program.node(&it.address).is_none());
    if !has_new_part && !has_spare_record {
        return;
    }
    // Two providers can lead to one cluster.
    let mut accounts = HashMap::new();
    for (key, cloud) in &refreshed.connections {
        if let Ok(Some(account)) = cloud.account(context.retry(cloud)).await {
            accounts.insert(Arc::clone(key), account.id.into());
        }
    }
    let (state, observed) = (&mut loaded.state, &mut refreshed.observed);
    Takeovers { program, state, observed, accounts }.run();
    loaded.existed.extend(refreshed.observed.taken_over.keys().cloned());
}

struct Takeovers<'a> {
    program: &'a Program,
    state: &'a mut State,
    observed: &'a mut Observed,
    /// By provider key, where the cloud tells.
    accounts: HashMap<Arc<str>, Arc<str>>,
}

impl Takeovers<'_> {
    fn run(mut self) {
        let program = self.program;
        let current = self.state.records.iter().filter(|(key, _)| !key.is_superseded());
        let mut holders: HashMap<_, _> = current
            .map(|(key, it)| (self.name(&it.provider, &it.kind, &it.id), key.clone()))
            .collect();
        // In this order, a namespace has moved before what is in it asks for its name.
        for node in program.nodes.iter().filter(|node| !program.part(node).lookup) {
            let names = self.declared_names(node);
            let Some(holder) = names.iter().find_map(|name| holders.get(name)).cloned() else {
                continue;
            };
            if holder == RecordKey::current(&node.address) {
                self.follow_provider(node);
                continue;
            }
            if self.is_still_declared(&holder) {
                continue;
            }
            // What the part had may go to a later part, and is deleted otherwise.
            if let Some(old) = self.state.current(&node.address) {
                let aside = old.superseded_key(&node.address);
                holders.insert(self.name(&old.provider, &old.kind, &old.id), aside.clone());
                self.rekey(&RecordKey::current(&node.address), aside);
            }
            self.take(node, &holder);
            for name in &names {
                holders.remove(name);
            }
        }
        let moves = self.observed.taken_over.iter();
        let new_of: HashMap<&Address, &Address> = moves.map(|(new, old)| (old, new)).collect();
        for record in self.state.records.values_mut().filter(|_| !new_of.is_empty()) {
            for dependency in &mut record.dependencies {
                if let Some(new) = new_of.get(dependency) {
                    dependency.clone_from(new);
                }
            }
            record.dependencies.sort();
        }
    }

    fn name(&self, provider: &Arc<str>, kind: &str, id: &str) -> Name {
        let account = self.accounts.get(provider).unwrap_or(provider);
        (Arc::clone(account), kind.to_owned(), id.to_owned())
    }

    fn declared_names(&self, node: &Node) -> Vec<Name> {
        let Some(ids) = node.kind.known_by else { return Vec::new() };
        let basis = self.state.current(&node.address).map_or(Basis::New, Basis::Existing);
        let evaluator = Evaluator::new(self.program, self.state, &self.observed.known);
        let Ok(body) = evaluator.body(node, basis) else { return Vec::new() };
        let provider = &self.program.owner(node).provider;
        let ids = ids(&body.config.reveal_known());
        ids.iter().map(|id| self.name(provider, node.kind.name, id)).collect()
    }

    /// Whether the record's own part names its object as before, or may.
    fn is_still_declared(&self, key: &RecordKey) -> bool {
        let node = self.program.node(&key.address).filter(|_| !key.is_superseded());
        let (Some(node), Some(record)) = (node, self.state.records.get(key)) else { return false };
        if node.kind.name != record.kind {
            return false;
        }
        let names = self.declared_names(node);
        names.is_empty() || names.contains(&self.name(&record.provider, &record.kind, &record.id))
    }

    fn take(&mut self, node: &Node, holder: &RecordKey) {
        let key = RecordKey::current(&node.address);
        self.rekey(holder, key.clone());
        self.follow_provider(node);
        self.observed.gone.remove(&key);
        self.observed.taken_over.insert(node.address.clone(), holder.address.clone());
    }

    /// Gives the part's record its provider, which leads to the same cluster as the one that it had.
    fn follow_provider(&mut self, node: &Node) {
        let provider = &self.program.owner(node).provider;
        let record = self.state.records.get_mut(&RecordKey::current(&node.address));
        if let Some(record) = record.filter(|record| record.provider != *provider) {
            record.provider = Arc::clone(provider);
            self.observed.taken_over.insert(node.address.clone(), node.address.clone());
        }
    }

    fn rekey(&mut self, from: &RecordKey, to: RecordKey) {
        if let Some(object) = self.observed.objects.remove(from) {
            self.observed.objects.insert(to.clone(), object);
        }
        if let Some(record) = self.state.records.remove(from) {
            self.state.records.insert(to, record);
        }
    }
}
