//! `#[derive(Outputs)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Result};

use super::{ast, attr, describe, shape};
use crate::tokens::Kyku;

pub(super) fn expand(input: &DeriveInput, kyku: &Kyku) -> Result<TokenStream> {
    let fields = ast::named_fields(input, "Outputs")?;
    let name = &input.ident;
    let (generics, arguments, where_clause) = input.generics.split_for_impl();
    let idents: Vec<_> = fields.clone().filter_map(|field| field.ident.as_ref()).collect();
    let names: Vec<_> = idents.iter().map(|ident| ident.unraw().to_string()).collect();
    let docs = fields.clone().map(|field| attr::doc(&field.attrs));
    let type_names = fields.clone().map(|field| match shape::split(&field.ty) {
        Some((wrapper, inner)) if wrapper == "Output" => {
            inner.into_iter().map(describe::type_name).collect()
        }
        _ => describe::type_name(&field.ty),
    });
    let described = quote! {
        impl #generics #name #arguments #where_clause {
            #[doc(hidden)]
            pub const __KYKU_OUTPUTS: &'static [#kyku::__private::FieldInfo] = &[#(
                #kyku::__private::FieldInfo {
                    name: #names,
                    type_name: #type_names,
                    doc: #docs,
                    required: false,
                    default: ::core::option::Option::None,
                    replaces: false,
                }
            ),*];
        }
    };
    if !input.generics.params.is_empty() {
        return Ok(described);
    }
    // `for<'a>` defers each bound to where the trait is used: a module's outputs need not meet it.
    let types = fields.map(|field| &field.ty);
    Ok(quote! {
        #described

        #[diagnostic::do_not_recommend]
        impl #kyku::Outputs for #name
        where
            for<'a> Self: ::core::clone::Clone,
            #(for<'a> #types: #kyku::__private::OutputField,)*
        {
            fn of(_resource: &#kyku::ResourceId) -> Self {
                Self { #(#idents: #kyku::__private::OutputField::refer(_resource, #names),)* }
            }
        }
    })
}
