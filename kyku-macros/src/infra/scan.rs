//! Finding declarations among the user's tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{TokenStreamExt, quote};

use super::Block;
use crate::tokens::{error, group, is_punct, is_word, list, starts_with_colon, starts_with_pair};

/// The nested types that need no `resource` in front: those of the crates that come with Kyku.
const NESTED: &[&str] = &["Rule", "Listener", "NodePool", "K8sPort", "K8sRoute", "K8sStorage"];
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
            return is_type.then(|| (path.len() + 1, error(name.span(), &message)));
        };
        let mut expanded = self.declaration(path, braces);
        // Like a block, a declaration needs no `;` before the next statement.
        if matches!(rest.get(1), Some(TokenTree::Ident(next)) if !KEYWORDS.iter().any(|it| next == it && *it != "if"))
        {
            expanded.extend(quote!(;));
        }
        Some((path.len() + 2, expanded))
    }

    /// `Rule { .. }` and its like, as an expression. As a pattern it would end in `..`.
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
        let names_a_type = match before {
            [.., a, b]
                if (is_punct(a, '-') && is_punct(b, '>'))
                    || (is_punct(a, ':') && is_punct(b, ':')) =>
            {
                true
            }
            [.., word] => {
                ["struct", "enum", "impl", "for", "let"].iter().any(|it| is_word(word, it))
            }
            [] => false,
        };
        let fields = list(braces.stream());
        let is_value = match fields.as_slice() {
            [.., a, b] if is_punct(a, '.') && is_punct(b, '.') => false,
            [TokenTree::Ident(_), rest @ ..] => {
                starts_with_colon(rest) || rest.first().is_none_or(|it| is_punct(it, ','))
            }
            other => other.is_empty(),
        };
        (is_value && !names_a_type)
            .then(|| (2, self.declaration(std::slice::from_ref(name), braces)))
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
        let is_macro = matches!(before, [.., TokenTree::Ident(_), bang] if is_punct(bang, '!'));
        if (is_macro && split_at_arrow(&tokens).is_some()) || !mentions_declaration(&tokens) {
            output.append(token.clone());
        } else {
            let mut scanned = Group::new(outer.delimiter(), self.scan(&tokens));
            scanned.set_span(outer.span());
            output.append(scanned);
        }
        output
    }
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
