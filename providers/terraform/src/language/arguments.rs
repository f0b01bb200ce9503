//! What a builder collects, and the part that it becomes.

use std::collections::BTreeMap;

use kyku::__private::field::shapes::Str;
use kyku::__private::field::{Faults, Fit, in_field};
use kyku::__private::{Draft, Options, OutputField};
use kyku::provider::{Kind, Part, Parts};
use kyku::{Error, Handle, Resource, Scope, Supports, Value};

use super::body::{self, Source};
use super::fits::Fits;
use super::outputs::{Fields, ObjectOutput, output_name};
use crate::schema::Table;

/// The state of a required field before it is set.
pub struct Missing;

/// The state of a required field once it is set.
pub struct Given;

/// The fields of one block as they were written, under Terraform's names.
#[derive(Clone, Default)]
pub struct Arguments {
    values: BTreeMap<String, Value>,
    faults: Faults,
}

impl Arguments {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn set<S>(&mut self, key: &str, value: &dyn Fits<S>) {
        let mut faults = Faults::new();
        let value = value.fit(&mut faults);
        self.insert(key, value, faults);
    }

    fn insert(&mut self, key: &str, value: Value, mut faults: Faults) {
        if self.values.insert(key.to_owned(), value).is_some() {
            faults.push(Error::new("this field is given twice").help("remove one of them"));
        }
        self.faults.extend(faults.into_iter().map(|it| it.context(format_args!("`{key}`"))));
    }

    pub fn to_value(&self, faults: &mut Faults) -> Value {
        faults.extend_from_slice(&self.faults);
        Value::Map(self.values.clone())
    }

    /// The config that the provider gets.
    pub(super) fn into_body(self, table: &Table, source: Source, faults: &mut Faults) -> Value {
        faults.extend(self.faults);
        body::of(self.values, &table.schema().block, source, faults)
    }
}

/// A resource or a data source in the making.
pub struct Declaration<P> {
    draft: Draft<P>,
    arguments: Arguments,
}

impl<P> Declaration<P> {
    pub fn new(scope: &Scope<P>) -> Self {
        Self { draft: Draft::new(scope), arguments: Arguments::new() }
    }

    pub fn set<S>(&mut self, key: &str, value: &dyn Fits<S>) {
        self.arguments.set(key, value);
    }

    pub fn options(&mut self) -> &mut Options {
        &mut self.draft.options
    }

    #[track_caller]
    pub fn declare<R: Resource<Outputs: Fields>>(
        mut self,
        table: &Table,
        resource: fn(ObjectOutput<R::Outputs>) -> R,
    ) -> Handle<R, P>
    where
        P: Supports<R>,
    {
        let faults = &mut self.draft.options.faults;
        let body = self.arguments.into_body(table, Source::Declaration, faults);
        self.draft.resource(resource(ObjectOutput::wrap(body)))
    }
}

/// A declaration's id.
#[diagnostic::on_unimplemented(
    message = "`id` takes text that is known when declaring",
    label = "not this",
    note = "`id` is the resource's key in state; a provider's own argument of that name is `id_`"
)]
pub trait Id<How> {
    fn store(self, options: &mut Options);
}

#[diagnostic::do_not_recommend]
impl<How, V: Fit<Str, (), How>> Id<How> for V {
    fn store(self, options: &mut Options) {
        options.id = in_field("id", &mut options.faults, |faults| self.fit(faults));
    }
}

/// Adds the one part of a declaration, and an output for each attribute.
pub fn lower(kind: &'static Kind, table: &'static Table, body: &Value, parts: &mut Parts<'_>) {
    let schema = table.schema();
    let part = if schema.is_data_source { Part::lookup } else { Part::new };
    let main = parts.main(part(kind, body.clone()));
    for (name, field) in &schema.block.fields {
        if !field.is_write_only {
            parts.output(output_name(name), main.attribute(name));
        }
    }
}
