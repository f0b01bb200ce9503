//! `{ key: value }` with bare keys: a block, or a map. `kyku::field::blocks` is its other half.
//!
//! Either way the keys become method calls. A block has its own methods, and for maps the
//! declaration gets a local type that has them all.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::Block;
use super::expand::spelling;
use super::parse::Field;
use crate::tokens::method_name;

/// What the braces of one declaration need of it.
pub(super) struct Braces {
    /// The span of the declaration's type, whose hygiene its locals have.
    span: Span,
    /// The methods that they call, or `None` if it has no such braces.
    methods: RefCell<Option<BTreeSet<String>>>,
}

/// Where a value sits in its declaration.
#[derive(Clone)]
pub(super) struct Place<'a> {
    braces: &'a Braces,
    /// The keys that lead to it. `None` is an item of a list.
    steps: Vec<Option<String>>,
}

impl Braces {
    pub fn new(span: Span) -> Self {
        Self { span, methods: RefCell::default() }
    }

    pub fn place_of(&self, key: &Ident) -> Place<'_> {
        Place { braces: self, steps: vec![Some(key.unraw().to_string())] }
    }

    fn local(&self, at: Span) -> Ident {
        Ident::new("__place", self.span.located_at(at))
    }

    /// What must come before the calls on `builder`, if any braces were expanded.
    pub fn preamble(&self, builder: &Ident, kyku: &TokenStream) -> Option<TokenStream> {
        let methods = self.methods.take()?;
        let methods = methods.iter().map(|name| method_name(&Ident::new(name, Span::mixed_site())));
        let (place, field) = (self.local(self.span), quote!(#kyku::__private::field));
        Some(quote! {
            struct __Map<S, T, P>(#field::blocks::Entries<S, T, P>);
            impl<S, T, P> __Map<S, T, P> {
                #(fn #methods<How>(self, __entry: impl #field::Entry<S, T, P, How>) -> Self {
                    Self(self.0.with(__entry))
                })*
                fn __kyku_finish(self) -> #field::MapOf<S, T, P> {
                    self.0.finish()
                }
            }
            let #place = #field::blocks::place_of(&#builder);
        })
    }
}

impl Place<'_> {
    pub fn under(&self, key: &str) -> Self {
        self.then(Some(key.to_owned()))
    }

    pub fn item(&self) -> Self {
        self.then(None)
    }

    fn then(&self, step: Option<String>) -> Self {
        let mut inner = self.clone();
        inner.steps.push(step);
        inner
    }
}

impl Block<'_> {
    /// The calls for these braces, unless a key is quoted or computed, as only a map's can be.
    pub(super) fn keyed(
        &self,
        braces: &Group,
        fields: &[Field],
        place: &Place<'_>,
    ) -> Option<TokenStream> {
        let keys: Vec<_> = fields.iter().map(|field| bare(&field.key)).collect::<Option<_>>()?;
        let methods: Vec<_> = keys.iter().copied().map(method_name).collect();
        let names = methods.iter().map(|method| method.unraw().to_string());
        place.braces.methods.borrow_mut().get_or_insert_default().extend(names);

        let calls = fields.iter().zip(&methods).map(|(field, method)| {
            let value = self.value(&field.value, Some(&place.under(&method.unraw().to_string())));
            quote_spanned!(method.span()=> .#method(#value))
        });
        let (span, texts) = (braces.span(), keys.iter().map(|key| key.unraw().to_string()));
        let steps = place.steps.iter().map(|key| {
            match key.as_ref().and_then(|key| spelling(&Literal::string(key))) {
                Some(key) => quote_spanned!(span=> .step::<#key>().place()),
                None => quote_spanned!(span=> .item().place()),
            }
        });
        let local = place.braces.local(span);
        // A missing key is reported at the opening brace.
        let finish = Ident::new("__kyku_finish", braces.span_open());
        Some(quote_spanned!(span=>
            #local #(#steps)* .open(&[#(#texts),*], __Map) #(#calls)* .#finish()
        ))
    }
}

fn bare(key: &TokenTree) -> Option<&Ident> {
    match key {
        TokenTree::Ident(word) if word != "$crate" => Some(word),
        _ => None,
    }
}
