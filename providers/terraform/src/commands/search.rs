//! `kyku provider search`.

use std::collections::BTreeSet;

use clap::Args;
use kyku::__private::closest;
use kyku::{Error, Result};

use super::project::Project;
use super::{Context, types};
use crate::lock::Constraint;
use crate::schema::Schema;

const SUMMARY_CHARACTERS: usize = 80;

#[derive(Args)]
pub struct Flags {
    /// The name of a provider that was added, or any address
    provider: String,
    /// What a type's name must hold, all of them. With none, every type is listed
    words: Vec<String>,
}

pub async fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (mut pinned, mut added) = (None, BTreeSet::new());
    if let Some(project) = Project::find()?
        && let Some(pin) = project.pinned(&flags.provider)?
    {
        added = project.types(&pin.address).ok().flatten().unwrap_or_default();
        pinned = Some(pin.clone());
    }
    let pin = match pinned {
        Some(pin) => pin,
        None => context.pin_newest(&flags.provider.parse()?, &Constraint::default()).await?,
    };
    let schema = context.schema(&pin).await?;

    let words = flags.words.join(" ").to_lowercase();
    let words: Vec<&str> = words.split_whitespace().collect();
    let holds_words = |text: &str| words.iter().all(|word| text.to_lowercase().contains(word));
    let mut found: Vec<_> = types::all(&schema).filter(|(name, _)| holds_words(name)).collect();
    if found.is_empty() {
        found.extend(types::all(&schema).filter(|(name, schema)| {
            holds_words(&format!("{name} {}", schema.block.prose.description))
        }));
    }
    if found.is_empty() {
        let names = types::names(&schema);
        let parts = || names.iter().flat_map(|name| name.split(['_', '.']));
        let mut unknown =
            words.iter().filter(|word| !names.iter().any(|name| name.contains(*word)));
        let help = match unknown.find_map(|word| closest(word, parts())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "try fewer words, or none to list every type".into(),
        };
        return Err(
            Error::new(format!("no type of {pin} matches {:?}", words.join(" "))).help(help)
        );
    }

    let width = found.iter().map(|(name, _)| name.len()).max().unwrap_or_default().min(100);
    for (name, schema) in found {
        let line = format!("{name:width$}  {}", summary(schema, added.contains(&name)));
        context.console.print(line.trim_end());
    }
    Ok(())
}

fn summary(schema: &Schema, is_added: bool) -> String {
    let prose = &schema.block.prose;
    let mut summary = String::new();
    if is_added {
        summary += "(added) ";
    }
    if prose.deprecation.is_some() {
        summary += "(deprecated) ";
    }
    let line = without_markup(prose.description.trim().lines().next().unwrap_or_default());
    let sentence = line.split_inclusive(". ").next().unwrap_or_default().trim_end();
    summary.extend(sentence.chars().take(SUMMARY_CHARACTERS));
    if sentence.chars().count() > SUMMARY_CHARACTERS {
        summary += "..";
    }
    summary
}

/// Descriptions are Markdown, and the URL of one link would fill the line.
fn without_markup(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("](")
        && let Some((_url, rest)) = after.split_once(')')
    {
        let (lead, label) = before.rsplit_once('[').unwrap_or((before, ""));
        plain.extend([lead, label]);
        text = rest;
    }
    (plain + text).replace("**", "")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_is_shown_by_its_label() {
        let text = "A **new** key in [PEM (RFC 1421)](https://example.com/a) format.";
        assert_eq!(super::without_markup(text), "A new key in PEM (RFC 1421) format.");
    }
}
