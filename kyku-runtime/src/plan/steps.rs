//! Choosing each part's action.

use std::collections::{BTreeSet, HashMap};

use kyku::__private::Address;
use kyku::provider::{Health, KeyPath, Mark, Marking, Object, OnChange};
use kyku::{Error, Result};

use super::compare::{Match, same};
use super::diff::{Diff, Difference, Effect, Sides, diff};
use super::names::name_of;
use super::{Action, Inputs, Old, OutputChange, Plan, Step, Uncompared, guards, select};
use crate::cloud::check_owner;
use crate::data::Data;
use crate::eval::{Body, Choice, Pending, World};
use crate::program::Node;
use crate::state::{Pins, Record, Status, current_of, is_superseded};

pub(super) type Changing = HashMap<Address, Pending>;

/// The steps for all but the parts that are `left_out`, and the attributes that they change.
pub(super) fn all(inputs: Inputs<'_>, left_out: &BTreeSet<Address>) -> Result<(Plan, Changing)> {
    let (program, destroy) = (inputs.context.program, inputs.options.destroy);
    let mut planner = Planner { inputs, plan: Plan::default(), pending: Changing::new() };
    for (position, node) in program
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !destroy && !left_out.contains(&node.address))
    {
        let mut step = Step::new(&node.address, Some(position));
        if let Err(error) = planner.declared(node, &mut step) {
            step.error = Some(error);
            // Its users are still planned, so that their errors are reported with this one.
            step.action = if inputs.state.records.contains_key(&node.address) {
                Action::Update
            } else {
                Action::Create
            };
        }
        planner.plan.steps.push(step);
    }
    let is_declared =
        |address| !destroy && program.node(address).is_some_and(|node| !program.part(node).lookup);
    for (address, record) in inputs.state.records.iter().chain(&inputs.survey.gone) {
        if !is_declared(address) && !left_out.contains(address) {
            let step = planner.undeclared(address, record)?;
            planner.plan.steps.push(step);
        }
    }
    guards::apply(inputs, &mut planner.plan);
    Ok((planner.plan, planner.pending))
}

impl Step {
    fn new(address: &Address, node: Option<usize>) -> Self {
        let (address, body) = (address.clone(), Data::default());
        Self {
            address,
            action: Action::Idle,
            node,
            body,
            differences: Vec::new(),
            old: None,
            note: None,
            error: None,
            relocates: false,
        }
    }
}

struct Planner<'a> {
    inputs: Inputs<'a>,
    plan: Plan,
    pending: Changing,
}

