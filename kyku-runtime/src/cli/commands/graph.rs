//! `graph`.

use clap::{Args, ValueEnum};

use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::plan::preview;
use crate::plan::Options;
use crate::ui::Shell;
use crate::ui::graph::Graph;

#[derive(Args)]
pub struct Flags {
    /// The graph's language
    #[arg(long, value_enum, default_value = "mermaid", ignore_case = true)]
    format: Format,
    /// Mark no changes, and so read no state and no cloud
    #[arg(long)]
    no_plan: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    context.program.check(true)?;
    let report = if flags.no_plan {
        None
    } else {
        Some(preview(context, &Options::default()).await?.report(context).await?)
    };
    let graph = Graph::new(context.program, report.as_ref());
    Ok(match flags.format {
        _ if shell.json => shell.document(&graph),
        Format::Mermaid => shell.raw(graph.mermaid().as_bytes()),
        Format::Dot => shell.raw(graph.dot().as_bytes()),
    }?)
}
