//! Recording the objects that were found, and marking them.

use std::rc::Rc;

use kyku::provider::{KeyPath, Mark, Marking, Object, Target};
use kyku::{Error, Json, Result};

use super::Import;
use crate::clock;
use crate::cloud::{Cloud, absorb};
use crate::crypto::random;
use crate::data::Data;
use crate::errors::Outcome;
use crate::eval::NAME;
use crate::execute::retag;
use crate::ops::Loaded;
use crate::ops::apply::{conclude, generate};
use crate::plan::Options;
use crate::plan::diff::{Sides, diff};
use crate::plan::names::name_of;
use crate::program::Node;
use crate::refresh::lost_secrets;
use crate::report::{FieldChange, Imported, ImportedPart};
use crate::state::{Pin, Pins, Record, Retained, State};

impl<'a> Import<'a> {
    /// Records `object` as the part, taking the declaration for what was last applied.
    pub fn adopt(
        &mut self,
        state: &mut State,
        node: &'a Node,
        cloud: Rc<Cloud>,
        object: Object,
        is_strict: bool,
    ) -> Result<()> {
        let (address, kind, owner) = (&node.address, node.kind, self.context.program.owner(node));
        if let Some((other, _)) = state.records.iter().find(|(_, record)| {
            record.id == object.id && record.kind == kind.name && record.provider == owner.provider
        }) {
            return Err(Error::new(format!(
                "the {} {} is in state already, as `{other}`",
                kind.name, object.id
            ))
            .help("use `moved_from` to give it another id"));
        }
        for key in generate(state, node.needs.generated.iter())? {
            self.result.lost_secrets.push(key.clone());
        }
        let body = self.body(state, node, &self.observed_name(state, node, &object)?)?;
        body.config.lack().map_or(Ok(()), |lack| Err(lack.error()))?;
        let observed = Some(&object).filter(|_| !cloud.is_simulated);
        let found = diff(&Sides {
            kind,
            declared: &body.config,
            last: &body.config,
            observed,
            ignore_changes: &owner.lifecycle.ignore_changes,
            is_new: false,
        });
        if is_strict && !found.unfixable.is_empty() {
            let each = found
                .unfixable
                .iter()
                .map(|it| FieldChange::new(kind, it))
                .map(|it| format!("`{}` is {}, and declared as {}", it.name, it.old, it.new));
            return Err(Error::new(format!(
                "only a replace could make it match its declaration: {}",
                each.collect::<Vec<_>>().join("; ")
            ))
            .help("declare what the object has, or list those fields in `ignore_changes`"));
        }
        let own_mark = object.mark.as_ref().filter(|mark| mark.stack == state.prefix);
        let mut record = Record {
            id: object.id.clone(),
            token: own_mark.map_or_else(random::token, |mark| Ok(mark.token.clone()))?,
            config: body.config,
            pins: body.pins,
            adopted: kind.marking == Marking::Fixed && own_mark.is_none(),
            created_at: clock::now(),
            updated_at: clock::now(),
            ..self.context.program.new_record(node)
        };
        absorb(&mut record, kind, &object);
        let foreign = object.mark.as_ref().filter(|_| own_mark.is_none()).map(|mark| {
            Error::new(format!("it had the tag of another stack, {}", mark.stack))
                .help("run `state rm` in that stack, if it still holds the object")
        });
        for warning in lost_secrets(kind, &record).into_iter().chain(foreign) {
            self.context.warn(self.context.program.blame(address, warning));
        }
        self.result.imported.push(ImportedPart {
            address: address.to_string(),
            kind: kind.name.to_owned(),
            provider_id: object.id.clone(),
            differences: found
                .differences
                .iter()
                .chain(&found.unfixable)
                .map(|it| FieldChange::new(kind, it))
                .collect(),
            unchecked: found.unread.iter().map(|path| name_of(kind, path)).collect(),
        });
        state
            .retained
            .remove(&Retained { kind: record.kind.clone(), provider_id: record.id.clone() });
        state.records.insert(address.clone(), record);
        if kind.marking == Marking::Tags
            && !cloud.is_simulated
            && own_mark.is_none_or(|mark| mark.id != Mark::id_of(address))
        {
            self.retags.push((cloud, node, object));
        }
        Ok(())
    }

    /// Pins that keep the object's name, where the declaration leaves the name to Kyku.
    fn observed_name(&self, state: &State, node: &Node, object: &Object) -> Result<Pins> {
        let pins = |name: &str| {
            Pins::from([(
                NAME.to_owned(),
                Pin { declared: String::new(), resolved: name.to_owned() },
            )])
        };
        let probe = random::token()?;
        let path = path_to(
            &self.body(state, node, &pins(&probe))?.config,
            &probe.into(),
            &KeyPath::default(),
        );
        Ok(path.and_then(|path| path.find(&object.config)?.as_str()).map(pins).unwrap_or_default())
    }

    pub async fn finish(self, mut loaded: Loaded) -> Outcome<Imported> {
        let (context, state) = (self.context, &mut loaded.state);
        // Marks come first: an object that is marked and not in state is a stray, which is found again.
        for (cloud, node, object) in self.retags {
            let Some(record) = state.records.get(&node.address) else { continue };
            let (mark, config) = (
                Mark::new(&state.prefix, &node.address, &record.token),
                record.config.reveal_known(),
            );
            let marked = retag(
                context.patience(&cloud),
                &Target::new(node.kind, &record.id, &config),
                object,
                &mark,
            )
            .await;
            marked.map_err(|failed| {
                context.program.blame(&node.address, failed.error.context("cannot tag it"))
            })?;
        }
        for (key, cloud) in &self.survey.connections {
            let account =
                cloud.account(context.patience(cloud)).await.map_err(|failed| failed.error)?;
            let is_used = state.records.values().any(|record| record.provider == *key);
            state
                .accounts
                .extend(account.filter(|_| is_used).map(|account| (key.to_string(), account)));
        }
        if !self.result.imported.is_empty() {
            conclude(context.program, state, &self.survey.known, &Options::default(), false)?;
            loaded.ledger(context).save(false).await?;
        }
        Ok(self.result)
    }
}

/// Where `wanted` is in `data`.
fn path_to(data: &Data, wanted: &Json, path: &KeyPath) -> Option<KeyPath> {
    match data {
        Data::Map(entries) => {
            entries.iter().find_map(|(key, value)| path_to(value, wanted, &path.key(key)))
        }
        Data::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| path_to(item, wanted, &path.index(index))),
        leaf => (leaf.clear() == Some(wanted)).then(|| path.clone()),
    }
}
