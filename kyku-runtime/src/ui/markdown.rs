//! A plan as a pull-request comment: what it destroys first, and the details folded.

use std::fmt::Write;

use super::plan::{details, losses, preamble, summary};
use super::text::{plain, value};
use crate::plan::Action;
use crate::report::{Change, Report};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;

pub fn render(report: &Report) -> String {
    let mut page =
        format!("### Kyku plan for {}\n\n**{}**\n", code(&report.environment), summary(report));
    preamble(report).for_each(|line| page += &format!("\n{}\n", prose(&line)));
    if let Some(losses) = losses(report) {
        page += &format!("\n> [!CAUTION]\n> {}\n", prose(&losses));
    }
    let groups = [
        (Action::Delete, "Delete"),
        (Action::Replace, "Replace"),
        (Action::Update, "Update"),
        (Action::Create, "Create"),
        (Action::Forget, "Forget"),
        (Action::Record, "Change in state alone"),
    ];
    let mut sections = Vec::new();
    for (action, title) in groups {
        let mut changes: Vec<_> =
            report.changes.iter().filter(|change| change.action == action).collect();
        changes.sort_by_key(|change| !change.loses_data);
        sections.push((title, changes.into_iter().map(resource).collect()));
    }
    let outputs = report.output_changes.iter().map(|it| {
        format!("- {}: {} → {}\n", code(&it.name), code(&value(&it.old)), code(&value(&it.new)))
    });
    let uncompared = report.uncompared_secrets.iter().map(|it| {
        format!(
            "- {} {}{}\n",
            code(&it.address),
            code(&it.path),
            if it.could_replace { ": a change could force a replace" } else { "" }
        )
    });
    let strays = report.strays.iter().map(|it| {
        format!("- {} {}, tagged {}\n", code(&it.kind), code(&it.provider_id), code(&it.tag))
    });
    let warnings = report.warnings.iter().map(|it| {
        format!(
            "- {}{}\n",
            it.resource.as_deref().map(|id| code(id) + ": ").unwrap_or_default(),
            prose(&it.message)
        )
    });
    sections.extend::<[(_, Vec<_>); 4]>([
        ("Outputs", outputs.collect()),
        ("Secrets that were not compared", uncompared.collect()),
        ("Strays", strays.collect()),
        ("Warnings", warnings.collect()),
    ]);
    for (title, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        let _ = write!(page, "\n#### {title} ({})\n\n", entries.len());
        let mut left_out = 0;
        for entry in entries {
            if page.len() + entry.len() <= MAX_BYTES { page += &entry } else { left_out += 1 }
        }
        if left_out > 0 {
            let _ =
                writeln!(page, "\n*{left_out} more do not fit in a comment. `plan` shows them.*");
        }
    }
    page
}

fn resource(change: &Change) -> String {
    let moved = change
        .moved_from
        .as_deref()
        .map(|id| format!(", moved from {}", code(id)))
        .unwrap_or_default();
    let title = format!(
        "{} ({} on {}){moved}",
        code(&change.id),
        prose(&change.type_name),
        prose(&change.provider)
    );
    let lines: String = details(change)
        .into_iter()
        .map(|(_, line, remark)| escaped(&(line + &remark), |_| false) + "\n")
        .collect();
    if lines.is_empty() {
        format!("<p>{title}</p>\n")
    } else {
        format!("<details><summary>{title}</summary><pre>\n{lines}</pre></details>\n")
    }
}

/// Inside `<code>` nothing is a mention, and entities keep all else from being markup.
fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text, |character| "\\`*_[]~|$!#".contains(character)))
}

fn prose(text: &str) -> String {
    // A zero-width space keeps `@name` and `#1` from becoming links, which entities do not.
    escaped(
        &text.replace('@', "@\u{200b}").replace('#', "#\u{200b}").replace("://", ":\u{200b}//"),
        |character| "\\`*_[]~|$!".contains(character),
    )
}

fn escaped(text: &str, is_markup: impl Fn(char) -> bool) -> String {
    let each = |character: char| {
        if "<>&".contains(character) || is_markup(character) {
            format!("&#{};", u32::from(character))
        } else {
            character.to_string()
        }
    };
    plain(text).chars().map(each).collect()
}
