//! A provider's settings, as far as the `.tf` files give them as literals.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::data::Data;
use kyku::provider::{KeyPath, Segment};
use kyku::sensitive::is_sensitive_name;
use kyku::tfstate::ProviderRef;

use super::configuration::Configuration;
use super::hcl::Term;
use super::{Notes, Provider};
use crate::value::{Layout, data};

/// Terraform's own arguments of a `provider` block.
const META_ARGUMENTS: [&str; 3] = ["alias", "for_each", "version"];

pub struct Given {
    pub values: Data,
    /// The places of its secrets. Providers seldom mark their credentials, so names count too.
    pub marks: Vec<KeyPath>,
}

pub fn read(
    configuration: &Configuration,
    provider: &Provider,
    reference: &ProviderRef,
    notes: &mut Notes,
) -> Given {
    let (mut values, mut marks) = (BTreeMap::new(), Vec::new());
    let (name, module) = (&provider.name, &reference.modules);
    let placed = configuration.provider(module, name, reference.alias.as_deref());
    if placed.is_none() && (reference.kyku_alias().is_some() || !configuration.is_whole()) {
        notes.lacks_settings = true;
        let alias = reference.kyku_alias().map(|alias| format!(" {alias:?}")).unwrap_or_default();
        notes.todo("src/main.rs", None, format!("give the provider {name}{alias} its settings, if it has any: its block was not found"));
    }
    let layout = Layout::from(&*provider.schema.settings.block);
    if let Some(placed) = placed
        && let Term::Object(entries) = &placed.term
    {
        for (key, term) in entries.iter().filter(|(key, _)| !META_ARGUMENTS.contains(&key.as_str()))
        {
            let line = placed.block.attributes.get(key).map(|(line, _)| *line);
            let line = line.or(placed.block.inner(key).next().map(|block| block.line));
            let known = configuration.evaluate(module, term).zip(layout.get(key));
            let read = known
                .and_then(|(known, layout)| Some((typed(layout, known.value.clone())?, known)));
            let Some((value, known)) = read else {
                notes.lacks_settings = true;
                notes.todo(
                    &placed.file,
                    line,
                    format!("give the provider {name} its `{key}`, in src/main.rs"),
                );
                continue;
            };
            for variable in &known.defaults {
                notes.todo(&placed.file, line, format!("check the `{key}` of the provider {name}: it is the default of `var.{variable}`"));
            }
            let whole = Data::Map([(key.clone(), value.clone())].into());
            for (path, leaf) in whole.leaves() {
                let is_named = matches!(path.segments().last(), Some(Segment::Key(last)) if is_sensitive_name(last) && last != "key");
                if known.is_sensitive || (is_named && leaf.clear().is_some_and(Json::is_string)) {
                    marks.push(path);
                }
            }
            if !value.is_null() {
                values.insert(key.clone(), value);
            }
        }
    }
    Given { values: Data::Map(values), marks }
}

/// The value as the schema has it, less the blocks that are not there.
fn typed(layout: Layout<'_>, json: Json) -> Option<Data> {
    let given = Data::from(unwrapped(layout, json));
    data::read(layout, &given).ok().map(|value| without_empty_lists(value.into()))
}

/// Blocks are read as lists, and a single one is an object.
fn unwrapped(layout: Layout<'_>, json: Json) -> Json {
    match json {
        Json::Array(mut items) if matches!(layout, Layout::Object(_)) && items.len() == 1 => {
            unwrapped(layout, items.pop().unwrap_or_default())
        }
        Json::Array(items) => items
            .into_iter()
            .map(|it| unwrapped(layout.item(0).unwrap_or(Layout::Dynamic), it))
            .collect(),
        Json::Object(entries) => {
            let each = entries.into_iter().map(|(key, it)| {
                let inner = unwrapped(layout.get(&key).unwrap_or(Layout::Dynamic), it);
                (key, inner)
            });
            each.collect()
        }
        scalar => scalar,
    }
}

fn without_empty_lists(data: Data) -> Data {
    match data {
        Data::Map(entries) => {
            let kept = entries.into_iter().filter(|(_, it)| *it != Data::List(Vec::new()));
            Data::Map(kept.map(|(key, it)| (key, without_empty_lists(it))).collect())
        }
        Data::List(items) => Data::List(items.into_iter().map(without_empty_lists).collect()),
        leaf => leaf,
    }
}
