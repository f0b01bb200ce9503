//! The state's objects, by the block that declares them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kyku::data::Data;
use kyku::provider::KeyPath;
use kyku::tfstate::{Address, File, Instance, Mode, ProviderRef, RawValue, TERRAFORM_DATA};
use kyku::{Error, ResourceId, Result};

use super::configuration::{Configuration, Placed};
use super::{Notes, Provider, Providers, arguments};
use crate::schema::Schema;
use crate::value::{Value, json, pointer};
use crate::{generate, shape};

pub struct Groups<'a> {
    pub all: Vec<Group<'a>>,
    /// Each group's position, by its address.
    pub positions: BTreeMap<String, usize>,
}

/// One `resource` or `data` block, through all instances of its module.
pub struct Group<'a> {
    pub address: String,
    pub source: String,
    pub provider: &'a Provider,
    /// With `data.` before a data source's.
    pub type_name: String,
    pub schema: &'a Schema,
    pub placed: Option<&'a Placed>,
    /// The addresses of the blocks that it comes after, directly or not.
    pub dependencies: BTreeSet<String>,
    pub members: Vec<Member>,
}

/// One object.
pub struct Member {
    pub address: Address,
    pub provider: ProviderRef,
    pub attributes: Data,
    /// The attributes that its declaration gives.
    pub arguments: Data,
    /// The places that Terraform hides.
    pub marks: Vec<KeyPath>,
    pub creates_first: bool,
}

/// The addresses of the providers that a conversion needs.
pub fn sources(state: &File, selected: &[String]) -> Result<BTreeSet<String>> {
    let mut sources = BTreeSet::new();
    for (address, resource, instance) in state.objects()? {
        if is_selected(&address, selected) && !is_built_in(&address) {
            sources.insert(ProviderRef::of(resource, instance)?.source);
        }
    }
    Ok(sources)
}

fn is_selected(address: &Address, selected: &[String]) -> bool {
    selected.is_empty() || selected.iter().any(|typed| address.is_within(typed))
}

fn is_built_in(address: &Address) -> bool {
    [TERRAFORM_DATA, "terraform_remote_state"].contains(&address.type_name.as_str())
}

impl<'a> Groups<'a> {
    /// Each instance of `state` that is in an older schema is upgraded in place.
    pub async fn read(
        state: &mut File,
        selected: &[String],
        providers: &'a Providers,
        configuration: &'a Configuration,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut groups = Self { all: Vec::new(), positions: BTreeMap::new() };
        let (mut blocks, mut deposed) = (BTreeSet::new(), Vec::new());
        for resource in &mut state.resources {
            let mut instances = std::mem::take(&mut resource.instances);
            for instance in &mut instances {
                let address = Address::of(resource, instance)?;
                blocks.insert(address.block());
                if !is_selected(&address, selected) {
                    continue;
                }
                let placed = configuration.block_of(&address);
                if is_built_in(&address) {
                    built_in(&address, placed, notes);
                    continue;
                }
                let provider = ProviderRef::of(resource, instance)?;
                match groups
                    .add(&address, provider, instance, providers, configuration, notes)
                    .await
                {
                    Ok(()) if instance.is_deposed() => deposed.push(address),
                    Ok(()) => {}
                    Err(error) => {
                        drop(notes.left_out.insert(address.to_string(), error.message().to_owned()))
                    }
                }
            }
            resource.instances = instances;
        }
        for group in &mut groups.all {
            group.members.sort_by(|a, b| a.address.cmp(&b.address));
            if group.members.array_windows().any(|[a, b]| a.address == b.address) {
                return Err(Error::new(format!(
                    "the state has an instance of {} twice",
                    group.address
                ))
                .help("take the state from `terraform state pull` again"));
            }
        }
        for address in deposed {
            let group = groups.positions.get(&address.block()).map(|at| &groups.all[*at]);
            if group.is_some_and(|group| group.members.iter().any(|it| it.address == address)) {
                notes.todo(
                    &address.to_string(),
                    None,
                    "apply, to delete the deposed object that a replace left",
                );
            } else {
                let reason = "it has only a deposed object, which `terraform apply` deletes";
                notes.left_out.insert(address.to_string(), reason.to_owned());
            }
        }
        for (address, placed) in configuration.single_resources() {
            if selected.is_empty() && !blocks.contains(&address) {
                let text = format!("declare {address}, if it is wanted: Terraform has not made it");
                notes.todo(&placed.file, Some(placed.block.line), text);
            }
        }
        Ok(groups)
    }

