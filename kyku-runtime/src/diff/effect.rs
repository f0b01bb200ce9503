//! What the table says that one change does.

use kyku::provider::{Change, KeyPath, Object, OnChange, Verdict};
use kyku::{Json, Result};

use super::{Difference, Effect, Sides};

/// A change's effect, and what the plan says of it.
pub(super) struct Ruling {
    effect: Effect,
    note: Option<String>,
    one_way: bool,
}

impl Ruling {
    pub fn apply_to(self, difference: Difference) -> Difference {
        Difference { effect: self.effect, note: self.note, one_way: self.one_way, ..difference }
    }
}

/// A key that no row covers is create-only.
pub(super) fn on_change(sides: &Sides<'_>, path: &KeyPath) -> OnChange {
    sides.kind.rule(path, |key| key.on_change).unwrap_or(OnChange::Replace)
}

/// Rules on a change from `old` to `new`. An error means that the cloud cannot make it.
pub(super) fn rule(
    sides: &Sides<'_>,
    path: &KeyPath,
    old: Option<&Json>,
    new: Option<&Json>,
) -> Result<Ruling> {
    let rows = || sides.kind.keys.iter().rev().filter(|key| path.is_within(key.pattern));
    // The note belongs to the row that says what a change does, or to a later one.
    let noting = rows().find(|key| key.note.is_some() || key.on_change.is_some());
    let note = noting.and_then(|key| key.note).map(str::to_owned);
    let (effect, note) = match on_change(sides, path) {
        OnChange::Record => (Effect::Record, note),
        OnChange::Update(route) => (Effect::Update(route), note),
        OnChange::Decide(route, decide) => {
            let (config, unread) = (sides.declared.reveal_known(), Object::default());
            let observed = sides.observed.unwrap_or(&unread);
            match decide(&Change::new(path, [old, new], &config, observed)) {
                Verdict::UpdateNoting(note) => (Effect::Update(route), Some(note)),
                Verdict::Replace(why) => (Effect::Replace, Some(why)),
                Verdict::Refuse(error) => return Err(error),
                _ => (Effect::Update(route), None),
            }
        }
        _ => (Effect::Replace, note),
    };
    let one_way = effect != Effect::Replace && rows().any(|key| key.one_way);
    Ok(Ruling { effect, note, one_way })
}
