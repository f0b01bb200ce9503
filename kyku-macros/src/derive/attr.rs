//! Reading `#[resource(..)]` and doc comments.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Meta, Result, Token, Type};

/// What a struct is declared as.
#[derive(Clone)]
pub(super) enum Role {
    /// Something that providers implement.
    Provided,
    /// A lookup, whose handle is that of this type.
    Finds(Box<Type>),
    Module,
    Custom,
    /// A value inside another declaration.
    Nested,
}

pub(super) struct StructAttrs {
    pub role: Role,
    pub outputs: Option<Type>,
    pub check: Option<Expr>,
}

/// The value of a field that is left out.
pub(super) enum Fallback {
    /// `Default::default()`.
    Standard,
    Given(Box<Expr>),
}

#[derive(Default)]
pub(super) struct FieldAttrs {
    pub default: Option<Fallback>,
    pub replace: bool,
    pub takes: Option<String>,
    pub holder: Option<Holder>,
}

/// A private field for what a public one also takes, and its type has no room for.
pub(super) struct Holder {
    pub field: Ident,
    /// The shape, in `kyku`, that takes both sorts of value and splits them.
    pub shape: &'static str,
}

impl StructAttrs {
    pub fn read(attrs: &[Attribute], errors: &mut Vec<Error>) -> Self {
        let mut read = Self { role: Role::Provided, outputs: None, check: None };
        let known = ["module", "custom", "nested", "outputs", "check", "finds"];
        each(attrs, &known, "a struct", errors, |name, meta| {
            let role = match name {
                "outputs" => return value(meta, "a type").map(|it| read.outputs = Some(it)),
                "check" => return value(meta, "a function").map(|it| read.check = Some(it)),
                "module" => Role::Module,
                "custom" => Role::Custom,
                "nested" => Role::Nested,
                _ => Role::Finds(value(meta, "a type")?),
            };
            if !matches!(read.role, Role::Provided) {
                return Err(meta.error("choose one of `module`, `custom`, `nested` and `finds`"));
            }
            read.role = role;
            Ok(())
        });
        read
    }
}

impl FieldAttrs {
    pub fn read(attrs: &[Attribute], errors: &mut Vec<Error>) -> Self {
        let mut read = Self::default();
        let known = ["default", "replace", "takes", "__output_in", "__name_in"];
        each(attrs, &known, "a field", errors, |name, meta| {
            match name {
                "replace" => read.replace = true,
                "__output_in" | "__name_in" => {
                    let shape = if name == "__name_in" { "IndexOrName" } else { "StrOrOutput" };
                    read.holder = Some(Holder { field: value(meta, "a field")?, shape });
                }
                "takes" => read.takes = Some(value::<LitStr>(meta, "text")?.value()),
                _ if meta.input.peek(Token![=]) => {
                    read.default = Some(Fallback::Given(value(meta, "a value")?));
                }
                _ => read.default = Some(Fallback::Standard),
            }
            Ok(())
        });
        read
    }
}

/// Whether an output has `#[resource(fixed)]`.
pub(super) fn is_fixed(attrs: &[Attribute], errors: &mut Vec<Error>) -> bool {
    let mut fixed = false;
    each(attrs, &["fixed"], "an output", errors, |_, _| {
        fixed = true;
        Ok(())
    });
    fixed
}

/// Calls `read` for each known option. After a mistake it goes on with the next one.
fn each(
    attrs: &[Attribute],
    known: &[&str],
    place: &str,
    errors: &mut Vec<Error>,
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> Result<()>,
) {
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("resource")) {
        let outcome = attr.parse_nested_meta(|meta| {
            let name = meta.path.get_ident().map(ToString::to_string).unwrap_or_default();
            let outcome = if known.contains(&name.as_str()) {
                read(&name, &meta)
            } else {
                Err(Error::new_spanned(&meta.path, unknown(&name, known, place)))
            };
            if let Err(error) = outcome {
                errors.push(error);
                while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                    meta.input.parse::<proc_macro2::TokenTree>()?;
                }
            }
            Ok(())
        });
        errors.extend(outcome.err());
    }
}

fn unknown(name: &str, known: &[&str], place: &str) -> String {
    let known: Vec<_> = known.iter().copied().filter(|it| !it.starts_with("__")).collect();
    let help = match known.iter().find(|it| strsim::damerau_levenshtein(name, it) <= 2) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    };
    format!("`{name}` is not an option for {place}: {help}")
}

fn value<T: syn::parse::Parse>(meta: &ParseNestedMeta<'_>, what: &str) -> Result<T> {
    let expected =
        |_| Error::new_spanned(&meta.path, format!("expected `=` and {what} after this"));
    meta.value().and_then(|input| input.parse()).map_err(expected)
}

/// The doc comment, without the space after each `///`.
pub(super) fn doc(attrs: &[Attribute]) -> String {
    let lines = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    let lines: Vec<_> =
        lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    lines.join("\n").trim().to_owned()
}