    /// An error is the reason to leave the object out.
    async fn add(
        &mut self,
        address: &Address,
        reference: ProviderRef,
        instance: &mut Instance,
        providers: &'a Providers,
        configuration: &'a Configuration,
        notes: &mut Notes,
    ) -> Result<()> {
        let is_data = address.mode == Mode::Data;
        let type_name = format!("{}{}", if is_data { "data." } else { "" }, address.type_name);
        let provider = providers.get(&reference.source);
        let (provider, schema) = provider
            .and_then(|provider| Some((provider, generate::find(&provider.schema, &type_name)?)))
            .ok_or_else(|| Error::new("this version of its provider has no such type"))?;
        ResourceId::parse(&address.id())
            .map_err(|_| Error::new("its address is too long for an id"))?;
        let attributes = Data::from(upgraded(provider, schema, instance).await?);
        if instance.is_deposed() {
            return Ok(());
        }
        let placed = configuration.block_of(address);
        if is_data && placed.is_none() {
            return Err(Error::new(
                "state does not tell a data source's arguments from its results, so those are written out",
            ));
        }
        let mut todo = |text: String| match placed {
            Some(placed) => notes.todo(&placed.file, Some(placed.block.line), text),
            None => notes.todo(&address.block(), None, text),
        };
        let arguments = arguments::choose(provider, schema, &attributes, placed, &mut todo).await;
        if let Some(path) = relative_path(&arguments, &configuration.root) {
            if is_data {
                return Err(Error::new(format!(
                    "its `{path}` is a file of the Terraform project, so its results are written out"
                )));
            }
            todo(format!(
                "copy what `{path}` names into the crate, where relative paths now start"
            ));
        }
        if instance.is_tainted() {
            todo(format!("{address} is tainted, so the first apply replaces it"));
        }
        let position = *self.positions.entry(address.block()).or_insert(self.all.len());
        if position == self.all.len() {
            let (source, dependencies) = (reference.source.clone(), BTreeSet::new());
            let address = address.block();
            self.all.push(Group {
                address,
                source,
                provider,
                type_name,
                schema,
                placed,
                dependencies,
                members: Vec::new(),
            });
        }
        let group = &mut self.all[position];
        group.dependencies.extend(instance.dependencies.iter().cloned());
        group.members.push(Member {
            address: address.clone(),
            provider: reference,
            attributes,
            arguments,
            marks: instance
                .sensitive_paths(|path| shape::slot(&schema.block, path.segments()).is_set),
            creates_first: instance.create_before_destroy,
        });
        Ok(())
    }
}

async fn upgraded(provider: &Provider, schema: &Schema, instance: &mut Instance) -> Result<Value> {
    if instance.schema_version > schema.version {
        return Err(Error::new("a newer version of its provider wrote it"));
    }
    let text = instance.attributes.as_deref().map(RawValue::get).unwrap_or_default();
    if instance.schema_version == schema.version
        && let Ok(value @ Value::Map(_)) = json::read(&schema.block, text.as_bytes())
    {
        return Ok(value);
    }
    let value = match schema.is_data_source {
        true => None,
        false => provider.probe.upgrade(schema, instance).await,
    };
    let value = value.ok_or_else(|| {
        Error::new(
            "it is in an older schema, which only `terraform apply -refresh-only` can upgrade",
        )
    })?;
    let written =
        json::write(&schema.block, &value.clone().into(), &pointer::dynamic_types(&value));
    let written = written.map_err(|mismatch| mismatch.error(&schema.block))?;
    instance.attributes = Some(serde_json::value::to_raw_value(&written)?);
    instance.attributes_flat.clear();
    instance.schema_version = schema.version;
    Ok(value)
}

fn built_in(address: &Address, placed: Option<&Placed>, notes: &mut Notes) {
    let reason = if address.type_name == TERRAFORM_DATA {
        "it stands for no object. State keeps it for the way back, and its values are written out"
    } else {
        "its outputs are written out. `stack.terraform_state(..)` reads them on each run"
    };
    notes.left_out.insert(address.to_string(), reason.to_owned());
    if let Some(placed) = placed {
        super::declare::note_provisioners(placed, notes);
    }
}

/// The first argument that names a file from the Terraform project's folder.
fn relative_path(arguments: &Data, root: &Path) -> Option<KeyPath> {
    let is_file = |text: &str| {
        text.contains(['/', '.'])
            && text != "."
            && Path::new(text).is_relative()
            && root.join(text).exists()
    };
    let mut leaves = arguments.leaves().into_iter();
    leaves
        .find(|(_, leaf)| leaf.clear().and_then(|it| it.as_str()).is_some_and(is_file))
        .map(|(path, _)| path)
}
