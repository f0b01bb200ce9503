//! What a plan shows of a change that a provider has judged.

use kyku::Json;
use kyku::provider::{KeyPath, Kind, Segment};

use super::shown::{tidied, written};
use super::slot;
use crate::data::{Data, MAX_DEPTH};
use crate::diff::{Difference, Effect, Match, same};
use crate::keys::{outside_lists, overlaps};

/// An object before and after, both with their secrets marked.
pub struct Comparison<'a> {
    pub kind: &'a Kind,
    pub old: &'a Data,
    pub new: &'a Data,
    /// The config that was last applied, and the one that is declared.
    pub last: &'a Data,
    pub declared: &'a Data,
    /// Where the provider says that a change takes a new object.
    pub replacing: &'a [KeyPath],
}

/// One place where the two differ.
struct Change {
    path: KeyPath,
    /// The rest of the way, inside JSON text.
    inner: KeyPath,
    old: Option<Data>,
    new: Option<Data>,
    note: Option<&'static str>,
}

impl Comparison<'_> {
    /// Each difference that tells the reader something. If none does, the others are shown, since a
    /// change must have a cause.
    pub fn differences(&self) -> Vec<Difference> {
        let mut changes = Vec::new();
        self.compare(&KeyPath::default(), Some(self.old), Some(self.new), &mut changes);
        let replaces = self.which_replace(&changes);
        let mut is_shown: Vec<_> = changes
            .iter()
            .zip(&replaces)
            .map(|(change, replaces)| *replaces || !self.is_noise(change, &changes))
            .collect();
        if !is_shown.contains(&true) {
            is_shown.fill(true);
        }
        let each = changes.iter().zip(replaces).zip(is_shown).filter(|(_, is_shown)| *is_shown);
        each.map(|((change, replaces), _)| self.difference(change, replaces)).collect()
    }

    fn compare(
        &self,
        path: &KeyPath,
        old: Option<&Data>,
        new: Option<&Data>,
        out: &mut Vec<Change>,
    ) {
        let (old, new) = (old.filter(|it| !it.is_null()), new.filter(|it| !it.is_null()));
        if self.is_equal(path, old, new) {
            return;
        }
        match (old, new) {
            (Some(Data::Map(_)), Some(Data::Map(_))) => self.compare_entries(path, old, new, out),
            (Some(map @ Data::Map(_)), None) | (None, Some(map @ Data::Map(_)))
                if !map.is_empty()
                    && !slot(self.kind, &first_entry(path, map)).is_named_by_schema =>
            {
                self.compare_entries(path, old, new, out);
            }
            (Some(Data::List(old)), Some(Data::List(new)))
                if has_blocks(old) || has_blocks(new) =>
            {
                for (index, old, new) in self.pairs(path, old, new) {
                    self.compare(&path.index(index), old, new, out);
                }
            }
            _ => match old.and_then(as_json).zip(new.and_then(as_json)) {
                Some((old_json, new_json)) if old_json != new_json => {
                    compare_json(path, &KeyPath::default(), Some(&old_json), Some(&new_json), out);
                }
                parsed => out.push(Change {
                    path: path.clone(),
                    inner: KeyPath::default(),
                    old: old.map(|it| tidied(self.kind, path, it)),
                    new: new.map(|it| tidied(self.kind, path, it)),
                    note: parsed.map(|_| "the same JSON, written differently"),
                }),
            },
        }
    }

    fn compare_entries(
        &self,
        path: &KeyPath,
        old: Option<&Data>,
        new: Option<&Data>,
        out: &mut Vec<Change>,
    ) {
        let entries = old.into_iter().chain(new).flat_map(Data::entries);
        for key in entries.map(|(key, _)| key).collect::<std::collections::BTreeSet<_>>() {
            let [old, new] = [old, new].map(|side| side.and_then(|it| it.get(key)));
            self.compare(&path.key(key), old, new, out);
        }
    }

    fn is_equal(&self, path: &KeyPath, old: Option<&Data>, new: Option<&Data>) -> bool {
        match (old, new) {
            (Some(old), Some(new)) => same(self.kind, path, old, new) != Match::Differs,
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// The blocks that are compared with each other. A set's have no order, so those that stay are
    /// left out, and the rest pair up only if there is one on each side.
    fn pairs<'d>(
        &self,
        path: &KeyPath,
        old: &'d [Data],
        new: &'d [Data],
    ) -> Vec<(usize, Option<&'d Data>, Option<&'d Data>)> {
        if !slot(self.kind, path).is_set {
            let positions = 0..old.len().max(new.len());
            return positions.map(|index| (index, old.get(index), new.get(index))).collect();
        }
        let only_in = |items: &'d [Data], others: &[Data]| -> Vec<_> {
            let stays = |item| others.iter().any(|other| is_same_but_for_blanks(item, other));
            items.iter().enumerate().filter(|(_, item)| !stays(item)).collect()
        };
        match (only_in(old, new).as_slice(), only_in(new, old).as_slice()) {
            ([(_, old)], [(index, new)]) => vec![(*index, Some(*old), Some(*new))],
            ([], []) => {
                old.iter().zip(new).zip(0..).map(|((a, b), at)| (at, Some(a), Some(b))).collect()
            }
            (removed, added) => {
                let removed = removed.iter().map(|(index, item)| (*index, Some(*item), None));
                removed
                    .chain(added.iter().map(|(index, item)| (*index, None, Some(*item))))
                    .collect()
            }
        }
    }

    /// For each change, whether it is one that takes a new object.
    fn which_replace(&self, changes: &[Change]) -> Vec<bool> {
        let mut replaces = vec![false; changes.len()];
        for path in self.replacing {
            // A provider cannot name a place inside a set, and positions differ between the sides.
            let is_exact = changes.iter().any(|change| overlaps(&change.path, path));
            let path = if is_exact { path.clone() } else { outside_lists(path) };
            for (change, replaces) in changes.iter().zip(&mut replaces) {
                *replaces |= overlaps(&change.path, &path);
            }
        }
        replaces
    }

    /// Whether it follows from other changes, or is a provider's way of saying "nothing".
    fn is_noise(&self, change: &Change, all: &[Change]) -> bool {
        let declared = self.declared.at(&argument_of(&change.path));
        if matches!(change.new, Some(Data::Unknown { .. })) {
            return !declared.is_some_and(Data::has_unknown);
        }
        // `tags_all` repeats `tags`.
        let repeats = |other: &Change| {
            self.declared.at(&argument_of(&other.path)).is_some()
                && change.path.segments().len() > 1
                && other.path.segments().get(1..) == change.path.segments().get(1..)
                && (&other.old, &other.new) == (&change.old, &change.new)
        };
        (is_zero(change.old.as_ref()) && is_zero(change.new.as_ref()))
            || slot(self.kind, &change.path).is_computed_only
            || (declared.is_none() && all.iter().any(repeats))
    }

    fn difference(&self, change: &Change, replaces: bool) -> Difference {
        let mut path = written(self.kind, &change.path);
        for segment in change.inner.segments() {
            path = match segment {
                Segment::Key(key) => path.key(key),
                Segment::Index(index) => path.index(*index),
            };
        }
        // An entry of a map has drifted even if another was edited.
        let argument = outside_lists(&change.path);
        let is_declared_as_before = self.declared.at(&argument_of(&change.path)).is_some()
            && self.is_equal(&argument, self.last.at(&argument), self.declared.at(&argument));
        Difference {
            effect: if replaces { Effect::Replace } else { Effect::Update("") },
            is_observed: true,
            drift: is_declared_as_before
                && !change.new.as_ref().is_some_and(Data::has_unknown)
                && !slot(self.kind, &change.path).is_computed_only,
            note: change.note.map(str::to_owned),
            ..Difference::new(&path, change.old.clone(), change.new.clone())
        }
    }
}

