//! What lists and maps take. A message cannot be computed, so each sort of element has its own traits.

use super::given::{Braces, Brackets, Given};
use super::typed::{
    Any, Bool, Choice, Integer, IntegerOrText, List, Map, Number, NumberOrText, Object, Owned,
    Takes, Text,
};

/// A key's type, as the element of a list or a map.
pub trait Element {
    /// The trait object that such a list's value is cast to.
    type InList: ?Sized;
    /// The trait object that such a map's value is cast to.
    type InMap: ?Sized;
}

macro_rules! elements {
    ($list:ident $list_message:literal, $map:ident $map_message:literal: $([$($generics:tt)*] $type:ty),*) => {
        elements!(@value $list $list_message, List, Brackets);
        elements!(@value $map $map_message, Map, Braces);
        $(impl<$($generics)*> Element for $type {
            type InList = dyn $list<Self>;
            type InMap = dyn $map<Self>;
        })*
    };
    (@value $name:ident $message:literal, $collection:ident, $written:ident) => {
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = "wrong type")]
        pub trait $name<T> {}

        #[diagnostic::do_not_recommend]
        impl<T> $name<T> for $written {}

        #[diagnostic::do_not_recommend]
        impl<T, C> $name<T> for Given<C> where $collection<T>: Takes<C> {}
    };
}

elements! {
    Texts "this key takes a list of text: `[\"a\", \"b\"]`",
    TextMap "this key takes a map of text: `{{ key: \"value\" }}`":
    [] Text, [V: ?Sized] Choice<V>
}

elements! {
    Integers "this key takes a list of integers: `[1, 2]`",
    IntegerMap "this key takes a map of integers: `{{ key: 1 }}`":
    [] Integer
}

elements! {
    Objects "this key takes a list of objects: `[{{ key: value }}]`",
    ObjectMap "this key takes a map of objects: `{{ name: {{ key: value }} }}`":
    [T] Object<T>, [T] Map<T>
}

elements! {
    Values "this key takes a list, `[a, b]`, of the type that `cargo run -- schema` shows",
    ValueMap "this key takes a map, `{{ key: value }}`, of the type that `cargo run -- schema` shows":
    [] Any, [] Bool, [] Number, [] IntegerOrText, [] NumberOrText,
    [O: ?Sized] Owned<O>, [T, First] List<T, First>
}
