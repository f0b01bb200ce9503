//! From arguments to an exit code.

mod args;
mod commands;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, SUPERVISE, Shared};
use commands::Exit;
use kyku::__private::EnvName;
use kyku::provider::plugin::Launch;
use kyku::{Error, Result, Stack};

use crate::context::{Context, Settings};
use crate::crypto::mask::mask;
use crate::crypto::passphrase::Sources;
use crate::errors::{Outcome, is_probing, panic_message};
use crate::program::DefaultNames;
use crate::state::store::{Location, Memory, Store, project_dir};
use crate::ui::progress::Progress;
use crate::ui::{Shell, Text};
use crate::validate;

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
    let shell = Shell::new(cli.shared.json);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        commands::apply::read_saved(&mut cli)?;
        run(cli.command, &cli.shared, &shell, declare)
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

fn run(command: Command, shared: &Shared, shell: &Shell, declare: Declare<'_>) -> Outcome<Exit> {
    let env = shared.env.as_deref().map(EnvName::parse).transpose()?.unwrap_or_default();
    // The process is about to end, and freeing a large stack piece by piece would only delay that.
    let program = &*Box::leak(Box::new(validate::declare(&default_names(), &env, declare)));
    let given = shared
        .state_dir
        .clone()
        .or_else(|| std::env::var("KYKU_STATE_DIR").ok().filter(|text| !text.is_empty()));
    let location = match (given, &program.blueprint.state_dir) {
        (Some(given), _) => Location::parse(&given, Path::new(""))?,
        (None, Some(declared)) => Location::parse(declared, &project_dir())?,
        (None, None) => Location::beside_crate(),
    };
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
        },
        catches_signals: true,
        launch: Launch {
            supervisor_args: [SUPERVISE, &format!("--env={env}"), "--"].map(Into::into).into(),
            // Paths end up in state, so they must mean the same wherever the command is run.
            folder: project_dir(),
            calls: location.calls(&env),
            keeps_log: std::env::var_os("KYKU_PROVIDER_LOG")
                .is_some_and(|text| !text.is_empty() && text != "0"),
        },
    };
    let progress = Progress::new(shell, shared.sandbox);
    let show = |event: crate::event::Event<'_>| progress.show(event);
    // Locks stay fresh and signals are heard on the worker, whatever blocks this thread.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(Error::from)?;
    let outcome = runtime.block_on(async {
        let store: Arc<dyn Store> = match command {
            // It has no business with state, nor the flags that say where that is.
            Command::Supervise { .. } => Arc::new(Memory::default()),
            _ => location.open(&env, shared.sandbox, program.s3_access())?,
        };
        let context = Context::new(program, store, settings, &show);
        let outcome = commands::run(command, &context, shell).await;
        context.plugins.close(&show).await;
        outcome
    });
    runtime.shutdown_background();
    outcome
}

fn default_names() -> DefaultNames {
    let stem = || Some(std::env::current_exe().ok()?.file_stem()?.to_str()?.to_owned());
    let binary = stem().unwrap_or_default();
    // Outside cargo, the binary's name is all that tells of the crate's.
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_else(|_| binary.clone());
    DefaultNames { package, binary }
}
