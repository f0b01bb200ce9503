//! Importing an object of a provider that judges its own changes.

use kyku::provider::plugin::{Held, Shape};
use kyku::{Error, Result};

use super::Import;
use crate::clock;
use crate::crypto::random;
use crate::data::Data;
use crate::diff::Effect;
use crate::driver::judge_with;
use crate::eval::Basis;
use crate::ops::secrets::generate;
use crate::plan::Question;
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::report::{FieldChange, Imported, ImportedPart};
use crate::shaped::{self, Secrecy};
use crate::state::{Record, Retained, State, Status};

/// Keeps a tainted object as it is. Many types cannot be imported, and state knows more of this
/// object than an import would.
pub(super) fn untaint(state: &mut State, key: &RecordKey, id: &str) -> Option<Imported> {
    let record =
        state.records.get_mut(key).filter(|it| it.status == Status::Tainted && it.id == id)?;
    record.status = Status::Ready;
    Some(Imported { imported: vec![imported(key, record, Vec::new())], ..Imported::default() })
}

fn imported(key: &RecordKey, record: &Record, differences: Vec<FieldChange>) -> ImportedPart {
    ImportedPart {
        address: key.to_string(),
        kind: record.kind.clone(),
        provider_id: record.id.clone(),
        differences,
        unchecked: Vec::new(),
    }
}

impl Import<'_> {
    /// Records the object that the provider knows as `id`.
    pub async fn through_plugin(
        &mut self,
        state: &mut State,
        node: &Node,
        shape: &dyn Shape,
        id: &str,
    ) -> Result<()> {
        let (program, kind, key) =
            (self.context.program, node.kind, RecordKey::current(&node.address));
        let owner = program.owner(node);
        let session = self.refreshed.sessions.get(&owner.provider).cloned();
        if self.absent_need(state, node).is_some()
            || (session.is_none() && !self.context.settings.sandbox)
        {
            return Err(self.unmet_need(state, node));
        }
        for key in generate(state, node.needs.generated.iter())? {
            self.result.lost_secrets.push(key.clone());
        }
        let body = self.body(state, node, Basis::New)?;
        body.config.missing().map_or(Ok(()), |missing| Err(missing.error()))?;
        let mut record = Record {
            token: random::token()?,
            config: shaped::as_recorded(kind, body.config.clone()),
            has_plain_marks: body.has_plain_marks,
            created_at: clock::now(),
            updated_at: clock::now(),
            ..program.new_record(node)
        };
        let object = match &session {
            Some(session) => {
                session.validate(kind, &body.config).await?;
                session.import(kind, id).await?.0.ok_or_else(|| {
                    Error::new(format!("there is no {} with that id", kind.name)).help(
                        "check the id against the \"Import\" section of the provider's manual, and that the credentials are for the account that has it",
                    )
                })?
            }
            None => Held {
                attributes: shape.simulated(&body.config, id),
                memory: Data::Map(Default::default()),
            },
        };
        let object = Secrecy::new(kind, &record, &body.config).conceal_held(&object);
        shaped::hold(&mut record, object.clone());
        if let Some((other, _)) = state.records.iter().find(|(_, other)| other.has_id_of(&record)) {
            let message =
                format!("the {} {} is in state already, as `{other}`", kind.name, record.id);
            return Err(Error::new(message).help("use `moved_from` to give it another id"));
        }

        let mut differences = Vec::new();
        if let Some(session) = &session {
            let question = Question {
                key: &key,
                provider: &owner.provider,
                kind,
                declared: &body.config,
                record: Some(&record),
                observed: None,
                ignore_changes: &owner.lifecycle.ignore_changes,
            };
            differences =
                judge_with(&**session, shape, &question, Some(&object)).await?.diff.differences;
        }
        let replacing = differences.iter().filter(|it| it.effect == Effect::Replace);
        let replacing: Vec<_> = replacing
            .map(|it| FieldChange::new(kind, it))
            .map(|it| format!("`{}` is {}, and declared as {}", it.name, it.old, it.new))
            .collect();
        // Whoever imports an object wants to keep it, and the next apply would delete it.
        if !replacing.is_empty() && !self.force {
            let causes = replacing.join("; ");
            return Err(Error::new(format!("only a replace could make it match its declaration: {causes}"))
                .help("declare what the object has, or list those fields in `ignore_changes`; `--force` imports it all the same"));
        }
        let fields = differences.iter().map(|it| FieldChange::new(kind, it));
        self.result.imported.push(imported(&key, &record, fields.collect()));
        state
            .retained
            .remove(&Retained { kind: record.kind.clone(), provider_id: record.id.clone() });
        state.supersede(&node.address, record);
        Ok(())
    }
}
