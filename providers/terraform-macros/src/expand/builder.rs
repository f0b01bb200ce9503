//! The builders, which `infra!` and `configure!` call too.
//!
//! Each required field has a type parameter, which is `Missing` until the field is set. The values
//! themselves go into a map, so a builder is small however many fields it has.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::checks::{Checks, shape};
use super::{builder_name, is_offered, is_provider_id, is_required};
use crate::ast::{Block, Field, Role, Type};

/// Kyku's options, with their documentation. A data source has the first alone.
const OPTIONS: &[(&str, &str)] = &[
    ("depends_on", "What must exist first, besides what its fields refer to."),
    ("protect", "Refuses any plan that would delete or replace it."),
    ("retain", "Forgets it where it would be deleted."),
    ("create_before_destroy", "Makes a replacement before the old one is deleted."),
    ("timeout", "How long one step may take."),
    ("moved_from", "The id that it had before."),
    ("ignore_changes", "The fields whose changes are not planned."),
    ("replace_on", "Values and resources whose change replaces it."),
];

pub(super) fn module(it: &Type) -> TokenStream {
    let (mut checks, mut builders) = (Checks::default(), TokenStream::new());
    for (position, is_written) in it.reached(Field::is_argument).into_iter().enumerate() {
        if is_written {
            builders.extend(Builder::new(it, position).expand(&mut checks));
        }
    }
    let checks = checks.definitions;
    quote! {
        /// For declaring without a macro.
        pub mod builders {
            use super::__k;

            #builders
            #checks
        }
    }
}

struct Builder<'a> {
    it: &'a Type,
    position: usize,
    block: &'a Block,
    name: Ident,
    /// The provider's type parameter, if it builds a resource or a data source.
    provider: Vec<Ident>,
    /// Each required field, and its type parameter.
    required: Vec<Ident>,
    states: Vec<Ident>,
}

impl<'a> Builder<'a> {
    fn new(it: &'a Type, position: usize) -> Self {
        let block = &it.blocks[position];
        let is_declared = position == 0 && it.role != Role::Provider;
        let id = is_declared.then(|| Ident::new("id", block.ident.span()));
        let fields = block.fields.iter().filter(|field| is_required(it, field));
        let required: Vec<_> = id.into_iter().chain(fields.map(|it| it.ident.clone())).collect();
        let span = block.ident.span();
        Self {
            it,
            position,
            block,
            name: builder_name(&block.ident),
            provider: is_declared.then(|| Ident::new("__P", span)).into_iter().collect(),
            states: (0..required.len()).map(|at| format_ident!("__S{at}", span = span)).collect(),
            required,
        }
    }

    fn is_declared(&self) -> bool {
        !self.provider.is_empty()
    }

    fn expand(&self, checks: &mut Checks) -> TokenStream {
        let Self { name, provider, states, .. } = self;
        let ident = &self.block.ident;
        let last = self.own_method(if self.is_declared() { "declare" } else { "build" });
        let (content, parameter, start) = if self.is_declared() {
            let parameter = quote!(<__P>(scope: &__k::Scope<__P>));
            (quote!(__k::Declaration<__P>), parameter, quote!(__k::Declaration::new(scope)))
        } else {
            let parameter = quote!(<__S>(_scope_or_stack: &__S));
            (quote!(__k::Arguments), parameter, quote!(__k::Arguments::new()))
        };
        let doc = format!("Builds a `{ident}`: call a method for each field, then `{last}`.");
        let unfinished = format!("a builder does nothing until `.{last}()` is called");
        let setters: Vec<_> = self.block.fields.iter().map(|it| self.setter(it, checks)).collect();
        let (options, insides) = (self.options(), self.insides());
        let ending = self.ending(&last, checks);
        quote_spanned! {ident.span()=>
            #[doc = #doc]
            #[must_use = #unfinished]
            pub struct #name<#(#provider,)* #(#states = __k::Missing),*>(
                #content,
                __k::PhantomData<(#(#states,)*)>,
            );

            impl super::#ident {
                #[doc = #doc]
                pub fn builder #parameter -> #name<#(#provider),*> {
                    #name(#start, __k::PhantomData)
                }
            }

