//! `secret`.

use std::io::{IsTerminal, Read};

use clap::{Args, Subcommand};
use kyku::{Error, Result};
use serde::Serialize;
use serde_json::json;
use zeroize::Zeroizing;

use crate::context::Context;
use crate::crypto::prompt;
use crate::errors::Outcome;
use crate::ops::stored;
use crate::state::Stored;
use crate::ui::Shell;

const MAX_BYTES: u64 = 1024 * 1024;

#[derive(Subcommand)]
pub enum Command {
    /// Store a value from a prompt or stdin, for `Secret::stored`. No cloud changes until `apply`
    Set(SetFlags),
    /// Decrypt a value and print it
    Get {
        /// The secret's name
        name: String,
    },
    /// List the secrets that are stored or asked for, with no values
    List,
    /// Remove a secret from the state
    Rm {
        /// Its name
        name: String,
        /// Though the stack uses it
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct SetFlags {
    /// The secret's name
    name: String,
    /// Keep stdin byte for byte: its byte-order mark, its CRLFs and the end of a single line
    #[arg(long)]
    exact: bool,
    /// A value that was given by mistake. The parser would print it.
    #[arg(hide = true, allow_hyphen_values = true)]
    misplaced: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    name: &'a str,
    updated_at: Option<&'a str>,
    used_by: &'a [String],
}

pub async fn run(command: Command, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    Ok(match command {
        Command::Set(flags) => return set(flags, context, shell).await,
        Command::Get { name } => {
            let value = stored::get(context, &name).await?;
            if shell.json {
                shell.document(&json!({ "name": name, "value": value }))
            } else {
                shell.bare(&value)
            }
        }
        Command::List => list(&stored::list(context).await?, context, shell),
        Command::Rm { name, force } => {
            stored::remove(context, &name, force).await?;
            shell.result(&json!({ "removed": name }), |text| {
                text.line(format_args!(
                    "Removed {name}. Earlier copies of the state still hold it."
                ));
            })
        }
    }?)
}

async fn set(flags: SetFlags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let SetFlags { name, exact, misplaced } = flags;
    if !misplaced.is_empty() || name.contains('=') {
        return Err(Error::new("`secret set` takes a name, and never a value: the shell's history and other users would see that")
            .help("type it at the prompt, or pipe it in: `secret set NAME < FILE`. If you meant a flag, check its spelling")
            .into());
    }
    Stored::check_name(&name)?;
    let value = if std::io::stdin().is_terminal() { typed(&name)? } else { piped(exact)? };
    let is_changed = stored::set(context, &name, &value).await?;
    let (users, environment) = (stored::users(context.program, &name), &context.env);
    Ok(shell.result(&json!({ "name": name, "changed": is_changed, "usedBy": users }), |text| {
        if !is_changed {
            text.line(format_args!("{name} has that value already."));
            return;
        }
        text.line(format_args!("Stored {name} in the environment \"{environment}\"."));
        if users.is_empty() {
            text.line(format_args!("Nothing uses it yet: write `Secret::stored({name:?})`."));
        } else {
            text.line(format_args!("The next apply takes it to {}.", users.join(", ")));
        }
    })?)
}

/// It reads up to an empty line. If it took one line, the shell would get the rest of a pasted key.
fn typed(name: &str) -> Result<Zeroizing<String>> {
    let mut value = Zeroizing::new(String::new());
    let mut question = format!("Value of {name}, hidden. An empty line ends it: ");
    loop {
        let line = Zeroizing::new(prompt::hidden(&question)?);
        if line.is_empty() {
            return Ok(cleaned(&value));
        }
        value.push_str(&line);
        value.push('\n');
        question = "... ".to_owned();
    }
}

fn piped(is_exact: bool) -> Result<Zeroizing<String>> {
    let mut bytes = Zeroizing::new(Vec::new());
    std::io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new("the value is over the limit of 1 MiB")
            .help("keep a file that large elsewhere, and store the key to it"));
    }
    let text = std::str::from_utf8(&bytes).map_err(|_| {
        Error::new("the value is not UTF-8 text").help("save it as UTF-8, or encode it in base64")
    })?;
    Ok(if is_exact { Zeroizing::new(text.to_owned()) } else { cleaned(text) })
}

/// The value without what an editor or `echo` adds. One of many lines keeps a last line end,
/// which a private key needs.
fn cleaned(text: &str) -> Zeroizing<String> {
    let text = Zeroizing::new(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let mut value = Zeroizing::new(text.trim_matches('\n').to_owned());
    if value.contains('\n') && text.ends_with('\n') {
        value.push('\n');
    }
    value
}

fn list(secrets: &[stored::Listed], context: &Context<'_>, shell: &Shell) -> Result<()> {
    if secrets.is_empty() {
        shell.note(&format!("the environment \"{}\" has no stored secrets", context.env));
    }
    let listed: Vec<_> = secrets
        .iter()
        .map(|it| Listed {
            name: &it.name,
            updated_at: it.updated_at.as_deref(),
            used_by: &it.users,
        })
        .collect();
    let row = |it: &Listed<'_>| {
        let users = if it.used_by.is_empty() { "unused".to_owned() } else { it.used_by.join(", ") };
        vec![it.name.to_owned(), it.updated_at.unwrap_or("not set").to_owned(), users]
    };
    shell.result(&listed, |text| _ = text.table("", &listed.iter().map(row).collect::<Vec<_>>()))
}

#[cfg(test)]
mod tests {
    use super::cleaned;

    #[test]
    fn a_value_loses_only_what_saving_it_added() {
        for (given, expected) in [
            ("token\n", "token"),
            ("\u{feff}token\r\n\r\n", "token"),
            (" spaces count \n", " spaces count "),
            ("first\nsecond", "first\nsecond"),
            ("first\r\n\r\nsecond\r\n", "first\n\nsecond\n"),
            ("\nfirst\nsecond\n\n\n", "first\nsecond\n"),
            ("\r\n", ""),
        ] {
            assert_eq!(*cleaned(given), expected, "{given:?}");
        }
    }
}
