//! From loaded state to a plan.

use std::collections::BTreeMap;

use kyku::{Error, ResourceId, Result};

use super::{Key, Loaded, load};
use crate::context::Context;
use crate::errors::Outcome;
use crate::plan::{Inputs, Options, Plan};
use crate::refresh::{Depth, Survey, refresh};
use crate::report::Report;

pub struct Planned {
    pub plan: Plan,
    pub survey: Survey,
    pub report: Report,
}

/// Plans without the lock, and writes nothing.
pub async fn preview(context: &Context<'_>, options: &Options) -> Outcome<Report> {
    context.program.check(options.destroy)?;
    let mut loaded = load(context, Key::IfGiven).await?;
    Ok(plan(context, &mut loaded, options, Depth::Look).await?.report)
}

pub async fn plan(
    context: &Context<'_>,
    loaded: &mut Loaded,
    options: &Options,
    depth: Depth,
) -> Outcome<Planned> {
    let moved = follow_moves(context, loaded)?;
    let survey = context
        .stop
        .unless_asked(refresh(context, &mut loaded.state, &mut loaded.intents, depth))
        .await?;
    let inputs = Inputs { context, state: &loaded.state, survey: &survey, options, moved: &moved };
    let plan = crate::plan::plan(inputs)?;
    let mut report = Report::new(inputs, &plan);
    report.is_new = loaded.text.is_none() && !loaded.has_journal;
    if report.is_new {
        report.other_environments = context.store.environments().await?;
    }
    Ok(Planned { plan, survey, report })
}

/// Gives records the ids that `moved_from` says they have now. Returns each one's earlier id.
pub(super) fn follow_moves(
    context: &Context<'_>,
    loaded: &mut Loaded,
) -> Result<BTreeMap<ResourceId, ResourceId>> {
    let (program, state) = (context.program, &mut loaded.state);
    let mut earlier = BTreeMap::<ResourceId, ResourceId>::new();
    // A module's move comes before those inside it, whose `from` is relative to its new id.
    for moved in &program.blueprint.moves {
        let from = ResourceId::parse(&moved.from)
            .map_err(|error| error.on(&moved.to).at(moved.location))?;
        let open = loaded
            .intents
            .values()
            .map(|(address, _)| address)
            .filter(|address| address.resource.is_within(from.as_str()));
        let mut renames = BTreeMap::new();
        for old in state
            .within(&from)
            .map(|(address, _)| address)
            .chain(open)
            .map(|address| &address.resource)
        {
            if program.resource(old).is_some() {
                continue;
            }
            let new = ResourceId::parse(&format!(
                "{}{}",
                moved.to,
                old.as_str().strip_prefix(from.as_str()).unwrap_or_default()
            ))?;
            if state.has_resource(&new) {
                let error = Error::new(format!(
                    "`moved_from` names `{old}`, but state has both that and `{new}`"
                ))
                .help(format!(
                    "remove `moved_from` to delete `{old}`, or forget one of them with `state rm`"
                ));
                return Err(error.on(&moved.to).at(moved.location));
            }
            renames.insert(old.clone(), new);
        }
        state.move_generated(from.as_str(), &moved.to, |key| program.generated.contains_key(key));
        if renames.is_empty() {
            continue;
        }
        state.rename(&renames);
        for (address, _) in loaded.intents.values_mut() {
            renames
                .get(&address.resource)
                .into_iter()
                .for_each(|new| address.resource = new.clone());
        }
        for (old, new) in renames {
            let first = earlier.remove(&old).unwrap_or(old);
            earlier.insert(new, first);
        }
    }
    Ok(earlier)
}
