//! What the user wrote for a key, as a type that rustc can hold against the key's own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::marker::PhantomData;

use crate::{Json, Output, Secret, ToValue, Value};

/// The key itself, which an owned path refuses.
pub struct ThisKey;

/// `{ .. }`.
pub struct Braces;

/// `[ .. ]`.
pub struct Brackets;

/// A string literal, known to rustc by its [`hash`].
pub struct Literal<const HASH: u64>;

/// FNV-1a. The macros compute the same for each literal.
pub const fn hash(text: &str) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut bytes = text.as_bytes();
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash
}

/// The value of an expression, and its [class].
pub struct Given<C>(pub Value, PhantomData<C>);

/// Evaluates an expression once, for both the check and the request.
pub fn given<T: ConfigValue + ?Sized>(value: &T) -> Given<T::Class> {
    Given(value.to_value(), PhantomData)
}

/// An object's entries. One whose value is `None` is left out.
pub fn entries(entries: Vec<(&str, Value)>) -> BTreeMap<String, Value> {
    let present = entries.into_iter().filter(|(_, value)| !matches!(value, Value::Null));
    present.map(|(key, value)| (key.to_owned(), value)).collect()
}

/// A list, less the items that are `None`.
pub fn items(mut items: Vec<Value>) -> Value {
    items.retain(|item| !matches!(item, Value::Null));
    Value::List(items)
}

/// The sorts of JSON that Rust types become.
pub mod class {
    /// Text.
    pub struct Text;
    /// A whole number.
    pub struct Integer;
    /// A number with a fraction.
    pub struct Float;
    /// `true` or `false`.
    pub struct Bool;
    /// Anything: only `validate` can tell.
    pub struct Dynamic;
    /// A list of `C`.
    pub struct ListOf<C>(C);
    /// A map of `C`.
    pub struct MapOf<C>(C);
}

/// A Rust type that can be the value of a native key.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of a native key",
    label = "not a value that a cloud takes",
    note = "use text, a number, a boolean, an `Output`, a `Secret`, or a list or map of these"
)]
pub trait ConfigValue: ToValue {
    /// The sort of JSON that it becomes.
    type Class: 'static;
}

macro_rules! classes {
    ($([$($generics:tt)*] $type:ty => $class:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ConfigValue for $type {
            type Class = $class;
        }
    )*};
    ($class:ty: $($type:ty),*) => { classes! { $([] $type => $class;)* } };
}

classes!(class::Text: str, String, Cow<'_, str>, crate::Text);
classes!(class::Integer: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
classes!(class::Float: f32, f64);
classes!(class::Bool: bool);
classes!(class::Dynamic: Value, Json);
classes! {
    [T: ConfigValue + ?Sized] &T => T::Class;
    [T: ConfigValue] Option<T> => T::Class;
    [T: ConfigValue] Output<T> => T::Class;
    [T: ConfigValue] Secret<T> => T::Class;
    [T: ConfigValue] [T] => class::ListOf<T::Class>;
    [T: ConfigValue, const N: usize] [T; N] => class::ListOf<T::Class>;
    [T: ConfigValue] Vec<T> => class::ListOf<T::Class>;
    [T: ConfigValue] BTreeSet<T> => class::ListOf<T::Class>;
    [K: AsRef<str>, T: ConfigValue] BTreeMap<K, T> => class::MapOf<T::Class>;
    [K: AsRef<str>, T: ConfigValue, S] HashMap<K, T, S> => class::MapOf<T::Class>;
}
