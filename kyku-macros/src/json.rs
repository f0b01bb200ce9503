//! `json!`: JSON text from values that may be known only later.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, LitStr, Result, Token, UnOp};

use crate::tokens::{Kyku, is_punct, is_word};

/// How deep objects and lists may nest, as in any other value.
const MAX_DEPTH: usize = 64;
const USAGE: &str = "expected one JSON value: `json!({ \"key\": value })`";

enum Node {
    Null,
    Leaf(Expr),
    List(Vec<Node>),
    Object(Vec<(Expr, Node)>),
}

pub(crate) fn expand(input: TokenStream, kyku: &Kyku) -> TokenStream {
    match document.parse2(input) {
        Ok(document) => {
            let document = built(&document, kyku);
            quote!(#document.text())
        }
        Err(error) => error.into_compile_error(),
    }
}

fn document(input: ParseStream<'_>) -> Result<Node> {
    if input.is_empty() {
        return Err(input.error(USAGE));
    }
    let document = node(input, 0)?;
    input.parse::<Option<Token![,]>>()?;
    if input.is_empty() { Ok(document) } else { Err(input.error(USAGE)) }
}

fn node(input: ParseStream<'_>, depth: usize) -> Result<Node> {
    let ahead = input.fork();
    let node = match ahead.parse::<TokenTree>()? {
        TokenTree::Group(braces) if braces.delimiter() == Delimiter::Brace => {
            object(&braces, depth + 1)?
        }
        TokenTree::Group(brackets) if is_list(&brackets) && !ahead.peek(Token![.]) => {
            Node::List(separated(&brackets, depth + 1, node)?)
        }
        // rustc could not infer the type of a bare `None`.
        word if is_word(&word, "null") || is_word(&word, "None") => Node::Null,
        _ => return input.parse().map(Node::Leaf),
    };
    input.parse::<TokenTree>()?;
    Ok(node)
}

/// Brackets are a list of values, unless they are Rust's `[value; count]`.
fn is_list(group: &Group) -> bool {
    group.delimiter() == Delimiter::Bracket
        && !group.stream().into_iter().any(|token| is_punct(&token, ';'))
}

fn object(braces: &Group, depth: usize) -> Result<Node> {
    let entries = separated(braces, depth, entry)?;
    let mut seen = BTreeSet::new();
    for key in entries.iter().filter_map(|(key, _)| quoted(key)) {
        if !seen.insert(key.value()) {
            let message = format!("the key {:?} is given twice", key.value());
            return Err(Error::new(key.span(), message));
        }
    }
    Ok(Node::Object(entries))
}

fn separated<T>(
    group: &Group,
    depth: usize,
    element: fn(ParseStream<'_>, usize) -> Result<T>,
) -> Result<Vec<T>> {
    if depth > MAX_DEPTH {
        let message = format!("this JSON nests more than {MAX_DEPTH} levels deep");
        return Err(Error::new(group.span_open(), message));
    }
    let elements = |input: ParseStream<'_>| {
        let mut elements = Vec::new();
        while !input.is_empty() {
            elements.push(element(input, depth)?);
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error("expected `,` before this"));
            }
        }
        Ok(elements)
    };
    elements.parse2(group.stream())
}

fn entry(input: ParseStream<'_>, depth: usize) -> Result<(Expr, Node)> {
    let ahead = input.fork();
    let first: TokenTree = ahead.parse()?;
    if ahead.peek(Token![=]) {
        return Err(ahead.error("expected `:`, not `=`: write `\"key\": value`"));
    }
    // `infra!` would take a bare word for the key itself, and `serde_json::json!` for a variable.
    if matches!(first, TokenTree::Ident(_)) && ahead.peek(Token![:]) && !ahead.peek(Token![::]) {
        let help = format!("write `\"{first}\"`, or `({first})` for the value of a variable");
        return Err(Error::new(first.span(), format!("a key cannot be a bare word: {help}")));
    }
    let key: Expr = input.parse()?;
    let has_colon = input.parse::<Option<Token![:]>>()?.is_some();
    if !has_colon || input.is_empty() || input.peek(Token![,]) {
        return Err(Error::new_spanned(key, "expected `:` and a value after this key"));
    }
    Ok((key, node(input, depth)?))
}

fn quoted(key: &Expr) -> Option<&LitStr> {
    match key {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

fn built(node: &Node, kyku: &Kyku) -> TokenStream {
    let document = quote!(#kyku::__private::Document);
    match node {
        Node::Null => quote!(#document::Leaf(#kyku::Value::Null)),
        Node::Leaf(value) => {
            let (kyku, ty) = (kyku.at(value.span()), integer_type(value));
            let borrowed = borrowed(value);
            let ty = ty.unwrap_or_else(|| quote_spanned!(value.span()=> _));
            quote_spanned!(value.span()=> <#ty as #kyku::__private::JsonValue>::document(#borrowed))
        }
        Node::List(items) => {
            let items = items.iter().map(|item| built(item, kyku));
            quote!(#document::List(::std::vec![#(#items),*]))
        }
        Node::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| {
                let (value, kyku) = (built(value, kyku), kyku.at(key.span()));
                let borrowed = borrowed(key);
                quote_spanned!(key.span()=> (#kyku::__private::JsonKey::json_key(#borrowed), #value))
            });
            quote!(#document::Object(::std::vec![#(#entries),*]))
        }
    }
}

/// A reference to the user's expression, which lints know to be the macro's own.
fn borrowed(value: &Expr) -> TokenStream {
    quote_spanned!(Span::call_site().located_at(value.span())=> &(#value))
}

/// The type for an integer with no suffix, which rustc alone would squeeze into an `i32`.
fn integer_type(value: &Expr) -> Option<TokenStream> {
    match value {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) if number.suffix().is_empty() => {
            Some(quote!(u64))
        }
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            integer_type(expr).map(|_| quote!(i64))
        }
        _ => None,
    }
}
