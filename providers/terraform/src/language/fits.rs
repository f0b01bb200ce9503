//! Which Rust values each field takes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::marker::PhantomData;

use kyku::__private::field::blocks::{Accepted, Accepts, Block, Inside, Items};
use kyku::__private::field::{Absent, Faults, ListOf, Literal, MapOf};
use kyku::resources::Cidr;
use kyku::{Error, Json, Output, Secret, ToValue, Value};
use serde_json::Number;

use super::{ListOutput, MapOutput, ObjectOutput};

/// What a field can be. The shape of a block is its own generated type. rustc prints a name
/// with no path only if nothing else has it, so these are unusual.
pub mod shapes {
    use std::marker::PhantomData;

    pub struct TextValue;
    pub struct NumberValue;
    pub struct BoolValue;
    pub struct AnyValue;
    pub struct ListOfValues<S>(PhantomData<S>);
    pub struct MapOfValues<S>(PhantomData<S>);
}

/// A value for a field of the shape `S`.
pub trait Fits<S> {
    fn fit(&self, faults: &mut Faults) -> Value;
}

// Each of these is the shapes that take one sort of value.
pub trait TakesText {}
pub trait TakesNumber {}
pub trait TakesBool {}
pub trait TakesObject {}
pub trait TakesList {
    type Item;
}
pub trait TakesMap {
    type Entry;
}

impl TakesText for shapes::TextValue {}
impl TakesText for shapes::AnyValue {}
impl TakesNumber for shapes::NumberValue {}
impl TakesNumber for shapes::AnyValue {}
impl TakesBool for shapes::BoolValue {}
impl TakesBool for shapes::AnyValue {}
impl<S: Block> TakesObject for S {}
impl TakesObject for shapes::AnyValue {}

impl<S> TakesList for shapes::ListOfValues<S> {
    type Item = S;
}

impl TakesList for shapes::AnyValue {
    type Item = Self;
}

impl<S> TakesMap for shapes::MapOfValues<S> {
    type Entry = S;
}

impl TakesMap for shapes::AnyValue {
    type Entry = Self;
}

impl<S> Items for shapes::ListOfValues<S> {
    type Shape = S;
}

/// One block stands for a list of one. Newer providers do not say which of their lists take no more.
impl<S: Block> Block for shapes::ListOfValues<S> {
    type Builder = S::Builder;

    fn start() -> S::Builder {
        S::start()
    }
}

impl<S: Inside<KEY>, const KEY: u32> Inside<KEY> for shapes::ListOfValues<S> {
    type Shape = S::Shape;
}

impl<S, const KEY: u32> Inside<KEY> for shapes::MapOfValues<S> {
    type Shape = S;
}

/// An entry of a list or a map that is written in a declaration.
pub struct EntryOf<S>(Value, PhantomData<S>);

/// What such a list or map is declared on, as rustc's messages say it.
pub struct Terraform;

impl<S, V: Fits<S>> Accepts<V> for EntryOf<S> {
    fn accept(value: V, faults: &mut Faults) -> Self {
        Self(value.fit(faults), PhantomData)
    }
}

macro_rules! fits {
    ($([$($generics:tt)*] $type:ty, |$it:pat_param, $faults:pat_param| $value:expr;)*) => {$(
        impl<$($generics)*> Fits<S> for $type {
            fn fit(&self, $faults: &mut Faults) -> Value {
                let $it = self;
                $value
            }
        }
    )*};
}

macro_rules! plain {
    ($shapes:ident: $($type:ty),*) => { fits! { $([S: $shapes] $type, |it, _| it.to_value();)* } };
}

