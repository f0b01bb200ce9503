//! What `import` took into state.

use super::plan::strays;
use super::text::{BOLD, GREEN, Text, YELLOW, count, value};
use crate::report::Imported;

pub fn render(text: &mut Text, result: &Imported, sandbox: bool) {
    let simulated = if sandbox { ", simulated" } else { "" };
    for part in &result.imported {
        text.styled(GREEN, "imported ")
            .styled(BOLD, &part.address)
            .line(format_args!(" ({} {}{simulated})", part.kind, part.provider_id));
        for field in &part.differences {
            text.line(format_args!(
                "    {} is {}, and declared as {}",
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
