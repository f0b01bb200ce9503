//! The builder and its setters.
//!
//! Each required field has a type parameter, which is `Missing` until the field is set. Each field
//! has a trait of its own, so that the error for a wrong value names the field.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::ast::{Field, Input};
use super::attr::Role;
use super::{describe, shape};
use crate::tokens::Kyku;

/// The common fields, with their documentation.
const LIFECYCLE: &[(&str, &str)] = &[
    ("depends_on", "What must exist first, besides what its fields refer to."),
    ("protect", "Refuses any plan that would delete or replace it."),
    ("retain", "Forgets it where it would be deleted."),
    ("create_before_destroy", "Makes a replacement before the old one is deleted."),
    ("timeout", "How long one step may take."),
    ("moved_from", "The id that it had before."),
];
const TAGS: (&str, &str) = ("tags", "Tags, over the provider's defaults.");
const IGNORE: (&str, &str) = ("ignore_changes", "The fields whose changes are not planned.");
const REPLACE_ON: (&str, &str) = ("replace_on", "Values and resources whose change replaces it.");
const NATIVE: &[(&str, &str)] = &[
    ("name", "Its name in the cloud, if not one made from its id."),
    ("custom_config", "The cloud's own keys, for its main object."),
    ("part_config", "The cloud's own keys, for its other objects."),
];

const ID_NOTE: &str = "an id must be known when declaring, so no `Output` can be part of it";

/// One setter that stores its value in the builder.
pub(super) struct Slot<'a> {
    pub ident: Ident,
    /// `None` for `id`.
    pub field: Option<&'a Field<'a>>,
    /// The shape of its value, without the `Option` of an optional field.
    pub shape: TokenStream,
}

pub(super) struct Builder<'a> {
    pub input: &'a Input<'a>,
    pub kyku: &'a Kyku,
    pub name: Ident,
    /// The module of the fields' traits.
    pub traits: Ident,
    pub provider: Ident,
    /// The provider's parameter, with any bounds that the struct gives it.
    pub bounded_provider: TokenStream,
    /// The struct's own `where` predicates, each with its comma.
    pub predicates: TokenStream,
    /// The struct's type.
    pub this: TokenStream,
    pub required: Vec<Slot<'a>>,
    pub optional: Vec<Slot<'a>>,
    /// One type parameter for each required slot.
    pub states: Vec<Ident>,
}

