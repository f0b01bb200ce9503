//! The three-way diff of one part: declared, last applied and observed, on declared keys only.
//! The kind's table says what each difference takes.

mod compare;
mod effect;
mod pairs;
mod redact;
mod walk;

pub use compare::{Match, same, satisfied};
use kyku::Error;
use kyku::provider::{KeyPath, Kind, Object};
pub use redact::suspects;

use crate::data::Data;
use crate::keys::overlaps;
use crate::state::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Only state changes.
    Record,
    /// The object is updated, by this route.
    Update(&'static str),
    Replace,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: KeyPath,
    pub old: Option<Data>,
    pub new: Option<Data>,
    pub effect: Effect,
    /// Whether `old` is the cloud's value, and not one that was applied.
    pub is_observed: bool,
    /// The declaration is certainly as it was, and the cloud has changed.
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
            is_observed: false,
            drift: false,
            one_way: false,
            note: None,
        }
    }
}

/// A secret that could not be compared with what was last applied.
#[derive(Clone, Debug)]
pub struct Uncompared {
    pub path: KeyPath,
    pub could_replace: bool,
}

#[derive(Default)]
pub struct Diff {
    pub differences: Vec<Difference>,
    /// Drift that no update can mend.
    pub unfixable: Vec<Difference>,
    pub uncompared: Vec<Uncompared>,
    /// Keys that the cloud does not tell.
    pub unread: Vec<KeyPath>,
    pub refusals: Vec<Error>,
    ignored: Vec<Ignored>,
}

/// A change that `ignore_changes` leaves out.
struct Ignored {
    path: KeyPath,
    /// What state keeps there.
    recorded: Option<Data>,
    /// What a request carries there.
    sent: Option<Data>,
}

impl Diff {
    pub fn replaces(&self) -> bool {
        self.differences.iter().any(|it| it.effect == Effect::Replace)
    }

    pub fn changes_object(&self) -> bool {
        self.differences.iter().any(|it| it.effect != Effect::Record)
    }

    /// What state holds once the differences are applied.
    pub fn recorded(&self, declared: &Data) -> Data {
        let mut config = declared.clone();
        for ignored in &self.ignored {
            config.set(ignored.path.segments(), ignored.recorded.clone());
        }
        config
    }

    /// What an update sends: the declaration, with the defaults of removed keys.
    pub fn sent(&self, declared: &Data) -> Data {
        let mut config = declared.clone();
        for ignored in &self.ignored {
            config.set(ignored.path.segments(), ignored.sent.clone());
        }
        for difference in &self.differences {
            if difference.new.is_some() && declared.at(&difference.path).is_none() {
                config.set(difference.path.segments(), difference.new.clone());
            }
        }
        config
    }

    /// Adds an update that undoes what an unfinished one may have done, unless an edit covers it.
    fn undo(&mut self, mut update: Difference) {
        let is_covering = |it: &Difference| {
            overlaps(&it.path, &update.path) && it.effect != Effect::Record && !it.is_observed
        };
        if self.differences.iter().any(is_covering) {
            return;
        }
        // What looks like drift there is Kyku's own doing.
        self.differences.retain(|it| !it.is_observed || it.path != update.path);
        update.note = Some("an update that was cut short may have changed it".to_owned());
        self.differences.push(update);
    }
}

pub struct Sides<'a> {
    pub kind: &'static Kind,
    pub declared: &'a Data,
    pub record: &'a Record,
    /// `None` if the object is simulated, or was not read.
    pub observed: Option<&'a Object>,
    pub ignore_changes: &'a [String],
}

pub fn diff(sides: &Sides<'_>) -> Diff {
    let mut diff = walk::against(sides, walk::Last::Applied);
    // The object may hold what any of these sent, even where the cloud does not tell.
    for attempt in &sides.record.attempts {
        for difference in walk::against(sides, walk::Last::Attempted(attempt)).differences {
            if matches!(difference.effect, Effect::Update(_)) && !difference.is_observed {
                diff.undo(difference);
            }
        }
    }
    diff
}
