//! `plan`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::Exit;
use crate::cli::args::Selection;
use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::plan::preview;
use crate::ui::{self, Shell};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    selection: Selection,
    /// Replace this resource, though nothing else asks for that (repeatable)
    #[arg(long, value_name = "ID", conflicts_with = "destroy")]
    replace: Vec<String>,
    /// Show what destroy would do
    #[arg(long)]
    destroy: bool,
    /// Save the plan, for `apply FILE`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Exit with 0 for no changes, 1 for an error and 2 for changes
    #[arg(long)]
    detailed_exitcode: bool,
    /// How to print it
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    /// A pull-request comment
    Markdown,
    Json,
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<Exit> {
    let options = flags.selection.options(flags.destroy, flags.replace);
    let planned = preview(context, &options).await?;
    let report = planned.checked_report(context).await?;
    shell.warn_all(&report.warnings);
    if let Some(path) = &flags.out {
        planned.saved(context)?.write(path)?;
    }
    match flags.format {
        Format::Markdown if !shell.json => shell.raw(ui::markdown::render(&report).as_bytes())?,
        Format::Json => shell.document(&report)?,
        _ => shell.result(&report, |text| ui::plan::render(text, &report))?,
    }
    Ok(if flags.detailed_exitcode && !report.is_empty() { Exit::Changes } else { Exit::Success })
}