/// The argument that `path` lies in.
pub fn argument_of(path: &KeyPath) -> KeyPath {
    match path.segments().first() {
        Some(Segment::Key(key)) => KeyPath::default().key(key),
        _ => KeyPath::default(),
    }
}

fn first_entry(path: &KeyPath, map: &Data) -> KeyPath {
    path.key(map.entries().next().map_or("", |(key, _)| key))
}

fn has_blocks(items: &[Data]) -> bool {
    items.iter().any(|item| matches!(item, Data::Map(_)))
}

/// Plain text that is a JSON object or list, such as a policy.
fn as_json(data: &Data) -> Option<Json> {
    let Data::Plain(Json::String(text)) = data else { return None };
    let json: Json = serde_json::from_str(text).ok()?;
    let parsed = Data::from(json.clone());
    (!parsed.is_leaf() && parsed.depth() <= MAX_DEPTH).then_some(json)
}

fn compare_json(
    path: &KeyPath,
    inner: &KeyPath,
    old: Option<&Json>,
    new: Option<&Json>,
    out: &mut Vec<Change>,
) {
    match (old, new) {
        _ if old == new => {}
        (Some(Json::Object(old)), Some(Json::Object(new))) => {
            for key in old.keys().chain(new.keys()).collect::<std::collections::BTreeSet<_>>() {
                compare_json(path, &inner.key(key), old.get(key), new.get(key), out);
            }
        }
        (Some(Json::Array(old)), Some(Json::Array(new))) if new.iter().any(Json::is_object) => {
            for index in 0..old.len().max(new.len()) {
                compare_json(path, &inner.index(index), old.get(index), new.get(index), out);
            }
        }
        _ => out.push(Change {
            path: path.clone(),
            inner: inner.clone(),
            old: old.cloned().map(Data::from),
            new: new.cloned().map(Data::from),
            note: None,
        }),
    }
}

/// Null, or what older providers put in its place when they read an object.
pub(super) fn is_blank(data: Option<&Data>) -> bool {
    data.is_none_or(|it| it.is_null() || it.is_empty() || *it == Data::Plain("".into()))
}

/// The same, or what they put in its place when they apply.
fn is_zero(data: Option<&Data>) -> bool {
    is_blank(data) || matches!(data, Some(Data::Plain(json)) if *json == false || *json == 0)
}

/// Whether the two differ only in how they say that there is nothing.
pub fn is_same_but_for_blanks(a: &Data, b: &Data) -> bool {
    match (a, b) {
        (Data::Map(_), Data::Map(_)) => {
            a.entries().chain(b.entries()).all(|(key, _)| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => is_same_but_for_blanks(a, b),
                (a, b) => is_blank(a) && is_blank(b),
            })
        }
        (Data::List(a), Data::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_but_for_blanks(a, b))
        }
        (Data::Unknown { .. }, _) => false,
        _ => a == b || (is_blank(Some(a)) && is_blank(Some(b))),
    }
}
