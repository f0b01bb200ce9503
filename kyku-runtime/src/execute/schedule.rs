//! Running tasks concurrently, each once those before it are over.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use kyku::Error;
use kyku::provider::{ApiError, ApiResult};

use super::Run;
use crate::errors::panic_message;
use crate::plan::{Action, Half};
use crate::stop::interrupted;

/// A failure holds back only what needs the failed task. Returns the errors.
pub(super) async fn all(run: &Run<'_>) -> Vec<Error> {
    let tasks = &run.plan.tasks;
    let mut waiting: Vec<_> = tasks.iter().map(|task| task.after.len()).collect();
    let mut followers = vec![Vec::new(); tasks.len()];
    for (index, task) in tasks.iter().enumerate() {
        task.after.iter().for_each(|edge| followers[edge.task].push((index, edge.must_succeed)));
    }
    let mut ready: VecDeque<_> = (0..tasks.len()).filter(|index| waiting[*index] == 0).collect();
    let (mut blocked, mut errors) = (vec![false; tasks.len()], Vec::new());
    let (mut running, mut over) = (FuturesUnordered::new(), Vec::<(usize, bool)>::new());
    let is_halted = || run.context.stop.is_asked() || run.ledger.failure().is_some();
    loop {
        while let Some((index, succeeded)) = over.pop() {
            for &(follower, must_succeed) in &followers[index] {
                blocked[follower] |= must_succeed && !succeeded;
                waiting[follower] -= 1;
                ready.extend((waiting[follower] == 0).then_some(follower));
            }
        }
        let has_room = running.len() < run.context.settings.parallelism && !is_halted();
        if has_room && let Some(index) = ready.pop_front() {
            let task = &tasks[index];
            if blocked[index]
                || task.half == Half::Gate
                || run.plan.steps[task.step].action == Action::Idle
            {
                over.push((index, !blocked[index]));
            } else {
                running.push(run.task(task).map(move |outcome| (index, outcome)));
            }
            continue;
        }
        let Some((index, outcome)) = running.next().await else { break };
        over.push((index, outcome.is_ok()));
        errors.extend(outcome.err());
    }
    // Each step that was cut short says the same thing, so it is said once.
    let halt = run.ledger.failure().or_else(|| run.context.stop.is_asked().then(interrupted));
    errors.retain(|error| {
        halt.as_ref().is_none_or(|halt| !error.message().ends_with(halt.message()))
    });
    errors.extend(halt);
    errors
}

/// A panic in a provider fails its own step, and no other.
pub(super) async fn caught(work: impl Future<Output = ApiResult<()>>) -> ApiResult<()> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        Err(ApiError::fatal(format!("its provider panicked: {}", panic_message(&*panic)))
            .help("report this to the provider's authors"))
    })
}
