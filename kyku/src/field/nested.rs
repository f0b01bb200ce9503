//! `Rule { .. }` inside `infra!`, where `Rule` may be a nested type or a struct of the user's own.
//!
//! A macro cannot see what a name stands for, so `infra!` leaves the choice to rustc. It writes one
//! struct literal, of the type [`Written`]. For the user's own struct that type is the struct itself.
//! For a nested type it is a local struct with just the fields given, which then go to the builder.

use std::cell::Cell;

use super::literals::Entry;
use super::{Absent, ListOf, Literal};
use crate::Scope;
use crate::draft::Declare;

/// Describes any type as not nested. `#[resource(nested)]` adds inherent items of the same names,
/// which rustc prefers.
pub trait NotNested {
    /// Whether the type is nested.
    const __KYKU_IS_NESTED: bool = false;

    /// Its builder. With none, `blank` stands in, so that the calls that never run still compile.
    fn __kyku_builder<P, Blank>(_: &Scope<P>, blank: Blank) -> Blank {
        blank
    }
}

impl<T> NotNested for T {}

/// How the literal and its values are read. For the user's own struct, each method changes nothing.
pub struct Reading<const IS_NESTED: bool>;

/// Chooses between the `Named` type and the local struct of `Fields`.
pub trait Choose<Named, Fields, Blank> {
    /// The choice.
    type Chosen;
}

impl<Named, Fields, Blank> Choose<Named, Fields, Blank> for Reading<true> {
    type Chosen = Fields;
}

/// No value tells rustc the types of the unused `Fields`, so they become those of `Blank`: all `()`.
impl<Named, Blank> Choose<Named, Blank, Blank> for Reading<false> {
    type Chosen = Named;
}

/// The type of the struct literal.
pub type Written<Reading, Named, Fields, Blank> = <Reading as Choose<Named, Fields, Blank>>::Chosen;

#[allow(missing_docs)]
impl Reading<false> {
    pub fn text<const SPELLING: u32>(text: &'static str) -> &'static str {
        text
    }

    pub fn none<T>() -> Option<T> {
        None
    }

    pub fn entry<T>(entry: T) -> T {
        entry
    }

    pub fn list<T>(list: T) -> T {
        list
    }

    pub fn constants<T>(list: T) -> T {
        list
    }

    pub fn set<T, Fields, Blank>(value: T, _: impl FnOnce(Fields) -> Blank) -> T {
        value
    }
}

/// An entry of a list that was converted, and can be taken out through a reference.
pub struct Converted<S, T, P>(Cell<Option<ListOf<S, T, P>>>);

#[allow(missing_docs)]
impl Reading<true> {
    pub fn text<const SPELLING: u32>(text: &'static str) -> Literal<SPELLING> {
        Literal(text)
    }

    pub fn none() -> Absent {
        Absent
    }

    pub fn entry<S, T, P, How>(entry: impl Entry<S, T, P, How>) -> Converted<S, T, P> {
        Converted(Cell::new(Some(ListOf::empty().with(entry))))
    }

    pub fn list<S, T, P>(list: impl AsRef<[Converted<S, T, P>]>) -> ListOf<S, T, P> {
        let entries = list.as_ref().iter().filter_map(|entry| entry.0.take());
        entries.fold(ListOf::empty(), ListOf::then)
    }

    pub fn constants<T: Clone>(list: &[T]) -> Vec<T> {
        list.to_vec()
    }

    pub fn set<Fields, B>(fields: Fields, set: impl FnOnce(Fields) -> B) -> B {
        set(fields)
    }
}

/// Ends the literal: a builder is finished, and the user's own struct is done already.
pub trait End<const IS_NESTED: bool, D> {
    /// The value.
    #[track_caller]
    fn end(self) -> D;
}

impl<T> End<false, T> for T {
    fn end(self) -> T {
        self
    }
}

impl<D, B: Declare<Declared = D>> End<true, D> for B {
    #[track_caller]
    fn end(self) -> D {
        self.declare()
    }
}
