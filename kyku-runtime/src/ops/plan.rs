//! From loaded state to a plan.

use std::collections::BTreeMap;

use kyku::{Error, ResourceId};

use super::{Loaded, Unlock, check, owner, secrets, takeovers};
use crate::context::Context;
use crate::crypto::mask;
use crate::crypto::vault::Vault;
use crate::driver::Drivers;
use crate::errors::{Errors, Outcome};
use crate::plan::{Inputs, Options, Plan};
use crate::refresh::{Depth, Refreshed, refresh, search_every_kind};
use crate::report::{Problem, Report};
use crate::saved::SavedPlan;
use crate::state::State;

/// A plan, with all that it was made from.
pub struct Planned {
    pub loaded: Loaded,
    pub refreshed: Refreshed,
    pub plan: Plan,
    options: Options,
    moved: BTreeMap<ResourceId, ResourceId>,
}

/// Plans without the lock, and writes nothing.
pub async fn preview(context: &Context<'_>, options: &Options) -> Outcome<Planned> {
    context.program.check(options.destroy)?;
    plan(context, options, Unlock::IfGiven, Depth::Look).await
}

pub(super) async fn plan(
    context: &Context<'_>,
    options: &Options,
    unlock: Unlock,
    depth: Depth,
) -> Outcome<Planned> {
    let (mut loaded, moved) = Loaded::for_program(context, unlock).await?;
    let read_only = async {
        let mut refreshed = refresh(context, &mut loaded.state, &mut loaded.intents, depth).await?;
        if !options.destroy {
            takeovers::follow(context, &mut loaded, &mut refreshed).await;
        }
        let state = &loaded.state;
        let plan = checked_plan(context, state, &mut refreshed, options, &moved).await?;
        // A plan of a stack with nothing in state must work with no credentials.
        let may_search = depth != Depth::Look || !state.records.is_empty();
        if may_search && (options.destroy || plan.creates()) {
            search_every_kind(context, state, &mut refreshed).await;
        }
        Outcome::Ok((refreshed, plan))
    };
    let (refreshed, plan) = context.stop.unless_asked(read_only).await?;
    Ok(Planned { loaded, refreshed, plan, options: options.clone(), moved })
}

/// Plans, and asks the clouds. An update that they turn into a replace has it start again, so that
/// the replace cascades and is guarded as any other.
async fn checked_plan(
    context: &Context<'_>,
    state: &State,
    refreshed: &mut Refreshed,
    options: &Options,
    moved: &BTreeMap<ResourceId, ResourceId>,
) -> Outcome<Plan> {
    let program = context.program;
    loop {
        let driver = Drivers::new(context, refreshed);
        let inputs = Inputs { program, state, observed: &refreshed.observed, options, moved };
        let mut plan = crate::plan::plan(inputs, &driver).await?;
        // A cloud's answer may quote any of them.
        plan.steps.iter().flat_map(|step| step.body.secrets()).for_each(mask::remember);
        secrets::check_stored(program, state, &plan, options)?;
        owner::check_unnamed(context, state, &plan)?;
        let mut answers = check::ask(context, &driver, state, &plan).await?;
        drop(driver);
        let observed = &mut refreshed.observed;
        let known_before = observed.refused_updates.len();
        observed.refused_updates.extend(answers.to_replace);
        if observed.refused_updates.len() == known_before {
            observed.warnings.append(&mut answers.warnings);
            for (position, preview) in answers.previews {
                plan.steps[position].preview = Some(preview);
            }
            return Ok(plan);
        }
    }
}

impl Planned {
    fn inputs<'a>(&'a self, context: &'a Context<'_>) -> Inputs<'a> {
        Inputs {
            program: context.program,
            state: &self.loaded.state,
            observed: &self.refreshed.observed,
            options: &self.options,
            moved: &self.moved,
        }
    }

    pub async fn report(&self, context: &Context<'_>) -> Outcome<Report> {
        let mut report = Report::new(self.inputs(context), &self.plan, context.settings.sandbox);
        report.is_new = self.loaded.is_new();
        if report.is_new {
            report.other_environments = context.store.environments().await?;
        }
        Ok(report)
    }

    /// The report, unless one of the stack's policies refuses the plan.
    pub async fn checked_report(&self, context: &Context<'_>) -> Outcome<Report> {
        let (program, mut report) = (context.program, self.report(context).await?);
        if program.blueprint.policies.is_empty() {
            return Ok(report);
        }
        let (plan, mut refusals) = (report.typed(), Vec::new());
        for policy in &program.blueprint.policies {
            let placed = |error: Error| {
                let declared = error.resource().and_then(|id| program.resource(id));
                error.at(declared.map_or(policy.location, |resource| resource.location))
            };
            let found = policy.check_plan(&plan);
            refusals.extend(found.errors.into_iter().map(placed));
            report.warnings.extend(found.warnings.into_iter().map(|it| Problem::from(&placed(it))));
        }
        Errors::check(refusals)?;
        Ok(report)
    }

    pub fn unsealed(&self, context: &Context<'_>) -> SavedPlan {
        SavedPlan::new(self.inputs(context), &self.plan, context.settings.sandbox)
    }

    /// What `plan --out` writes.
    pub fn saved(&self, context: &Context<'_>) -> Outcome<SavedPlan> {
        let mut saved = self.unsealed(context);
        if !saved.has_secrets() {
            return Ok(saved);
        }
        // Whoever applies it may be another holder, who has nothing in common but the data key.
        if self.loaded.state.keyring().is_some() {
            if let Some(vault) = &self.loaded.vault {
                saved.seal(vault)?;
            }
        } else if let Some(passphrase) = context.given_passphrase()? {
            saved.seal(&Vault::create(passphrase)?)?;
        }
        Ok(saved)
    }
}
