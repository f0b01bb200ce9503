//! What the plan knew must be what is sent.

use kyku::provider::KeyPath;

use crate::data::Data;

/// The first place where `actual` is not what the plan knew.
pub(super) fn departure(path: &KeyPath, planned: &Data, actual: &Data) -> Option<KeyPath> {
    match (planned, actual) {
        (Data::Unknown { .. }, _) => None,
        (Data::Map(planned), Data::Map(actual)) => {
            if let Some(added) = actual.keys().find(|key| !planned.contains_key(*key)) {
                return Some(path.key(added));
            }
            planned.iter().find_map(|(key, value)| {
                departure(&path.key(key), value, actual.get(key).unwrap_or(&Data::default()))
            })
        }
        (Data::List(planned), Data::List(actual)) if planned.len() == actual.len() => {
            let mut pairs = planned.iter().zip(actual).enumerate();
            pairs.find_map(|(at, (planned, actual))| departure(&path.index(at), planned, actual))
        }
        _ => (planned.reveal() != actual.reveal()).then(|| path.clone()),
    }
}

#[cfg(test)]
mod tests {
    use kyku::Json;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_was_unknown_may_differ() {
        let mut planned = Data::from(json!({ "size": 1, "ports": [80, 443] }));
        planned.set(KeyPath::dotted("ip").segments(), Some(Data::Unknown { secret: false }));
        let check = |actual: Json| {
            departure(&KeyPath::default(), &planned, &actual.into()).map(|path| path.to_string())
        };
        assert_eq!(check(json!({ "size": 1, "ports": [80, 443], "ip": "any" })), None);
        assert_eq!(check(json!({ "size": 1, "ports": [80, 443] })), None);
        assert_eq!(check(json!({ "size": 2, "ports": [80, 443] })).unwrap(), "size");
        assert_eq!(check(json!({ "ports": [80, 443] })).unwrap(), "size");
        assert_eq!(check(json!({ "size": 1, "ports": [80, 22] })).unwrap(), "ports[1]");
        assert_eq!(check(json!({ "size": 1, "ports": [80, 443, 22] })).unwrap(), "ports");
        assert_eq!(check(json!({ "size": 1, "ports": [80, 443], "new": 1 })).unwrap(), "new");
    }
}
