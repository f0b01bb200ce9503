//! A declaration as calls on its builder.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::braces::{Braces, Place};
use super::parse::{self, Field, Fields};
use super::{Block, scope_name};
use crate::config;
use crate::tokens::{group, is_punct, is_word, list, method_name};

impl Block<'_> {
    pub(super) fn declaration(&self, path: &[TokenTree], braces: &Group) -> TokenStream {
        // Spanned on the type's name, so that `#[track_caller]` gives that line.
        let span = path.last().map_or_else(|| braces.span(), TokenTree::span);
        let (resource, scope) = (quote!(#(#path)*), scope_name(span));
        let mut parsed = Fields::parse(braces);
        let (mut setters, mut seen) = (TokenStream::new(), BTreeSet::new());
        let inner = Braces::new(span);
        for Field { key, value } in std::mem::take(&mut parsed.fields) {
            let Some(setter) = setter_name(&key) else {
                parsed.report(&key, "a field's name is written bare, with no quotes");
                continue;
            };
            if !seen.insert(setter.to_string()) {
                parsed.report(&key, &format!("the field `{setter}` is given twice"));
                continue;
            }
            let value = self.field_value(&setter, &value, &resource, &inner.place_of(&setter));
            setters.extend(quote_spanned!(setter.span()=> .#setter(#value)));
        }
        let (kyku, errors) = (self.kyku.at(span), parsed.errors);
        // No code of the user's sees this name. With hygiene, errors would point at the whole block.
        let builder = Ident::new("__builder", span);
        let own = Span::mixed_site().located_at(span);
        let start = quote_spanned!(span=> #resource::builder(#scope));
        let (before, calls) = match inner.preamble(&builder, &self.kyku.at(own)) {
            Some(preamble) => {
                (quote_spanned!(own=> let #builder = #start; #preamble), quote!(#builder #setters))
            }
            None => (TokenStream::new(), quote!(#start #setters)),
        };
        // The builder is bound first, so that an error about it as a whole points at the type alone.
        let argument = quote_spanned!(span=> #kyku::__private::Finish::finish(#builder));
        let block = quote_spanned!(own=> { #errors #before let #builder = #calls; #argument });
        quote_spanned!(own=> ::core::convert::identity(#block))
    }

    fn field_value(
        &self,
        key: &Ident,
        value: &[TokenTree],
        resource: &TokenStream,
        place: &Place<'_>,
    ) -> TokenStream {
        let target = match key.to_string().as_str() {
            "custom_config" => config::Target::Main,
            "part_config" => config::Target::Parts,
            _ => return self.value(value, Some(place)),
        };
        if !matches!(value, [braces] if group(braces, Delimiter::Brace).is_some()) {
            return self.value(value, Some(place));
        }
        let (field, scope) = (
            config::Field { target, key: key.span(), value: self.scan(value) },
            scope_name(key.span()),
        );
        config::expand(field, resource, &quote!(#scope), &self.kyku.at(key.span()))
    }

    /// A value, with the literal forms that adapt to their field. Outside a declaration it has no place.
    pub(super) fn value(&self, tokens: &[TokenTree], place: Option<&Place<'_>>) -> TokenStream {
        let written = match tokens {
            [TokenTree::Literal(literal)] => self.text(literal),
            [none] if is_word(none, "None") => Some(self.helper(none.span(), "Absent")),
            [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::None => {
                Some(self.value(&list(inner.stream()), place))
            }
            [TokenTree::Group(braces)] if braces.delimiter() == Delimiter::Brace => {
                self.map(braces, place)
            }
            [only] => {
                self.list(only, place).or_else(|| Some(self.scan(&parse::parenthesized(only)?)))
            }
            [borrow, brackets] if is_punct(borrow, '&') => self.list(brackets, place),
            [name, bang, brackets] if is_word(name, "vec") && is_punct(bang, '!') => {
                self.list(brackets, place)
            }
            _ => None,
        };
        written.unwrap_or_else(|| self.scan(tokens))
    }

    fn text(&self, literal: &Literal) -> Option<TokenStream> {
        let spelling = spelling(literal)?;
        let helper = self.helper(literal.span(), "Literal");
        Some(quote_spanned!(literal.span()=> #helper::<#spelling>(#literal)))
    }

    fn list(&self, token: &TokenTree, place: Option<&Place<'_>>) -> Option<TokenStream> {
        let entries = parse::entries(group(token, Delimiter::Bracket)?)?;
        let place = place.map(Place::item);
        let entries = entries.iter().map(|entry| self.value(entry, place.as_ref()));
        let helper = self.helper(token.span(), "ListOf");
        Some(quote_spanned!(token.span()=> #helper::empty() #(.with(#entries))*))
    }

    fn map(&self, braces: &Group, place: Option<&Place<'_>>) -> Option<TokenStream> {
        let Fields { fields, errors } = parse::is_map(braces).then(|| Fields::parse(braces))?;
        let keyed = place.and_then(|place| self.keyed(braces, &fields, place));
        let map = keyed.unwrap_or_else(|| self.entries(braces, &fields, place));
        Some(if errors.is_empty() { map } else { quote!({ #errors #map }) })
    }

    fn entries(&self, braces: &Group, fields: &[Field], place: Option<&Place<'_>>) -> TokenStream {
        // Every key of a map leads to the same shape.
        let place = place.map(|place| place.under(""));
        let entries = fields.iter().map(|Field { key, value }| {
            let name = match key {
                TokenTree::Ident(word) => {
                    let word = word.unraw().to_string();
                    quote_spanned!(key.span()=> #word)
                }
                TokenTree::Group(computed) => computed.stream(),
                other => quote!(#other),
            };
            let value = self.value(value, place.as_ref());
            quote_spanned!(key.span()=> .with(#name, #value))
        });
        let helper = self.helper(braces.span(), "MapOf");
        quote_spanned!(braces.span()=> #helper::empty() #(#entries)*)
    }

    fn helper(&self, span: Span, name: &str) -> TokenStream {
        let (kyku, name) = (self.kyku.at(span), Ident::new(name, span));
        quote_spanned!(span=> #kyku::__private::field::#name)
    }
}

pub(super) fn setter_name(key: &TokenTree) -> Option<Ident> {
    match key {
        TokenTree::Ident(word) => Some(match word.unraw().to_string().as_str() {
            "customConfig" => Ident::new("custom_config", word.span()),
            "partConfig" => Ident::new("part_config", word.span()),
            _ => method_name(word),
        }),
        _ => None,
    }
}

/// A string literal's FNV-1a hash, as `kyku::choice!` computes it for each word.
pub(super) fn spelling(literal: &Literal) -> Option<Literal> {
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else {
        return None;
    };
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let mut spelling = Literal::u32_unsuffixed(text.value().bytes().fold(0x811c_9dc5, mix));
    spelling.set_span(literal.span());
    Some(spelling)
}
