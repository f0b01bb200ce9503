//! A report as the plan that policies and programs read.

use kyku::plan;

use super::{Change, Report};

impl Report {
    pub fn typed(&self) -> plan::Plan {
        let mut plan = plan::Plan::default();
        plan.env.clone_from(&self.environment);
        plan.changes = self.changes.iter().map(change).collect();
        plan
    }
}

fn change(reported: &Change) -> plan::Change {
    let mut change = plan::Change::new(reported.resource.clone(), reported.action);
    change.type_name.clone_from(&reported.type_name);
    change.provider.clone_from(&reported.provider);
    (change.deletes, change.loses_data) = (reported.deletes, reported.loses_data);
    for part in &reported.parts {
        for reported in &part.fields {
            let mut field = plan::FieldChange::default();
            field.address.clone_from(&part.address);
            (field.name, field.path) = (reported.name.clone(), reported.path.clone());
            (field.old, field.new) = (reported.old.clone(), reported.new.clone());
            field.forces_replace = reported.forces_replace;
            change.fields.push(field);
        }
    }
    change
}
