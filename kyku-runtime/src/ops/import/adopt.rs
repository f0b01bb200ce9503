//! Recording the objects that were found, and marking them.

use std::rc::Rc;

use kyku::provider::{KeyPath, Mark, Marking, Object, Target};
use kyku::{Error, Json, Result};

use super::Import;
use crate::attributes::{lost_secrets, merge};
use crate::clock;
use crate::cloud::{Cloud, Sender};
use crate::crypto::random;
use crate::data::Data;
use crate::diff::{Sides, diff};
use crate::errors::Outcome;
use crate::eval::{Basis, NAME};
use crate::keys::has_mark;
use crate::keys::names::name_of;
use crate::ops::Loaded;
use crate::ops::conclude::{Extent, conclude};
use crate::ops::secrets::generate;
use crate::program::Node;
use crate::record_key::RecordKey;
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
        self.check_owner(state, node, &object)?;
        for key in generate(state, node.needs.generated.iter())? {
            self.result.lost_secrets.push(key.clone());
        }
        // What the object has tells its default name, and what was chosen for it.
        let as_it_is = Record {
            pins: self.observed_name(state, node, &object)?,
            config: object.config.clone().into(),
            ..Record::default()
        };
        let body = self.body(state, node, Basis::Existing(&as_it_is))?;
        body.config.missing().map_or(Ok(()), |missing| Err(missing.error()))?;
        let own_mark = object.mark.as_ref().filter(|mark| mark.stack == state.prefix);
        let mut record = Record {
            id: object.id.clone(),
            token: own_mark.map_or_else(random::token, |mark| Ok(mark.token.clone()))?,
            config: body.config,
            has_plain_marks: body.has_plain_marks,
            pins: body.pins,
            adopted: kind.marking == Marking::Fixed && own_mark.is_none(),
            created_at: clock::now(),
            updated_at: clock::now(),
            ..self.context.program.new_record(node)
        };
        // Kyku has applied to it before, and this state does not know where it put secrets.
        if object.mark.is_some() {
            record.former_secrets.insert(&KeyPath::default());
        }
        let found = diff(&Sides {
            kind,
            declared: &record.config,
            record: &record,
            observed: Some(&object).filter(|_| !cloud.is_simulated),
            ignore_changes: &owner.lifecycle.ignore_changes,
        });
        // Where it has what is declared, it holds no other secret.
        record.former_secrets = Default::default();
        for difference in found.differences.iter().chain(&found.unfixable) {
            if object.mark.is_some() {
                record.former_secrets.insert(&difference.path);
            }
        }
        if is_strict && !found.unfixable.is_empty() {
            let each = found.unfixable.iter().map(|it| FieldChange::new(kind, it)).map(|it| {
                format!("`{}` is {}, and Kyku would make it {}", it.name, it.old, it.new)
            });
            return Err(Error::new(format!(
                "only a replace could make it match its declaration: {}",
                each.collect::<Vec<_>>().join("; ")
            ))
            .help("declare what the object has, as a field that is left out takes its default; or list those fields in `ignore_changes`"));
        }
        record.imported = !found.differences.is_empty();
        merge(&mut record, kind, &object);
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
        state.records.insert(RecordKey::current(address), record);
        if kind.marking == Marking::Tags
            && !cloud.is_simulated
            && own_mark.is_none_or(|mark| mark.id != Mark::id_of(address))
        {
            self.retags.push((cloud, node, object));
        }
        Ok(())
    }

    /// Two stacks that hold one object each delete it from under the other.
    fn check_owner(&self, state: &State, node: &Node, object: &Object) -> Result<()> {
        let Some(mark) = object.mark.as_ref().filter(|_| has_mark(node.kind) && !self.force) else {
            return Ok(());
        };
        if mark.stack == state.prefix {
            return Ok(());
        }
        Err(Error::new(format!(
            "the {} {} has the tag of another stack, {}",
            node.kind.name, object.id, mark.stack
        ))
        .help("to use it here, declare a lookup such as `ExistingVpc`, or read that stack's outputs with `stack.other`. To move it here, and so delete it with this stack, run `state rm` there and `import --force` here"))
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
        let named = Record { pins: pins(&probe), ..Record::default() };
        let path = path_to(
            &self.body(state, node, Basis::Existing(&named))?.config,
            &probe.into(),
            &KeyPath::default(),
        );
        Ok(path.and_then(|path| path.find(&object.config)?.as_str()).map(pins).unwrap_or_default())
    }

    pub async fn finish(self, mut loaded: Loaded) -> Outcome<Imported> {
        let (context, state) = (self.context, &mut loaded.state);
        // Marks come first: an object that is marked and not in state is a stray, which is found again.
        for (cloud, node, object) in self.retags {
            let Some(record) = state.current(&node.address) else { continue };
            let (mark, config) = (
                Mark::new(&state.prefix, &node.address, &record.token),
                record.config.reveal_known(),
            );
            let sender = Sender::new(context.retry(&cloud), &*context.store);
            let marked =
                sender.retag(&Target::new(node.kind, &record.id, &config), object, &mark).await;
            marked.map_err(|failed| {
                context.program.blame(&node.address, failed.error.context("cannot tag it"))
            })?;
        }
        for (key, cloud) in &self.refreshed.connections {
            let account =
                cloud.account(context.retry(cloud)).await.map_err(|failed| failed.error)?;
            let is_used = state.uses_provider(key);
            state
                .accounts
                .extend(account.filter(|_| is_used).map(|account| (key.to_string(), account)));
        }
        if !self.result.imported.is_empty() {
            let known = &self.refreshed.observed.known;
            conclude(context.program, state, known, &loaded.existed, false, Extent::Partial)?;
            loaded.ledger(context).finish().await?;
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
