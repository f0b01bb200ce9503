//! The structs whose fields are a handle's outputs.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{is_provider_id, outputs_name};
use crate::ast::{Block, Field, Type, View};

pub(super) fn module(it: &Type) -> TokenStream {
    // What is sensitive as a whole is one secret, with no fields.
    let is_read = it.reached(|field| field.is_output() && !field.flags.is_sensitive);
    let read = it.blocks.iter().enumerate().filter(|(position, _)| is_read[*position]);
    let structs = read.map(|(position, block)| structure(it, position, block));
    let root = outputs_name(&it.root().ident);
    quote! {
        /// What a handle offers.
        pub mod outputs {
            use super::__k;

            #(#structs)*

            __k::no_id!(#root);

            impl __k::Outputs for #root {
                const ATTRIBUTES: &'static [__k::Attribute] = &[];

                fn values(&self) -> ::std::vec::Vec<(&'static str, __k::Value)> {
                    ::std::vec::Vec::new()
                }

                fn of(__resource: &__k::ResourceId) -> Self {
                    __k::outputs_of(__resource)
                }
            }
        }
    }
}

fn structure(it: &Type, position: usize, block: &Block) -> TokenStream {
    let name = outputs_name(&block.ident);
    let fields = || block.fields.iter().filter(|field| field.is_output());
    let definitions = fields().map(|field| {
        let (ident, ty) = (field_name(it, position, field), field_type(field));
        let (doc, deprecated) = (field.prose.doc("An output."), field.prose.deprecated());
        quote!(#doc #deprecated pub #ident: #ty)
    });
    let values = fields().map(|field| {
        let (ident, key) = (field_name(it, position, field), &field.name);
        let read = if field.form.is_single() { quote!(only_item) } else { quote!(field) };
        quote!(#ident: __source.#read(#key))
    });
    // Only a handle is cloned. What lies deeper is shared.
    let clone = (position == 0).then(|| quote!(#[derive(::core::clone::Clone)]));
    let doc = format!("The outputs of `{}`.", block.ident);
    quote_spanned! {name.span()=>
        #[doc = #doc]
        #clone
        #[non_exhaustive]
        pub struct #name { #(#definitions),* }

        impl __k::Fields for #name {
            fn read(__source: __k::Source<'_>) -> Self {
                Self { #(#values),* }
            }
        }
    }
}

/// The provider's `id` is `provider_id`, and an attribute of that very name gives way to it.
pub(super) fn field_name(it: &Type, position: usize, field: &Field) -> Ident {
    let span = field.ident.span();
    if is_provider_id(it, position, field) {
        return Ident::new("provider_id", span);
    }
    let mut ident = field.ident.clone();
    if position == 0 && ident == "provider_id" {
        while it.root().fields.iter().any(|other| other.ident == ident) {
            ident = format_ident!("{ident}_", span = span);
        }
    }
    ident
}

fn field_type(field: &Field) -> TokenStream {
    let view = field.form.view();
    if field.flags.is_sensitive {
        let plain = plain(&view);
        return quote!(__k::Secret<#plain>);
    }
    output(&view)
}

fn output(view: &View<'_>) -> TokenStream {
    let (wrapper, inner) = match view {
        View::Block(block) => {
            let outputs = outputs_name(block);
            (quote!(ObjectOutput), quote!(self::#outputs))
        }
        View::List(item) if item.block().is_some() => (quote!(ListOutput), output(item)),
        View::Map(entry) if entry.block().is_some() => (quote!(MapOutput), output(entry)),
        other => (quote!(Output), plain(other)),
    };
    quote!(__k::#wrapper<#inner>)
}

fn plain(view: &View<'_>) -> TokenStream {
    match view {
        View::Text => quote!(::std::string::String),
        View::Number => quote!(__k::Number),
        View::Bool => quote!(bool),
        View::Any | View::Block(_) => quote!(__k::Json),
        View::List(item) => {
            let item = plain(item);
            quote!(::std::vec::Vec<#item>)
        }
        View::Map(entry) => {
            let entry = plain(entry);
            quote!(::std::collections::BTreeMap<::std::string::String, #entry>)
        }
    }
}
