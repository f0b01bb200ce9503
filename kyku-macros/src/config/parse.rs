//! Braces into a tree of keys and values.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, Token};

/// How deep objects and lists may nest. `validate` has the same limit for computed values.
const MAX_DEPTH: usize = 32;

pub(super) struct Object {
    pub span: Span,
    pub entries: Vec<(Key, Node)>,
}

pub(super) enum Key {
    /// Checked by rustc.
    Bare(Ident),
    /// Sent as it is.
    Quoted(LitStr),
}

pub(super) enum Node {
    Object(Object),
    List(Span, Vec<Node>),
    Text(LitStr),
    /// An integer literal with no suffix, which rustc alone would squeeze into an `i32`.
    Integer(TokenStream),
    /// A bare `None`, whose type rustc could not infer.
    Absent,
    Expr(TokenStream),
}

impl Key {
    pub fn name(&self) -> String {
        match self {
            Self::Bare(ident) => ident.unraw().to_string(),
            Self::Quoted(text) => text.value(),
        }
    }

    fn span(&self) -> Span {
        match self {
            Self::Bare(ident) => ident.span(),
            Self::Quoted(text) => text.span(),
        }
    }
}

pub(super) fn object(braces: &Group) -> Result<Object> {
    object_at(braces, 1)
}

fn object_at(braces: &Group, depth: usize) -> Result<Object> {
    let entries = separated(braces, depth, entry)?;
    let mut seen = std::collections::BTreeSet::new();
    match entries.iter().find(|(key, _)| !seen.insert(key.name())) {
        Some((key, _)) => {
            Err(Error::new(key.span(), format!("the key `{}` is given twice", key.name())))
        }
        None => Ok(Object { span: braces.span(), entries }),
    }
}

fn separated<T>(
    group: &Group,
    depth: usize,
    element: fn(ParseStream<'_>, usize) -> Result<T>,
) -> Result<Vec<T>> {
    if depth > MAX_DEPTH {
        let message = format!("native keys nest more than {MAX_DEPTH} levels deep");
        return Err(Error::new(group.span_open(), message));
    }
    let parser = |input: ParseStream<'_>| {
        let mut elements = Vec::new();
        while !input.is_empty() {
            elements.push(element(input, depth)?);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(elements)
    };
    parser.parse2(group.stream())
}

fn entry(input: ParseStream<'_>, depth: usize) -> Result<(Key, Node)> {
    let key = if input.peek(LitStr) {
        Key::Quoted(input.parse()?)
    } else if input.peek(Ident::peek_any) {
        Key::Bare(Ident::parse_any(input)?)
    } else {
        return Err(input.error("expected a key: a name, or any text in quotes"));
    };
    if let (Key::Bare(name), true) = (&key, at_end(input)) {
        let shorthand = Node::Expr(name.to_token_stream());
        return Ok((key, shorthand));
    }
    if input.parse::<Option<Token![:]>>()?.is_none() {
        let hint = if input.peek(Token![.]) {
            "nest keys in braces: `outer: { inner: value }`"
        } else if input.peek(Token![-]) || input.peek(Token![/]) {
            "put a key like this one in quotes"
        } else {
            "write `key: value`"
        };
        return Err(Error::new(key.span(), format!("expected `:` after this key; {hint}")));
    }
    if at_end(input) {
        return Err(Error::new(key.span(), "this key has no value"));
    }
    Ok((key, node(input, depth)?))
}

fn at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![,])
}

fn node(input: ParseStream<'_>, depth: usize) -> Result<Node> {
    let ahead = input.fork();
    let first: TokenTree = ahead.parse()?;
    match first {
        // Braces never start an expression here, so what follows them is a missing comma.
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            input.parse::<TokenTree>()?;
            object_at(&group, depth + 1).map(Node::Object)
        }
        TokenTree::Group(group) if is_list(&group) && !ahead.peek(Token![.]) => {
            input.parse::<TokenTree>()?;
            Ok(Node::List(group.span(), separated(&group, depth + 1, node)?))
        }
        TokenTree::Ident(name) if name == "None" && at_end(&ahead) => {
            input.parse::<TokenTree>()?;
            Ok(Node::Absent)
        }
        _ => input.parse().map(expression),
    }
}

/// Brackets are a list of values, unless they are Rust's `[value; count]`.
fn is_list(group: &Group) -> bool {
    let is_semicolon = |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    group.delimiter() == Delimiter::Bracket && !group.stream().into_iter().any(is_semicolon)
}

fn expression(expr: syn::Expr) -> Node {
    match expr {
        // A value that came through a `macro_rules!` parameter.
        syn::Expr::Group(group) => expression(*group.expr),
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Node::Text(text),
        _ if is_plain_integer(&expr) => Node::Integer(expr.into_token_stream()),
        _ => Node::Expr(expr.into_token_stream()),
    }
}

fn is_plain_integer(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
            number.suffix().is_empty()
        }
        syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            is_plain_integer(expr)
        }
        syn::Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::Mul(_), right, .. }) => {
            is_plain_integer(left) && is_plain_integer(right)
        }
        _ => false,
    }
}
