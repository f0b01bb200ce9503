//! What the user calls the keys of a request.

use kyku::provider::{KeyPath, Kind, Segment};

/// The portable field that the key at `path` carries.
pub fn field_of(kind: &Kind, path: &KeyPath) -> Option<&'static str> {
    kind.rule(path, |key| key.field)
}

/// What the user calls the key at `path`.
pub fn name_of(kind: &Kind, path: &KeyPath) -> String {
    let row = kind.keys.iter().rev().find(|key| key.field.is_some() && path.is_within(key.pattern));
    let Some((row, field)) = row.and_then(|row| Some((row, row.field?))) else {
        return path.to_string();
    };
    let depth = if path.matches(row.pattern) { usize::MAX } else { row.pattern.split('.').count() };
    let inner = path.segments().iter().skip(depth).fold(KeyPath::dotted(field), |name, segment| {
        match segment {
            Segment::Key(key) => name.key(key),
            Segment::Index(index) => name.index(*index),
        }
    });
    inner.to_string()
}
