//! Small questions about tokens, which the macros ask in place of parsing the user's code.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;

/// The `kyku` crate, under the name that the user's manifest gives it.
pub(crate) struct Kyku(String);

impl Kyku {
    pub fn find() -> Self {
        match crate_name("kyku") {
            Ok(FoundCrate::Name(name)) => Self(name),
            // The crate calls itself `kyku` too, so one path serves it, its tests and its doctests.
            Ok(FoundCrate::Itself) | Err(_) => Self("kyku".to_owned()),
        }
    }

    /// Its path, placed so that errors in a call through it point at `span`.
    pub fn at(&self, span: Span) -> TokenStream {
        let name = Ident::new(&self.0, span);
        quote_spanned!(span=> ::#name)
    }
}

impl ToTokens for Kyku {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.at(Span::call_site()));
    }
}

pub(crate) fn list(tokens: TokenStream) -> Vec<TokenTree> {
    tokens.into_iter().collect()
}

pub(crate) fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `tokens` start with the operator of these two marks, such as `::` or `=>`.
pub(crate) fn starts_with_pair(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(tokens, [TokenTree::Punct(a), b, ..]
        if a.as_char() == first && a.spacing() == Spacing::Joint && is_punct(b, second))
}

/// Whether `tokens` start with a `:` that is not part of `::`.
pub(crate) fn starts_with_colon(tokens: &[TokenTree]) -> bool {
    tokens.first().is_some_and(|it| is_punct(it, ':')) && !starts_with_pair(tokens, [':', ':'])
}

pub(crate) fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// An error that can stand where an expression does, and causes no further ones there.
pub(crate) fn error(span: Span, message: &str) -> TokenStream {
    quote_spanned!(span=> ::core::compile_error!(#message))
}

/// How many of `tokens` make up one expression: up to a comma, or to a `name:` that shows that a
/// comma was left out. Commas in `::<A, B>` and in `|a, b|` do not count.
pub(crate) fn expression_length(tokens: &[TokenTree]) -> usize {
    let (mut angles, mut in_parameters) = (0_usize, false);
    let mut previous: Option<&TokenTree> = None;
    for (index, token) in tokens.iter().enumerate() {
        let after = |mark| previous.is_some_and(|it| is_punct(it, mark));
        let rest = tokens.get(index + 1..).unwrap_or_default();
        if is_punct(token, '|') {
            in_parameters = previous.is_none_or(|it| is_word(it, "move"));
        } else if is_punct(token, '<') && (angles > 0 || previous.is_none() || after(':')) {
            angles += 1;
        } else if is_punct(token, '>') && !after('-') {
            angles = angles.saturating_sub(1);
        } else if angles == 0 && !in_parameters {
            let is_key = matches!(token, TokenTree::Ident(_)) && !after('\'');
            if is_punct(token, ',') || (is_key && starts_with_colon(rest)) {
                return index;
            }
        }
        previous = Some(token);
    }
    tokens.len()
}

/// The method or field that a key names.
pub(crate) fn method_name(key: &Ident) -> Ident {
    match key.unraw().to_string().as_str() {
        "$crate" => key.clone(),
        // These cannot be raw.
        name @ ("_" | "self" | "Self" | "super" | "crate") => {
            Ident::new(&format!("{name}_"), key.span())
        }
        // So that `type: ..` reaches a field declared as `r#type`.
        name if name == "gen" || syn::parse_str::<Ident>(name).is_err() => {
            Ident::new_raw(name, key.span())
        }
        _ => key.clone(),
    }
}
