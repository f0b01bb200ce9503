//! What lowering a resource produces.

use std::collections::{BTreeMap, HashSet};

use super::{KeyPath, Kind, Mark, Naming};
use crate::config::merge;
use crate::error::Problems;
use crate::id::{Address, EnvName};
use crate::options::Options;
use crate::value::expr::Expr;
use crate::{Error, ResourceId, ToValue, Value};

/// One cloud object of a resource.
#[derive(Clone, Debug)]
pub struct Part {
    #[doc(hidden)]
    pub kind: &'static Kind,
    #[doc(hidden)]
    pub body: Value,
    #[doc(hidden)]
    pub after: Vec<Value>,
    #[doc(hidden)]
    pub lookup: bool,
    #[doc(hidden)]
    pub stage: u8,
    #[doc(hidden)]
    pub origin: Option<String>,
    pub(crate) exclusive: bool,
    /// It is no object, and only says that its owner is taken. This is the help for a second taker.
    pub(crate) reservation: Option<&'static str>,
    slot: Option<&'static str>,
}

impl Part {
    /// An object of this kind. `body` is its create request, with any keys that the kind's table
    /// marks as not sent. It waits for every part that the body refers to.
    pub fn new(kind: &'static Kind, body: Value) -> Self {
        Self {
            kind,
            body,
            after: Vec::new(),
            lookup: false,
            stage: 0,
            origin: None,
            exclusive: false,
            reservation: None,
            slot: None,
        }
    }

    /// An object that is not ours. The engine gets it from [`Api::find`](super::Api::find) with
    /// `query` on each run, and never stores, changes or deletes it.
    pub fn lookup(kind: &'static Kind, query: Value) -> Self {
        Self { lookup: true, ..Self::new(kind, query) }
    }

    /// It also waits for the parts that `value` refers to, and is deleted before them.
    #[must_use]
    pub fn after(mut self, value: impl ToValue) -> Self {
        self.after.push(value.to_value());
        self
    }

    /// It waits for all of its resource's parts of a lower stage, and is deleted before them. This
    /// costs less than naming each in [`after`](Self::after). Stages start at 1, and state holds them.
    #[must_use]
    pub fn stage(mut self, stage: u8) -> Self {
        self.stage = stage;
        self
    }

    /// Its errors name this place, such as a line of a file that the resource reads.
    #[must_use]
    pub fn origin(mut self, place: impl Into<String>) -> Self {
        self.origin = Some(place.into());
        self
    }

    /// `part_config.<slot>` merges into it. Several parts may share a slot.
    #[must_use]
    pub fn configured_by(mut self, slot: &'static str) -> Self {
        self.slot = Some(slot);
        self
    }

    /// Merges `overlay` into the body, as `custom_config` later is.
    #[must_use]
    pub fn merged(mut self, overlay: Value) -> Self {
        if !matches!(overlay, Value::Null) {
            let rooted = self
                .kind
                .config_root
                .rsplit('.')
                .filter(|key| !key.is_empty())
                .fold(overlay, |inner, key| crate::value!({ key: inner }));
            merge(&mut self.body, rooted, self.kind, &KeyPath::default());
        }
        self
    }
}

/// A part that was added. As a value, it is the part's id.
#[derive(Clone, Debug)]
pub struct PartRef(Address);

impl PartRef {
    /// The cloud's id of the object, as text.
    pub fn id(&self) -> Value {
        self.attribute("id")
    }

    /// One of its kind's [attributes](Kind::attributes).
    pub fn attribute(&self, name: &'static str) -> Value {
        Value::deferred(Expr::Attribute { part: self.0.clone(), name })
    }
}

impl ToValue for PartRef {
    fn to_value(&self) -> Value {
        self.id()
    }
}

