//! What a custom resource needs besides: its lifecycle table, and its way to state and back.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::builder::Builder;
use super::{finish, shape};

pub(super) fn expand(builder: &Builder<'_>) -> TokenStream {
    let Builder { kyku, this, provider, input, .. } = builder;
    let helpers = quote!(#kyku::__private::custom);
    let fields = &input.fields;
    let idents: Vec<_> = fields.iter().map(|field| field.ident).collect();
    let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
    let replaces = fields.iter().map(|field| field.attrs.replace);
    let indexes = (0..fields.len()).map(syn::Index::from);
    let types = fields.iter().map(|field| field.ty);
    let codecs = fields.iter().map(|field| {
        let (ty, kyku) = (field.ty, kyku.at(field.ty.span()));
        quote_spanned! {ty.span()=>
            #kyku::__private::custom::Probe::<#ty>(::core::marker::PhantomData).codec()
        }
    });
    let reads = fields.iter().enumerate().map(|(index, field)| {
        let (ident, name, index) = (field.ident, field.name(), syn::Index::from(index));
        let read = if field.is_required() {
            quote!(required(__stored, #name)?)
        } else if shape::optional(field.ty).is_some() {
            quote!(optional(__stored, #name)?.flatten())
        } else {
            quote!(optional(__stored, #name)?)
        };
        quote!(let #ident = __codecs().#index.#read;)
    });
    let faults = quote!(&mut ::std::vec::Vec::new());
    let defaults = fields.iter().map(|field| finish::default(field, builder, &faults));
    quote! {
        #[allow(dead_code, clippy::type_complexity, clippy::unused_unit)]
        fn __codecs() -> (#(#helpers::Codec<#types>,)*) {
            #[allow(unused_imports)]
            use #helpers::BySerde as _;
            (#(#codecs,)*)
        }

        impl #helpers::CustomResource for #this {
            fn kind() -> &'static #kyku::provider::Kind {
                const KEYS: &[#kyku::provider::Key] =
                    &[#helpers::ANY_KEY, #(#helpers::key(#names, #replaces)),*];
                static KIND: #kyku::provider::Kind = #helpers::kind::<#this>(KEYS);
                &KIND
            }

            #[allow(unused_mut)]
            fn write(&self) -> #kyku::Result<#kyku::Value> {
                let mut body = #kyku::value!({});
                #(__codecs().#indexes.write(&mut body, #names, &self.#idents)?;)*
                ::core::result::Result::Ok(body)
            }

            fn read_fields(__stored: &#helpers::Stored<'_>) -> #kyku::Result<Self> {
                #[allow(dead_code)]
                type #provider = ();
                #(#reads)*
                #(#defaults)*
                ::core::result::Result::Ok(Self { #(#idents),* })
            }
        }
    }
}
