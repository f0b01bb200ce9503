//! Planning with secrets that cannot be read, for want of the passphrase or of their variables.

use kyku::provider::{KeyPath, Kind};

use super::{rewritten, slot};
use crate::data::Data;
use crate::diff::{Match, Uncompared, same};

fn is_unreadable(data: &Data) -> bool {
    matches!(data, Data::Secret(_)) && data.clear().is_none()
}

/// The config of a new object. A provider takes an unknown value anywhere, and might refuse a stand-in.
pub fn unknown_if_unreadable(config: &Data) -> Data {
    rewritten(config, &KeyPath::default(), &mut |_, data| {
        is_unreadable(data).then_some(Data::Unknown { secret: true })
    })
}

/// The `declared` config, with what was `last` applied wherever the two cannot be compared, so that
/// the provider finds no change there. Also returns those places.
pub fn as_last_applied(kind: &Kind, last: &Data, declared: &Data) -> (Data, Vec<Uncompared>) {
    let mut uncompared = Vec::new();
    if last.missing().is_none() && declared.missing().is_none() {
        return (declared.clone(), uncompared);
    }
    let config = rewritten(declared, &KeyPath::default(), &mut |path, value| {
        let earlier = last.at(path);
        if !is_unreadable(value) && !earlier.is_some_and(is_unreadable) {
            return None;
        }
        // No edit of it alone is ever a change.
        if slot(kind, path).is_write_only {
            return Some(value.clone());
        }
        match earlier {
            Some(earlier) if same(kind, path, earlier, value) != Match::Differs => {
                // Only the provider knows, and only once it sees the change.
                uncompared.push(Uncompared { path: path.clone(), could_replace: true });
                Some(earlier.clone())
            }
            _ => Some(unknown_if_unreadable(value)),
        }
    });
    (config, uncompared)
}

/// What a provider made of stand-ins is not the secret, so it must not pass for it.
pub fn redact_secrets(attributes: &Data) -> Data {
    rewritten(attributes, &KeyPath::default(), &mut |_, data| {
        matches!(data, Data::Secret(_)).then(Data::redacted)
    })
}
