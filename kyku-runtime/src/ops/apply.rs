//! `apply`, `destroy` and `refresh`.

use std::collections::BTreeSet;

use kyku::{Error, Result};

use super::plan::{Planned, follow_moves, plan};
use super::{Key, load, locked};
use crate::context::Context;
use crate::crypto::{mask, random};
use crate::data::{Content, Data, Lack};
use crate::errors::{Errors, Outcome};
use crate::eval::{Known, World};
use crate::execute::execute;
use crate::plan::{Action, Inputs, Options, Plan};
use crate::program::Program;
use crate::refresh::Depth;
use crate::report::Report;
use crate::state::{Generated, State};

/// Plans, asks `approve`, and carries the plan out.
pub async fn apply(
    context: &Context<'_>,
    options: &Options,
    approve: impl AsyncFnOnce(&Report) -> Result<()>,
) -> Outcome<Report> {
    let program = context.program;
    program.check(options.destroy)?;
    locked(context, async {
        let mut loaded = load(context, Key::ToWrite).await?;
        let Planned { plan, survey, mut report } =
            plan(context, &mut loaded, options, Depth::Prepare).await?;
        check_secrets(program, &plan, options)?;
        context.stop.unless_asked(approve(&report)).await?;
        if report.is_new && options.destroy {
            return Ok(report);
        }
        // A secret is made only for what is about to use it, so a partial apply rotates no other.
        let users = plan
            .steps
            .iter()
            .filter_map(|step| program.nodes.get(step.node?))
            .map(|node| &node.needs);
        let needs = users.chain(
            Some(&program.output_needs).filter(|_| !options.destroy && !options.is_partial()),
        );
        generate(&mut loaded.state, needs.flat_map(|needs| &needs.generated))?;

        let ledger = loaded.ledger(context);
        let (mut errors, mut known) = (Vec::new(), survey.known.clone());
        if !plan.tasks.is_empty() {
            ledger.save(true).await?;
            (errors, known) = execute(context, &plan, &survey, &ledger).await;
        }
        let is_complete = errors.is_empty() && !options.is_partial();
        errors.extend(
            conclude(program, &mut ledger.state.borrow_mut(), &known, options, is_complete).err(),
        );
        errors.extend(ledger.save(false).await.err().filter(|error| !errors.contains(error)));
        Errors::check(errors)?;
        report.show_outputs(&ledger.state.borrow());
        Ok(report)
    })
    .await
}

/// Saves what the clouds hold, and returns the plan that then remains.
pub async fn refresh(context: &Context<'_>) -> Outcome<(Vec<String>, Report)> {
    context.program.check(true)?;
    locked(context, async {
        let mut loaded = load(context, Key::ToWrite).await?;
        let moved = follow_moves(context, &mut loaded)?;
        let refreshed = crate::refresh::refresh(
            context,
            &mut loaded.state,
            &mut loaded.intents,
            Depth::Confirm,
        );
        let survey = context.stop.unless_asked(refreshed).await?;
        let options = Options::default();
        let report = Report::new(
            Inputs {
                context,
                state: &loaded.state,
                survey: &survey,
                options: &options,
                moved: &moved,
            },
            &Plan::default(),
        );
        if loaded.text.is_some() || loaded.has_journal {
            conclude(context.program, &mut loaded.state, &survey.known, &options, false)?;
            loaded.ledger(context).save(false).await?;
        }
        Ok((survey.gone.keys().map(ToString::to_string).collect(), report))
    })
    .await
}

/// Fails, before anything has changed, if a secret that the plan needs cannot be had.
fn check_secrets(program: &Program, plan: &Plan, options: &Options) -> Outcome<()> {
    let mut named = BTreeSet::new();
    let mut errors = Vec::new();
    let is_unset = |name: &&String| std::env::var(name).ok().is_none_or(|text| text.is_empty());
    for step in &plan.steps {
        let Some(node) = step.node.and_then(|node| program.nodes.get(node)) else { continue };
        let unset = node
            .needs
            .variables
            .iter()
            .filter(is_unset)
            .filter(|name| named.insert(*name))
            .map(|name| Lack::Variable(name.clone()));
        let closed = step
            .body
            .lack()
            .filter(|lack| *lack == Lack::OtherStack && step.action != Action::Idle);
        errors.extend(unset.chain(closed).map(|lack| program.blame(&step.address, lack.error())));
    }
    if !options.destroy && !options.is_partial() {
        let unset = program
            .output_needs
            .variables
            .iter()
            .filter(is_unset)
            .filter(|name| named.insert(*name));
        errors.extend(unset.map(|name| Lack::Variable(name.clone()).error()));
    }
    Errors::check(errors)
}

/// Makes the secrets that state does not have at these versions, and returns their keys.
pub(super) fn generate<'a>(
    state: &mut State,
    wanted: impl Iterator<Item = &'a (String, u32)>,
) -> Result<Vec<&'a String>> {
    let mut made = Vec::new();
    for (key, version) in wanted {
        if state.generated.get(key).is_none_or(|kept| kept.version < *version) {
            let secret = random::secret()?;
            mask::remember_text(&secret);
            let value = Data::secret(Content::Clear(secret.into()), None);
            state.generated.insert(
                key.clone(),
                Generated { version: *version, serial: random::suffix(16)?, value },
            );
            made.push(key);
        }
    }
    Ok(made)
}

/// Brings the outputs up to date. After a complete run it also drops what nothing needs any more.
pub(super) fn conclude(
    program: &Program,
    state: &mut State,
    known: &Known,
    options: &Options,
    is_complete: bool,
) -> Result<(), Error> {
    let outputs = World::new(program, state, known).outputs();
    if is_complete {
        state
            .outputs
            .retain(|name, _| !options.destroy && program.blueprint.outputs.contains_key(name));
        // An object that was left running may still have one of these as its password.
        if state.retained.is_empty() {
            state
                .generated
                .retain(|key, _| !options.destroy && program.generated.contains_key(key));
        }
        let in_use: BTreeSet<_> = state.records.values().map(|record| &*record.provider).collect();
        state.accounts.retain(|key, _| in_use.contains(key.as_str()));
    }
    let outputs = match outputs {
        Err(error) if is_complete && !options.destroy => return Err(error),
        outputs => outputs.unwrap_or_default(),
    };
    for (name, value) in outputs {
        match value.lack() {
            _ if options.destroy => drop(value.has_unknown().then(|| state.outputs.remove(&name))),
            Some(lack) if is_complete => {
                return Err(lack.error().context(format!("the output {name:?}")));
            }
            None if !value.has_unknown() => drop(state.outputs.insert(name, value)),
            _ => {}
        }
    }
    Ok(())
}
