//! Filling in a declaration's outputs, secrets and default names from what is known.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use kyku::__private::{Address, DefaultName, Expr, Source, closest};
use kyku::provider::KeyPath;
use kyku::{Error, Json, Result, Value};

use crate::crypto::sensitive::{conceal, conceal_named};
use crate::crypto::{digest, mask, random};
use crate::data::{Content, Data, Lack, MAX_DEPTH};
use crate::errors::panic_message;
use crate::program::{Node, Program};
use crate::state::{Pin, Pins, Record, State};

/// The slot of a part's default name among its pins.
pub const NAME: &str = "name";
const ORIGIN_CHARS: usize = 16;

/// What a run has read of things that are not ours.
#[derive(Clone, Default)]
pub struct Known {
    /// What each lookup found, with the query as its config.
    pub lookups: HashMap<Address, Record>,
    /// The outputs of other stacks.
    pub foreign: BTreeMap<Source, BTreeMap<String, Data>>,
}

/// What a plan will change of a part's attributes.
pub enum Pending {
    All,
    Some(Vec<&'static str>),
}

/// How a default name is chosen for a part that has none yet.
#[derive(Clone, Copy)]
pub struct Choice {
    /// It must differ from that of the object that it replaces.
    beside_old: bool,
    /// Whether a random suffix is drawn, or left unknown.
    draws: bool,
}

impl Choice {
    pub fn planned(beside_old: bool) -> Self {
        Self { beside_old, draws: false }
    }

    pub fn applied(beside_old: bool) -> Self {
        Self { beside_old, draws: true }
    }
}

/// A part's request, and what was chosen for it.
#[derive(Clone, Default)]
pub struct Body {
    pub config: Data,
    pub pins: Pins,
}

#[derive(Clone, Copy)]
pub struct World<'a> {
    program: &'a Program,
    state: &'a State,
    known: &'a Known,
    pending: Option<&'a HashMap<Address, Pending>>,
}

impl<'a> World<'a> {
    pub fn new(program: &'a Program, state: &'a State, known: &'a Known) -> Self {
        Self { program, state, known, pending: None }
    }

    /// The same, part of the way through a plan.
    pub fn with(self, pending: &'a HashMap<Address, Pending>) -> Self {
        Self { pending: Some(pending), ..self }
    }

    /// The request of `node`, keeping the choices in `kept`.
    pub fn body(&self, node: &Node, kept: &Pins, mut choice: Choice) -> Result<Body> {
        choice.beside_old |= self.program.owner(node).lifecycle.create_before_destroy;
        let mut walk = Walk { world: self, kept, pins: Pins::new(), choice };
        let mut config = bounded(walk.value(&self.program.part(node).body)?)?;
        conceal(&mut config, Some(node.kind), &KeyPath::default());
        Ok(Body { config, pins: walk.pins })
    }

    /// A value that belongs to no part.
    pub fn value(&self, value: &Value) -> Result<Data> {
        Walk { world: self, kept: &Pins::new(), pins: Pins::new(), choice: Choice::planned(false) }
            .value(value)
    }

    /// The stack's outputs.
    pub fn outputs(&self) -> Result<BTreeMap<String, Data>> {
        let each = self.program.blueprint.outputs.iter().map(|(name, output)| {
            let data = self.value(&output.value).and_then(bounded);
            let mut data = data.map_err(|error| {
                error.context(format!("the output {name:?}")).at(output.location)
            })?;
            conceal_named(name, &mut data);
            Ok((name.clone(), data))
        });
        each.collect()
    }

