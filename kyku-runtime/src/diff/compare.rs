//! Whether two spellings mean one value.

use kyku::__private::Expr;
use kyku::Json;
use kyku::provider::{KeyPath, Kind, List, Read};

use crate::data::Data;
use crate::keys::{is_verbatim, normal};

/// Ordered so that the greatest of several answers is the answer for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Same,
    /// One side cannot be read.
    Unsure,
    Differs,
}

impl From<bool> for Match {
    fn from(same: bool) -> Self {
        if same { Self::Same } else { Self::Differs }
    }
}

fn all(matches: impl Iterator<Item = Match>) -> Match {
    matches.max().unwrap_or(Match::Same)
}

/// Compares what was last applied with what is declared.
pub fn same(kind: &Kind, path: &KeyPath, last: &Data, declared: &Data) -> Match {
    if declared.has_unknown() {
        return Match::Differs;
    }
    match (last.reveal(), declared.reveal()) {
        (Some(last), Some(declared)) => {
            (last == declared || normal(kind, path, last) == normal(kind, path, declared)).into()
        }
        _ => same_outline(kind, path, last, declared),
    }
}

/// The same, for values with a secret that cannot be read.
fn same_outline(kind: &Kind, path: &KeyPath, last: &Data, declared: &Data) -> Match {
    match (last, declared) {
        (Data::Map(last), Data::Map(declared)) if last.keys().eq(declared.keys()) => all(last
            .iter()
            .zip(declared.values())
            .map(|((key, last), declared)| same(kind, &path.key(key), last, declared))),
        (Data::List(last), Data::List(declared)) if last.len() == declared.len() => all(last
            .iter()
            .zip(declared)
            .enumerate()
            .map(|(index, (last, declared))| same(kind, &path.index(index), last, declared))),
        (Data::Secret(last), Data::Secret(declared)) => {
            match last.origin.as_ref().zip(declared.origin.as_ref()) {
                Some((last, declared)) if last != declared => Match::Differs,
                _ => Match::Unsure,
            }
        }
        (Data::Secret(_), _) | (_, Data::Secret(_)) => Match::Unsure,
        _ => Match::Differs,
    }
}

/// Whether the cloud has what is declared. What it has besides is no difference.
pub fn satisfied(kind: &Kind, path: &KeyPath, declared: &Data, observed: Option<&Json>) -> Match {
    let read = kind.rule(path, |key| key.read).unwrap_or(Read::IfPresent);
    if read == Read::Never && declared.is_leaf() {
        return Match::Unsure;
    }
    if is_verbatim(kind, path) {
        return observed.map_or(Match::Differs, |observed| as_written(kind, declared, observed));
    }
    let observed = observed.filter(|json| !json.is_null());
    let (canonical, test) =
        (kind.form(path, |key| key.canonical), kind.form(path, |key| key.satisfied_by));
    if canonical.is_none() && test.is_none() && !matches!(declared, Data::Secret(_)) {
        return satisfied_as_spelt(kind, path, declared, observed, read);
    }
    let Some(declared) = declared.reveal().filter(|_| read != Read::Never) else {
        return Match::Unsure;
    };
    if test.zip(observed).is_some_and(|(test, observed)| test(&declared, observed)) {
        return Match::Same;
    }
    let canonical = canonical.unwrap_or(Json::clone);
    let observed = observed.map(canonical).filter(|json| !json.is_null());
    satisfied_as_spelt(kind, path, &canonical(&declared).into(), observed.as_ref(), read)
}

fn as_written(kind: &Kind, declared: &Data, observed: &Json) -> Match {
    match (declared, observed) {
        (Data::Map(entries), Json::Object(others)) if entries.len() == others.len() => {
            all(entries.iter().map(|(key, value)| {
                others.get(key).map_or(Match::Differs, |other| as_written(kind, value, other))
            }))
        }
        (Data::List(items), Json::Array(others)) if items.len() == others.len() => {
            all(items.iter().zip(others).map(|(item, other)| as_written(kind, item, other)))
        }
        (Data::Plain(json), _) => (json == observed || (kind.respelt)(json, observed)).into(),
        (Data::Map(_) | Data::List(_), _) => Match::Differs,
        (hidden, _) => match hidden.clear() {
            Some(json) => as_written(kind, &json.clone().into(), observed),
            None => Match::Unsure,
        },
    }
}

fn satisfied_as_spelt(
    kind: &Kind,
    path: &KeyPath,
    declared: &Data,
    observed: Option<&Json>,
    read: Read,
) -> Match {
    match (declared, observed) {
        (Data::Map(entries), None | Some(Json::Object(_)))
            if !entries.is_empty() || observed.is_some() =>
        {
            all(entries.iter().map(|(key, value)| {
                satisfied(kind, &path.key(key), value, observed.and_then(|json| json.get(key)))
            }))
        }
        (Data::Unknown { .. } | Data::Secret(_) | Data::Plain(Json::Null), _) => Match::Unsure,
        _ if read == Read::Never => Match::Unsure,
        (_, None) if read == Read::Always && !is_blank(declared) => Match::Differs,
        (_, None) => Match::Unsure,
        (Data::List(items), Some(Json::Array(others))) => satisfied_list(kind, path, items, others),
        (Data::Plain(declared), Some(observed)) => {
            (same_scalar(declared, observed) || (kind.respelt)(declared, observed)).into()
        }
        _ => Match::Differs,
    }
}

fn satisfied_list(kind: &Kind, path: &KeyPath, items: &[Data], others: &[Json]) -> Match {
    let pair = |index: usize, item: &Data, other: &Json| {
        satisfied(kind, &path.index(index), item, Some(other))
    };
    let each = || items.iter().enumerate();
    let each_is_there = || {
        all(each().map(|(index, item)| {
            others.iter().map(|other| pair(index, item, other)).min().unwrap_or(Match::Differs)
        }))
    };
    match kind.list_at(path) {
        List::Keyed(_) => each_is_there(),
        List::Set => {
            let is_declared =
                |other| each().any(|(index, item)| pair(index, item, other) != Match::Differs);
            each_is_there().max(others.iter().all(is_declared).into())
        }
        list if others.len() == items.len()
            || (list == List::ByPosition && others.len() > items.len()) =>
        {
            all(each().zip(others).map(|((index, item), other)| pair(index, item, other)))
        }
        _ => Match::Differs,
    }
}

/// Clouds leave these out of their replies.
fn is_blank(data: &Data) -> bool {
    match data {
        Data::List(items) => items.is_empty(),
        Data::Map(entries) => entries.is_empty(),
        Data::Plain(json) => *json == false || *json == "" || json.as_f64() == Some(0.0),
        _ => false,
    }
}

/// Clouds return some numbers and flags as text, and whole numbers as fractions.
pub(super) fn same_scalar(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(x), Json::Number(y)) if x.is_f64() || y.is_f64() => x.as_f64() == y.as_f64(),
        (Json::String(text), other @ (Json::Number(_) | Json::Bool(_)))
        | (other @ (Json::Number(_) | Json::Bool(_)), Json::String(text)) => {
            *text == Expr::text_of(other)
        }
        _ => a == b,
    }
}
