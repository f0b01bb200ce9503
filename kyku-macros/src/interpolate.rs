//! `interpolate!`: `format!` for values that are known only later.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result};

use crate::tokens::{Kyku, expression_length, is_punct, list, starts_with_pair};

const USAGE: &str = "expected a template, as for `format!`: `interpolate!(\"https://{host}\")`";

enum Piece {
    Text(String),
    /// What is between braces, split at the `:`.
    Hole {
        name: String,
        format: Option<String>,
    },
}

pub(crate) struct Argument {
    pub name: Option<String>,
    pub span: Span,
    pub value: TokenStream,
    pub used: bool,
}

pub(crate) fn expand(input: TokenStream, kyku: &Kyku) -> Result<TokenStream> {
    let split = |input: ParseStream<'_>| {
        let template: LitStr = input.parse().map_err(|error| Error::new(error.span(), USAGE))?;
        Ok((template, input.parse::<TokenStream>()?))
    };
    let (template, rest) = split.parse2(input)?;
    let mut arguments = arguments(&list(rest))?;
    let pieces = pieces(&template.value()).map_err(|why| Error::new(template.span(), why))?;

    let helpers = quote!(#kyku::interpolate);
    let (mut calls, mut next) = (TokenStream::new(), 0..);
    for piece in pieces {
        let piece = match piece {
            Piece::Text(text) => quote!(#helpers::Template::text(#text)),
            Piece::Hole { name, format } => {
                let name =
                    if name.is_empty() { next.next().unwrap_or(0).to_string() } else { name };
                let (value, span) = resolve(&name, &mut arguments, template.span())?;
                match format {
                    Some(format) => {
                        let value = if format.trim_end().ends_with('?') {
                            let kyku = kyku.at(span);
                            quote_spanned!(span=> #kyku::interpolate::debugged(#value, 0))
                        } else {
                            value
                        };
                        let format = LitStr::new(&format!("{{:{format}}}"), template.span());
                        quote!(#helpers::Template::text(::std::format!(#format, #value)))
                    }
                    None => quote_spanned!(span=> #helpers::Piece(#value).piece()),
                }
            }
        };
        calls.extend(quote!(.then(#piece)));
    }
    if let Some(unused) = arguments.iter().find(|argument| !argument.used) {
        return Err(Error::new(unused.span, "the template has no `{}` for this argument"));
    }
    Ok(joined(&arguments, &calls, kyku))
}

/// The text that `calls` make, with each argument evaluated once.
pub(crate) fn joined(arguments: &[Argument], calls: &TokenStream, kyku: &Kyku) -> TokenStream {
    let helpers = quote!(#kyku::interpolate);
    let names = arguments.iter().enumerate().map(|(index, it)| local(index, it.span));
    let values = arguments.iter().map(|argument| &argument.value);
    quote!({
        #[allow(unused_imports)]
        use #helpers::Known as _;
        match (#(&(#values),)*) {
            (#(#names,)*) => #helpers::Template::text("") #calls .finish(),
        }
    })
}

pub(crate) fn local(index: usize, at: Span) -> Ident {
    Ident::new(&format!("argument{index}"), Span::mixed_site().located_at(at))
}

/// A reference to what a hole names: an argument, or a variable and any of its fields.
fn resolve(name: &str, arguments: &mut [Argument], at: Span) -> Result<(TokenStream, Span)> {
    let position = name.parse::<usize>().ok();
    let mut all = arguments.iter_mut().enumerate();
    if let Some((index, argument)) =
        all.find(|(index, it)| Some(*index) == position || it.name.as_deref() == Some(name))
    {
        argument.used = true;
        let local = local(index, argument.span);
        return Ok((quote!(#local), argument.span));
    }
    if position.is_some() {
        return Err(Error::new(at, "the template has more `{}` than there are arguments"));
    }
    let word = |word: &str| match word {
        "self" => Ok(Ident::new(word, at)),
        _ => syn::parse_str::<Ident>(word).map(|mut ident| {
            ident.set_span(at);
            ident
        }),
    };
    let path = name.split('.').map(word).collect::<Result<Vec<_>>>().map_err(|_| {
        let help = "pass an expression as an argument, and write a brace itself as `{{` or `}}`";
        Error::new(at, format!("`{{{name}}}` names no variable or field: {help}"))
    })?;
    Ok((quote_spanned!(Span::call_site().located_at(at)=> &#(#path).*), at))
}

pub(crate) fn arguments(mut rest: &[TokenTree]) -> Result<Vec<Argument>> {
    let mut arguments = Vec::new();
    while let [comma, tail @ ..] = rest {
        if !is_punct(comma, ',') {
            return Err(Error::new(comma.span(), "expected `,`"));
        }
        let (tokens, next) = tail.split_at_checked(expression_length(tail)).unwrap_or_default();
        let (name, value) = match tokens {
            [TokenTree::Ident(name), equals, value @ ..]
                if is_punct(equals, '=')
                    && !starts_with_pair(tokens.get(1..).unwrap_or_default(), ['=', '=']) =>
            {
                (Some(name.to_string()), value)
            }
            value => (None, value),
        };
        if let Some(first) = value.first() {
            arguments.push(Argument {
                name,
                span: first.span(),
                value: quote!(#(#value)*),
                used: false,
            });
        }
        rest = next;
    }
    Ok(arguments)
}

fn pieces(mut rest: &str) -> std::result::Result<Vec<Piece>, &'static str> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some((before, tail)) = rest.find(['{', '}']).and_then(|at| rest.split_at_checked(at))
    {
        text.push_str(before);
        rest = match tail.split_at_checked(2) {
            Some((brace @ ("{{" | "}}"), after)) => {
                text.extend(brace.chars().next());
                after
            }
            _ => {
                let inside =
                    tail.strip_prefix('{').ok_or("unmatched `}`: write `}}` for a brace")?;
                let (hole, after) =
                    inside.split_once('}').ok_or("unmatched `{`: write `{{` for a brace")?;
                let (name, format) =
                    hole.split_once(':').map_or((hole, None), |(n, f)| (n, Some(f)));
                pieces.push(Piece::Text(std::mem::take(&mut text)));
                pieces
                    .push(Piece::Hole { name: name.trim().into(), format: format.map(Into::into) });
                after
            }
        };
    }
    pieces.push(Piece::Text(text + rest));
    Ok(pieces)
}
