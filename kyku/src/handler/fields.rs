//! A custom resource's fields, on their way to state and back. The derive calls this.

use std::cell::Cell;
use std::marker::PhantomData;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::provider::{Key, Kind, Marking, Read, Reset};
use crate::{Error, Json, Outputs, Resource, Result, ToValue, Value};

const ROUTE: &str = "update";

/// What `#[derive(Resource)]` implements for a custom resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a custom resource",
    note = "put `#[derive(Resource)]` and `#[resource(custom)]` on it"
)]
pub trait CustomResource: Resource {
    /// Its one kind of part.
    fn kind() -> &'static Kind;

    /// Its fields, as the body of that part.
    fn write(&self) -> Result<Value>;

    /// The struct again, from a body whose outputs and secrets are filled in.
    fn read_fields(stored: &Stored<'_>) -> Result<Self>;
}

/// The first row of the table: a field that the struct no longer has is dropped in place.
pub const ANY_KEY: Key = Key::new("").updates(ROUTE).reset(Reset::Omit);

/// The row for one field.
pub const fn key(name: &'static str, replaces: bool) -> Key {
    let key = Key::new(name).read(Read::IfPresent).field(name);
    if replaces { key.replaces() } else { key.updates(ROUTE) }
}

/// The kind of `R`, with these rows.
pub const fn kind<R: Resource>(keys: &'static [Key]) -> Kind {
    // A handler's `create` has ended, one way or the other, by the time anything looks for its work.
    let kind = Kind::new(R::INFO.name).marking(Marking::Name).unlisted().settle(Duration::ZERO);
    kind.keys(keys).attributes(<R::Outputs as Outputs>::ATTRIBUTES)
}

/// A part's body, as the engine gives it to a provider.
pub struct Stored<'a> {
    config: &'a Json,
    fallback: &'a Json,
    incomplete: Cell<bool>,
}

impl<'a> Stored<'a> {
    pub(super) fn new(config: &'a Json) -> Self {
        Self { config, fallback: &Json::Null, incomplete: Cell::new(false) }
    }

    /// Takes from `fallback` the required fields that the struct has gained since.
    pub(super) fn or(self, fallback: &'a Json) -> Self {
        Self { fallback, ..self }
    }

    /// Whether reading failed for want of a value, as for one that is encrypted.
    pub(super) fn is_incomplete(&self) -> bool {
        self.incomplete.get()
    }
}

/// How the fields of one type are written and read.
pub struct Codec<T> {
    write: fn(&T) -> Result<Value>,
    read: fn(&Json) -> Option<T>,
}

impl<T> Codec<T> {
    /// Adds the field to a body.
    pub fn write(&self, body: &mut Value, name: &str, field: &T) -> Result<()> {
        let value = (self.write)(field).map_err(|error| error.context(format_args!("`{name}`")))?;
        body.insert(name, value);
        Ok(())
    }

    /// The field, if the body has it.
    pub fn optional(&self, stored: &Stored<'_>, name: &str) -> Result<Option<T>> {
        let given = stored.config.get(name).filter(|json| !json.is_null());
        given.map(|json| self.decode(stored, name, json)).transpose()
    }

    /// The field. An output or a secret that is missing becomes one that has no value.
    pub fn required(&self, stored: &Stored<'_>, name: &str) -> Result<T> {
        let given = stored.config.get(name).or_else(|| stored.fallback.get(name));
        self.decode(stored, name, given.unwrap_or(&Json::Null))
    }

    fn decode(&self, stored: &Stored<'_>, name: &str, json: &Json) -> Result<T> {
        (self.read)(json).ok_or_else(|| {
            stored.incomplete.set(has_gap(json));
            if json.is_null() {
                Error::new(format!("state has no `{name}` for this resource"))
                    .help("give the field a `#[resource(default = ..)]`, or make it an `Option`")
            } else {
                Error::new(format!("the stored `{name}` does not fit the field's type"))
                    .help("change the type back, and add a field of the new type beside it")
            }
        })
    }
}

fn has_gap(json: &Json) -> bool {
    json.is_null() || json.as_array().is_some_and(|items| items.iter().any(has_gap))
}

/// Finds the [`Codec`] of `T`. Its inherent method, for types that can hold outputs and secrets,
/// wins over that of [`BySerde`].
pub struct Probe<T>(pub PhantomData<T>);

impl<T: ToValue + DeserializeOwned> Probe<T> {
    /// The codec.
    pub fn codec(&self) -> Codec<T> {
        Codec { write: |field| Ok(field.to_value()), read: |json| T::deserialize(json).ok() }
    }
}

/// A type that serde can write and read.
#[diagnostic::on_unimplemented(
    message = "a custom resource cannot keep a `{Self}` in state",
    label = "this field",
    note = "use text, a number, an `Output`, a `Secret`, a list or map of these, or a type with `#[derive(Serialize, Deserialize)]`"
)]
pub trait Storable: Sized {
    /// The codec.
    const CODEC: Codec<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Storable for T {
    const CODEC: Codec<T> = Codec {
        write: |field| Ok(serde_json::to_value(field)?.to_value()),
        read: |json| T::deserialize(json).ok(),
    };
}

/// Finds the [`Codec`] of any other type.
pub trait BySerde<T> {
    /// The codec.
    fn codec(&self) -> Codec<T>
    where
        T: Storable,
    {
        T::CODEC
    }
}

impl<T> BySerde<T> for Probe<T> {}
