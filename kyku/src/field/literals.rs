//! What `infra!` makes of string literals, `None`, `[..]` and `{ key: value }`.

use std::marker::PhantomData;
use std::time::Duration;

use super::shapes::{List, Map, Maybe, Period, Plain, Str, how};
use super::{Choice, Faults, Fit, IntoField, Shape, Spelled};
use crate::Error;

/// A string literal, with its [`spelling`](super::spelling) in its type for choices to check.
pub struct Literal<const SPELLING: u32>(pub &'static str);

impl<T: From<&'static str>, P, const N: u32> Fit<Plain<T>, P, how::Written<how::Direct>>
    for Literal<N>
{
    fn fit(self, _: &mut Faults) -> T {
        self.0.into()
    }
}

impl<T, P, const N: u32> Fit<Plain<T>, P, how::Written<how::OnProvider>> for Literal<N>
where
    &'static str: IntoField<T, P>,
{
    fn fit(self, _: &mut Faults) -> T {
        self.0.into_field()
    }
}

impl<T: Choice + Spelled<N>, P, const N: u32> Fit<Plain<T>, P, how::Written<how::Parsed>>
    for Literal<N>
{
    fn fit(self, faults: &mut Faults) -> T {
        Fit::<Plain<T>, P, how::Parsed>::fit(self.0, faults)
    }
}

impl<P, const N: u32> Fit<Str, P, how::Written<how::Direct>> for Literal<N> {
    fn fit(self, _: &mut Faults) -> String {
        self.0.to_owned()
    }
}

impl<P, const N: u32> Fit<Period, P, how::Written<how::Parsed>> for Literal<N> {
    fn fit(self, faults: &mut Faults) -> Duration {
        Fit::<Period, P, how::Parsed>::fit(self.0, faults)
    }
}

/// A literal `None`, which has no type to infer.
pub struct Absent;

impl<S: Shape, P> Fit<Maybe<S>, P, how::Written<how::Direct>> for Absent {
    fn fit(self, _: &mut Faults) -> Option<S::Value> {
        None
    }
}

/// One entry of a list or map whose entries become `T`.
#[diagnostic::on_unimplemented(
    message = "this entry cannot be used as `{T}` on `{P}`",
    label = "wrong type, or declared on another provider"
)]
pub trait Entry<S, T, P, How> {
    /// Converts it.
    fn entry(self, faults: &mut Faults) -> T;
}

#[diagnostic::do_not_recommend]
impl<S: Shape<Value = T>, T, P, How, V: Fit<S, P, How>> Entry<S, T, P, How> for V {
    fn entry(self, faults: &mut Faults) -> T {
        self.fit(faults)
    }
}

/// A list whose entries may differ in type. The field that takes it decides their shape.
pub struct ListOf<S, T, P> {
    entries: Vec<T>,
    faults: Faults,
    shape: PhantomData<(S, P)>,
}

impl<S, T, P> ListOf<S, T, P> {
    /// A list with no entry yet.
    pub fn empty() -> Self {
        Self { entries: Vec::new(), faults: Faults::new(), shape: PhantomData }
    }

    /// Adds an entry.
    pub fn with<How>(mut self, entry: impl Entry<S, T, P, How>) -> Self {
        self.entries.push(entry.entry(&mut self.faults));
        self
    }

    /// The entries. What was wrong with them is added to `faults`.
    pub fn entries(&self, faults: &mut Faults) -> &[T] {
        faults.extend_from_slice(&self.faults);
        &self.entries
    }

    /// Adds the entries of another list.
    pub(super) fn then(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.faults.extend(other.faults);
        self
    }
}

impl<S: Shape<Value = T>, T, C: FromIterator<T>, P> Fit<List<S, C>, P, how::Written<how::Direct>>
    for ListOf<S, T, P>
{
    fn fit(self, faults: &mut Faults) -> C {
        faults.extend(self.faults);
        self.entries.into_iter().collect()
    }
}

/// A map whose entries may differ in type.
pub struct MapOf<S, T, P> {
    keys: Vec<String>,
    values: ListOf<S, T, P>,
}

impl<S, T, P> MapOf<S, T, P> {
    /// A map with no entry yet.
    pub fn empty() -> Self {
        Self { keys: Vec::new(), values: ListOf::empty() }
    }

    /// Adds an entry.
    pub fn with<How>(mut self, key: impl AsRef<str>, entry: impl Entry<S, T, P, How>) -> Self {
        let key = key.as_ref().to_owned();
        if self.keys.contains(&key) {
            let fault = Error::new(format!("the key {key:?} is given twice"));
            self.values.faults.push(fault.help("remove one of them"));
        }
        self.keys.push(key);
        Self { keys: self.keys, values: self.values.with(entry) }
    }

    /// The keys and the entries. What was wrong with them is added to `faults`.
    pub fn entries(&self, faults: &mut Faults) -> Vec<(&String, &T)> {
        self.keys.iter().zip(self.values.entries(faults)).collect()
    }
}

impl<S: Shape<Value = T>, T, C, P> Fit<Map<S, C>, P, how::Written<how::Direct>> for MapOf<S, T, P>
where
    C: FromIterator<(String, T)>,
{
    fn fit(self, faults: &mut Faults) -> C {
        faults.extend(self.values.faults);
        self.keys.into_iter().zip(self.values.entries).collect()
    }
}
