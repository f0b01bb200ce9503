//! What the command line, `Engine` and `TestStack` all run an operation through.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use kyku::__private::Expr;
use kyku::provider::log::set_sink;
use kyku::provider::plugin::Launch;
use kyku::{Error, Result};

use crate::context::{Context, Settings};
use crate::crypto::mask::Mask;
use crate::data::Data;
use crate::errors::Outcome;
use crate::eval::{Basis, Evaluator, Known};
use crate::event::Events;
use crate::log;
use crate::program::Program;
use crate::state::State;
use crate::state::store::{Location, Store, project_dir};

/// Where state is: as `given` for this run, else as the stack says, else beside the crate.
pub fn locate(given: Option<&str>, program: &Program) -> Result<Location> {
    match (given, &program.blueprint.state_dir) {
        (Some(given), _) => Location::parse(given, Path::new("")),
        (None, Some(declared)) => Location::parse(declared, &project_dir()),
        (None, None) => Ok(Location::beside_crate()),
    }
}

pub fn launch(program: &Program, location: &Location, supervisor_args: Vec<OsString>) -> Launch {
    Launch {
        supervisor_args,
        // Paths end up in state, so they must mean the same wherever the command is run.
        folder: project_dir(),
        calls: location.calls(&program.env),
        keeps_log: false,
    }
}

/// Does `work` on this thread, and then ends every provider's process.
pub fn run<T>(
    program: &Program,
    store: Arc<dyn Store>,
    settings: Settings,
    events: Events<'_>,
    work: impl AsyncFnOnce(&Context<'_>) -> Outcome<T>,
) -> Outcome<T> {
    let (mask, sink) = (Mask::of_this_thread(), log::sink(|| plain_texts(program)));
    let listener = sink.as_ref().map(|_| tracing::dispatcher::get_default(Clone::clone));
    set_sink(sink.clone());
    // Locks stay fresh and signals are heard on the worker, whatever blocks this thread.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .on_thread_start(move || {
            mask.share_with_this_thread();
            set_sink(sink.clone());
            LISTENING.set(listener.as_ref().map(tracing::dispatcher::set_default));
        })
        .on_thread_stop(|| LISTENING.set(None))
        .enable_all()
        .build()
        .map_err(Error::from)?;
    let outcome = runtime.block_on(async {
        let context = Context::new(program, store, settings, events);
        let outcome = work(&context).await;
        context.plugins.close(events).await;
        outcome
    });
    runtime.shutdown_background();
    set_sink(None);
    outcome
}

thread_local! {
    /// Keeps the run's subscriber on one of its runtime's threads.
    static LISTENING: std::cell::Cell<Option<tracing::dispatcher::DefaultGuard>> =
        const { std::cell::Cell::new(None) };
}

/// The values that a plan would show of a stack in which nothing exists yet.
fn plain_texts(program: &Program) -> HashSet<String> {
    let (state, known) = (State::default(), Known::default());
    let evaluator = Evaluator::new(program, &state, &known);
    let mut texts = HashSet::new();
    for body in program.nodes.iter().filter_map(|node| evaluator.body(node, Basis::New).ok()) {
        for (_, leaf) in body.config.leaves() {
            if let Data::Plain(json) = leaf {
                texts.insert(Expr::text_of(json));
            }
        }
    }
    texts
}
