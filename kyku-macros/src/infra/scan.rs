//! Finding declarations among the user's tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{TokenStreamExt, quote};

use super::{Block, inert, scope_name};
use crate::tokens::{
    error, expression_length, group, is_punct, is_word, list, starts_with_colon, starts_with_pair,
};

/// The nested types that need no `resource` in front: those of the crates that come with Kyku.
const NESTED: &[&str] =
    &["Rule", "Listener", "NodePool", "Cors", "Statement", "K8sPort", "K8sRoute", "K8sStorage"];
/// The words that can follow a variable named `resource` in ordinary Rust.
const KEYWORDS: &[&str] = &["as", "else", "if", "in", "where"];

/// The tokens before and after the `=>` that opens a block.
pub(super) fn split_at_arrow(tokens: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let head = tokens.iter().take_while(|it| !is_punct(it, ';') && !is_punct(it, ',')).count();
    let mut splits = (0..head).filter_map(|index| tokens.split_at_checked(index));
    let (scope, rest) = splits.find(|(_, rest)| starts_with_pair(rest, ['=', '>']))?;
    Some((scope, rest.get(2..)?))
}

impl Block<'_> {
    /// The same code, with each declaration expanded.
    pub(super) fn scan(&self, tokens: &[TokenTree]) -> TokenStream {
        let mut output = TokenStream::new();
        let mut index = 0;
        while let Some((before, rest @ [token, ..])) = tokens.split_at_checked(index) {
            let (length, expanded) = self
                .declaration_at(rest)
                .or_else(|| inert_at(before, rest))
                .or_else(|| self.nested_at(before, rest))
                .unwrap_or_else(|| (1, self.inside(before, token)));
            output.extend(expanded);
            index += length;
        }
        output
    }

    /// `resource Type { .. }`, if `tokens` start with it: its length and its expansion.
    fn declaration_at(&self, tokens: &[TokenTree]) -> Option<(usize, TokenStream)> {
        let (_, rest) = tokens.split_first().filter(|(word, _)| is_word(word, "resource"))?;
        let (path, rest) = rest.split_at_checked(path_length(rest))?;
        let name = path.last()?;
        let Some(braces) = rest.first().and_then(|it| group(it, Delimiter::Brace)) else {
            let message = format!("expected its fields: `resource {name} {{ id: \"..\", .. }}`");
            let is_type = name.to_string().starts_with(char::is_uppercase);
            // The type is mentioned so that an editor can complete it.
            let (scope, error) = (scope_name(name.span()), error(name.span(), &message));
            let expanded = quote!({ let _ = #(#path)*::builder(#scope); #error });
            return is_type.then_some((path.len() + 1, expanded));
        };
        let mut expanded = self.declaration(path, braces);
        // Like a block, a declaration needs no `;` before the next statement.
        if matches!(rest.get(1), Some(TokenTree::Ident(next)) if !KEYWORDS.iter().any(|it| next == it && *it != "if"))
        {
            expanded.extend(quote!(;));
        }
        Some((path.len() + 2, expanded))
    }

    /// `Rule { .. }` and its like, as an expression.
    fn nested_at(
        &self,
        before: &[TokenTree],
        tokens: &[TokenTree],
    ) -> Option<(usize, TokenStream)> {
        let (name, braces) = match tokens {
            [name, braces, ..] if NESTED.iter().any(|it| is_word(name, it)) => {
                (name, group(braces, Delimiter::Brace)?)
            }
            _ => return None,
        };
        // A closure's return type, or a path, which is how to name a struct with no rewriting.
        let is_left_alone = before.last_chunk::<2>().is_some_and(|pair| {
            starts_with_pair(pair, ['-', '>']) || starts_with_pair(pair, [':', ':'])
        });
        let fields = list(braces.stream());
        let is_value = match fields.as_slice() {
            [TokenTree::Ident(_), rest @ ..] => {
                starts_with_colon(rest) || rest.first().is_none_or(|it| is_punct(it, ','))
            }
            other => other.is_empty(),
        };
        // No builder takes `..base`.
        let has_base = fields.windows(3).any(|it| {
            matches!(it, [comma, rest @ ..] if is_punct(comma, ',') && starts_with_pair(rest, ['.', '.']))
        });
        (is_value && !has_base && !is_left_alone).then(|| (2, self.nested(name, braces)))
    }

    /// Scans inside a group, unless it is an inner block. That is known by its opening
    /// `scope =>`, as the macro can be imported under any name.
    fn inside(&self, before: &[TokenTree], token: &TokenTree) -> TokenStream {
        let mut output = TokenStream::new();
        let TokenTree::Group(outer) = token else {
            output.append(token.clone());
            return output;
        };
        let tokens = list(outer.stream());
        let called = match before {
            [.., TokenTree::Ident(name), bang] if is_punct(bang, '!') => Some(name.to_string()),
            _ => None,
        };
        if (called.is_some() && split_at_arrow(&tokens).is_some()) || !mentions_declaration(&tokens)
        {
            output.append(token.clone());
            return output;
        }
        // In `matches!` and its like, what follows the first argument is a pattern.
        let takes_pattern = called.is_some_and(|name| name.ends_with("matches"));
        let length = if takes_pattern { expression_length(&tokens) } else { tokens.len() };
        let (code, pattern) = tokens.split_at_checked(length).unwrap_or_default();
        let code = self.scan(code);
        let mut scanned = Group::new(outer.delimiter(), quote!(#code #(#pattern)*));
        scanned.set_span(outer.span());
        output.append(scanned);
        output
    }
}

fn inert_at(before: &[TokenTree], tokens: &[TokenTree]) -> Option<(usize, TokenStream)> {
    let length = inert::length(before, tokens)?;
    Some((length, tokens.iter().take(length).cloned().collect()))
}

/// A group that is rebuilt loses the exact places of its delimiters, so most are passed on whole.
fn mentions_declaration(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(inner) => mentions_declaration(&list(inner.stream())),
        TokenTree::Ident(word) => word == "resource" || NESTED.iter().any(|it| word == it),
        _ => false,
    })
}

/// How many of `tokens` are a path such as `a::B`, or a type that another macro passed in.
fn path_length(tokens: &[TokenTree]) -> usize {
    match tokens {
        [TokenTree::Ident(word), ..] if KEYWORDS.iter().any(|it| word == it) => 0,
        [TokenTree::Ident(_), rest @ ..] if starts_with_pair(rest, [':', ':']) => {
            3 + path_length(rest.get(2..).unwrap_or_default())
        }
        [TokenTree::Ident(_), ..] => 1,
        [first, ..] => usize::from(group(first, Delimiter::None).is_some()),
        [] => 0,
    }
}
