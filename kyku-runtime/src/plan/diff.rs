//! The three-way diff of one part: declared, last applied and observed, on declared keys only.

use std::collections::BTreeSet;

use kyku::provider::{Change, KeyPath, Kind, Object, OnChange, Reset, Segment, Sent, Verdict};
use kyku::{Error, Json};

use super::compare::{Match, normal, same, satisfied};
use super::ignore;
use super::names::name_of;
use super::pairs::{Values, pairs};
use crate::crypto::sensitive::conceal;
use crate::data::Data;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Record,
    Update(&'static str),
    Replace,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: KeyPath,
    pub old: Option<Data>,
    pub new: Option<Data>,
    pub effect: Effect,
    /// The declaration is as it was, and the cloud has changed.
    pub drift: bool,
    pub one_way: bool,
    pub note: Option<String>,
}

impl Difference {
    /// One that changes state alone.
    pub fn new(path: &KeyPath, old: Option<Data>, new: Option<Data>) -> Self {
        Self {
            path: path.clone(),
            old,
            new,
            effect: Effect::Record,
            drift: false,
            one_way: false,
            note: None,
        }
    }
}

#[derive(Default)]
pub struct Diff {
    pub differences: Vec<Difference>,
    /// Drift that no update can mend.
    pub unfixable: Vec<Difference>,
    /// Secrets that could not be compared, and whether a change to each could replace.
    pub uncompared: Vec<(KeyPath, bool)>,
    /// Keys that the cloud does not tell.
    pub unread: Vec<KeyPath>,
    pub refusals: Vec<Error>,
    /// Where a change is ignored: what state keeps there, and what a request carries.
    ignored: Vec<(KeyPath, Option<Data>, Option<Data>)>,
}

impl Diff {
    pub fn has(&self, test: impl Fn(Effect) -> bool) -> bool {
        self.differences.iter().any(|difference| test(difference.effect))
    }

    /// What state holds once the differences are applied.
    pub fn recorded(&self, declared: &Data) -> Data {
        let mut config = declared.clone();
        self.ignored.iter().for_each(|(path, kept, _)| config.set(path.segments(), kept.clone()));
        config
    }

    /// What an update sends: the declaration, with the defaults of removed keys.
    pub fn sent(&self, declared: &Data) -> Data {
        let mut config = declared.clone();
        self.ignored.iter().for_each(|(path, _, sent)| config.set(path.segments(), sent.clone()));
        for reset in self.differences.iter().filter(|difference| {
            difference.new.is_some() && declared.at(&difference.path).is_none()
        }) {
            config.set(reset.path.segments(), reset.new.clone());
        }
        config
    }
}

pub struct Sides<'a> {
    pub kind: &'static Kind,
    pub declared: &'a Data,
    pub last: &'a Data,
    /// `None` if the object is simulated, or was not read.
    pub observed: Option<&'a Object>,
    pub ignore_changes: &'a [String],
    /// Its create is not finished: the keys that are sent after it are still to come.
    pub is_new: bool,
}

pub fn diff(sides: &Sides<'_>) -> Diff {
    let ignored =
        sides.ignore_changes.iter().flat_map(|entry| ignore::patterns(sides.kind, entry)).collect();
    let mut walk = Walk { sides, ignored, diff: Diff::default() };
    let observed = sides.observed.map(|object| &object.config);
    walk.visit(
        &KeyPath::default(),
        Values { declared: Some(sides.declared), last: Some(sides.last), observed },
    );
    walk.diff
}

