//! What a new object could collide with: an old one of the same name, or a stray.

use std::collections::HashMap;

use kyku::Error;
use kyku::provider::Mark;

use crate::keys::identity;
use crate::plan::{Inputs, Reason, Step, StepAction};

/// A step that wants the name of an old object, and the step that gets rid of that object.
#[derive(Clone, Copy)]
pub(super) struct Handover {
    pub taker: usize,
    pub giver: usize,
}

pub(super) fn handovers(inputs: Inputs<'_>, steps: &[Step]) -> Vec<Handover> {
    let mut givers = HashMap::<_, Vec<_>>::new();
    for (position, step) in steps.iter().enumerate() {
        if let Some(old) = step.old.as_ref().filter(|_| step.reason != Some(Reason::GoneAlready))
            && let Some(name) = identity(&old.record.provider, old.kind, &old.record.config)
        {
            givers.entry(name).or_default().push(position);
        }
    }
    let mut handovers = Vec::new();
    for (taker, step) in steps.iter().enumerate() {
        if !givers.is_empty()
            && (step.action.creates() || step.action == StepAction::Update)
            && let Some(node) = step.node(inputs.program)
            && let Some(name) =
                identity(&inputs.program.owner(node).provider, node.kind, &step.body)
        {
            let each = givers.get(&name).into_iter().flatten();
            handovers.extend(each.map(|&giver| Handover { taker, giver }));
        }
    }
    handovers
}

pub(super) fn check(inputs: Inputs<'_>, steps: &mut [Step]) {
    for Handover { taker, giver } in handovers(inputs, steps) {
        let (new, old) = (&steps[taker], &steps[giver]);
        let old_id = old.key.address.resource.clone();
        let is_renamed = new.key.address.resource != old_id;
        let keep_it = format!("to keep that object, add `moved_from: \"{old_id}\"`");
        // The create would fail, or take the retained object over, after state had let go of it.
        if old.forgets() && new.action.creates() && !new.relocates() {
            let help = match is_renamed {
                true => format!("give it another name; or, {keep_it}"),
                false => "give it another `name`, or remove `retain: true`. Where the name is left to Kyku, `create_before_destroy: true` picks a new one".to_owned(),
            };
            let message = format!(
                "it would have the same name as the object of `{old_id}` that `retain` keeps"
            );
            steps[taker].error.get_or_insert(Error::new(message).help(help));
        } else if is_renamed && new.action == StepAction::Create && old.action == StepAction::Delete
        {
            let message = format!("it has the same name as `{old_id}`, which is deleted first");
            steps[taker].warnings.push(Error::new(message).help(keep_it));
        }
    }
    refuse_strays(inputs, steps);
}

/// A stray with the part's id is most likely the part, made by a run that this state has missed.
fn refuse_strays(inputs: Inputs<'_>, steps: &mut [Step]) {
    let strays: HashMap<_, _> =
        inputs.observed.strays.iter().map(|it| ((it.marked_id(), it.kind.name), it)).collect();
    for step in steps.iter_mut().filter(|step| step.action.creates() && !strays.is_empty()) {
        let Some(node) = step.node(inputs.program) else { continue };
        if let Some(stray) = strays.get(&(Mark::id_of(&node.address).as_str(), node.kind.name)) {
            let error = Error::new(format!(
                "the {} {} has this stack's tag and this id, but is not in state",
                stray.kind.name, stray.object.id
            ))
            .help("if someone else applied, run `git pull`. If it belongs to another stack of the same name, give this one its own with `stack.name`. Otherwise `import --strays` takes it into state");
            step.error.get_or_insert(error);
        }
    }
}
