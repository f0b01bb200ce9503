//! Which providers a refresh connects to, and what it means if it cannot.

use std::rc::Rc;

use kyku::__private::ProviderEntry;
use kyku::provider::Failure;
use kyku::{Error, Result};

use super::{Depth, Refresh};
use crate::cloud::Cloud;
use crate::crypto::mask;
use crate::eval::Evaluator;
use crate::record_key::RecordKey;

impl Refresh<'_> {
    /// The provider's connection, if it is needed and can be had.
    pub(super) async fn connect(&mut self, entry: &ProviderEntry) -> Result<Option<Rc<Cloud>>> {
        let (program, key) = (self.context.program, &entry.key);
        let mut declared = program.nodes.iter().filter(|node| program.owner(node).provider == *key);
        let is_needed = declared.any(|node| !self.is_first_look() || program.part(node).lookup);
        if !is_needed && !self.has_objects(key) && !self.has_lost_creates(key) {
            return Ok(None);
        }
        let evaluator = Evaluator::new(program, self.state, &self.result.observed.known);
        let settings = evaluator.telling(mask::remember).value(&entry.settings)?;
        if settings.has_unknown() {
            return self.cut_off(key).map(|()| None);
        }
        if let Some(missing) = settings.missing() {
            if self.depth != Depth::Look {
                return Err(missing
                    .error()
                    .context(format!("the settings of the provider `{key}`")));
            }
            if self.has_objects(key) {
                let what = format!("the objects of `{key}` were not refreshed");
                self.result.observed.warnings.push(missing.error().context(what));
            }
            return Ok(None);
        }
        match self.context.clouds.connect(entry, settings.reveal_known()).await {
            Ok(cloud) => Ok(Some(cloud)),
            Err(failed) if failed.failure == Failure::NoCredentials && self.may_skip(key) => {
                Ok(None)
            }
            Err(failed) => Err(failed.error),
        }
    }

    /// The provider's settings come from something that does not exist. Its objects went with
    /// that, if it was their cluster; otherwise they are out of reach until it is made.
    fn cut_off(&mut self, key: &str) -> Result<()> {
        if !self.has_objects(key) {
            return Ok(());
        }
        let (program, observed) = (self.context.program, &mut self.result.observed);
        let sources = program.settings_parts(key);
        // A lookup that fails does not say that the cluster is gone.
        for source in sources {
            if let Some(error) = observed.known.failed_lookups.get(source) {
                return Err(program.blame(source, error.clone()));
            }
        }
        let was_deleted =
            sources.iter().any(|it| observed.gone.contains_key(&RecordKey::current(it)));
        if !was_deleted || !program.is_in_cluster(key) {
            return Err(Error::new(format!("the provider `{key}` has objects in state, but its settings come from something that does not exist yet"))
                .help("keep its old settings until its resources are removed and that is applied, or register the new one with `provider_as`"));
        }
        self.intents.retain(|_, (_, record)| &*record.provider != key);
        observed.gone.extend(self.state.records.extract_if(.., |_, it| &*it.provider == key));
        Ok(())
    }
}
