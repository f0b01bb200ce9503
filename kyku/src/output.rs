//! Values that a cloud decides.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::value::expr::Expr;
use crate::{Result, Secret, ToValue, Value};

/// A `T` that may be known only after apply, such as a server's address.
///
/// Using it in another resource makes that resource wait for it.
pub struct Output<T> {
    value: Value,
    of: PhantomData<fn() -> T>,
}

impl<T> Output<T> {
    /// An output whose value is known already.
    pub fn known(value: T) -> Self
    where
        T: ToValue,
    {
        Self::from_value(value.to_value())
    }

    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        Self { value, of: PhantomData }
    }

    /// What `function` makes of the value. It may run several times, so it must be pure.
    pub fn map<U: Serialize>(&self, function: impl Fn(T) -> U + Send + Sync + 'static) -> Output<U>
    where
        T: DeserializeOwned,
    {
        Output::from_value(self.value.map(function))
    }

    /// The value itself. A custom resource's handler gets outputs that have one. While a stack is
    /// being declared, only [`Output::known`] does.
    pub fn value(&self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        self.value.read("output")
    }

    /// Both values, as one output.
    pub fn zip<U>(&self, other: &Output<U>) -> Output<(T, U)> {
        Output::from_value(crate::value!([self, other]))
    }

    /// The same value, encrypted in state and hidden in every output.
    pub fn secret(&self) -> Secret<T> {
        Secret::from_value(self.value.clone())
    }

    /// The same value, which the name that it is given under no longer makes a secret. See [`plain`].
    pub fn plain(&self) -> Self {
        Self::from_value(Value::deferred(Expr::Plain(self.value.clone())))
    }
}

/// Text that is no secret, though it is given under a name that looks like one, such as
/// `CACHE_KEY`. It stays readable in state and in plans.
///
/// Only the rule on names is lifted. A [`Secret`], a private key and a URL with a password are
/// encrypted all the same.
pub fn plain(text: impl Into<Text>) -> Output<String> {
    Output::from_value(text.into().0).plain()
}

impl<T> Clone for Output<T> {
    fn clone(&self) -> Self {
        Self::from_value(self.value.clone())
    }
}

impl<T> fmt::Debug for Output<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("kyku::Output").field(&self.value).finish()
    }
}

impl<T> ToValue for Output<T> {
    fn to_value(&self) -> Value {
        self.value.clone()
    }
}

/// Text in any of its forms: a string, an [`Output`] or a [`Secret`].
#[derive(Clone)]
pub struct Text(Value);

impl Text {
    /// The text, if it is neither an output nor a secret.
    pub fn as_str(&self) -> Option<&str> {
        self.0.as_str()
    }

    /// The text, secret or not, for a custom resource's handler.
    pub fn expose(&self) -> Result<String> {
        self.0.read("text")
    }
}

/// In a handler it may hold what was a secret, so nothing of it is shown.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kyku::Text(..)")
    }
}

impl ToValue for Text {
    fn to_value(&self) -> Value {
        self.0.clone()
    }
}

macro_rules! text_from {
    ($($type:ty),*) => {$(
        impl From<$type> for Text {
            fn from(text: $type) -> Self {
                Self(text.to_value())
            }
        }
    )*};
}

text_from!(
    &str,
    &&str,
    String,
    &String,
    &Text,
    Output<String>,
    &Output<String>,
    Secret<String>,
    &Secret<String>
);
