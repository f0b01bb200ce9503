//! A plan's steps, gathered under their resources.

use std::collections::BTreeMap;

use kyku::ResourceId;
use kyku::provider::{KeyPath, Kind};

use super::{
    Action, Change, FieldChange, OutputChange, PartChange, Problem, REDACTED, Report, StrayObject,
    Summary, UncomparedSecret, shown,
};
use crate::crypto::mask::{ENCRYPTED, mask};
use crate::data::Data;
use crate::plan::diff::Difference;
use crate::plan::{self, Inputs, Plan, Step};
use crate::state::State;

impl Report {
    pub fn new(inputs: Inputs<'_>, plan: &Plan) -> Self {
        let Inputs { context, state, survey, .. } = inputs;
        let mut by_resource = BTreeMap::<_, Vec<&Step>>::new();
        for step in plan.steps.iter().filter(|step| step.action.is_shown()) {
            let id = &step.address.resource;
            by_resource
                .entry((context.program.place(id).unwrap_or(usize::MAX), id))
                .or_default()
                .push(step);
        }
        let changes: Vec<_> =
            by_resource.into_iter().map(|((_, id), steps)| change(inputs, id, steps)).collect();
        let count = |action| changes.iter().filter(|change| change.action == action).count();
        let outputs = plan.outputs.iter().map(|output| {
            let action = match (&output.old, &output.new) {
                (None, _) => Action::Create,
                (_, None) => Action::Delete,
                _ => Action::Update,
            };
            let [old, new] = [&output.old, &output.new]
                .map(|side| side.as_ref().map(|data| shown(data, ENCRYPTED)).unwrap_or_default());
            OutputChange { name: output.name.clone(), action, old, new }
        });
        let uncompared = plan.uncompared.iter().map(|it| UncomparedSecret {
            address: it.address.to_string(),
            path: it.path.to_string(),
            could_replace: it.could_replace,
        });
        let warnings = context
            .program
            .blueprint
            .problems
            .warnings
            .iter()
            .chain(&survey.warnings)
            .chain(&plan.warnings);
        Self {
            environment: state.environment.clone(),
            sandbox: context.settings.sandbox,
            prefix: state.prefix.clone(),
            is_new: false,
            other_environments: Vec::new(),
            summary: Summary {
                create: count(Action::Create),
                update: count(Action::Update),
                replace: count(Action::Replace),
                delete: count(Action::Delete),
            },
            changes,
            output_changes: outputs.collect(),
            uncompared_secrets: uncompared.collect(),
            strays: survey.strays.iter().map(StrayObject::new).collect(),
            warnings: warnings.map(Problem::from).collect(),
            outputs: None,
        }
    }

    pub fn show_outputs(&mut self, state: &State) {
        self.outputs = Some(
            state
                .outputs
                .iter()
                .map(|(name, value)| (name.clone(), shown(value, REDACTED)))
                .collect(),
        );
    }
}

fn change(inputs: Inputs<'_>, id: &ResourceId, mut steps: Vec<&Step>) -> Change {
    let Inputs { context, state, survey, moved, options } = inputs;
    steps.sort_by_key(|step| &step.address);
    let parts: Vec<_> = steps.iter().map(|step| part(inputs, step)).collect();
    let declared = context.program.resource(id).filter(|_| !options.destroy);
    let stored = steps.iter().find_map(|step| {
        state.records.get(&step.address).or_else(|| survey.gone.get(&step.address))
    });
    let has = |action| parts.iter().any(|part| part.action == action);
    let main = steps
        .iter()
        .zip(&parts)
        .find(|(step, _)| step.address.part.is_none())
        .map(|(_, part)| part.action);
    let action = match main {
        Some(action @ (Action::Create | Action::Replace)) => action,
        _ if declared.is_none() || main == Some(Action::Delete) => {
            if has(Action::Delete) {
                Action::Delete
            } else {
                Action::Forget
            }
        }
        _ if !state.has_resource(id) && has(Action::Create) => Action::Create,
        _ if parts.iter().all(|part| part.action == Action::Create)
            && steps.iter().all(|step| step.relocates) =>
        {
            Action::Create
        }
        _ if has(Action::Replace)
            && declared
                .is_some_and(|it| it.parts.iter().all(|(address, _)| address.part.is_some())) =>
        {
            Action::Replace
        }
        _ if parts.iter().all(|part| matches!(part.action, Action::Record | Action::Forget)) => {
            main.filter(|it| *it == Action::Forget).unwrap_or(Action::Record)
        }
        _ => Action::Update,
    };
    let named = declared.map(|it| (it.info.name.to_owned(), it.provider.to_string()));
    let (type_name, provider) = named
        .or_else(|| stored.map(|it| (it.type_name.to_string(), it.provider.to_string())))
        .unwrap_or_default();
    let loses_data = steps
        .iter()
        .filter_map(|step| step.old.as_ref())
        .any(|old| old.kind.holds_data && !old.forgotten);
    Change {
        id: id.to_string(),
        type_name,
        provider,
        action,
        moved_from: moved.get(id).map(ToString::to_string),
        loses_data,
        parts,
    }
}

fn part(inputs: Inputs<'_>, step: &Step) -> PartChange {
    let node = step.node.and_then(|node| inputs.context.program.nodes.get(node));
    let kind = node.map(|node| node.kind).or(step.old.as_ref().map(|old| old.kind));
    let is_forgotten = step.old.as_ref().is_some_and(|old| old.forgotten);
    let action = match step.action {
        plan::Action::Create => Action::Create,
        plan::Action::Replace if step.relocates => Action::Create,
        plan::Action::Replace | plan::Action::ReplaceBeside => Action::Replace,
        plan::Action::Update => Action::Update,
        plan::Action::Delete if is_forgotten => Action::Forget,
        plan::Action::Delete => Action::Delete,
        plan::Action::Record | plan::Action::Tidy | plan::Action::Idle | plan::Action::LookUp => {
            Action::Record
        }
    };
    let mut fields = Vec::new();
    match kind {
        Some(kind) if action == Action::Create => {
            additions(kind, &KeyPath::default(), &step.body, &mut fields)
        }
        Some(kind) => fields
            .extend(step.differences.iter().map(|difference| FieldChange::new(kind, difference))),
        None => {}
    }
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    let retained = (is_forgotten && step.note.is_none())
        .then(|| "the old object is left as it is, because of `retain`".to_owned());
    PartChange {
        address: step.address.to_string(),
        kind: kind.map_or("", |kind| kind.name).to_owned(),
        action,
        provider_id: inputs.state.records.get(&step.address).map(|record| record.id.clone()),
        create_before_destroy: step.action == plan::Action::ReplaceBeside,
        note: step.note.as_deref().map(mask).or(retained),
        fields,
    }
}

/// Each key of a new object.
fn additions(kind: &Kind, path: &KeyPath, data: &Data, fields: &mut Vec<FieldChange>) {
    match data {
        Data::Map(entries) => {
            entries.iter().for_each(|(key, value)| additions(kind, &path.key(key), value, fields))
        }
        _ if data.is_empty() || data.is_null() => {}
        _ => fields.push(FieldChange::new(kind, &Difference::new(path, None, Some(data.clone())))),
    }
}
