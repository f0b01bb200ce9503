//! Asking the clouds about a plan before anything is changed.
//!
//! A kind with a dry run is always asked about. The others are if the plan deletes something: a
//! create that is refused after its delete leaves nothing running.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use kyku::__private::Address;
use kyku::Error;
use kyku::provider::{Checked, Neighbour, Preview};

use crate::concurrent::in_order;
use crate::context::Context;
use crate::driver::{Driver, Others, Proposed};
use crate::errors::{Errors, Outcome};
use crate::plan::{Plan, Step, StepAction};
use crate::program::Program;
use crate::state::State;

/// What the clouds said, if they refused nothing.
#[derive(Default)]
pub(super) struct Answers {
    /// By the position of the step.
    pub previews: Vec<(usize, Preview)>,
    /// The updates that have to be replaces, and why.
    pub to_replace: Vec<(Address, String)>,
    /// One for each provider that could not be asked before a delete.
    pub warnings: Vec<Error>,
}

/// Fails with what a cloud would refuse.
pub(super) async fn ask(
    context: &Context<'_>,
    driver: &dyn Driver,
    state: &State,
    plan: &Plan,
) -> Outcome<Answers> {
    let (program, deletes) = (context.program, plan.deletes());
    let replaces = plan.steps.iter().filter(|step| step.action.replaces());
    let replaced: HashSet<_> = replaces.map(|step| &step.key.address).collect();
    let (others, none) = (others(program, plan), Others::default());
    let followers = followers_of_change(program, plan);
    let (mut answers, mut proposals) = (Answers::default(), Vec::new());
    for (position, step) in plan.steps.iter().enumerate().filter(|(_, step)| is_sent(step)) {
        let Some(node) = step.node(program).filter(|it| deletes || it.kind.dry_run) else {
            continue;
        };
        let owner = program.owner(node);
        if program.settings_parts(&owner.provider).iter().any(|it| replaced.contains(it)) {
            if node.kind.dry_run && !context.settings.sandbox {
                answers.previews.push((position, unchecked("its cluster is being replaced")));
            }
            continue;
        }
        let proposed = Proposed {
            step,
            node,
            state,
            has_new_parent: node.needs.parts.iter().any(|part| replaced.contains(part)),
            follows_change: followers.contains(&node.address),
            ignore_changes: &owner.lifecycle.ignore_changes,
            others: others.get(&*owner.provider).unwrap_or(&none),
        };
        proposals.push((position, proposed));
    }

    // A provider that cannot be asked would cost each of its steps the same retries.
    let unasked = RefCell::new(HashMap::<&str, Error>::new());
    let each = proposals.iter().map(async |(position, proposed)| {
        let provider = &*program.owner(proposed.node).provider;
        let earlier =
            unasked.borrow().get(provider).filter(|_| proposed.node.kind.dry_run).cloned();
        let answer = match earlier {
            Some(error) => Err(error),
            None => driver.check(proposed).await,
        };
        if let Err(error) = &answer {
            unasked.borrow_mut().entry(provider).or_insert_with(|| error.clone());
        }
        (*position, proposed.node, answer)
    });
    let outcomes = in_order(each, context.settings.parallelism).await;
    let (mut refusals, mut warned) = (Vec::new(), HashSet::new());
    for (position, node, outcome) in outcomes {
        match outcome {
            Ok(Checked::Refused(error) | Checked::NeedsReplace(error)) => {
                refusals.push(program.blame(&node.address, error));
            }
            Ok(Checked::Replace(why)) => {
                answers.to_replace.push((node.address.clone(), why.message().to_owned()));
            }
            Ok(Checked::Previewed(preview)) => answers.previews.push((position, preview)),
            Ok(_) => {}
            Err(error) => {
                if node.kind.dry_run {
                    answers.previews.push((position, unchecked(error.message())));
                }
                if deletes && warned.insert(&program.owner(node).provider) {
                    let what = "the cloud could not be asked whether it would take this, so a delete may come before a refusal";
                    answers.warnings.push(program.blame(&node.address, error.context(what)));
                }
            }
        }
    }
    Errors::check(refusals)?;
    Ok(answers)
}

fn is_sent(step: &Step) -> bool {
    step.action.creates() || step.action == StepAction::Update
}

fn unchecked(why: &str) -> Preview {
    let mut preview = Preview::default();
    preview.unchecked = Some(why.to_owned());
    preview
}

/// By provider key.
fn others<'a>(program: &'a Program, plan: &'a Plan) -> HashMap<&'a str, Others> {
    let mut others = HashMap::<_, Others>::new();
    for step in &plan.steps {
        if let Some(node) = step.node(program).filter(|it| it.kind.dry_run && is_sent(step)) {
            let new = Neighbour::new(node.kind, None, step.body.without_secrets().reveal_known());
            others.entry(&*program.owner(node).provider).or_default().coming.push(new);
        }
        if let Some(old) = step.old.as_ref().filter(|it| it.kind.dry_run && step.deletes()) {
            let config = old.config.without_secrets().reveal_known();
            let going = Neighbour::new(old.kind, Some(old.record.id.clone()), config);
            others.entry(&*old.record.provider).or_default().going.push(going);
        }
    }
    others
}

/// The parts that depend, directly or not, on another resource that the plan changes.
fn followers_of_change<'a>(program: &'a Program, plan: &Plan) -> HashSet<&'a Address> {
    let changed: HashSet<_> =
        plan.steps.iter().filter(|step| is_sent(step)).map(|step| &step.key.address).collect();
    let mut followers = HashSet::new();
    for node in program.nodes.iter().filter(|_| !changed.is_empty()) {
        let leads = |part: &Address| {
            followers.contains(part)
                || (part.resource != node.address.resource && changed.contains(part))
        };
        if node.needs.parts.iter().any(leads) {
            followers.insert(&node.address);
        }
    }
    followers
}
