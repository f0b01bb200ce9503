//! Planning: a function of the program, the state, what was observed and the options.
//!
//! `decide` says what happens to each part, asking a [`Judge`] what a change takes. `arrange` then
//! applies the guards, puts the steps in order, and selects among them. Neither reads a cloud, a
//! clock, a variable or a global.

mod arrange;
mod decide;
mod judge;
mod options;
mod outputs;
mod resources;
mod step;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

#[cfg(test)]
pub use arrange::Wait;
pub use arrange::{Half, Task};
pub use judge::{Judge, Judgement, Question, Tables};
use kyku::ResourceId;
pub use options::Options;
pub use outputs::OutputChange;
pub use resources::{Action, ResourceChange};
pub use step::{Old, Reason, Step, StepAction};

use crate::errors::{Errors, Outcome};
use crate::eval::{Evaluator, Pending};
use crate::observed::Observed;
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::state::State;

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub program: &'a Program,
    pub state: &'a State,
    pub observed: &'a Observed,
    pub options: &'a Options,
    /// The earlier id of each resource that has moved.
    pub moved: &'a BTreeMap<ResourceId, ResourceId>,
}

impl<'a> Inputs<'a> {
    /// Evaluates as things will stand once the `pending` attributes have changed.
    fn evaluator(self, pending: &'a Pending) -> Evaluator<'a> {
        Evaluator::new(self.program, self.state, &self.observed.known).after(pending)
    }
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Empty if every step is idle.
    pub tasks: Vec<Task>,
    /// The steps that are shown, under their resources.
    pub resources: Vec<ResourceChange>,
    pub outputs: Vec<OutputChange>,
}

impl Plan {
    /// Whether it deletes an object, in a replace or outright.
    pub fn deletes(&self) -> bool {
        self.steps.iter().any(Step::deletes)
    }

    pub fn creates(&self) -> bool {
        self.steps.iter().any(|step| step.action.creates())
    }
}

pub async fn plan(inputs: Inputs<'_>, judge: &dyn Judge) -> Outcome<Plan> {
    arrange::check_names(inputs)?;
    let (mut plan, mut pending) = draft(inputs, judge, &BTreeSet::new()).await?;
    if inputs.options.is_partial() && !plan.tasks.is_empty() {
        // What stays must not wait for what will not happen, so the plan is made again without it.
        let left_out = arrange::left_out(inputs.options, &plan.steps, &plan.tasks);
        (plan, pending) = draft(inputs, judge, &left_out).await?;
    }
    let mut errors = Vec::new();
    for step in &plan.steps {
        if let Some(error) = &step.error {
            errors.push(inputs.program.blame_record(&step.key, error.clone()));
        }
    }
    Errors::check(errors)?;
    plan.resources = resources::changes(inputs, &plan.steps);
    plan.outputs = outputs::changes(inputs, &pending)?;
    Ok(plan)
}

/// The steps and tasks for all that is not `left_out`, and the attributes that they change.
async fn draft(
    inputs: Inputs<'_>,
    judge: &dyn Judge,
    left_out: &BTreeSet<RecordKey>,
) -> Outcome<(Plan, Pending)> {
    let (mut steps, pending) = decide::steps(inputs, judge, left_out).await?;
    let tasks = arrange::tasks(inputs, &mut steps);
    Ok((Plan { steps, tasks, ..Plan::default() }, pending))
}
