//! `schema`.

use clap::Args;

use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::schema;
use crate::ui::{self, Shell};

#[derive(Args)]
pub struct Flags {
    /// A resource type or a module, such as Vpc; without it, what each provider offers
    resource_type: Option<String>,
    /// Only on this provider
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

pub fn run(flags: &Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let provider = flags.provider.as_deref();
    let Some(name) = &flags.resource_type else {
        let matrix = schema::matrix(context.program, provider)?;
        return Ok(shell.result(&matrix, |text| ui::schema::matrix(text, &matrix))?);
    };
    let schemas = schema::resource(context.program, name, provider)?;
    Ok(shell.result(&schemas, |text| {
        schemas.iter().for_each(|schema| ui::schema::resource(text, schema))
    })?)
}
