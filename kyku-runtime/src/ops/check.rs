//! Asking the clouds about a plan before anything is deleted. A create that is refused after its
//! delete leaves nothing running.

use std::collections::HashSet;

use futures_util::stream::{self, StreamExt};
use kyku::Error;
use kyku::provider::Checked;

use crate::context::Context;
use crate::driver::{Driver, Proposed};
use crate::errors::{Errors, Outcome};
use crate::plan::{Plan, StepAction};
use crate::state::State;

/// Fails with what a cloud would refuse. Returns a warning for each that could not be asked.
pub(super) async fn before_deleting(
    context: &Context<'_>,
    driver: &dyn Driver,
    state: &State,
    plan: &Plan,
) -> Outcome<Vec<Error>> {
    if !plan.deletes() {
        return Ok(Vec::new());
    }
    let program = context.program;
    let replaces = plan.steps.iter().filter(|step| step.action.replaces());
    let replaced: HashSet<_> = replaces.map(|step| &step.key.address).collect();
    let mut proposals = Vec::new();
    for step in
        plan.steps.iter().filter(|it| it.action.creates() || it.action == StepAction::Update)
    {
        let Some(node) = step.node(program) else { continue };
        // The cluster that it goes to is not there to be asked.
        if program
            .settings_parts(&program.owner(node).provider)
            .iter()
            .any(|it| replaced.contains(it))
        {
            continue;
        }
        let has_new_parent = node.needs.parts.iter().any(|part| replaced.contains(part));
        proposals.push(Proposed { step, node, state, has_new_parent });
    }
    let each = stream::iter(&proposals).map(async |it| (it.node, driver.check(it).await));
    let answers: Vec<_> = each.buffered(context.settings.parallelism).collect().await;
    let (mut refusals, mut warnings, mut unasked) = (Vec::new(), Vec::new(), HashSet::new());
    for (node, answer) in answers {
        match answer {
            Ok(Checked::Refused(refusal)) => refusals.push(program.blame(&node.address, refusal)),
            Err(error) if unasked.insert(&program.owner(node).provider) => {
                let what = "the cloud could not be asked whether it would take this, so a delete may come before a refusal";
                warnings.push(program.blame(&node.address, error.context(what)));
            }
            _ => {}
        }
    }
    Errors::check(refusals)?;
    Ok(warnings)
}
