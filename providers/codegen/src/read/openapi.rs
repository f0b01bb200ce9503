//! OpenAPI 3.0 and 3.1, Kubernetes' included.
//!
//! A schema is first flattened into the fragments that `$ref`, `allOf`, `oneOf` and `anyOf` bring
//! together, since any one of them may hold the properties, the enum or `readOnly`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{claim, entries, flag, items, text, text_or_choice, unknown};
use crate::Result;
use crate::model::{Kind, Object, Objects, Type};

/// How deep schemas may nest without passing through one that has a name.
const MAX_DEPTH: usize = 64;

pub fn request(
    spec: &Value,
    name: &str,
    branch: Option<&str>,
    objects: &mut Objects,
) -> Result<Type> {
    let schema = body(spec, name)
        .or_else(|| spec.pointer(&format!("/components/schemas/{name}")))
        .ok_or_else(|| unknown(name))?;
    let title = spec.pointer("/info/title").and_then(Value::as_str).unwrap_or_default();
    let mut flat = Flat { spec, branch, fragments: Vec::new(), has_free_text: false };
    flat.add(schema, None, 0)?;
    if let Some(branch) = flat.branch {
        return Err(format!("`{name}` has no branch called `{branch}`"));
    }
    let mut name = short(name).to_owned();
    if let Some(branch) = branch {
        // With a branch chosen, the object is not what the schema's own name stands for.
        flat.fragments.iter_mut().for_each(|fragment| fragment.of = None);
        name = format!("{name}.{branch}");
    }
    Reader { spec, title, objects }.read(&flat, &format!("{title}/{name}"), 0)
}

fn body<'a>(spec: &'a Value, id: &str) -> Option<&'a Value> {
    let operation = entries(spec, "paths")
        .flat_map(|(_, path)| path.as_object().into_iter().flatten())
        .find(|(_, operation)| text(operation, "operationId") == Some(id))?;
    let body = operation.1.get("requestBody")?;
    let body = text(body, "$ref").map_or(Some(body), |target| resolve(spec, target))?;
    let content = body.get("content")?;
    content.get("application/json").or(content.get("*/*"))?.get("schema")
}

fn resolve<'a>(spec: &'a Value, target: &str) -> Option<&'a Value> {
    spec.pointer(target.strip_prefix('#')?)
}

/// A schema's name, less the path to it and Kubernetes' fixed prefix.
fn short(target: &str) -> &str {
    target.rsplit('/').next().unwrap_or(target).trim_start_matches("io.k8s.")
}

struct Fragment<'a> {
    schema: &'a Value,
    /// The outermost named schema that it is part of.
    of: Option<&'a str>,
}

struct Flat<'a> {
    spec: &'a Value,
    /// The branch to take, until it is found.
    branch: Option<&'a str>,
    fragments: Vec<Fragment<'a>>,
    /// Whether one alternative is any text, so that the enums of the others bind nothing.
    has_free_text: bool,
}

impl<'a> Flat<'a> {
    fn of(spec: &'a Value, schemas: impl IntoIterator<Item = &'a Value>) -> Result<Self> {
        let mut flat = Self { spec, branch: None, fragments: Vec::new(), has_free_text: false };
        schemas.into_iter().try_for_each(|schema| flat.add(schema, None, 0))?;
        Ok(flat)
    }

    fn add(&mut self, schema: &'a Value, of: Option<&'a str>, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(format!("`{}` includes itself", of.unwrap_or("a schema")));
        }
        self.fragments.push(Fragment { schema, of });
        if let Some(target) = text(schema, "$ref") {
            let found = resolve(self.spec, target).ok_or(format!("`{target}` leads nowhere"))?;
            self.add(found, of.or(Some(short(target))), depth + 1)?;
        }
        for member in items(schema, "allOf") {
            self.add(member, of, depth + 1)?;
        }
        for alternative in self.alternatives(schema) {
            let start = self.fragments.len();
            self.add(alternative, of, depth + 1)?;
            let added = || self.fragments.iter().skip(start).map(|fragment| fragment.schema);
            self.has_free_text |= added().flat_map(types).any(|name| name == "string")
                && added().all(|schema| schema.get("enum").is_none());
        }
        Ok(())
    }

    fn alternatives(&mut self, schema: &'a Value) -> Vec<&'a Value> {
        let all = items(schema, "oneOf").iter().chain(items(schema, "anyOf"));
        let name = |schema| text(schema, "$ref").map(short).or(text(schema, "title"));
        match all.clone().find(|schema| self.branch.is_some() && name(schema) == self.branch) {
            Some(chosen) => {
                self.branch = None;
                vec![chosen]
            }
            None => all.collect(),
        }
    }

    fn schemas(&self) -> impl Iterator<Item = &'a Value> {
        self.fragments.iter().map(|fragment| fragment.schema)
    }

    fn all(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.schemas().filter_map(move |schema| schema.get(key))
    }

    /// What the fragments say of `key`, if all that say anything agree.
    fn agreed(&self, key: &str) -> Option<&'a Value> {
        let first = self.all(key).next()?;
        self.all(key).all(|other| other == first).then_some(first)
    }

    /// The one named schema that all the properties come from.
    fn name(&self) -> Option<&'a str> {
        let mut names = self
            .fragments
            .iter()
            .filter(|fragment| fragment.schema.get("properties").is_some())
            .map(|fragment| fragment.of);
        let first = names.next()??;
        names.all(|name| name == Some(first)).then_some(first)
    }

    /// The JSON types that it may have, less null.
    fn types(&self) -> Vec<&'a str> {
        let implied = [("properties", "object"), ("items", "array")]
            .into_iter()
            .filter_map(|(key, name)| self.all(key).next().map(|_| name));
        let names: BTreeSet<_> = self.schemas().flat_map(types).chain(implied).collect();
        names.into_iter().filter(|name| *name != "null").collect()
    }
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    items(schema, "type").iter().filter_map(Value::as_str).chain(text(schema, "type"))
}

