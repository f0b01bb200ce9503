//! Which items of a list are one item, across the three sides of a diff.

use std::collections::HashSet;

use kyku::Json;
use kyku::provider::{KeyPath, Kind, List};

use super::compare::same_scalar;
use crate::data::Data;

/// What each side has at one path.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub declared: Option<&'a Data>,
    pub last: Option<&'a Data>,
    pub observed: Option<&'a Json>,
}

/// The items of a list side by side, if it is one whose items are compared one by one.
pub(super) fn pairs<'a>(
    kind: &Kind,
    path: &KeyPath,
    declared: &'a [Data],
    last: &'a [Data],
    observed: Option<&'a Json>,
) -> Option<Vec<(usize, Values<'a>)>> {
    let observed = observed.and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
    let by = match kind.list_at(path) {
        List::Keyed(by) => by,
        List::ByPosition => {
            let at = |index| {
                (
                    index,
                    Values {
                        declared: declared.get(index),
                        last: last.get(index),
                        observed: observed.get(index),
                    },
                )
            };
            return Some((0..declared.len().max(last.len())).map(at).collect());
        }
        _ => return None,
    };
    let keys = |items: &'a [Data]| {
        let keys: Vec<&Json> =
            items.iter().map(|item| item.get(by)?.clear()).collect::<Option<_>>()?;
        (keys.iter().collect::<HashSet<_>>().len() == keys.len()).then_some(keys)
    };
    let (new, old) = (keys(declared)?, keys(last)?);
    // Where order has a meaning, as among init containers, a new order is a change of the whole.
    if !new.iter().filter(|key| old.contains(key)).eq(old.iter().filter(|key| new.contains(key))) {
        return None;
    }
    let seen = |key: &Json| {
        observed.iter().find(|item| item.get(by).is_some_and(|other| same_scalar(key, other)))
    };
    let kept = new.iter().zip(declared).enumerate().map(|(index, (key, item))| {
        let last = old.iter().zip(last).find(|(other, _)| *other == key).map(|(_, item)| item);
        (index, Values { declared: Some(item), last, observed: seen(key) })
    });
    // A removed item is placed after the declared ones, where its path names no other.
    let removed = old.iter().zip(last).filter(|(key, _)| !new.contains(key)).enumerate();
    let removed = removed.map(|(index, (key, item))| {
        (declared.len() + index, Values { declared: None, last: Some(item), observed: seen(key) })
    });
    Some(kept.chain(removed).collect())
}
