//! Native keys in braces: the `custom_config` and `part_config` of `infra!`, and the macros of the
//! same names.
//!
//! The macros know no cloud. They build the value, and beside it a closure that walks the
//! provider's generated types, so that rustc does the checking.

mod expand;
mod parse;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;

/// Which of a resource's objects the keys are for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// `custom_config`.
    Main,
    /// `part_config`.
    Parts,
}

/// A `custom_config` or `part_config` field of a declaration.
pub(crate) struct Field {
    pub target: Target,
    /// Where the field's name is.
    pub key: Span,
    pub value: TokenStream,
}

/// The field's value, as a `CustomConfig` or `PartConfig` of `resource` on `scope`'s provider.
/// Braces are checked keys. Anything else is an expression, and is returned as it is.
pub(crate) fn expand(
    field: Field,
    resource: &TokenStream,
    scope: &TokenStream,
    kyku: &TokenStream,
) -> TokenStream {
    let mut tokens = field.value.clone().into_iter();
    match (tokens.next(), tokens.next()) {
        (Some(TokenTree::Group(braces)), None) if braces.delimiter() == Delimiter::Brace => {
            let probe = quote!(#kyku::config::__private::probe::<#resource, _>(&#scope));
            expand::keys(field.target, field.key, parse::object(&braces), &probe, kyku)
        }
        _ => field.value,
    }
}

/// `custom_config!(Alias { .. })` and `part_config!(Alias { .. })`.
pub(crate) fn standalone(target: Target, input: TokenStream, kyku: &TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let usage =
            "expected a provider's type and its keys: `HetznerVmCustomConfig { key: value }`";
        let alias: syn::Path = input.parse().map_err(|e| syn::Error::new(e.span(), usage))?;
        match input.parse() {
            Ok(TokenTree::Group(braces)) if braces.delimiter() == Delimiter::Brace => {
                Ok((alias, braces))
            }
            _ => Err(syn::Error::new(alias.span(), usage)),
        }
    };
    match parser.parse2(input) {
        Ok((alias, braces)) => {
            let function = quote!(#kyku::config::__private::probe_alias);
            let probe = quote_spanned!(alias.span()=> #function::<#alias, _, _>());
            expand::keys(target, alias.span(), parse::object(&braces), &probe, kyku)
        }
        Err(error) => error.into_compile_error(),
    }
}