impl Planner<'_> {
    fn body(&self, node: &Node, kept: &Pins) -> Result<Body> {
        let Inputs { context, state, survey, .. } = self.inputs;
        World::new(context.program, state, &survey.known).with(&self.pending).body(
            node,
            kept,
            Choice::planned(false),
        )
    }

    fn warn(&mut self, address: &Address, warning: Error) {
        self.plan.warnings.push(self.inputs.context.program.blame(address, warning));
    }

    fn declared(&mut self, node: &Node, step: &mut Step) -> Result<()> {
        let Inputs { context, state, survey, .. } = self.inputs;
        if context.program.part(node).lookup {
            let query = self.body(node, &Pins::new())?.config;
            if self.is_relocated(node)
                || survey.known.lookups.get(&node.address).is_none_or(|found| found.config != query)
            {
                step.action = Action::LookUp;
                self.pending.insert(node.address.clone(), Pending::All);
            }
            return Ok(());
        }
        let Some(record) = state.records.get(&node.address) else {
            step.note = survey
                .gone
                .contains_key(&node.address)
                .then(|| "it was deleted outside Kyku".to_owned());
            return self.create(node, step, Action::Create);
        };
        let (owner, observed) = (context.program.owner(node), survey.observed.get(&node.address));
        let body = self.body(node, &record.pins)?;
        let is_same_sort = record.kind == node.kind.name && record.provider == owner.provider;
        let mut found = match is_same_sort {
            true => diff(&Sides {
                kind: node.kind,
                declared: &body.config,
                last: &record.config,
                observed,
                ignore_changes: &owner.lifecycle.ignore_changes,
                is_new: record.status == Status::Creating,
            }),
            false => Diff::default(),
        };
        step.relocates = is_same_sort && self.is_relocated(node);
        step.note = match is_same_sort {
            true => self.reason_to_replace(node, record, observed, step.relocates),
            false => Some(format!("it was a {} on `{}`", record.kind, record.provider)),
        };
        if step.note.is_some() || found.has(|effect| effect == Effect::Replace) {
            step.differences = found.differences;
            step.old =
                Some(self.old(&node.address, record, is_same_sort.then_some(&body.config))?);
            return self.create(node, step, Action::Replace);
        }
        if let Some(refusal) = found.refusals.pop() {
            return Err(refusal);
        }
        self.keep(node, record, body, found, step)
    }

    fn create(&mut self, node: &Node, step: &mut Step, action: Action) -> Result<()> {
        self.pending.insert(node.address.clone(), Pending::All);
        (step.action, step.body) = (action, self.body(node, &Pins::new())?.config);
        Ok(())
    }

    /// Whether the cluster that the part's provider reaches is being made anew.
    fn is_relocated(&self, node: &Node) -> bool {
        let Inputs { context, state, survey, .. } = self.inputs;
        let key = &context.program.owner(node).provider;
        let Some(entry) = context
            .program
            .provider(key)
            .filter(|_| survey.in_clusters.contains(key) || context.settings.sandbox)
        else {
            return false;
        };
        let needs =
            context.program.settings_needs.get(&**key).into_iter().flat_map(|needs| &needs.parts);
        needs.into_iter().any(|part| {
            matches!(self.pending.get(part), Some(Pending::All)) && state.records.contains_key(part)
        }) && World::new(context.program, state, &survey.known)
            .value(&entry.settings)
            .is_ok_and(|settings| settings.get("issuer").is_some())
    }

    fn reason_to_replace(
        &self,
        node: &Node,
        record: &Record,
        observed: Option<&Object>,
        relocates: bool,
    ) -> Option<String> {
        let health = observed.map(|object| &object.health);
        Some(match (record.status, health) {
            _ if select::is_to_replace(self.inputs, node) => "`--replace` asks for it".to_owned(),
            _ if relocates => "its cluster is being replaced".to_owned(),
            (Status::Deleting, Some(Health::Pending(_) | Health::Failed(_))) => {
                "an earlier run began to delete it".to_owned()
            }
            (Status::Creating, Some(Health::Failed(why))) if node.kind.repair.is_none() => {
                format!("it never became ready: {why}")
            }
            _ => return None,
        })
    }

    /// The step for a part whose object stays.
    fn keep(
        &mut self,
        node: &Node,
        record: &Record,
        body: Body,
        found: Diff,
        step: &mut Step,
    ) -> Result<()> {
        let Inputs { context, state, survey, moved, .. } = self.inputs;
        let (address, kind, owner) = (&node.address, node.kind, context.program.owner(node));
        let observed = survey.observed.get(address);
        let is_unfinished = matches!(record.status, Status::Creating | Status::Updating);
        step.note = match observed.map(|object| &object.health) {
            Some(Health::Failed(why)) if kind.repair.is_some() => {
                Some(format!("it has failed, and is repaired: {why}"))
            }
            Some(Health::Failed(why)) => {
                self.warn(
                    address,
                    Error::new(format!("it has failed: {why}"))
                        .help("mend it in the cloud, or make it anew with `--replace`"),
                );
                None
            }
            Some(Health::Pending(what)) if is_unfinished => {
                Some(format!("apply waits for it, as it is not ready yet: {what}"))
            }
            _ => None,
        };
        let updates = step.note.is_some() || found.has(|effect| effect != Effect::Record);
        let ownership =
            observed.map_or(Ok(()), |object| check_owner(kind, record, object, &state.prefix));
        let is_mismarked = kind.marking == Marking::Tags
            && ownership.is_ok()
            && observed
                .and_then(|object| object.mark.as_ref())
                .is_some_and(|mark| mark.id != Mark::id_of(address));
        match ownership {
            Err(error) if updates => return Err(error),
            Err(warning) => self.warn(address, warning),
            Ok(()) => {}
        }
        for drift in &found.unfixable {
            let message = format!(
                "`{}` was changed outside Kyku, and cannot be changed back in place",
                name_of(kind, &drift.path)
            );
            self.warn(address, Error::new(message).help("declare the new value, list it in `ignore_changes`, or make it anew with `--replace`"));
        }
        let is_untidy = is_mismarked
            || record.status != Status::Ready
            || record.dependencies != node.needs.parts
            || record.pins != body.pins
            || *record.type_name != *owner.info.name
            || (!body.config.has_unknown()
                && body.config.lack().is_none()
                && record.config != found.recorded(&body.config));
        let uncompared = found.uncompared.into_iter().map(|(path, could_replace)| Uncompared {
            address: address.clone(),
            path,
            could_replace,
        });
        self.plan.uncompared.extend(uncompared);
        step.differences = found.differences;
        let changed = |pattern: &&str| {
            step.differences
                .iter()
                .any(|it| it.effect != Effect::Record && it.path.is_within(pattern))
        };
        let awaited = kind.attributes.iter().filter(|it| {
            it.changes_with.iter().any(changed)
                || (step.note.is_some() && !record.attributes.contains_key(it.name))
        });
        let awaited: Vec<_> = awaited.map(|attribute| attribute.name).collect();
        if !awaited.is_empty() {
            self.pending.insert(address.clone(), Pending::Some(awaited));
        }
        let options = [
            ("protect", record.protect, owner.lifecycle.protect),
            ("retain", record.retain, owner.lifecycle.retain),
        ];
        step.differences.extend(options.into_iter().filter(|(_, old, new)| old != new).map(
            |(name, old, new)| {
                let [old, new] = [old, new].map(|flag| Some(Data::Plain(flag.into())));
                Difference::new(&KeyPath::dotted(name), old, new)
            },
        ));
        step.action = match () {
            () if updates => Action::Update,
            () if !step.differences.is_empty() || moved.contains_key(&address.resource) => {
                Action::Record
            }
            () if is_untidy => Action::Tidy,
            () => return Ok(()),
        };
        step.body = body.config;
        Ok(())
    }

    fn undeclared(&mut self, address: &Address, record: &Record) -> Result<Step> {
        let Inputs { context, survey, .. } = self.inputs;
        let mut step = Step::new(address, None);
        let node =
            context.program.node(&current_of(address)).filter(|node| node.kind.name == record.kind);
        let declared =
            node.and_then(|node| self.body(node, &record.pins).ok()).map(|body| body.config);
        let mut old = self.old(address, record, declared.as_ref())?;
        old.forgotten = survey.gone.contains_key(address);
        step.note = match record.status {
            _ if old.forgotten => Some("it is gone already".to_owned()),
            Status::Twin => {
                Some("a second object, made by a create whose reply was lost".to_owned())
            }
            _ => is_superseded(address).then(|| "left over from a replace".to_owned()),
        };
        (step.action, step.old) = (Action::Delete, Some(old));
        if context.program.node(address).is_none_or(|node| !context.program.part(node).lookup) {
            self.pending.insert(address.clone(), Pending::All);
        }
        Ok(step)
    }

    fn old(&self, address: &Address, record: &Record, declared: Option<&Data>) -> Result<Old> {
        let kind = self.inputs.context.kind_of(address, record)?;
        let mut config = record.config.clone();
        let local = kind
            .keys
            .iter()
            .filter(|key| matches!(key.on_change, Some(OnChange::Record)))
            .map(|key| KeyPath::dotted(key.pattern));
        for path in local {
            if let Some(value) = declared
                .and_then(|declared| declared.at(&path))
                .filter(|value| !value.has_unknown())
            {
                config.set(path.segments(), Some(value.clone()));
            }
        }
        Ok(Old { kind, config, forgotten: false })
    }
}

