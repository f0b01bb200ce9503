//! `apply`, `destroy` and `refresh`.

use std::path::PathBuf;

use clap::Args;
use kyku::{Error, Result};
use serde_json::json;

use super::Exit;
use crate::cli::args::{Cli, Command, Selection};
use crate::context::Context;
use crate::errors::Outcome;
use crate::ops;
use crate::ops::apply::Applied;
use crate::plan::Options;
use crate::report::Report;
use crate::saved::SavedPlan;
use crate::ui::{self, Shell, Text};

#[derive(Args)]
pub struct Flags {
    /// A plan from `plan --out`. It is applied without asking, unless a new plan would differ
    #[arg(conflicts_with_all = ["target", "exclude", "replace"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Replace this resource, though nothing else asks for that (repeatable)
    #[arg(long, value_name = "ID")]
    replace: Vec<String>,
    /// Do not ask
    #[arg(long)]
    auto_approve: bool,
    #[arg(skip)]
    saved: Option<Box<SavedPlan>>,
}

#[derive(Args)]
pub struct DestroyFlags {
    #[command(flatten)]
    selection: Selection,
    /// Do not ask
    #[arg(long)]
    auto_approve: bool,
}

/// Reads the plan file of `apply FILE`, which says what environment the stack is declared in.
pub fn read_saved(cli: &mut Cli) -> Result<()> {
    let Command::Apply(Flags { file: Some(path), saved: slot, .. }) = &mut cli.command else {
        return Ok(());
    };
    let saved = SavedPlan::read(path)?;
    if cli.shared.env.as_ref().is_some_and(|env| *env != saved.environment)
        || (cli.shared.sandbox && !saved.sandbox)
    {
        let place = if saved.sandbox { "in" } else { "outside" };
        return Err(Error::new(format!(
            "{} is a plan for the environment `{}`, {place} the sandbox",
            path.display(),
            saved.environment
        ))
        .help("leave out `--env` and `--sandbox`, or plan again with them"));
    }
    (cli.shared.env, cli.shared.sandbox) = (Some(saved.environment.clone()), saved.sandbox);
    *slot = Some(Box::new(saved));
    Ok(())
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<Exit> {
    let options = flags.saved.as_ref().map_or_else(
        || flags.selection.options(false, flags.replace),
        |saved| saved.options.clone(),
    );
    carry_out(&options, flags.saved.map(|saved| *saved), flags.auto_approve, context, shell).await
}

pub async fn destroy(flags: DestroyFlags, context: &Context<'_>, shell: &Shell) -> Outcome<Exit> {
    carry_out(&flags.selection.options(true, Vec::new()), None, flags.auto_approve, context, shell)
        .await
}

async fn carry_out(
    options: &Options,
    saved: Option<SavedPlan>,
    is_approved: bool,
    context: &Context<'_>,
    shell: &Shell,
) -> Outcome<Exit> {
    let is_approved = is_approved || saved.is_some();
    let approve = async |report: &Report| {
        shell.warn_all(&report.warnings);
        let asks = !is_approved && !report.is_empty();
        let mut text = Text::default();
        ui::plan::render(&mut text, report);
        match (shell.json, asks) {
            (false, _) => shell.out(&text)?,
            (true, true) => shell.err(&text),
            (true, false) => {}
        }
        if asks {
            let verb = if options.destroy { "Destroy this in" } else { "Apply this to" };
            shell.confirm(&format!("{verb} the environment \"{}\"?", report.environment)).await?;
        }
        Ok(())
    };
    match ops::apply::apply(context, options, saved, approve).await? {
        Applied::Done(report) => {
            shell.result(&report, |text| ui::applied::done(text, &report))?;
            Ok(Exit::Success)
        }
        Applied::Failed(errors, tally) => {
            shell.errors(&errors.0, Some(&tally));
            Ok(Exit::Failure)
        }
    }
}

pub async fn refresh(context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let (gone, report) = ops::refresh::refresh(context).await?;
    shell.warn_all(&report.warnings);
    let document = json!({ "environment": report.environment, "sandbox": report.sandbox, "gone": gone, "strays": report.strays, "warnings": report.warnings });
    Ok(shell.result(&document, |text| {
        for address in &gone {
            text.line(format_args!("{address} is gone, and was taken out of state."));
        }
        ui::plan::strays(text, &report.strays);
        text.line(if report.sandbox {
            "State is up to date (simulated)."
        } else {
            "State is up to date."
        });
    })?)
}
