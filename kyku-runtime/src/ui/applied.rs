//! How an apply ended.

use super::text::{BOLD, DIM, GREEN, RED, Text, YELLOW, value};
use crate::report::{Report, Summary, Tally, TallyEntry};

/// The most steps that one line names. The JSON has all of them.
const NAMED: usize = 20;

/// What was done, and the outputs.
pub fn done(text: &mut Text, report: &Report) {
    let Summary { create, update, replace, delete } = report.summary;
    let simulated = if report.sandbox { " (simulated)" } else { "" };
    if !report.is_empty() {
        let line = format!(
            "Done{simulated}: {create} created, {update} updated, {replace} replaced, {delete} deleted."
        );
        text.end().styled(GREEN.bold(), line).end();
    }
    for (position, (name, json)) in report.outputs.iter().flatten().enumerate() {
        if position == 0 {
            text.end().styled(BOLD, "Outputs").end();
        }
        text.add(format_args!("    {name} = {}", value(json))).styled(DIM, simulated).end();
    }
}

/// What a failed apply did, and what it did not.
pub fn tally(text: &mut Text, tally: &Tally) {
    let lines = [
        (GREEN, "Done", &tally.done),
        (RED, "Failed", &tally.failed),
        (YELLOW, "Skipped", &tally.skipped),
    ];
    if lines.iter().all(|(_, _, entries)| entries.is_empty()) {
        return;
    }
    for (style, label, entries) in lines {
        text.styled(style.bold(), format_args!("{label}: "))
            .line(format_args!("{}.", listed(entries)));
    }
}

fn listed(entries: &[TallyEntry]) -> String {
    let name =
        |it: &TallyEntry| format!("{} {}", format!("{:?}", it.action).to_lowercase(), it.address);
    let named = entries.iter().take(NAMED).map(name).collect::<Vec<_>>().join(", ");
    match entries.len() {
        0 => "nothing".to_owned(),
        1..=NAMED => named,
        all => format!("{named} and {} more", all - NAMED),
    }
}