            impl<#(#provider,)* #(#states),*> #name<#(#provider,)* #(#states),*> {
                #(#setters)*
                #options
            }

            #ending
            #insides
        }
    }

    /// One of Kyku's own methods, which gives way to an argument of its name.
    fn own_method(&self, name: &str) -> Ident {
        let mut name = name.to_owned();
        while self.block.fields.iter().any(|field| field.ident == name && field.is_argument()) {
            name.insert_str(0, "kyku_");
        }
        Ident::new(&name, self.block.ident.span())
    }

    /// The builder's type once the field of this name is set.
    fn with_given(&self, field: &Ident) -> TokenStream {
        if !self.required.contains(field) {
            return quote!(Self);
        }
        let Self { name, provider, .. } = self;
        let states = self.required.iter().zip(&self.states);
        let states =
            states.map(|(it, state)| if it == field { quote!(__k::Given) } else { quote!(#state) });
        quote!(#name<#(#provider,)* #(#states),*>)
    }

    fn setter(&self, field: &Field, checks: &mut Checks) -> Option<TokenStream> {
        let (Field { ident, name: key, prose, .. }, name) = (field, &self.name);
        if !is_offered(self.it, self.position, field) {
            return self.refusal(field, checks);
        }
        let (takes, shape, after) =
            (checks.takes(field), shape(&field.form.view()), self.with_given(ident));
        let doc = prose.doc(if is_required(self.it, field) { "Required." } else { "Optional." });
        let deprecated = prose.deprecated();
        Some(quote_spanned! {ident.span()=>
            #doc
            #deprecated
            pub fn #ident(mut self, value: impl #takes) -> #after {
                self.0.set::<#shape>(#key, &value);
                #name(self.0, __k::PhantomData)
            }
        })
    }

    /// A method that no call satisfies, so that the error can say why.
    fn refusal(&self, field: &Field, checks: &mut Checks) -> Option<TokenStream> {
        let ident = &field.ident;
        let is_own = |name: &str| ident == name;
        let is_taken = if self.is_declared() {
            is_own("declare") || self.offered_options().iter().any(|(name, _)| is_own(name))
        } else {
            is_own("build")
        };
        if is_taken || is_provider_id(self.it, self.position, field) {
            return None;
        }
        let computed = checks.computed(ident);
        Some(quote_spanned! {ident.span()=>
            #[doc(hidden)]
            pub fn #ident(self, _: impl #computed) -> Self {
                self
            }
        })
    }

    fn offered_options(&self) -> &'static [(&'static str, &'static str)] {
        if self.it.role == Role::DataSource { &OPTIONS[..1] } else { OPTIONS }
    }

    fn options(&self) -> Option<TokenStream> {
        if !self.is_declared() {
            return None;
        }
        let (name, ident) = (&self.name, &self.block.ident);
        let options = self.offered_options().iter().map(|(option, doc)| {
            let (method, option) = (self.own_method(option), Ident::new(option, ident.span()));
            quote_spanned! {ident.span()=>
                #[doc = #doc]
                pub fn #method<__How>(mut self, value: impl __k::common::#option<super::#ident, __P, __How>) -> Self {
                    __k::common::#option::store(value, self.0.options());
                    self
                }
            }
        });
        let after = self.with_given(&format_ident!("id"));
        Some(quote_spanned! {ident.span()=>
            /// Its key in state.
            pub fn id<__How>(mut self, value: impl __k::Id<__How>) -> #after {
                __k::Id::store(value, self.0.options());
                #name(self.0, __k::PhantomData)
            }

            #(#options)*
        })
    }

    /// What finishes a builder whose required fields are all set.
    fn ending(&self, last: &Ident, checks: &mut Checks) -> TokenStream {
        let Self { name, provider, states, .. } = self;
        let ident = &self.block.ident;
        let needs = self.required.iter().map(|field| checks.needs(ident, field));
        let bounds = quote!(#(#states: #needs,)* #(#provider: __k::Supports<super::#ident>,)*);
        let (declared, call) = if self.is_declared() {
            let call = quote!(self.0.declare(&super::TABLE, super::#ident));
            (quote!(__k::Handle<super::#ident, __P>), call)
        } else if self.position == 0 {
            (
                quote!(super::#ident),
                quote!(super::#ident(__k::Configured::new(&super::ORIGIN, self.0))),
            )
        } else {
            (quote!(super::#ident), quote!(super::#ident(self.0)))
        };
        // What `{ .. }` ends with, whatever the block's own keys are called.
        let for_braces = (self.position > 0).then(|| {
            quote_spanned! {ident.span()=>
                #[doc(hidden)]
                pub fn __kyku_finish(self) -> #declared where #bounds {
                    #call
                }
            }
        });
        quote_spanned! {ident.span()=>
            impl<#(#provider,)* #(#states),*> #name<#(#provider,)* #(#states),*> {
                /// Finishes it. Every required field must be set.
                #[track_caller]
                pub fn #last(self) -> #declared where #bounds {
                    #call
                }

                #for_braces
            }

            impl<#(#provider,)* #(#states),*> __k::Declare for #name<#(#provider,)* #(#states),*> where #bounds {
                type Declared = #declared;

                #[track_caller]
                fn declare(self) -> Self::Declared {
                    #call
                }
            }
        }
    }

    /// Tells `infra!` under which keys braces are blocks.
    fn insides(&self) -> Option<TokenStream> {
        let Self { name, provider, .. } = self;
        let ident = &self.block.ident;
        let arguments = self.block.fields.iter().filter(|field| field.is_argument());
        let holders = arguments.filter(|field| field.form.view().block().is_some());
        let impls: Vec<_> = holders
            .map(|field| {
                let (key, shape) = (field.ident.unraw().to_string(), shape(&field.form.view()));
                quote! {
                    impl __k::Inside<{ __k::spelling(#key) }> for super::#ident {
                        type Shape = #shape;
                    }
                }
            })
            .collect();
        if impls.is_empty() {
            return None;
        }
        Some(quote! {
            #(#impls)*

            impl<#(#provider,)* const __KEY: u32> __k::Inside<__KEY> for #name<#(#provider),*>
            where
                super::#ident: __k::Inside<__KEY>,
            {
                type Shape = <super::#ident as __k::Inside<__KEY>>::Shape;
            }
        })
    }
}
