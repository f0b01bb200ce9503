//! Asking a cloud about a create or an update, without making it.

use kyku::__private::Address;
use kyku::Error;
use kyku::provider::{ApiResult, Checked, Failure, Kind, Marking, Object, Proposal};

use crate::cloud::Retry;
use crate::diff::Effect;
use crate::driver::Proposed;
use crate::keys::{identity, scope_of};

pub(super) async fn check(
    retry: Retry<'_>,
    proposed: &Proposed<'_>,
    observed: Option<&Object>,
) -> ApiResult<Checked> {
    let (step, kind) = (proposed.step, proposed.node.kind);
    let sent = step.differences.iter().filter(|it| it.effect != Effect::Record);
    let changed: Vec<_> = sent.map(|it| it.path.clone()).collect();
    let changed = if step.action.creates() { None } else { Some(changed.as_slice()) };
    let config = step.body.reveal_known();
    let observed =
        observed.filter(|_| step.old.as_ref().is_none_or(|it| it.kind.name == kind.name));
    let proposal = Proposal::new(kind, &config, changed, observed);
    // Either question may refuse the step, though the other could not be asked.
    let checked = retry.call(|| retry.cloud.api.check(&proposal)).await;
    if !step.action.creates() || matches!(checked, Ok(Checked::Refused(_))) {
        return checked;
    }
    match name_holder(retry, proposed).await? {
        Some(taken) => Ok(Checked::Refused(exists(&proposed.node.address, kind, &taken))),
        None => checked,
    }
}

/// An object outside state that has the name which the create wants. The order of the plan frees
/// the name of one that is in state.
async fn name_holder(retry: Retry<'_>, proposed: &Proposed<'_>) -> ApiResult<Option<Object>> {
    let (body, kind) = (&proposed.step.body, proposed.node.kind);
    let is_named =
        identity(&retry.cloud.key, kind, body).is_some() && scope_of(kind, body).is_some();
    let is_looked_for =
        (kind.look_first || kind.marking == Marking::Name) && body.reveal().is_some();
    // An entry, such as a record, goes with what holds it. Any other object keeps its name whatever
    // else is replaced: a database outlives a new subnet group.
    let may_be_freed = proposed.has_new_parent && kind.marking == Marking::Name;
    if !(is_named || is_looked_for) || kind.marking == Marking::Parent || may_be_freed {
        return Ok(None);
    }
    let found = match retry.find_all(kind, &body.reveal_known()).await {
        Err(failed) if failed.failure == Failure::Unsupported => Vec::new(),
        found => found?,
    };
    let is_held = |object: &Object| {
        proposed.state.records.values().any(|it| it.kind == kind.name && it.id == object.id)
    };
    Ok(found.into_iter().find(|object| !is_held(object)))
}

pub(super) fn exists(address: &Address, kind: &Kind, existing: &Object) -> Error {
    let id = &existing.id;
    Error::new(format!("the {} {id} exists already, and is not in this state", kind.name)).help(format!(
        "if it is managed elsewhere, use a lookup such as `ExistingVpc`, or give this one another name. To manage it here, and so delete it with this stack, run `import {address} {id}`"
    ))
}
