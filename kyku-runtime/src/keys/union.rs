//! Two configs as one, for an object that may hold some of each.

use kyku::provider::{KeyPath, Kind, List};

use crate::data::Data;

/// Adds to `config` the keys, and the items of sets and keyed lists, that only `other` has.
pub fn unite(kind: &Kind, path: &KeyPath, config: &mut Data, other: &Data) {
    match (config, other) {
        (Data::Map(entries), Data::Map(others)) => {
            for (key, other) in others {
                match entries.get_mut(key) {
                    Some(entry) => unite(kind, &path.key(key), entry, other),
                    None => {
                        entries.insert(key.clone(), other.clone());
                    }
                }
            }
        }
        (Data::List(items), Data::List(others)) => {
            for (index, other) in others.iter().enumerate() {
                let position = match kind.list_at(path) {
                    List::Keyed(by) => items.iter().position(|item| item.get(by) == other.get(by)),
                    List::Set => items.iter().position(|item| item == other),
                    List::ByPosition => Some(index),
                    // The order is part of the value, so there is no list that is both.
                    _ => return,
                };
                match position.and_then(|position| items.get_mut(position)) {
                    Some(item) => unite(kind, &path.index(index), item, other),
                    None => items.push(other.clone()),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use kyku::provider::Key;
    use serde_json::json;

    use super::*;

    static KIND: Kind = Kind::new("thing")
        .keys(&[Key::new("pools").list(List::Keyed("name")), Key::new("tags").list(List::Set)]);

    #[test]
    fn what_only_the_other_has_is_added() {
        let mut config = Data::from(json!({
            "size": 1, "tags": ["a"], "steps": [1], "pools": [{ "name": "x", "count": 1 }],
        }));
        let other = Data::from(json!({
            "size": 2, "new": true, "tags": ["b", "a"], "steps": [2, 3],
            "pools": [{ "name": "y" }, { "name": "x", "count": 2, "spot": true }],
        }));
        unite(&KIND, &KeyPath::default(), &mut config, &other);
        let expected = json!({
            "size": 1, "new": true, "tags": ["a", "b"], "steps": [1],
            "pools": [{ "name": "x", "count": 1, "spot": true }, { "name": "y" }],
        });
        assert_eq!(config.reveal(), Some(expected));
    }
}
