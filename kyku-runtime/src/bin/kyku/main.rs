//! The `kyku` launcher. `kyku init` makes an infra crate, `kyku provider` manages its Terraform providers,
//! `kyku fmt` formats it, `kyku merge-state` merges its state for git, and any other command runs the crate's own.

mod fmt;
#[cfg_attr(not(feature = "providers"), path = "without_providers.rs")]
mod from_terraform;
mod init;
mod merge;
mod provider;
mod source;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::{Parser, Subcommand};
use kyku::{Error, Result};

const FORWARDED: &str = "Any other command (plan, apply, destroy, output, ..) runs `cargo run -- COMMAND` in the infra crate \
around the current directory. `kyku plan --help` describes one.";

/// Infrastructure as ordinary Rust.
#[derive(Parser)]
#[command(name = "kyku", version, after_help = FORWARDED, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Own,
}

#[derive(Subcommand)]
enum Own {
    /// Make a new infra crate
    Init(init::Flags),
    /// Add, search, upgrade, install, remove and list Terraform providers
    Provider(provider::Flags),
    /// Format what is inside `infra!`, which rustfmt skips
    Fmt(fmt::Flags),
    /// Merge two branches' state files by resource, as git's merge driver
    MergeState(merge::Flags),
}

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let is_own = args.first().is_none_or(|first| {
        ["init", "provider", "fmt", "merge-state", "help", "--help", "-h", "--version", "-V"]
            .iter()
            .any(|own| first == own)
    });
    let outcome = match is_own.then(Cli::try_parse) {
        Some(Ok(Cli { command: Own::Init(flags) })) => {
            init::run(&flags).map(|()| ExitCode::SUCCESS)
        }
        Some(Ok(Cli { command: Own::Provider(flags) })) => {
            provider::run(&flags).map(|()| ExitCode::SUCCESS)
        }
        Some(Ok(Cli { command: Own::MergeState(flags) })) => {
            merge::run(&flags).map(|()| ExitCode::SUCCESS)
        }
        Some(Ok(Cli { command: Own::Fmt(flags) })) => fmt::run(&flags),
        Some(Err(error)) => {
            let _ = error.print();
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
        None => forward(args),
    };
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

fn forward(args: Vec<OsString>) -> Result<ExitCode> {
    kyku::sensitive::check_arguments(&args)?;
    let here = std::env::current_dir()?;
    let manifest = here
        .ancestors()
        .map(|directory| directory.join("Cargo.toml"))
        .find(|manifest| manifest.is_file());
    // Any other crate would be run with these arguments, and might do anything with them.
    let is_infra = |text: String| text.contains("kyku-runtime") && text.contains("[package]");
    let manifest = manifest
        .filter(|manifest| std::fs::read_to_string(manifest).is_ok_and(is_infra))
        .ok_or_else(|| {
            Error::new(format!(
                "{here:?} is not in an infra crate: one whose Cargo.toml depends on `kyku-runtime`"
            ))
            .help("go to that crate's directory, or make one with `kyku init NAME --provider P`")
        })?;
    if let Some(outcome) = from_terraform::import_into(&manifest, &args) {
        return outcome;
    }
    let mut cargo = cargo_run(&manifest);
    cargo.args(args);
    hand_over(cargo).map_err(without_cargo)
}

/// What runs the crate's own command line, once that has its arguments.
fn cargo_run(manifest: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--manifest-path"]).arg(manifest).arg("--");
    cargo
}

fn without_cargo(error: std::io::Error) -> Error {
    Error::from(error)
        .context("cannot run `cargo`")
        .help("install Rust, and put `cargo` on the PATH")
}

/// Cargo in turn becomes the crate's binary, so signals and the exit code need no passing on.
#[cfg(unix)]
fn hand_over(mut cargo: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut cargo))
}

/// Ctrl-C reaches every process of the console. This one listens only so that it outlasts it.
#[cfg(not(unix))]
fn hand_over(mut cargo: Command) -> std::io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _listener = runtime.block_on(async { tokio::signal::windows::ctrl_c() })?;
    Ok(cargo
        .status()?
        .code()
        .and_then(|code| u8::try_from(code).ok())
        .map_or(ExitCode::FAILURE, ExitCode::from))
}
