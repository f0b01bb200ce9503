//! `refresh`.

use super::conclude::{Extent, conclude};
use super::{Loaded, Unlock, locked};
use crate::context::Context;
use crate::errors::Outcome;
use crate::plan::{Inputs, Options, Plan};
use crate::refresh::{Depth, search_every_kind};
use crate::report::Report;

/// Saves what the clouds hold. Returns what is gone, and a report with no changes.
pub async fn refresh(context: &Context<'_>) -> Outcome<(Vec<String>, Report)> {
    let program = context.program;
    program.check(true)?;
    locked(context, async {
        let (mut loaded, moved) = Loaded::for_program(context, Unlock::ToWrite).await?;
        let read_only = async {
            let (state, intents) = (&mut loaded.state, &mut loaded.intents);
            let mut refreshed =
                crate::refresh::refresh(context, state, intents, Depth::Confirm).await?;
            search_every_kind(context, state, &mut refreshed).await;
            Outcome::Ok(refreshed.observed)
        };
        let mut observed = context.stop.unless_asked(read_only).await?;
        let known = &observed.known;
        let unfound =
            known.failed_lookups.iter().map(|(at, error)| program.blame(at, error.clone()));
        let unread = known.foreign.values().filter_map(|outputs| outputs.as_ref().err().cloned());
        observed.warnings.extend(unfound.chain(unread));
        let (state, options) = (&loaded.state, &Options::default());
        let inputs = Inputs { program, state, observed: &observed, options, moved: &moved };
        let report = Report::new(inputs, &Plan::default(), context.settings.sandbox);
        if !loaded.is_new() {
            conclude(
                program,
                &mut loaded.state,
                &observed.known,
                &loaded.existed,
                false,
                Extent::Partial,
            )?;
            loaded.ledger(context).finish().await?;
        }
        Ok((observed.gone.keys().map(ToString::to_string).collect(), report))
    })
    .await
}
