//! What stands between a plan and the loss of an object: `protect`, `retain`, ownership, and the
//! kinds' own checks.

use std::collections::HashSet;

use kyku::provider::{Health, Marking, Object, Removal};
use kyku::{Error, ResourceId, Result};

use crate::keys::identity;
use crate::observed::check_owner;
use crate::plan::{Inputs, Old, Reason, Step, StepAction};
use crate::state::Status;

/// What may be done with an object that a step gets rid of.
enum Fate {
    Delete,
    Forget,
}

pub(super) fn apply(inputs: Inputs<'_>, steps: &mut [Step]) {
    let main_goes = |step: &&Step| {
        step.old.is_some() && step.key.address.part.is_none() && !step.key.is_superseded()
    };
    let going: HashSet<_> =
        steps.iter().filter(main_goes).map(|step| step.key.address.resource.clone()).collect();
    for step in steps.iter_mut().filter(|step| step.error.is_none()) {
        let Some(old) = step.old.as_ref().filter(|old| !old.forgotten) else { continue };
        match fate(inputs, step, old, &going) {
            Ok(Fate::Delete) => {}
            Ok(Fate::Forget) => {
                if let Some(old) = &mut step.old {
                    old.forgotten = true;
                }
            }
            // Nobody asked for this delete, so its refusal must not block what they did ask for.
            Err(refusal) if is_beside_declared(inputs, step) => leave(step, &refusal),
            Err(refusal) => step.error = Some(refusal),
        }
    }
}

/// `going` holds the resources whose main object goes.
fn fate(inputs: Inputs<'_>, step: &Step, old: &Old, going: &HashSet<ResourceId>) -> Result<Fate> {
    let (address, record) = (&step.key.address, &old.record);
    let declared = inputs
        .program
        .resource(&address.resource)
        .filter(|resource| resource.parts.iter().any(|(_, part)| !part.lookup));
    // Once a declaration is removed, the options that it was last applied with still hold.
    let (protect, retain) = match declared {
        Some(resource) => (resource.lifecycle.protect, resource.lifecycle.retain),
        None => (record.protect, record.retain),
    };
    // A rule or an attachment may come and go while its resource stays. These may not.
    let is_guarded = inputs.options.destroy
        || address.part.is_none()
        || going.contains(&address.resource)
        || old.kind.holds_data
        || declared.is_none_or(|it| it.parts.iter().all(|(address, _)| address.part.is_some()));
    // An object that was superseded under `retain` was promised to stay, whatever is declared now.
    let is_retained = (retain && is_guarded) || (record.retain && step.key.is_superseded());
    // Forgetting loses nothing. But a replace puts an empty object in use, even if the old one stays.
    if protect && is_guarded && (step.action.replaces() || !is_retained) {
        return Err(protected(step, declared.is_some()));
    }
    if is_retained {
        return Ok(Fate::Forget);
    }
    let object = inputs.observed.objects.get(&step.key);
    if let Some(object) = object {
        check_owner(old.kind, address, record, object, &inputs.state.prefix)?;
        check_name(inputs, old, object)?;
    }
    // An object that never became ready has no data for a check to keep.
    let never_served = record.status == Status::Creating
        && object.is_some_and(|object| matches!(object.health, Health::Failed(_)));
    if let Some(check) = old.kind.before_delete.filter(|_| !never_served) {
        check(&Removal::new(&old.config.reveal_known(), object.unwrap_or(&Object::default())))?;
    }
    Ok(Fate::Delete)
}

fn protected(step: &Step, is_declared: bool) -> Error {
    let help = if step.reason == Some(Reason::DeleteBegan) {
        "an earlier run began to delete it. If it is still there in an hour, plan again; or remove `protect: true`"
    } else if step.action.replaces() {
        "undo the edit that replaces it or what it depends on, or remove `protect: true`"
    } else if is_declared {
        "remove `protect: true` from it, or leave it out with `--exclude`"
    } else {
        "declare it again without `protect`, apply, and then remove it; or forget it with `state rm`"
    };
    let verb = if step.action.replaces() { "replace" } else { "delete" };
    Error::new(format!("it is protected, and this plan would {verb} it")).help(help)
}

/// An object that can carry no mark has only its name to say which record's it is.
fn check_name(inputs: Inputs<'_>, old: &Old, object: &Object) -> Result<()> {
    if old.kind.marking != Marking::Name {
        return Ok(());
    }
    let provider = &old.record.provider;
    let name = identity(provider, old.kind, &object.config.clone().into());
    if name.is_none() || name == identity(provider, old.kind, &old.record.config) {
        return Ok(());
    }
    let owner = inputs.state.records.iter().find(|(_, other)| {
        other.kind == old.record.kind && identity(&other.provider, old.kind, &other.config) == name
    });
    match owner {
        Some((other, _)) => Err(Error::new(format!(
            "the {} {} has the name of `{other}`, so Kyku will not delete it",
            old.kind.name, old.record.id
        ))
        .help("restore state from git, or forget both with `state rm` and `import` them again")),
        None => Ok(()),
    }
}

/// Whether the step removes a twin or a leftover of a part that stays.
fn is_beside_declared(inputs: Inputs<'_>, step: &Step) -> bool {
    step.key.is_superseded()
        && !inputs.options.destroy
        && inputs.program.node(&step.key.address).is_some()
}

/// Keeps the object in state, and says why.
fn leave(step: &mut Step, refusal: &Error) {
    let Some(old) = step.old.take() else { return };
    let what = format!("the {} {} is left as it is", old.kind.name, old.record.id);
    let help = "delete it in the cloud yourself, or lift what keeps Kyku from it and apply again";
    step.warnings.push(refusal.clone().context(what).help(help));
    step.action = StepAction::Idle;
}
