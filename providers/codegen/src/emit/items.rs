//! The model as Rust items. Each type is written twice: as a type for rustc, and as a table row.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToShoutySnakeCase, ToUpperCamelCase};

use super::alias_name;
use crate::Result;
use crate::manifest::Manifest;
use crate::model::{Kind, Object, Objects, Owner, Type};
use crate::tailor::{Request, Resource, Typing};

/// A longer enum is a catalogue that changes by the week, such as EC2's instance types. It costs
/// rustc an impl per value, so it is text to rustc and only `validate` checks it.
const MAX_COMPILED_CHOICES: usize = 200;

/// How many of an enum's values a compile error lists.
const LISTED_CHOICES: usize = 16;

pub type ItemId = usize;

/// A struct with its table, an enum, or an owned key's message.
struct Item {
    name: String,
    code: Vec<String>,
    uses: BTreeSet<ItemId>,
}

/// What makes two uses the same item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Object(String),
    Choice(BTreeSet<String>),
    Refusal(String),
}

/// A type, as rustc and the table each have it.
struct Written {
    rust: String,
    shape: String,
}

pub struct Items<'a> {
    objects: &'a Objects,
    items: Vec<Item>,
    known: BTreeMap<Identity, ItemId>,
    /// In lower case, so that the statics named after them differ too.
    taken: BTreeSet<String>,
}

