//! `output`.

use std::collections::BTreeMap;

use clap::Args;
use kyku::__private::{Expr, closest};
use kyku::{Error, Json};

use crate::context::Context;
use crate::data::Data;
use crate::errors::Outcome;
use crate::ops::{Unlock, load};
use crate::report::{REDACTED, shown};
use crate::ui::{Shell, value};

#[derive(Args)]
pub struct Flags {
    /// One output; all of them without it
    name: Option<String>,
    /// Print the one output as bare text, for scripts
    #[arg(long, requires = "name", conflicts_with = "json")]
    raw: bool,
    /// Decrypt secrets and print them
    #[arg(long)]
    show_secrets: bool,
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let outputs = load(context, if flags.show_secrets { Unlock::ToRead } else { Unlock::Never })
        .await?
        .state
        .outputs;
    let json = |data: &Data| {
        data.reveal().filter(|_| flags.show_secrets).unwrap_or_else(|| shown(data, REDACTED))
    };
    let simulated = if context.settings.sandbox { " (simulated)" } else { "" };
    let Some(name) = &flags.name else {
        if outputs.is_empty() {
            shell.note(&format!(
                "the environment \"{}\" has no outputs in state",
                context.program.env
            ));
        }
        let all: BTreeMap<_, _> = outputs.iter().map(|(name, data)| (name, json(data))).collect();
        return Ok(shell.result(&all, |text| {
            for (name, json) in &all {
                text.line(format_args!("{name} = {}{simulated}", value(json)));
            }
        })?);
    };
    let data = outputs.get(name).ok_or_else(|| {
        let near = closest(name, outputs.keys().map(String::as_str));
        Error::new(format!("state has no output {name:?}")).help(near.map_or_else(
            || "apply first, and check `--env`".to_owned(),
            |near| format!("did you mean {near:?}?"),
        ))
    })?;
    let one: Json = json(data);
    if !flags.raw {
        return Ok(
            shell.result(&one, |text| _ = text.line(format_args!("{}{simulated}", value(&one))))?
        );
    }
    if data.has_secret() && !flags.show_secrets {
        return Err(Error::new(format!("the output {name:?} is secret"))
            .help("add `--show-secrets`")
            .into());
    }
    Ok(shell.bare(&Expr::text_of(&one))?)
}
