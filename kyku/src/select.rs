//! One item or entry of an output or a secret.

use std::collections::BTreeMap;

use crate::path::Segment;
use crate::{Json, Output, Secret, ToValue};

macro_rules! selecting {
    ($($wrapper:ident)*) => {$(
        selecting!(@item $wrapper [T] Vec<T> => T);
        selecting!(@item $wrapper [] Json => Json);
        selecting!(@entry $wrapper [T] BTreeMap<String, T> => T);
        selecting!(@entry $wrapper [] Json => Json);
    )*};
    (@item $wrapper:ident [$($generic:ident)?] $whole:ty => $part:ty) => {
        impl<$($generic)?> $wrapper<$whole> {
            /// The item at this position, or null if there is none. It does not wait for the others.
            pub fn item(&self, index: usize) -> $wrapper<$part> {
                $wrapper::from_value(self.to_value().select(Segment::Index(index)))
            }
        }
    };
    (@entry $wrapper:ident [$($generic:ident)?] $whole:ty => $part:ty) => {
        impl<$($generic)?> $wrapper<$whole> {
            /// The entry under this key, or null if there is none. It does not wait for the others.
            pub fn entry(&self, key: impl Into<String>) -> $wrapper<$part> {
                $wrapper::from_value(self.to_value().select(Segment::Key(key.into())))
            }
        }
    };
}

selecting!(Output Secret);
