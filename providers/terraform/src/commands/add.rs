//! `kyku provider add`.

use std::collections::BTreeSet;

use clap::Args;
use kyku::{Error, Result};

use super::changes::Changes;
use super::console::count;
use super::manifest::Manifest;
use super::project::{Project, file_of, module_of};
use super::{Context, types};
use crate::address::Address;
use crate::generate;
use crate::lock::{self, Constraint, Pin};
use crate::schema::{ProviderSchema, Schema};

/// A provider with more types than this would slow the build for the sake of a few.
const FEW: usize = 30;

#[derive(Args)]
pub struct Flags {
    /// Such as `tls`, `cyrilgdn/postgresql` or `HOST/NAMESPACE/TYPE`
    address: String,
    /// Terraform's names, with `data.` before a data source. With none, every type if there are few
    types: Vec<String>,
    /// A version, or a constraint such as `~> 6.0`. The default is the newest stable version
    #[arg(long)]
    version: Option<String>,
}

pub async fn run(flags: &Flags, context: &Context) -> Result<()> {
    let constraint: Option<Constraint> = flags.version.as_deref().map(str::parse).transpose()?;
    let mut project = Project::open_to_change(&context.console).await?;
    let pinned = project.pinned(&flags.address)?.cloned();
    let address = match &pinned {
        Some(pin) => pin.address.clone(),
        None => flags.address.parse()?,
    };
    project.check_layout()?;
    check_name_is_free(&project, &address)?;
    let before = project.types(&address)?;

    let pin = match (pinned, constraint) {
        (Some(pin), Some(constraint)) if !constraint.allows(&pin.version) => {
            return Err(Error::new(format!("{} pins {pin}, which `add` keeps", lock::FILE)).help(
                format!(
                    "leave out `--version`, or first run `kyku provider upgrade {} --version '{constraint}'`",
                    address.name()
                ),
            ));
        }
        (Some(pin), _) => pin,
        (None, constraint) => context.pin_newest(&address, &constraint.unwrap_or_default()).await?,
    };
    let schema = context.schema(&pin).await?;
    let types = choose_types(flags, &pin, &schema, before.as_ref(), context)?;

    let mut changes = Changes::default();
    project.put(&pin, &schema, &types, &mut changes)?;
    let advice = match Manifest::read(&project.root)? {
        Some(manifest) => manifest.add_dependency(&mut changes)?,
        None => None,
    };
    project.commit(changes, &[&address], None)?;

    if let Some(advice) = advice {
        context.console.warn(advice);
    }
    let new: BTreeSet<_> =
        types.difference(before.as_ref().unwrap_or(&BTreeSet::new())).cloned().collect();
    let (file, all) = (file_of(&address), count(types.len(), "type"));
    if before.is_some() {
        context.console.print(format!("{file} has {all} of {pin}, {} of them new.", new.len()));
        return Ok(());
    }
    context.console.print(format!("Added {pin}, with {all} in {file}. To use it:"));
    for line in usage(&project, &address, &schema, &types) {
        context.console.print(if line.is_empty() { line } else { format!("    {line}") });
    }
    Ok(())
}

/// A provider's type names its module, its Rust types and its records in state.
fn check_name_is_free(project: &Project, address: &Address) -> Result<()> {
    let name = address.name();
    match project.lock.named(name) {
        Some(other) if !other.address.is_same(address) => Err(Error::new(format!(
            "cannot add {}: the crate has {}, and can have only one provider named `{name}`",
            address.short(),
            other.address.short()
        ))
        .help(format!("to change over, first run `kyku provider remove {name}`"))),
        _ => Ok(()),
    }
}

fn choose_types(
    flags: &Flags,
    pin: &Pin,
    schema: &ProviderSchema,
    before: Option<&BTreeSet<String>>,
    context: &Context,
) -> Result<BTreeSet<String>> {
    let known = types::names(schema);
    let search = format!("`kyku provider search {} WORD`", pin.address.short());
    let lacks = format!("{pin} has no type");
    let mut chosen =
        types::select(&flags.types, &known, &lacks, &format!("look for it with {search}"))?;
    if chosen.is_empty() && known.len() <= FEW {
        chosen = known.clone();
    }
    if chosen.is_empty() && before.is_none() {
        return Err(Error::new(format!(
            "{pin} has {} types, too many to add them all",
            known.len()
        ))
        .help(format!("name those that you need after its address; {search} finds them")));
    }
    for name in before.into_iter().flatten() {
        if known.contains(name) {
            chosen.insert(name.clone());
        } else {
            context.console.warn(format!("{pin} has no type `{name}`, so it is dropped"));
        }
    }
    Ok(chosen)
}

/// The lines to start from, with `..` for each value that is required.
fn usage(
    project: &Project,
    address: &Address,
    schema: &ProviderSchema,
    types: &BTreeSet<String>,
) -> Vec<String> {
    let required = |schema: &Schema| -> Vec<String> {
        let fields = schema.block.fields.iter().filter(|(_, field)| field.is_required);
        fields.map(|(name, _)| format!("{}: ..", generate::argument_name(name))).collect()
    };
    let braced = |fields: Vec<String>| match fields.is_empty() {
        true => "{}".to_owned(),
        false => format!("{{ {} }}", fields.join(", ")),
    };
    let module = module_of(address);
    let mut lines = vec![String::new()];
    if !project.declares_providers() {
        lines.push("mod providers;".into());
    }
    lines.extend([format!("use providers::{module}::*;"), String::new()]);
    lines.push(format!(
        "let {module} = stack.provider(kyku_terraform::configure!({} {}));",
        generate::provider_type_name(address.name()),
        braced(required(&schema.settings))
    ));
    let is_current = |schema: &Schema| schema.block.prose.deprecation.is_none();
    let added = types::all(schema).filter(|(name, _)| types.contains(name));
    if let Some((name, first)) = added.min_by_key(|(_, schema)| !is_current(schema)) {
        let fields = [vec!["id: \"first\"".to_owned()], required(first)].concat();
        lines.push(format!("infra! {{ {module} =>"));
        lines.push(format!("    resource {} {};", generate::type_name(&name), braced(fields)));
        lines.push("}".into());
    }
    lines
}
