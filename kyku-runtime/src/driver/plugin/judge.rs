//! What a change takes, as its provider says, or as far as can be told without it.

use kyku::Result;
use kyku::provider::plugin::{Held, Planned, Session, Shape};
use kyku::provider::{KeyPath, Kind};

use crate::crypto::mask;
use crate::data::Data;
use crate::diff::{Difference, Effect};
use crate::plan::{Judgement, Question};
use crate::shaped::{self, Comparison, Secrecy, argument_of};
use crate::state::Record;

const UNASKED: &str = "its provider was not asked whether this takes a replace";

/// Asks the provider. `prior` is the object of the question's record, as it was just read.
pub async fn judge_with(
    session: &dyn Session,
    shape: &dyn Shape,
    question: &Question<'_>,
    prior: Option<&Held>,
) -> Result<Judgement> {
    match question.record.zip(prior) {
        Some((record, prior)) => existing(session, shape, question, record, prior).await,
        None => new(session, question.kind, question.declared).await,
    }
}

async fn new(session: &dyn Session, kind: &'static Kind, declared: &Data) -> Result<Judgement> {
    let config = shaped::unknown_if_unreadable(declared);
    let ((), mut warnings) = session.validate(kind, &config).await?;
    let (planned, mut more) = session.plan(kind, None, &config, &[]).await?;
    warnings.append(&mut more);
    let planned = Secrecy::new(kind, &Record::default(), &config).conceal(&planned.attributes);
    Ok(Judgement::planning(shaped::for_outputs(kind, &planned), warnings))
}

async fn existing(
    session: &dyn Session,
    shape: &dyn Shape,
    question: &Question<'_>,
    record: &Record,
    prior: &Held,
) -> Result<Judgement> {
    let kind = question.kind;
    let (config, uncompared) = shaped::as_last_applied(kind, &record.config, question.declared);
    let has_stand_ins = prior.attributes.missing().is_some();
    let mut judgement = Judgement::default();
    judgement.diff.uncompared = uncompared;
    // What was applied has passed already, and most configs in a plan are that.
    if config != record.config {
        judgement.warnings =
            session.validate(kind, &shaped::unknown_if_unreadable(&config)).await?.1;
    }
    let ignored = shaped::ignored(question.ignore_changes);
    let (planned, mut warnings) = match session.plan(kind, Some(prior), &config, &ignored).await {
        Err(_) if has_stand_ins => return Ok(unasked(shape, question)),
        answer => answer?,
    };
    judgement.warnings.append(&mut warnings);
    if !planned.is_change {
        return Ok(judgement);
    }

    let secrecy = Secrecy::new(kind, record, &config);
    let [old, mut new] = [&planned.prior, &planned.attributes].map(|side| secrecy.conceal(side));
    let (last, replacing) = (&record.config, &planned.replacing[..]);
    let comparison = Comparison { kind, old: &old, new: &new, last, declared: &config, replacing };
    let mut differences = comparison.differences();
    if has_stand_ins {
        differences.retain(|it| !may_be_stand_in(it, last, &config));
        // All the rest may follow from a stand-in too.
        if differences.iter().all(|it| is_unexplained(it, &config)) {
            return Ok(judgement);
        }
        new = shaped::redact_secrets(&new);
    } else {
        new.secrets().into_iter().for_each(mask::remember);
        add_unseen(&planned, &mut differences);
    }
    judgement.diff.differences = differences;
    judgement.planned = Some(shaped::for_outputs(kind, &new));
    Ok(judgement)
}

/// Whether the provider may only have respelt a stand-in, as by hashing it.
fn may_be_stand_in(difference: &Difference, last: &Data, config: &Data) -> bool {
    let argument = argument_of(&difference.path);
    difference.old.as_ref().is_some_and(Data::has_secret)
        && last.at(&argument) == config.at(&argument)
}

/// Whether it is neither of an argument nor a known value.
fn is_unexplained(difference: &Difference, config: &Data) -> bool {
    config.at(&argument_of(&difference.path)).is_none()
        && difference.new.as_ref().is_some_and(Data::has_unknown)
}

/// The provider's verdict stands even where no difference shows its cause, as with a write-only value.
fn add_unseen(planned: &Planned, differences: &mut Vec<Difference>) {
    let unseen = |path: &KeyPath, effect| Difference {
        effect,
        note: Some("its provider plans a change that does not show".to_owned()),
        ..Difference::new(path, None, None)
    };
    if let Some(path) = planned.replacing.first()
        && differences.iter().all(|it| it.effect != Effect::Replace)
    {
        differences.push(unseen(path, Effect::Replace));
    }
    if differences.is_empty() {
        differences.push(unseen(&KeyPath::default(), Effect::Update("")));
    }
}

/// Compares the declaration with what was last applied. Only a provider knows what replaces.
pub(super) fn unasked(shape: &dyn Shape, question: &Question<'_>) -> Judgement {
    let kind = question.kind;
    let Some(record) = question.record else {
        let config = shaped::unknown_if_unreadable(question.declared);
        let expected = shaped::expected(kind, shape, &config);
        return Judgement::planning(shaped::for_outputs(kind, &expected), Vec::new());
    };
    let (config, uncompared) = shaped::as_last_applied(kind, &record.config, question.declared);
    let (last, config) = (&record.config, shaped::as_recorded(kind, config));
    // A value that has just become a secret must not show as the old one.
    let old = Secrecy::new(kind, record, &config).conceal(last);
    let comparison =
        Comparison { kind, old: &old, new: &config, last, declared: &config, replacing: &[] };
    let ignored = shaped::ignored(question.ignore_changes);
    let mut differences = comparison.differences();
    differences.retain(|it| !ignored.iter().any(|pattern| is_ignored(&it.path, pattern)));

    let mut judgement = Judgement::default();
    if let Some(first) = differences.first_mut() {
        first.note = Some(UNASKED.to_owned());
        let expected = shaped::expected(kind, shape, &config);
        let planned = with_changed(&shaped::held(record).attributes, &expected, &differences);
        judgement.planned = Some(shaped::for_outputs(kind, &planned));
    }
    (judgement.diff.differences, judgement.diff.uncompared) = (differences, uncompared);
    judgement
}

/// A pattern may give the position of a single block, which a difference's path leaves out.
fn is_ignored(path: &KeyPath, pattern: &str) -> bool {
    path.is_within(pattern) || path.is_within(&pattern.replace(".0.", "."))
}

/// The `old` attributes, with those that have differences taken from the `new` ones.
pub(super) fn with_changed(old: &Data, new: &Data, differences: &[Difference]) -> Data {
    let mut attributes = old.clone();
    for argument in differences.iter().map(|it| argument_of(&it.path)) {
        attributes.set(argument.segments(), new.at(&argument).cloned());
    }
    attributes
}
