//! What stands between a plan and the loss of an object: `protect`, `retain`, ownership, the
//! kinds' own checks, and strays.

use std::collections::{HashMap, HashSet};

use kyku::provider::{Health, Mark, Object, Removal};
use kyku::{Error, ResourceId, Result};

use super::{Action, Inputs, Plan, Step};
use crate::cloud::check_owner;
use crate::state::{Status, is_superseded};

pub(super) fn apply(inputs: Inputs<'_>, plan: &mut Plan) {
    let main_goes = |step: &&Step| step.old.is_some() && step.address.part.is_none();
    let going: HashSet<_> =
        plan.steps.iter().filter(main_goes).map(|step| step.address.resource.clone()).collect();
    let strays: HashMap<_, _> = inputs
        .survey
        .strays
        .iter()
        .map(|stray| ((stray.marked_id(), stray.kind.name), stray))
        .collect();
    for step in plan.steps.iter_mut().filter(|step| step.error.is_none()) {
        step.error = removal(inputs, step, &going).err();
        let Some(node) = step
            .node
            .filter(|_| step.action.creates() && !strays.is_empty())
            .and_then(|node| inputs.context.program.nodes.get(node))
        else {
            continue;
        };
        let was_cut_short = || {
            inputs.state.lost_creates.iter().any(|lost| lost.address == step.address.to_string())
        };
        if node.kind.revives && was_cut_short() {
            continue;
        }
        if let Some(stray) = strays.get(&(Mark::id_of(&step.address).as_str(), node.kind.name)) {
            let message = format!(
                "the {} {} has this stack's tag and this id, but is not in state",
                stray.kind.name, stray.object.id
            );
            step.error = Some(Error::new(message).help("if someone else applied, run `git pull`; otherwise `import --strays` takes it into state"));
        }
    }
}

/// Decides whether the step's old object is deleted or forgotten, or refuses both. `going` holds
/// the resources whose main part goes.
fn removal(inputs: Inputs<'_>, step: &mut Step, going: &HashSet<ResourceId>) -> Result<()> {
    let Inputs { context, state, survey, options, .. } = inputs;
    let (Some(old), Some(record)) = (&mut step.old, state.records.get(&step.address)) else {
        return Ok(());
    };
    let id = &step.address.resource;
    let declared = context
        .program
        .resource(id)
        .filter(|resource| resource.parts.iter().any(|(_, part)| !part.lookup));
    let (protect, retain) = declared
        .map_or((record.protect, record.retain), |it| (it.lifecycle.protect, it.lifecycle.retain));
    // A rule or an attachment may come and go while its resource stays.
    let has_no_main = declared
        .is_some_and(|resource| resource.parts.iter().all(|(address, _)| address.part.is_some()));
    let is_the_resource = options.destroy
        || declared.is_none()
        || has_no_main
        || going.contains(id)
        || old.kind.holds_data;
    if record.status == Status::Twin {
        return Ok(());
    }
    if (retain && is_the_resource) || (record.retain && is_superseded(&step.address)) {
        old.forgotten = true;
        return Ok(());
    }
    if protect && is_the_resource && !is_superseded(&step.address) {
        let (verb, help) = match (step.action, declared) {
            (Action::Delete, None) => (
                "delete",
                "declare it again without `protect`, apply, and then remove it; or forget it with `state rm`",
            ),
            (Action::Delete, Some(_)) => {
                ("delete", "remove `protect: true` from it, or leave it out with `--exclude`")
            }
            _ => (
                "replace",
                "undo the edit that replaces it or what it depends on, or remove `protect: true`",
            ),
        };
        return Err(
            Error::new(format!("it is protected, and this plan would {verb} it")).help(help)
        );
    }
    let observed = survey.observed.get(&step.address);
    observed.map_or(Ok(()), |object| check_owner(old.kind, record, object, &state.prefix))?;
    let never_served = record.status == Status::Creating
        && observed.is_some_and(|object| matches!(object.health, Health::Failed(_)));
    match old.kind.before_delete.filter(|_| !never_served) {
        Some(check) => {
            check(&Removal::new(&old.config.reveal_known(), observed.unwrap_or(&Object::default())))
        }
        None => Ok(()),
    }
}
