//! AWS service models, in botocore's JSON.

use serde_json::Value;

use super::{claim, entries, flag, items, text, text_or_choice, unknown};
use crate::Result;
use crate::model::{Kind, Object, Objects, Type};

pub fn request(spec: &Value, name: &str, objects: &mut Objects) -> Result<Type> {
    let input = spec.pointer(&format!("/operations/{name}/input/shape")).and_then(Value::as_str);
    Reader { spec, objects }.shape(input.unwrap_or(name))
}

struct Reader<'a> {
    spec: &'a Value,
    objects: &'a mut Objects,
}

impl Reader<'_> {
    fn shape(&mut self, name: &str) -> Result<Type> {
        let shape = self.spec.pointer(&format!("/shapes/{name}")).ok_or_else(|| unknown(name))?;
        let kind = match text(shape, "type").unwrap_or_default() {
            "structure" if flag(shape, "document") => Kind::Any,
            "structure" => self.structure(name, shape)?,
            "list" => Kind::List(self.member(shape.get("member"))?.into()),
            "map" => Kind::Map(self.member(shape.get("value"))?.into()),
            "string" => text_or_choice(items(shape, "enum")),
            "boolean" => Kind::Bool,
            "integer" | "long" => Kind::Integer,
            "float" | "double" => Kind::Number,
            // A blob's bounds count bytes, and users write base64.
            "blob" | "timestamp" => {
                return Ok(Type { sensitive: flag(shape, "sensitive"), ..Kind::Text.into() });
            }
            other => return Err(format!("the shape `{name}` is of an unknown type, `{other}`")),
        };
        let bound = |key| shape.get(key).and_then(Value::as_f64);
        Ok(Type {
            pattern: text(shape, "pattern").map(str::to_owned),
            sensitive: flag(shape, "sensitive"),
            ..Type::from(kind).bounded(bound("min"), bound("max"))
        })
    }

    fn member(&mut self, member: Option<&Value>) -> Result<Type> {
        self.shape(member.and_then(|member| text(member, "shape")).ok_or("a member has no shape")?)
    }

    fn structure(&mut self, name: &str, shape: &Value) -> Result<Kind> {
        let service = self.spec.pointer("/metadata/serviceId").and_then(Value::as_str);
        let name = format!("{}/{name}", service.unwrap_or_default());
        if claim(self.objects, &name) {
            let mut object = Object::default();
            for (key, member) in entries(shape, "members") {
                // Some `ClientToken` members lack the mark.
                if matches!(key.as_str(), "DryRun" | "ClientToken")
                    || flag(member, "idempotencyToken")
                {
                    object.omitted.insert(key.clone());
                } else {
                    object.fields.insert(key.clone(), self.member(Some(member))?);
                }
            }
            self.objects.insert(name.clone(), object);
        }
        Ok(Kind::Named(name))
    }
}
