//! Expands the files that `kyku provider add` writes. Use it through `kyku-terraform`.
//!
//! Users commit those files, so every later release must read their syntax, and give the same
//! names. All else that they expand to may change.

mod ast;
mod expand;
mod parse;
mod prose;
mod valid;

use proc_macro::TokenStream;

/// The types of one provider, in the first format.
#[proc_macro]
pub fn generated_v1(input: TokenStream) -> TokenStream {
    let file = syn::parse::<ast::File>(input).and_then(|file| valid::check(&file).map(|()| file));
    match file {
        Ok(file) => expand::file(&file).into(),
        Err(error) => {
            let message = format!(
                "{error}: this file is generated, so restore it, or write it again with `kyku provider add`"
            );
            syn::Error::new(error.span(), message).into_compile_error().into()
        }
    }
}
