//! `apply`, `destroy` and `refresh`.

use std::path::PathBuf;

use clap::Args;
use kyku::{Error, Result};
use serde_json::json;

use crate::cli::args::{Cli, Command, Selection};
use crate::context::Context;
use crate::errors::Outcome;
use crate::ops::{self, saved::Saved};
use crate::plan::Options;
use crate::report::Report;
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
    saved: Option<Saved>,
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
    let saved = Saved::read(path)?;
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
    *slot = Some(saved);
    Ok(())
}

pub async fn run(flags: Flags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let options = flags.saved.as_ref().map_or_else(
        || flags.selection.options(false, flags.replace),
        |saved| saved.options.clone(),
    );
    carry_out(&options, flags.saved.as_ref(), flags.auto_approve, context, shell).await
}

pub async fn destroy(flags: DestroyFlags, context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    carry_out(&flags.selection.options(true, Vec::new()), None, flags.auto_approve, context, shell)
        .await
}

async fn carry_out(
    options: &Options,
    saved: Option<&Saved>,
    is_approved: bool,
    context: &Context<'_>,
    shell: &Shell,
) -> Outcome<()> {
    let approve = async |report: &Report| {
        report.warnings.iter().for_each(|warning| shell.warn(warning));
        let asks = saved.is_none() && !is_approved && !report.is_empty();
        let mut text = Text::default();
        ui::plan::render(&mut text, report);
        match (shell.json, asks) {
            (false, _) => shell.out(&text)?,
            (true, true) => shell.err(&text),
            (true, false) => {}
        }
        saved.map_or(Ok(()), |saved| saved.check(report))?;
        if asks {
            let verb = if options.destroy { "Destroy this in" } else { "Apply this to" };
            shell.confirm(&format!("{verb} the environment \"{}\"?", report.environment)).await?;
        }
        Ok(())
    };
    let report = ops::apply::apply(context, options, approve).await?;
    Ok(shell.result(&report, |text| ui::plan::applied(text, &report))?)
}

pub async fn refresh(context: &Context<'_>, shell: &Shell) -> Outcome<()> {
    let (gone, report) = ops::apply::refresh(context).await?;
    report.warnings.iter().for_each(|warning| shell.warn(warning));
    let document = json!({ "environment": report.environment, "sandbox": report.sandbox, "gone": gone, "strays": report.strays, "warnings": report.warnings });
    Ok(shell.result(&document, |text| {
        gone.iter().for_each(|address| {
            _ = text.line(format_args!("{address} is gone, and was taken out of state."))
        });
        ui::plan::strays(text, &report.strays);
        text.line(if report.sandbox {
            "State is up to date (simulated)."
        } else {
            "State is up to date."
        });
    })?)
}