plain!(TakesText: str, String, Cow<'_, str>, Cidr, kyku::Text);
plain!(TakesNumber: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
plain!(TakesBool: bool);

fits! {
    [S] Value, |it, _| it.clone();
    [S] Json, |it, _| it.to_value();
    [S] Absent, |_, _| Value::Null;
    [S, V: Fits<S> + ?Sized] &V, |it, faults| V::fit(it, faults);
    [S, V: Fits<S>] Option<V>, |it, faults| it.as_ref().map_or(Value::Null, |it| it.fit(faults));
    [S, V: Fits<S>] Output<V>, |it, _| it.to_value();
    [S, V: Fits<S>] Secret<V>, |it, _| it.to_value();

    [S: TakesText, const N: u32] Literal<N>, |it, _| it.0.to_value();
    [S: TakesNumber] Number, |it, _| Value::Number(it.clone());
    [S: TakesNumber] f64, |it, faults| float(*it, faults);
    // Through its shortest text, so that 0.1 stays 0.1.
    [S: TakesNumber] f32, |it, faults| float(it.to_string().parse().unwrap_or(f64::NAN), faults);

    [S: TakesList, V: Fits<S::Item>] [V], |it, faults| list(it, faults);
    [S: TakesList, V: Fits<S::Item>, const N: usize] [V; N], |it, faults| list(it, faults);
    [S: TakesList, V: Fits<S::Item>] Vec<V>, |it, faults| list(it, faults);
    [S: TakesList, V: Fits<S::Item>] BTreeSet<V>, |it, faults| list(it, faults);
    // Sorted, as an order that differs from run to run would be a change each time.
    [S: TakesList, V: Fits<S::Item> + Ord, H] HashSet<V, H>,
        |it, faults| list(it.iter().collect::<BTreeSet<_>>(), faults);
    [S: TakesList<Item = I>, I] ListOf<Accepted<EntryOf<I>>, EntryOf<I>, Terraform>,
        |it, faults| it.entries(faults).iter().map(|entry| &entry.0).collect();

    [S: TakesMap, K: AsRef<str>, V: Fits<S::Entry>] BTreeMap<K, V>, |it, faults| map(it, faults);
    [S: TakesMap, K: AsRef<str>, V: Fits<S::Entry>, H] HashMap<K, V, H>, |it, faults| map(it, faults);
    [S: TakesMap<Entry = E>, E] MapOf<Accepted<EntryOf<E>>, EntryOf<E>, Terraform>, |it, faults| {
        let entries = it.entries(faults).into_iter();
        Value::Map(entries.map(|(key, entry)| (key.clone(), entry.0.clone())).collect())
    };

    // Whether another resource's block has the right keys is checked once it is known.
    [S: TakesObject, T] ObjectOutput<T>, |it, _| it.to_value();
    [S: TakesList, V: Fits<S::Item>] ListOutput<V>, |it, _| it.to_value();
    [S: TakesMap, V: Fits<S::Entry>] MapOutput<V>, |it, _| it.to_value();
}

/// A number that a cloud decides fits text too, as a port does a tag. One that is written out does
/// not: that is more likely a mistake.
macro_rules! numbers_as_text {
    ($($number:ty),*) => {$(
        impl Fits<shapes::TextValue> for Output<$number> {
            fn fit(&self, _: &mut Faults) -> Value {
                self.to_value().map(|number: Option<Number>| number.as_ref().map(text_of))
            }
        }
    )*};
}

numbers_as_text!(Number, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f64);

/// As Terraform writes it: with no exponent, and no `.0`.
pub(super) fn text_of(number: &Number) -> String {
    match number.as_f64() {
        Some(float) if number.is_f64() => float.to_string(),
        _ => number.to_string(),
    }
}

fn float(number: f64, faults: &mut Faults) -> Value {
    if !number.is_finite() {
        faults.push(Error::new(format!("{number} is not a number that can be sent")));
    }
    number.to_value()
}

fn list<S>(items: impl IntoIterator<Item: Fits<S>>, faults: &mut Faults) -> Value {
    Value::List(items.into_iter().map(|item| item.fit(faults)).collect())
}

fn map<S, K: AsRef<str>, V: Fits<S>>(
    entries: impl IntoIterator<Item = (K, V)>,
    faults: &mut Faults,
) -> Value {
    let entries = entries.into_iter();
    Value::Map(entries.map(|(key, it)| (key.as_ref().to_owned(), it.fit(faults))).collect())
}
