//! Fields in words, for `schema` and for compile errors.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use super::ast::{Field, Input};
use super::attr::{self, Fallback};
use super::shape::{self, Shape};
use crate::tokens::Kyku;

/// A `&'static ResourceInfo`.
pub(super) fn resource(input: &Input<'_>, outputs: &TokenStream, kyku: &Kyku) -> TokenStream {
    let (name, doc) = (input.syntax.ident.to_string(), attr::doc(&input.syntax.attrs));
    let fields = input.fields.iter().map(|it| field(it, kyku));
    quote!({
        #[allow(unused_imports)]
        use #kyku::__private::Undescribed as _;
        &#kyku::__private::ResourceInfo {
            name: #name,
            doc: #doc,
            fields: &[#(#fields),*],
            outputs: <#outputs>::__KYKU_OUTPUTS,
        }
    })
}

fn field(field: &Field<'_>, kyku: &Kyku) -> TokenStream {
    let (name, doc, required, replaces) =
        (field.name(), &field.doc, field.is_required(), field.attrs.replace);
    let type_name = match &field.attrs.takes {
        Some(words) if words.starts_with('"') => words.clone(),
        _ => type_name(shape::optional(field.ty).unwrap_or(field.ty)),
    };
    let default = match (&field.attrs.default, shape::of(field.ty)) {
        (Some(Fallback::Given(value)), _) => Some(value.to_token_stream().to_string()),
        (Some(Fallback::Standard), Shape::List(_)) => Some("[]".to_owned()),
        (Some(Fallback::Standard), Shape::Map(_)) => Some("{}".to_owned()),
        _ => None,
    };
    let default = default.map_or(quote!(None), |text| quote!(Some(#text)));
    quote!(#kyku::__private::FieldInfo {
        name: #name,
        type_name: #type_name,
        doc: #doc,
        required: #required,
        default: ::core::option::Option::#default,
        replaces: #replaces,
    })
}

/// A type as a declaration writes its values: `[&Vm]` for `Vec<Ref<Vm>>`.
pub(super) fn type_name(ty: &Type) -> String {
    match (shape::of(ty), shape::split(ty)) {
        (Shape::List(entry), _) => format!("[{}]", type_name(entry)),
        (Shape::Map(entry), _) => format!("{{ key: {} }}", type_name(entry)),
        (_, Some((name, arguments))) => {
            let arguments: Vec<_> = arguments.into_iter().map(type_name).collect();
            match (name.as_str(), arguments.first()) {
                ("Ref" | "Handle", Some(resource)) => format!("&{resource}"),
                (_, Some(_)) => format!("{name}<{}>", arguments.join(", ")),
                (_, None) => name,
            }
        }
        (_, None) => ty.to_token_stream().to_string(),
    }
}

/// The message for a value of the wrong type. In it, `{P}` is the provider.
pub(super) fn takes(field: &Field<'_>) -> String {
    let words = match (&field.attrs.takes, &field.attrs.holder) {
        (Some(words), _) => escape(words),
        (None, Some(_)) => "text or an `Output<String>`".to_owned(),
        (None, None) => in_words(field.ty),
    };
    format!("`{}` takes {words}", field.name())
}

fn in_words(ty: &Type) -> String {
    let name = escape(&type_name(ty));
    match (shape::of(ty), name.as_str()) {
        (Shape::Optional(inner), _) => in_words(inner),
        (Shape::List(entry), _) => format!("a list, each entry being {}", in_words(entry)),
        (Shape::Map(entry), _) => {
            format!("`{{{{ key: value }}}}`, each value being {}", in_words(entry))
        }
        (_, "bool") => "`true` or `false`".to_owned(),
        (Shape::Exact, number) if number != "char" => format!("a number (`{name}`)"),
        (_, "String" | "Cidr" | "Region" | "Size" | "Image") => "text".to_owned(),
        (_, "Text") => "text, an `Output<String>` or a `Secret<String>`".to_owned(),
        (_, "Secret<String>") => "a `Secret`, such as `Secret::from_env(\"NAME\")`".to_owned(),
        (_, handle) if handle.starts_with('&') => format!("a `{name}` that is declared on `{{P}}`"),
        _ => format!("a `{name}`"),
    }
}

/// `on_unimplemented` reads its message as a format string.
fn escape(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
