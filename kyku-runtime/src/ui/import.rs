//! What `import` took into state.

use super::plan::strays;
use super::text::{BOLD, GREEN, Text, YELLOW, count, value};
use crate::ops::terraform::Taken;
use crate::report::Imported;

pub fn render(text: &mut Text, result: &Imported, sandbox: bool) {
    let simulated = if sandbox { ", simulated" } else { "" };
    for part in &result.imported {
        text.styled(GREEN, "imported ")
            .styled(BOLD, &part.address)
            .line(format_args!(" ({} {}{simulated})", part.kind, part.provider_id));
        for field in &part.differences {
            text.line(format_args!(
                "    {} is {}, and the next apply makes it {}",
                field.name,
                value(&field.old),
                value(&field.new)
            ));
        }
        if !part.unchecked.is_empty() {
            text.line(format_args!(
                "    not checked, and taken as declared: {}",
                part.unchecked.join(", ")
            ));
        }
    }
    if !result.missing.is_empty() {
        text.line(format_args!(
            "Not found, so the next apply creates: {}.",
            result.missing.join(", ")
        ));
        text.line("    If one of these exists, name it: `import ID PROVIDER_ID`.");
    }
    if !result.lost_secrets.is_empty() {
        text.styled(
            YELLOW,
            format_args!(
                "These generated secrets could not be recovered: {}.",
                result.lost_secrets.join(", ")
            ),
        )
        .end();
        text.line("    State has new values, which the objects do not. Raise each one's version and apply.");
    }
    strays(text, &result.strays);
    text.line(format_args!(
        "Imported {}. Run `plan` to see what is left to do.",
        count(result.imported.len(), "object")
    ));
}

/// What `import --terraform` took.
pub fn taken(text: &mut Text, taken: &Taken) {
    text.styled(GREEN, "Took ").line(format_args!(
        "{} and {} into state. No cloud was asked or changed.",
        count(taken.imported.len(), "object"),
        count(taken.secrets.len(), "secret")
    ));
    if !taken.present.is_empty() {
        text.line(format_args!("State had {} already.", count(taken.present.len(), "object")));
    }
    if taken.undeclared.is_empty() {
        return;
    }
    text.end().styled(YELLOW, "Not taken").line(", as the stack declares nothing with their ids:");
    let rows =
        taken.undeclared.iter().map(|it| vec![it.address.clone(), format!("id: {:?}", it.id)]);
    text.table("  ", &rows.collect::<Vec<_>>());
    if taken.declarations.is_empty() {
        return;
    }
    text.end().line("To take them, add these to the stack, and run the command again:").end();
    for line in taken.declarations.iter().flat_map(|declaration| declaration.lines()) {
        text.line(line);
    }
}
