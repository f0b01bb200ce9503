//! Filling in a declaration's outputs, secrets and default names from what is known.

mod chosen;
mod derive;
mod outline;
mod triggers;
mod walk;

use std::collections::{BTreeMap, HashMap, HashSet};

use kyku::__private::{Address, Source, closest};
use kyku::provider::KeyPath;
use kyku::{Error, Json, Result, Value};
use walk::Walk;

use crate::crypto::digest;
use crate::crypto::sensitive::{conceal_config, conceal_named};
use crate::data::{Content, Data, MAX_DEPTH, Missing};
use crate::program::{Node, Program};
use crate::state::{Outlines, Pins, Record, State, Triggers};

/// The slot of a part's default name among its pins.
pub const NAME: &str = "name";
const ORIGIN_CHARS: usize = 16;
/// How the origin of a stored secret starts, and that of all that is made from one.
const FROM_STORED: &str = "stored:";

/// What a run has read of things that are not ours.
#[derive(Clone, Default)]
pub struct Known {
    /// The secrets' environment variables that are set.
    pub variables: BTreeMap<String, String>,
    /// What each lookup found, with the query as its config.
    pub lookups: HashMap<Address, Record>,
    /// Why a lookup found nothing. It matters only to what needs that lookup: `destroy` does not.
    pub failed_lookups: HashMap<Address, Error>,
    /// The lookups whose object is not as they wait for it to be.
    pub pending_lookups: HashSet<Address>,
    /// The outputs of other stacks, or why they cannot be read.
    pub foreign: BTreeMap<Source, Result<BTreeMap<String, Data>>>,
}

/// The attributes that a plan changes, which are unknown until it is applied.
pub type Pending = HashMap<Address, Attributes>;

