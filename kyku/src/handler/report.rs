//! The outputs that a handler gives back.

use std::marker::PhantomData;

use super::fields::CustomResource;
use crate::provider::Object;
use crate::suggest::closest;
use crate::{Error, Json, Outputs, Result, ToValue, Value};

/// Takes the outputs of a custom resource from its [`Handler`](super::Handler).
///
/// An output that a method does not set keeps its value, so a secret that only `create` learns
/// needs setting only there.
pub struct Report<R> {
    object: Object,
    of: PhantomData<fn() -> R>,
}

impl<R: CustomResource> Report<R> {
    pub(super) fn new() -> Self {
        Self { object: Object::new("", Json::Object(Default::default())), of: PhantomData }
    }

    /// Sets every output, from a struct of [`Output::known`](crate::Output::known) and
    /// [`Secret::new`](crate::Secret::new) values. A `provider_id` in it is not used.
    pub fn set_all(&mut self, outputs: R::Outputs) -> Result<()> {
        let mut values = outputs.values().into_iter().filter(|(name, _)| *name != "provider_id");
        values.try_for_each(|(name, value)| self.set(name, value))
    }

    /// Sets one output. It is encrypted if its field or the value is a `Secret`.
    pub fn set(&mut self, name: &str, value: impl ToValue) -> Result<()> {
        let names = || R::kind().attributes.iter().map(|attribute| attribute.name);
        if !names().any(|known| known == name) {
            let help = match closest(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "add it to the struct named by `#[resource(outputs = ..)]`".to_owned(),
            };
            let message = format!("`{}` has no output `{name}` to set", R::INFO.name);
            return Err(Error::new(message).help(help));
        }
        let value = value.to_value();
        let json = value.revealed().ok_or_else(|| {
            Error::new(format!("the output `{name}` is set to something that has no value"))
                .help("give it a plain value, `Output::known(..)` or `Secret::new(..)`")
        })?;
        if value.known().is_none() {
            self.object.secrets.insert(name.to_owned());
        }
        self.object.attributes.insert(name.to_owned(), json);
        Ok(())
    }

    /// Sets one output, and has it encrypted and hidden even if its field is a plain `Output`.
    pub fn set_secret(&mut self, name: &str, value: impl ToValue) -> Result<()> {
        self.set(name, Value::secret(value.to_value()))
    }

    pub(super) fn into_object(mut self, id: &str) -> Object {
        self.object.id = id.to_owned();
        self.object
    }
}
