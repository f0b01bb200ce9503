//! Who says what a change to a part takes. This is the planning half of the seam to a provider.

use kyku::provider::{Kind, Object, async_trait};
use kyku::{Error, Result};

use crate::data::Data;
use crate::diff::{Diff, Effect, Sides, diff};
use crate::record_key::RecordKey;
use crate::state::Record;

/// A part as it is declared, and as it is.
pub struct Question<'a> {
    pub key: &'a RecordKey,
    pub provider: &'a str,
    pub kind: &'static Kind,
    /// It may hold unknown values, and secrets that cannot be read.
    pub declared: &'a Data,
    /// `None` for an object that is to be made, in a replace too.
    pub record: Option<&'a Record>,
    /// `None` if the object is simulated, or was not read.
    pub observed: Option<&'a Object>,
    pub ignore_changes: &'a [String],
}

#[derive(Default)]
pub struct Judgement {
    pub diff: Diff,
    /// The attributes that an update changes.
    pub changing: Vec<String>,
    /// The whole object afterwards, from a judge that can tell, and only if something changes.
    pub planned: Option<Data>,
    pub warnings: Vec<Error>,
}

impl Judgement {
    /// That of a new object which will be as `planned`.
    pub fn planning(planned: Data, warnings: Vec<Error>) -> Self {
        Self { planned: Some(planned), warnings, ..Self::default() }
    }
}

/// A judge changes nothing. The planner asks about parts that do not depend on each other at the
/// same time, so one that has to ask a provider is not slow.
#[async_trait(?Send)]
pub trait Judge {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement>;
}

/// Judges by each kind's lifecycle table.
pub struct Tables;

#[async_trait(?Send)]
impl Judge for Tables {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement> {
        let Question { kind, declared, record, observed, ignore_changes, .. } = question;
        let Some(record) = record else { return Ok(Judgement::default()) };
        let diff = diff(&Sides { kind, declared, record, observed, ignore_changes });
        let is_changed = |pattern: &&str| {
            let mut differences = diff.differences.iter();
            differences.any(|it| it.effect != Effect::Record && it.path.is_within(pattern))
        };
        let changing = kind.attributes.iter().filter(|it| it.changes_with.iter().any(is_changed));
        let changing = changing.map(|attribute| attribute.name.to_owned()).collect();
        Ok(Judgement { diff, changing, ..Judgement::default() })
    }
}
