//! The command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Args, Parser, Subcommand};

use super::commands::{apply, graph, import, keys, output, plan, schema, secret, state};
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

impl Cli {
    /// The stack's own kinds of holder are not known before it is declared, and that needs the
    /// arguments. So to `keys add`, an unknown `--KIND VALUE` stands for `--holder KIND VALUE`.
    pub fn parse_args(args: &[OsString]) -> Result<Self, clap::Error> {
        let error = match Self::try_parse_from(args) {
            Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
            outcome => return outcome,
        };
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let Some(kind) = flag.strip_prefix("--") else { return Err(error) };
        let mut spelt_out = Vec::new();
        for arg in args {
            match arg.to_str().and_then(|arg| arg.strip_prefix(&flag)) {
                Some("") => spelt_out.extend(["--holder", kind].map(OsString::from)),
                Some(rest) if rest.starts_with('=') => {
                    spelt_out.extend(["--holder", kind, &rest[1..]].map(OsString::from));
                }
                _ => spelt_out.push(arg.clone()),
            }
        }
        Self::try_parse_from(spelt_out).map_err(|_| error)
    }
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
    /// Say who can open the state
    #[command(subcommand)]
    Keys(keys::Command),
    /// Keep secrets in the state, encrypted
    #[command(subcommand)]
    Secret(secret::Command),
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
    /// The file of an age or SSH private key that is a holder [env: KYKU_IDENTITY]
    #[arg(long, global = true, value_name = "FILE")]
    pub identity: Option<PathBuf>,
    /// How many calls may be in flight at once
    #[arg(long, global = true, default_value = "10", value_name = "N")]
    pub parallelism: NonZeroUsize,
    /// How long to wait for the state lock, such as 30s or 5m
    #[arg(long, global = true, default_value = "0s", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub lock_timeout: Duration,
    /// Log each request; twice, its bodies too [env: KYKU_LOG=debug or trace]
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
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
