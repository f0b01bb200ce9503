//! `{ key: value }` where it may be a block, whose keys are methods, or a map, which takes any key.
//!
//! Only rustc knows which, so `infra!` asks it: it steps from the declaration's builder to the
//! [`Place`] of the braces, and opens that. Method lookup takes the first method whose bounds hold,
//! and ends at [`Elsewhere`], where all braces are maps.

use std::marker::PhantomData;
use std::ops::Deref;

use super::shapes::how;
use super::{Entry, Faults, Fit, MapOf, Shape};

/// A builder or a shape that has blocks under the key of this [`spelling`](super::spelling).
pub trait Inside<const KEY: u32> {
    /// What is under the key.
    type Shape;
}

/// The shape of a list that has blocks in it.
pub trait Items {
    /// That of each item.
    type Shape;
}

/// A shape that braces are a block of.
pub trait Block {
    /// What has a method for each of its keys.
    type Builder;

    /// A builder with nothing set.
    fn start() -> Self::Builder;
}

/// Where a value of the shape `S` goes.
pub struct Place<S>(PhantomData<S>);

/// A step from a place.
pub struct Step<S, const KEY: u32>(PhantomData<S>);

/// A step into a list.
pub struct ItemStep<S>(PhantomData<S>);

/// A place that has no block in it.
pub struct Elsewhere;

/// The place of a whole declaration.
pub fn place_of<B>(_builder: &B) -> Place<B> {
    Place(PhantomData)
}

impl<S> Place<S> {
    /// The step to one key.
    pub fn step<const KEY: u32>(&self) -> Step<S, KEY> {
        Step(PhantomData)
    }

    /// The step to an item.
    pub fn item(&self) -> ItemStep<S> {
        ItemStep(PhantomData)
    }
}

impl<S: Items> ItemStep<S> {
    /// Where it leads.
    pub fn place(&self) -> Place<S::Shape> {
        Place(PhantomData)
    }
}

impl<S: Inside<KEY>, const KEY: u32> Step<S, KEY> {
    /// Where it leads.
    pub fn place(&self) -> Place<S::Shape> {
        Place(PhantomData)
    }
}

impl<S: Block> Place<S> {
    /// The block's builder.
    pub fn open<M>(&self, _keys: Keys, _map: fn(Entries<(), (), ()>) -> M) -> S::Builder {
        S::start()
    }
}

impl Elsewhere {
    /// Where a step leads.
    pub fn place(&self) -> Place<Self> {
        Place(PhantomData)
    }

    /// A stand-in for a builder: `map` gives a type of the macro's, with a method for each key.
    pub fn open<S, T, P, M>(&self, keys: Keys, map: fn(Entries<S, T, P>) -> M) -> M {
        map(Entries { keys: keys.iter(), map: MapOf::empty() })
    }
}

impl<S> Deref for Place<S> {
    type Target = Elsewhere;

    fn deref(&self) -> &Elsewhere {
        &Elsewhere
    }
}

impl<S, const KEY: u32> Deref for Step<S, KEY> {
    type Target = Elsewhere;

    fn deref(&self) -> &Elsewhere {
        &Elsewhere
    }
}

impl<S> Deref for ItemStep<S> {
    type Target = Elsewhere;

    fn deref(&self) -> &Elsewhere {
        &Elsewhere
    }
}

type Keys = &'static [&'static str];

/// A map whose values arrive in the order of its keys.
pub struct Entries<S, T, P> {
    keys: std::slice::Iter<'static, &'static str>,
    map: MapOf<S, T, P>,
}

impl<S, T, P> Entries<S, T, P> {
    /// Adds the value of the next key.
    pub fn with<How>(mut self, entry: impl Entry<S, T, P, How>) -> Self {
        if let Some(key) = self.keys.next() {
            self.map = self.map.with(key, entry);
        }
        self
    }

    /// The whole map.
    pub fn finish(self) -> MapOf<S, T, P> {
        self.map
    }
}

/// The shape of entries whose type `T` says what it accepts. Another crate cannot implement
/// [`Fit`] for every value, so it implements [`Accepts`].
pub struct Accepted<T>(PhantomData<T>);

/// An entry that can be made of a `V`.
pub trait Accepts<V> {
    /// Converts it.
    fn accept(value: V, faults: &mut Faults) -> Self;
}

impl<T> Shape for Accepted<T> {
    type Value = T;
}

impl<T: Accepts<V>, P, V> Fit<Accepted<T>, P, how::Direct> for V {
    fn fit(self, faults: &mut Faults) -> T {
        T::accept(self, faults)
    }
}
