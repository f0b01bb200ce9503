//! How what a user types becomes the value of a field.
//!
//! The derive reads each field's type as a [shape](shapes), and its setter takes whatever
//! [`Fit`]s that shape. The last parameter of `Fit` only keeps its implementations apart: rustc
//! infers it, and exactly one applies to any value.

pub mod blocks;
mod choice;
pub mod common;
mod index;
mod later;
mod literals;
pub mod nested;
pub mod shapes;

pub use choice::{Choice, Spelled, spelling};
pub use index::IndexOrName;
pub use later::{Later, StrOrOutput};
pub use literals::{Absent, Entry, ListOf, Literal, MapOf};

use crate::{Error, Handle, Output, Ref, Resource, Secret, ToValue};

/// What was wrong with the values of a declaration.
pub type Faults = Vec<Error>;

/// A way to fill a field.
pub trait Shape {
    /// What the field then holds.
    type Value;
}

/// A value for a field of shape `S`, in a declaration on the provider `P`.
pub trait Fit<S: Shape, P, How> {
    /// Converts it. A value that turns out wrong is reported, and something stands in for it.
    fn fit(self, faults: &mut Faults) -> S::Value;
}

/// A conversion to the field type `T` that holds only in a declaration on the provider `P`.
///
/// A field also takes whatever converts with [`Into`], so implement this only to tie a handle's
/// provider to the declaration's.
pub trait IntoField<T, P> {
    /// Converts it.
    fn into_field(self) -> T;
}

macro_rules! into_field {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$it:ident| $value:expr;)*) => {$(
        impl<P, $($generics)*> IntoField<$to, P> for $from {
            fn into_field(self) -> $to {
                let $it = self;
                $value
            }
        }
    )*};
}

into_field! {
    [R: Resource] Handle<R, P> => Ref<R>, |it| it.reference;
    [R: Resource] &Handle<R, P> => Ref<R>, |it| it.reference.clone();
    [R: Resource] &&Handle<R, P> => Ref<R>, |it| it.reference.clone();
    [R: Resource] &Handle<R, P> => Handle<R, P>, |it| it.clone();
    [R: Resource] &&Handle<R, P> => Handle<R, P>, |it| (*it).clone();
    [R] &Ref<R> => Ref<R>, |it| it.clone();
    [T] &Output<T> => Output<T>, |it| it.clone();
    [T: ToValue] T => Output<T>, |it| Output::known(it);
    [] &str => Output<String>, |it| Output::known(it.to_owned());
    [T] &Secret<T> => Secret<T>, |it| it.clone();
    [T] Output<T> => Secret<T>, |it| it.secret();
    [T] &Output<T> => Secret<T>, |it| it.secret();
}

/// The state of a builder's required field before it is set.
pub struct Missing;

/// The state of a builder's required field once it is set.
pub struct Given<T>(pub T);

/// Names `field` in the faults that `fit` adds.
pub fn in_field<T>(field: &str, faults: &mut Faults, fit: impl FnOnce(&mut Faults) -> T) -> T {
    let mut found = Faults::new();
    let value = fit(&mut found);
    faults.extend(found.into_iter().map(|fault| fault.context(format_args!("`{field}`"))));
    value
}
