//! Small operations on requests and replies. Indexing a `Json` to read it gives null for what is
//! missing, and never panics.

use kyku::Json;
use kyku::provider::{ApiError, ApiResult, Failure};
use serde::de::DeserializeOwned;

/// A reply, or a piece of one, as a struct.
pub(crate) fn typed<T: DeserializeOwned>(json: &Json) -> ApiResult<T> {
    T::deserialize(json).map_err(|error| unexpected(&error.to_string()))
}

/// The text at a JSON Pointer, which a reply must have.
pub(crate) fn text_at<'a>(json: &'a Json, pointer: &str) -> ApiResult<&'a str> {
    let text = json.pointer(pointer).and_then(Json::as_str);
    text.ok_or_else(|| unexpected(&format!("`{pointer}` is missing")))
}

fn unexpected(what: &str) -> ApiError {
    ApiError::new(Failure::OutcomeUnknown, format!("AWS sent an unexpected reply: {what}"))
}

/// The items of a list that may be absent.
pub(crate) fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The texts of a list that may be absent.
pub(crate) fn texts(list: &Json) -> Vec<&str> {
    items(list).iter().filter_map(Json::as_str).collect()
}

/// The value of `key` in each item of a list.
pub(crate) fn column(list: &Json, key: &str) -> Json {
    items(list).iter().filter_map(|item| item.get(key).cloned()).collect()
}

/// The texts of the first list that the second lacks.
pub(crate) fn missing_from<'a>(list: &'a Json, other: &Json) -> Vec<&'a str> {
    let other = texts(other);
    texts(list).into_iter().filter(|text| !other.contains(text)).collect()
}

/// The token of the next page, if there is one.
pub(crate) fn next_page(token: &Json) -> Option<String> {
    token.as_str().filter(|token| !token.is_empty()).map(str::to_owned)
}

/// `base` with the entries of `changes`. A null removes its key.
pub(crate) fn with(base: &Json, changes: Json) -> Json {
    let mut entries = base.as_object().cloned().unwrap_or_default();
    if let Json::Object(changes) = changes {
        entries.extend(changes);
    }
    entries.retain(|_, value| !value.is_null());
    Json::Object(entries)
}

/// The entries of `object` whose keys pass `keep`.
pub(crate) fn only(object: &Json, keep: impl Fn(&str) -> bool) -> Json {
    let entries = object.as_object().into_iter().flatten().filter(|(key, _)| keep(key));
    Json::Object(entries.map(|(key, value)| (key.clone(), value.clone())).collect())
}
