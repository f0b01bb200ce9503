//! Whose a state is. Another stack's program declares none of it, and so would delete all of it.

use kyku::{Error, Result};

use crate::context::Context;
use crate::plan::{Plan, Reason};
use crate::program::Program;
use crate::state::State;

const CLAIM: &str = "give each stack a place of its own, with `stack.state_dir` or `--state-dir`. If this is that stack under a new name, run `state claim`";

/// Refuses a state that has another stack's name.
pub(super) fn check(context: &Context<'_>, state: &State) -> Result<()> {
    let name = &context.program.name;
    match &state.stack {
        Some(owner) if owner != name => {
            let file = context.store.state_name();
            Err(Error::new(format!("{file} belongs to the stack {owner:?}, and this is {name:?}"))
                .help(CLAIM))
        }
        _ => Ok(()),
    }
}

/// An older state has no name. It may be added to, but what is in it is deleted only by a stack
/// that it evidently belongs to.
pub(super) fn check_unnamed(context: &Context<'_>, state: &State, plan: &Plan) -> Result<()> {
    let removes =
        plan.steps.iter().any(|it| it.old.is_some() && it.reason != Some(Reason::GoneAlready));
    if !removes || state.stack.is_some() || is_evidently_ours(context.program, state) {
        return Ok(());
    }
    Err(Error::new(format!(
        "{} belongs to the stack with the prefix {}, which may not be this one: it holds resources that {:?} does not declare, and this plan would remove objects",
        context.store.state_name(),
        state.prefix,
        context.program.name
    ))
    .help(CLAIM))
}

/// Refuses a state that may be another stack's. Who can open it is for its own stack to decide.
pub(super) fn check_surely(context: &Context<'_>, state: &State) -> Result<()> {
    if state.stack.is_none() && !is_evidently_ours(context.program, state) {
        let file = context.store.state_name();
        return Err(
            Error::new(format!("{file} does not say which stack it belongs to")).help(CLAIM)
        );
    }
    check(context, state)
}

/// The name to give a state that has none.
pub(super) fn name_to_record(program: &Program, state: &State) -> Option<String> {
    (state.stack.is_none() && is_evidently_ours(program, state)).then(|| program.name.clone())
}

fn is_evidently_ours(program: &Program, state: &State) -> bool {
    let mut declared =
        state.records.keys().map(|it| program.resource(&it.address.resource).is_some());
    if state.prefix == State::prefix_for(&program.name, &program.env) {
        true
    } else if state.prefix == program.new_prefix {
        // Every binary of a crate starts with the crate's prefix.
        state.records.is_empty() || declared.any(|is_declared| is_declared)
    } else {
        declared.all(|is_declared| is_declared)
    }
}
