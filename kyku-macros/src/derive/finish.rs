//! What a complete builder declares, and the traits of the struct itself.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::ast::Field;
use super::attr::{Fallback, Role};
use super::builder::Builder;
use super::{describe, shape};

/// `Declare`, for a builder whose required fields are all set.
pub(super) fn declare(builder: &Builder<'_>) -> TokenStream {
    let Builder { kyku, name, provider, bounded_provider, predicates, states, .. } = builder;
    let needs: Vec<_> =
        builder.required.iter().map(|it| format_ident!("needs_{}", it.ident)).collect();
    let messages = builder.required.iter().map(|slot| {
        format!("`{}` needs the field `{}`", builder.input.syntax.ident, slot.ident.unraw())
    });
    let labels = builder.required.iter().map(|slot| format!("missing `{}`", slot.ident.unraw()));
    // On the derive's own span, rustc would advise implementing the trait by hand.
    let bounds = builder.required.iter().zip(states).map(|(slot, state)| {
        let (at, value) = (builder.place(slot), builder.value(slot));
        let needs = format_ident!("needs_{}", slot.ident, span = at);
        quote_spanned!(at=> #state: #needs<#value>,)
    });
    let at = builder.input.syntax.ident.span();
    let (declare, mut this) = (kyku.at(at), name.clone());
    this.set_span(at);
    let header =
        quote_spanned!(at=> #declare::__private::Declare for #this<#provider, #(#states),*>);
    let required = builder.required.iter().map(|slot| &slot.ident);
    let optional = builder.optional.iter().map(|slot| &slot.ident);
    let indexes = (0..needs.len()).map(syn::Index::from);
    let faults = quote!(&mut __draft.options.faults);
    let defaults = builder.input.fields.iter().map(|field| default(field, builder, &faults));
    let splits = builder.input.fields.iter().filter_map(|field| split(field, builder));
    let (bound, declared, call) = ending(builder);
    let id = (!matches!(builder.input.attrs.role, Role::Nested))
        .then(|| quote!(__draft.options.id = id;));
    quote! {
        #(
            #[allow(non_camel_case_types)]
            #[diagnostic::on_unimplemented(message = #messages, label = #labels)]
            pub trait #needs<T> {
                fn given(self) -> T;
            }

            #[diagnostic::do_not_recommend]
            impl<T> #needs<T> for #kyku::__private::field::Given<T> {
                fn given(self) -> T {
                    self.0
                }
            }
        )*

        impl<#bounded_provider, #(#states),*> #header
        where
            #predicates
            #bound
            #(#bounds)*
        {
            type Declared = #declared;

            #[track_caller]
            #[allow(unused_mut, clippy::let_unit_value)]
            fn declare(self) -> Self::Declared {
                let mut __draft = self.draft;
                #(let #required = #needs::given(self.required.#indexes);)*
                let (#(#optional,)*) = self.optional;
                #id
                #(#defaults)*
                #(#splits)*
                #call
            }
        }
    }
}

