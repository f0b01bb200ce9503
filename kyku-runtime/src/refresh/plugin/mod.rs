//! Refreshing the providers that judge their own changes. They have no lists: each object is read.

mod calls;
mod read;

use std::rc::Rc;
use std::sync::Arc;

pub use calls::{
    collect_open_calls, made, may_have_been_made, note_taint, open_call, warn_of_lost_creates,
};
use kyku::__private::ProviderEntry;
use kyku::provider::Object;
use kyku::provider::plugin::{Held, Session};
use kyku::{Error, Json, Result};
pub use read::{look_up, read, unread_lookup};

use super::{Depth, Refresh};
use crate::concurrent::in_order;
use crate::crypto::mask;
use crate::errors::{Errors, Outcome};
use crate::eval::Evaluator;
use crate::record_key::RecordKey;
use crate::state::{State, Status};
use crate::{clock, shaped};

/// What one provider told.
#[derive(Default)]
pub(super) struct Findings {
    session: Option<Rc<dyn Session>>,
    /// Whether it could not be configured for want of a secret.
    lacks_secret: bool,
    /// Each record's object, or `None` if it is gone.
    objects: Vec<(RecordKey, Option<Held>)>,
    warnings: Vec<Error>,
}

impl Refresh<'_> {
    pub(super) async fn observe_plugin(&self, entry: &ProviderEntry) -> Outcome<Findings> {
        let (program, state): (_, &State) = (self.context.program, self.state);
        let mut findings = Findings::default();
        self.configure(entry, &mut findings).await?;
        let Some(session) = findings.session.clone() else { return Ok(findings) };

        let records = state.records.iter().filter(|(_, record)| record.provider == entry.key);
        let reads = records.map(async |(key, record)| {
            let answer = match program.kind_of(key, record) {
                Ok(kind) => crate::log::about(&key.address, read(&*session, kind, record)).await,
                Err(error) => Err(error),
            };
            (key, answer)
        });
        let answers = in_order(reads, self.context.settings.parallelism).await;
        let mut errors = Vec::new();
        for (key, answer) in answers {
            match answer {
                Ok((object, warnings)) => {
                    findings.objects.push((key.clone(), object));
                    let blamed = warnings.into_iter().map(|it| program.blame_record(key, it));
                    findings.warnings.extend(blamed);
                }
                // A server that is down fails every read in the same words.
                Err(error) if errors.iter().any(|(_, first)| *first == error) => {}
                Err(error) => errors.push((key, error)),
            }
        }
        Errors::check(errors.into_iter().map(|(key, it)| program.blame_record(key, it)).collect())?;
        Ok(findings)
    }

    /// Starts and configures the provider, if it is needed and its settings can be had.
    async fn configure(&self, entry: &ProviderEntry, findings: &mut Findings) -> Result<()> {
        let (context, program, key) = (self.context, self.context.program, &entry.key);
        let has_objects = self.has_objects(key);
        if !has_objects && program.nodes.iter().all(|node| program.owner(node).provider != *key) {
            return Ok(());
        }
        let known = &self.result.observed.known;
        let evaluator = Evaluator::new(program, self.state, known).telling(mask::remember);
        let settings = evaluator.value(&entry.settings).map_err(|it| it.at(entry.location))?;
        let unrefreshed = format!("the objects of `{key}` were not refreshed");
        if settings.has_unknown() {
            if has_objects {
                self.check_sources(entry)?;
                let warning =
                    Error::new("its settings hold a secret that is about to be made anew");
                findings
                    .warnings
                    .push(warning.context(unrefreshed).help("plan again after the apply"));
            }
            return Ok(());
        }
        if let Some(missing) = settings.missing() {
            if self.depth != Depth::Look {
                let error =
                    missing.error().context(format!("the settings of the provider `{key}`"));
                return Err(error.at(entry.location));
            }
            findings.lacks_secret = true;
            findings.warnings.extend(has_objects.then(|| missing.error().context(unrefreshed)));
            return Ok(());
        }
        // Without its binary nothing can be checked, whatever the credentials.
        context.plugins.start(entry, context.events).await?;
        match context.plugins.configured(entry, &settings, context.events).await {
            Ok(session) => findings.session = Some(session),
            // A first plan needs no credentials.
            Err(error) if self.may_skip(key) => {
                findings
                    .warnings
                    .push(error.context("new objects are planned without their provider"));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Settings that come from something new may lead somewhere else than the objects are.
    fn check_sources(&self, entry: &ProviderEntry) -> Result<()> {
        let (program, known) = (self.context.program, &self.result.observed.known);
        for source in program.settings_parts(&entry.key) {
            if let Some(error) = known.failed_lookups.get(source) {
                return Err(program.blame(source, error.clone()));
            }
            if self.state.current(source).is_none() && !known.lookups.contains_key(source) {
                let message = format!(
                    "the provider `{}` has objects in state, but its settings come from `{source}`, which does not exist",
                    entry.key
                );
                return Err(Error::new(message).at(entry.location).help(
                    "if its objects went with that, forget them with `state rm`. Otherwise keep its old settings until its resources are removed and that is applied, or register the new one with `provider_as`",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn take_plugin(&mut self, key: &Arc<str>, findings: Findings) {
        let result = &mut self.result;
        result.sessions.extend(findings.session.map(|session| (Arc::clone(key), session)));
        if findings.lacks_secret {
            result.lacking_secret.insert(Arc::clone(key));
        }
        result.observed.warnings.extend(findings.warnings);
        for (key, object) in findings.objects {
            let (Some(object), Some(record)) = (object, self.state.records.get_mut(&key)) else {
                result.observed.gone.extend(self.state.records.remove_entry(&key));
                continue;
            };
            // Older providers respell every null on their first read. State is not rewritten for that.
            let stored = shaped::held(record);
            if stored.memory != object.memory
                || !shaped::is_same_but_for_blanks(&stored.attributes, &object.attributes)
            {
                shaped::hold(record, object.clone());
            }
            // The delete never took effect, so nothing forces a replace.
            if record.status == Status::Deleting && clock::is_long_past(&record.updated_at) {
                record.status = Status::Ready;
            }
            result.observed.objects.insert(key.clone(), Object::new(&record.id, Json::Null));
            result.held.insert(key, object);
        }
    }
}
