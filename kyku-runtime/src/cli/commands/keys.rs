//! `keys`.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use clap::{Args, Subcommand};
use kyku::__private::EnvName;
use kyku::{Error, Result};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::crypto::meta::PASSPHRASE;
use crate::crypto::passphrase::Passphrase;
use crate::crypto::prompt;
use crate::errors::Outcome;
use crate::holders::{AGE, Grantee, SSH, check_name};
use crate::ops::keys::{self, Changed, Exposed, Reach};
use crate::ui::{Shell, Text};

/// A post-quantum public key has some 2,000 characters.
const LONGEST_SHOWN: usize = 100;

#[derive(Subcommand)]
pub enum Command {
    /// Let one more key open the state
    #[command(
        after_help = "A provider may add a kind of holder, such as its cloud's key service. Give one as --KIND VALUE."
    )]
    Add(AddFlags),
    /// List the holders
    List(Environments),
    /// Take holders out, and encrypt everything again under a new data key
    Remove {
        /// Their names
        #[arg(required = true)]
        names: Vec<String>,
        #[command(flatten)]
        environments: Environments,
    },
    /// Start a new environment with the holders of another
    Copy {
        /// The environment that has them
        #[arg(long, value_name = "NAME")]
        from: String,
    },
}

#[derive(Args)]
pub struct Environments {
    /// Every environment whose state is in the same place
    #[arg(long)]
    all_envs: bool,
}

#[derive(Args)]
pub struct AddFlags {
    /// The holder's name, such as `laptop` or `ci`. `passphrase` adds a passphrase
    name: String,
    /// An SSH public key, or its file
    #[arg(long, group = "key", value_name = "FILE")]
    ssh: Option<String>,
    /// An age public key, or its file
    #[arg(long, group = "key", value_name = "KEY")]
    age: Option<String>,
    /// What `--KIND VALUE` stands for.
    #[arg(long, group = "key", hide = true, num_args = 2)]
    holder: Option<Vec<String>>,
    /// For `passphrase`: a file that holds it; without that, a terminal asks
    #[arg(long, group = "key", value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
    #[command(flatten)]
    environments: Environments,
}

#[derive(Serialize)]
struct Listed {
    environment: String,
    name: String,
    kind: String,
    recipient: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    environment: &'a str,
    is_new: bool,
    holders: &'a [String],
    removed: &'a [String],
    exposed: &'a [Exposed],
}

impl Environments {
    fn reach(&self) -> Reach {
        if self.all_envs { Reach::All } else { Reach::One }
    }
}

pub async fn run(command: Command, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let changed = match command {
        Command::List(environments) => return list(environments.reach(), context, shell).await,
        Command::Add(flags) => {
            let grantee = grantee(&flags, context)?;
            keys::add(context, flags.environments.reach(), &flags.name, &grantee).await?
        }
        Command::Remove { names, environments } => {
            names.iter().try_for_each(|name| check_name(name))?;
            keys::remove(context, environments.reach(), &names).await?
        }
        Command::Copy { from } => keys::copy(context, EnvName::parse(&from)?).await?,
    };
    let shown: Vec<_> = changed
        .iter()
        .map(|it| Shown {
            environment: &it.environment,
            is_new: it.is_new,
            holders: &it.holders,
            removed: &it.removed,
            exposed: &it.exposed,
        })
        .collect();
    shell.result(&json!({ "changed": shown }), |text| render(text, &changed))?;
    warn_of_leavers(context, &changed);
    Ok(())
}

fn grantee(flags: &AddFlags, context: &Context<'_>) -> Result<Grantee> {
    check_name(&flags.name)?;
    let key = match (&flags.ssh, &flags.age, flags.holder.as_deref()) {
        (Some(given), _, _) => Some((SSH, given)),
        (_, Some(given), _) => Some((AGE, given)),
        (_, _, Some([kind, given])) => Some((kind.as_str(), given)),
        _ => None,
    };
    let is_passphrase = flags.name.eq_ignore_ascii_case(PASSPHRASE);
    match key {
        Some(_) if is_passphrase => {
            Err(Error::new("the name `passphrase` is kept for the passphrase")
                .help("choose another for a key, such as `laptop`"))
        }
        Some((kind, given)) => context.keychain.grantee(kind, given),
        None if flags.name == PASSPHRASE => {
            let passphrase = new_passphrase(flags.new_passphrase_file.as_deref())?;
            if let Some(weakness) = passphrase.weakness() {
                context.warn(weakness);
            }
            Ok(Grantee::Passphrase(passphrase))
        }
        None => Err(Error::new("a holder needs one public key, after the flag of its kind").help(
            "write `keys add NAME --ssh FILE.pub`, or `--age KEY`; put a key with spaces in quotes",
        )),
    }
}

