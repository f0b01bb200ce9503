//! A provider's settings, and the environment that stands in for them.

use kyku::Json;

/// The first of these environment variables that is set, without the space around it. A blank one
/// is not set.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| tidy(&std::env::var(name).ok()?))
}

/// The text under `key` in a provider's resolved settings, or else the [`variable`].
pub fn setting(settings: &Json, key: &str, variables: &[&str]) -> Option<String> {
    settings.get(key).and_then(Json::as_str).map_or_else(|| variable(variables), tidy)
}

fn tidy(text: &str) -> Option<String> {
    Some(text.trim_start_matches('\u{feff}').trim().to_owned()).filter(|text| !text.is_empty())
}
