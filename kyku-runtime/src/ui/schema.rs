//! `schema`, for a terminal.

use super::text::{BOLD, Text};
use crate::ops::schema::{Field, Matrix, Native, Schema};

/// Longer lists of choices are left to `--json`.
const CHOICES_SHOWN: usize = 8;

pub fn matrix(text: &mut Text, matrix: &Matrix) {
    let mut rows = vec![
        ["resource"].iter().chain(&matrix.providers).map(ToString::to_string).collect::<Vec<_>>(),
    ];
    for (name, cells) in &matrix.resources {
        let cell = |provider| {
            cells.get(provider).filter(|cell| **cell != "absent").map_or("-", |cell| cell)
        };
        rows.push(
            [*name]
                .into_iter()
                .chain(matrix.providers.iter().map(cell))
                .map(str::to_owned)
                .collect(),
        );
    }
    text.table("", &rows).end();
    if !matrix.modules.is_empty() {
        text.line(format_args!("Modules: {}", matrix.modules.join(", "))).end();
    }
    text.line("\"typed\" means that rustc checks its custom_config. `schema TYPE` tells more, and why one is not offered.");
}

pub fn resource(text: &mut Text, schema: &Schema) {
    text.styled(BOLD, schema.type_name).line(
        schema
            .provider
            .map_or_else(|| " (a module)".to_owned(), |provider| format!(" on {provider}")),
    );
    if !schema.offered {
        text.line(format_args!("    Not offered: {}.", schema.notes.join("; "))).end();
        return;
    }
    text.add("    ").line(summary(schema.doc));
    schema.notes.iter().for_each(|note| _ = text.line(format_args!("    Note: {note}.")));
    for (title, fields) in [("Fields", &schema.fields), ("Outputs", &schema.outputs)] {
        if !fields.is_empty() {
            text.end().styled(BOLD, title).end().table(
                "    ",
                &fields.iter().map(|it| field(it, title == "Fields")).collect::<Vec<_>>(),
            );
        }
    }
    schema.custom_config.iter().for_each(|keys| native(text, "custom_config", keys));
    schema
        .part_config
        .iter()
        .for_each(|(slot, keys)| native(text, &format!("part_config.{slot}"), keys));
    text.end();
}

/// A doc comment's first paragraph, on one line.
fn summary(doc: &str) -> String {
    doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn field(field: &Field, is_input: bool) -> Vec<String> {
    let need = match field.default {
        _ if !is_input => String::new(),
        Some(default) => format!("= {default}"),
        None => if field.required { "required" } else { "optional" }.to_owned(),
    };
    let replaces = if field.replaces { "replaces" } else { "" };
    vec![
        field.name.to_owned(),
        field.type_name.to_owned(),
        need,
        replaces.to_owned(),
        summary(field.doc),
    ]
}

fn native(text: &mut Text, title: &str, native: &Native) {
    text.end().styled(BOLD, title);
    match (native.typed, native.alias) {
        (true, Some(alias)) => {
            text.line(format_args!(": typed as {alias}, from {}", native.source))
        }
        (true, None) => text.line(format_args!(": typed, from {}", native.source)),
        (false, _) => text.line(format_args!(": untyped: {}", native.source)),
    };
    let keys = native.keys.iter().map(|key| {
        let choices = match key.choices.len() {
            0 => None,
            1..=CHOICES_SHOWN => Some(key.choices.join(" | ")),
            many => Some(format!("one of {many} values")),
        };
        let remarks: Vec<_> = choices
            .as_deref()
            .into_iter()
            .chain(key.deprecated.then_some("deprecated"))
            .chain(key.note)
            .collect();
        vec![key.path.clone(), key.type_name.clone(), key.lifecycle.to_owned(), remarks.join("; ")]
    });
    text.table("    ", &keys.collect::<Vec<_>>());
    if !native.owned.is_empty() {
        text.end().line("    Owned paths:").table(
            "    ",
            &native
                .owned
                .iter()
                .map(|(path, why)| vec![path.clone(), why.clone()])
                .collect::<Vec<_>>(),
        );
    }
}
