//! Types in words, for `schema` and for compile errors.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::{is_offered, is_required, outputs};
use crate::ast::{Block, Field, Prose, Type, View};

/// The `ResourceInfo` of a type, and one for each of its blocks.
pub(super) fn infos(it: &Type) -> (TokenStream, Vec<TokenStream>) {
    let is_written = it.reached(Field::is_argument);
    let info = |(position, block): (usize, &Block)| {
        let is_argument = |field: &&Field| is_written[position] && is_offered(it, position, field);
        let arguments = block.fields.iter().filter(is_argument);
        let arguments = arguments.map(|field| row(&field.ident, field, is_required(it, field)));
        // Each argument is an output too, so only the others are worth listing.
        let outputs = block.fields.iter().filter(|field| !is_argument(field) && field.is_output());
        let outputs =
            outputs.map(|field| row(&outputs::field_name(it, position, field), field, false));
        let (name, doc) = (block.ident.to_string(), summary(&block.prose, &[]));
        quote!(__k::ResourceInfo {
            name: #name,
            doc: #doc,
            fields: &[#(#arguments),*],
            outputs: &[#(#outputs),*],
        })
    };
    (info((0, it.root())), it.blocks.iter().enumerate().skip(1).map(info).collect())
}

fn row(ident: &Ident, field: &Field, is_required: bool) -> TokenStream {
    let (name, mut type_name) = (ident.unraw().to_string(), type_name(&field.form.view()));
    if field.flags.is_sensitive {
        type_name = format!("Secret<{type_name}>");
    }
    let remarks: &[_] = if field.flags.is_write_only { &["Write-only."] } else { &[] };
    let doc = summary(&field.prose, remarks);
    quote!(__k::FieldInfo {
        name: #name,
        type_name: #type_name,
        doc: #doc,
        required: #is_required,
        default: ::core::option::Option::None,
        replaces: false,
    })
}

fn summary(prose: &Prose, remarks: &[&str]) -> String {
    let deprecated = prose.deprecation.as_ref().map(|_| "Deprecated.");
    let pieces = deprecated.into_iter().chain(remarks.iter().copied());
    pieces.chain([prose.description.as_str()]).collect::<Vec<_>>().join(" ").trim().to_owned()
}

fn type_name(view: &View<'_>) -> String {
    match view {
        View::Text => "String".to_owned(),
        View::Number => "Number".to_owned(),
        View::Bool => "bool".to_owned(),
        View::Any => "Json".to_owned(),
        View::List(item) => format!("[{}]", type_name(item)),
        View::Map(entry) => format!("{{ key: {} }}", type_name(entry)),
        View::Block(block) => block.to_string(),
    }
}

/// What completes "this field takes ..".
pub(super) fn in_words(view: &View<'_>) -> String {
    match view {
        View::Text => "text".to_owned(),
        View::Number => "a number".to_owned(),
        View::Bool => "`true` or `false`".to_owned(),
        View::Any => "text, a number, a boolean, or a list or map of these".to_owned(),
        View::Block(_) => "one block, as `{ key: value }` with bare keys".to_owned(),
        View::List(item) if matches!(**item, View::Block(_)) => {
            "blocks, as `[{ key: value }]` with bare keys".to_owned()
        }
        View::List(item) => format!("a list, each entry being {}", in_words(item)),
        View::Map(entry) => format!("`{{ key: value }}`, each value being {}", in_words(entry)),
    }
}
