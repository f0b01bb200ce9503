//! Planning and applying a stack under `cargo test`.
//!
//! Every cloud is simulated as in `--sandbox`, and state stays in memory. No credentials are
//! needed, and no custom handler runs.
//!
//! ```
//! use kyku::prelude::*;
//! use kyku_runtime::testing::TestStack;
//!
//! fn infra(stack: &Stack) {
//!     stack.output("stage", stack.env());
//! }
//!
//! let mut test = TestStack::in_env("prod", infra)?;
//! test.apply()?;
//! assert_eq!(test.output::<String>("stage")?, "prod");
//! assert!(test.plan()?.is_empty());
//! assert!(test.declared::<Bucket>().all(|(_, bucket)| !bucket.public));
//! # Ok::<(), kyku::Error>(())
//! ```

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use kyku::__private::EnvName;
use kyku::{Error, Resource, Result, Stack};
use serde::de::DeserializeOwned;

use crate::Declared;
use crate::context::{Context, Settings};
use crate::crypto::passphrase::{Passphrase, Sources};
use crate::errors::{Errors, Outcome};
use crate::ops;
use crate::ops::apply::Applied;
pub use crate::plan::Action;
use crate::plan::Options;
use crate::program::{DefaultNames, Program};
use crate::report::Report;
use crate::state::store::Memory;
use crate::ui;
use crate::{runner, validate};

/// Makes this process derive new keys with too few rounds to guard anything. It is for Kyku's own
/// suite: no other program opens such a state.
#[doc(hidden)]
pub fn use_weak_keys() {
    crate::crypto::meta::HAS_WEAK_KEYS.store(true, std::sync::atomic::Ordering::Relaxed);
}

/// A declared stack, with a state of its own.
pub struct TestStack {
    program: Program,
    store: Arc<Memory>,
}

/// What an apply would do, or did. It prints as `plan` does.
pub struct Plan(Report);

impl TestStack {
    /// Declares a stack in the default environment, and checks it as `validate` does.
    pub fn new<R: Declared>(declare: impl FnOnce(&Stack) -> R) -> Result<Self> {
        Self::in_env("default", declare)
    }

    /// The same, in the environment `env`.
    pub fn in_env<R: Declared>(env: &str, declare: impl FnOnce(&Stack) -> R) -> Result<Self> {
        Ok(Self { program: checked(&EnvName::parse(env)?, declare)?, store: Arc::default() })
    }

    /// Declares the stack anew over the same state, as an edit of its source does.
    pub fn edit<R: Declared>(&mut self, declare: impl FnOnce(&Stack) -> R) -> Result<&mut Self> {
        let name = self.program.name.clone();
        // There is one state and one stack here, so an edit of the name is a rename.
        self.program = checked(&self.program.env, declare)?;
        self.program.name = name;
        Ok(self)
    }

    /// The id and the fields of each declared `R`, those inside modules too.
    pub fn declared<R: Resource>(&self) -> impl Iterator<Item = (&str, &R)> {
        self.program
            .blueprint
            .resources
            .iter()
            .filter_map(|it| Some((it.id.as_str(), it.resource.downcast_ref()?)))
    }

    /// What `validate` would warn of.
    pub fn warnings(&self) -> &[Error] {
        &self.program.blueprint.problems.warnings
    }

    /// Sets what `Secret::stored(name)` gives, as `secret set` does.
    pub fn store_secret(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        self.run(async |context| ops::stored::set(context, name, value).await)?;
        Ok(self)
    }

    /// Plans.
    pub fn plan(&self) -> Result<Plan> {
        self.run(async |context| {
            ops::plan::preview(context, &Options::default()).await?.checked_report(context).await
        })
        .map(Plan)
    }

    /// Applies, and returns what was done.
    pub fn apply(&mut self) -> Result<Plan> {
        self.carry_out(&Options::default())
    }

    /// Destroys, and returns what was done.
    pub fn destroy(&mut self) -> Result<Plan> {
        self.carry_out(&Options { destroy: true, ..Options::default() })
    }

    /// An output of the last apply, secret or not.
    pub fn output<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.run(async |context| Ok(ops::output::read(context, name).await?))
    }

    fn carry_out(&self, options: &Options) -> Result<Plan> {
        match self.run(async |context| {
            ops::apply::apply(context, options, None, async |_| Ok(())).await
        })? {
            Applied::Done(report) => Ok(Plan(*report)),
            Applied::Failed(errors, _) => Err(joined(errors)),
        }
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&Context<'_>) -> Outcome<T>) -> Result<T> {
        if tokio::runtime::Handle::try_current().is_ok() {
            return Err(Error::new("a `TestStack` cannot run inside an async test")
                .help("use a plain `#[test]`"));
        }
        let passphrase = Sources {
            fixed: Some(Passphrase::new(
                "a passphrase that guards nothing".to_owned(),
                "the test",
            )?),
            ..Sources::default()
        };
        let settings = Settings {
            sandbox: true,
            parallelism: 10,
            lock_timeout: Duration::ZERO,
            passphrase,
            catches_signals: false,
            launch: Default::default(),
            stop: Default::default(),
        };
        runner::run(&self.program, self.store.clone(), settings, &|_| {}, work).map_err(joined)
    }
}

fn checked<R: Declared>(env: &EnvName, declare: impl FnOnce(&Stack) -> R) -> Result<Program> {
    let names = DefaultNames { package: "test".to_owned(), binary: "test".to_owned() };
    let program = validate::declare(&names, env, |stack| declare(stack).into_result());
    program.check(false).map_err(joined)?;
    Ok(program)
}

fn joined(errors: Errors) -> Error {
    match <[Error; 1]>::try_from(errors.0) {
        Ok([only]) => only,
        Err(several) => {
            Error::new(several.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
        }
    }
}

impl Plan {
    /// Whether nothing changes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What happens to the resource `id`, if anything does.
    pub fn action(&self, id: &str) -> Option<Action> {
        self.changes().find(|(other, _)| *other == id).map(|(_, action)| action)
    }

    /// The id of each resource that changes, and how.
    pub fn changes(&self) -> impl Iterator<Item = (&str, Action)> {
        self.0.changes.iter().map(|change| (change.id.as_str(), change.action))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ui::plan::unstyled(&self.0))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for TestStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestStack").field("env", &self.program.env).finish_non_exhaustive()
    }
}
