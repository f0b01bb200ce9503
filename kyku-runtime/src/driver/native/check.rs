//! Asking a cloud about a create or an update, without making it.

use kyku::__private::Address;
use kyku::Error;
use kyku::provider::{
    ApiResult, Checked, DryRun, Failure, KeyPath, Kind, Mark, Marking, Object, Proposal,
};

use crate::cloud::Retry;
use crate::crypto::random;
use crate::data::Data;
use crate::diff::{Effect, Sides, diff};
use crate::driver::Proposed;
use crate::keys::{identity, scope_of};
use crate::state::{Record, SecretPaths};

pub(super) async fn check(
    retry: Retry<'_>,
    proposed: &Proposed<'_>,
    observed: Option<&Object>,
) -> ApiResult<Checked> {
    let (step, kind) = (proposed.step, proposed.node.kind);
    let sent = step.differences.iter().filter(|it| it.effect != Effect::Record);
    let changed: Vec<_> = sent.map(|it| it.path.clone()).collect();
    let changed = if step.action.creates() { None } else { Some(changed.as_slice()) };
    let observed =
        observed.filter(|_| step.old.as_ref().is_none_or(|it| it.kind.name == kind.name));
    if kind.dry_run {
        return dry_run(retry, proposed, changed, observed).await;
    }
    let config = step.body.reveal_known();
    let proposal = Proposal::new(kind, &config, changed, observed);
    // Either question may refuse the step, though the other could not be asked.
    let checked = retry.call(|| retry.cloud.api.check(&proposal)).await;
    if !step.action.creates() || matches!(checked, Ok(Checked::Refused(_))) {
        return checked;
    }
    match name_holder(retry, proposed).await? {
        Some(taken) if !(kind.takes_up)(&config, &taken) => {
            Ok(Checked::Refused(exists(&proposed.node.address, kind, &taken)))
        }
        _ => checked,
    }
}

/// Tries the very request that the step will send, as far as it is known.
async fn dry_run(
    retry: Retry<'_>,
    proposed: &Proposed<'_>,
    changed: Option<&[KeyPath]>,
    observed: Option<&Object>,
) -> ApiResult<Checked> {
    let Proposed { step, node, state, .. } = *proposed;
    let (kind, record) = (node.kind, state.records.get(&step.key));
    let sent = match record.filter(|_| changed.is_some()) {
        Some(record) => {
            let (declared, ignore_changes) = (&step.body, proposed.ignore_changes);
            diff(&Sides { kind, declared, record, observed, ignore_changes }).sent(declared)
        }
        None => step.body.clone(),
    };
    let (mut missing, mut secrets) = (Vec::new(), Vec::new());
    for (path, leaf) in sent.leaves() {
        secrets.extend(leaf.has_secret().then(|| path.clone()));
        missing.extend(leaf.clear().is_none().then_some(path));
    }
    let mut places = record.map(Record::secret_paths).unwrap_or_default();
    places.add(SecretPaths::of(&sent));
    let held = Data::from(observed.map(|it| it.config.clone()).unwrap_or_default());
    let held = held.leaves().into_iter().filter(|(path, _)| places.touches(path));
    let held_secrets: Vec<_> = held.filter_map(|(_, leaf)| leaf.clear()).collect();

    let token = record.filter(|_| changed.is_some()).map(|it| it.mark_token().to_owned());
    let mark = Mark::new(&state.prefix, &node.address, &token.map_or_else(random::token, Ok)?);
    let previous = record.map(|it| it.possible_config(kind).reveal_or_null()).unwrap_or_default();
    let mut dry_run = DryRun::new(&mark, &previous);
    (dry_run.missing, dry_run.secrets, dry_run.held_secrets) = (&missing, &secrets, &held_secrets);
    (dry_run.coming, dry_run.going) = (&proposed.others.coming, &proposed.others.going);
    dry_run.follows_change = proposed.follows_change;
    let config = sent.reveal_known();
    let mut proposal = Proposal::new(kind, &config, changed, observed);
    proposal.dry_run = Some(dry_run);
    Ok(match retry.call(|| retry.cloud.api.check(&proposal)).await? {
        Checked::NeedsReplace(error) => {
            let help = replace_help(&node.address);
            let help = error.next_step().map_or(help.clone(), |other| format!("{help}. {other}"));
            Checked::Refused(error.help(help))
        }
        other => other,
    })
}

pub(super) fn replace_help(address: &Address) -> String {
    format!("undo the change, or make this object anew with `--replace {address}`")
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
