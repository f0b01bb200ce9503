//! `Rule { .. }` with no `resource` in front: a nested value, or the user's own struct of that name.
//!
//! Only rustc knows which, so the expansion serves both. `kyku::field::nested` is its other half.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::expand::{setter_name, spelling};
use super::parse::{self, Field, Fields};
use super::{Block, scope_name};
use crate::tokens::{group, is_punct, is_word, list};

impl Block<'_> {
    pub(super) fn nested(&self, name: &TokenTree, braces: &Group) -> TokenStream {
        let Some(fields) = as_struct_literal(braces) else {
            return self.declaration(std::slice::from_ref(name), braces);
        };
        let own = Span::mixed_site().located_at(name.span());
        let (kyku, scope) = (self.kyku.at(own), scope_name(name.span()));
        let helpers = quote_spanned!(own=> #kyku::__private::field::nested);
        let keys: Vec<_> = fields.iter().map(|(key, _)| key).collect();
        let types: Vec<_> = (0..keys.len()).map(|index| format_ident!("T{index}")).collect();
        let inferred = keys.iter().map(|_| quote!(_));
        let units: Vec<_> = keys.iter().map(|_| quote!(())).collect();

        // Each value travels in a local at its own place, so that an error about it points there.
        let locals: Vec<_> = (fields.iter().enumerate())
            .map(|(index, (key, value))| {
                let span = value.first().map_or(key.span(), TokenTree::span);
                Ident::new(&format!("__value{index}"), span)
            })
            .collect();
        let setters = keys.iter().zip(&locals);
        let setters = setters.map(|(key, local)| quote_spanned!(key.span()=> .#key(#local)));
        let values = fields.iter().map(|(key, value)| match value.as_slice() {
            [TokenTree::Ident(word)] if word == key => quote!(#word),
            value => {
                let value = self.either_value(value);
                quote!(#key: #value)
            }
        });
        let written = quote_spanned!(name.span()=>
            #helpers::Written::<__Reading, #name, __Fields<#(#inferred),*>, __Blank> { #(#values),* }
        );
        let set = quote_spanned!(name.span()=>
            |__Fields { #(#keys: #locals),* }| {
                #name::__kyku_builder(#scope, __Blank { #(#keys: ()),* }) #(#setters)*
            }
        );
        // All of it lies on the name, so that `#[track_caller]` gives that line.
        let kyku = self.kyku.at(name.span());
        let finished = quote_spanned!(name.span()=>
            #kyku::__private::field::nested::End::<{ #name::__KYKU_IS_NESTED }, _>::end(__Reading::set(#written, #set))
        );
        // Not a bare block, which would end a statement before a `.method()`.
        quote_spanned!(own=> ::core::convert::identity({
            #[allow(unused_imports)]
            use #helpers::NotNested as _;
            type __Reading = #helpers::Reading<{ #name::__KYKU_IS_NESTED }>;
            struct __Fields<#(#types),*> { #(#keys: #types),* }
            type __Blank = __Fields<#(#units),*>;
            #[allow(dead_code, clippy::wrong_self_convention)]
            impl __Blank {
                #(fn #keys(self, (): ()) -> Self { self })*
            }
            #finished
        }))
    }

    /// A value whose literal forms adapt to a nested type's field, and else mean what Rust says.
    fn either_value(&self, tokens: &[TokenTree]) -> TokenStream {
        let written = match tokens {
            [TokenTree::Literal(text)] => spelling(text)
                .map(|spelling| quote_spanned!(text.span()=> __Reading::text::<#spelling>(#text))),
            [none] if is_word(none, "None") => {
                Some(quote_spanned!(none.span()=> __Reading::none()))
            }
            [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::None => {
                Some(self.either_value(&list(inner.stream())))
            }
            [only] => (self.either_list(&[], only))
                .or_else(|| Some(self.scan(&parse::parenthesized(only)?))),
            // Left whole, so that it still lives for ever.
            [borrow, brackets] if is_punct(borrow, '&') && has_only_literals(brackets) => {
                Some(quote_spanned!(brackets.span()=> __Reading::constants(#borrow #brackets)))
            }
            [borrow, brackets] if is_punct(borrow, '&') => self.either_list(&[borrow], brackets),
            [name, bang, brackets] if is_word(name, "vec") && is_punct(bang, '!') => {
                self.either_list(&[name, bang], brackets)
            }
            _ => None,
        };
        written.unwrap_or_else(|| self.scan(tokens))
    }

    fn either_list(&self, before: &[&TokenTree], brackets: &TokenTree) -> Option<TokenStream> {
        let entries = parse::entries(group(brackets, Delimiter::Bracket)?)?;
        let entries = entries.iter().map(|entry| self.either_value(entry));
        Some(quote_spanned!(brackets.span()=>
            __Reading::list(#(#before)* [#(__Reading::entry(#entries)),*])
        ))
    }
}

/// The fields, if Rust itself could read them. Otherwise they can only be meant for a builder,
/// which also reports what is wrong with them.
fn as_struct_literal(braces: &Group) -> Option<Vec<(Ident, Vec<TokenTree>)>> {
    let Fields { fields, errors } = Fields::parse(braces);
    if !errors.is_empty() {
        return None;
    }
    let (mut named, mut seen) = (Vec::new(), BTreeSet::new());
    for Field { key, value } in fields {
        let key = setter_name(&key)?;
        if !seen.insert(key.to_string()) || has_map(&value) {
            return None;
        }
        named.push((key, value));
    }
    Some(named)
}

/// Whether a value is `{ key: value }`, or a list with one in it.
fn has_map(value: &[TokenTree]) -> bool {
    match value {
        [TokenTree::Group(braces)] if braces.delimiter() == Delimiter::Brace => {
            parse::is_map(braces)
        }
        [.., TokenTree::Group(inner)] if inner.delimiter() != Delimiter::Brace => {
            parse::entries(inner).is_some_and(|entries| entries.iter().any(|it| has_map(it)))
        }
        _ => false,
    }
}

fn has_only_literals(brackets: &TokenTree) -> bool {
    let entries = group(brackets, Delimiter::Bracket).and_then(parse::entries).unwrap_or_default();
    !entries.is_empty() && entries.iter().all(|it| matches!(it.as_slice(), [TokenTree::Literal(_)]))
}
