//! A plan, for a terminal.

use anstyle::Style;
use kyku::Json;

use super::text::{BOLD, CYAN, DIM, GREEN, RED, Text, YELLOW, count, value};
use crate::plan::Action;
use crate::report::{Change, FieldChange, PartChange, Report, StrayObject, Summary};

/// A changed value that is longer than this is shown as the pieces that differ.
const ONE_LINE: usize = 80;

pub fn symbol(action: Action) -> (&'static str, Style) {
    match action {
        Action::Create => ("+", GREEN),
        Action::Update => ("~", YELLOW),
        Action::Replace => ("-/+", RED),
        Action::Delete => ("-", RED),
        Action::Forget => (".", CYAN),
        _ => ("=", CYAN),
    }
}

pub fn render(text: &mut Text, report: &Report) {
    for line in preamble(report) {
        text.styled(DIM, line).end().end();
    }
    for change in &report.changes {
        resource(text, change);
        text.end();
    }
    if !report.output_changes.is_empty() {
        text.styled(BOLD, "Outputs").end();
        for output in &report.output_changes {
            let (symbol, style) = symbol(output.action);
            text.styled(style, format_args!("{symbol:>3} ")).line(transition(
                &output.name,
                &output.old,
                &output.new,
            ));
        }
        text.end();
    }
    if !report.uncompared_secrets.is_empty() {
        text.styled(BOLD, "Secrets that were not compared")
            .line(", for want of the passphrase or of their variables:");
        for secret in &report.uncompared_secrets {
            let remark =
                if secret.could_replace { "  (a change could force a replace)" } else { "" };
            text.add(format_args!("    {}: {}", secret.address, secret.path))
                .styled(YELLOW, remark)
                .end();
        }
        text.end();
    }
    strays(text, &report.strays);
    let mut last_lines = vec![(BOLD, summary(report))];
    last_lines.extend(losses(report).map(|losses| (RED.bold(), losses)));
    // Whoever reads only the last line must learn that the plan may be incomplete.
    if !report.uncompared_secrets.is_empty() {
        last_lines.reverse();
    }
    for (style, line) in last_lines {
        text.styled(style, line).end();
    }
}

/// The same with no colours, for a program to print.
pub fn unstyled(report: &Report) -> String {
    let mut text = Text::default();
    render(&mut text, report);
    anstream::adapter::strip_str(text.as_str()).to_string()
}

/// What a reader must know before the changes.
pub fn preamble(report: &Report) -> impl Iterator<Item = String> {
    let others = match report.other_environments.as_slice() {
        [] => String::new(),
        names => format!(" Those that exist: {}.", names.join(", ")),
    };
    let sandbox = report
        .sandbox
        .then(|| "Sandbox: all of this is simulated, and no cloud is called.".to_owned());
    sandbox.into_iter().chain(
        report
            .is_new
            .then(|| format!("The environment \"{}\" is new.{others}", report.environment)),
    )
}

pub fn summary(report: &Report) -> String {
    let Summary { create, update, replace, delete } = report.summary;
    let simulated = if report.sandbox { " (simulated)" } else { "" };
    let but = uncompared(report);
    if report.is_empty() {
        return format!("No changes{simulated}{but}.");
    }
    let of = |action| report.changes.iter().filter(|change| change.action == action).count();
    let rare =
        [(of(Action::Forget), "to forget"), (of(Action::Record), "to change in state alone")];
    let rare: String = rare
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!(", {number} {what}"))
        .collect();
    format!(
        "Plan{simulated}: {create} to create, {update} to update, {replace} to replace, {delete} to delete{rare}{but}."
    )
}

fn uncompared(report: &Report) -> String {
    let secrets = &report.uncompared_secrets;
    if secrets.is_empty() {
        return String::new();
    }
    let verb = if secrets.len() == 1 { "was" } else { "were" };
    let could_replace = secrets.iter().any(|secret| secret.could_replace);
    let risk = if could_replace { ", where a change could force a replace" } else { "" };
    format!(", but {} {verb} not compared{risk}", count(secrets.len(), "secret"))
}

