//! `infra!`: finds declarations, and turns each into calls on its builder.
//!
//! All other code stays as tokens, and errors are emitted beside the output, so that half-typed
//! input still expands and an editor can still complete it.

mod braces;
mod expand;
mod inert;
mod nested;
mod parse;
mod scan;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::tokens::{Kyku, error, list};

/// One `infra!` block.
struct Block<'a> {
    kyku: &'a Kyku,
}

pub(crate) fn expand(input: TokenStream, kyku: &Kyku) -> TokenStream {
    let tokens = list(input);
    let Some((scope @ [first, ..], body)) = scan::split_at_arrow(&tokens) else {
        let span = tokens.first().map_or_else(Span::call_site, |token| token.span());
        return error(span, "start with a provider's scope and `=>`: `infra! { cloud => .. }`");
    };
    let body = Block { kyku }.scan(body);
    let name = scope_name(Span::call_site());
    let borrowed = quote_spanned!(Span::mixed_site().located_at(first.span())=> &(#(#scope)*));
    quote!({
        let #name: &#kyku::Scope<_> = #borrowed;
        #body
    })
}

/// `Type { .. }` with no scope, as a provider's own settings are declared.
pub(crate) fn unscoped(input: TokenStream, kyku: &Kyku) -> TokenStream {
    let tokens = list(input);
    match tokens.as_slice() {
        [path @ .., TokenTree::Group(braces)]
            if !path.is_empty() && braces.delimiter() == Delimiter::Brace =>
        {
            let name = scope_name(Span::call_site());
            let declaration = Block { kyku }.declaration(path, braces);
            quote!({
                let #name = &();
                #declaration
            })
        }
        _ => {
            let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
            error(span, "expected a provider and its settings: `SomeProvider { key: value }`")
        }
    }
}

/// The local that holds the scope. The user's code cannot see it.
fn scope_name(at: Span) -> Ident {
    Ident::new("_scope", Span::mixed_site().located_at(at))
}

/// A field's default, which may use the same literal forms as a declaration.
pub(crate) fn value(tokens: TokenStream, kyku: &Kyku) -> TokenStream {
    Block { kyku }.value(&list(tokens), None)
}
