//! Splitting braces into fields and brackets into entries. Values stay as tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::tokens::{error, expression_length, group, is_punct, list, starts_with_colon};

/// `key: value`, or `key` alone.
pub(super) struct Field {
    pub key: TokenTree,
    pub value: Vec<TokenTree>,
}

/// The fields that could be made out, and statements that report the rest.
#[derive(Default)]
pub(super) struct Fields {
    pub fields: Vec<Field>,
    pub errors: TokenStream,
}

impl Fields {
    pub fn parse(braces: &Group) -> Self {
        let tokens = list(braces.stream());
        let (mut parsed, mut rest) = (Self::default(), tokens.as_slice());
        while let [key, tail @ ..] = rest {
            rest = match parsed.field(key, tail) {
                [comma, next @ ..] if is_punct(comma, ',') => next,
                next @ [token, ..] => {
                    parsed.report(token, &format!("expected `,` before `{token}`"));
                    next
                }
                [] => &[],
            };
        }
        parsed
    }

    /// Reads one field, and returns what follows it.
    fn field<'a>(&mut self, key: &TokenTree, tail: &'a [TokenTree]) -> &'a [TokenTree] {
        let has_value = tail.first().is_some_and(|it| is_punct(it, ':') || is_punct(it, '='));
        let after = tail.get(usize::from(has_value)..).unwrap_or_default();
        let (value, rest) = after.split_at_checked(expression_length(after)).unwrap_or_default();
        if matches!(key, TokenTree::Punct(_)) {
            self.report(key, "expected a field: `name: value`");
            return rest;
        }
        let expected = format!("expected `{key}: value`");
        let value = match (has_value, value) {
            (false, []) if matches!(key, TokenTree::Ident(_)) => vec![key.clone()],
            (_, []) => list(error(key.span(), &expected)),
            (_, value) => {
                if !starts_with_colon(tail) {
                    self.report(tail.first().unwrap_or(key), &expected);
                }
                value.to_vec()
            }
        };
        self.fields.push(Field { key: key.clone(), value });
        rest
    }

    pub fn report(&mut self, at: &TokenTree, message: &str) {
        let error = error(at.span(), message);
        self.errors.extend(quote!(#error;));
    }
}

/// Whether braces hold `key: value` entries, not a block of code.
pub(super) fn is_map(braces: &Group) -> bool {
    match list(braces.stream()).as_slice() {
        [] => true,
        [TokenTree::Ident(_), comma, ..] if is_punct(comma, ',') => true,
        [_, rest @ ..] => starts_with_colon(rest),
    }
}

/// The entries between commas. `None` if these are not just entries, as in `[0; 4]`.
pub(super) fn entries(outer: &Group) -> Option<Vec<Vec<TokenTree>>> {
    let tokens = list(outer.stream());
    let (mut entries, mut rest) = (Vec::new(), tokens.as_slice());
    while !rest.is_empty() {
        let (entry, tail) = rest.split_at_checked(expression_length(rest))?;
        if entry.is_empty() || entry.iter().any(|it| is_punct(it, ';')) {
            return None;
        }
        entries.push(entry.to_vec());
        rest = match tail {
            [comma, next @ ..] if is_punct(comma, ',') => next,
            other => other,
        };
    }
    Some(entries)
}

/// What is inside parentheses that hold one expression, and are not a tuple.
pub(super) fn parenthesized(token: &TokenTree) -> Option<Vec<TokenTree>> {
    let inner = list(group(token, Delimiter::Parenthesis)?.stream());
    (!inner.is_empty() && expression_length(&inner) == inner.len()).then_some(inner)
}
