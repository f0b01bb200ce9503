//! The declared stack as a graph of parts, in an order that respects its dependencies.

mod lookups;
mod needs;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use kyku::__private::{
    Address, Blueprint, EnvName, Expr, Lowered, ProviderEntry, Trigger, closest,
};
use kyku::provider::{Kind, Part};
use kyku::{Error, ResourceId, Result, Stack, Value};
pub use needs::Needs;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::errors::{Errors, Outcome};
use crate::record_key::RecordKey;
use crate::state::{Record, State};

/// The most members of a cycle that its error names.
const NAMED_IN_CYCLE: usize = 10;

/// What a stack is called where it does not call `stack.name`.
pub struct DefaultNames {
    /// The crate's name, from which a new state's prefix is made.
    pub package: String,
    /// The binary's, which tells two stacks of one crate apart.
    pub binary: String,
}

pub struct Program {
    /// The stack's name, which its state records.
    pub name: String,
    /// The prefix that a new state gets.
    pub new_prefix: String,
    pub env: EnvName,
    pub blueprint: Blueprint,
    /// Each comes after all that it depends on.
    pub nodes: Vec<Node>,
    /// What each provider's settings refer to.
    pub settings_needs: BTreeMap<String, Needs>,
    /// What each of the stack's outputs refers to.
    pub output_needs: BTreeMap<String, Needs>,
    /// The version that each generated secret is declared at.
    pub generated: BTreeMap<String, u32>,
    /// By provider key.
    kinds: HashMap<Arc<str>, Vec<&'static Kind>>,
    positions: HashMap<Address, usize>,
    resources: BTreeMap<ResourceId, usize>,
    /// The ids in every `replace_on`.
    watched: BTreeSet<ResourceId>,
}

/// One declared part.
pub struct Node {
    pub address: Address,
    pub kind: &'static Kind,
    pub needs: Needs,
    /// Its resource's place among the declarations, and its own among that resource's parts.
    pub place: (usize, usize),
}

impl Program {
    /// Runs the user's closure. What is wrong with the result is kept for [`check`](Self::check),
    /// since commands that only read state work all the same.
    pub fn declare(
        defaults: &DefaultNames,
        env: &EnvName,
        closure: impl FnOnce(&Stack) -> Result<()>,
    ) -> Self {
        let blueprint = kyku::__private::declare(env, closure);
        let name = blueprint.name.as_ref();
        let ids = blueprint.resources.iter().map(|resource| resource.id.clone());
        let kinds = blueprint.providers.iter().map(|it| (Arc::clone(&it.key), it.provider.kinds()));
        let triggers = blueprint.resources.iter().flat_map(|it| &it.lifecycle.replace_on);
        let watched = triggers.filter_map(|trigger| match trigger {
            Trigger::Resource(id) => Some(id.clone()),
            Trigger::Value(_) => None,
        });
        let mut program = Self {
            name: name.unwrap_or(&defaults.binary).clone(),
            new_prefix: State::prefix_for(name.unwrap_or(&defaults.package), env),
            env: env.clone(),
            resources: ids.zip(0..).collect(),
            kinds: kinds.collect(),
            watched: watched.collect(),
            blueprint,
            nodes: Vec::new(),
            settings_needs: BTreeMap::new(),
            output_needs: BTreeMap::new(),
            generated: BTreeMap::new(),
            positions: HashMap::new(),
        };
        let mut errors = Vec::new();
        let nodes = program.link(&mut errors);
        // A resource that failed to lower has no outputs, and its users would each say so.
        if !program.blueprint.problems.errors.is_empty() {
            errors.clear();
        }
        program.order(nodes, &mut errors);
        program.link_through_lookups();
        program.blueprint.problems.errors.append(&mut errors);
        program
    }

    /// Fails with every declaration error, and with what policies refuse unless they are `waived`.
    pub fn check(&self, waived: bool) -> Outcome<()> {
        let violations = self.blueprint.violations.iter().filter(|_| !waived);
        Errors::check(self.blueprint.problems.errors.iter().chain(violations).cloned().collect())
    }

    pub fn position(&self, address: &Address) -> Option<usize> {
        self.positions.get(address).copied()
    }

    pub fn node(&self, address: &Address) -> Option<&Node> {
        self.nodes.get(self.position(address)?)
    }

    pub fn resource(&self, id: &ResourceId) -> Option<&Lowered> {
        self.blueprint.resources.get(self.place(id)?)
    }

    /// Where the resource stands among the declarations.
    pub fn place(&self, id: &ResourceId) -> Option<usize> {
        self.resources.get(id).copied()
    }

    pub fn owner(&self, node: &Node) -> &Lowered {
        &self.blueprint.resources[node.place.0]
    }

