//! The holes in the text of a template.

/// What stands for two opening braces.
const ESCAPE: &str = "\"{{\"";

#[derive(Debug, PartialEq)]
pub(super) struct Parsed {
    /// Each hole, after the text before it.
    pub parts: Vec<(String, Hole)>,
    pub end: String,
}

#[derive(Debug, PartialEq)]
pub(super) struct Hole {
    /// An argument's name, and then any of its fields.
    pub path: Vec<String>,
    pub filter: Option<String>,
    pub line: usize,
}

/// A checkout on Windows must give the same script: another one would replace a machine.
pub(super) fn parse(file: &str) -> Parsed {
    let file = file.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut parts, mut text) = (Vec::new(), String::new());
    for (line, mut rest) in (1..).zip(file.split_inclusive('\n')) {
        while let Some((before, after)) = rest.split_once("}}") {
            rest = after;
            if let Some(kept) = before_escape(before) {
                text.extend([kept, "{{"]);
            } else if let Some((kept, inside)) = before.rsplit_once("{{")
                && let Some(hole) = hole(inside, line)
            {
                text.push_str(kept);
                parts.push((std::mem::take(&mut text), hole));
            } else {
                text.extend([before, "}}"]);
            }
        }
        text.push_str(rest);
    }
    Parsed { parts, end: text }
}

fn before_escape(text: &str) -> Option<&str> {
    text.trim_end().strip_suffix(ESCAPE)?.trim_end().strip_suffix("{{")
}

fn hole(inside: &str, line: usize) -> Option<Hole> {
    let (path, filter) = match inside.split_once('|') {
        Some((path, filter)) => (path, Some(filter.trim().to_owned())),
        None => (inside, None),
    };
    let path: Vec<_> = path.trim().split('.').map(str::to_owned).collect();
    path.iter().all(|word| is_word(word)).then_some(Hole { path, filter, line })
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text with each hole as `<path|filter@line>`.
    fn outline(file: &str) -> String {
        let Parsed { parts, end } = parse(file);
        let each = parts.iter().map(|(text, Hole { path, filter, line })| {
            let filter = filter.as_ref().map(|it| format!("|{it}")).unwrap_or_default();
            format!("{text}<{}{filter}@{line}>", path.join("."))
        });
        each.chain([end]).collect()
    }

    #[test]
    fn a_hole_is_a_name_in_double_braces() {
        assert_eq!(outline("a {{x}}\n{{ db.host | json }}."), "a <x@1>\n<db.host|json@2>.");
        assert_eq!(outline(r#"{"a":{"b":{{{ x }}}}}"#), r#"{"a":{"b":{<x@1>}}}"#);
        assert_eq!(outline(r#"{{ "{{" }} v1.region }} {{x}}"#), "{{ v1.region }} <x@1>");
    }

    #[test]
    fn the_braces_of_other_languages_pass() {
        for text in [
            "echo ${HOME} ${a:-${b}} $1 {a,b}",
            r#"{"a":{"b":{}}}"#,
            "docker inspect --format '{{.Id}} {{ json .State }}' {{ $labels.job }}",
            "{{ }} {{ x\n}} {{ é }} }} {{",
        ] {
            assert_eq!(outline(text), text);
        }
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        assert_eq!(parse("\u{feff}#!/bin/sh\r\n\r\n{{ x }}\r\n"), parse("#!/bin/sh\n\n{{ x }}\n"));
    }
}
