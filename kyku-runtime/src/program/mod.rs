//! The declared stack as a graph of parts, checked and in an order that respects its dependencies.

mod checks;
mod needs;

use std::collections::{BTreeMap, HashMap};

use kyku::__private::{Address, Blueprint, EnvName, Lowered, ProviderEntry, closest};
use kyku::provider::{Kind, Part};
use kyku::{Error, ResourceId, Result, Stack};
pub use needs::Needs;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::errors::{Errors, Outcome};
use crate::state::Record;

/// The most members of a cycle that its error names.
const NAMED_IN_CYCLE: usize = 10;

pub struct Program {
    pub name: String,
    pub env: EnvName,
    pub blueprint: Blueprint,
    /// Each comes after all that it depends on.
    pub nodes: Vec<Node>,
    /// What each provider's settings refer to.
    pub settings_needs: BTreeMap<String, Needs>,
    pub output_needs: Needs,
    /// The version that each generated secret is declared at.
    pub generated: BTreeMap<String, u32>,
    positions: HashMap<Address, usize>,
    resources: BTreeMap<ResourceId, usize>,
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
        default_name: &str,
        env: &EnvName,
        closure: impl FnOnce(&Stack) -> Result<()>,
    ) -> Self {
        let blueprint = kyku::__private::declare(env, closure);
        let ids = blueprint
            .resources
            .iter()
            .enumerate()
            .map(|(place, resource)| (resource.id.clone(), place));
        let mut program = Self {
            name: blueprint.name.clone().unwrap_or_else(|| default_name.to_owned()),
            env: env.clone(),
            resources: ids.collect(),
            blueprint,
            nodes: Vec::new(),
            settings_needs: BTreeMap::new(),
            output_needs: Needs::default(),
            generated: BTreeMap::new(),
            positions: HashMap::new(),
        };
        // A resource that failed to lower has no outputs, and its users would each say so.
        let is_whole = program.blueprint.problems.errors.is_empty();
        let mut errors = Vec::new();
        let nodes = program.link(&mut errors);
        if !is_whole {
            errors.clear();
        }
        program.order(nodes, &mut errors);
        let mut found = if is_whole && errors.is_empty() {
            checks::run(&mut program)
        } else {
            Default::default()
        };
        let problems = &mut program.blueprint.problems;
        problems.errors.extend(errors.into_iter().chain(found.errors));
        problems.warnings.append(&mut found.warnings);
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
            ..Record::default()
        }
    }

    pub fn provider(&self, key: &str) -> Option<&ProviderEntry> {
        self.blueprint.providers.iter().find(|entry| &*entry.key == key)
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
        let error = match &address.part {
            Some(part) => error.context(format!("its part `{part}`")),
            None => error,
        };
        match self.resource(&address.resource) {
            Some(resource) => error.on(&resource.id).at(resource.location),
            None => error.on(&address.resource),
        }
    }

    /// Everything that is needed anywhere in the stack.
    pub fn all_needs(&self) -> impl Iterator<Item = &Needs> {
        self.nodes
            .iter()
            .map(|node| &node.needs)
            .chain(self.settings_needs.values())
            .chain([&self.output_needs])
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
        let mut output_needs = Needs::default();
        for (name, output) in &self.blueprint.outputs {
            let error = output_needs.add(self, &output.value).err();
            errors
                .extend(error.map(|error| {
                    error.context(format!("the output {name:?}")).at(output.location)
                }));
        }
        let mut nodes = Vec::with_capacity(self.blueprint.resources.len());
        for (outer, resource) in self.blueprint.resources.iter().enumerate() {
            let mut common = settings_needs.get(&*resource.provider).cloned().unwrap_or_default();
            let mut failed = common.add_dependencies(self, resource).err();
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
