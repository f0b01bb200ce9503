//! Values that must stay hidden.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::value::expr::Expr;
use crate::{Error, Result, ToValue, Value};

/// A `T` that is encrypted in state and never printed. What is derived from it is a secret too.
pub struct Secret<T> {
    /// Always deferred, and always secret once evaluated.
    value: Value,
    of: PhantomData<fn() -> T>,
}

impl Secret<String> {
    /// The environment variable `name`. Apply needs it to be set; plan does not.
    pub fn from_env(name: impl Into<String>) -> Self {
        Self::from_expr(Expr::Env(name.into()))
    }

    /// The secret that `secret set NAME` stored, encrypted, in this environment's state.
    ///
    /// A plan fails while it is not set, and sees that it has changed even with no key. The name
    /// means the same inside a module.
    pub fn stored(name: impl Into<String>) -> Self {
        Self::from_expr(Expr::Stored(name.into()))
    }

    /// 32 random letters and digits, made at the first apply and kept in state under `key`.
    ///
    /// Inside a module the key belongs to that instance of the module, as ids do.
    pub fn generate(key: impl AsRef<str>) -> Self {
        Self::from_expr(Expr::Generated {
            key: crate::scope::in_current_module(key.as_ref()),
            version: 1,
        })
    }

    /// Raising the version of a [generated](Self::generate) secret makes a new one. It starts at 1.
    /// Any other secret has no version, and using it then fails the plan.
    #[must_use]
    pub fn version(self, version: u32) -> Self {
        if let Some(Expr::Generated { key, .. }) = self.expr() {
            return Self::from_expr(Expr::Generated { key: key.clone(), version });
        }
        Self::from_value(Value::Null.try_map(|()| -> Result<()> {
            Err(Error::new("only a generated secret has a version")
                .help("call `.version(n)` directly on `Secret::generate(..)`"))
        }))
    }
}

impl<T> Secret<T> {
    /// Hides a value that the program already has.
    pub fn new(value: T) -> Self
    where
        T: ToValue,
    {
        Self::from_value(value.to_value())
    }

    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        Self { value: value.secret(), of: PhantomData }
    }

    fn from_expr(expr: Expr) -> Self {
        Self { value: Value::deferred(expr), of: PhantomData }
    }

    fn expr(&self) -> Option<&Expr> {
        match &self.value {
            Value::Deferred(deferred) => Some(deferred.expr()),
            _ => None,
        }
    }

    /// What `function` makes of the value. It may run several times, so it must be pure.
    pub fn map<U: Serialize>(&self, function: impl Fn(T) -> U + Send + Sync + 'static) -> Secret<U>
    where
        T: DeserializeOwned,
    {
        Secret::from_value(self.value.map(function))
    }

    /// The value itself. A custom resource's handler gets secrets that have one, except in a plan
    /// with no passphrase. While a stack is being declared, only [`Secret::new`] does.
    pub fn expose(&self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        self.value.read("secret")
    }
}

impl<T> Clone for Secret<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), of: PhantomData }
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kyku::Secret(..)")
    }
}

impl<T> ToValue for Secret<T> {
    fn to_value(&self) -> Value {
        self.value.clone()
    }
}
