//! `import`.

use clap::Args;

use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::import;
use crate::ui::{self, Shell};

#[derive(Args)]
pub struct Flags {
    /// The declared resource, or one of its parts as ID#PART
    #[arg(required_unless_present = "strays", requires = "provider_id")]
    id: Option<String>,
    /// The cloud's id of the object
    provider_id: Option<String>,
    /// Import every declared object that has this stack's tag and is not in state
    #[arg(long, conflicts_with = "id")]
    strays: bool,
    /// Take the object though it has another stack's tag, and tag it as this one's
    #[arg(long, requires = "id")]
    force: bool,
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let result = match flags.id.zip(flags.provider_id) {
        Some((id, provider_id)) => {
            import::one(context, &id, provider_id.trim(), flags.force).await?
        }
        None => import::strays(context).await?,
    };
    Ok(shell.result(&result, |text| ui::import::render(text, &result, context.settings.sandbox))?)
}
