//! The syntax of a generated file.
//!
//! ```text
//! address "HOST/NAMESPACE/TYPE";  version "1.0.0";  capabilities [WORD, ..];  lock EXPRESSION;
//! provider|resource|data "name" as Type in module, version N [, identity N] { FIELD.. BLOCK.. }
//!
//! BLOCK  block Name { FIELD.. }
//! FIELD  ["name" as] name: FORM [required] [optional] [computed] [sensitive] [write_only];
//! FORM   string | number | bool | dynamic | list(FORM) | set(FORM) | map(FORM) | tuple(FORM, ..)
//!        | object(Name) | attributes(NESTING, Name) | blocks(NESTING, Name [, min N] [, max N])
//! ```
//!
//! Doc comments, and `#[deprecated]` or `#[deprecated = "why"]`, may come before a type or a field.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitInt, LitStr, Result, Token, braced, bracketed, parenthesized};

use crate::ast::{Block, Field, File, Flags, Form, Nesting, Prose, Role, Type};

impl Parse for File {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let address = setting::<LitStr>(input, "address")?.value();
        let version = setting::<LitStr>(input, "version")?.value();
        keyword(input, "capabilities")?;
        let (mut plans_deletes, mut is_schema_call_optional) = (false, false);
        let listed;
        bracketed!(listed in input);
        for word in listed.parse_terminated(Ident::parse_any, Token![,])? {
            match word.to_string().as_str() {
                "plans_deletes" => plans_deletes = true,
                "schema_call_optional" => is_schema_call_optional = true,
                _ => return Err(unexpected(&word)),
            }
        }
        input.parse::<Token![;]>()?;
        let lock = setting(input, "lock")?;
        let provider = input.parse()?;
        let mut types = Vec::new();
        while !input.is_empty() {
            types.push(input.parse()?);
        }
        Ok(Self { address, version, plans_deletes, is_schema_call_optional, lock, provider, types })
    }
}

impl Parse for Type {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let prose = input.parse()?;
        let word = Ident::parse_any(input)?;
        let role = match word.to_string().as_str() {
            "provider" => Role::Provider,
            "resource" => Role::Resource,
            "data" => Role::DataSource,
            _ => return Err(unexpected(&word)),
        };
        let name = input.parse::<LitStr>()?.value();
        keyword(input, "as")?;
        let ident = located(input)?;
        keyword(input, "in")?;
        let module = located(input)?;
        let version = number(input, "version")?.unwrap_or_default();
        let identity_version = number(input, "identity")?;

        let body;
        braced!(body in input);
        let mut blocks = vec![Block { ident, prose, fields: Vec::new() }];
        let mut positions = BTreeMap::new();
        while !body.is_empty() {
            let prose = body.parse()?;
            if body.peek(LitStr) || body.peek2(Token![:]) {
                blocks[0].fields.push(field(&body, prose)?);
            } else {
                let block = block(&body, prose)?;
                positions.insert(block.ident.to_string(), blocks.len());
                blocks.push(block);
            }
        }
        Ok(Self { role, name, module, version, identity_version, blocks, positions })
    }
}

fn block(input: ParseStream<'_>, prose: Prose) -> Result<Block> {
    keyword(input, "block")?;
    let ident = located(input)?;
    let body;
    braced!(body in input);
    let mut fields = Vec::new();
    while !body.is_empty() {
        fields.push(field(&body, body.parse()?)?);
    }
    Ok(Block { ident, prose, fields })
}

fn field(input: ParseStream<'_>, prose: Prose) -> Result<Field> {
    let quoted: Option<LitStr> = input.parse()?;
    if quoted.is_some() {
        keyword(input, "as")?;
    }
    let ident = located(input)?;
    let name = quoted.map_or_else(|| ident.unraw().to_string(), |name| name.value());
    input.parse::<Token![:]>()?;
    let form = input.parse()?;
    let mut flags = Flags::default();
    while input.parse::<Option<Token![;]>>()?.is_none() {
        let word = Ident::parse_any(input)?;
        match word.to_string().as_str() {
            "required" => flags.is_required = true,
            "optional" => flags.is_optional = true,
            "computed" => flags.is_computed = true,
            "sensitive" => flags.is_sensitive = true,
            "write_only" => flags.is_write_only = true,
            _ => return Err(unexpected(&word)),
        }
    }
    Ok(Field { name, ident, form, flags, prose })
}

