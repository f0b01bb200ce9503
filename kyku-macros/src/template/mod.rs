//! `template!`: a file with holes, which are checked when the crate is compiled.

mod parse;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parse::{Hole, parse};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result};

use crate::interpolate::{Argument, arguments, joined, local};
use crate::tokens::{Kyku, error, list, method_name};

const USAGE: &str =
    "expected a file and its values: `template!(\"init.sh\", host = &vm.public_ip)`";
const MAX_BYTES: u64 = 1 << 20;
const FILTERS: [&str; 2] = ["json", "shell"];

pub(crate) fn expand(input: TokenStream, kyku: &Kyku) -> Result<TokenStream> {
    let split = |input: ParseStream<'_>| {
        let file: LitStr = input.parse().map_err(|error| Error::new(error.span(), USAGE))?;
        Ok((file, input.parse::<TokenStream>()?))
    };
    let (file, rest) = split.parse2(input)?;
    let mut arguments = named(arguments(&list(rest))?)?;
    let Some(path) = locate(&file) else { return Ok(unread(&file, &arguments)) };
    let text = read(&path).map_err(|error| {
        let message = format!("cannot read `{}` beside this source file: {error}", file.value());
        Error::new(file.span(), message)
    })?;

    let parsed = parse(&text);
    let (mut distinct, mut calls) = (Vec::<&Hole>::new(), TokenStream::new());
    let mut parts = Vec::new();
    for (text, hole) in &parsed.parts {
        let seen = distinct.iter().position(|it| it.path == hole.path && it.filter == hole.filter);
        let position = seen.unwrap_or(distinct.len());
        if seen.is_none() {
            let piece = piece(hole, &file, &mut arguments, kyku)?;
            calls.extend(quote!(.then(#piece)));
            distinct.push(hole);
        }
        parts.push(quote!((#text, #position)));
    }
    if let Some(Argument { name: Some(name), span, .. }) = arguments.iter().find(|it| !it.used) {
        return Err(Error::new(
            *span,
            format!("`{}` has no hole `{{{{ {name} }}}}`", file.value()),
        ));
    }
    let (end, path) = (&parsed.end, path.to_string_lossy());
    let text = joined(&arguments, &quote!(#calls .fill(&[#(#parts),*], #end)), kyku);
    // This is what makes cargo rebuild the crate when the file is edited.
    Ok(quote!({ const _: &[u8] = ::core::include_bytes!(#path); #text }))
}

/// A bare variable goes by its own name. The file reaches no variable that is not passed.
fn named(mut arguments: Vec<Argument>) -> Result<Vec<Argument>> {
    for argument in &mut arguments {
        let name = match (&argument.name, &list(argument.value.clone())[..]) {
            (Some(name), _) => name.trim_start_matches("r#").to_owned(),
            (None, [TokenTree::Ident(variable)]) => variable.unraw().to_string(),
            _ => return Err(Error::new(argument.span, "give this value a name: `name = value`")),
        };
        argument.name = Some(name);
    }
    for (position, argument) in arguments.iter().enumerate() {
        if arguments.iter().take(position).any(|earlier| earlier.name == argument.name) {
            return Err(Error::new(argument.span, "this name is given twice"));
        }
    }
    Ok(arguments)
}

fn locate(file: &LitStr) -> Option<PathBuf> {
    let source = file.span().unwrap().local_file()?;
    std::path::absolute(source.parent()?.join(file.value())).ok()
}

/// rust-analyzer does not say which file the code is in, and needs only to see the arguments.
fn unread(file: &LitStr, arguments: &[Argument]) -> TokenStream {
    let error = error(file.span(), "this code is in no file for a template to be beside");
    let values = arguments.iter().map(|argument| &argument.value);
    quote!({
        #(let _ = &(#values);)*
        #[cfg(not(rust_analyzer))]
        #error;
        ::core::default::Default::default()
    })
}

fn read(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(io::Error::other("it is over the limit of 1 MiB"));
    }
    io::read_to_string(file.take(MAX_BYTES))
}

fn piece(
    hole: &Hole,
    file: &LitStr,
    arguments: &mut [Argument],
    kyku: &Kyku,
) -> Result<TokenStream> {
    let fault =
        |what: String| Error::new(file.span(), format!("{}:{}: {what}", file.value(), hole.line));
    let Some((name, fields)) = hole.path.split_first() else { return Ok(TokenStream::new()) };
    let mut all = arguments.iter_mut().enumerate();
    let Some((index, argument)) = all.find(|(_, it)| it.name.as_ref() == Some(name)) else {
        return Err(fault(format!(
            "nothing is given for `{name}`: add `{name} = ..`, or write `{{{{ \"{{{{\" }}}}` for two braces that start no hole"
        )));
    };
    argument.used = true;
    let filter = match &hole.filter {
        Some(filter) if FILTERS.contains(&filter.as_str()) => {
            Some(Ident::new(filter, argument.span))
        }
        Some(filter) => {
            return Err(fault(format!("`{filter}` is no filter: use `json` or `shell`")));
        }
        None => None,
    };
    let (at, filter) = (argument.span, filter.into_iter());
    let (value, kyku) = (local(index, at), kyku.at(at));
    let fields = fields.iter().map(|field| method_name(&Ident::new(field, at)));
    let own = Span::call_site().located_at(at);
    let value = quote_spanned!(own=> &(*#value) #(.#fields)*);
    Ok(quote_spanned!(at=> #kyku::interpolate::Piece(#value).piece() #(.#filter())*))
}
