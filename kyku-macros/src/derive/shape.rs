//! A field's type, read by its spelling: an alias for `Vec<T>` takes only a `Vec<T>`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

use super::ast::Field;
use crate::tokens::Kyku;

const EXACT: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];

pub(super) enum Shape<'a> {
    Exact,
    Text,
    Optional(&'a Type),
    List(&'a Type),
    Map(&'a Type),
    Plain,
}

/// The last name in a type's path, and its type arguments.
pub(super) fn split(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let last = match ty {
        Type::Group(group) => return split(&group.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let arguments = match &last.arguments {
        PathArguments::AngleBracketed(angled) => angled.args.iter().collect(),
        _ => Vec::new(),
    };
    let types = arguments.into_iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((last.ident.to_string(), types.collect()))
}

pub(super) fn of(ty: &Type) -> Shape<'_> {
    let (name, arguments) = split(ty).unwrap_or_default();
    match (name.as_str(), arguments.as_slice()) {
        ("String", []) => Shape::Text,
        (name, []) if EXACT.contains(&name) => Shape::Exact,
        ("Option", [inner]) => Shape::Optional(inner),
        ("Vec" | "VecDeque" | "BTreeSet" | "HashSet", [entry]) => Shape::List(entry),
        ("BTreeMap" | "HashMap", [key, entry]) if matches!(of(key), Shape::Text) => {
            Shape::Map(entry)
        }
        _ => Shape::Plain,
    }
}

/// The `T` of an `Option<T>`.
pub(super) fn optional(ty: &Type) -> Option<&Type> {
    match of(ty) {
        Shape::Optional(inner) => Some(inner),
        _ => None,
    }
}

/// The shape of a field's holder, or else that of `ty`.
pub(super) fn of_field(field: &Field<'_>, ty: &Type, kyku: &Kyku) -> TokenStream {
    let Some(holder) = &field.attrs.holder else { return now(ty, kyku) };
    let shape = format_ident!("{}", holder.shape);
    quote!(#kyku::__private::field::#shape)
}

/// The shape's type in `kyku`, for a field that holds a `ty`.
pub(super) fn now(ty: &Type, kyku: &Kyku) -> TokenStream {
    let shapes = quote!(#kyku::__private::field::shapes);
    let inner = |ty| now(ty, kyku);
    match of(ty) {
        Shape::Exact => quote!(#shapes::Exact<#ty>),
        Shape::Text => quote!(#shapes::Str),
        Shape::Plain => quote!(#shapes::Plain<#ty>),
        Shape::Optional(value) => {
            let value = inner(value);
            quote!(#shapes::Maybe<#value>)
        }
        Shape::List(entry) => {
            let entry = inner(entry);
            quote!(#shapes::List<#entry, #ty>)
        }
        Shape::Map(entry) => {
            let entry = inner(entry);
            quote!(#shapes::Map<#entry, #ty>)
        }
    }
}
