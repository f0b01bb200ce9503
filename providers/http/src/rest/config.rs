//! Small readings and edits of a part's config.

use kyku::provider::{ApiError, ApiResult, KeyPath};
use kyku::resources::Lookup;
use kyku::{Json, Value, value};

/// The text or number at these dotted keys of a config, as text.
pub fn text(config: &Json, keys: &str) -> ApiResult<String> {
    match KeyPath::dotted(keys).find(config) {
        Some(Json::String(text)) => Ok(text.clone()),
        Some(Json::Number(number)) => Ok(number.to_string()),
        _ => Err(ApiError::fatal(format!(
            "`{keys}` is needed to reach the object, and is not known"
        ))),
    }
}

/// An object with those of `keys` that `config` has.
pub fn pick(config: &Json, keys: &[&str]) -> Json {
    keys.iter().filter_map(|key| Some((*key, config.get(key)?.clone()))).collect()
}

/// The items of the list at these dotted keys, if there is one.
pub fn items<'a>(config: &'a Json, keys: &str) -> &'a [Json] {
    KeyPath::dotted(keys).find(config).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

/// The items of `list` that `other` lacks.
pub fn missing<'a>(list: &'a [Json], other: &'a [Json]) -> impl Iterator<Item = &'a Json> {
    list.iter().filter(|item| !other.contains(item))
}

/// For [`Key::satisfied_by`](kyku::provider::Key::satisfied_by): the observed list has every
/// declared item, and may have more.
pub fn is_among(declared: &Json, observed: &Json) -> bool {
    let lists = declared.as_array().zip(observed.as_array());
    lists.is_some_and(|(declared, observed)| missing(declared, observed).next().is_none())
}

/// Sets an entry of an object.
pub fn set(object: &mut Json, key: &str, value: Json) {
    if let Json::Object(entries) = object {
        entries.insert(key.to_owned(), value);
    }
}

/// `item` with the entries of `changes` in place of its own, and without nulls.
pub fn reshaped(item: &Json, changes: Json) -> Json {
    let mut entries = item.as_object().cloned().unwrap_or_default();
    if let Json::Object(changes) = changes {
        entries.extend(changes);
    }
    entries.retain(|_, value| !value.is_null());
    entries.into()
}

/// The body of a lookup, as [`plain::existing`](super::plain::existing) takes it.
pub fn query(lookup: Lookup<'_>) -> Value {
    match lookup {
        Lookup::Id(id) => value!({ "id": id }),
        Lookup::Name(name) => value!({ "name": name }),
    }
}
