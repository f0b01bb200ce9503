//! A config or a planned object, as users and other resources see it.

use kyku::provider::{KeyPath, Kind, Segment};

use super::{rewritten, slot};
use crate::data::Data;

/// The path as users write it: a block of which there is at most one has no position.
pub(super) fn written(kind: &Kind, path: &KeyPath) -> KeyPath {
    let (mut real, mut written) = (KeyPath::default(), KeyPath::default());
    for segment in path.segments() {
        match segment {
            Segment::Key(key) => (real, written) = (real.key(key), written.key(key)),
            Segment::Index(index) => {
                if !slot(kind, &real).is_single {
                    written = written.index(*index);
                }
                real = real.index(*index);
            }
        }
    }
    written
}

/// The value at `path` as users write it, less what is blank inside its blocks.
pub(super) fn tidied(kind: &Kind, path: &KeyPath, data: &Data) -> Data {
    match data {
        Data::List(items) => {
            let each = items.iter().enumerate();
            let mut items: Vec<_> =
                each.map(|(at, it)| tidied(kind, &path.index(at), it)).collect();
            if items.len() == 1 && slot(kind, path).is_single {
                return items.remove(0);
            }
            Data::List(items)
        }
        Data::Map(entries) => {
            let is_told = |key: &str, value: &Data| {
                let slot = slot(kind, &path.key(key));
                let is_noise = super::differences::is_blank(Some(value))
                    || (slot.is_computed_only && matches!(value, Data::Unknown { .. }));
                !(slot.is_named_by_schema && is_noise)
            };
            let told = entries.iter().filter(|(key, value)| is_told(key, value));
            Data::Map(
                told.map(|(key, it)| (key.clone(), tidied(kind, &path.key(key), it))).collect(),
            )
        }
        leaf => leaf.clone(),
    }
}

/// Each argument of a config by its path, with the blocks taken apart.
pub fn arguments(kind: &Kind, config: &Data) -> Vec<(KeyPath, Data)> {
    let (mut arguments, mut open) = (Vec::new(), vec![(KeyPath::default(), config)]);
    while let Some((path, data)) = open.pop() {
        match data {
            Data::Map(entries) if !entries.is_empty() || path.segments().is_empty() => {
                open.extend(entries.iter().map(|(key, value)| (path.key(key), value)));
            }
            Data::List(items) if items.iter().any(|item| matches!(item, Data::Map(_))) => {
                open.extend(items.iter().enumerate().map(|(at, item)| (path.index(at), item)));
            }
            _ if data.is_null() => {}
            _ => arguments.push((written(kind, &path), data.clone())),
        }
    }
    arguments
}

/// A planned object, for the resources that use it. A set with an unknown item is unknown as a
/// whole, since that item may end up anywhere in it, or equal to another.
pub fn for_outputs(kind: &Kind, planned: &Data) -> Data {
    rewritten(planned, &KeyPath::default(), &mut |path, data| {
        let is_unsettled = matches!(data, Data::List(items) if items.len() > 1)
            && data.has_unknown()
            && slot(kind, path).is_set;
        is_unsettled.then(|| Data::Unknown { secret: data.has_secret() })
    })
}