impl Parse for Form {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let word = Ident::parse_any(input)?;
        let name = word.to_string();
        match name.as_str() {
            "string" => return Ok(Self::String),
            "number" => return Ok(Self::Number),
            "bool" => return Ok(Self::Bool),
            "dynamic" => return Ok(Self::Dynamic),
            _ => {}
        }
        let inner;
        parenthesized!(inner in input);
        Ok(match name.as_str() {
            "list" => Self::List(inner.parse()?),
            "set" => Self::Set(inner.parse()?),
            "map" => Self::Map(inner.parse()?),
            "tuple" => {
                Self::Tuple(inner.parse_terminated(Self::parse, Token![,])?.into_iter().collect())
            }
            "object" => Self::Object(located(&inner)?),
            "attributes" => Self::Attributes(nesting(&inner)?, located(&inner)?),
            "blocks" => Self::Blocks {
                nesting: nesting(&inner)?,
                block: located(&inner)?,
                min_items: number(&inner, "min")?.unwrap_or_default(),
                max_items: number(&inner, "max")?.unwrap_or_default(),
            },
            _ => return Err(unexpected(&word)),
        })
    }
}

impl Parse for Prose {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut lines, mut deprecation) = (Vec::new(), None);
        while input.parse::<Option<Token![#]>>()?.is_some() {
            let attribute;
            bracketed!(attribute in input);
            let word = Ident::parse_any(&attribute)?;
            let text = match attribute.parse::<Option<Token![=]>>()? {
                Some(_) => attribute.parse::<LitStr>()?.value(),
                None => String::new(),
            };
            match word.to_string().as_str() {
                "doc" => lines.push(text.trim().to_owned()),
                "deprecated" => deprecation = Some(text),
                _ => return Err(unexpected(&word)),
            }
        }
        Ok(Self { description: lines.join("\n"), deprecation })
    }
}

/// A nesting, and the comma after it.
fn nesting(input: ParseStream<'_>) -> Result<Nesting> {
    let word = Ident::parse_any(input)?;
    input.parse::<Token![,]>()?;
    match word.to_string().as_str() {
        "single" => Ok(Nesting::Single),
        "group" => Ok(Nesting::Group),
        "list" => Ok(Nesting::List),
        "set" => Ok(Nesting::Set),
        "map" => Ok(Nesting::Map),
        _ => Err(unexpected(&word)),
    }
}

/// `name VALUE;`
fn setting<T: Parse>(input: ParseStream<'_>, name: &str) -> Result<T> {
    keyword(input, name)?;
    let value = input.parse()?;
    input.parse::<Token![;]>()?;
    Ok(value)
}

/// `, name N`, if that comes next.
fn number<N>(input: ParseStream<'_>, name: &str) -> Result<Option<N>>
where
    N: std::str::FromStr<Err: std::fmt::Display>,
{
    let ahead = input.fork();
    if ahead.parse::<Token![,]>().is_err() || keyword(&ahead, name).is_err() {
        return Ok(None);
    }
    input.parse::<Token![,]>()?;
    keyword(input, name)?;
    input.parse::<LitInt>()?.base10_parse().map(Some)
}

fn keyword(input: ParseStream<'_>, expected: &str) -> Result<()> {
    let word = Ident::parse_any(input)?;
    if word == expected { Ok(()) } else { Err(unexpected(&word)) }
}

/// A name that an editor finds on its line, and that lints know to be a macro's.
fn located(input: ParseStream<'_>) -> Result<Ident> {
    let mut ident: Ident = input.parse()?;
    ident.set_span(Span::call_site().located_at(ident.span()));
    Ok(ident)
}

fn unexpected(word: &Ident) -> Error {
    Error::new(word.span(), format!("`{word}` is not expected here"))
}
