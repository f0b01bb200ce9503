//! Values of a kind whose provider judges its own changes. Such a kind has a `Shape` in place of a
//! lifecycle table, and its record holds the whole object.

mod differences;
mod secrecy;
mod shown;
#[cfg(test)]
mod tests;
mod unreadable;
mod write_only;

pub use differences::{Comparison, argument_of, is_same_but_for_blanks};
use kyku::provider::plugin::{Held, Shape, Slot};
use kyku::provider::{KeyPath, Kind};
pub use secrecy::Secrecy;
pub use shown::{arguments, for_outputs};
pub use unreadable::{as_last_applied, redact_secrets, unknown_if_unreadable};
pub use write_only::{as_planned, as_recorded};

use crate::crypto::sensitive::conceal_config;
use crate::data::Data;
use crate::state::{Record, SecretPaths};

/// What providers give as the id of an object that has none.
const NO_ID: [&str; 4] = ["", "-", "none", "static"];

fn slot(kind: &Kind, path: &KeyPath) -> Slot {
    kind.shape.map(|shape| shape.slot(path)).unwrap_or_default()
}

/// A new object with this config, as far as can be told with no provider to ask.
pub fn expected(kind: &Kind, shape: &dyn Shape, config: &Data) -> Data {
    let mut attributes = shape.expected(config);
    let plain: Vec<_> = config.plain_texts().into_iter().map(Into::into).collect();
    conceal_config(&mut attributes, kind, &plain);
    attributes
}

/// The object as its record has it.
pub fn held(record: &Record) -> Held {
    Held { attributes: Data::Map(record.attributes.clone()), memory: record.memory.clone() }
}

/// Puts an object into its record. Its secrets are marked already.
pub fn hold(record: &mut Record, held: Held) {
    record.attributes = match held.attributes {
        Data::Map(entries) => entries,
        _ => Default::default(),
    };
    record.memory = held.memory;
    // The id is stored in the clear, and must tell this object from the one that replaces it.
    record.id = match record.attributes.get("id") {
        Some(Data::Plain(id)) if id.is_number() => id.to_string(),
        Some(Data::Plain(id)) => id.as_str().unwrap_or_default().to_owned(),
        _ => String::new(),
    };
    if NO_ID.contains(&record.id.as_str()) {
        record.id.clone_from(&record.token);
    }
}

/// Takes `config` for what was last applied. Where there were secrets is not forgotten.
pub fn set_config(record: &mut Record, config: Data) {
    record.former_secrets = record.secret_paths().outside(&SecretPaths::of(&config));
    record.config = config;
    record.attempts.clear();
}

/// The patterns of `ignore_changes`, which may be written as Terraform has them: `tags["Name"]`.
pub fn ignored(ignore_changes: &[String]) -> Vec<String> {
    ignore_changes.iter().map(|entry| entry.replace('[', ".").replace([']', '"'], "")).collect()
}

/// A copy in which `change` has replaced each value that it has an answer for, outermost first.
fn rewritten(
    data: &Data,
    path: &KeyPath,
    change: &mut impl FnMut(&KeyPath, &Data) -> Option<Data>,
) -> Data {
    if let Some(changed) = change(path, data) {
        return changed;
    }
    match data {
        Data::List(items) => {
            let each = items.iter().enumerate();
            Data::List(each.map(|(at, item)| rewritten(item, &path.index(at), change)).collect())
        }
        Data::Map(entries) => Data::Map(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), rewritten(value, &path.key(key), change)))
                .collect(),
        ),
        leaf => leaf.clone(),
    }
}