pub fn losses(report: &Report) -> Option<String> {
    let losing: Vec<_> = report
        .changes
        .iter()
        .filter(|change| change.loses_data)
        .map(|change| format!("{} ({})", change.id, change.type_name))
        .collect();
    (!losing.is_empty()).then(|| format!("This deletes the data in: {}.", losing.join(", ")))
}

pub fn strays(text: &mut Text, strays: &[StrayObject]) {
    if !strays.is_empty() {
        text.styled(BOLD, count(strays.len(), "stray"))
            .line(", with this stack's tag but not in state. Kyku never changes one:");
        for stray in strays {
            text.line(format_args!(
                "    {} {} on {}, tagged {}",
                stray.kind, stray.provider_id, stray.provider, stray.tag
            ));
        }
        text.line("    Run `git pull` if someone else applied. `import --strays` takes in those that are declared.").end();
    }
}

fn resource(text: &mut Text, change: &Change) {
    let (symbol, style) = symbol(change.action);
    let symbol = if change.action == Action::Replace
        && change.parts.iter().any(|part| part.create_before_destroy)
    {
        "+/-"
    } else {
        symbol
    };
    text.styled(style, format_args!("{symbol:>3} "))
        .styled(BOLD, &change.id)
        .add(format_args!(" ({} on {})", change.type_name, change.provider));
    if let Some(earlier) = &change.moved_from {
        text.styled(CYAN, format_args!(", moved from {earlier}"));
    }
    text.end();
    for (action, line, remark) in details(change) {
        text.add("    ").add(line);
        text.styled(if action == Some(Action::Replace) { RED } else { YELLOW }, remark).end();
    }
}

/// The lines under a resource: what each stands for, its text, and a remark on it.
pub fn details(change: &Change) -> Vec<(Option<Action>, String, String)> {
    let mut lines = Vec::new();
    let has_news = |part: &&PartChange| {
        part.action != Action::Record || !part.fields.is_empty() || part.moved_from.is_some()
    };
    for part in change.parts.iter().filter(has_news) {
        let name = part.address.split_once('#').map(|(_, name)| name);
        let indent = if name.is_some() { "    " } else { "" };
        lines.extend(name.map(|name| {
            (
                Some(part.action),
                format!("{} {name} ({})", symbol(part.action).0, part.kind),
                String::new(),
            )
        }));
        let notes = [
            part.moved_from
                .as_ref()
                .map(|earlier| format!("the same object, moved from {earlier}")),
            part.note.clone(),
            part.unchecked.as_ref().map(|why| format!("unchecked: {why}")),
        ];
        for note in notes.into_iter().flatten() {
            lines.push((None, indent.to_owned(), format!("# {note}")));
        }
        lines.extend(field_lines(&part.fields, part.action, indent));
        for content in &part.contents {
            let title = format!("{indent}{} {}", symbol(content.action).0, content.name);
            lines.push((Some(content.action), title, String::new()));
            lines.extend(field_lines(&content.fields, content.action, &format!("{indent}    ")));
        }
    }
    lines
}

fn field_lines(
    fields: &[FieldChange],
    action: Action,
    indent: &str,
) -> Vec<(Option<Action>, String, String)> {
    let mut lines = Vec::new();
    for field in fields {
        let action = if field.forces_replace { Action::Replace } else { action };
        let mut pieces =
            changed_pieces(fields, field).into_iter().map(|piece| format!("{indent}{piece}"));
        lines.extend(pieces.next().map(|first| (Some(action), first, remark(field))));
        lines.extend(pieces.map(|piece| (Some(action), piece, String::new())));
    }
    lines
}