    fn attribute(&self, address: &Address, name: &str) -> Data {
        let node = self.program.node(address);
        let record = match node {
            Some(node) if self.program.part(node).lookup => self.known.lookups.get(address),
            _ => self.state.records.get(address),
        };
        let is_pending = match self.pending.and_then(|pending| pending.get(address)) {
            Some(Pending::All) => true,
            Some(Pending::Some(names)) => names.contains(&name),
            None => false,
        };
        match record.filter(|_| !is_pending) {
            Some(record) if name == "id" => Data::Plain(record.id.as_str().into()),
            Some(record) => {
                let origin = || digest(format!("{}\n{name}", record.id), ORIGIN_CHARS);
                record.attributes.get(name).map(|data| copied(data, &origin)).unwrap_or_default()
            }
            None => {
                let mut attributes = node.into_iter().flat_map(|node| node.kind.attributes);
                Data::Unknown {
                    secret: attributes.any(|attribute| attribute.name == name && attribute.secret),
                }
            }
        }
    }

    fn foreign(&self, source: &Source, name: &str) -> Result<Data> {
        let Some(outputs) = self.known.foreign.get(source) else {
            return Ok(Data::Unknown { secret: false });
        };
        let data = outputs.get(name).ok_or_else(|| {
            let help = match closest(name, outputs.keys().map(String::as_str)) {
                Some(near) => format!("did you mean {near:?}?"),
                None => {
                    "publish it there with `stack.output`, and apply that stack first".to_owned()
                }
            };
            Error::new(format!("the stack in {} has no output {name:?}", source.state_dir))
                .help(help)
        })?;
        Ok(copied(data, &|| digest(name, ORIGIN_CHARS)))
    }
}

/// A stored value for use elsewhere. Its ciphertext is bound to where it was, so that stays behind.
fn copied(data: &Data, origin: &dyn Fn() -> String) -> Data {
    match data {
        Data::List(items) => Data::List(items.iter().map(|item| copied(item, origin)).collect()),
        Data::Map(entries) => Data::Map(
            entries.iter().map(|(key, value)| (key.clone(), copied(value, origin))).collect(),
        ),
        Data::Secret(hidden) => {
            let content = match &hidden.content {
                Content::Sealed(_) => Content::Missing(Lack::Passphrase),
                other => other.clone(),
            };
            Data::secret(content, Some(hidden.origin.clone().unwrap_or_else(origin)))
        }
        other => other.clone(),
    }
}

fn bounded(data: Data) -> Result<Data> {
    if data.depth() > MAX_DEPTH {
        return Err(Error::new(format!("a value is nested more than {MAX_DEPTH} deep"))
            .help("flatten it, or pass it as text"));
    }
    Ok(data)
}

