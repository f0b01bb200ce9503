//! Planning: a pure function of what is declared, stored and observed.

mod compare;
pub mod diff;
mod guards;
pub mod ignore;
pub mod names;
mod order;
mod pairs;
mod select;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use compare::{Match, satisfied};
use diff::Difference;
use kyku::__private::Address;
use kyku::provider::{KeyPath, Kind};
use kyku::{Error, ResourceId};
pub use order::{Half, Task};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::data::Data;
use crate::errors::{Errors, Outcome};
use crate::refresh::Survey;
use crate::state::State;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub destroy: bool,
    pub targets: Vec<String>,
    pub excludes: Vec<String>,
    pub replace: Vec<String>,
}

impl Options {
    pub fn is_partial(&self) -> bool {
        !self.targets.is_empty() || !self.excludes.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// There is nothing to do. The step only keeps its place in the order.
    Idle,
    /// A lookup whose query is known only after apply.
    LookUp,
    /// Bookkeeping that the plan does not show: dependencies, a status, a mark.
    Tidy,
    /// Only state changes, in a way that the plan shows.
    Record,
    Create,
    Update,
    /// Delete, then create.
    Replace,
    /// Create, then delete.
    ReplaceBeside,
    Delete,
}

impl Action {
    pub fn replaces(self) -> bool {
        matches!(self, Self::Replace | Self::ReplaceBeside)
    }

    pub fn creates(self) -> bool {
        self == Self::Create || self.replaces()
    }

    pub fn is_shown(self) -> bool {
        !matches!(self, Self::Idle | Self::LookUp | Self::Tidy)
    }
}

/// What happens to one part.
pub struct Step {
    pub address: Address,
    pub action: Action,
    /// Its place in the program, unless it is being deleted.
    pub node: Option<usize>,
    /// The request as planned, which the one that is sent must agree with.
    pub body: Data,
    pub differences: Vec<Difference>,
    /// The object that goes, in a delete or a replace.
    pub old: Option<Old>,
    pub note: Option<String>,
    /// Why it cannot be done. It fails the plan unless the step is left out.
    pub error: Option<Error>,
    /// It goes to a cluster that is being replaced.
    pub relocates: bool,
}

/// An object that a step gets rid of.
pub struct Old {
    pub kind: &'static Kind,
    /// What was last applied, with the local keys as they are declared now.
    pub config: Data,
    /// It is only taken out of state.
    pub forgotten: bool,
}

pub struct OutputChange {
    pub name: String,
    pub old: Option<Data>,
    pub new: Option<Data>,
}

/// A secret that could not be compared with what was last applied.
pub struct Uncompared {
    pub address: Address,
    pub path: KeyPath,
    pub could_replace: bool,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Empty if every step is idle.
    pub tasks: Vec<Task>,
    pub outputs: Vec<OutputChange>,
    pub uncompared: Vec<Uncompared>,
    pub warnings: Vec<Error>,
}

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub context: &'a Context<'a>,
    pub state: &'a State,
    pub survey: &'a Survey,
    pub options: &'a Options,
    /// The earlier id of each resource that has moved.
    pub moved: &'a BTreeMap<ResourceId, ResourceId>,
}

pub fn plan(inputs: Inputs<'_>) -> Outcome<Plan> {
    select::check_names(inputs)?;
    let (mut plan, mut pending) = steps::all(inputs, &BTreeSet::new())?;
    if plan.steps.iter().any(|step| step.action != Action::Idle) {
        let mut tasks = order::tasks(inputs, &mut plan)?;
        if inputs.options.is_partial() {
            let left_out = select::left_out(inputs, &plan, &tasks);
            // Outputs must not wait for what will not happen, so the plan is made again without it.
            (plan, pending) = steps::all(inputs, &left_out)?;
            tasks = order::tasks(inputs, &mut plan)?;
        }
        plan.tasks = tasks;
    }
    let mut errors: Vec<_> = plan
        .steps
        .iter()
        .filter_map(|step| Some(inputs.context.program.blame(&step.address, step.error.clone()?)))
        .collect();
    errors.dedup();
    Errors::check(errors)?;
    plan.outputs = steps::outputs(inputs, &pending)?;
    Ok(plan)
}

/// What tells an object from every other of its kind, where the kind has that and it is known.
pub fn identity(
    provider: &Arc<str>,
    kind: &'static Kind,
    config: &Data,
) -> Option<(Arc<str>, &'static str, String)> {
    let values = kind.identity.iter().map(|keys| {
        let path = KeyPath::dotted(keys);
        let json = config.at(&path).map_or(Some(kyku::Json::Null), Data::reveal)?;
        Some(compare::normal(kind, &path, json))
    });
    let values: Vec<_> = values.collect::<Option<_>>()?;
    values
        .iter()
        .any(|value| !value.is_null())
        .then(|| (Arc::clone(provider), kind.name, kyku::Json::from(values).to_string()))
}
