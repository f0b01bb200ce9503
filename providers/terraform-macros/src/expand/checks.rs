//! The traits whose messages rustc prints. Each message needs a trait of its own.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::describe::in_words;
use crate::ast::{Field, View};

/// The traits of one module. Fields that get the same message share one.
#[derive(Default)]
pub(super) struct Checks {
    by_meaning: BTreeMap<String, Ident>,
    taken: BTreeSet<String>,
    pub definitions: TokenStream,
}

impl Checks {
    /// What the values of an argument implement.
    pub fn takes(&mut self, field: &Field) -> Ident {
        let view = field.form.view();
        let message = format!("`{}` takes {}", field.ident.unraw(), in_words(&view));
        let shape = shape(&view);
        let (ident, is_new) = self.name("takes", &field.ident, format!("{message} {shape}"));
        if is_new {
            let message = escape(&message);
            self.definitions.extend(quote_spanned! {ident.span()=>
                #[doc(hidden)]
                #[diagnostic::on_unimplemented(message = #message, label = "not this")]
                pub trait #ident: __k::Fits<#shape> {}
                #[diagnostic::do_not_recommend]
                impl<__V: __k::Fits<#shape>> #ident for __V {}
            });
        }
        ident
    }

    /// What the state of a required argument implements once it is set.
    pub fn needs(&mut self, block: &Ident, field: &Ident) -> Ident {
        let name = field.unraw();
        let message = format!("`{block}` needs the field `{name}`");
        self.marker("needs", field, &message, &format!("missing `{name}`"))
    }

    /// What no value implements.
    pub fn computed(&mut self, field: &Ident) -> Ident {
        let message = format!(
            "`{}` is computed by the provider: it is an output, and cannot be set",
            field.unraw()
        );
        self.marker("computed", field, &message, "remove this")
    }

    /// A trait of `Given` alone. With no implementation at all, rustc would advise adding one.
    fn marker(&mut self, prefix: &str, field: &Ident, message: &str, label: &str) -> Ident {
        let (ident, is_new) = self.name(prefix, field, message.to_owned());
        if is_new {
            self.definitions.extend(quote_spanned! {ident.span()=>
                #[doc(hidden)]
                #[diagnostic::on_unimplemented(message = #message, label = #label)]
                pub trait #ident {}
                #[diagnostic::do_not_recommend]
                impl #ident for __k::Given {}
            });
        }
        ident
    }

    /// The trait that has this meaning, and whether it is yet to be defined.
    fn name(&mut self, prefix: &str, field: &Ident, meaning: String) -> (Ident, bool) {
        if let Some(known) = self.by_meaning.get(&meaning) {
            return (format_ident!("{known}", span = field.span()), false);
        }
        let stem = format!("{prefix}_{}", field.unraw());
        let (mut name, mut count) = (stem.clone(), 1);
        while !self.taken.insert(name.clone()) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        let ident = Ident::new(&name, field.span());
        self.by_meaning.insert(meaning, ident.clone());
        (ident, true)
    }
}

/// The type that stands for what a field takes, as the module of builders names it.
pub(super) fn shape(view: &View<'_>) -> TokenStream {
    let (wrapper, inner) = match view {
        View::Text => return quote!(__k::shapes::TextValue),
        View::Number => return quote!(__k::shapes::NumberValue),
        View::Bool => return quote!(__k::shapes::BoolValue),
        View::Any => return quote!(__k::shapes::AnyValue),
        View::Block(block) => return quote!(super::#block),
        View::List(item) => (quote!(ListOfValues), shape(item)),
        View::Map(entry) => (quote!(MapOfValues), shape(entry)),
    };
    quote!(__k::shapes::#wrapper<#inner>)
}

/// `on_unimplemented` reads its message as a format string.
fn escape(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