impl<'a> Items<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        // Names that the generated files use for something else.
        let taken = ["option", "some", "none", "self", "table"].map(str::to_owned).into();
        Self { objects, items: Vec::new(), known: BTreeMap::new(), taken }
    }

    pub fn code(&self, id: ItemId) -> &[String] {
        self.items.get(id).map_or(&[], |item| &item.code)
    }

    pub fn reached_from(&self, root: ItemId) -> BTreeSet<ItemId> {
        let (mut reached, mut queue) = (BTreeSet::new(), vec![root]);
        while let Some(id) = queue.pop() {
            if let (true, Some(item)) = (reached.insert(id), self.items.get(id)) {
                queue.extend(&item.uses);
            }
        }
        reached
    }

    /// The exported type of a resource, and all that it reaches.
    pub fn alias(&mut self, manifest: &Manifest, resource: &Resource<'_>) -> Result<ItemId> {
        let (id, alias) = self.open(&alias_name(manifest, resource));
        let (name, provider) = (resource.name, &manifest.provider);
        let doc = match resource.main.typing {
            Typing::Typed(request) => {
                format!("the keys of `{request}` that no portable field sets")
            }
            Typing::Untyped(reason) => format!("any keys, since {reason}"),
        };
        let doc = format!("/// The `custom_config` of a `{name}`: {doc}.\n");
        let main = self.object(id, &alias, &doc, name, &resource.main.keys)?;
        let (parts, slots) = self.slots(id, resource)?;
        let types = manifest.types.as_deref().unwrap_or("kyku::resources");
        let declared = resource.entry.rust_type.clone().unwrap_or(format!("{types}::{name}"));
        let (rust, request) = (&main.rust, request(&resource.main, &main));
        self.write(id, format!("impl c::AliasOf<{declared}, {provider}> for {alias} {{}}"));
        self.write(
            id,
            format!(
                "impl c::Checked for {alias} {{
    type Main = {rust};
    type Parts = {parts};
}}
impl kyku::config::ConfigType for {alias} {{
    fn table() -> &'static c::ConfigTable {{
        static TABLE: c::ConfigTable = c::ConfigTable {{
            alias: Some({alias:?}),
            main: {request},
            slots: &[{slots}
            ],
        }};
        &TABLE
    }}
}}"
            ),
        );
        Ok(id)
    }

    /// The type of `part_config`, and its rows of the table.
    fn slots(&mut self, user: ItemId, resource: &Resource<'_>) -> Result<(String, String)> {
        if resource.parts.is_empty() {
            return Ok(("c::NoParts".to_owned(), String::new()));
        }
        let (id, name) = self.open(&format!("{}Parts", resource.name));
        self.link(user, id);
        let (mut fields, mut rows) = (String::new(), String::new());
        for (slot, part) in &resource.parts {
            let field = field_name(slot).ok_or(format!("the part `{slot}` needs a plain name"))?;
            let written = self.tailored(id, &join(resource.name, slot), &part.keys)?;
            fields += &format!("    pub {field}: {},\n", written.rust);
            rows += &format!("\n                ({slot:?}, {}),", request(part, &written));
        }
        self.write(id, format!("pub struct {name} {{\n{fields}}}"));
        Ok((format!("c::Object<{name}>"), rows))
    }

    /// Writes a struct and its table as the item `id`. `stem` starts the names of what is inside it.
    fn object(
        &mut self,
        id: ItemId,
        name: &str,
        doc: &str,
        stem: &str,
        object: &Object,
    ) -> Result<Written> {
        let (mut fields, mut rows) = (String::new(), String::new());
        for (key, field) in &object.fields {
            let Written { rust, shape } = self.written(id, stem, key, field)?;
            rows += &format!("    ({key:?}, {shape}),\n");
            // Any other key can only be quoted, and the table alone knows it.
            if let (Some(ident), None) = (field_name(key), &object.others) {
                if field.dropped {
                    fields +=
                        "    #[deprecated = \"the cloud's description no longer has this key\"]\n";
                }
                // Neither rustc nor an editor offers a hidden field.
                let hidden = if rust.starts_with("c::Owned<") { "#[doc(hidden)] " } else { "" };
                fields += &format!("    {hidden}pub {ident}: {rust},\n");
            }
        }
        let others = object.others.as_ref().map(|value| self.written(id, stem, "value", value));
        let (rust, others) = match others.transpose()? {
            Some(value) => (format!("c::Map<{}>", value.rust), format!("Some({})", value.shape)),
            None => (format!("c::Object<{name}>"), "None".to_owned()),
        };
        let table = name.to_shouty_snake_case();
        self.write(id, format!("{doc}#[non_exhaustive]\npub struct {name} {{\n{fields}}}"));
        self.write(
            id,
            format!("pub static {table}: c::Fields = c::Fields {{ others: {others}, named: &[\n{rows}] }};"),
        );
        Ok(Written { rust, shape: format!("c::Shape::Object(&{table})") })
    }

    fn tailored(&mut self, user: ItemId, name: &str, object: &Object) -> Result<Written> {
        let (id, name) = self.open(name);
        self.link(user, id);
        self.object(id, &name, "", &name, object)
    }

    fn named(&mut self, user: ItemId, full_name: &str) -> Result<Written> {
        let (is_new, id, name) =
            self.share(user, Identity::Object(full_name.to_owned()), &type_name(full_name));
        if is_new {
            let object = self.objects.get(full_name).ok_or(format!("`{full_name}` is missing"))?;
            self.object(id, &name, "", &name, object)?;
        }
        let shape = format!("c::Shape::Object(&{})", name.to_shouty_snake_case());
        Ok(Written { rust: format!("c::Object<{name}>"), shape })
    }

    /// The type of the field `key`, in the item `user`.
    fn written(&mut self, user: ItemId, stem: &str, key: &str, field: &Type) -> Result<Written> {
        let plain = |rust, shape| Written {
            rust: format!("c::{rust}"),
            shape: format!("c::Shape::{shape}"),
        };
        let written = match &field.kind {
            Kind::Any => plain("Any", "Any"),
            Kind::Bool => plain("Bool", "Bool"),
            Kind::Text => plain("Text", "Text"),
            Kind::Integer => plain("Integer", "Integer"),
            Kind::Number => plain("Number", "Number"),
            Kind::IntegerAsText => plain("IntegerOrText", "IntegerAsText"),
            Kind::IntegerOrText => plain("IntegerOrText", "IntegerOrText"),
            Kind::NumberOrText => plain("NumberOrText", "NumberOrText"),
            Kind::Choice(values) => self.choice(user, &join(stem, key), values),
            Kind::Owned(owner) => self.owned(user, key, owner),
            Kind::Named(name) => self.named(user, name)?,
            Kind::Tailored(object) => self.tailored(user, &join(stem, key), object)?,
            Kind::List(item) => {
                let Written { rust, shape } = self.written(user, stem, key, item)?;
                plain(&format!("List<{rust}>"), &format!("List(&{shape})"))
            }
            Kind::HeadedList(first, item) => {
                let first = self.written(user, &join(stem, "first"), key, first)?;
                let item = self.written(user, stem, key, item)?;
                Written {
                    rust: format!("c::List<{}, {}>", item.rust, first.rust),
                    shape: format!("c::Shape::HeadedList(&{}, &{})", first.shape, item.shape),
                }
            }
            Kind::Map(value) => {
                let Written { rust, shape } = self.written(user, stem, key, value)?;
                let fields = format!("c::Fields {{ others: Some({shape}), named: &[] }}");
                plain(&format!("Map<{rust}>"), &format!("Object(&{fields})"))
            }
        };
        Ok(Written { shape: marked(written.shape, field), ..written })
    }

    fn choice(&mut self, user: ItemId, name: &str, values: &BTreeSet<String>) -> Written {
        let (is_new, id, name) = self.share(user, Identity::Choice(values.clone()), name);
        let table = name.to_shouty_snake_case();
        let quoted: Vec<_> = values.iter().map(|value| format!("{value:?}")).collect();
        let (rust, code) = if values.len() > MAX_COMPILED_CHOICES {
            (
                "c::Text".to_owned(),
                format!("pub static {table}: &[&str] = &[{}];", wrapped(&quoted)),
            )
        } else {
            let message = diagnostic(&choice_message(&quoted));
            let code = format!("c::choice!({name}, {table}, {message}, [{}]);", wrapped(&quoted));
            (format!("c::Choice<dyn {name}>"), code)
        };
        if is_new {
            self.write(id, code);
        }
        Written { rust, shape: format!("c::Shape::Choice({table})") }
    }

    fn owned(&mut self, user: ItemId, key: &str, owner: &Owner) -> Written {
        let (why, row) = match owner {
            Owner::Field(field) => {
                (format!("set by the portable field `{field}`"), format!("Field({field:?})"))
            }
            Owner::Kyku => ("managed by Kyku".to_owned(), "Kyku".to_owned()),
            Owner::Reason(why) => (format!("not allowed: {why}"), format!("Reason({why:?})")),
        };
        let message = diagnostic(&format!("`{key}` is {why}"));
        let (is_new, id, name) =
            self.share(user, Identity::Refusal(message.clone()), &join("Owned", key));
        if is_new {
            self.write(id, format!("c::owner!({name}, {message});"));
        }
        let shape = format!("c::Shape::Owned(c::Owner::{row})");
        Written { rust: format!("c::Owned<dyn {name}>"), shape }
    }

    /// The item with this identity, and whether it is yet to be written.
    fn share(&mut self, user: ItemId, identity: Identity, name: &str) -> (bool, ItemId, String) {
        let known = self.known.get(&identity).and_then(|&id| Some((id, self.items.get(id)?)));
        let is_new = known.is_none();
        let (id, name) = match known {
            Some((id, item)) => (id, item.name.clone()),
            None => self.open(name),
        };
        self.known.insert(identity, id);
        self.link(user, id);
        (is_new, id, name)
    }

    /// Starts an item, under `wanted` or the first free name like it.
    fn open(&mut self, wanted: &str) -> (ItemId, String) {
        let (mut name, mut count) = (wanted.to_owned(), 1);
        while !self.taken.insert(name.to_lowercase()) {
            count += 1;
            name = format!("{wanted}{count}");
        }
        self.items.push(Item { name: name.clone(), code: Vec::new(), uses: BTreeSet::new() });
        (self.items.len() - 1, name)
    }

    fn link(&mut self, user: ItemId, used: ItemId) {
        if let Some(user) = self.items.get_mut(user) {
            user.uses.insert(used);
        }
    }

    fn write(&mut self, id: ItemId, code: String) {
        if let Some(item) = self.items.get_mut(id) {
            item.code.push(code);
        }
    }
}

