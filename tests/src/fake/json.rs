//! Short ways to read and change JSON whose shape the description has already vouched for.

use serde_json::Value;

pub(super) trait Json {
    /// The string, or the empty one.
    fn text(&self) -> &str;
    /// The whole number, or zero. Google's 64-bit numbers are strings.
    fn number(&self) -> u64;
    /// The elements, or none.
    fn items(&self) -> &[Value];
    /// The elements, after making this an array if it was not one.
    fn items_mut(&mut self) -> &mut Vec<Value>;
    /// Whether this is an array that holds `item`.
    fn has(&self, item: &Value) -> bool;
    /// A copy, or `default` in place of null.
    fn or(&self, default: impl Into<Value>) -> Value;
    /// Copies those of `keys` that `source` sets.
    fn copy_from(&mut self, source: &Value, keys: &[&str]);
    /// Applies a JSON merge patch: objects merge, null removes, and all else replaces.
    fn merge(&mut self, patch: &Value);
    /// This value with `patch` merged over it.
    fn merged(self, patch: &Value) -> Value;
    /// Removes a key and returns what it held.
    fn unset(&mut self, key: &str) -> Value;
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn number(&self) -> u64 {
        self.as_u64().or_else(|| self.text().parse().ok()).unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn items_mut(&mut self) -> &mut Vec<Value> {
        if !self.is_array() {
            *self = Value::Array(Vec::new());
        }
        self.as_array_mut().expect("it was just made an array")
    }

    fn has(&self, item: &Value) -> bool {
        self.items().contains(item)
    }

    fn or(&self, default: impl Into<Value>) -> Value {
        if self.is_null() { default.into() } else { self.clone() }
    }

    fn copy_from(&mut self, source: &Value, keys: &[&str]) {
        for &key in keys.iter().filter(|&&key| !source[key].is_null()) {
            self[key] = source[key].clone();
        }
    }

    fn merge(&mut self, patch: &Value) {
        let Value::Object(fields) = patch else {
            *self = patch.clone();
            return;
        };
        if !self.is_object() {
            *self = Value::Object(serde_json::Map::new());
        }
        for (key, value) in fields {
            if value.is_null() {
                self.unset(key);
            } else {
                self[key].merge(value);
            }
        }
    }

    fn merged(mut self, patch: &Value) -> Value {
        if !patch.is_null() {
            self.merge(patch);
        }
        self
    }

    fn unset(&mut self, key: &str) -> Value {
        self.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default()
    }
}

/// The fields of an object, or none.
pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// An object's id, as it comes in paths, in JSON or from a test.
pub trait Id {
    /// The id as text.
    fn key(&self) -> String;
}

impl Id for str {
    fn key(&self) -> String {
        self.to_owned()
    }
}

impl Id for String {
    fn key(&self) -> String {
        self.clone()
    }
}

impl Id for u64 {
    fn key(&self) -> String {
        self.to_string()
    }
}

impl Id for Value {
    fn key(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }
}

impl<T: Id + ?Sized> Id for &T {
    fn key(&self) -> String {
        (**self).key()
    }
}