    pub fn part(&self, node: &Node) -> &Part {
        &self.owner(node).parts[node.place.1].1
    }

    /// A resource is replaced through its main part, and its other parts follow as they need to.
    pub fn stands_for_resource(&self, node: &Node) -> bool {
        node.address.part.is_none()
            || self.owner(node).parts.iter().all(|(address, _)| address.part.is_some())
    }

    /// Whether a `replace_on` names the resource, or a module around it.
    pub fn is_watched(&self, id: &ResourceId) -> bool {
        self.watched.iter().any(|watched| id.is_within(watched.as_str()))
    }

    /// A record with what the declaration alone tells, and nothing yet of an object.
    pub fn new_record(&self, node: &Node) -> Record {
        let owner = self.owner(node);
        Record {
            type_name: owner.info.name.into(),
            provider: owner.provider.clone(),
            protect: owner.lifecycle.protect,
            retain: owner.lifecycle.retain,
            kind: node.kind.name.to_owned(),
            dependencies: node.needs.parts.clone(),
            stage: self.part(node).stage,
            ..Record::default()
        }
    }

    pub fn provider(&self, key: &str) -> Option<&ProviderEntry> {
        self.blueprint.providers.iter().find(|entry| &*entry.key == key)
    }

    /// How the first provider that can finds credentials for S3.
    pub fn s3_access(&self) -> crate::state::store::Access {
        self.blueprint.providers.iter().find_map(|entry| entry.provider.s3_access())
    }

    /// The parts that the provider's settings are made from.
    pub fn settings_parts(&self, key: &str) -> &[Address] {
        self.settings_needs.get(key).map_or(&[], |needs| &needs.parts)
    }

    /// Whether the provider's objects live in a cluster of this stack, and so go with it.
    pub fn is_in_cluster(&self, key: &str) -> bool {
        self.provider(key).is_some_and(|entry| self.is_cluster(&entry.settings))
    }

    fn is_cluster(&self, value: &Value) -> bool {
        let Value::Deferred(deferred) = value else { return false };
        match deferred.expr() {
            Expr::Cluster(_) => true,
            Expr::Secret(inner) | Expr::Plain(inner) => self.is_cluster(inner),
            Expr::Output { resource, name } => self
                .resource(resource)
                .and_then(|owner| owner.outputs.get(name))
                .is_some_and(|output| self.is_cluster(output)),
            _ => false,
        }
    }

