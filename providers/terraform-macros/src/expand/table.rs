//! A type's schema, as the constants that its table is built from.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::ast::{Field, Flags, Form, Nesting, Role, Type};

pub(super) fn table(it: &Type) -> TokenStream {
    let Type { name, version, .. } = it;
    let is_data_source = it.role == Role::DataSource;
    let identity = it.identity_version.map_or(quote!(None), |version| quote!(Some(#version)));
    let blocks = it.blocks.iter().map(|block| {
        let rows = block.fields.iter().map(|field| row(it, field));
        quote!(&[#(#rows),*])
    });
    quote! {
        static ROWS: __k::Rows = __k::Rows {
            name: #name,
            is_data_source: #is_data_source,
            version: #version,
            identity_version: ::core::option::Option::#identity,
            blocks: &[#(#blocks),*],
        };
        static TABLE: __k::Table = __k::Table::new(|| ROWS.schema());
    }
}

fn row(it: &Type, field: &Field) -> TokenStream {
    let Flags { is_required, is_optional, is_computed, is_sensitive, is_write_only } = field.flags;
    let (name, form) = (&field.name, form(it, &field.form));
    quote!((#name, #form, [#is_required, #is_optional, #is_computed, #is_sensitive, #is_write_only]))
}

fn form(it: &Type, of: &Form) -> TokenStream {
    let nested = |nesting: &Nesting, block| {
        let (nesting, position) = (format_ident!("{}", format!("{nesting:?}")), it.position(block));
        quote!(__k::Nesting::#nesting, #position)
    };
    let (variant, inner) = match of {
        Form::String => return quote!(__k::Form::String),
        Form::Number => return quote!(__k::Form::Number),
        Form::Bool => return quote!(__k::Form::Bool),
        Form::Dynamic => return quote!(__k::Form::Dynamic),
        Form::List(item) => (quote!(List), borrowed(form(it, item))),
        Form::Set(item) => (quote!(Set), borrowed(form(it, item))),
        Form::Map(entry) => (quote!(Map), borrowed(form(it, entry))),
        Form::Tuple(items) => {
            let items = items.iter().map(|item| form(it, item));
            (quote!(Tuple), quote!(&[#(#items),*]))
        }
        Form::Object(block) => {
            let position = it.position(block);
            (quote!(Object), quote!(#position))
        }
        Form::Attributes(nesting, block) => (quote!(Attributes), nested(nesting, block)),
        Form::Blocks { nesting, block, min_items, max_items } => {
            let nested = nested(nesting, block);
            (quote!(Blocks), quote!(#nested, #min_items, #max_items))
        }
    };
    quote!(__k::Form::#variant(#inner))
}

fn borrowed(form: TokenStream) -> TokenStream {
    quote!(&#form)
}
