//! From arguments to an exit code.

mod args;
mod commands;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, SUPERVISE, Shared};
use commands::Exit;
use kyku::__private::EnvName;
use kyku::provider::plugin::Launch;
use kyku::{Error, Result, Stack};
use tracing::Level;

use crate::context::Settings;
use crate::crypto::mask::mask;
use crate::crypto::passphrase::Sources;
use crate::errors::{Outcome, is_probing, panic_message};
use crate::program::DefaultNames;
use crate::state::store::{Memory, Store};
use crate::ui::log::Printer;
use crate::ui::progress::Progress;
use crate::ui::{Shell, Text};
use crate::{runner, validate};

type Declare<'a> = Box<dyn FnOnce(&Stack) -> Result<()> + 'a>;

pub fn main(declare: Declare<'_>) -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    if let Err(error) = kyku::sensitive::check_arguments(&args) {
        Shell::new(args.iter().any(|arg| arg == "--json")).errors(&[error], None);
        return ExitCode::FAILURE;
    }
    let mut cli = match Cli::parse_args(&args) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            // clap's own code for a mistake is 2, which here means "there are changes".
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    std::panic::set_hook(Box::new(|panic| {
        if is_probing() {
            return;
        }
        let place = panic
            .location()
            .map(|location| format!(" at {}:{}", location.file(), location.line()))
            .unwrap_or_default();
        // Secrets that a handler has not yet reported are unknown to the mask, so the message is left to the error.
        Shell::new(false).err(Text::default().line(mask(&format!("panicked{place}"))));
    }));
    let mut shell = Shell::new(cli.shared.json);
    let level = log_level(cli.shared.verbose, &std::env::var("KYKU_LOG").unwrap_or_default());
    let level = level.inspect_err(|warning| shell.warn(&warning.into())).unwrap_or(None);
    let _printing = level.map(|level| tracing::subscriber::set_default(Printer(level)));
    // A line that is redrawn would run into those of the log.
    shell.is_live &= level.is_none();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        commands::apply::read_saved(&mut cli)?;
        run(cli.command, &cli.shared, &shell, level.is_some(), declare)
    }));
    match outcome.unwrap_or_else(|panic| {
        Err(Error::new(format!("panicked: {}", panic_message(&*panic))).into())
    }) {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Changes) => ExitCode::from(2),
        Ok(Exit::Failure) => ExitCode::FAILURE,
        Err(errors) => {
            shell.errors(&errors.0, None);
            ExitCode::FAILURE
        }
    }
}

fn run(
    command: Command,
    shared: &Shared,
    shell: &Shell,
    is_logged: bool,
    declare: Declare<'_>,
) -> Outcome<Exit> {
    let env = shared.env.as_deref().map(EnvName::parse).transpose()?.unwrap_or_default();
    // The process is about to end, and freeing a large stack piece by piece would only delay that.
    let program = &*Box::leak(Box::new(validate::declare(&default_names(), &env, declare)));
    let given = shared
        .state_dir
        .clone()
        .or_else(|| std::env::var("KYKU_STATE_DIR").ok().filter(|text| !text.is_empty()));
    let location = runner::locate(given.as_deref(), program)?;
    let supervisor_args = [SUPERVISE, &format!("--env={env}"), "--"].map(Into::into).into();
    let settings = Settings {
        sandbox: shared.sandbox,
        parallelism: shared.parallelism.get(),
        lock_timeout: shared.lock_timeout,
        passphrase: Sources {
            file: shared.passphrase_file.clone(),
            text: shared.passphrase.clone(),
            fixed: None,
            identity: shared.identity.clone().or_else(|| {
                std::env::var_os("KYKU_IDENTITY").filter(|path| !path.is_empty()).map(Into::into)
            }),
            stdin_is_data: match &command {
                Command::Secret(commands::secret::Command::Set(_)) => true,
                Command::Import(flags) => flags.reads_stdin(),
                _ => false,
            },
            is_embedded: false,
        },
        catches_signals: true,
        stop: Default::default(),
        launch: Launch {
            keeps_log: std::env::var_os("KYKU_PROVIDER_LOG")
                .is_some_and(|text| !text.is_empty() && text != "0"),
            ..runner::launch(program, &location, supervisor_args)
        },
    };
    let store: Arc<dyn Store> = match command {
        // It has no business with state, nor the flags that say where that is.
        Command::Supervise { .. } => Arc::new(Memory::default()),
        _ => location.open(&env, shared.sandbox, program.s3_access())?,
    };
    let progress = Progress::new(shell, shared.sandbox);
    let outcome = runner::run(program, store, settings, &|it| progress.show(it), async |context| {
        commands::run(command, context, shell).await
    });
    progress.finish(is_logged);
    outcome
}

/// From the number of `-v`, or else from `KYKU_LOG`.
fn log_level(verbose: u8, variable: &str) -> Result<Option<Level>> {
    match (verbose, variable.trim().to_ascii_lowercase().as_str()) {
        (0, "" | "0" | "off") => Ok(None),
        (1, _) | (0, "1" | "debug") => Ok(Some(Level::DEBUG)),
        (2.., _) | (0, "2" | "trace") => Ok(Some(Level::TRACE)),
        (0, _) => Err(Error::new(format!("KYKU_LOG is {variable:?}, so nothing is logged"))
            .help("set it to `debug` for requests, or `trace` for their bodies too")),
    }
}

fn default_names() -> DefaultNames {
    let stem = || Some(std::env::current_exe().ok()?.file_stem()?.to_str()?.to_owned());
    let binary = stem().unwrap_or_default();
    // Outside cargo, the binary's name is all that tells of the crate's.
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_else(|_| binary.clone());
    DefaultNames { package, binary }
}
