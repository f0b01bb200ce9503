//! Writes `src/providers/NAME.rs`: a provider's schema as a declaration, which a macro expands.
//!
//! The file holds every Rust name, so no later release changes one under a user.

pub(crate) mod names;
mod prose;
mod shapes;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeSet;

use kyku::__private::closest;
use kyku::{Error, Result};

use self::names::TypeNames;
pub use self::names::{argument_name, module_name, provider_type_name, type_name};
use self::write::Writer;
use crate::schema::{ProviderSchema, Schema};

/// What comes before the name of a data source, wherever it is listed among resources.
const DATA: &str = "data.";
const OPENING: &str = "kyku_terraform::generated_v1! {";

/// The file for these types of the provider at `address`.
pub fn provider(
    address: &str,
    version: &str,
    schema: &ProviderSchema,
    types: &BTreeSet<String>,
) -> Result<String> {
    let name = address.rsplit('/').next().unwrap_or(address);
    let mut chosen = Vec::new();
    for wanted in types {
        let found = find(schema, wanted).ok_or_else(|| unknown(schema, name, version, wanted))?;
        chosen.push((wanted, found));
    }
    // Resources first, as the provider's manual has them.
    chosen.sort_by_key(|(wanted, _)| wanted.starts_with(DATA));

    let names = TypeNames::new(name, &all_types(schema));
    let mut writer = Writer::new(address, version, schema.capabilities);
    let settings = writer.declare("provider", name, names.provider(), &schema.settings);
    settings.map_err(|error| error.context("cannot generate the provider's settings"))?;
    for (wanted, found) in chosen {
        let (word, name) =
            wanted.strip_prefix(DATA).map_or(("resource", &**wanted), |it| ("data", it));
        let declared = writer.declare(word, name, names.of(wanted), found);
        declared.map_err(|error| error.context(format_args!("cannot generate `{wanted}`")))?;
    }
    Ok(writer.finish())
}

/// The types that a generated file holds, as [`provider`] takes them. Of a file with a merge
/// conflict it gives those of both sides, so writing it again resolves the conflict.
pub fn types_in(text: &str) -> Result<BTreeSet<String>> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    if !lines.any(|line| line == OPENING) {
        return Err(Error::new("this is not a file that this release of `kyku provider` writes"));
    }
    let mut types = BTreeSet::new();
    for line in lines {
        for (opening, prefix) in [("resource \"", ""), ("data \"", DATA)] {
            if let Some((name, _)) = line.strip_prefix(opening).and_then(|it| it.split_once('"')) {
                types.insert(format!("{prefix}{name}"));
            }
        }
    }
    Ok(types)
}

pub(crate) fn find<'a>(schema: &'a ProviderSchema, name: &str) -> Option<&'a Schema> {
    match name.strip_prefix(DATA) {
        Some(name) => schema.data_sources.get(name),
        None => schema.resources.get(name),
    }
}

pub(crate) fn all_types(schema: &ProviderSchema) -> Vec<String> {
    let data_sources = schema.data_sources.keys().map(|name| format!("{DATA}{name}"));
    schema.resources.keys().cloned().chain(data_sources).collect()
}

fn unknown(schema: &ProviderSchema, provider: &str, version: &str, wanted: &str) -> Error {
    let all = all_types(schema);
    let bare = wanted.strip_prefix(DATA).unwrap_or(wanted);
    // The right name in another form is a likelier slip than a wrong letter.
    let forms = [
        bare.to_owned(),
        format!("{DATA}{bare}"),
        wanted.replace(bare, &format!("{provider}_{bare}")),
    ];
    let same = all.iter().find(|name| forms.contains(name) || type_name(name) == wanted);
    let near = same.map(String::as_str).or_else(|| closest(wanted, all.iter().map(String::as_str)));
    let help = match near {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("`kyku provider search {provider} WORD` lists its types"),
    };
    Error::new(format!("{provider} {version} has no type `{wanted}`")).help(help)
}
