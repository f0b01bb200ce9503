//! `#[derive(Resource)]` and `#[derive(Outputs)]`.
//!
//! The input is read into a small tree, collecting errors. What could be read is still expanded,
//! so that code that uses the type adds no errors of its own.

mod ast;
mod attr;
mod builder;
mod custom;
mod describe;
mod finish;
mod outputs;
mod shape;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::tokens::Kyku;

pub(crate) fn resource(input: &DeriveInput, kyku: &Kyku) -> TokenStream {
    let mut errors = Vec::new();
    let tree = ast::Input::read(input, &mut errors);
    let expanded = tree.map(|tree| {
        let builder = builder::Builder::new(&tree, kyku);
        let (definition, setters) = (builder.definition(), builder.setters());
        let (finish, traits) = (finish::declare(&builder), finish::traits(&builder));
        let is_custom = matches!(tree.attrs.role, attr::Role::Custom);
        let custom = is_custom.then(|| custom::expand(&builder));
        quote! {
            #definition
            #setters
            const _: () = { #finish #traits #custom };
        }
    });
    let errors = errors.into_iter().map(syn::Error::into_compile_error);
    quote!(#(#errors)* #expanded)
}

pub(crate) fn outputs(input: &DeriveInput, kyku: &Kyku) -> TokenStream {
    let mut errors = Vec::new();
    let expanded =
        outputs::expand(input, kyku, &mut errors).map_err(|error| errors.push(error)).ok();
    let errors = errors.into_iter().map(syn::Error::into_compile_error);
    quote!(#(#errors)* #expanded)
}
