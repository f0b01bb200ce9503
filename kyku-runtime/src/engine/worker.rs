//! The thread of one operation.
//!
//! A run is full of `Rc`, and its mask belongs to its threads. On a thread of its own it needs
//! nothing of the caller's runtime, and can finish its calls after its future is dropped.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use kyku::__private::EnvName;
use kyku::Stack;
use tokio::sync::oneshot;
use zeroize::Zeroizing;

use super::error::cancelled;
use super::{Error, Event};
use crate::context::{Context, Settings};
use crate::crypto::passphrase::{Passphrase, Sources};
use crate::errors::{Outcome, panic_message};
use crate::program::DefaultNames;
use crate::report::Tally;
use crate::stop::Stop;
use crate::{event, runner, validate};

const THREAD_NAME: &str = "kyku-engine";
/// That of a main thread, which the limits on nesting are made for.
const STACK_BYTES: usize = 8 << 20;

type Declare = dyn Fn(&Stack) -> kyku::Result<()> + Send + Sync;

#[derive(Clone)]
pub(super) struct Setup {
    pub name: String,
    pub declare: Arc<Declare>,
    pub env: String,
    pub state_dir: Option<String>,
    pub passphrase: Option<Arc<Given>>,
    pub identity: Option<PathBuf>,
    pub sandbox: bool,
    pub parallelism: usize,
    pub lock_timeout: Duration,
    pub supervisor_args: Vec<OsString>,
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

/// An engine's passphrase. It is first read on an operation's thread, so that no mask of the
/// caller's learns it, and is then kept with its derived key.
pub(super) struct Given {
    text: Zeroizing<String>,
    read: OnceLock<kyku::Result<Passphrase>>,
}

impl Given {
    pub fn new(text: String) -> Self {
        Self { text: text.into(), read: OnceLock::new() }
    }

    fn get(&self) -> kyku::Result<Passphrase> {
        let read = || Passphrase::new(self.text.to_string(), "`Engine::passphrase`");
        self.read.get_or_init(read).clone()
    }
}

/// The operations of one engine.
#[derive(Default)]
pub(super) struct Queue {
    /// The thread whose turn it is holds this.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// What stops all that has begun since the last `cancel`.
    cancellation: Mutex<Stop>,
}

struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.ask(cancelled());
    }
}

impl Queue {
    pub async fn run<T: Send + 'static>(
        &self,
        setup: Setup,
        work: impl AsyncFnOnce(&Context<'_>) -> Outcome<T> + Send + 'static,
    ) -> Result<T, Error> {
        silence_panics();
        let guard = StopOnDrop(Stop::default());
        let cancellation = self.cancellation.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let (turn, stop) = (Arc::clone(&self.turn), guard.0.clone());
        let (subscriber, span) =
            (tracing::dispatcher::get_default(Clone::clone), tracing::Span::current());
        let (sender, result) = oneshot::channel();
        let operation = move || {
            let _turn = turn.blocking_lock();
            let _listening = (tracing::dispatcher::set_default(&subscriber), span.enter());
            let outcome =
                catch_unwind(AssertUnwindSafe(|| operate(&setup, stop, cancellation, work)));
            let outcome = outcome.unwrap_or_else(|panic| {
                Err(kyku::Error::new(format!("panicked: {}", panic_message(&*panic))).into())
            });
            // Only this thread knows the secrets to mask.
            drop(sender.send(outcome.map_err(|errors| Error::new(&errors, Tally::default()))));
        };
        let thread = thread::Builder::new().name(THREAD_NAME.to_owned()).stack_size(STACK_BYTES);
        thread.spawn(operation).map_err(|error| Error::unstarted(&error))?;
        result.await.map_err(|error| Error::unstarted(&error))?
    }

    pub async fn cancel(&self) {
        let begun =
            std::mem::take(&mut *self.cancellation.lock().unwrap_or_else(PoisonError::into_inner));
        begun.ask(cancelled());
        drop(self.turn.lock().await);
    }
}

fn operate<T>(
    setup: &Setup,
    stop: Stop,
    cancellation: Stop,
    work: impl AsyncFnOnce(&Context<'_>) -> Outcome<T>,
) -> Outcome<T> {
    if let Some(cause) = stop.cause().or(cancellation.cause()) {
        return Err(cause.into());
    }
    let names = DefaultNames { package: setup.name.clone(), binary: setup.name.clone() };
    let program = validate::declare(&names, &EnvName::parse(&setup.env)?, |it| (setup.declare)(it));
    let location = runner::locate(setup.state_dir.as_deref(), &program)?;
    let settings = Settings {
        sandbox: setup.sandbox,
        parallelism: setup.parallelism,
        lock_timeout: setup.lock_timeout,
        passphrase: Sources {
            fixed: setup.passphrase.as_deref().map(Given::get).transpose()?,
            identity: setup.identity.clone(),
            is_embedded: true,
            ..Sources::default()
        },
        catches_signals: false,
        launch: runner::launch(&program, &location, setup.supervisor_args.clone()),
        stop: stop.clone(),
    };
    let tell = |event: event::Event<'_>| {
        // Unwinding through a step would leave its call unrecorded.
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (setup.on_event)(Event::new(event)))) {
            stop.ask(kyku::Error::new(format!("`on_event` panicked: {}", panic_message(&*panic))));
        }
    };
    let store = location.open(&program.env, setup.sandbox, program.s3_access())?;
    runner::run(&program, store, settings, &tell, async |context| {
        tokio::select! {
            biased;
            never = async {
                stop.ask(cancellation.asked().await);
                std::future::pending().await
            } => never,
            outcome = work(context) => outcome,
        }
    })
}

/// A panic in an operation comes back as a masked error. The hook would print it, unmasked.
fn silence_panics() {
    static INSTALLED: Once = Once::new();
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(THREAD_NAME) {
                earlier(panic);
            }
        }));
    });
}
