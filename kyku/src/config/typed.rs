//! The types of native keys, for rustc. No value of them ever exists.
//!
//! The macros walk them in a closure that never runs. On each key they call `accepts`, whose
//! arguments are cast to trait objects: a failed cast prints the trait's own message, on the user's
//! token. Braces then call `open`, and brackets `first` and `item`. Every type derefs to [`Any`],
//! which has all of these, so that a wrong shape is one error and what is inside it adds none.

use std::marker::PhantomData;
use std::ops::Deref;

use super::elements::Element;
use super::given::{Braces, Given, Literal, class};

/// Whatever was written.
pub trait Anything {}
impl<T> Anything for T {}

/// A key's type that takes computed values of the class `C`.
pub trait Takes<C> {}

/// A key that takes anything.
pub struct Any;

impl Any {
    /// Takes anything.
    pub fn accepts(&self, _key: &dyn Anything, _value: &dyn Anything) {}

    /// Gives every key this same type.
    pub fn open<'a, K>(&'a self, keys: impl Fn(&'a Self) -> K) -> K {
        keys(self)
    }

    /// The type of a list's first item.
    pub fn first(&self) -> &Self {
        self
    }

    /// The type of a list's other items.
    pub fn item(&self) -> &Self {
        self
    }
}

impl<C> Takes<C> for Any {}

macro_rules! falls_back {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Deref for $type {
            type Target = Any;

            fn deref(&self) -> &Any {
                &Any
            }
        }

        impl<$($generics)*> Takes<class::Dynamic> for $type {}
    )*};
}

macro_rules! scalar {
    ($name:ident, $value:ident, $message:literal, $($class:ident)*) => {
        #[doc = $message]
        pub struct $name;

        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = "wrong type")]
        pub trait $value {}

        #[diagnostic::do_not_recommend]
        impl<C> $value for Given<C> where $name: Takes<C> {}

        $(impl Takes<class::$class> for $name {})*

        impl $name {
            /// Checks the value.
            pub fn accepts(&self, _key: &dyn Anything, _value: &dyn $value) {}
        }

        falls_back!([] $name;);
    };
}

scalar!(Text, TextValue, "this key takes text", Text);
scalar!(Bool, BoolValue, "this key takes `true` or `false`", Bool);
scalar!(Integer, IntegerValue, "this key takes an integer", Integer);
scalar!(Number, NumberValue, "this key takes a number", Integer Float);
scalar!(IntegerOrText, IntegerOrTextValue, "this key takes an integer or text", Integer Text);
scalar!(NumberOrText, NumberOrTextValue, "this key takes a number or text", Integer Float Text);

#[diagnostic::do_not_recommend]
impl<const HASH: u64> TextValue for Literal<HASH> {}
#[diagnostic::do_not_recommend]
impl<const HASH: u64> IntegerOrTextValue for Literal<HASH> {}
#[diagnostic::do_not_recommend]
impl<const HASH: u64> NumberOrTextValue for Literal<HASH> {}

/// A key that takes one of a few texts. `V` is a trait object that `choice!` defines.
pub struct Choice<V: ?Sized>(PhantomData<V>);

impl<V: ?Sized> Choice<V> {
    /// Checks the value.
    pub fn accepts(&self, _key: &dyn Anything, _value: &V) {}
}

impl<V: ?Sized> Takes<class::Text> for Choice<V> {}

/// A key that users may not set. `O` is a trait object that `owner!` defines.
pub struct Owned<O: ?Sized>(PhantomData<O>);

impl<O: ?Sized> Owned<O> {
    /// Refuses the key.
    pub fn accepts(&self, _key: &O, _value: &dyn Anything) {}
}

/// A key that takes an object with the fields of `T`.
pub struct Object<T>(Box<T>);

/// What an object or a map takes.
#[diagnostic::on_unimplemented(
    message = "this key takes an object: `{{ key: value }}`",
    label = "wrong type"
)]
pub trait ObjectValue {}

#[diagnostic::do_not_recommend]
impl ObjectValue for Braces {}
#[diagnostic::do_not_recommend]
impl<C> ObjectValue for Given<C> where Object<()>: Takes<C> {}

impl<T, C> Takes<class::MapOf<C>> for Object<T> {}

impl<T> Object<T> {
    /// Checks the value.
    pub fn accepts(&self, _key: &dyn Anything, _value: &dyn ObjectValue) {}

    /// The fields, on which rustc finds a misspelt key.
    pub fn open<K>(&self, _keys: impl Fn(()) -> K) -> &T {
        &self.0
    }
}

/// A key that takes any keys, with values of `T`.
pub struct Map<T>(Box<T>);

impl<T: Takes<C>, C> Takes<class::MapOf<C>> for Map<T> {}

impl<T: Element> Map<T> {
    /// Checks the value.
    pub fn accepts(&self, _key: &dyn Anything, _value: &T::InMap) {}

    /// Gives every key the type of the map's values.
    pub fn open<'a, K>(&'a self, keys: impl Fn(&'a T) -> K) -> K {
        keys(&self.0)
    }
}

/// A key that takes a list of `T`. Portable fields may own paths in its first item alone.
pub struct List<T, First = T>(Box<T>, Box<First>);

impl<T: Takes<C>, First, C> Takes<class::ListOf<C>> for List<T, First> {}

impl<T: Element, First> List<T, First> {
    /// Checks the value.
    pub fn accepts(&self, _key: &dyn Anything, _value: &T::InList) {}

    /// The type of the first item.
    pub fn first(&self) -> &First {
        &self.1
    }

    /// The type of the other items.
    pub fn item(&self) -> &T {
        &self.0
    }
}

falls_back! {
    [V: ?Sized] Choice<V>;
    [O: ?Sized] Owned<O>;
    [T] Object<T>;
    [T] Map<T>;
    [T, First] List<T, First>;
}
