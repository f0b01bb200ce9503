//! Planning and applying from a program of your own.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_runtime::Engine;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let state_dir = folder.path().display().to_string();
//! let engine = Engine::new("tenants", |stack| stack.output("password", Secret::generate("db")))
//!     .env("acme")
//!     .state_dir(state_dir)
//!     .passphrase("the passphrase of this tenant");
//! let plan = engine.plan().await?;
//! assert!(plan.changes().iter().all(|change| !change.deletes));
//! engine.apply(plan).await?;
//! let password: String = engine.output("password").await?;
//! # assert_eq!(password.len(), 32);
//! # Ok(())
//! # }
//! ```

mod error;
mod event;
mod results;
mod worker;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use error::{Error, Step};
pub use event::Event;
use kyku::{Json, Stack};
pub use results::{Applied, Object, Plan};
use serde::de::DeserializeOwned;
use worker::{Given, Queue, Setup};

use crate::Declared;
use crate::context::Context;
use crate::errors::Outcome;
pub use crate::event::Verb;
use crate::ops::{self, Unlock};
use crate::plan::Options;
pub use crate::report::Problem;
use crate::report::{REDACTED, shown};
use crate::saved::SavedPlan;

/// One environment of one stack.
///
/// Its operations run one at a time, each on a thread of its own, so their futures are `Send` and
/// need no particular runtime. Dropping one stops it as Ctrl-C stops the command line: calls in
/// flight finish, state is saved and the lock is freed. The next operation waits for that.
///
/// It never prints, prompts, exits or handles a signal, and shares nothing with another engine. It
/// takes no passphrase, key or place of state from a `KYKU_` variable.
pub struct Engine {
    setup: Setup,
    queue: Queue,
}

/// Setting up.
impl Engine {
    /// The stack that `declare` declares, under `name` unless that calls `stack.name`. Each
    /// operation calls it again.
    pub fn new<R: Declared>(
        name: impl Into<String>,
        declare: impl Fn(&Stack) -> R + Send + Sync + 'static,
    ) -> Self {
        let setup = Setup {
            name: name.into(),
            declare: Arc::new(move |stack| declare(stack).into_result()),
            env: "default".to_owned(),
            state_dir: None,
            passphrase: None,
            identity: None,
            sandbox: false,
            parallelism: 10,
            lock_timeout: Duration::ZERO,
            supervisor_args: Vec::new(),
            on_event: Arc::new(|_| {}),
        };
        Self { setup, queue: Queue::default() }
    }

    /// The environment, which has a state of its own.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>) -> Self {
        self.setup.env = name.into();
        self
    }

    /// Where state is: a directory, `s3://bucket/prefix` or `gs://bucket/prefix`.
    #[must_use]
    pub fn state_dir(mut self, place: impl Into<String>) -> Self {
        self.setup.state_dir = Some(place.into());
        self
    }

    /// The passphrase of the state.
    #[must_use]
    pub fn passphrase(mut self, passphrase: impl Into<String>) -> Self {
        self.setup.passphrase = Some(Arc::new(Given::new(passphrase.into())));
        self
    }

    /// The file of an age or SSH private key that is a holder of the state.
    #[must_use]
    pub fn identity(mut self, file: impl Into<PathBuf>) -> Self {
        self.setup.identity = Some(file.into());
        self
    }

    /// Simulates every cloud, with a separate state.
    #[must_use]
    pub fn sandbox(mut self, is_on: bool) -> Self {
        self.setup.sandbox = is_on;
        self
    }

    /// How many calls may be in flight at once. It is 10 without this.
    #[must_use]
    pub fn parallelism(mut self, calls: NonZeroUsize) -> Self {
        self.setup.parallelism = calls.get();
        self
    }

    /// How long to wait for a lock that another engine or process holds. Without this it fails at once.
    #[must_use]
    pub fn lock_timeout(mut self, timeout: Duration) -> Self {
        self.setup.lock_timeout = timeout;
        self
    }

    /// The arguments on which this program calls `kyku_terraform::supervise` and exits. A stack
    /// with a Terraform provider needs them. The provider's name is added as one more.
    #[must_use]
    pub fn supervisor(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.setup.supervisor_args = arguments.into_iter().map(Into::into).collect();
        self
    }

    /// Tells `listener` of progress. It is called on the operation's thread, which waits for it.
    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.setup.on_event = Arc::new(listener);
        self
    }
}