impl<'a> Builder<'a> {
    pub fn new(input: &'a Input<'a>, kyku: &'a Kyku) -> Self {
        let (ident, generics) = (&input.syntax.ident, &input.syntax.generics);
        let provider = input.provider.cloned().unwrap_or_else(|| format_ident!("__P"));
        let bounds = generics.type_params().map(|parameter| &parameter.bounds);
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let (_, arguments, _) = generics.split_for_impl();

        let id = Slot {
            ident: format_ident!("id"),
            field: None,
            shape: quote!(#kyku::__private::field::shapes::Str),
        };
        let id = (!matches!(input.attrs.role, Role::Nested)).then_some(id);
        let slots = input.fields.iter().filter(|field| !field.refused).map(|field| {
            let ty = shape::optional(field.ty).unwrap_or(field.ty);
            let shape = shape::of_field(field, ty, kyku);
            Slot { ident: field.ident.clone(), field: Some(field), shape }
        });
        let (required, optional): (Vec<_>, _) =
            id.into_iter().chain(slots).partition(|slot| slot.field.is_none_or(Field::is_required));
        Self {
            input,
            kyku,
            name: format_ident!("{ident}Builder"),
            traits: format_ident!("__{ident}Fields", span = Span::call_site()),
            bounded_provider: quote!(#provider #(: #bounds)*),
            provider,
            predicates: quote!(#(#predicates,)*),
            this: quote!(#ident #arguments),
            states: (0..required.len()).map(|index| format_ident!("__S{index}")).collect(),
            required,
            optional,
        }
    }

    /// The type of what a slot holds.
    pub fn value(&self, slot: &Slot<'_>) -> TokenStream {
        match slot.field {
            None => quote!(::std::string::String),
            Some(field) if field.attrs.holder.is_some() => slot.shape.clone(),
            Some(field) => {
                let ty = shape::optional(field.ty).unwrap_or(field.ty);
                quote!(#ty)
            }
        }
    }

    /// The builder's struct, and the function that starts one.
    pub fn definition(&self) -> TokenStream {
        let Self { kyku, name, provider, bounded_provider, predicates, this, states, .. } = self;
        let (visibility, ident) = (&self.input.syntax.vis, &self.input.syntax.ident);
        let values = self.optional.iter().map(|slot| self.value(slot));
        let nones = self.optional.iter().map(|_| quote!(::core::option::Option::None));
        let missing: Vec<_> =
            states.iter().map(|_| quote!(#kyku::__private::field::Missing)).collect();
        let (on_impl, on_function) = match self.input.provider {
            Some(_) => (Some(bounded_provider), None),
            None => (None, Some(bounded_provider)),
        };
        let last = self.last_call();
        let doc = format!(
            "Builds a [`{ident}`] without `infra!`: call a method for each field, then `{last}`."
        );
        let unfinished = format!("a builder does nothing until `.{last}()` is called");
        quote! {
            #[doc = #doc]
            #[must_use = #unfinished]
            #[allow(clippy::type_complexity)]
            #visibility struct #name<#bounded_provider, #(#states),*> where #predicates {
                draft: #kyku::__private::Draft<#provider>,
                required: (#(#states,)*),
                optional: (#(::core::option::Option<#values>,)*),
            }

            #[allow(dead_code)]
            impl<#on_impl> #this where #predicates {
                #[doc = #doc]
                pub fn builder<#on_function>(
                    scope: &#kyku::Scope<#provider>,
                ) -> #name<#provider, #(#missing),*> {
                    #name {
                        draft: #kyku::__private::Draft::new(scope),
                        required: (#(#missing,)*),
                        optional: (#(#nones,)*),
                    }
                }
            }
        }
    }

    fn last_call(&self) -> Ident {
        let is_nested = matches!(self.input.attrs.role, Role::Nested);
        format_ident!("{}", if is_nested { "build" } else { "declare" })
    }

    pub fn setters(&self) -> TokenStream {
        let Self { kyku, name, provider, bounded_provider, predicates, states, .. } = self;
        let traits = self.required.iter().chain(&self.optional).map(|slot| self.takes_trait(slot));
        let required =
            self.required.iter().enumerate().map(|(at, it)| self.required_setter(at, it));
        let optional =
            self.optional.iter().enumerate().map(|(at, it)| self.optional_setter(at, it));
        let (common, last, module) = (self.common_setters(), self.last_call(), &self.traits);
        quote! {
            #[allow(non_snake_case)]
            mod #module {
                #(#traits)*
            }

            #[allow(dead_code, private_bounds, private_interfaces)]
            #[allow(clippy::type_complexity, clippy::wrong_self_convention, clippy::should_implement_trait)]
            impl<#bounded_provider, #(#states),*> #name<#provider, #(#states),*> where #predicates {
                #(#required)*
                #(#optional)*
                #common

                /// Finishes it. Every required field must be set.
                #[track_caller]
                pub fn #last<__Declared>(self) -> __Declared
                where
                    Self: #kyku::__private::Declare<Declared = __Declared>,
                {
                    #kyku::__private::Declare::declare(self)
                }
            }
        }
    }

    fn takes_trait(&self, slot: &Slot<'_>) -> TokenStream {
        let (kyku, name) = (self.kyku, format_ident!("takes_{}", slot.ident));
        let field = quote!(#kyku::__private::field);
        let message = slot.field.map_or_else(|| "`id` takes text".to_owned(), describe::takes);
        let label = slot.field.map_or_else(|| "id".to_owned(), Field::name);
        let note = slot.field.is_none().then(|| quote!(note = #ID_NOTE));
        quote! {
            #[allow(non_camel_case_types)]
            #[diagnostic::on_unimplemented(message = #message, label = "not this", #note)]
            pub trait #name<S: #field::Shape, P, How> {
                fn take(self, faults: &mut #field::Faults) -> S::Value;
            }

            #[diagnostic::do_not_recommend]
            impl<S: #field::Shape, P, How, V: #field::Fit<S, P, How>> #name<S, P, How> for V {
                fn take(self, faults: &mut #field::Faults) -> S::Value {
                    #field::in_field(#label, faults, |faults| #field::Fit::fit(self, faults))
                }
            }
        }
    }

    /// Where a slot is defined, for an error to point at.
    pub fn place(&self, slot: &Slot<'_>) -> Span {
        slot.field.map_or(&self.input.syntax.ident, |field| field.ident).span()
    }

    /// The type of a setter's value. All of it lies on the field's name, which is all that rustc
    /// then quotes of the definition.
    fn argument(&self, slot: &Slot<'_>, shape: &TokenStream) -> (TokenStream, TokenStream) {
        let at = self.place(slot);
        let mut module = self.traits.clone();
        module.set_span(at);
        let (takes, provider) = (format_ident!("takes_{}", slot.ident, span = at), &self.provider);
        let how = Ident::new("__How", Span::call_site());
        (
            quote_spanned!(at=> impl #module::#takes<#shape, #provider, #how>),
            quote!(#module::#takes),
        )
    }

    fn required_setter(&self, position: usize, slot: &Slot<'_>) -> TokenStream {
        let Self { kyku, name, provider, .. } = self;
        let (Slot { ident, shape, .. }, value) = (slot, self.value(slot));
        let ((argument, takes), doc) = (self.argument(slot, shape), doc(slot));
        let given = quote!(#kyku::__private::field::Given);
        let mut ident = ident.clone();
        ident.set_span(self.place(slot));
        let (states, values): (Vec<_>, Vec<_>) = (self.states.iter().enumerate())
            .map(|(index, state)| match syn::Index::from(index) {
                _ if index == position => (quote!(#given<#value>), quote!(#given(value))),
                index => (quote!(#state), quote!(self.required.#index)),
            })
            .unzip();
        quote! {
            #[doc = #doc]
            pub fn #ident<__How>(
                mut self,
                value: #argument,
            ) -> #name<#provider, #(#states),*> {
                let value = #takes::take(value, &mut self.draft.options.faults);
                #name { draft: self.draft, required: (#(#values,)*), optional: self.optional }
            }
        }
    }

    fn optional_setter(&self, position: usize, slot: &Slot<'_>) -> TokenStream {
        let (kyku, Slot { ident, shape, .. }) = (self.kyku, slot);
        let shape = quote!(#kyku::__private::field::shapes::Maybe<#shape>);
        let ((argument, takes), doc) = (self.argument(slot, &shape), doc(slot));
        let index = syn::Index::from(position);
        quote! {
            #[doc = #doc]
            pub fn #ident<__How>(
                mut self,
                value: #argument,
            ) -> Self {
                self.optional.#index = #takes::take(value, &mut self.draft.options.faults);
                self
            }
        }
    }

    /// The common fields that make sense for this role, less those that the struct has itself.
    fn common_setters(&self) -> TokenStream {
        let Self { kyku, provider, this, .. } = self;
        let common = match self.input.attrs.role {
            Role::Provided => [LIFECYCLE, &[TAGS, IGNORE, REPLACE_ON], NATIVE].concat(),
            Role::Module => [LIFECYCLE, &[TAGS]].concat(),
            Role::Custom => [LIFECYCLE, &[IGNORE, REPLACE_ON]].concat(),
            Role::Finds(_) => LIFECYCLE.iter().copied().filter(|it| it.0 == "depends_on").collect(),
            Role::Nested => Vec::new(),
        };
        let is_own =
            |name: &str| self.input.fields.iter().any(|it| it.ident == name && !it.refused);
        let setters = common.into_iter().filter(|(name, _)| !is_own(name)).map(|(name, doc)| {
            let at = self.input.syntax.ident.span();
            let (name, kyku) = (Ident::new(name, at), kyku.at(at));
            let takes = quote_spanned!(at=> #kyku::__private::field::common::#name);
            let how = Ident::new("__How", Span::call_site());
            let argument = quote_spanned!(at=> impl #takes<#this, #provider, #how>);
            quote! {
                #[doc = #doc]
                pub fn #name<__How>(mut self, value: #argument) -> Self {
                    #takes::store(value, &mut self.draft.options);
                    self
                }
            }
        });
        setters.collect()
    }
}

/// The first paragraph only: a field's examples would otherwise run again as doctests.
fn doc<'a>(slot: &Slot<'a>) -> &'a str {
    match slot.field.map(|field| field.doc.split("\n\n").next().unwrap_or_default()) {
        None => "Its key in state.",
        Some("") => "Sets the field of this name.",
        Some(doc) => doc,
    }
}