struct Walk<'a> {
    sides: &'a Sides<'a>,
    ignored: Vec<String>,
    diff: Diff,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, path: &KeyPath, values: Values<'a>) {
        let (declared, last) = (
            values.declared.filter(|data| !data.is_null()),
            values.last.filter(|data| !data.is_null()),
        );
        let values =
            Values { declared, last, observed: values.observed.filter(|json| !json.is_null()) };
        if self.sides.observed.is_none()
            && declared == last
            && !declared.is_some_and(Data::has_secret)
        {
            return;
        }
        let is_whole = |key: &kyku::provider::Key| {
            key.canonical.is_some()
                || key.satisfied_by.is_some()
                || matches!(key.on_change, Some(OnChange::Decide(..)))
                || matches!(key.reset, Some(Reset::To(_)))
        };
        if self.sides.kind.form(path, |key| is_whole(key).then_some(())).is_some() {
            return self.leaf(path, values);
        }
        match (declared, last) {
            (None, None) => {}
            (Some(Data::Map(only)), None) | (None, Some(Data::Map(only))) if only.is_empty() => {
                self.leaf(path, values)
            }
            (Some(Data::Map(_)) | None, Some(Data::Map(_)) | None) => {
                let keys = [declared, last]
                    .into_iter()
                    .flatten()
                    .flat_map(|data| data.entries().map(|(key, _)| key));
                for key in keys.collect::<BTreeSet<_>>() {
                    let [declared, last] =
                        [declared, last].map(|side| side.and_then(|data| data.get(key)));
                    self.visit(
                        &path.key(key),
                        Values {
                            declared,
                            last,
                            observed: values.observed.and_then(|json| json.get(key)),
                        },
                    );
                }
            }
            (Some(Data::List(declared)), Some(Data::List(last))) => {
                match pairs(self.sides.kind, path, declared, last, values.observed) {
                    Some(pairs) => {
                        for (index, item) in pairs {
                            let is_kept = item.declared.is_some()
                                && item.last.is_some()
                                && (item.observed.is_some() || values.observed.is_none());
                            if is_kept {
                                self.visit(&path.index(index), item)
                            } else {
                                self.leaf(&path.index(index), item)
                            }
                        }
                    }
                    None => self.leaf(path, values),
                }
            }
            _ => self.leaf(path, values),
        }
    }

    fn leaf(&mut self, path: &KeyPath, values: Values<'a>) {
        let kind = self.sides.kind;
        let edit = match (values.last, values.declared) {
            (Some(last), Some(declared)) => same(kind, path, last, declared),
            (last, declared) => (last == declared).into(),
        };
        let cloud = match values.declared.filter(|_| self.sides.observed.is_some()) {
            Some(declared) => satisfied(kind, path, declared, values.observed),
            None => Match::Unsure,
        };
        let on_change = kind.rule(path, |key| key.on_change).unwrap_or(OnChange::Replace);
        let could_replace = matches!(on_change, OnChange::Replace | OnChange::Decide(..));
        if self.ignored.iter().any(|pattern| path.is_within(pattern))
            && !self.is_sent_late(path, values)
        {
            if edit != Match::Same || cloud == Match::Differs {
                let observed = values
                    .observed
                    .filter(|_| cloud == Match::Differs || values.declared.is_none())
                    .map(|json| json.clone().into());
                self.diff.ignored.push((
                    path.clone(),
                    values.last.cloned(),
                    observed.or_else(|| values.last.cloned()),
                ));
            }
            return;
        }
        match (edit, cloud) {
            (Match::Differs, _) => self.edit(path, values, on_change, cloud),
            (Match::Unsure, Match::Unsure) => {
                self.diff.uncompared.push((path.clone(), could_replace))
            }
            (Match::Unsure, Match::Differs) if could_replace => {
                self.diff.uncompared.push((path.clone(), true))
            }
            (_, Match::Differs) => self.drift(path, values, on_change, edit == Match::Same),
            (_, Match::Unsure)
                if values.declared.is_some_and(|data| !data.is_empty())
                    && kind.rule(path, |key| key.sent) != Some(Sent::Never) =>
            {
                self.diff.unread.push(path.clone());
            }
            _ => {}
        }
    }

    /// Whether this is a key that an unfinished create has yet to send.
    fn is_sent_late(&self, path: &KeyPath, values: Values<'_>) -> bool {
        self.sides.is_new
            && values.last.is_none()
            && self.sides.kind.rule(path, |key| key.sent) == Some(Sent::AfterCreate)
    }

    fn edit(&mut self, path: &KeyPath, values: Values<'a>, on_change: OnChange, cloud: Match) {
        let kind = self.sides.kind;
        // A value that has become a secret may be the same one as before.
        let is_hidden =
            matches!(values.declared, Some(Data::Secret(_) | Data::Unknown { secret: true }));
        let old = values.last.cloned().map(|last| if is_hidden { last.hidden() } else { last });
        let mut difference = Difference::new(path, old, values.declared.cloned());
        let reset = kind.rule(path, |key| key.reset).unwrap_or(Reset::Impossible);
        if let (None, Reset::To(default)) = (values.declared, reset) {
            difference.new = serde_json::from_str::<Json>(default).ok().map(Data::from);
        }
        let new = difference.new.as_ref().and_then(Data::reveal);
        let is = |json: Option<Json>| {
            new.clone().zip(json).is_some_and(|(new, json)| {
                (kind.respelt)(&new, &json) || normal(kind, path, new) == normal(kind, path, json)
            })
        };
        let is_readable = kind.rule(path, |key| key.read) != Some(kyku::provider::Read::Never);
        // A size or a version that the cloud exceeds is met, unless the edit itself lowers it.
        let is_met = || {
            cloud == Match::Same
                && !matches!(on_change, OnChange::Replace)
                && new.as_ref().is_some_and(|json| !json.is_object() && !json.is_array())
                && self
                    .judge(&mut difference.clone(), Values { observed: None, ..values }, on_change)
                    .is_ok()
        };
        let is_there = (is_readable && is(values.observed.cloned()))
            || is_met()
            || (values.declared.is_none()
                && values.observed.is_none()
                && is(values.last.and_then(Data::reveal)));
        let is_empty = [values.declared, values.last].into_iter().flatten().all(Data::is_empty);
        let is_list_item = matches!(path.segments().last(), Some(Segment::Index(_)));
        match on_change {
            OnChange::Record => {}
            OnChange::Replace if is_empty => return,
            _ if is_there => {
                difference.note = Some("what the cloud has meets this already".to_owned())
            }
            OnChange::Update(_) | OnChange::Decide(..)
                if values.declared.is_none()
                    && !is_list_item
                    && matches!(reset, Reset::Impossible) =>
            {
                difference.note = Some(
                    "it cannot be reset: the cloud keeps its value, and Kyku stops watching it"
                        .to_owned(),
                );
            }
            OnChange::Decide(route, _) if self.is_sent_late(path, values) => {
                difference.effect = Effect::Update(route)
            }
            _ => {
                if let Err(refusal) = self.judge(&mut difference, values, on_change) {
                    return self
                        .diff
                        .refusals
                        .push(refusal.context(format!("`{}`", name_of(kind, path))));
                }
            }
        }
        self.diff.differences.push(difference);
    }

    fn drift(&mut self, path: &KeyPath, values: Values<'a>, on_change: OnChange, is_certain: bool) {
        let is_hidden = [values.declared, values.last].into_iter().flatten().any(Data::has_secret);
        let old = values.observed.map(|json| match is_hidden {
            true => Data::default().hidden(),
            false => {
                let mut data = Data::from(json.clone());
                conceal(&mut data, Some(self.sides.kind), path);
                data
            }
        });
        let mut difference = Difference {
            drift: is_certain,
            ..Difference::new(path, old, values.declared.cloned())
        };
        let judged = self.judge(&mut difference, Values { last: None, ..values }, on_change);
        match difference.effect {
            _ if judged.is_err() => self.diff.unfixable.push(difference),
            Effect::Replace => self.diff.unfixable.push(difference),
            Effect::Update(_) => self.diff.differences.push(difference),
            Effect::Record => {}
        }
    }

    /// Sets what the change does, and what the plan says of it.
    fn judge(
        &self,
        difference: &mut Difference,
        values: Values<'a>,
        on_change: OnChange,
    ) -> Result<(), Error> {
        let (kind, path) = (self.sides.kind, &difference.path);
        // The note belongs to the row that says what a change does, or to a later one.
        let rows = kind.keys.iter().rev().filter(|key| path.is_within(key.pattern));
        let note = rows
            .clone()
            .find(|key| key.note.is_some() || key.on_change.is_some())
            .and_then(|key| key.note)
            .map(str::to_owned);
        difference.one_way = rows.clone().any(|key| key.one_way);
        (difference.effect, difference.note) = match on_change {
            OnChange::Record => (Effect::Record, note),
            OnChange::Update(route) => (Effect::Update(route), note),
            OnChange::Decide(route, decide) => {
                let old = values.observed.cloned().or_else(|| values.last.and_then(Data::reveal));
                let new = difference.new.as_ref().and_then(Data::reveal);
                let (config, unread) = (self.sides.declared.reveal_known(), Object::default());
                match decide(&Change::new(
                    path,
                    [old.as_ref(), new.as_ref()],
                    &config,
                    self.sides.observed.unwrap_or(&unread),
                )) {
                    Verdict::UpdateNoting(note) => (Effect::Update(route), Some(note)),
                    Verdict::Replace(why) => (Effect::Replace, Some(why)),
                    Verdict::Refuse(error) => return Err(error),
                    _ => (Effect::Update(route), None),
                }
            }
            _ => (Effect::Replace, note),
        };
        difference.one_way &= difference.effect != Effect::Replace;
        Ok(())
    }
}
