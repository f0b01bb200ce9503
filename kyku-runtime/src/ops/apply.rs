//! `apply` and `destroy`.

use kyku::{Error, Result};

use super::conclude::{Extent, conclude};
use super::plan::{Planned, plan};
use super::{Unlock, locked, secrets};
use crate::context::Context;
use crate::driver::Drivers;
use crate::errors::{Errors, Outcome};
use crate::execute::{Ending, Executed, execute};
use crate::holders::Need;
use crate::plan::Options;
use crate::refresh::Depth;
use crate::report::{Report, Tally, TallyEntry};
use crate::saved::SavedPlan;
use crate::state::State;

/// An apply that was approved.
pub enum Applied {
    Done(Box<Report>),
    /// Some of it may have been done all the same.
    Failed(Errors, Tally),
}

/// Plans, asks `approve`, and carries the plan out. With a `saved` plan, it must be that one.
/// An error means that nothing was changed.
pub async fn apply(
    context: &Context<'_>,
    options: &Options,
    saved: Option<SavedPlan>,
    approve: impl AsyncFnOnce(&Report) -> Result<()>,
) -> Outcome<Applied> {
    context.program.check(options.destroy)?;
    locked(context, async {
        let planned = plan(context, options, Unlock::ToWrite, Depth::Prepare).await?;
        let report = planned.checked_report(context).await?;
        secrets::check(context.program, &planned.plan, &planned.refreshed.observed.known, options)?;
        context.stop.unless_asked(approve(&report)).await?;
        if let Some(mut saved) = saved {
            if let Some(key) = saved.key() {
                let vault = context.unlock(key, Need::IfGiven).await;
                saved.unseal(vault.ok().flatten().as_ref())?;
            }
            saved.check(&planned.unsealed(context))?;
        }
        if report.is_new && options.destroy {
            return Ok(Applied::Done(Box::new(report)));
        }
        carry_out(context, options, planned, report).await
    })
    .await
}

async fn carry_out(
    context: &Context<'_>,
    options: &Options,
    planned: Planned,
    mut report: Report,
) -> Outcome<Applied> {
    let (program, Planned { mut loaded, refreshed, plan, .. }) = (context.program, planned);
    secrets::generate(&mut loaded.state, secrets::wanted(program, &plan, options))?;
    let existed = std::mem::take(&mut loaded.existed);
    let ledger = loaded.ledger(context);
    let known = refreshed.observed.known.clone();
    let Executed { mut errors, endings, known } = if plan.tasks.is_empty() {
        Executed { errors: Vec::new(), endings: Vec::new(), known }
    } else {
        ledger.begin().await?;
        execute(context, &plan, &Drivers::new(context, &refreshed), &ledger, known).await
    };
    let extent = if options.is_partial() {
        Extent::Partial
    } else if errors.is_empty() {
        Extent::Complete
    } else {
        Extent::Failed
    };
    let concluded = conclude(
        program,
        &mut ledger.state.borrow_mut(),
        &known,
        &existed,
        options.destroy,
        extent,
    );
    errors.extend(concluded.err());
    let saved = ledger.finish().await;
    if saved.is_ok() && !ledger.has_open_requests() && !context.settings.sandbox {
        context.plugins.forget_replies();
    }
    errors.extend(saved.err().filter(|error| !errors.contains(error)));
    if let Err(errors) = Errors::check(errors) {
        let mut tally = Tally::default();
        for (key, action, ending) in endings {
            let list = match ending {
                Ending::Done => &mut tally.done,
                Ending::Failed => &mut tally.failed,
                Ending::Skipped => &mut tally.skipped,
            };
            list.push(TallyEntry { address: key.to_string(), action });
        }
        return Ok(Applied::Failed(errors, tally));
    }
    let state = ledger.state.borrow();
    if let Some(warning) = still_lost(&state).filter(|_| options.destroy) {
        report.warnings.push((&warning).into());
        context.warn(warning);
    }
    report.show_outputs(&state);
    Ok(Applied::Done(Box::new(report)))
}

/// After `destroy`, there may be no next run to find what turns up late.
fn still_lost(state: &State) -> Option<Error> {
    let lost =
        state.lost_creates.iter().find(|lost| !lost.is_bare() && !lost.record.is_of_plugin())?;
    let message = format!(
        "a request to create `{}` was never answered, and its {} may yet appear",
        lost.address, lost.record.kind
    );
    Some(
        Error::new(message)
            .help("run `destroy` once more in a few minutes, before you remove the state"),
    )
}
