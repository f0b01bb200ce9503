//! `state` and `force-unlock`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};
use kyku::{Error, Json, Result};
use serde::Serialize;
use serde_json::json;

use super::keys::new_passphrase;
use crate::context::Context;
use crate::crypto::mask::ENCRYPTED;
use crate::errors::Outcome;
use crate::ops::{Unlock, conceal_stored, edit, keys, load, terraform};
use crate::report::shown;
use crate::state::store::read_bounded;
use crate::state::{State, Status};
use crate::ui::{Shell, value};

#[derive(Subcommand)]
pub enum Command {
    /// List the resources in state
    List,
    /// Show what state holds of a resource or module
    Show {
        /// Its id
        id: String,
    },
    /// Forget resources, and leave their objects as they are
    Rm {
        /// Their ids, or those of modules
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Give a resource or module another id
    Mv {
        /// Its id in state
        from: String,
        /// Its new id
        to: String,
    },
    /// Make the state this stack's, after the stack or its binary was renamed
    Claim,
    /// Change the passphrase
    Rekey {
        /// A file that holds the new passphrase; without it, a terminal asks
        #[arg(long, value_name = "FILE")]
        new_passphrase_file: Option<PathBuf>,
    },
    /// Print the state file, with its secrets encrypted
    Pull {
        /// `terraform` prints a state for Terraform or OpenTofu instead, with its secrets in the clear
        #[arg(long, value_enum, default_value = "kyku", ignore_case = true)]
        format: Format,
    },
    /// Store a state file as this environment's
    Push {
        /// The file
        file: PathBuf,
        /// Overwrite a state that holds objects or secrets which the file does not
        #[arg(long)]
        force: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Kyku,
    Terraform,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    provider: &'a str,
    provider_id: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    address: String,
    #[serde(rename = "type")]
    type_name: &'a str,
    provider: &'a str,
    kind: &'a str,
    provider_id: &'a str,
    status: Status,
    protect: bool,
    retain: bool,
    dependencies: Vec<String>,
    config: Json,
    outputs: BTreeMap<&'a String, Json>,
}

pub async fn run(command: Command, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    Ok(match command {
        Command::List => list(&load(context, Unlock::Never).await?.state, shell),
        Command::Show { id } => {
            let mut state = load(context, Unlock::Never).await?.state;
            conceal_stored(context.program, &mut state);
            show(&state, &id, shell)
        }
        Command::Claim => {
            let (earlier, name) = (edit::claim(context).await?, &context.program.name);
            shell.result(&json!({ "stack": name, "earlier": earlier }), |text| {
                text.line(format_args!(
                    "The state now belongs to the stack {name:?}. Its objects keep their tags."
                ));
            })
        }
        Command::Rm { ids } => {
            let removed: Vec<_> =
                edit::remove(context, &ids).await?.iter().map(ToString::to_string).collect();
            shell.result(&json!({ "removed": removed }), |text| {
                for id in &removed {
                    text.line(format_args!("Forgot {id}. Its objects are as they were."));
                }
            })
        }
        Command::Mv { from, to } => {
            let moved: BTreeMap<_, _> = edit::rename(context, &from, &to)
                .await?
                .iter()
                .map(|(old, new)| (old.to_string(), new.to_string()))
                .collect();
            shell.result(&json!({ "moved": moved }), |text| {
                for (old, new) in &moved {
                    text.line(format_args!("Moved {old} to {new}."));
                }
            })
        }
        Command::Rekey { new_passphrase_file } => {
            keys::rekey(context, || new_passphrase(new_passphrase_file.as_deref())).await?;
            context.warn(
                Error::new(
                    "copies of this state in git history still open with the old passphrase",
                )
                .help("if that one has leaked, rotate the secrets too"),
            );
            shell.result(&json!({ "rekeyed": true }), |text| {
                _ = text.line("The state now opens with the new passphrase.")
            })
        }
        Command::Pull { format: Format::Kyku } => shell.raw(edit::pull(context).await?.as_bytes()),
        Command::Pull { format: Format::Terraform } => return export(context, shell).await,
        Command::Push { file, force } => {
            let unusable = |why| {
                Error::new(format!("{} {why}", file.display()))
                    .help("name a state file, such as `state pull` prints")
            };
            let text =
                String::from_utf8(read_bounded(&file)?.ok_or_else(|| unusable("does not exist"))?)
                    .map_err(|_| unusable("is not UTF-8 text"))?;
            edit::push(context, text, force).await?;
            let place = context.store.state_name();
            shell.result(&json!({ "pushed": place }), |text| {
                _ = text.line(format_args!("Stored it as {place}."))
            })
        }
    }?)
}

async fn export(context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let exported = terraform::export(context).await?;
    context.warn(
        Error::new("this holds every secret in the clear, as Terraform's state does")
            .help("keep it out of git"),
    );
    if !exported.left_out.is_empty() {
        let ids = Vec::from_iter(exported.left_out).join(", ");
        context.warn(
            Error::new(format!("these native and custom resources are left out: {ids}"))
                .help("`terraform import` takes their objects, whose ids `state show` gives"),
        );
    }
    // JSON may hold what a terminal would act on.
    Ok(shell.bare(&exported.text)?)
}

fn list(state: &State, shell: &Shell) -> Result<()> {
    let each = state.records.iter().map(|(key, record)| Listed {
        id: key.address.resource.as_str(),
        type_name: &record.type_name,
        provider: &record.provider,
        provider_id: key.written_part().is_none().then_some(&record.id),
    });
    let mut listed: Vec<_> = each.collect();
    listed.dedup_by_key(|entry| entry.id);
    let row = |it: &Listed<'_>| {
        [it.id, it.type_name, it.provider, it.provider_id.unwrap_or_default()]
            .map(str::to_owned)
            .to_vec()
    };
    shell.result(&listed, |text| _ = text.table("", &listed.iter().map(row).collect::<Vec<_>>()))
}

fn show(state: &State, id: &str, shell: &Shell) -> Result<()> {
    let ids = edit::resources(state, id)?;
    let each = state.records.iter().filter(|(key, _)| ids.contains(&key.address.resource)).map(
        |(key, record)| Shown {
            address: key.to_string(),
            type_name: &record.type_name,
            provider: &record.provider,
            kind: &record.kind,
            provider_id: &record.id,
            status: record.status,
            protect: record.protect,
            retain: record.retain,
            dependencies: record.dependencies.iter().map(ToString::to_string).collect(),
            config: shown(&record.config, ENCRYPTED),
            outputs: record
                .attributes
                .iter()
                .map(|(name, data)| (name, shown(data, ENCRYPTED)))
                .collect(),
        },
    );
    let parts: Vec<_> = each.collect();
    shell.result(&parts, |text| {
        for part in &parts {
            let flags = [
                (part.protect, ", protected"),
                (part.retain, ", retained"),
                (part.status == Status::Tainted, ", tainted"),
                (!matches!(part.status, Status::Ready | Status::Tainted), ", unfinished"),
            ];
            let flags: String =
                flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
            text.line(format_args!(
                "{} ({} on {}): {} {}{flags}",
                part.address, part.type_name, part.provider, part.kind, part.provider_id
            ));
            for (key, json) in part.config.as_object().into_iter().flatten() {
                text.line(format_args!("    {key} = {}", value(json)));
            }
            for (name, json) in &part.outputs {
                text.line(format_args!("    output {name} = {}", value(json)));
            }
            if !part.dependencies.is_empty() {
                text.line(format_args!("    depends on {}", part.dependencies.join(", ")));
            }
        }
    })
}

pub async fn force_unlock(context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let holder = context.store.force_unlock().await?;
    let line = holder.as_ref().map_or_else(
        || "The state was not locked.".to_owned(),
        |holder| format!("Freed the lock of {}.", holder.describe()),
    );
    Ok(shell.result(&json!({ "freed": holder }), |text| _ = text.line(line))?)
}
