//! Google's Discovery documents.

use serde_json::Value;

use super::{claim, entries, flag, items, text, text_or_choice, unknown};
use crate::Result;
use crate::model::{Kind, Object, Objects, Type};

pub fn request(spec: &Value, name: &str, objects: &mut Objects) -> Result<Type> {
    let body = method(spec, name).and_then(|method| text(method.get("request")?, "$ref"));
    Reader { spec, objects }.named(body.unwrap_or(name))
}

fn method<'a>(resource: &'a Value, id: &str) -> Option<&'a Value> {
    entries(resource, "methods")
        .map(|(_, method)| method)
        .find(|method| text(method, "id") == Some(id))
        .or_else(|| entries(resource, "resources").find_map(|(_, inner)| method(inner, id)))
}

struct Reader<'a> {
    spec: &'a Value,
    objects: &'a mut Objects,
}

impl Reader<'_> {
    fn named(&mut self, name: &str) -> Result<Type> {
        let schema = self.spec.pointer(&format!("/schemas/{name}")).ok_or_else(|| unknown(name))?;
        self.schema(schema, &format!("{}/{name}", text(self.spec, "name").unwrap_or_default()))
    }

    /// `name` is for the object, if the schema is one.
    fn schema(&mut self, schema: &Value, name: &str) -> Result<Type> {
        if let Some(target) = text(schema, "$ref") {
            return self.named(target);
        }
        let mut inner = |key| match schema.get(key) {
            Some(inner) => self.schema(inner, &format!("{name}.*")).map(Box::new),
            None => Ok(Box::default()),
        };
        let kind = match (text(schema, "type").unwrap_or("any"), text(schema, "format")) {
            ("string", Some("int64" | "uint64")) => Kind::IntegerAsText,
            ("string", _) => text_or_choice(items(schema, "enum")),
            ("boolean", _) => Kind::Bool,
            ("integer", _) => Kind::Integer,
            ("number", _) => Kind::Number,
            ("array", _) => Kind::List(inner("items")?),
            ("object", _) if schema.get("properties").is_none() => {
                Kind::Map(inner("additionalProperties")?)
            }
            ("object", _) => self.object(schema, name)?,
            _ => Kind::Any,
        };
        let bound = |key| text(schema, key).and_then(|bound| bound.parse().ok());
        Ok(Type {
            // A pattern is meant for the whole value, anchored or not.
            pattern: text(schema, "pattern").map(|pattern| format!("^(?:{pattern})$")),
            ..Type::from(kind).bounded(bound("minimum"), bound("maximum"))
        })
    }

    fn object(&mut self, schema: &Value, name: &str) -> Result<Kind> {
        if claim(self.objects, name) {
            let mut object = Object::default();
            for (key, property) in entries(schema, "properties") {
                if is_output(property) || is_version_stamp(key) {
                    object.omitted.insert(key.clone());
                } else {
                    let field = self.schema(property, &format!("{name}.{key}"))?;
                    object.fields.insert(key.clone(), field);
                }
            }
            self.objects.insert(name.to_owned(), object);
        }
        Ok(Kind::Named(name.to_owned()))
    }
}

/// `readOnly` is incomplete: Compute often says it in prose alone.
fn is_output(property: &Value) -> bool {
    let prose = text(property, "description").unwrap_or_default().to_lowercase();
    flag(property, "readOnly") || prose.trim_start_matches(['[', ' ']).starts_with("output only")
}

/// These guard against concurrent changes, and are the provider's to send.
fn is_version_stamp(key: &str) -> bool {
    matches!(key, "etag" | "fingerprint" | "labelFingerprint")
}
