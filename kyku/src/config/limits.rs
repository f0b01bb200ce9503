//! The ranges, lengths and patterns of a cloud's description.

use crate::Value;

/// Bounds on a number, on the length of a text, or on the size of a list or map.
#[derive(Debug)]
pub struct Limits {
    /// The least that is allowed.
    pub min: Option<f64>,
    /// The most that is allowed.
    pub max: Option<f64>,
    /// A regular expression that must be found in a text.
    pub pattern: Option<&'static str>,
}

impl Limits {
    /// The rule that `value` breaks. It never quotes the value, which may be a secret.
    pub(super) fn broken_by(&self, value: &Value) -> Option<String> {
        let (size, verb, unit) = match value {
            Value::Number(number) => (number.as_f64()?, "be", ""),
            Value::String(text) => (text.chars().count() as f64, "have", " characters"),
            Value::List(items) => (items.len() as f64, "have", " items"),
            Value::Map(entries) => (entries.len() as f64, "have", " entries"),
            _ => return None,
        };
        if self.min.is_some_and(|min| size < min) || self.max.is_some_and(|max| size > max) {
            return Some(format!("{verb} {}{unit}", self.range()?));
        }
        let (pattern, text) = (self.pattern?, value.as_str()?);
        // Some patterns are in a dialect that this engine lacks. Those are left to the cloud.
        let regex = regex_lite::Regex::new(pattern).ok()?;
        (!regex.is_match(text)).then(|| format!("match `{pattern}`"))
    }

    /// The bounds in words: `1 to 60`, `at most 128`.
    pub fn range(&self) -> Option<String> {
        match (self.min, self.max) {
            (Some(min), Some(max)) => Some(format!("{min} to {max}")),
            (Some(min), None) => Some(format!("at least {min}")),
            (None, Some(max)) => Some(format!("at most {max}")),
            (None, None) => None,
        }
    }
}
