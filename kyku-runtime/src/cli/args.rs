//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand};

use super::commands::{apply, graph, import, output, plan, schema, state};
use crate::plan::Options;

pub const SUPERVISE: &str = "supervise-provider";

/// Plans and applies the infrastructure that this crate declares.
#[derive(Parser)]
#[command(name = "kyku", version, propagate_version = false)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check the declarations, with no state and no cloud
    Validate,
    /// Show what apply would do
    Plan(plan::Flags),
    /// Make the clouds match the declarations
    Apply(apply::Flags),
    /// Delete everything that is in state
    Destroy(apply::DestroyFlags),
    /// Save what the clouds hold into state, and change nothing in them
    Refresh,
    /// Take existing objects into state
    Import(import::Flags),
    /// Print the stack's outputs
    Output(output::Flags),
    /// Describe a resource type, or list them all
    Schema(schema::Flags),
    /// Print the resources, their dependencies and their planned changes as a graph
    Graph(graph::Flags),
    /// Read or edit state
    #[command(subcommand)]
    State(state::Command),
    /// Free the lock of a run that died on another machine
    ForceUnlock,
    /// Print completions of the `kyku` command for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// What a run starts this program with, to look after one provider's binary
    #[command(name = SUPERVISE, hide = true)]
    Supervise { provider: String },
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The environment, which has a state of its own [default: default]
    #[arg(long, global = true, value_name = "NAME")]
    pub env: Option<String>,
    /// Simulate every cloud, with a separate state
    #[arg(long, global = true)]
    pub sandbox: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Where state is: a directory, s3://BUCKET/PREFIX or gs://BUCKET/PREFIX [env: KYKU_STATE_DIR]
    #[arg(long, global = true, value_name = "PLACE", value_parser = NonEmptyStringValueParser::new())]
    pub state_dir: Option<String>,
    /// A file that holds the passphrase; KYKU_PASSPHRASE and KYKU_PASSPHRASE_FILE come first
    #[arg(long, global = true, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
    /// The passphrase, which other users of this machine can then see
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    pub passphrase: Option<String>,
    /// How many calls may be in flight at once
    #[arg(long, global = true, default_value = "10", value_name = "N")]
    pub parallelism: NonZeroUsize,
    /// How long to wait for the state lock, such as 30s or 5m
    #[arg(long, global = true, default_value = "0s", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub lock_timeout: Duration,
}

#[derive(Args)]
pub struct Selection {
    /// Only this resource or module, and what it needs (repeatable)
    #[arg(long, value_name = "ID")]
    pub target: Vec<String>,
    /// Not this resource or module, nor what needs it (repeatable)
    #[arg(long, value_name = "ID")]
    pub exclude: Vec<String>,
}

impl Selection {
    pub fn options(self, destroy: bool, replace: Vec<String>) -> Options {
        Options { destroy, targets: self.target, excludes: self.exclude, replace }
    }
}
