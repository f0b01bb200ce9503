//! `schema`, for a terminal.

use super::text::{BOLD, Text};
use crate::ops::schema::{Field, Generated, Matrix, Native, Schema};

/// Longer lists of choices are left to `--json`.
const CHOICES_SHOWN: usize = 8;

pub fn matrix(text: &mut Text, matrix: &Matrix) {
    let has_table = !matrix.providers.is_empty() || matrix.generated.is_empty();
    if has_table {
        text.table("", &rows(matrix)).end();
    }
    for (provider, types) in &matrix.generated {
        text.styled(BOLD, provider).end();
        for name in types {
            text.add("    ").line(name);
        }
        text.end();
    }
    if !matrix.modules.is_empty() {
        text.line(format_args!("Modules: {}", matrix.modules.join(", "))).end();
    }
    if has_table {
        text.line("\"typed\" means that rustc checks its custom_config. `schema TYPE` tells more, and why one is not offered.");
    } else {
        text.line("`schema TYPE` tells more, and `kyku provider search` finds the types that are not generated.");
    }
}

fn rows(matrix: &Matrix) -> Vec<Vec<String>> {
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
    rows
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
    if let Some(generated) = &schema.terraform {
        return terraform(text, schema, generated);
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

fn terraform(text: &mut Text, schema: &Schema, generated: &Generated) {
    if !schema.doc.is_empty() {
        text.add("    ").line(summary(schema.doc));
    }
    match generated.name.strip_prefix("data.") {
        Some(name) => text.line(format_args!("    Terraform's data source `{name}`.")),
        None => text.line(format_args!(
            "    Terraform's resource `{}`. The provider decides which changes replace it.",
            generated.name
        )),
    };
    let row = |field: &Field, need: &str| {
        vec![field.name.to_owned(), field.type_name.to_owned(), need.to_owned(), summary(field.doc)]
    };
    let arguments = |fields: &[Field]| -> Vec<_> {
        fields.iter().map(|it| row(it, if it.required { "required" } else { "optional" })).collect()
    };
    let outputs =
        |fields: &[Field]| -> Vec<_> { fields.iter().map(|it| row(it, "output")).collect() };
    let mut sections = vec![
        (
            "Arguments, each also an output unless it is write-only".to_owned(),
            arguments(&schema.fields),
        ),
        ("Outputs".to_owned(), outputs(&schema.outputs)),
    ];
    sections.retain(|(_, rows)| !rows.is_empty());
    for block in &generated.blocks {
        let rows = [arguments(&block.fields), outputs(&block.outputs)].concat();
        sections.push((format!("Block {}", block.name), rows));
    }
    for (title, rows) in sections {
        text.end().styled(BOLD, title).end().table("    ", &rows);
    }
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
