//! One file per command: its flags, the call into `ops`, and what it prints.

pub mod apply;
pub mod graph;
pub mod import;
pub mod keys;
pub mod output;
pub mod plan;
pub mod schema;
pub mod secret;
pub mod state;

use clap::CommandFactory;
use kyku::Error;
use serde_json::json;

use super::args::{Cli, Command};
use crate::cloud::plugins::plugin;
use crate::context::Context;
use crate::errors::Outcome;
use crate::report::Problem;
use crate::ui::{Shell, count};

pub enum Exit {
    Success,
    /// Under `--detailed-exitcode`.
    Changes,
    /// The errors are printed already.
    Failure,
}

pub async fn run(command: Command, context: &Context<'_>, shell: &Shell) -> Outcome<Exit> {
    match command {
        Command::Plan(flags) => return plan::run(flags, context, shell).await,
        Command::Validate => validate(context, shell),
        Command::Apply(flags) => return apply::run(flags, context, shell).await,
        Command::Destroy(flags) => return apply::destroy(flags, context, shell).await,
        Command::Refresh => apply::refresh(context, shell).await,
        Command::Import(flags) => import::run(flags, context, shell).await,
        Command::Output(flags) => output::run(flags, context, shell).await,
        Command::Schema(flags) => schema::run(&flags, context, shell),
        Command::Graph(flags) => graph::run(flags, context, shell).await,
        Command::State(command) => state::run(command, context, shell).await,
        Command::Keys(command) => keys::run(command, context, shell).await,
        Command::Secret(command) => secret::run(command, context, shell).await,
        Command::ForceUnlock => state::force_unlock(context, shell).await,
        Command::Supervise { provider } => supervise(context, &provider).await,
        Command::Completions { shell: dialect } => {
            let mut script = Vec::new();
            clap_complete::generate(dialect, &mut Cli::command(), "kyku", &mut script);
            Ok(shell.raw(&script)?)
        }
    }
    .map(|()| Exit::Success)
}

async fn supervise(context: &Context<'_>, key: &str) -> Outcome<()> {
    let entry = context.program.provider(key).ok_or_else(|| {
        Error::new(format!("the stack has no provider `{key}` when it is declared a second time"))
            .help("register the same providers each time that the program runs")
    })?;
    Ok(plugin(entry)?.supervise().await?)
}

fn validate(context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let blueprint = &context.program.blueprint;
    let warnings: Vec<_> = blueprint.problems.warnings.iter().map(Problem::from).collect();
    shell.warn_all(&warnings);
    context.program.check(false)?;
    let document =
        json!({ "valid": true, "resources": blueprint.resources.len(), "warnings": warnings });
    Ok(shell.result(&document, |text| {
        _ = text.line(format_args!(
            "The stack is valid: {}.",
            count(blueprint.resources.len(), "resource")
        ))
    })?)
}
