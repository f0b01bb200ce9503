//! What a value refers to.

use std::collections::BTreeSet;

use kyku::__private::{Address, Expr, Lowered, Source, Trigger};
use kyku::resources::KubernetesCluster;
use kyku::{Error, ResourceId, Result, Value};

use super::Program;
use crate::state::Stored;

/// How many values may lie inside each other, counting every `map` and `interpolate!`.
const MAX_NESTING: usize = 200;

#[derive(Clone, Default)]
pub struct Needs {
    pub parts: Vec<Address>,
    pub generated: Vec<(String, u32)>,
    pub variables: Vec<String>,
    pub stored: Vec<String>,
    pub sources: Vec<Source>,
    /// The resources of which it takes what is declared, such as a password, and not only what the
    /// cloud has told. That is true of their objects only once it is applied.
    pub declarations: Vec<ResourceId>,
    /// How many secrets were met.
    secrets: usize,
}

impl Needs {
    pub(super) fn add(&mut self, program: &Program, value: &Value) -> Result<()> {
        self.walk(program, value, MAX_NESTING)
    }

    /// What runs in a cluster needs its nodes too, which may be parts of their own.
    pub(super) fn add_whole_clusters(&mut self, program: &Program) {
        let owners: BTreeSet<_> = self.parts.iter().map(|it| it.resource.clone()).collect();
        for owner in owners.iter().filter_map(|id| program.resource(id)) {
            if owner.resource.is::<KubernetesCluster>() {
                self.parts.extend(owner.parts.iter().map(|(address, _)| address.clone()));
            }
        }
    }

    pub(super) fn add_dependencies(&mut self, program: &Program, resource: &Lowered) -> Result<()> {
        for id in &resource.lifecycle.depends_on {
            let before = self.parts.len();
            let parts = program.within(id).flat_map(|other| &other.parts);
            self.parts.extend(parts.map(|(address, _)| address.clone()));
            if self.parts.len() == before && !program.blueprint.module_ids.contains(id.as_str()) {
                return Err(Error::new(format!(
                    "`depends_on` names `{id}`, which is not declared"
                ))
                .help(program.suggest(id)));
            }
        }
        Ok(())
    }

    pub(super) fn add_triggers(&mut self, program: &Program, resource: &Lowered) -> Result<()> {
        for trigger in &resource.lifecycle.replace_on {
            let id = match trigger {
                Trigger::Value(value) => {
                    self.add(program, value)?;
                    continue;
                }
                Trigger::Resource(id) => id,
            };
            if program.resource(id).is_some_and(|it| it.parts.iter().all(|(_, part)| part.lookup)) {
                return Err(Error::new(format!(
                    "`replace_on` names `{id}`, which Kyku never changes"
                ))
                .help("name one of its outputs"));
            }
            let parts = program.within(id.as_str()).flat_map(|other| &other.parts);
            self.parts.extend(parts.map(|(address, _)| address.clone()));
        }
        Ok(())
    }

    fn walk(&mut self, program: &Program, value: &Value, room: usize) -> Result<()> {
        let room = room.checked_sub(1).ok_or_else(|| {
            Error::new(format!("a value is nested more than {MAX_NESTING} deep"))
                .help("flatten it, or join its `map` calls into one")
        })?;
        let expr = match value {
            Value::List(items) => {
                return items.iter().try_for_each(|item| self.walk(program, item, room));
            }
            Value::Map(entries) => {
                return entries.values().try_for_each(|item| self.walk(program, item, room));
            }
            Value::Deferred(deferred) => deferred.expr(),
            _ => return Ok(()),
        };
        if expr.is_secret() {
            self.secrets += 1;
        }
        match expr {
            Expr::Output { resource: id, name } => {
                let owner = program.resource(id);
                let Some((owner, output)) =
                    owner.and_then(|owner| Some((owner, owner.outputs.get(name)?)))
                else {
                    return Err(Error::new(format!(
                        "`{id}` has no output `{name}`, as it is declared on this cloud"
                    ))
                    .help("use another output, or set the field that gives it this one"));
                };
                let (parts_before, secrets_before) = (self.parts.len(), self.secrets);
                self.walk(program, output, room)?;
                let is_known_at_once =
                    self.parts.iter().skip(parts_before).all(|address| address.resource != *id);
                if is_known_at_once || self.secrets > secrets_before {
                    self.declarations.push(id.clone());
                }
                // An output that is known at once still stands for its resource.
                if is_known_at_once {
                    let main = owner.parts.iter().find(|(address, _)| address.part.is_none());
                    self.parts.extend(main.map(|(address, _)| address.clone()));
                }
            }
            Expr::Attribute { part, .. } => self.parts.push(part.clone()),
            Expr::Foreign { source, .. } => self.sources.push(source.clone()),
            Expr::Env(name) => self.variables.push(name.clone()),
            Expr::Stored(name) => {
                Stored::check_name(name).map_err(|error| error.context("`Secret::stored`"))?;
                self.stored.push(name.clone());
            }
            Expr::Generated { key, version } => self.generated.push((key.clone(), *version)),
            other => {
                for input in other.inputs() {
                    self.walk(program, input, room)?;
                }
            }
        }
        Ok(())
    }
}
