//! `state pull --format terraform`.

use std::collections::{BTreeMap, BTreeSet};

use kyku::provider::plugin::Shape;
use kyku::provider::{KeyPath, Segment};
use kyku::tfstate::{
    Address, File, Instance, Mode, Output, PathStep, ProviderRef, Resource, VERSION,
};
use kyku::{Error, Json, Result};
use serde_json::json;

use super::tfstate_of;
use crate::context::Context;
use crate::crypto::digest;
use crate::data::Data;
use crate::errors::Outcome;
use crate::ops::load::existing;
use crate::ops::{Unlock, owner};
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::shaped;
use crate::state::Status;
use crate::state::{Record, State};

/// The oldest Terraform that writes this format with `sensitive_attributes`. Any later one reads it.
const TERRAFORM_VERSION: &str = "1.0.0";

pub struct Exported {
    pub text: String,
    /// The ids of the native resources, for which Terraform has no type.
    pub left_out: BTreeSet<String>,
}

pub async fn export(context: &Context<'_>) -> Outcome<Exported> {
    let state = existing(context, Unlock::ToRead).await?.state;
    owner::check(context, &state)?;
    if state.has_open_call() {
        return Err(Error::new("a provider's call of an earlier run is still open")
            .help("run `refresh` first")
            .into());
    }
    let (mut resources, mut left_out) = (Resources::default(), BTreeSet::new());
    for (key, record) in &state.records {
        if !record.is_of_plugin() {
            left_out.insert(key.address.resource.to_string());
            continue;
        }
        let added = resource(context.program, &state, key, record).and_then(|it| resources.add(it));
        added.map_err(|error| context.program.blame_record(key, error))?;
    }
    for data in state.terraform_data.values() {
        let text = data.clear().and_then(Json::as_str).unwrap_or_default();
        resources.add(
            serde_json::from_str(text)
                .map_err(|_| Error::new("a `terraformData` in state is damaged"))?,
        )?;
    }
    let outputs = state.outputs.iter().map(|(name, data)| {
        let value = data.reveal_known();
        (name.clone(), Output { of: type_of(&value), value, sensitive: data.has_secret() })
    });
    let file = File {
        version: VERSION,
        terraform_version: TERRAFORM_VERSION.to_owned(),
        serial: 1,
        lineage: format!("kyku-{}", state.prefix),
        outputs: outputs.collect(),
        resources: resources.0.into_values().collect(),
        kyku: None,
    };
    Ok(Exported {
        text: serde_json::to_string_pretty(&file).map_err(Error::from)? + "\n",
        left_out,
    })
}

/// By module, type and name.
#[derive(Default)]
struct Resources(BTreeMap<(String, String, String), Resource>);

impl Resources {
    /// Terraform would keep only one of two objects at an address, and orphan the other.
    fn add(&mut self, mut new: Resource) -> Result<()> {
        let place = (new.module.clone(), new.type_name.clone(), new.name.clone());
        let instances = std::mem::take(&mut new.instances);
        let provider = new.provider.clone();
        let resource = self.0.entry(place).or_insert(new);
        for instance in instances {
            let is_same = |it: &Instance| {
                it.index_key == instance.index_key && it.deposed == instance.deposed
            };
            if resource.provider != provider || resource.instances.iter().any(is_same) {
                return Err(Error::new(format!(
                    "Terraform's address for it, {}, is that of another resource or another provider",
                    Address::of(resource, &instance)?
                ))
                .help("give it another id, with `moved_from`"));
            }
            resource.instances.push(instance);
        }
        Ok(())
    }
}

/// The record as a resource with one instance.
fn resource(
    program: &Program,
    state: &State,
    key: &RecordKey,
    record: &Record,
) -> Result<Resource> {
    let kind = program.kind_of(key, record)?;
    let (codec, shape) = tfstate_of(program, &record.provider)
        .zip(kind.shape)
        .ok_or_else(|| Error::new("its provider is not one of Terraform's"))?;
    let address = Address::from_id(key.address.resource.as_str(), &record.kind);
    let dependencies = record.dependencies.iter().filter_map(|other| {
        let theirs = state.current(other).filter(|it| it.is_of_plugin())?;
        Some(Address::from_id(other.resource.as_str(), &theirs.kind).block())
    });
    let mut dependencies: BTreeSet<_> = dependencies.collect();
    dependencies.remove(&address.block());
    let declared = program.resource(&key.address.resource);
    let instance = Instance {
        index_key: address.key.clone(),
        status: if record.status == Status::Tainted { "tainted".to_owned() } else { String::new() },
        deposed: if key.is_superseded() { digest(key.to_string(), 8) } else { String::new() },
        sensitive_attributes: Some(sensitive(shape, record)),
        dependencies: dependencies.into_iter().collect(),
        create_before_destroy: declared.is_some_and(|it| it.lifecycle.create_before_destroy),
        ..codec.write(kind, &shaped::held(record))?
    };
    let alias = record.provider.split_once('.').map(|(_, alias)| alias);
    Ok(Resource {
        module: address.module(),
        mode: Mode::Managed,
        type_name: address.type_name,
        name: address.name,
        provider: ProviderRef::written(codec.source(), alias),
        instances: vec![instance],
    })
}

/// The arguments that were made from a secret. Terraform adds what the schema marks by itself, and
/// plans an update wherever it would mark something else than state does.
fn sensitive(shape: &dyn Shape, record: &Record) -> Vec<Vec<PathStep>> {
    let mut all = Vec::new();
    for (path, leaf) in record.config.leaves() {
        if !matches!(leaf, Data::Secret(hidden) if hidden.origin.is_some()) {
            continue;
        }
        let (mut steps, mut at) = (Vec::new(), KeyPath::default());
        for segment in path.segments() {
            if shape.slot(&at).is_set {
                break;
            }
            at = match segment {
                Segment::Key(key) => at.key(key),
                Segment::Index(index) => at.index(*index),
            };
            steps.push(match segment {
                Segment::Key(key) if shape.slot(&at).is_named_by_schema => {
                    PathStep::GetAttr(key.to_string())
                }
                Segment::Key(key) => PathStep::Index { value: json!(key), of: json!("string") },
                Segment::Index(index) => {
                    PathStep::Index { value: json!(index), of: json!("number") }
                }
            });
        }
        if !all.contains(&steps) {
            all.push(steps);
        }
    }
    all
}

/// The type that Terraform gives this value, written out as a literal.
fn type_of(value: &Json) -> Json {
    match value {
        Json::Null => json!("dynamic"),
        Json::Bool(_) => json!("bool"),
        Json::Number(_) => json!("number"),
        Json::String(_) => json!("string"),
        Json::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Json>()]),
        Json::Object(entries) => {
            json!([
                "object",
                entries.iter().map(|(key, it)| (key.clone(), type_of(it))).collect::<Json>()
            ])
        }
    }
}
