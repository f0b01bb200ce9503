//! One pass over the three sides.

use std::collections::BTreeSet;

use kyku::Json;
use kyku::provider::{Drift, Key, KeyPath, OnChange, Read, Reset, Segment, Sent};

use super::compare::{Match, same, satisfied};
use super::effect::{on_change, rule};
use super::pairs::{Values, pairs};
use super::{Diff, Difference, Effect, Ignored, Sides, Uncompared, redact};
use crate::data::Data;
use crate::keys::names::name_of;
use crate::keys::{ignore, is_verbatim, normal};
use crate::state::Status;

/// What the declaration is compared with.
#[derive(Clone, Copy)]
pub(super) enum Last<'a> {
    Applied,
    /// What an update that was cut short sent.
    Attempted(&'a Data),
}

pub(super) fn against<'a>(sides: &'a Sides<'a>, last: Last<'a>) -> Diff {
    let entries = sides.ignore_changes.iter();
    let ignored = entries.flat_map(|entry| ignore::patterns(sides.kind, entry)).collect();
    let found = match sides.kind.drift.zip(sides.observed) {
        Some((find, object)) => find(&sides.declared.reveal_or_null(), object),
        None => Vec::new(),
    };
    let (undeclared, drifted): (Vec<_>, _) = found.into_iter().partition(|it| it.wanted.is_some());
    let mut walk = Walk { sides, last, ignored, drifted, diff: Diff::default() };
    let values = Values {
        declared: Some(sides.declared),
        last: Some(match last {
            Last::Applied => &sides.record.config,
            Last::Attempted(config) => config,
        }),
        observed: sides.observed.map(|object| &object.config),
    };
    walk.visit(&KeyPath::default(), values);
    for drift in undeclared {
        walk.undeclared(drift);
    }
    walk.diff
}

/// Whether the row judges its value as one, and not key by key.
fn is_judged_whole(key: &Key) -> bool {
    key.canonical.is_some()
        || key.satisfied_by.is_some()
        || matches!(key.on_change, Some(OnChange::Decide(..)))
        || matches!(key.reset, Some(Reset::To(_)))
}

