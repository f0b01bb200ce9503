//! Which of an object's attributes its declaration gives.
//!
//! State has defaults and computed values beside what was written, and does not tell them apart. Its
//! `.tf` block does. Without one, the schema and the provider's defaults decide. Either way the
//! provider then validates the choice, since two attributes may be one setting.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::data::Data;
use kyku::provider::{KeyPath, Segment};

use super::Provider;
use super::configuration::{Placed, Written};
use crate::protocol::messages::Diagnostic;
use crate::schema::{Content, Field, Schema};
use crate::session::diagnostics::key_path;
use crate::value::{Layout, data, written_path};

/// Every provider of the older SDK takes these as arguments, and nobody writes them.
const NEVER_WRITTEN: [&str; 2] = ["id", "tags_all"];

pub async fn choose(
    provider: &Provider,
    schema: &Schema,
    attributes: &Data,
    placed: Option<&Placed>,
    todo: &mut impl FnMut(String),
) -> Data {
    let written = placed.map(|placed| Written::of(&placed.term));
    let mut chooser =
        Chooser { is_legacy: is_legacy(schema), defaults: None, left_out: Vec::new() };
    if written.is_none() {
        let required = schema.block.fields.iter().filter(|(_, field)| field.is_required);
        let required =
            required.filter_map(|(name, _)| Some((name.clone(), attributes.get(name)?.clone())));
        let required = chooser.value(
            (&*schema.block).into(),
            &Data::Map(required.collect()),
            None,
            &KeyPath::default(),
        );
        if let Ok(config) = data::read_config(&schema.block, &required) {
            chooser.defaults = provider.probe.plan(schema, &config).await.map(Data::from);
        }
    }
    let mut arguments =
        chooser.value((&*schema.block).into(), attributes, written.as_ref(), &KeyPath::default());
    for name in chooser.left_out {
        todo(format!(
            "declare `{name}`, if it was written in this block: other resources may be what set it"
        ));
    }
    for (name, _) in schema.block.fields.iter().filter(|(_, field)| field.is_write_only) {
        if written.as_ref().is_some_and(|written| !written.key(name).is_absent()) {
            todo(format!(
                "set the stored secret for `{name}`, which is write-only and so not in state"
            ));
            arguments.set(&[Segment::Key(name.clone())], Some(Data::Unknown { secret: true }));
        }
    }
    // Each round takes something out, so this ends.
    while let Ok(config) = data::read_config(&schema.block, &arguments) {
        let refusals = provider.probe.validate(schema, &config).await;
        let places: Vec<_> = refusals.iter().flat_map(|it| places(it, &arguments)).collect();
        let spare = places.iter().flat_map(|place| spare(schema, &arguments, place)).min();
        match (spare, places.first()) {
            (Some((_, path)), _) => arguments.set(path.segments(), None),
            (None, Some(place)) => {
                todo(format!(
                    "check `{}`, which its provider refuses",
                    written_path(&schema.block, place.segments())
                ));
                break;
            }
            (None, None) => break,
        }
    }
    arguments
}

/// The older SDK stores `""`, `0` and `[]` for what was not given. Only it lets a config set `id`.
pub fn is_legacy(schema: &Schema) -> bool {
    schema.block.fields.get("id").is_some_and(|id| id.is_optional && id.is_computed)
}

struct Chooser {
    is_legacy: bool,
    /// A new object with the required arguments alone, if the provider would plan one.
    defaults: Option<Data>,
    /// The lists of objects that may or may not have been written.
    left_out: Vec<KeyPath>,
}

impl Chooser {
    fn value(
        &mut self,
        layout: Layout<'_>,
        data: &Data,
        written: Option<&Written<'_>>,
        path: &KeyPath,
    ) -> Data {
        match (layout, data) {
            (Layout::Object(_), Data::Map(entries)) => {
                let mut chosen = BTreeMap::new();
                for (key, entry) in entries {
                    let (written, path) = (written.map(|it| it.key(key)), path.key(key));
                    let Some(inner) = layout.get(key) else { continue };
                    if self.is_given(layout.field(key), inner, entry, written.as_ref(), &path) {
                        chosen
                            .insert(key.clone(), self.value(inner, entry, written.as_ref(), &path));
                    }
                }
                Data::Map(chosen)
            }
            (Layout::Map(element), Data::Map(entries)) => {
                let each =
                    entries.iter().filter(|(_, entry)| !entry.is_null()).map(|(key, entry)| {
                        let written = written.map(|it| it.key(key));
                        (
                            key.clone(),
                            self.value(element.into(), entry, written.as_ref(), &path.key(key)),
                        )
                    });
                Data::Map(each.collect())
            }
            (Layout::List(element) | Layout::Set(element), Data::List(items)) => {
                let each = items.iter().enumerate();
                Data::List(
                    each.map(|(at, item)| {
                        self.value(element.into(), item, written, &path.index(at))
                    })
                    .collect(),
                )
            }
            _ => data.clone(),
        }
    }

