//! `#[derive(Outputs)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Result, Type};

use super::shape::{self, Shape};
use super::{ast, attr, describe};
use crate::tokens::Kyku;

pub(super) fn expand(
    input: &DeriveInput,
    kyku: &Kyku,
    errors: &mut Vec<Error>,
) -> Result<TokenStream> {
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
    let fixed: Vec<_> = fields.clone().map(|field| attr::is_fixed(&field.attrs, errors)).collect();
    let attributes =
        fields.clone().zip(&names).zip(fixed).filter(|((_, name), _)| *name != "provider_id");
    let attributes = attributes.map(|((syn::Field { ty, .. }, name), fixed)| {
        let sample = sample(ty);
        quote!(#kyku::__private::attribute::<#ty>(#name, #kyku::provider::Sample::#sample, #fixed))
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
            const ATTRIBUTES: &'static [#kyku::provider::Attribute] = &[#(#attributes),*];

            fn values(&self) -> ::std::vec::Vec<(&'static str, #kyku::Value)> {
                ::std::vec![#((#names, #kyku::ToValue::to_value(&self.#idents))),*]
            }

            fn of(_resource: &#kyku::ResourceId) -> Self {
                Self { #(#idents: #kyku::__private::OutputField::refer(_resource, #names),)* }
            }
        }
    })
}

/// What the sandbox makes up for an `Output<T>` or a `Secret<T>`, going by the spelling of `T`.
fn sample(ty: &Type) -> TokenStream {
    let Some(inner) = shape::split(ty).and_then(|(_, arguments)| arguments.first().copied()) else {
        return quote!(Text);
    };
    match (shape::of(inner), describe::type_name(inner).as_str()) {
        (_, "bool") => quote!(Json("false")),
        (_, "char") => quote!(Json("\"s\"")),
        (_, "IpAddr" | "Ipv4Addr") => quote!(Ip),
        (Shape::Exact, _) => quote!(Json("1")),
        (Shape::List(_), _) => quote!(Json("[]")),
        (Shape::Map(_), _) => quote!(Json("{}")),
        (Shape::Optional(_), _) => quote!(Json("null")),
        (Shape::Text | Shape::Plain, _) => quote!(Text),
    }
}
