//! Merging native keys into the request that the portable fields made.

use crate::Value;
use crate::path::KeyPath;
use crate::provider::{Kind, List};

/// Merges `overlay` into `base`, which sits at `path` in a request of `kind`. Objects merge
/// deeply. Lists replace, unless the kind's table says how their items pair up.
pub(crate) fn merge(base: &mut Value, overlay: Value, kind: &Kind, path: &KeyPath) {
    match (base, overlay) {
        (Value::Map(base), Value::Map(overlay)) => {
            for (key, value) in overlay {
                let path = path.key(&key);
                merge(base.entry(key).or_default(), value, kind, &path);
            }
        }
        (Value::List(base), Value::List(overlay))
            if matches!(kind.list_at(path), List::Keyed(_) | List::ByPosition) =>
        {
            for (position, item) in overlay.into_iter().enumerate() {
                let partner = match kind.list_at(path) {
                    List::Keyed(key) => {
                        let name = |value: &Value| value.get(key).and_then(Value::known);
                        base.iter()
                            .position(|other| name(other).is_some() && name(other) == name(&item))
                    }
                    _ => Some(position),
                };
                match partner.and_then(|index| Some((index, base.get_mut(index)?))) {
                    Some((index, partner)) => merge(partner, item, kind, &path.index(index)),
                    None => base.push(item),
                }
            }
        }
        (base, overlay) => *base = overlay,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::Key;
    use crate::value;

    static POD: Kind = Kind::new("pod").keys(&[
        Key::new("containers").list(List::Keyed("name")),
        Key::new("disks").list(List::ByPosition),
    ]);

    #[test]
    fn objects_merge_and_lists_follow_the_table() {
        let mut body = value!({
            "net": { "v4": true }, "args": ["a", "b"],
            "containers": [{ "name": "app", "image": "x" }], "disks": [{ "boot": true }],
        });
        let overlay = value!({
            "net": { "v6": false }, "args": ["c"],
            "containers": [{ "name": "side" }, { "name": "app", "tty": true }], "disks": [{ "size": 20 }, { "size": 1 }],
        });
        merge(&mut body, overlay, &POD, &KeyPath::default());
        let expected = value!({
            "net": { "v4": true, "v6": false }, "args": ["c"],
            "containers": [{ "name": "app", "image": "x", "tty": true }, { "name": "side" }],
            "disks": [{ "boot": true, "size": 20 }, { "size": 1 }],
        });
        assert_eq!(body.known(), expected.known());
    }
}