    /// `field` is `None` for a key of an attribute whose type is an object.
    fn is_given(
        &mut self,
        field: Option<&Field>,
        layout: Layout<'_>,
        value: &Data,
        written: Option<&Written<'_>>,
        path: &KeyPath,
    ) -> bool {
        let is_block = field.is_some_and(|it| matches!(it.content, Content::Blocks { .. }));
        let is_no_block = is_block && matches!(value, Data::List(items) if items.is_empty());
        if value.is_null() || is_no_block || field.is_some_and(Field::is_set_by_provider_only) {
            return false;
        }
        if field.is_some_and(|it| it.is_required) {
            return true;
        }
        let is_blank = !is_block && (value.is_empty() || value.clear().is_some_and(|it| it == ""));
        match written {
            Some(written) if written.is_absent() => false,
            Some(written) if written.is_exact => {
                // In a list, only some of the blocks may have had it.
                let is_unset = self.is_legacy && (is_blank || (is_zero(value) && field.is_none()));
                !is_unset || written.spells(&value.reveal_known())
            }
            _ => self.seems_given(field, layout, value, is_blank, path),
        }
    }

    fn seems_given(
        &mut self,
        field: Option<&Field>,
        layout: Layout<'_>,
        value: &Data,
        is_blank: bool,
        path: &KeyPath,
    ) -> bool {
        let top = match path.segments() {
            [Segment::Key(name)] => Some(name.as_str()),
            _ => None,
        };
        let is_computed = field.is_some_and(|it| it.is_computed);
        let is_deprecated = field.is_some_and(|it| it.prose.deprecation.is_some());
        let is_block = field.is_some_and(|it| matches!(it.content, Content::Blocks { .. }));
        if top.is_some_and(|name| NEVER_WRITTEN.contains(&name))
            || (is_deprecated && (is_computed || is_block || is_blank || is_zero(value)))
            || (is_computed && (is_blank || matches!(layout, Layout::Dynamic)))
        {
            return false;
        }
        // Rules and routes: declared here, they would remove those that other resources add.
        if is_computed && layout.item(0).is_some_and(|item| matches!(item, Layout::Object(_))) {
            self.left_out.push(path.clone());
            return false;
        }
        let default = self
            .defaults
            .as_ref()
            .zip(top)
            .map(|(all, name)| all.get(name).filter(|it| !it.has_unknown()));
        match default {
            Some(Some(default)) if !default.is_null() => default != value,
            Some(_) if self.is_legacy => !is_blank && !is_zero(value),
            // A `false` may stand against a default of `true`, so it stays while that is not known.
            _ => !(self.is_legacy && is_blank),
        }
    }
}

fn is_zero(value: &Data) -> bool {
    value.clear().is_some_and(|json| *json == false || json.as_f64() == Some(0.0))
}

/// The places that a refusal is about. One with no path names them in its text.
fn places(refusal: &Diagnostic, arguments: &Data) -> Vec<KeyPath> {
    let path = refusal.attribute.as_ref().map(key_path).unwrap_or_default();
    if !path.segments().is_empty() {
        return vec![path];
    }
    let text = format!("{} {}", refusal.summary, refusal.detail);
    let words: Vec<_> = text.split(|mark: char| !mark.is_alphanumeric() && mark != '_').collect();
    let named = arguments.entries().filter(|(name, _)| words.contains(&name.as_str()));
    named.map(|(name, _)| KeyPath::default().key(name)).collect()
}

/// Why an argument can be left out with no change to the object. The first reason is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Spare {
    Unset,
    /// A `name` beside the `name_prefix` that it was made from.
    Generated,
    Deprecated,
    Computed,
}

/// The arguments at or in `place` that can be left out.
fn spare(schema: &Schema, arguments: &Data, place: &KeyPath) -> Vec<(Spare, KeyPath)> {
    let Some(value) = arguments.at(place) else { return Vec::new() };
    let mut paths = vec![place.clone()];
    // The older SDK names a set, and not the place in it.
    for (inner, _) in value.leaves().into_iter().filter(|(_, leaf)| is_zero(leaf)) {
        paths.push(inner.segments().iter().fold(place.clone(), |path, segment| match segment {
            Segment::Key(key) => path.key(key),
            Segment::Index(index) => path.index(*index),
        }));
    }
    let reason = |path: &KeyPath| {
        let (Segment::Key(name), outer) = path.segments().split_last()? else { return None };
        let layout = outer.iter().try_fold(Layout::from(&*schema.block), Layout::child)?;
        let holder = outer.iter().try_fold(arguments, Data::child)?;
        let (field, value) = (layout.field(name).filter(|it| !it.is_required)?, holder.get(name)?);
        let is_unset = is_zero(value) || value.is_empty() || value.clear() == Some(&Json::from(""));
        match (field.is_computed, &field.prose.deprecation) {
            _ if is_unset => Some(Spare::Unset),
            (true, _) if holder.get(&format!("{name}_prefix")).is_some() => Some(Spare::Generated),
            (_, Some(_)) => Some(Spare::Deprecated),
            (true, None) => Some(Spare::Computed),
            (false, None) => None,
        }
    };
    paths.into_iter().filter_map(|path| Some((reason(&path)?, path))).collect()
}