struct Walk<'a> {
    sides: &'a Sides<'a>,
    last: Last<'a>,
    ignored: Vec<String>,
    /// The declared places that the provider itself finds to differ.
    drifted: Vec<Drift>,
    diff: Diff,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, path: &KeyPath, values: Values<'a>) {
        let keeps_null = is_verbatim(self.sides.kind, path);
        let values = Values {
            declared: values.declared.filter(|data| keeps_null || !data.is_null()),
            last: values.last.filter(|data| keeps_null || !data.is_null()),
            observed: values.observed.filter(|json| keeps_null || !json.is_null()),
        };
        let Values { declared, last, .. } = values;
        // Two secrets that cannot be read look equal, and must still be reported as not compared.
        let is_unedited = || declared == last && !declared.is_some_and(Data::has_secret);
        if self.sides.observed.is_none() && is_unedited() {
            return;
        }
        if self.sides.kind.form(path, |key| is_judged_whole(key).then_some(())).is_some()
            || self.drifted.iter().any(|drift| drift.path == *path)
        {
            return self.leaf(path, values);
        }
        match (declared, last) {
            (None, None) => {}
            (Some(Data::Map(only)), None) | (None, Some(Data::Map(only))) if only.is_empty() => {
                self.leaf(path, values);
            }
            (Some(Data::Map(_)) | None, Some(Data::Map(_)) | None) => self.entries(path, values),
            (Some(Data::List(declared)), Some(Data::List(last))) => {
                match pairs(self.sides.kind, path, declared, last, values.observed) {
                    Some(items) => self.items(path, items, values.observed.is_some()),
                    None => self.leaf(path, values),
                }
            }
            _ => self.leaf(path, values),
        }
    }

    fn entries(&mut self, path: &KeyPath, values: Values<'a>) {
        let entries = values.declared.into_iter().chain(values.last).flat_map(Data::entries);
        for key in entries.map(|(key, _)| key).collect::<BTreeSet<_>>() {
            let inner = Values {
                declared: values.declared.and_then(|data| data.get(key)),
                last: values.last.and_then(|data| data.get(key)),
                observed: values.observed.and_then(|json| json.get(key)),
            };
            self.visit(&path.key(key), inner);
        }
    }

    /// An item that is added, removed or lost is one difference. One that stays is looked into.
    fn items(&mut self, path: &KeyPath, items: Vec<(usize, Values<'a>)>, is_list_observed: bool) {
        for (index, item) in items {
            let is_lost = is_list_observed && item.observed.is_none();
            if item.declared.is_some() && item.last.is_some() && !is_lost {
                self.visit(&path.index(index), item);
            } else {
                self.leaf(&path.index(index), item);
            }
        }
    }

    fn leaf(&mut self, path: &KeyPath, values: Values<'a>) {
        let kind = self.sides.kind;
        let edit = match (values.last, values.declared) {
            (Some(last), Some(declared)) => same(kind, path, last, declared),
            (last, declared) => (last == declared).into(),
        };
        let is_inside = |drift: &Drift| drift.path.segments().starts_with(path.segments());
        let cloud = match values.declared {
            Some(_) if self.drifted.iter().any(is_inside) => Match::Differs,
            Some(declared) if self.sides.observed.is_some() => {
                satisfied(kind, path, declared, values.observed)
            }
            _ => Match::Unsure,
        };
        if self.is_ignored(path, values) {
            return self.ignore(path, values, edit, cloud);
        }
        let could_replace =
            matches!(on_change(self.sides, path), OnChange::Replace | OnChange::Decide(..));
        let uncompared = || Uncompared { path: path.clone(), could_replace };
        match (edit, cloud) {
            (Match::Differs, _) => self.edit(path, values, cloud),
            (Match::Unsure, Match::Unsure) => self.diff.uncompared.push(uncompared()),
            // An edit would replace it and drift would not, and there is no telling which this is.
            (Match::Unsure, Match::Differs) if could_replace => {
                self.diff.uncompared.push(uncompared());
            }
            (_, Match::Differs) => self.drift(path, values, edit == Match::Same),
            (_, Match::Unsure) => {
                let is_sent = kind.rule(path, |key| key.sent) != Some(Sent::Never);
                if is_sent && values.declared.is_some_and(|data| !data.is_empty()) {
                    self.diff.unread.push(path.clone());
                }
            }
            (_, Match::Same) => {}
        }
    }

    /// Drift in what the object is made of, which no key declares.
    fn undeclared(&mut self, Drift { path, wanted, .. }: Drift) {
        let wanted = wanted.map(Data::from);
        let observed = self.sides.observed.and_then(|object| path.find(&object.config));
        let values = Values { declared: wanted.as_ref(), last: None, observed };
        if !self.is_ignored(&path, values) {
            self.drift(&path, values, true);
        }
    }

    fn is_ignored(&self, path: &KeyPath, values: Values<'_>) -> bool {
        self.ignored.iter().any(|pattern| path.is_within(pattern))
            && !self.is_yet_to_send(path, values)
    }

    /// Whether this is a key that an unfinished create has yet to send.
    fn is_yet_to_send(&self, path: &KeyPath, values: Values<'_>) -> bool {
        self.sides.record.status == Status::Creating
            && values.last.is_none()
            && self.sides.kind.rule(path, |key| key.sent) == Some(Sent::AfterCreate)
    }

    /// An update of other keys must leave this one as the cloud has it.
    fn ignore(&mut self, path: &KeyPath, values: Values<'a>, edit: Match, cloud: Match) {
        if edit == Match::Same && cloud != Match::Differs {
            return;
        }
        let sent = match values.observed {
            Some(json) if cloud == Match::Differs || values.declared.is_none() => {
                Some(json.clone().into())
            }
            _ => values.last.cloned(),
        };
        self.diff.ignored.push(Ignored {
            path: path.clone(),
            recorded: values.last.cloned(),
            sent,
        });
    }

    fn edit(&mut self, path: &KeyPath, values: Values<'a>, cloud: Match) {
        let kind = self.sides.kind;
        let reset = kind.rule(path, |key| key.reset).unwrap_or(Reset::Impossible);
        let new = match (values.declared, reset) {
            (None, Reset::To(default)) => {
                serde_json::from_str::<Json>(default).ok().map(Data::from)
            }
            (declared, _) => declared.cloned(),
        };
        let wanted = new.as_ref().and_then(Data::reveal);
        let mut difference = Difference::new(path, shown_last(values), new);
        let is_empty = values.declared.into_iter().chain(values.last).all(Data::is_empty);
        let is_list_item = matches!(path.segments().last(), Some(Segment::Index(_)));
        let cannot_reset =
            values.declared.is_none() && !is_list_item && matches!(reset, Reset::Impossible);
        match on_change(self.sides, path) {
            OnChange::Record => {}
            OnChange::Replace if is_empty => return,
            _ if self.is_there_already(path, values, wanted.as_ref(), cloud) => {
                difference.note = Some("what the cloud has meets this already".to_owned());
            }
            OnChange::Update(_) | OnChange::Decide(..) if cannot_reset => {
                let note =
                    "it cannot be reset: the cloud keeps its value, and Kyku stops watching it";
                difference.note = Some(note.to_owned());
            }
            OnChange::Decide(route, _) if self.is_yet_to_send(path, values) => {
                difference.effect = Effect::Update(route);
            }
            _ => {
                let old = values.observed.cloned().or_else(|| values.last.and_then(Data::reveal));
                match rule(self.sides, path, old.as_ref(), wanted.as_ref()) {
                    Ok(ruling) => difference = ruling.apply_to(difference),
                    Err(refusal) => {
                        let name = name_of(kind, path);
                        return self.diff.refusals.push(refusal.context(format!("`{name}`")));
                    }
                }
            }
        }
        // A plan prints a null as it does a key that is not there.
        if values.declared.is_some_and(Data::is_null) {
            difference.note.get_or_insert_with(|| "it is set to null".to_owned());
        } else if values.last.is_some_and(Data::is_null) {
            difference.note.get_or_insert_with(|| "it is no longer set to null".to_owned());
        }
        self.diff.differences.push(difference);
    }

    /// Whether the cloud needs no call to have what is `wanted`.
    fn is_there_already(
        &self,
        path: &KeyPath,
        values: Values<'_>,
        wanted: Option<&Json>,
        cloud: Match,
    ) -> bool {
        let (kind, on_change) = (self.sides.kind, on_change(self.sides, path));
        let Some(wanted) = wanted else { return false };
        // An update of several calls can be half made, and still read as it was before.
        if matches!((self.last, on_change), (Last::Attempted(_), OnChange::Update(_))) {
            return false;
        }
        let is_wanted = |json: &Json| {
            (kind.respelt)(wanted, json)
                || normal(kind, path, wanted.clone()) == normal(kind, path, json.clone())
        };
        let is_readable = kind.rule(path, |key| key.read) != Some(Read::Never);
        if is_readable && values.observed.is_some_and(is_wanted) {
            return true;
        }
        let last = values.last.and_then(Data::reveal);
        // A key is removed that was set to its default anyway.
        if values.declared.is_none() && values.observed.is_none() {
            return last.as_ref().is_some_and(is_wanted);
        }
        // A size or a version that the cloud exceeds is met, unless the edit itself lowers it.
        cloud == Match::Same
            && !matches!(on_change, OnChange::Replace)
            && !wanted.is_object()
            && !wanted.is_array()
            && rule(self.sides, path, last.as_ref(), Some(wanted)).is_ok()
    }

    fn drift(&mut self, path: &KeyPath, values: Values<'_>, is_certain: bool) {
        let old = redact::observed(self.sides, path, values);
        let is_redacted = old.as_ref().is_some_and(Data::has_secret);
        let mut difference = Difference {
            is_observed: true,
            drift: is_certain,
            ..Difference::new(path, old, values.declared.cloned())
        };
        let wanted = values.declared.and_then(Data::reveal);
        let Ok(ruling) = rule(self.sides, path, values.observed, wanted.as_ref()) else {
            return self.diff.unfixable.push(difference);
        };
        difference = ruling.apply_to(difference);
        if is_redacted {
            // A provider's note may quote the value.
            difference.note = None;
        }
        match difference.effect {
            // Drift alone never destroys anything.
            Effect::Replace => self.diff.unfixable.push(difference),
            Effect::Update(_) => self.diff.differences.push(difference),
            Effect::Record => {}
        }
    }
}

/// What was last applied, hidden if it has become a secret: it may be the same value as before.
fn shown_last(values: Values<'_>) -> Option<Data> {
    let last = values.last?;
    let is_secret_now =
        matches!(values.declared, Some(Data::Secret(_) | Data::Unknown { secret: true }));
    Some(if is_secret_now && !last.has_secret() { Data::redacted() } else { last.clone() })
}