    /// The kind of a stored object, which its provider must still be there to tell.
    pub fn kind_of(&self, key: &RecordKey, record: &Record) -> Result<&'static Kind> {
        let kinds = self.kinds.get(&record.provider);
        if let Some(kind) = kinds.into_iter().flatten().find(|kind| kind.name == record.kind) {
            return Ok(kind);
        }
        let id = &key.address.resource;
        let error = if record.kind.is_empty() {
            Error::new("state does not say what sort of cloud object it is")
                .help(format!("run `import {id} {}`, or forget it with `state rm {id}`", record.id))
        } else if kinds.is_some() && record.is_of_plugin() {
            Error::new(format!("it is in state, but the type `{}` is no longer generated", record.kind))
                .help(format!("add it again with `kyku provider add`, for one more apply, which deletes the object; or forget that with `state rm {id}`"))
        } else if kinds.is_some() {
            Error::new(format!("the provider `{}` has no kind `{}`", record.provider, record.kind))
                .help("turn on the provider's cargo feature for it, or use the version of the provider that made it")
        } else {
            let line = match record.provider.split_once('.') {
                Some(("custom", name)) => format!("stack.handler::<{name}>();"),
                Some((_, alias)) => format!("stack.provider_as({alias:?}, ..);"),
                None => "stack.provider(..);".to_owned(),
            };
            Error::new(format!("it is in state, but its provider `{}` is no longer registered", record.provider))
                .help(format!("keep the line `{line}` for one more apply, which deletes it; or forget it with `state rm {id}`"))
        };
        Err(self.blame_record(key, error))
    }

    /// Every kind that the provider makes.
    pub fn kinds_of(&self, provider: &str) -> &[&'static Kind] {
        self.kinds.get(provider).map_or(&[], Vec::as_slice)
    }

    /// The resource `id`, or all that is in the module `id`.
    pub fn within<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Lowered> {
        let from = self
            .resources
            .range::<str, _>((std::ops::Bound::Included(id), std::ops::Bound::Unbounded));
        from.take_while(move |(other, _)| other.as_str().starts_with(id))
            .filter(move |(other, _)| other.is_within(id))
            .filter_map(|(_, place)| self.blueprint.resources.get(*place))
    }

    /// The next step after `typed` named no declared resource.
    pub fn suggest(&self, typed: &str) -> String {
        match closest(typed, self.resources.keys().map(ResourceId::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "give the `id` of a resource or module; `graph` shows them all".to_owned(),
        }
    }

    /// Names the resource of `address` in `error`, and its line if it is declared.
    pub fn blame(&self, address: &Address, error: Error) -> Error {
        let error = match self.node(address).and_then(|node| self.part(node).origin.as_ref()) {
            Some(origin) => error.context(origin),
            None => error,
        };
        let error = match &address.part {
            Some(part) => error.context(format!("its part `{part}`")),
            None => error,
        };
        match self.resource(&address.resource) {
            Some(resource) => error.on(&resource.id).at(resource.location),
            None => error.on(&address.resource),
        }
    }

    /// The same, and it says so if the object is a superseded one.
    pub fn blame_record(&self, key: &RecordKey, error: Error) -> Error {
        let error =
            if key.is_superseded() { error.context("its superseded object") } else { error };
        self.blame(&key.address, error)
    }

    /// Everything that is needed anywhere in the stack.
    pub fn all_needs(&self) -> impl Iterator<Item = &Needs> {
        self.nodes
            .iter()
            .map(|node| &node.needs)
            .chain(self.settings_needs.values())
            .chain(self.output_needs.values())
    }

    /// Finds what each value refers to.
    fn link(&mut self, errors: &mut Vec<Error>) -> Vec<Node> {
        let mut settings_needs = BTreeMap::new();
        for entry in &self.blueprint.providers {
            let mut needs = Needs::default();
            errors.extend(
                needs.add(self, &entry.settings).err().map(|error| error.at(entry.location)),
            );
            settings_needs.insert(entry.key.to_string(), needs);
        }
        let mut output_needs = BTreeMap::new();
        for (name, output) in &self.blueprint.outputs {
            let mut needs = Needs::default();
            if let Err(error) = needs.add(self, &output.value) {
                errors.push(error.context(format!("the output {name:?}")).at(output.location));
            }
            output_needs.insert(name.clone(), needs);
        }
        let mut nodes = Vec::with_capacity(self.blueprint.resources.len());
        for (outer, resource) in self.blueprint.resources.iter().enumerate() {
            let mut common = settings_needs.get(&*resource.provider).cloned().unwrap_or_default();
            common.add_whole_clusters(self);
            let mut failed = common.add_dependencies(self, resource).err();
            failed = failed.or(common.add_triggers(self, resource).err());
            for (inner, (address, part)) in resource.parts.iter().enumerate() {
                let mut needs = common.clone();
                for value in part.after.iter().chain([&part.body]) {
                    failed = failed.or(needs.add(self, value).err());
                }
                needs.parts.sort();
                needs.parts.dedup();
                nodes.push(Node {
                    address: address.clone(),
                    kind: part.kind,
                    needs,
                    place: (outer, inner),
                });
            }
            errors.extend(failed.map(|error| error.on(&resource.id).at(resource.location)));
        }
        (self.settings_needs, self.output_needs) = (settings_needs, output_needs);
        nodes
    }

    fn order(&mut self, nodes: Vec<Node>, errors: &mut Vec<Error>) {
        let mut graph = DiGraph::<(), ()>::with_capacity(nodes.len(), nodes.len());
        let indices: HashMap<_, _> =
            nodes.iter().map(|node| (&node.address, graph.add_node(()))).collect();
        for (index, node) in nodes.iter().enumerate() {
            for needed in node.needs.parts.iter().filter_map(|address| indices.get(address)) {
                graph.add_edge(NodeIndex::new(index), *needed, ());
            }
        }
        // Components come with their dependencies first.
        let components = kosaraju_scc(&graph);
        for members in components
            .iter()
            .filter(|members| members.len() > 1 || graph.contains_edge(members[0], members[0]))
        {
            let mut members: Vec<_> = members.iter().map(|index| &nodes[index.index()]).collect();
            members.sort_by_key(|node| node.place);
            let mut names: Vec<_> =
                members.iter().map(|node| format!("`{}`", node.address.resource)).collect();
            names.dedup();
            let more = if names.len() > NAMED_IN_CYCLE { " and more" } else { "" };
            names.truncate(NAMED_IN_CYCLE);
            let error = Error::new(format!(
                "there is a cycle of dependencies among {}{more}",
                names.join(", ")
            ))
            .help("remove a `depends_on` or a reference between them");
            let first = self.owner(members[0]);
            errors.push(error.on(&first.id).at(first.location));
        }
        let mut slots: Vec<_> = nodes.into_iter().map(Some).collect();
        self.nodes =
            components.iter().flatten().filter_map(|index| slots[index.index()].take()).collect();
        self.positions = self
            .nodes
            .iter()
            .enumerate()
            .map(|(position, node)| (node.address.clone(), position))
            .collect();
    }
}
