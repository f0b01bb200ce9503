//! What `#[derive(Resource)]` implements.

use crate::ResourceId;
use crate::error::Problems;

/// A type that can be declared. Derive it; do not implement it by hand.
pub trait Resource: Send + Sync + Sized + 'static {
    /// The fields of its [`Handle`](crate::Handle).
    type Outputs: Outputs;

    #[doc(hidden)]
    const INFO: &'static ResourceInfo;

    /// The checks that hold on every cloud.
    #[doc(hidden)]
    fn check(&self, _problems: &mut Problems) {}
}

/// A struct of outputs.
pub trait Outputs: Clone {
    /// Outputs that each refer, by name, to those of `resource`.
    fn of(resource: &ResourceId) -> Self;
}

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
