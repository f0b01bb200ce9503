//! Rules for a whole stack, which a crate can ship.
//!
//! ```
//! use kyku::policy::{Declaration, Findings, Policy};
//! use kyku::prelude::*;
//!
//! struct Protected;
//!
//! impl Policy for Protected {
//!     fn name(&self) -> &str {
//!         "protected"
//!     }
//!
//!     fn check_resource(&self, resource: &Declaration<'_>, findings: &mut Findings) {
//!         if resource.type_name() == "Database" && !resource.is_protected() {
//!             findings.warn(Error::new("it can be deleted").help("add `protect: true`"));
//!         }
//!     }
//! }
//!
//! # fn declare(stack: &Stack) {
//! stack.enforce(Protected);
//! # }
//! ```

mod declaration;

use std::any::Any;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

pub use declaration::{Declaration, Part, Setting};

use crate::error::{Problems, panic_message};
use crate::plan::Plan;
use crate::{Error, Result};

/// A rule for the resources of any type, or for the plan. [`Stack::enforce`](crate::Stack::enforce)
/// takes it. One that panics refuses.
pub trait Policy: Send + Sync + 'static {
    /// What its findings are reported under.
    fn name(&self) -> &str;

    /// Sees each declared resource, for `validate`, `plan` and `apply`. `destroy` goes on whatever
    /// it finds, so that what is against the rules can be removed.
    fn check_resource(&self, _resource: &Declaration<'_>, _findings: &mut Findings) {}

    /// Sees each plan before it is shown or carried out, that of `destroy` too.
    fn check_plan(&self, _plan: &Plan, _findings: &mut Findings) {}
}

/// What a policy has to say.
#[derive(Debug, Default)]
pub struct Findings(Problems);

impl Findings {
    /// Stops the command.
    pub fn refuse(&mut self, why: Error) {
        self.0.errors.push(why);
    }

    /// Is shown, and stops nothing.
    pub fn warn(&mut self, warning: Error) {
        self.0.warnings.push(warning);
    }
}

/// A policy of a stack.
#[doc(hidden)]
pub struct Enforced {
    pub(crate) policy: Box<dyn Policy>,
    pub location: &'static Location<'static>,
}

impl Enforced {
    pub(crate) fn check_resource(&self, resource: &Declaration<'_>) -> Problems {
        self.run(|findings| self.policy.check_resource(resource, findings))
    }

    pub fn check_plan(&self, plan: &Plan) -> Problems {
        self.run(|findings| self.policy.check_plan(plan, findings))
    }

    fn run(&self, check: impl FnOnce(&mut Findings)) -> Problems {
        let (name, mut findings) = (self.policy.name(), Findings::default());
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&mut findings)));
        let named = |found: Vec<Error>| -> Vec<_> {
            found.into_iter().map(|it| it.context(format!("against the policy `{name}`"))).collect()
        };
        let (mut errors, warnings) = (named(findings.0.errors), named(findings.0.warnings));
        if let Err(panic) = outcome {
            errors.push(panicked(&format!("the policy `{name}`"), &*panic));
        }
        Problems { errors, warnings }
    }
}

/// A rule from [`Stack::policy`](crate::Stack::policy). It passes a resource of any other type.
pub(crate) struct TypeRule {
    pub rule: Box<Rule>,
    pub location: &'static Location<'static>,
}

type Rule = dyn Fn(&dyn Any) -> Result<()>;

impl TypeRule {
    pub fn check(&self, resource: &dyn Any) -> Result<()> {
        match catch_unwind(AssertUnwindSafe(|| (self.rule)(resource))) {
            Ok(outcome) => outcome.map_err(|error| error.context("against policy")),
            Err(panic) => {
                let (file, line) = (self.location.file(), self.location.line());
                Err(panicked(&format!("the policy at {file}:{line}"), &*panic))
            }
        }
    }
}

fn panicked(policy: &str, panic: &(dyn Any + Send)) -> Error {
    Error::new(format!("{policy} panicked: {}", panic_message(panic))).help("fix that policy")
}
