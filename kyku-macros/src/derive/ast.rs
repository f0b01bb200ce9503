//! The struct that `Resource` is derived for.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Fields, GenericParam, Result, Token, Type};

use super::attr::{self, FieldAttrs, Role, StructAttrs};
use super::shape;

/// The names that a builder needs for itself.
const RESERVED: &[&str] = &["id", "declare", "custom_config", "part_config"];

pub(super) struct Input<'a> {
    pub syntax: &'a DeriveInput,
    pub attrs: StructAttrs,
    /// The type parameter of a module that is generic over its provider.
    pub provider: Option<&'a Ident>,
    pub fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub attrs: FieldAttrs,
    pub doc: String,
    /// Whether its name was refused. It then has no setter.
    pub refused: bool,
}

impl<'a> Input<'a> {
    pub fn read(syntax: &'a DeriveInput, errors: &mut Vec<Error>) -> Option<Self> {
        let attrs = StructAttrs::read(&syntax.attrs, errors);
        let fields = named_fields(syntax, "Resource").map_err(|error| errors.push(error)).ok()?;
        let provider = provider(syntax, &attrs.role).map_err(|error| errors.push(error)).ok()?;
        let mut fields: Vec<_> =
            fields.filter_map(|field| Field::read(field, &attrs.role, errors)).collect();
        let holders: Vec<_> =
            fields.iter().filter_map(|it| Some(it.attrs.holder.as_ref()?.field.clone())).collect();
        fields.retain(|field| !holders.contains(field.ident));
        if let (Some(outputs), Role::Nested | Role::Finds(_)) = (&attrs.outputs, &attrs.role) {
            errors
                .push(Error::new_spanned(outputs, "this kind of struct has no outputs of its own"));
        }
        Some(Self { syntax, attrs, provider, fields })
    }
}

impl<'a> Field<'a> {
    fn read(field: &'a syn::Field, role: &Role, errors: &mut Vec<Error>) -> Option<Self> {
        let (ident, attrs) = (field.ident.as_ref()?, FieldAttrs::read(&field.attrs, errors));
        let reserved = if matches!(role, Role::Nested) { &["build"] } else { RESERVED };
        let refused = reserved.iter().any(|name| ident == name);
        if refused {
            let message = format!("every declaration has `{ident}` already: rename this field");
            errors.push(Error::new(ident.span(), message));
        }
        if attrs.replace && matches!(role, Role::Module) {
            let message = "`replace` does nothing in a module: the resources in it decide that";
            errors.push(Error::new(ident.span(), message));
        }
        Some(Self { ident, ty: &field.ty, attrs, doc: attr::doc(&field.attrs), refused })
    }

    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    pub fn is_required(&self) -> bool {
        self.attrs.default.is_none() && shape::optional(self.ty).is_none() && !self.refused
    }
}

pub(super) fn named_fields<'a>(
    input: &'a DeriveInput,
    derive: &str,
) -> Result<impl Iterator<Item = &'a syn::Field> + Clone + use<'a>> {
    let fields: Option<&Punctuated<_, Token![,]>> = match &input.data {
        Data::Struct(data) => match &data.fields {
            Fields::Named(fields) => Some(&fields.named),
            Fields::Unit => None,
            Fields::Unnamed(_) => return Err(not_named(input, derive, "a tuple struct")),
        },
        Data::Enum(_) => return Err(not_named(input, derive, "an enum")),
        Data::Union(_) => return Err(not_named(input, derive, "a union")),
    };
    Ok(fields.into_iter().flatten())
}

fn not_named(input: &DeriveInput, derive: &str, what: &str) -> Error {
    let name = &input.ident;
    let help = format!("write a struct with named fields, `struct {name} {{ field: Type }}`");
    Error::new(name.span(), format!("`{derive}` cannot be derived for {what}: {help}"))
}

fn provider<'a>(input: &'a DeriveInput, role: &Role) -> Result<Option<&'a Ident>> {
    let may_be_generic = matches!(role, Role::Module | Role::Nested);
    let mut provider = None;
    for parameter in &input.generics.params {
        let message = match parameter {
            GenericParam::Type(it) if may_be_generic && provider.is_none() => {
                provider = Some(&it.ident);
                continue;
            }
            GenericParam::Lifetime(_) => "a resource owns its fields: use `String`, not `&str`",
            _ if may_be_generic => "a module has one generic parameter at most: its provider",
            _ => "only a module can be generic, over its provider",
        };
        return Err(Error::new_spanned(parameter, message));
    }
    Ok(provider)
}