struct Reader<'a> {
    spec: &'a Value,
    title: &'a str,
    objects: &'a mut Objects,
}

impl<'a> Reader<'a> {
    /// `place` names an object that has no name of its own.
    fn read(&mut self, flat: &Flat<'a>, place: &str, depth: usize) -> Result<Type> {
        if depth > MAX_DEPTH {
            return Err(format!("`{place}` nests more than {MAX_DEPTH} levels deep"));
        }
        let mut inner = |key| {
            let flat = Flat::of(self.spec, flat.all(key))?;
            self.read(&flat, &format!("{place}.*"), depth + 1).map(Box::new)
        };
        let has_properties = flat.schemas().any(|schema| entries(schema, "properties").count() > 0);
        let kind = match flat.types().as_slice() {
            ["boolean"] => Kind::Bool,
            ["integer"] => Kind::Integer,
            ["number"] | ["integer", "number"] => Kind::Number,
            ["string"] if flat.has_free_text => Kind::Text,
            ["string"] => text_or_choice(
                flat.schemas().flat_map(|schema| items(schema, "enum")).chain(flat.all("const")),
            ),
            ["integer", "string"] => Kind::IntegerOrText,
            ["number", "string"] | ["integer", "number", "string"] => Kind::NumberOrText,
            ["array"] => Kind::List(inner("items")?),
            ["object"] if has_properties => self.object(flat, place, depth)?,
            ["object"] => Kind::Map(inner("additionalProperties")?),
            _ => Kind::Any,
        };
        Ok(limited(kind, flat))
    }

    fn object(&mut self, flat: &Flat<'a>, place: &str, depth: usize) -> Result<Kind> {
        let name = flat.name().map_or(place.to_owned(), |name| format!("{}/{name}", self.title));
        if claim(self.objects, &name) {
            let mut properties: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (key, schema) in flat.schemas().flat_map(|schema| entries(schema, "properties")) {
                properties.entry(key).or_default().push(schema);
            }
            let mut object = Object::default();
            for (key, schemas) in properties {
                let said_read_only = schemas.iter().any(|schema| self.says_read_only(schema));
                let property = Flat::of(self.spec, schemas)?;
                if said_read_only || property.schemas().any(|schema| flag(schema, "readOnly")) {
                    object.omitted.insert(key.clone());
                } else {
                    let field = self.read(&property, &format!("{name}.{key}"), depth + 1)?;
                    object.fields.insert(key.clone(), field);
                }
            }
            self.objects.insert(name.clone(), object);
        }
        Ok(Kind::Named(name))
    }

    /// Kubernetes marks read-only fields in prose alone.
    fn says_read_only(&self, property: &Value) -> bool {
        let prose = text(property, "description").unwrap_or_default();
        self.title == "Kubernetes"
            && ["Read-only.", "read-only field"].iter().any(|mark| prose.contains(mark))
    }
}

fn limited(kind: Kind, flat: &Flat<'_>) -> Type {
    let (min, max) = match kind {
        Kind::Integer | Kind::Number => ("minimum", "maximum"),
        Kind::Text => ("minLength", "maxLength"),
        Kind::List(_) => ("minItems", "maxItems"),
        _ => return kind.into(),
    };
    let bound = |key| flat.agreed(key).and_then(Value::as_f64);
    Type {
        pattern: flat.agreed("pattern").and_then(Value::as_str).map(str::to_owned),
        sensitive: flat.all("format").any(|format| format == "password"),
        ..Type::from(kind).bounded(bound(min), bound(max))
    }
}
