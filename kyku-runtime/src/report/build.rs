//! A plan as a report. Nothing is decided here.

use kyku::provider::{KeyPath, Kind};

use super::{
    Change, FieldChange, OutputChange, PartChange, Problem, REDACTED, Report, StrayObject, Summary,
    UncomparedSecret, shown,
};
use crate::crypto::mask::{ENCRYPTED, mask};
use crate::data::Data;
use crate::diff::Difference;
use crate::plan::{self, Action, Inputs, Plan, ResourceChange, Step, StepAction};
use crate::shaped;
use crate::state::State;

impl Report {
    pub fn new(inputs: Inputs<'_>, plan: &Plan, sandbox: bool) -> Self {
        let Inputs { program, state, observed, .. } = inputs;
        let count = |action| plan.resources.iter().filter(|it| it.action == action).count();
        let declaration_warnings = program.blueprint.problems.warnings.iter();
        let mut warnings: Vec<_> =
            declaration_warnings.chain(&observed.warnings).map(Problem::from).collect();
        let mut uncompared_secrets = Vec::new();
        for step in &plan.steps {
            for warning in &step.warnings {
                warnings.push(Problem::from(&program.blame_record(&step.key, warning.clone())));
            }
            uncompared_secrets.extend(step.uncompared.iter().map(|it| UncomparedSecret {
                address: step.key.to_string(),
                path: it.path.to_string(),
                could_replace: it.could_replace,
            }));
        }
        Self {
            environment: state.environment.clone(),
            sandbox,
            prefix: state.prefix.clone(),
            is_new: false,
            other_environments: Vec::new(),
            summary: Summary {
                create: count(Action::Create),
                update: count(Action::Update),
                replace: count(Action::Replace),
                delete: count(Action::Delete),
            },
            changes: plan.resources.iter().map(|it| Change::new(inputs, plan, it)).collect(),
            output_changes: plan.outputs.iter().map(OutputChange::new).collect(),
            uncompared_secrets,
            strays: observed.strays.iter().map(StrayObject::new).collect(),
            warnings,
            outputs: None,
        }
    }

    pub fn show_outputs(&mut self, state: &State) {
        let each = state.outputs.iter().map(|(name, value)| (name.clone(), shown(value, REDACTED)));
        self.outputs = Some(each.collect());
    }
}

impl OutputChange {
    pub fn new(output: &plan::OutputChange) -> Self {
        let action = match (&output.old, &output.new) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        };
        let [old, new] = [&output.old, &output.new]
            .map(|side| side.as_ref().map(|data| shown(data, ENCRYPTED)).unwrap_or_default());
        Self { name: output.name.clone(), action, old, new }
    }
}

impl Change {
    fn new(inputs: Inputs<'_>, plan: &Plan, change: &ResourceChange) -> Self {
        let steps = || change.steps.iter().map(|&(at, action)| (&plan.steps[at], action));
        let declared = inputs.program.resource(&change.id).filter(|_| !inputs.options.destroy);
        let stored = steps().find_map(|(step, _)| Some(&step.old.as_ref()?.record));
        let (type_name, provider) = match (declared, stored) {
            (Some(it), _) => (it.info.name.to_owned(), it.provider.to_string()),
            (None, Some(it)) => (it.type_name.to_string(), it.provider.to_string()),
            (None, None) => Default::default(),
        };
        Self {
            resource: change.id.clone(),
            id: change.id.to_string(),
            type_name,
            provider,
            action: change.action,
            moved_from: inputs.moved.get(&change.id).map(ToString::to_string),
            loses_data: change.loses_data,
            deletes: steps().any(|(step, _)| step.deletes()),
            parts: steps()
                .map(|(step, action)| {
                    PartChange::new(inputs, step, action).with_preview(step.preview.as_ref())
                })
                .collect(),
        }
    }
}

impl PartChange {
    pub fn new(inputs: Inputs<'_>, step: &Step, action: Action) -> Self {
        let kind =
            step.node(inputs.program).map(|it| it.kind).or(step.old.as_ref().map(|it| it.kind));
        let mut fields = Vec::new();
        match kind {
            Some(kind) if action == Action::Create && kind.shape.is_some() => {
                let each = shaped::arguments(kind, &step.body).into_iter();
                let added = each.map(|(path, value)| Difference::new(&path, None, Some(value)));
                fields.extend(added.map(|it| FieldChange::new(kind, &it)));
            }
            Some(kind) if action == Action::Create => {
                additions(kind, &KeyPath::default(), &step.body, &mut fields);
            }
            Some(kind) => {
                let record = inputs.state.records.get(&step.key);
                let each = step.differences.iter();
                fields
                    .extend(each.map(|it| FieldChange::new(kind, it).with_lines(it, step, record)));
            }
            None => {}
        }
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        let record = inputs.state.records.get(&step.key);
        let earlier = inputs.observed.taken_over.get(&step.key.address);
        let mut notes: Vec<_> = step.reason.iter().map(|it| mask(&it.to_string())).collect();
        if step.forgets() && record.is_some() {
            notes.push("the old object is left as it is, because of `retain`".to_owned());
        }
        Self {
            address: step.key.to_string(),
            kind: kind.map_or("", |kind| kind.name).to_owned(),
            action,
            provider_id: record.map(|record| record.id.clone()),
            create_before_destroy: step.action == StepAction::ReplaceBeside,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
            fields,
            moved_from: earlier.filter(|_| !step.key.is_superseded()).map(ToString::to_string),
            unchecked: None,
            contents: Vec::new(),
        }
    }
}

/// Each key of a new object.
fn additions(kind: &Kind, path: &KeyPath, data: &Data, fields: &mut Vec<FieldChange>) {
    if let Data::Map(entries) = data {
        for (key, value) in entries {
            additions(kind, &path.key(key), value, fields);
        }
    } else if !data.is_empty() && !data.is_null() {
        fields.push(FieldChange::new(kind, &Difference::new(path, None, Some(data.clone()))));
    }
}