/// Fills in a field that was left out. A default may use any required or earlier field.
pub(super) fn default(
    field: &Field<'_>,
    builder: &Builder<'_>,
    faults: &TokenStream,
) -> TokenStream {
    let (Builder { kyku, provider, .. }, Field { ident, ty, .. }) = (builder, field);
    if field.refused {
        return quote!(let #ident: #ty = (|| ::core::unreachable!())(););
    }
    let value = match &field.attrs.default {
        None => return TokenStream::new(),
        Some(Fallback::Standard) => {
            quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())
        }
        Some(Fallback::Given(value)) => {
            let (takes, shape) = (
                format_ident!("takes_{ident}", span = value.span()),
                shape::of_field(field, ty, kyku),
            );
            let value = crate::infra::value(quote!(#value), kyku);
            let module = &builder.traits;
            quote!(#module::#takes::<#shape, #provider, _>::take(#value, #faults))
        }
    };
    let given = if shape::optional(ty).is_some() {
        quote!(given @ ::core::option::Option::Some(_))
    } else {
        quote!(::core::option::Option::Some(given))
    };
    quote!(let #ident = match #ident { #given => given, ::core::option::Option::None => #value };)
}

/// Parts a field's own value from what goes in its holder.
fn split(field: &Field<'_>, builder: &Builder<'_>) -> Option<TokenStream> {
    let (ident, holder) = (field.ident, &field.attrs.holder.as_ref()?.field);
    let shape = shape::of_field(field, field.ty, builder.kyku);
    let is_optional = shape::optional(field.ty).is_some();
    let split = if is_optional { quote!(split_optional) } else { quote!(split) };
    Some(quote!(let (#ident, #holder) = #shape::#split(#ident);))
}

/// The bound that declaring needs, the type that it gives, and the call that does it.
fn ending(builder: &Builder<'_>) -> (TokenStream, TokenStream, TokenStream) {
    let Builder { kyku, provider, this, input, .. } = builder;
    let (name, fields) = (&input.syntax.ident, input.fields.iter().map(|field| field.ident));
    let holders = input.fields.iter().filter_map(|field| Some(&field.attrs.holder.as_ref()?.field));
    let value = quote!(#name { #(#fields,)* #(#holders,)* });
    let supports = quote!(#provider: #kyku::Supports<#this>,);
    match &input.attrs.role {
        // `for<'a>` defers the bound, so that a missing handler is an error where it is needed.
        Role::Custom => (
            quote!(for<'a> #this: #kyku::Handler,),
            quote!(#kyku::Handle<#this, #provider>),
            quote!(__draft.custom(#value)),
        ),
        Role::Provided => {
            (supports, quote!(#kyku::Handle<#this, #provider>), quote!(__draft.resource(#value)))
        }
        Role::Finds(found) => {
            (supports, quote!(#kyku::Handle<#found, #provider>), quote!(__draft.lookup(#value)))
        }
        Role::Module => (
            quote!(#this: #kyku::Module<#provider>,),
            quote!(#kyku::Instance<<#this as #kyku::__private::Composite>::Outputs>),
            quote!(__draft.module(#value)),
        ),
        Role::Nested => {
            (quote!(), quote!(#this), quote!(__draft.nested(#value, <#this>::__kyku_check)))
        }
    }
}

/// `Resource`, or what stands for it in the struct's role.
pub(super) fn traits(builder: &Builder<'_>) -> TokenStream {
    let Builder { kyku, this, input, .. } = builder;
    let (generics, _, where_clause) = input.syntax.generics.split_for_impl();
    let check = input.attrs.check.iter();
    let check = quote!((&self, _checks: &mut #kyku::Checks) { #(#check(self, _checks);)* });
    let named = input.attrs.outputs.as_ref().map(|outputs| quote!(#outputs));
    let (implemented, outputs) = match &input.attrs.role {
        Role::Provided | Role::Custom => {
            (quote!(Resource), named.unwrap_or(quote!(#kyku::BasicOutputs)))
        }
        Role::Finds(found) => (quote!(Resource), quote!(<#found as #kyku::Resource>::Outputs)),
        Role::Module => (quote!(__private::Composite), named.unwrap_or(quote!(()))),
        Role::Nested => {
            let name = &input.syntax.ident;
            let (_, arguments, _) = input.syntax.generics.split_for_impl();
            let (predicates, for_infra) = (&builder.predicates, overrides_not_nested(builder));
            return quote! {
                impl #generics #this #where_clause {
                    fn __kyku_check #check
                    #for_infra
                }

                impl #generics ::core::convert::From<&#this> for #this
                where
                    #predicates for<'a> #name #arguments: ::core::clone::Clone,
                {
                    fn from(value: &Self) -> Self {
                        ::core::clone::Clone::clone(value)
                    }
                }
            };
        }
    };
    let info = describe::resource(input, &outputs, kyku);
    quote! {
        impl #generics #kyku::#implemented for #this #where_clause {
            type Outputs = #outputs;
            const INFO: &'static #kyku::__private::ResourceInfo = #info;
            fn check #check
        }
    }
}

/// The items of `NotNested`, by which `infra!` tells this type from a plain struct of its name.
fn overrides_not_nested(builder: &Builder<'_>) -> TokenStream {
    let Builder { kyku, name, provider, states, input, .. } = builder;
    let missing = states.iter().map(|_| quote!(#kyku::__private::field::Missing));
    let own_provider = input.provider.is_none().then(|| quote!(#provider,));
    quote! {
        #[doc(hidden)]
        #[allow(dead_code)]
        pub const __KYKU_IS_NESTED: bool = true;

        #[doc(hidden)]
        #[allow(dead_code)]
        pub fn __kyku_builder<#own_provider __Blank>(
            scope: &#kyku::Scope<#provider>,
            _: __Blank,
        ) -> #name<#provider, #(#missing),*> {
            Self::builder(scope)
        }
    }
}
