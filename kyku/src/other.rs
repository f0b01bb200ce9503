//! Reading another stack's outputs from its state.

use crate::value::expr::{Expr, Source};
use crate::{Output, Secret, Value};

/// Another stack, whose outputs this one reads and never changes. See [`Stack::other`](crate::Stack::other).
///
/// Its state is read on every run, so an output that changed there is a change in this plan.
#[derive(Clone, Debug)]
#[must_use]
pub struct OtherStack(pub(crate) Source);

impl OtherStack {
    /// Reads this environment, in place of the one with the same name as ours.
    pub fn env(mut self, name: impl Into<String>) -> Self {
        self.0.env = name.into();
        self
    }

    /// Opens its secrets with the passphrase in this environment variable, in place of ours.
    pub fn passphrase_from_env(mut self, variable: impl Into<String>) -> Self {
        self.0.passphrase_variable = Some(variable.into());
        self
    }

    /// One of its outputs. If that is a secret there, it stays one here.
    pub fn output<T>(&self, name: impl Into<String>) -> Output<T> {
        let expr = Expr::Foreign { source: self.0.clone(), name: name.into() };
        Output::from_value(Value::deferred(expr))
    }

    /// One of its outputs, for a field that takes a [`Secret`].
    pub fn secret<T>(&self, name: impl Into<String>) -> Secret<T> {
        self.output(name).secret()
    }
}

/// A Terraform state, whose outputs this stack reads on every run, and never changes. See
/// [`Stack::terraform_state`](crate::Stack::terraform_state).
#[derive(Clone, Debug)]
#[must_use]
pub struct TerraformState(pub(crate) OtherStack);

impl TerraformState {
    /// One of its outputs. If that is sensitive there, it is a secret here.
    pub fn output<T>(&self, name: impl Into<String>) -> Output<T> {
        self.0.output(name)
    }

    /// One of its outputs, for a field that takes a [`Secret`].
    pub fn secret<T>(&self, name: impl Into<String>) -> Secret<T> {
        self.0.secret(name)
    }
}
