//! `kyku provider upgrade`.

use std::collections::BTreeSet;

use clap::Args;
use kyku::{Error, Result};

use super::changes::Changes;
use super::project::{Project, file_of};
use super::{Context, state, types};
use crate::lock::{Constraint, Pin};

#[derive(Args)]
pub struct Flags {
    /// The default is every provider
    provider: Option<String>,
    /// A version or a constraint. The default is the newest in the constraint that was last given
    #[arg(long, requires = "provider")]
    version: Option<String>,
    /// Keep the version, and pin the source's build of it even if that is not the one in kyku.lock
    #[arg(long, requires = "provider")]
    repin: bool,
}

pub async fn run(flags: &Flags, context: &Context) -> Result<()> {
    let constraint: Option<Constraint> = flags.version.as_deref().map(str::parse).transpose()?;
    let mut project = Project::open_to_change(&context.console).await?;
    let old_pins: Vec<Pin> = match &flags.provider {
        Some(provider) => vec![project.require(provider)?.clone()],
        None => project.lock.pins().cloned().collect(),
    };
    if old_pins.is_empty() {
        context.console.print(super::list::NONE);
        return Ok(());
    }
    project.check_layout()?;

    let (mut changes, mut report) = (Changes::default(), Vec::new());
    for old in &old_pins {
        let types = project.types(&old.address)?.ok_or_else(|| {
            Error::new(format!("{} is missing", file_of(&old.address))).help(format!(
                "restore it, or run `kyku provider add {}` with the types that you need",
                old.address.name()
            ))
        })?;
        let pin = new_pin(old, constraint.as_ref(), flags.repin, context).await?;
        let schema = context.schema(&pin).await?;
        let known = types::names(&schema);
        let (kept, gone): (BTreeSet<_>, BTreeSet<_>) =
            types.into_iter().partition(|name| known.contains(name));
        report.push(describe(old, &pin));
        if !gone.is_empty() {
            let names = gone.iter().map(String::as_str).collect::<Vec<_>>().join(" ");
            let name = pin.address.name();
            state::check_unused(&project.root, name, Some(&gone)).map_err(|error| {
                error.context(format!("{pin} no longer has {names}")).help(format!(
                    "destroy those objects first, or give them up with `kyku provider remove {name} {names} --force`"
                ))
            })?;
            report.push(format!("  It no longer has these types, which are dropped: {names}"));
        }
        project.put(&pin, &schema, &kept, &mut changes)?;
    }
    let addresses: Vec<_> = old_pins.iter().map(|pin| &pin.address).collect();
    if project.commit(changes, &addresses, None)? {
        report.push("Read the diff of src/providers and kyku.lock, then run `kyku plan`.".into());
    }
    for line in report {
        context.console.print(line);
    }
    Ok(())
}

async fn new_pin(
    old: &Pin,
    asked: Option<&Constraint>,
    is_repin: bool,
    context: &Context,
) -> Result<Pin> {
    let kept = old.constraint.clone().unwrap_or_default();
    let version = match asked {
        None if is_repin => old.version.clone(),
        _ => context.source.choose(&old.address, asked.unwrap_or(&kept), &context.console).await?,
    };
    // A mirror can lag behind the lock, and only `--version` goes back.
    if asked.is_none() && version < old.version {
        return Ok(old.clone());
    }
    // Naming one version inside the range is no reason to forget the range.
    let constraint = match asked {
        Some(asked) if asked.exact().is_none() || !kept.allows(&version) => asked,
        _ => &kept,
    };
    let before = (version == old.version && !is_repin).then_some(old);
    context.pin(&old.address, version, constraint, before).await
}

fn describe(old: &Pin, new: &Pin) -> String {
    if old.version != new.version {
        format!("{old} is now {}.", new.version)
    } else if old.checksums != new.checksums {
        format!("{old} stays, with other checksums.")
    } else if let Some(constraint) = &new.constraint {
        format!("{old} stays, within `{constraint}`.")
    } else {
        format!("{old} stays.")
    }
}
