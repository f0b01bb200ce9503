//! Code that can declare nothing, and so passes through whole: patterns and items.

use proc_macro2::{Delimiter, Spacing, TokenTree};

use crate::tokens::{group, is_punct, is_word, list, starts_with_colon, starts_with_pair};

/// How many of `tokens` are such code, if they start with some.
pub(super) fn length(before: &[TokenTree], tokens: &[TokenTree]) -> Option<usize> {
    pattern(tokens).or_else(|| parameters(before, tokens)).or_else(|| item(tokens))
}

/// `Name { .. }`, `(..)` or `[..]` as a pattern, which is known by what follows it.
fn pattern(tokens: &[TokenTree]) -> Option<usize> {
    let (length, after) = match tokens {
        [TokenTree::Ident(name), braces, after @ ..]
            if name.to_string().starts_with(char::is_uppercase)
                && group(braces, Delimiter::Brace).is_some() =>
        {
            (2, after)
        }
        [TokenTree::Group(inner), after @ ..]
            if matches!(inner.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket) =>
        {
            (1, after)
        }
        _ => return None,
    };
    let is_pattern = match after.first()? {
        word if is_word(word, "in") => true,
        // A guard or another alternative, if an arm's `=>` comes next.
        next if is_word(next, "if") || is_punct(next, '|') => {
            leads_to_arrow(after) || (is_punct(next, '|') && length == 2)
        }
        equals if is_punct(equals, '=') => !starts_with_pair(after, ['=', '=']),
        _ => starts_with_colon(after),
    };
    // A call at the end of a guard is followed by `=>` too.
    (is_pattern && !has_declaration(tokens.get(..length)?)).then_some(length)
}

fn has_declaration(tokens: &[TokenTree]) -> bool {
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Group(inner) => has_declaration(&list(inner.stream())),
        word => {
            is_word(word, "resource") && matches!(tokens.get(index + 1), Some(TokenTree::Ident(_)))
        }
    })
}

fn leads_to_arrow(tokens: &[TokenTree]) -> bool {
    let clause = tokens.iter().take_while(|it| !is_punct(it, ',') && !is_punct(it, ';')).count();
    (0..clause).any(|at| tokens.get(at..).is_some_and(|rest| starts_with_pair(rest, ['=', '>'])))
}

/// A closure's `|parameters|`.
fn parameters(before: &[TokenTree], tokens: &[TokenTree]) -> Option<usize> {
    let (_, rest) = tokens.split_first().filter(|(bar, _)| is_punct(bar, '|'))?;
    // After an operand, or as the second half of `||`, a `|` is an operator.
    let opens = match before.last() {
        None => true,
        Some(TokenTree::Punct(mark)) => match mark.as_char() {
            '?' => false,
            '|' => mark.spacing() == Spacing::Alone,
            _ => true,
        },
        Some(word) => ["async", "move", "return"].iter().any(|it| is_word(word, it)),
    };
    // A match arm may start with `|` too, and has its `=>` before any second one.
    let end = rest.iter().position(|it| is_punct(it, '|') || is_punct(it, '='))?;
    (opens && is_punct(rest.get(end)?, '|')).then_some(end + 2)
}

/// An item cannot see the block's scope, which is a local variable.
fn item(tokens: &[TokenTree]) -> Option<usize> {
    let [TokenTree::Ident(keyword), next, rest @ ..] = tokens else { return None };
    let has_name = matches!(next, TokenTree::Ident(_));
    let may_end_in_braces = match keyword.to_string().as_str() {
        "enum" | "fn" | "mod" | "struct" | "trait" if has_name => true,
        "impl" => true,
        "const" | "static" if has_name && starts_with_colon(rest) => false,
        _ => return None,
    };
    let is_last = |token: &TokenTree| {
        is_punct(token, ';') || (may_end_in_braces && group(token, Delimiter::Brace).is_some())
    };
    tokens.iter().position(is_last).map(|last| last + 1)
}
