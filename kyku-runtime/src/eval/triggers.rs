//! What a part's `replace_on` comes to.

use kyku::__private::Trigger;
use kyku::provider::KeyPath;
use kyku::{Json, Result};

use super::derive::derive;
use super::{Evaluator, ORIGIN_CHARS};
use crate::crypto::digest;
use crate::crypto::sensitive::conceal;
use crate::program::Node;
use crate::state::Triggers;

pub(super) fn of(evaluator: &Evaluator<'_>, node: &Node) -> Result<Triggers> {
    let (program, mut triggers) = (evaluator.program, Triggers::default());
    let declared = &program.owner(node).lifecycle.replace_on;
    for trigger in declared.iter().filter(|_| program.stands_for_resource(node)) {
        match trigger {
            Trigger::Value(value) => {
                let mut data = evaluator.value(value)?;
                conceal(&mut data, None, &KeyPath::default());
                triggers.values.push(derive(data, |json| Ok(digest_of(json).into()))?);
            }
            // Its declaration is not compared: a newer Kyku may spell the same one otherwise.
            Trigger::Resource(id) => {
                let parts = program.within(id.as_str()).flat_map(|it| &it.parts);
                let records = parts.filter_map(|(address, _)| evaluator.state.current(address));
                let mut versions: Vec<_> =
                    records.map(|it| format!("{}.{}", it.token, it.revision)).collect();
                versions.sort();
                triggers.resources.insert(id.to_string(), digest_of(&versions.into()));
            }
        }
    }
    Ok(triggers)
}

fn digest_of(json: &Json) -> String {
    let mut json = json.clone();
    json.sort_all_objects();
    digest(json.to_string(), ORIGIN_CHARS)
}
