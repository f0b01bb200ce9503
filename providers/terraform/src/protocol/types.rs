//! Types as Terraform writes them in JSON, such as `["list","string"]`.

use std::sync::Arc;

use kyku::{Error, Result};
use serde_json::{Value as Json, json};

use crate::schema::Type;

/// How deep a type, or a schema's blocks, may nest. The deepest of AWS's reaches 14.
pub(crate) const MAX_DEPTH: usize = 48;

pub(crate) fn parse_type(json: &Json) -> Result<Type> {
    parse(json, 0)
}

fn parse(json: &Json, depth: usize) -> Result<Type> {
    if depth > MAX_DEPTH {
        return Err(Error::new(format!("a type nests more than {MAX_DEPTH} deep")));
    }
    let inner = |json| parse(json, depth + 1);
    let (name, arguments) = match json.as_array().and_then(|parts| parts.split_first()) {
        Some((name, arguments)) => (name, arguments),
        None => (json, &[][..]),
    };
    Ok(match (name.as_str().unwrap_or_default(), arguments) {
        ("string", []) => Type::String,
        ("number", []) => Type::Number,
        ("bool", []) => Type::Bool,
        ("dynamic", []) => Type::Dynamic,
        ("list", [item]) => Type::List(Arc::new(inner(item)?)),
        ("set", [item]) => Type::Set(Arc::new(inner(item)?)),
        ("map", [item]) => Type::Map(Arc::new(inner(item)?)),
        ("tuple", [Json::Array(items)]) => {
            Type::Tuple(items.iter().map(inner).collect::<Result<_>>()?)
        }
        // A third part lists optional attributes. A value has them all the same, as nulls.
        ("object", [Json::Object(fields)] | [Json::Object(fields), _]) => {
            let fields = fields.iter().map(|(name, field)| Ok((name.clone(), inner(field)?)));
            Type::Object(Arc::new(fields.collect::<Result<_>>()?))
        }
        _ => return Err(Error::new(format!("`{:.80}` is not a type", json.to_string()))),
    })
}

pub(crate) fn type_json(of: &Type) -> Json {
    match of {
        Type::String => json!("string"),
        Type::Number => json!("number"),
        Type::Bool => json!("bool"),
        Type::Dynamic => json!("dynamic"),
        Type::List(item) => json!(["list", type_json(item)]),
        Type::Set(item) => json!(["set", type_json(item)]),
        Type::Map(item) => json!(["map", type_json(item)]),
        Type::Tuple(items) => json!(["tuple", items.iter().map(type_json).collect::<Json>()]),
        Type::Object(fields) => {
            let fields = fields.iter().map(|(name, field)| (name.clone(), type_json(field)));
            json!(["object", fields.collect::<Json>()])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_type_survives_a_round_trip() {
        let json = json!(["object", {
            "a": ["list", ["set", ["map", "string"]]],
            "b": ["tuple", ["number", "bool", "dynamic"]],
            "c": ["object", {}],
        }]);
        assert_eq!(type_json(&parse_type(&json).unwrap()), json);
    }

    #[test]
    fn optional_attributes_are_ordinary_ones() {
        let parsed = parse_type(&json!(["object", { "a": "bool" }, ["a"]])).unwrap();
        assert_eq!(type_json(&parsed), json!(["object", { "a": "bool" }]));
    }

    #[test]
    fn what_is_no_type_is_refused() {
        for json in [json!(null), json!([]), json!("text"), json!(["list"]), json!(["tuple", 1])] {
            assert_eq!(parse_type(&json).unwrap_err().message(), format!("`{json}` is not a type"));
        }
        let deep = (0..=MAX_DEPTH).fold(json!("bool"), |item, _| json!(["list", item]));
        assert_eq!(parse_type(&deep).unwrap_err().message(), "a type nests more than 48 deep");
    }
}
