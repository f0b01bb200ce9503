//! `kyku provider`. Each command reads the crate's files as text, so it works while the crate does not compile.

mod add;
mod changes;
mod console;
pub mod from_terraform;
mod list;
mod manifest;
mod modules;
mod pinning;
mod project;
mod remove;
mod search;
mod state;
mod types;
mod upgrade;

use clap::Subcommand;
use kyku::{Error, Result};

use self::console::Console;
use crate::cache::Cache;
use crate::source::Source;

#[derive(Subcommand)]
pub enum Command {
    /// Generate a provider's types, and pin its version. Run it again to add more types
    Add(add::Flags),
    /// List a provider's types that match some words
    Search(search::Flags),
    /// Pin another version, and generate the types again
    Upgrade(upgrade::Flags),
    /// Fetch every provider that kyku.lock pins
    Install,
    /// Remove a provider, or some of its types
    Remove(remove::Flags),
    /// List the crate's providers and their types
    List,
}

/// What every command works with.
struct Context {
    cache: Cache,
    source: Source,
    console: Console,
}

/// Runs a command for the infra crate around the current directory. Its error is safe to print.
pub fn run(command: &Command) -> Result<()> {
    interruptible(async |context| dispatch(command, context).await)
}

fn interruptible<T>(work: impl AsyncFnOnce(&Context) -> Result<T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let context =
            Context { cache: Cache::from_env()?, source: Source::from_env()?, console: Console::new() };
        // The crate's files are written with no wait in between, so Ctrl-C comes before all or after.
        tokio::select! {
            biased;
            Ok(()) = tokio::signal::ctrl_c() => Err(Error::new("interrupted, and no file of the crate was changed")),
            outcome = work(&context) => outcome,
        }
    });
    outcome.map_err(|error| console::escaped(&error))
}

async fn dispatch(command: &Command, context: &Context) -> Result<()> {
    match command {
        Command::Add(flags) => add::run(flags, context).await,
        Command::Search(flags) => search::run(flags, context).await,
        Command::Upgrade(flags) => upgrade::run(flags, context).await,
        Command::Install => list::install(context).await,
        Command::Remove(flags) => remove::run(flags, context).await,
        Command::List => list::run(context),
    }
}