pub(super) fn outputs(inputs: Inputs<'_>, pending: &Changing) -> Result<Vec<OutputChange>> {
    static OUTPUT: kyku::provider::Kind = kyku::provider::Kind::new("output");
    let Inputs { context, state, survey, options, .. } = inputs;
    if options.is_partial() {
        return Ok(Vec::new());
    }
    let world = World::new(context.program, state, &survey.known).with(pending);
    let declared = if options.destroy { Default::default() } else { world.outputs()? };
    let names: BTreeSet<_> = declared.keys().chain(state.outputs.keys()).collect();
    let changes = names.into_iter().map(|name| OutputChange {
        name: name.clone(),
        old: state.outputs.get(name).cloned(),
        new: declared.get(name).cloned(),
    });
    let differs = |change: &OutputChange| match change.old.as_ref().zip(change.new.as_ref()) {
        Some((old, new)) => {
            old.has_secret() != new.has_secret()
                || same(&OUTPUT, &KeyPath::default(), old, new) == Match::Differs
        }
        None => true,
    };
    let hidden = |change: OutputChange| match change.new.as_ref().is_some_and(Data::has_secret) {
        true => OutputChange { old: change.old.map(Data::hidden), ..change },
        false => change,
    };
    Ok(changes.filter(differs).map(hidden).collect())
}
