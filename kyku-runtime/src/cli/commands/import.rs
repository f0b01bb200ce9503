//! `import`.

use std::io::Read;
use std::path::Path;

use clap::Args;
use kyku::tfstate::{File, MAX_BYTES};
use kyku::{Error, Result};

use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::{import, terraform};
use crate::state::store::read_bounded;
use crate::ui::{self, Shell};

#[derive(Args)]
pub struct Flags {
    /// The declared resource, or one of its parts as ID#PART
    #[arg(required_unless_present_any = ["strays", "terraform"], requires = "provider_id")]
    id: Option<String>,
    /// The cloud's id of the object
    provider_id: Option<String>,
    /// Import every declared object that has this stack's tag and is not in state
    #[arg(long, conflicts_with = "id")]
    strays: bool,
    /// Take the object though it has another stack's tag, and tag it as this one's
    #[arg(long, requires = "id")]
    force: bool,
    /// Import the declared objects of a Terraform state (`-` is stdin), or those at these addresses
    #[arg(long, num_args = 1.., value_names = ["FILE", "ADDRESS"], conflicts_with_all = ["id", "strays"])]
    terraform: Vec<String>,
}

impl Flags {
    pub fn reads_stdin(&self) -> bool {
        self.terraform.first().is_some_and(|file| file == "-")
    }
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    if let [file, addresses @ ..] = &flags.terraform[..] {
        let state = read(Path::new(file), flags.reads_stdin())
            .map_err(|error| error.context(format!("cannot use {file}")))?;
        let taken = terraform::import(context, state, addresses).await?;
        return Ok(shell.result(&taken, |text| ui::import::taken(text, &taken))?);
    }
    let result = match flags.id.zip(flags.provider_id) {
        Some((id, provider_id)) => {
            import::one(context, &id, provider_id.trim(), flags.force).await?
        }
        None => import::strays(context).await?,
    };
    Ok(shell.result(&result, |text| ui::import::render(text, &result, context.settings.sandbox))?)
}

fn read(path: &Path, is_stdin: bool) -> Result<File> {
    let mut bytes = Vec::new();
    if is_stdin {
        std::io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    } else {
        bytes = read_bounded(path)?
            .ok_or_else(|| Error::new("there is no such file").help("check the path"))?;
    }
    File::parse(&bytes)
}