/// Collects the parts and outputs of one resource, and knows its common fields.
pub struct Parts<'a> {
    id: &'a ResourceId,
    env: &'a EnvName,
    provider: &'a str,
    options: &'a Options,
    tags: BTreeMap<String, String>,
    parts: Vec<(Address, Part)>,
    taken: HashSet<Address>,
    outputs: BTreeMap<String, Value>,
    pub(crate) problems: Problems,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(
        id: &'a ResourceId,
        env: &'a EnvName,
        provider: &'a str,
        options: &'a Options,
        tags: BTreeMap<String, String>,
    ) -> Self {
        let mut problems = Problems::default();
        if let Some(tag) = tags.keys().find(|tag| Mark::is_reserved(tag)) {
            problems.errors.push(
                Error::new(format!("the tag `{tag}` is Kyku's own ownership mark"))
                    .help("use another key"),
            );
        }
        Self {
            id,
            env,
            provider,
            options,
            tags,
            parts: Vec::new(),
            taken: HashSet::new(),
            outputs: BTreeMap::new(),
            problems,
        }
    }

    /// The resource's id.
    pub fn id(&self) -> &ResourceId {
        self.id
    }

    /// The `name` that the user gave, for the provider to check.
    pub fn explicit_name(&self) -> Option<&'a str> {
        self.options.name.as_deref()
    }

    /// The name for the main object: the user's, or a default.
    ///
    /// A default name is chosen for the part whose body holds it, and then kept. Outputs and
    /// other parts must get it through an [attribute](super::Attribute) of that part.
    pub fn name(&self, naming: Naming) -> Value {
        self.explicit_name().map_or_else(|| self.default_name("", naming), |name| name.to_value())
    }

    /// Reports the user's `name` if it starts with what `naming` reserves.
    pub fn check_name(&mut self, naming: Naming) {
        if let Some(prefix) = self.explicit_name().and_then(|name| naming.reserved_in(name)) {
            let error =
                Error::new(format!("the cloud refuses a `name` that starts with `{prefix}`"));
            self.error(error.help("choose another, or leave it to Kyku"));
        }
    }

    /// The name for another object of the resource, told apart by `suffix`. A body holds at most one name.
    pub fn name_with(&self, suffix: &str, naming: Naming) -> Value {
        match self.explicit_name() {
            Some(name) => naming.join(name, suffix).to_value(),
            None => self.default_name(&format!("-{suffix}"), naming),
        }
    }

    fn default_name(&self, suffix: &str, naming: Naming) -> Value {
        let env = if self.env.is_default() { String::new() } else { format!("-{}", self.env) };
        Value::deferred(Expr::Name(naming.default_name(&format!("{}{suffix}{env}", self.id))))
    }

    /// The declaration's `timeout`, for a call that does its own waiting.
    pub fn timeout(&self) -> Option<std::time::Duration> {
        self.options.lifecycle.timeout
    }

    /// The declaration's tags, over the provider's defaults.
    pub fn tags(&self) -> &BTreeMap<String, String> {
        &self.tags
    }

    /// The declaration's `custom_config`, or null, for checks. It is merged in without the provider's help.
    pub fn custom_config(&self) -> &'a Value {
        &self.options.native.main
    }

    /// A secret that Kyku makes once for this resource, and again when `version` rises.
    pub fn generated_secret(&self, name: &str, version: u32) -> Value {
        Value::deferred(Expr::Generated { key: format!("{}/{name}", self.id), version })
    }

    /// A [`ClusterConnection`](super::ClusterConnection) whose tokens this provider gives.
    pub fn cluster_connection(
        &self,
        endpoint: Value,
        certificate_authority: Value,
        cluster: Value,
    ) -> Value {
        Value::deferred(Expr::Cluster(crate::value!({
            "endpoint": endpoint,
            "certificate_authority": certificate_authority,
            "issuer": self.provider,
            "cluster": cluster,
        })))
    }

    /// Adds the main part. `custom_config` merges into it, and its id is the output `provider_id`.
    pub fn main(&mut self, part: Part) -> PartRef {
        let main = self.push(Address::main(self.id), part.merged(self.custom_config().clone()));
        self.output("provider_id", main.id());
        main
    }

    /// Adds another part. State knows it by `name`, so that must not depend on order or position.
    pub fn add(&mut self, name: &str, part: Part) -> PartRef {
        let overlay = part.slot.and_then(|slot| self.options.native.parts.get(slot));
        self.push(Address::part(self.id, name), part.merged(overlay.cloned().unwrap_or_default()))
    }

    /// Adds a part to another resource, such as something that all databases of a network share.
    /// It exists for as long as any resource asks for it by this name.
    pub fn shared(&mut self, owner: &ResourceId, name: &str, part: Part) -> PartRef {
        self.push(Address::part(owner, name), part)
    }

    /// Like [`shared`](Self::shared), for a part that only one resource may ask for, such as a
    /// disk's attachment.
    pub fn claim(&mut self, owner: &ResourceId, name: &str, part: Part) -> PartRef {
        self.shared(owner, name, Part { exclusive: true, ..part })
    }

    /// Makes it an error for a second resource to use `owner` as `role`. Nothing is made or stored.
    pub fn reserve(&mut self, owner: &ResourceId, role: &str, help: &'static str) {
        static NOTHING: Kind = Kind::new("reservation");
        let part = Part { reservation: Some(help), ..Part::new(&NOTHING, Value::Null) };
        self.claim(owner, role, part);
    }

    fn push(&mut self, address: Address, part: Part) -> PartRef {
        if !self.taken.insert(address.clone()) {
            self.error(
                Error::new(format!("`{address}` is declared twice"))
                    .help("remove the repeated entry"),
            );
        } else {
            self.parts.push((address.clone(), part));
        }
        PartRef(address)
    }

    /// Defines an output: a field of the handle, or one that only [`Ref::output`](crate::Ref::output) reads.
    /// Using an output that was not defined is an error in `validate`.
    pub fn output(&mut self, name: impl Into<String>, value: impl ToValue) {
        self.outputs.insert(name.into(), value.to_value());
    }

    /// Reports an error and goes on, so that all are reported together.
    pub fn error(&mut self, error: Error) {
        self.problems.errors.push(error);
    }

    /// Reports a warning.
    pub fn warn(&mut self, warning: Error) {
        self.problems.warnings.push(warning);
    }

    pub(crate) fn finish(mut self) -> (Vec<(Address, Part)>, BTreeMap<String, Value>, Problems) {
        if self.problems.errors.is_empty() {
            for slot in self.options.native.parts.keys() {
                if self.parts.iter().all(|(_, part)| part.slot != Some(slot)) {
                    let error = Error::new(format!(
                        "`part_config.{slot}` reaches nothing: as declared, the resource has no such part"
                    ));
                    self.problems
                        .errors
                        .push(error.help("remove it, or set the field that makes that part"));
                }
            }
        }
        (self.parts, self.outputs, self.problems)
    }
}
