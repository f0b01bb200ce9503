//! Values that are made from others. Such a value is unknown if any input is, and secret if any is.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kyku::__private::Expr;
use kyku::provider::{KeyPath, Segment};
use kyku::{Error, Json, Result};

use super::{FROM_STORED, ORIGIN_CHARS};
use crate::crypto::digest;
use crate::crypto::sensitive::conceal;
use crate::data::{Content, Data};
use crate::errors::panic_message;

/// What `function` makes of `input`.
pub(super) fn derive(input: Data, function: impl Fn(&Json) -> Result<Json>) -> Result<Data> {
    if input.has_unknown() {
        return Ok(Data::Unknown { secret: input.has_secret() });
    }
    if !input.has_secret() {
        return call(function, &input).map(Data::from);
    }
    let content = match input.missing() {
        Some(missing) => Content::Missing(missing),
        None => Content::Clear(call(function, &input)?),
    };
    Ok(Data::secret(content, Some(origin(input))))
}

/// One entry or item of `input`.
pub(super) fn select(input: Data, segment: &Segment) -> Result<Data> {
    if !input.is_leaf() {
        return Ok(input.child(segment).cloned().unwrap_or_default());
    }
    derive(input, |json| {
        let child = match segment {
            Segment::Key(key) => json.get(key),
            Segment::Index(index) => json.get(index),
        };
        Ok(child.cloned().unwrap_or_default())
    })
}

/// The value as one secret. State holds no hash of what was hidden on purpose, so its origin tells
/// only of the stored secrets in it.
pub(super) fn hide(data: Data) -> Data {
    if matches!(data, Data::Secret(_)) || data.is_null() {
        return data;
    }
    if data.has_unknown() {
        return Data::Unknown { secret: true };
    }
    let content = match data.missing() {
        Some(missing) => Content::Missing(missing),
        None => Content::Clear(data.reveal_known()),
    };
    let stored = stored_origins(&data);
    let origin = || format!("{FROM_STORED}{}", digest(stored.join(" "), ORIGIN_CHARS));
    Data::secret(content, (!stored.is_empty()).then(origin))
}

fn stored_origins(data: &Data) -> Vec<&str> {
    let origins = data.leaves().into_iter().filter_map(|(_, leaf)| match leaf {
        Data::Secret(hidden) => hidden.origin.as_deref(),
        _ => None,
    });
    origins.filter(|origin| origin.starts_with(FROM_STORED)).collect()
}

pub(super) fn join(pieces: &Json) -> Result<Json> {
    let pieces = pieces.as_array().map_or(&[][..], Vec::as_slice);
    if pieces.contains(&Json::Null) {
        return Err(Error::new("an output inside `interpolate!` has no value")
            .help("check that the resource has it, as it is declared"));
    }
    Ok(pieces.iter().map(Expr::text_of).collect::<String>().into())
}

fn call(function: impl Fn(&Json) -> Result<Json>, input: &Data) -> Result<Json> {
    let json = input.reveal_known();
    let outcome = catch_unwind(AssertUnwindSafe(|| function(&json))).unwrap_or_else(|panic| {
        Err(Error::new(format!("a function given to `map` panicked: {}", panic_message(&*panic)))
            .help("fix that function"))
    });
    outcome.map_err(|error| without_secrets(&error, input))
}

/// The error without the secrets of `input`. One that an earlier `map` made is known nowhere else.
fn without_secrets(error: &Error, input: &Data) -> Error {
    let mut message = error.message().to_owned();
    for secret in input.secrets().into_iter().filter_map(Json::as_str).filter(|it| it.len() > 3) {
        message = message.replace(secret, "[encrypted]");
    }
    match error.next_step() {
        _ if message == error.message() => error.clone(),
        Some(help) => Error::new(message).help(help),
        None => Error::new(message),
    }
}

fn origin(mut input: Data) -> String {
    conceal(&mut input, None, &KeyPath::default());
    let start = if stored_origins(&input).is_empty() { "" } else { FROM_STORED };
    format!("{start}{}", digest(outline(&input).to_string(), ORIGIN_CHARS))
}

fn outline(data: &Data) -> Json {
    match data {
        Data::Plain(json) => json.clone(),
        Data::List(items) => items.iter().map(outline).collect(),
        Data::Map(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), outline(value))).collect()
        }
        Data::Secret(hidden) => serde_json::json!({ "secret": hidden.origin }),
        Data::Unknown { .. } => Json::Null,
    }
}