fn request(request: &Request<'_>, written: &Written) -> String {
    let typing = match request.typing {
        Typing::Typed(source) => format!("Typed({source:?})"),
        Typing::Untyped(reason) => format!("Untyped({reason:?})"),
    };
    format!("c::Request {{ typing: c::Typing::{typing}, shape: {} }}", written.shape)
}

/// Wraps a shape in the field's limits and marks.
fn marked(mut shape: String, field: &Type) -> String {
    let Type { min, max, pattern, .. } = field;
    if min.is_some() || max.is_some() || pattern.is_some() {
        let limits = format!("c::Limits {{ min: {min:?}, max: {max:?}, pattern: {pattern:?} }}");
        shape = format!("c::Shape::Limited(&{shape}, &{limits})");
    }
    if field.sensitive {
        shape = format!("c::Shape::Sensitive(&{shape})");
    }
    if field.dropped {
        shape = format!("c::Shape::Deprecated(&{shape})");
    }
    shape
}

fn choice_message(quoted: &[String]) -> String {
    match quoted.split_at_checked(LISTED_CHOICES) {
        Some((listed, rest)) if !rest.is_empty() => format!(
            "this key takes one of {}, or of {} more that `cargo run -- schema` lists",
            listed.join(", "),
            rest.len()
        ),
        _ if quoted.len() == 1 => format!("this key takes only {}", quoted.concat()),
        _ => format!("this key takes one of {}", quoted.join(", ")),
    }
}

/// A message as the literal of a `diagnostic` attribute, which is a format string.
fn diagnostic(message: &str) -> String {
    format!("{:?}", message.replace('{', "{{").replace('}', "}}"))
}

fn wrapped(values: &[String]) -> String {
    values.chunks(8).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n    ")
}

fn join(stem: &str, key: &str) -> String {
    format!("{stem}{}", key.to_upper_camel_case())
}

/// `Kubernetes/api.core.v1.PodSpec` is `PodSpec`, and `Hetzner/create_server.public_net` is
/// `CreateServerPublicNet`.
fn type_name(full_name: &str) -> String {
    let name = full_name.rsplit('/').next().unwrap_or(full_name);
    let name = name.split_once(".v1.").map_or(name, |(_, name)| name).to_upper_camel_case();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        join("Of", &name)
    }
}

/// The field for a key that can be written bare. The macros spell keywords the same way.
fn field_name(key: &str) -> Option<String> {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else \
        enum extern false final fn for gen if impl in let loop macro match mod move mut override \
        priv pub ref return static struct trait true try type typeof unsafe unsized use virtual \
        where while yield";
    let is_name = key.starts_with(|first: char| !first.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| match key {
        "self" | "Self" | "super" | "crate" | "_" => format!("{key}_"),
        _ if KEYWORDS.split(' ').any(|keyword| keyword == key) => format!("r#{key}"),
        _ => key.to_owned(),
    })
}
