//! The outputs that hold blocks. What lies inside one is made only when it is first read.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use kyku::__private::OutputField;
use kyku::provider::Segment;
use kyku::{Json, Output, ResourceId, ToValue, Value};

/// A block or an object, as an output. Its fields are outputs too: `cert.subject.common_name`.
pub struct ObjectOutput<T> {
    value: Value,
    /// Behind `dyn`, so that rustc need not look through every level for `Send` and `Drop`.
    fields: OnceLock<Arc<dyn Borrow<T> + Send + Sync>>,
}

/// A list or a set of blocks, as an output.
pub struct ListOutput<T> {
    value: Value,
    of: PhantomData<fn() -> T>,
}

/// A map of blocks, as an output.
pub struct MapOutput<T> {
    value: Value,
    of: PhantomData<fn() -> T>,
}

impl<T: OutputField> ListOutput<T> {
    /// The item at this position. If there is none, all that is read of it is null.
    pub fn item(&self, index: usize) -> T {
        T::wrap(self.value.select(Segment::Index(index)))
    }

    /// Every item, if their number is known: in a policy, for a list that the declaration writes out.
    pub fn items(&self) -> Option<Vec<T>> {
        match &self.value {
            Value::Null => Some(Vec::new()),
            Value::List(items) => Some(items.iter().cloned().map(T::wrap).collect()),
            _ => None,
        }
    }
}

impl<T: OutputField> MapOutput<T> {
    /// The entry under this key. If there is none, all that is read of it is null.
    pub fn entry(&self, key: impl Into<String>) -> T {
        T::wrap(self.value.select(Segment::Key(key.into())))
    }
}

impl<T: Fields> Deref for ObjectOutput<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let fields = self.fields.get_or_init(|| Arc::new(T::read(Source::Object(&self.value))));
        (**fields).borrow()
    }
}

macro_rules! outputs {
    ($($name:ident { $rest:ident: $empty:expr })*) => {$(
        impl<T> $name<T> {
            /// All of it, under Terraform's names and in the provider's shape, for `map`.
            pub fn json(&self) -> Output<Json> {
                Output::from_value(self.value.clone())
            }
        }

        impl<T> OutputField for $name<T> {
            fn wrap(value: Value) -> Self {
                Self { value, $rest: $empty }
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                Self::wrap(self.value.clone())
            }
        }

        impl<T> ToValue for $name<T> {
            fn to_value(&self) -> Value {
                self.value.clone()
            }
        }

        /// As an `Output`, so that a stack that holds this text is refused.
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.json().fmt(f)
            }
        }
    )*};
}

outputs! {
    ObjectOutput { fields: OnceLock::new() }
    ListOutput { of: PhantomData }
    MapOutput { of: PhantomData }
}

/// A generated struct of outputs.
pub trait Fields: Send + Sync + 'static {
    fn read(source: Source<'_>) -> Self;
}

/// What such a struct is read from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Resource(&'a ResourceId),
    Object(&'a Value),
}

impl Source<'_> {
    pub fn field<F: OutputField>(self, name: &str) -> F {
        F::wrap(self.value(name))
    }

    /// The block in a list of at most one.
    pub fn only_item<F: OutputField>(self, name: &str) -> F {
        F::wrap(self.value(name).select(Segment::Index(0)))
    }

    fn value(self, name: &str) -> Value {
        match self {
            Self::Resource(id) => Output::<()>::refer(id, &output_name(name)).to_value(),
            Self::Object(value) => value.select(Segment::Key(name.to_owned())),
        }
    }
}

pub fn outputs_of<T: Fields>(resource: &ResourceId) -> T {
    T::read(Source::Resource(resource))
}

pub fn value_of<T>(object: &ObjectOutput<T>) -> &Value {
    &object.value
}

/// The output that an attribute is. `provider_id` is the provider's `id`, whatever else has that name.
pub(super) fn output_name(attribute: &str) -> Cow<'_, str> {
    match attribute {
        "id" => "provider_id".into(),
        name if name.trim_end_matches('_') == "provider_id" => format!("{name}_").into(),
        name => name.into(),
    }
}