/// Operations.
impl Engine {
    /// Checks the declarations, with no state and no cloud, and returns the warnings.
    pub async fn validate(&self) -> Result<Vec<Problem>, Error> {
        self.run(async |context| {
            context.program.check(false)?;
            Ok(context.program.blueprint.problems.warnings.iter().map(Problem::from).collect())
        })
        .await
    }

    /// What would make the clouds match the declarations. It changes nothing.
    pub async fn plan(&self) -> Result<Plan, Error> {
        self.preview(Options::default()).await
    }

    /// What would delete all that is in state. It changes nothing.
    pub async fn plan_destroy(&self) -> Result<Plan, Error> {
        self.preview(destroying()).await
    }

    /// Carries out `plan`. It plans again under the lock, and changes nothing if that differs.
    pub async fn apply(&self, plan: Plan) -> Result<Applied, Error> {
        self.carry_out(plan.approved.options.clone(), Some(plan.approved)).await
    }

    /// Deletes all that is in state, whatever that is by now.
    pub async fn destroy(&self) -> Result<Applied, Error> {
        self.carry_out(destroying(), None).await
    }

    /// The cloud objects that state holds.
    pub async fn state(&self) -> Result<Vec<Object>, Error> {
        self.run(async |context| {
            let mut state = ops::load(context, Unlock::Never).await?.state;
            ops::conceal_stored(context.program, &mut state);
            Ok(state.records.iter().map(|(key, record)| Object::new(key, record)).collect())
        })
        .await
    }

    /// The stack's outputs, with `"[redacted]"` for each secret.
    pub async fn outputs(&self) -> Result<BTreeMap<String, Json>, Error> {
        self.run(async |context| {
            let outputs = ops::load(context, Unlock::Never).await?.state.outputs;
            Ok(outputs.into_iter().map(|(name, data)| (name, shown(&data, REDACTED))).collect())
        })
        .await
    }

    /// One output, secret or not.
    pub async fn output<T>(&self, name: &str) -> Result<T, Error>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let name = name.to_owned();
        self.run(async move |context| Ok(ops::output::read(context, &name).await?)).await
    }

    /// Stops the operations that have begun, and waits until state is saved and the lock is free.
    /// Each fails with an error that [`is_cancelled`](Error::is_cancelled). Later ones run as usual.
    pub async fn cancel(&self) {
        self.queue.cancel().await;
    }

    async fn preview(&self, options: Options) -> Result<Plan, Error> {
        self.run(async move |context| {
            let planned = ops::plan::preview(context, &options).await?;
            Ok(Plan::new(planned.checked_report(context).await?, planned.unsealed(context)))
        })
        .await
    }

    async fn carry_out(
        &self,
        options: Options,
        approved: Option<SavedPlan>,
    ) -> Result<Applied, Error> {
        self.run(async move |context| {
            Ok(match ops::apply::apply(context, &options, approved, async |_| Ok(())).await? {
                ops::apply::Applied::Done(report) => Ok(Applied::new(*report)),
                ops::apply::Applied::Failed(errors, tally) => Err(Error::new(&errors, tally)),
            })
        })
        .await?
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(&Context<'_>) -> Outcome<T> + Send + 'static,
    ) -> Result<T, Error> {
        self.queue.run(self.setup.clone(), work).await
    }
}

fn destroying() -> Options {
    Options { destroy: true, ..Options::default() }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Setup { name, env, .. } = &self.setup;
        f.debug_struct("Engine").field("name", name).field("env", env).finish_non_exhaustive()
    }
}
