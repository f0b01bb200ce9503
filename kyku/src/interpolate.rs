//! What `interpolate!` and `template!` expand to.
//!
//! Each piece is wrapped in a [`Piece`]. Its inherent `piece` methods, for outputs and secrets, win
//! over the trait's, which takes anything that can be displayed.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::{Handle, Instance, Json, Output, Ref, Resource, Secret, Text, ToValue, Value};

/// A template with no secret in it so far.
pub struct Open;
/// A template with a secret in it.
pub struct Hidden;
/// A template that may or may not have a secret in it.
pub struct Either;

/// The kind of a template after a piece of the kind `Next`.
pub trait Then<Next> {
    /// That kind.
    type Kind;
}

macro_rules! then {
    ($($first:ident $next:ident => $kind:ident;)*) => {$(
        impl Then<$next> for $first {
            type Kind = $kind;
        }
    )*};
}

then! {
    Open Open => Open; Open Either => Either; Open Hidden => Hidden;
    Either Open => Either; Either Either => Either; Either Hidden => Hidden;
    Hidden Open => Hidden; Hidden Either => Hidden; Hidden Hidden => Hidden;
}

/// A value that is known only later.
pub trait Later: ToValue {
    /// Whether it is secret.
    type Kind;
}

impl<T> Later for Output<T> {
    type Kind = Open;
}

impl<T> Later for Secret<T> {
    type Kind = Hidden;
}

impl Later for Text {
    type Kind = Either;
}

impl<T: Later> Later for &T {
    type Kind = T::Kind;
}

/// One argument.
pub struct Piece<'a, T: ?Sized>(pub &'a T);

impl<T: Later> Piece<'_, T> {
    /// The argument, to be filled in later.
    pub fn piece(&self) -> Template<T::Kind> {
        Template(vec![self.0.to_value()], PhantomData)
    }
}

/// An argument that is known now.
pub trait Known<T: ?Sized> {
    /// The argument as text.
    fn piece(&self) -> Template<Open>
    where
        T: Display;
}

impl<T: ?Sized> Known<T> for Piece<'_, T> {
    fn piece(&self) -> Template<Open>
    where
        T: Display,
    {
        Template::text(self.0.to_string())
    }
}

/// Pieces of text.
pub struct Template<Kind>(Vec<Value>, PhantomData<Kind>);

impl Template<Open> {
    /// Known text.
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Value::String(text.into())], PhantomData)
    }
}

impl<Kind> Template<Kind> {
    /// This text, then that.
    pub fn then<Next>(mut self, next: Template<Next>) -> Template<Kind::Kind>
    where
        Kind: Then<Next>,
    {
        self.0.extend(next.0);
        Template(self.0, PhantomData)
    }

    /// The text of a file, where this has one piece for each distinct hole, after the empty one
    /// that it began with. Each of `parts` is the text before a hole, and that hole's position.
    pub fn fill(self, parts: &[(&str, usize)], end: &str) -> Self {
        let mut pieces = Vec::with_capacity(parts.len() * 2 + 1);
        for (text, hole) in parts {
            pieces.push(Value::String((*text).to_owned()));
            pieces.extend(self.0.get(hole + 1).cloned());
        }
        pieces.push(Value::String(end.to_owned()));
        Self(pieces, PhantomData)
    }

    /// As a JSON string, which is a YAML one too.
    pub fn json(self) -> Self {
        self.quoted(|text| Json::from(text).to_string())
    }

    /// As one word of a POSIX shell.
    pub fn shell(self) -> Self {
        self.quoted(|text| format!("'{}'", text.replace('\'', r"'\''")))
    }

    fn quoted(self, quote: fn(String) -> String) -> Self {
        let is_secret = self.0.iter().any(Value::is_marked_secret);
        let quoted = Value::concat(self.0).map(quote);
        Self(vec![if is_secret { quoted.secret() } else { quoted }], PhantomData)
    }

    /// The whole text.
    pub fn finish(self) -> Kind::Whole
    where
        Kind: Finish,
    {
        Kind::whole(Value::concat(self.0))
    }
}

/// What a template of this kind becomes.
pub trait Finish {
    /// An `Output`, a `Secret` or a `Text`.
    type Whole;
    /// Wraps the joined pieces.
    fn whole(value: Value) -> Self::Whole;
}

impl Finish for Open {
    type Whole = Output<String>;

    fn whole(value: Value) -> Output<String> {
        Output::from_value(value)
    }
}

impl Finish for Hidden {
    type Whole = Secret<String>;

    fn whole(value: Value) -> Secret<String> {
        Secret::from_value(value)
    }
}

impl Finish for Either {
    type Whole = Text;

    fn whole(value: Value) -> Text {
        Open::whole(value).into()
    }
}

/// The argument of a `{:?}`, which must be a plain value.
///
/// Rust has no bound for "is not an output", so the type of the literal `0` in the call tells. A
/// plain value has one way to be [`Sorted`], which makes it a `u8`. The others have two, which
/// leaves it to become an `i32`. Unlike a choice between methods, this waits for a type that rustc
/// infers only from later code.
pub fn debugged<T: Sorted<N> + ?Sized, N: Printable<T>>(value: &T, _: N) -> &T {
    value
}

/// See [`debugged`].
pub trait Sorted<N> {}

impl<T: ?Sized> Sorted<u8> for T {}
impl<T: Placeholder + ?Sized> Sorted<i32> for T {}

/// See [`debugged`]. With one implementation only, rustc would infer the literal from this bound.
#[diagnostic::on_unimplemented(
    message = "`{{:?}}` would put a description of this `{T}` in the text, and not its value",
    label = "not a plain value",
    note = "remove the `:?`, or name one output of a handle; to format a value, use `.map(|value| format!(..))`"
)]
pub trait Printable<T: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Printable<T> for u8 {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Printable<T> for u16 {}

/// A type that stands for values which `{:?}` cannot show. `validate` finds those inside other types.
pub trait Placeholder {}

impl<T> Placeholder for Output<T> {}
impl<T> Placeholder for Secret<T> {}
impl Placeholder for Text {}
impl Placeholder for Value {}
impl<R: Resource, P> Placeholder for Handle<R, P> {}
impl<R> Placeholder for Ref<R> {}
impl<O> Placeholder for Instance<O> {}
impl<T: Placeholder + ?Sized> Placeholder for &T {}
impl<T: Placeholder> Placeholder for Option<T> {}
impl<T: Placeholder> Placeholder for Vec<T> {}
impl<T: Placeholder> Placeholder for [T] {}
impl<T: Placeholder, const N: usize> Placeholder for [T; N] {}