pub fn remark(field: &FieldChange) -> String {
    let flags = [
        (field.forces_replace, "forces a replace"),
        (field.drift, "drift: changed outside Kyku"),
        (field.permanent, "permanent"),
    ];
    let remarks: Vec<_> = flags
        .into_iter()
        .filter_map(|(is_set, text)| is_set.then_some(text))
        .chain(field.note.as_deref())
        .collect();
    if remarks.is_empty() { String::new() } else { format!("  # {}", remarks.join("; ")) }
}

fn transition(name: &str, old: &Json, new: &Json) -> String {
    match (old, new) {
        (Json::Null, new) => format!("{name} = {}", value(new)),
        (old, Json::Null) => format!("{name}: {} -> (removed)", value(old)),
        (old, new) => format!("{name}: {} -> {}", value(old), value(new)),
    }
}

/// The portable field's name, with the cloud's key where the value may be in the cloud's own shape or unit.
fn label(all: &[FieldChange], FieldChange { name, path, old, new, .. }: &FieldChange) -> String {
    // Several keys can carry one portable field, and their own names then tell them apart.
    if all.iter().filter(|other| other.name == *name).count() > 1 {
        return path.clone();
    }
    let is_native =
        [old, new].iter().any(|side| side.is_number() || side.is_object() || side[0].is_object());
    if is_native && !path.ends_with(name.as_str()) {
        format!("{name} ({path})")
    } else {
        name.clone()
    }
}

fn changed_pieces(all: &[FieldChange], field: &FieldChange) -> Vec<String> {
    let name = label(all, field);
    if !field.lines.is_empty() {
        let each = field.lines.iter();
        let lines =
            each.map(|it| format!("  {} {}", symbol(it.action).0, value(&it.text.as_str().into())));
        return [format!("{name}:")].into_iter().chain(lines).collect();
    }
    let whole = transition(&name, &field.old, &field.new);
    let mut pieces = Vec::new();
    if whole.len() > ONE_LINE && !field.old.is_null() && !field.new.is_null() {
        differing(String::new(), &structured(&field.old), &structured(&field.new), &mut pieces);
    }
    if pieces.is_empty() {
        vec![whole]
    } else {
        [format!("{name}:")].into_iter().chain(pieces).collect()
    }
}

/// Text that is JSON as that JSON, and text of several lines as a list of them.
fn structured(json: &Json) -> Json {
    match json.as_str().map(|text| (text, serde_json::from_str::<Json>(text))) {
        Some((_, Ok(parsed))) if parsed.is_object() || parsed.is_array() => parsed,
        Some((text, _)) if text.contains('\n') => text.lines().collect(),
        _ => json.clone(),
    }
}

/// Adds a line for each piece that only one side has.
fn differing(place: String, old: &Json, new: &Json, lines: &mut Vec<String>) {
    let label = if place.is_empty() { String::new() } else { format!("{place}: ") };
    match (old, new) {
        _ if old == new => {}
        (Json::Object(before), Json::Object(after)) => {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                let place = if place.is_empty() { key.clone() } else { format!("{place}.{key}") };
                differing(
                    place,
                    before.get(key).unwrap_or(&Json::Null),
                    after.get(key).unwrap_or(&Json::Null),
                    lines,
                );
            }
        }
        (Json::Array(before), Json::Array(after)) => {
            let gone: Vec<_> = before.iter().filter(|item| !after.contains(item)).collect();
            let added: Vec<_> = after.iter().filter(|item| !before.contains(item)).collect();
            match (gone.as_slice(), added.as_slice()) {
                ([gone], [added])
                    if gone.is_object() && added.is_object() && value(gone).len() > ONE_LINE =>
                {
                    differing(place, gone, added, lines)
                }
                _ => {
                    lines.extend(gone.iter().map(|item| format!("  - {label}{}", value(item))));
                    lines.extend(added.iter().map(|item| format!("  + {label}{}", value(item))));
                }
            }
        }
        _ => lines.extend(
            [("-", old), ("+", new)]
                .into_iter()
                .filter(|(_, side)| !side.is_null())
                .map(|(sign, side)| format!("  {sign} {label}{}", value(side))),
        ),
    }
}
