//! Styled text in which nothing that came from a cloud or a config can act on the terminal.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use kyku::Json;

use crate::crypto::mask::ENCRYPTED;
use crate::report::{Problem, REDACTED, UNKNOWN};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

#[derive(Default)]
pub struct Text(String);

/// Whether a character could move the cursor, start a line, or reorder what is shown.
pub fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with such characters spelt out.
pub fn plain(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            line.extend(character.escape_default())
        } else {
            line.push(character)
        }
    }
    line
}

/// A value on one line: JSON, with the stand-ins for hidden and unknown values unquoted.
pub fn value(json: &Json) -> String {
    match json {
        Json::String(text) if [ENCRYPTED, REDACTED, UNKNOWN].contains(&text.as_str()) => {
            text.clone()
        }
        Json::Array(items) => {
            format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", "))
        }
        Json::Object(entries) if !entries.is_empty() => {
            format!(
                "{{ {} }}",
                entries
                    .iter()
                    .map(|(key, inner)| format!("{key}: {}", value(inner)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        other => other.to_string(),
    }
}

impl Text {
    pub fn add(&mut self, text: impl fmt::Display) -> &mut Self {
        self.styled(Style::new(), text)
    }

    pub fn styled(&mut self, style: Style, text: impl fmt::Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", plain(&text.to_string()));
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn line(&mut self, text: impl fmt::Display) -> &mut Self {
        self.add(text).end()
    }

    /// Text of several lines, each after the first indented so that none can pass for Kyku's own.
    pub fn wrapped(&mut self, text: &str) -> &mut Self {
        for (number, line) in text.lines().enumerate() {
            self.add(if number == 0 || line.is_empty() { "" } else { "    " }).line(line);
        }
        self
    }

    /// Rows in aligned columns.
    pub fn table(&mut self, indent: &str, rows: &[Vec<String>]) -> &mut Self {
        let width = |column: usize| {
            rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in rows {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            self.add(indent).line(cells.trim_end());
        }
        self
    }

    pub fn problem(&mut self, label: &str, style: Style, problem: &Problem) -> &mut Self {
        self.styled(style.bold(), label).add(": ");
        if let Some(resource) = &problem.resource {
            self.styled(BOLD, resource).add(": ");
        }
        self.wrapped(&problem.message);
        if let Some(location) = &problem.location {
            self.styled(CYAN, "  --> ").line(location);
        }
        if let Some(help) = &problem.help {
            self.styled(CYAN, "  help: ").wrapped(help);
        }
        self
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// `1 resource`, `2 resources`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