pub(super) fn new_passphrase(file: Option<&Path>) -> Result<Passphrase> {
    match file {
        Some(path) => Passphrase::from_file(path),
        None if prompt::can_ask(false) => Passphrase::prompt(true),
        None => Err(Error::new("there is no terminal to ask for the new passphrase on")
            .help("give `--new-passphrase-file FILE`")),
    }
}

async fn list(reach: Reach, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let mut listed = Vec::new();
    for (environment, holders) in keys::list(context, reach).await? {
        if holders.is_empty() {
            shell.note(&format!("the environment \"{environment}\" has no key yet"));
        }
        listed.extend(holders.into_iter().map(|(name, holder)| Listed {
            environment: environment.clone(),
            name,
            kind: holder.kind,
            recipient: Some(holder.recipient).filter(|recipient| !recipient.is_empty()),
        }));
    }
    let row = |it: &Listed| {
        let environment = (reach == Reach::All).then(|| it.environment.clone());
        let recipient = brief(&it.kind, it.recipient.as_deref().unwrap_or_default());
        environment.into_iter().chain([it.name.clone(), it.kind.clone(), recipient]).collect()
    };
    let rows: Vec<_> = listed.iter().map(row).collect();
    Ok(shell.result(&listed, |text| _ = text.table("", &rows))?)
}

/// An SSH key as `ssh-keygen -l` shows it, and the start of any other that is long.
fn brief(kind: &str, recipient: &str) -> String {
    let blob = recipient.split(' ').nth(1).and_then(|text| STANDARD.decode(text).ok());
    match blob.filter(|_| kind == SSH) {
        Some(blob) => format!("SHA256:{}", STANDARD_NO_PAD.encode(Sha256::digest(blob))),
        None if recipient.len() > LONGEST_SHOWN => {
            recipient.chars().take(LONGEST_SHOWN).chain("..".chars()).collect()
        }
        None => recipient.to_owned(),
    }
}

fn render(text: &mut Text, changed: &[Changed]) {
    if changed.is_empty() {
        text.line("Each environment is as asked already.");
    }
    for Changed { environment, is_new, holders, removed, exposed } in changed {
        let new = if *is_new { "new " } else { "" };
        text.line(format_args!(
            "The {new}environment \"{environment}\" now opens with: {}.",
            holders.join(", ")
        ));
        if removed.is_empty() {
            continue;
        }
        if exposed.is_empty() {
            text.line("It has a new data key, and holds no secret.");
            continue;
        }
        text.line(format_args!(
            "It has a new data key. Rotate these, which {} could read:",
            removed.join(" and ")
        ));
        text.table("  ", &exposed.iter().map(advice).collect::<Vec<_>>());
    }
}

fn advice(exposed: &Exposed) -> Vec<String> {
    match exposed {
        Exposed::Stored { name } => {
            vec![format!("stored secret {name}"), "get a new one, and `secret set` it".to_owned()]
        }
        Exposed::Generated { name } => {
            vec![format!("generated secret {name}"), "raise its version".to_owned()]
        }
        Exposed::Field { address, name } => vec![format!("{name} of {address}"), String::new()],
        Exposed::Output { name } => vec![format!("output {name}"), String::new()],
    }
}

fn warn_of_leavers(context: &Context<'_>, changed: &[Changed]) {
    let mut left = changed.iter().filter(|it| !it.removed.is_empty()).peekable();
    if left.peek().is_none() {
        return;
    }
    context.warn(
        Error::new("earlier copies of the state, in git history or a bucket's versions, stay open to whoever was removed")
            .help("rotate the secrets that they hold"),
    );
    if left.any(|it| it.holders.iter().any(|name| name == PASSPHRASE)) {
        context.warn(
            Error::new("the passphrase is still a holder")
                .help("if they knew it, run `state rekey` or `keys remove passphrase`"),
        );
    }
}
