//! Having the secrets ready that an apply needs, before it changes anything.

use std::collections::BTreeSet;

use kyku::{Error, Result};

use crate::crypto::{mask, random};
use crate::data::{Content, Data, Missing};
use crate::errors::{Errors, Outcome};
use crate::eval::Known;
use crate::plan::{Options, Plan, StepAction};
use crate::program::{Needs, Program};
use crate::state::{Generated, State};

/// Fails if one cannot be had.
pub(super) fn check(
    program: &Program,
    plan: &Plan,
    known: &Known,
    options: &Options,
) -> Outcome<()> {
    let (mut named, mut errors) = (BTreeSet::new(), Vec::new());
    let mut unset = |needs: &Needs| {
        let mut names = needs.variables.clone();
        names.retain(|name| !known.variables.contains_key(name) && named.insert(name.clone()));
        names.into_iter().map(|name| Missing::Variable(name).error())
    };
    for step in &plan.steps {
        let Some(node) = step.node(program) else { continue };
        errors.extend(unset(&node.needs).map(|error| program.blame(&node.address, error)));
        if step.action != StepAction::Idle && step.body.missing() == Some(Missing::OtherStack) {
            errors.push(program.blame(&node.address, Missing::OtherStack.error()));
        }
    }
    for needs in output_needs(program, options) {
        errors.extend(unset(needs));
    }
    Errors::check(errors)
}

/// Fails if the plan needs a stored secret that state lacks. That is known with no key, so a plan
/// fails too, and not only its apply.
pub(super) fn check_stored(
    program: &Program,
    state: &State,
    plan: &Plan,
    options: &Options,
) -> Outcome<()> {
    let (mut named, mut errors) = (BTreeSet::new(), Vec::new());
    let mut unset = |needs: &Needs| {
        let mut names = needs.stored.clone();
        names.retain(|name| !state.stored.contains_key(name) && named.insert(name.clone()));
        names.into_iter().map(|name| {
            let mut command = format!("secret set {name}");
            if !program.env.is_default() {
                command += &format!(" --env {}", program.env);
            }
            Error::new(format!(
                "the secret `{name}` is not stored in the environment `{}`",
                program.env
            ))
            .help(format!("run `{command}`; the sandbox has its own, under `--sandbox`"))
        })
    };
    for node in plan.steps.iter().filter_map(|step| step.node(program)) {
        let settings = program.settings_needs.get(&*program.owner(node).provider);
        for needs in [&node.needs].into_iter().chain(settings) {
            errors.extend(unset(needs).map(|error| program.blame(&node.address, error)));
        }
    }
    for needs in output_needs(program, options) {
        errors.extend(unset(needs));
    }
    Errors::check(errors)
}

/// A secret is made only for what is about to use it, so a partial apply rotates no other.
pub(super) fn wanted<'a>(
    program: &'a Program,
    plan: &'a Plan,
    options: &Options,
) -> impl Iterator<Item = &'a (String, u32)> {
    let of_parts = plan.steps.iter().filter_map(|step| Some(&step.node(program)?.needs));
    of_parts.chain(output_needs(program, options)).flat_map(|needs| &needs.generated)
}

fn output_needs<'a>(program: &'a Program, options: &Options) -> Vec<&'a Needs> {
    if options.destroy || options.is_partial() {
        return Vec::new();
    }
    program.output_needs.values().collect()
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
            mask::remember_strong(&secret);
            let value = Data::secret(Content::Clear(secret.into()), None);
            let generated =
                Generated { version: *version, serial: random::suffix(16)?, value, kept: false };
            state.generated.insert(key.clone(), generated);
            made.push(key);
        }
    }
    Ok(made)
}
