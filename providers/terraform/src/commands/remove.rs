//! `kyku provider remove`.

use std::collections::BTreeSet;

use clap::Args;
use kyku::Result;

use super::changes::Changes;
use super::console::count;
use super::project::{Project, file_of};
use super::{Context, state, types};

#[derive(Args)]
pub struct Flags {
    /// The name of a provider that was added
    provider: String,
    /// Remove only these types
    types: Vec<String>,
    /// Remove them even if local state still holds objects of them
    #[arg(long)]
    force: bool,
}

pub async fn run(flags: &Flags, context: &Context) -> Result<()> {
    let mut project = Project::open_to_change(&context.console).await?;
    let pin = project.require(&flags.provider)?.clone();
    let (name, file) = (pin.address.name(), file_of(&pin.address));
    let present = project.types(&pin.address)?.unwrap_or_default();
    let help = "`kyku provider list` shows those that it has";
    let named = types::select(&flags.types, &present, &format!("{file} has no type"), help)?;
    // An empty argument, as from an unset variable, must not mean the whole provider.
    let only = (!flags.types.is_empty()).then_some(&named);

    if let Err(error) = state::check_unused(&project.root, name, only) {
        if !flags.force {
            return Err(error.context(format!("nothing of {pin} was removed")).help(
                "delete their declarations and apply, or `kyku state rm` them; `--force` goes ahead, and leaves them unmanageable",
            ));
        }
        context.console.warn(error.message());
    }

    let mut changes = Changes::default();
    if only.is_none() {
        project.lock.remove(name);
        project.commit(changes, &[], Some(&pin.address))?;
        context.console.print(format!("Removed {pin}, and {file}."));
        return Ok(());
    }
    let kept: BTreeSet<_> = present.difference(&named).cloned().collect();
    project.put(&pin, &context.schema(&pin).await?, &kept, &mut changes)?;
    project.commit(changes, &[&pin.address], None)?;
    let removed = count(named.len(), "type");
    context.console.print(format!("Removed {removed} from {file}, which has {} left.", kept.len()));
    Ok(())
}
