//! How a value will be made, for values that a plan shows only as unknown or encrypted.
//!
//! The value is worked out from stand-ins, and its recipe is the digest of each step on the way. So an
//! edit shows: of a template's text, of what it refers to, and as a rule of a function given to `map`.

use kyku::__private::{Address, Expr};
use kyku::provider::{KeyPath, Sample};
use kyku::{Json, Value};
use serde_json::json;

use super::{Digests, digest_of};
use crate::crypto::sensitive::conceal;
use crate::data::{Content, Data};
use crate::errors::probe;
use crate::program::Program;

const HIDDEN: &str = "hidden";

#[derive(Default)]
pub(super) struct Recipes {
    /// By path, with a stand-in for any text that the source marks as secret.
    pub open: Digests,
    /// The same with that text, where there is any.
    pub hidden: Vec<(KeyPath, String)>,
}

impl Recipes {
    /// The recipes of those leaves of `value` that are unknown or secret in `planned`.
    pub fn of(program: &Program, value: &Value, planned: &Data) -> Self {
        let mut recipes = Self::default();
        recipes.add(program, &KeyPath::default(), value, Some(planned));
        recipes
    }

    /// Settings are not planned, so the whole of them has one recipe.
    pub fn of_settings(program: &Program, settings: &Value) -> Digests {
        Digests::from([(String::new(), Trial::digest(program, settings, false))])
    }

    fn add(&mut self, program: &Program, path: &KeyPath, value: &Value, planned: Option<&Data>) {
        match value {
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.add(program, &path.index(index), item, planned);
                }
            }
            Value::Map(entries) => {
                for (key, entry) in entries {
                    self.add(program, &path.key(key), entry, planned);
                }
            }
            Value::Deferred(_) => {
                let planned = planned.and_then(|planned| planned.at(path));
                if !planned.is_some_and(|it| it.has_secret() || it.has_unknown()) {
                    return;
                }
                let [open, whole] =
                    [false, true].map(|reveals| Trial::digest(program, value, reveals));
                if whole != open {
                    self.hidden.push((path.clone(), whole));
                }
                self.open.insert(path.to_string(), open);
            }
            _ => {}
        }
    }
}

/// One evaluation with stand-ins.
struct Trial<'a> {
    program: &'a Program,
    /// Whether secret text in the source is used, or has a stand-in too.
    reveals: bool,
    /// What was referred to, and what each function made of its input.
    trace: Vec<Json>,
}

impl Trial<'_> {
    fn digest(program: &Program, value: &Value, reveals: bool) -> String {
        let mut trial = Trial { program, reveals, trace: Vec::new() };
        let result = trial.value(value).reveal_known();
        digest_of(&json!([trial.trace, result]))
    }

    fn value(&mut self, value: &Value) -> Data {
        match value {
            Value::List(items) => Data::List(items.iter().map(|item| self.value(item)).collect()),
            Value::Map(entries) => {
                let each = entries.iter().map(|(key, entry)| (key.clone(), self.value(entry)));
                let mut map = Data::Map(each.collect());
                for path in conceal(&mut map, None, &KeyPath::default()) {
                    if !self.reveals {
                        map.set(path.segments(), Some(secret(HIDDEN.into())));
                    }
                }
                map
            }
            Value::Deferred(deferred) => self.expr(deferred.expr()),
            scalar => Data::Plain(scalar.known().unwrap_or_default()),
        }
    }

    fn expr(&mut self, expr: &Expr) -> Data {
        match expr {
            Expr::Output { resource, name } => {
                let output = self.program.resource(resource).and_then(|it| it.outputs.get(name));
                output.map(|value| self.value(value)).unwrap_or_default()
            }
            Expr::Attribute { part, name } => {
                self.trace.push(json!(["attribute", part.to_string(), name]));
                self.attribute(part, name)
            }
            Expr::Foreign { source, name } => {
                self.trace.push(json!(["stack", source.state_dir, source.env, name]));
                secret(name.as_str().into())
            }
            Expr::Env(name) => {
                self.trace.push(json!(["variable", name]));
                secret(name.as_str().into())
            }
            Expr::Stored(name) => {
                self.trace.push(json!(["stored", name]));
                secret(name.as_str().into())
            }
            Expr::Generated { key, version } => {
                self.trace.push(json!(["generated", key, version]));
                secret(key.as_str().into())
            }
            Expr::Secret(inner) => self.hidden(inner),
            Expr::Derived { input, function } => {
                let input = self.value(input);
                let result = probe(|| function(&input.reveal_known()).ok()).flatten();
                self.derived(&input, result.unwrap_or_default())
            }
            Expr::Select { input, segment } => {
                let input = self.value(input);
                self.trace.push(json!(["select", format!("{segment:?}")]));
                input.child(segment).cloned().unwrap_or(input)
            }
            Expr::Template(pieces) => {
                let pieces: Vec<_> = pieces.iter().map(|piece| self.value(piece)).collect();
                let text: String =
                    pieces.iter().map(|it| Expr::text_of(&it.reveal_known())).collect();
                self.derived(&Data::List(pieces), text.into())
            }
            Expr::Chosen { declared, pick, .. } => {
                self.trace.push(json!(["chosen", declared]));
                self.value(pick)
            }
            Expr::Plain(inner) | Expr::Cluster(inner) => self.value(inner),
            Expr::Pinned { resolved, .. } => Data::Plain(resolved.as_str().into()),
            Expr::Name(name) => Data::Plain(name.plain.as_str().into()),
        }
    }

    /// Text around a secret is not secret itself. Text that is hidden with no secret in it is.
    fn hidden(&mut self, inner: &Value) -> Data {
        let before = self.trace.len();
        let data = self.value(inner);
        if self.reveals || data.has_secret() {
            return secret(data.reveal_known());
        }
        // Of its steps, only what it refers to is kept.
        let steps = self.trace.split_off(before);
        self.trace.extend(steps.into_iter().filter(Json::is_array));
        secret(HIDDEN.into())
    }

    fn derived(&mut self, input: &Data, result: Json) -> Data {
        self.trace.push(json!({ "input": input.reveal_known(), "result": result }));
        if input.has_secret() { secret(result) } else { result.into() }
    }

    /// A value of the attribute's shape, so that a function can work on it.
    fn attribute(&self, part: &Address, name: &str) -> Data {
        let mut attributes = self.program.node(part).into_iter().flat_map(|it| it.kind.attributes);
        let attribute = attributes.find(|attribute| attribute.name == name);
        let json = match attribute.map(|attribute| attribute.sample) {
            Some(Sample::Number) => 1001.into(),
            Some(Sample::Ip) => "198.18.0.1".into(),
            Some(Sample::Json(text)) => serde_json::from_str(text).unwrap_or_default(),
            Some(_) => format!("{name}.invalid").into(),
            // An id, which may be read as a number.
            None => "1001".into(),
        };
        if attribute.is_some_and(|attribute| attribute.secret) { secret(json) } else { json.into() }
    }
}

fn secret(json: Json) -> Data {
    Data::secret(Content::Clear(json), None)
}
