//! Arguments that are sent and never stored.

use kyku::provider::{KeyPath, Kind};

use super::{rewritten, slot};
use crate::data::Data;

/// The config as a step has it. A plan can be saved, so it knows no write-only value.
pub fn as_planned(kind: &Kind, config: Data) -> Data {
    if !may_have_any(kind, &config) {
        return config;
    }
    rewritten(&config, &KeyPath::default(), &mut |path, _| {
        slot(kind, path).is_write_only.then_some(Data::Unknown { secret: true })
    })
}

/// The config as state has it.
pub fn as_recorded(kind: &Kind, mut config: Data) -> Data {
    if may_have_any(kind, &config) {
        remove(kind, &KeyPath::default(), &mut config);
    }
    config
}

fn may_have_any(kind: &Kind, config: &Data) -> bool {
    kind.shape.is_some() && config.leaves().iter().any(|(path, _)| slot(kind, path).is_write_only)
}

fn remove(kind: &Kind, path: &KeyPath, data: &mut Data) {
    match data {
        Data::Map(entries) => {
            entries.retain(|key, _| !slot(kind, &path.key(key)).is_write_only);
            for (key, value) in entries {
                remove(kind, &path.key(key), value);
            }
        }
        Data::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                remove(kind, &path.index(index), item);
            }
        }
        _ => {}
    }
}
