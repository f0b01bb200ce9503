//! `kyku provider list` and `install`, which change no file of the crate.

use kyku::Result;

use super::Context;
use super::project::{Project, file_of};

pub const NONE: &str =
    "This crate has no Terraform provider. `kyku provider add ADDRESS` adds one.";

pub fn run(context: &Context) -> Result<()> {
    let (project, console) = (Project::open()?, &context.console);
    if project.lock.pins().next().is_none() {
        console.print(NONE);
    }
    for pin in project.lock.pins() {
        let range = pin.constraint.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        console.print(format!("{pin}{range}"));
        match project.types(&pin.address) {
            Ok(Some(types)) => {
                for name in types {
                    console.print(format!("  {name}"));
                }
            }
            Ok(None) => console.warn(format!("{} is missing", file_of(&pin.address))),
            Err(error) => console.warn(error.message()),
        }
    }
    Ok(())
}

pub async fn install(context: &Context) -> Result<()> {
    let (project, console) = (Project::open()?, &context.console);
    if project.lock.pins().next().is_none() {
        console.print(NONE);
    }
    for pin in project.lock.pins() {
        let binary = context.cache.binary(pin, &context.source, console).await?;
        console.print(format!("{pin} is at {}", binary.display()));
    }
    Ok(())
}