#[derive(Clone)]
pub enum Attributes {
    /// All but these, which a new object's request already tells.
    AllBut(BTreeMap<&'static str, Data>),
    Only(Vec<String>),
    /// Those that are unknown in this, the whole object as its provider plans it.
    Planned {
        object: Data,
        is_new: bool,
    },
}

/// The object that a request is for, which decides what earlier choices it keeps.
#[derive(Clone, Copy)]
pub enum Basis<'a> {
    New,
    /// This one, which keeps all of them.
    Existing(&'a Record),
    /// One that takes this one's place. It keeps only what was chosen among a lookup's findings.
    Replacing(&'a Record),
    /// The same, while this one still exists, so that a default name must differ.
    Beside(&'a Record),
}

/// A part's request, and what was chosen for it.
#[derive(Clone, Default)]
pub struct Body {
    pub config: Data,
    pub pins: Pins,
    pub has_plain_marks: bool,
    pub outlines: Outlines,
    pub triggers: Triggers,
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    program: &'a Program,
    state: &'a State,
    known: &'a Known,
    pending: Option<&'a Pending>,
    suffix: Option<&'a str>,
    on_secret: fn(&Json),
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, state: &'a State, known: &'a Known) -> Self {
        Self { program, state, known, pending: None, suffix: None, on_secret: |_| {} }
    }

    /// The same, part of the way through a plan.
    pub fn after(self, pending: &'a Pending) -> Self {
        Self { pending: Some(pending), ..self }
    }

    /// The same, with the suffix for a random name. Without one, such a name is unknown.
    pub fn with_suffix(self, suffix: &'a str) -> Self {
        Self { suffix: Some(suffix), ..self }
    }

    /// The same, telling `on_secret` of each secret that it meets or makes.
    pub fn telling(self, on_secret: fn(&Json)) -> Self {
        Self { on_secret, ..self }
    }

    /// The request of `node`.
    pub fn body(&self, node: &Node, basis: Basis<'_>) -> Result<Body> {
        let mut walk = Walk::new(self, basis);
        // Its successor will have to stand beside it, so it gets a random name from the start.
        walk.needs_random_name |= self.program.owner(node).lifecycle.create_before_destroy;
        let mut config = bounded(walk.value(&self.program.part(node).body)?)?;
        conceal_config(&mut config, node.kind, &walk.plain);
        config.secrets().into_iter().for_each(self.on_secret);
        let outlines = outline::of(self.program, &mut walk, node, &config);
        let (has_plain_marks, triggers) = (!walk.plain.is_empty(), triggers::of(self, node)?);
        Ok(Body { config, pins: walk.pins, has_plain_marks, outlines, triggers })
    }

    /// A value that belongs to no part.
    pub fn value(&self, value: &Value) -> Result<Data> {
        Walk::new(self, Basis::New).value(value)
    }

    /// The stack's outputs.
    pub fn outputs(&self) -> Result<BTreeMap<String, Data>> {
        let names = self.program.blueprint.outputs.keys();
        names.map(|name| Ok((name.clone(), self.output(name)?))).collect()
    }

    pub fn output(&self, name: &str) -> Result<Data> {
        let Some(output) = self.program.blueprint.outputs.get(name) else {
            return Ok(Data::default());
        };
        let mut walk = Walk::new(self, Basis::New);
        let mut data = walk
            .value(&output.value)
            .and_then(bounded)
            .map_err(|error| error.context(format!("the output {name:?}")).at(output.location))?;
        conceal_named(name, &mut data, &walk.plain);
        data.secrets().into_iter().for_each(self.on_secret);
        Ok(data)
    }

    fn attribute(&self, address: &Address, name: &str) -> Data {
        let node = self.program.node(address);
        let record = match node {
            Some(node) if self.program.part(node).lookup => self.known.lookups.get(address),
            _ => self.state.current(address),
        };
        let pending = self.pending.and_then(|pending| pending.get(address));
        if let Some(shape) = node.and_then(|node| node.kind.shape) {
            // An update can change the object's id, and never its token.
            let token = record.map_or("", |record| &record.token);
            let origin = || digest(format!("{token}\n{name}"), ORIGIN_CHARS);
            let attribute = match (pending, record) {
                (Some(Attributes::Planned { object, .. }), _) => object.get(name),
                (None | Some(Attributes::Only(_)), Some(record)) => record.attributes.get(name),
                _ => {
                    let secret = shape.slot(&KeyPath::default().key(name)).is_sensitive;
                    return Data::Unknown { secret };
                }
            };
            return attribute.map(|data| copied(data, &origin)).unwrap_or_default();
        }
        let is_pending = match pending {
            Some(Attributes::AllBut(known)) => match known.get(name) {
                Some(data) => return data.clone(),
                None => true,
            },
            Some(Attributes::Planned { .. }) => true,
            Some(Attributes::Only(names)) => names.iter().any(|other| other == name),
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
        let outputs = outputs.as_ref().map_err(Error::clone)?;
        let data = outputs.get(name).ok_or_else(|| {
            let help = match closest(name, outputs.keys().map(String::as_str)) {
                Some(near) => format!("did you mean {near:?}?"),
                None if source.is_terraform => {
                    "add an `output` block to its root module, and apply that first".to_owned()
                }
                None => {
                    "publish it there with `stack.output`, and apply that stack first".to_owned()
                }
            };
            Error::new(format!("the stack in {} has no output {name:?}", source.state_dir))
                .help(help)
        })?;
        Ok(copied(data, &|| digest(name, ORIGIN_CHARS)))
    }

    fn variable(&self, name: &str) -> Data {
        let content = match self.known.variables.get(name) {
            Some(text) => Content::Clear(text.as_str().into()),
            None => Content::Missing(Missing::Variable(name.to_owned())),
        };
        Data::secret(content, Some("env".to_owned()))
    }

    fn stored(&self, name: &str) -> Data {
        match self.state.stored.get(name) {
            Some(stored) => copied(&stored.value, &|| format!("{FROM_STORED}{}", stored.serial)),
            None => Data::secret(Content::Missing(Missing::Stored(name.to_owned())), None),
        }
    }

    fn generated(&self, key: &str, version: u32) -> Data {
        match self.state.generated.get(key) {
            Some(made) if made.version >= version => copied(&made.value, &|| made.serial.clone()),
            _ => Data::Unknown { secret: true },
        }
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
                Content::Sealed(_) => Content::Missing(Missing::Passphrase),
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