struct Walk<'a> {
    world: &'a World<'a>,
    kept: &'a Pins,
    pins: Pins,
    choice: Choice,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value) -> Result<Data> {
        Ok(match value {
            Value::List(items) => {
                Data::List(items.iter().map(|item| self.value(item)).collect::<Result<_>>()?)
            }
            Value::Map(entries) => {
                let mut map = BTreeMap::new();
                for (key, entry) in entries {
                    let data = self.value(entry)?;
                    // An output with no value leaves its key out, as `None` does.
                    if !data.is_null() || matches!(entry, Value::Null) {
                        map.insert(key.clone(), data);
                    }
                }
                Data::Map(map)
            }
            Value::Deferred(deferred) => self.expr(deferred.expr())?,
            scalar => Data::Plain(scalar.known().unwrap_or_default()),
        })
    }

    fn expr(&mut self, expr: &Expr) -> Result<Data> {
        let World { program, state, .. } = self.world;
        match expr {
            Expr::Output { resource, name } => {
                let output = program.resource(resource).and_then(|owner| owner.outputs.get(name));
                output.map_or(Ok(Data::default()), |value| self.value(value))
            }
            Expr::Attribute { part, name } => Ok(self.world.attribute(part, name)),
            Expr::Foreign { source, name } => self.world.foreign(source, name),
            Expr::Env(name) => {
                let content = match std::env::var(name).ok().filter(|text| !text.is_empty()) {
                    Some(text) => clear(text.into()),
                    None => Content::Missing(Lack::Variable(name.clone())),
                };
                Ok(Data::secret(content, Some("env".to_owned())))
            }
            Expr::Generated { key, version } => Ok(match state.generated.get(key) {
                Some(made) if made.version >= *version => {
                    copied(&made.value, &|| made.serial.clone())
                }
                _ => Data::Unknown { secret: true },
            }),
            Expr::Secret(inner) => match self.value(inner)? {
                secret @ Data::Secret(_) => Ok(secret),
                null if null.is_null() => Ok(null),
                input => derive(input, true, |json| Ok(json.clone())),
            },
            Expr::Derived { input, function } => derive(self.value(input)?, false, function),
            Expr::Template(pieces) => {
                let pieces = pieces.iter().map(|piece| self.value(piece)).collect::<Result<_>>()?;
                derive(Data::List(pieces), false, join)
            }
            Expr::Pinned { slot, declared, resolved } => Ok(self.pinned(slot, declared, resolved)),
            Expr::Chosen { pick: inner, .. } | Expr::Plain(inner) | Expr::Cluster(inner) => {
                self.value(inner)
            }
            Expr::Name(name) => self.name(name),
        }
    }

    fn pinned(&mut self, slot: &str, declared: &str, resolved: &str) -> Data {
        // One body can hold a slot several times, as a cluster's pools each hold a size.
        let further = format!("{slot}:{declared}");
        let kept = [slot, &further]
            .into_iter()
            .find_map(|key| self.kept.get(key).filter(|pin| pin.declared == declared));
        let pin = kept.cloned().unwrap_or_else(|| Pin {
            declared: declared.to_owned(),
            resolved: resolved.to_owned(),
        });
        let data = Data::Plain(pin.resolved.as_str().into());
        let is_taken = self.pins.get(slot).is_some_and(|other| other.declared != declared);
        self.pins.insert(if is_taken { further } else { slot.to_owned() }, pin);
        data
    }

    fn name(&mut self, name: &DefaultName) -> Result<Data> {
        let resolved = match self.pins.get(NAME).or_else(|| self.kept.get(NAME)) {
            Some(pin) => pin.resolved.clone(),
            None if !name.always_random && !self.choice.beside_old => name.plain.clone(),
            None if self.choice.draws => {
                format!("{}{}", name.stem, random::suffix(DefaultName::SUFFIX_CHARS)?)
            }
            None => return Ok(Data::Unknown { secret: false }),
        };
        self.pins
            .insert(NAME.to_owned(), Pin { declared: String::new(), resolved: resolved.clone() });
        Ok(Data::Plain(resolved.into()))
    }
}

fn clear(json: Json) -> Content {
    mask::remember(&json);
    Content::Clear(json)
}

fn join(pieces: &Json) -> Result<Json> {
    let pieces = pieces.as_array().map_or(&[][..], Vec::as_slice);
    if pieces.contains(&Json::Null) {
        return Err(Error::new("an output inside `interpolate!` has no value")
            .help("check that the resource has it, as it is declared"));
    }
    Ok(pieces.iter().map(Expr::text_of).collect::<String>().into())
}

/// What `function` makes of `input`: unknown if any of that is, and secret if any of that is.
fn derive(input: Data, hide: bool, function: impl Fn(&Json) -> Result<Json>) -> Result<Data> {
    let has_secret = input.has_secret();
    if input.has_unknown() {
        return Ok(Data::Unknown { secret: hide || has_secret });
    }
    let call = |json: Json| {
        catch_unwind(AssertUnwindSafe(|| function(&json))).unwrap_or_else(|panic| {
            Err(Error::new(format!(
                "a function given to `map` panicked: {}",
                panic_message(&*panic)
            ))
            .help("fix that function"))
        })
    };
    if !has_secret && !hide {
        return call(input.reveal_known()).map(Data::from);
    }
    let content = match input.lack() {
        Some(lack) => Content::Missing(lack),
        None => clear(call(input.reveal_known())?),
    };
    // Plain parts that were hidden on purpose are secrets too, and state holds no hash of those.
    Ok(Data::secret(content, (!hide).then(|| origin(input))))
}

fn origin(mut input: Data) -> String {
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
    conceal(&mut input, None, &KeyPath::default());
    digest(outline(&input).to_string(), ORIGIN_CHARS)
}
