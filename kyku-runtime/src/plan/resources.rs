//! What the steps of its parts come to, for a resource as a whole.

use std::collections::BTreeMap;

use kyku::ResourceId;
pub use kyku::plan::Action;

use super::{Inputs, Step, StepAction};

pub struct ResourceChange {
    pub id: ResourceId,
    pub action: Action,
    /// The position of each of its steps that is shown, and what that does.
    pub steps: Vec<(usize, Action)>,
    /// Whether it deletes something that holds data.
    pub loses_data: bool,
}

/// In the order of the declarations, and then what is no longer declared.
pub(super) fn changes(inputs: Inputs<'_>, steps: &[Step]) -> Vec<ResourceChange> {
    let mut by_resource = BTreeMap::<_, Vec<_>>::new();
    for (position, step) in steps.iter().enumerate() {
        if let Some(action) = shown_action(step) {
            let id = &step.key.address.resource;
            let place = inputs.program.place(id).unwrap_or(usize::MAX);
            by_resource.entry((place, id)).or_default().push((position, action));
        }
    }
    let mut changes = Vec::with_capacity(by_resource.len());
    for ((_, id), mut shown) in by_resource {
        shown.sort_by_key(|(position, _)| &steps[*position].key);
        let parts: Vec<_> = shown.iter().map(|&(at, action)| (&steps[at], action)).collect();
        let loses_data = parts.iter().any(|(step, _)| {
            step.deletes() && step.old.as_ref().is_some_and(|old| old.kind.holds_data)
        });
        let action = resource_action(inputs, id, &parts);
        changes.push(ResourceChange { id: id.clone(), action, steps: shown, loses_data });
    }
    changes
}

fn shown_action(step: &Step) -> Option<Action> {
    match step.action {
        StepAction::Idle | StepAction::LookUp | StepAction::Tidy => None,
        StepAction::Record => Some(Action::Record),
        StepAction::Create => Some(Action::Create),
        StepAction::Update => Some(Action::Update),
        // The old one goes with its cluster, whose own replace the plan shows.
        StepAction::Replace if step.relocates() => Some(Action::Create),
        StepAction::Replace | StepAction::ReplaceBeside => Some(Action::Replace),
        StepAction::Delete if step.forgets() => Some(Action::Forget),
        StepAction::Delete => Some(Action::Delete),
    }
}

fn resource_action(inputs: Inputs<'_>, id: &ResourceId, parts: &[(&Step, Action)]) -> Action {
    let has = |wanted| parts.iter().any(|(_, action)| *action == wanted);
    let is_main = |step: &Step| step.key.address.part.is_none() && !step.key.is_superseded();
    let main = parts.iter().find(|(step, _)| is_main(step)).map(|(_, action)| *action);
    if let Some(action @ (Action::Create | Action::Replace | Action::Delete)) = main {
        return action;
    }
    let Some(declared) = inputs.program.resource(id).filter(|_| !inputs.options.destroy) else {
        return if has(Action::Delete) { Action::Delete } else { Action::Forget };
    };
    // A resource of several equal parts, such as a manifest, has no main one to go by.
    let is_new = has(Action::Create) && !inputs.state.has_resource(id);
    if is_new || parts.iter().all(|(step, _)| step.relocates()) {
        return Action::Create;
    }
    if has(Action::Replace) && declared.parts.iter().all(|(address, _)| address.part.is_some()) {
        return Action::Replace;
    }
    if parts.iter().any(|(_, action)| !matches!(action, Action::Record | Action::Forget)) {
        return Action::Update;
    }
    if main == Some(Action::Forget) { Action::Forget } else { Action::Record }
}
