//! What `#[derive(Resource)]` implements.

use crate::provider::{Attribute, Sample};
use crate::value::expr::Expr;
use crate::{Checks, Output, ResourceId, Secret, ToValue, Value};

/// A type that can be declared. Derive it; do not implement it by hand.
pub trait Resource: Send + Sync + Sized + 'static {
    /// The fields of its [`Handle`](crate::Handle).
    type Outputs: Outputs;

    #[doc(hidden)]
    const INFO: &'static ResourceInfo;

    /// The checks that hold on every cloud.
    #[doc(hidden)]
    fn check(&self, _checks: &mut Checks) {}
}

/// A struct of outputs. Derive it; do not implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the outputs of a provider's resource",
    note = "it needs `#[derive(Clone, Outputs)]`, and each of its fields must be an `Output` or a `Secret`"
)]
pub trait Outputs: Clone {
    /// Its fields, less `provider_id`, as the attributes of a custom resource.
    #[doc(hidden)]
    const ATTRIBUTES: &'static [Attribute];

    /// Each field's name and value.
    #[doc(hidden)]
    fn values(&self) -> Vec<(&'static str, Value)>;

    /// Outputs that each refer, by name, to those of `resource`.
    #[doc(hidden)]
    fn of(resource: &ResourceId) -> Self;
}

/// The outputs of a resource that names none.
#[derive(Clone, Debug, crate::Outputs)]
#[non_exhaustive]
pub struct BasicOutputs {
    /// The provider's id for it.
    pub provider_id: Output<String>,
}

crate::__no_id!(BasicOutputs);

/// A field of a struct of outputs.
pub trait OutputField: ToValue {
    /// Whether it is encrypted.
    const IS_SECRET: bool = false;

    /// Wraps what the field stands for.
    fn wrap(value: Value) -> Self;

    /// The output `name` of `resource`.
    fn refer(resource: &ResourceId, name: &str) -> Self
    where
        Self: Sized,
    {
        Self::wrap(Value::deferred(Expr::Output { resource: resource.clone(), name: name.into() }))
    }
}

impl<T> OutputField for Output<T> {
    fn wrap(value: Value) -> Self {
        Self::from_value(value)
    }
}

impl<T> OutputField for Secret<T> {
    const IS_SECRET: bool = true;

    fn wrap(value: Value) -> Self {
        Self::from_value(value)
    }
}

/// An output of the type `F`, as an attribute. Unless it is `fixed`, any update may change it.
pub const fn attribute<F: OutputField>(
    name: &'static str,
    sample: Sample,
    fixed: bool,
) -> Attribute {
    let attribute = Attribute::new(name, sample).changes_with(if fixed { &[] } else { &[""] });
    if F::IS_SECRET { attribute.secret() } else { attribute }
}

/// Describes outputs of any type as having no fields. `#[derive(Outputs)]` adds an inherent
/// constant of the same name, which rustc prefers.
pub trait Undescribed {
    /// The fields.
    const __KYKU_OUTPUTS: &'static [FieldInfo] = &[];
}

impl<T> Undescribed for T {}

/// What `schema` says about a resource type.
#[derive(Debug)]
pub struct ResourceInfo {
    /// The type's name, as recorded in state.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Its own fields.
    pub fields: &'static [FieldInfo],
    /// Its outputs.
    pub outputs: &'static [FieldInfo],
}

/// What `schema` says about a field or an output.
#[derive(Debug)]
pub struct FieldInfo {
    /// Its name.
    pub name: &'static str,
    /// Its type, as a user would write it.
    pub type_name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Whether a declaration must give it.
    pub required: bool,
    /// Its default, as source text.
    pub default: Option<&'static str>,
    /// Whether a change replaces the resource.
    pub replaces: bool,
}
