//! YAML and JSON text, read as `kubectl` and `helm` read it.

mod holes;
mod scalar;
mod tree;

use std::fmt::Write;

use kyku::{Error, Json, Result, Value};
use serde::de::IgnoredAny;

use self::holes::Holes;
use self::tree::Duplicates;

pub(crate) const MAX_BYTES: usize = 16 * 1024 * 1024;

/// One document of a text.
#[derive(Debug)]
pub(crate) struct Document {
    /// Its number and first line, for errors.
    pub place: String,
    pub value: Value,
}

/// The documents of a text, less the empty ones.
///
/// The outputs and secrets of an `interpolate!` stay leaves of the tree. So the rest is known when
/// planning and readable in state, and no value of theirs can ever be read as YAML.
pub(crate) fn read(text: &Value) -> Result<Vec<Document>> {
    let (text, holes) = Holes::cut(text);
    check_size(text.len())?;
    let filled = parse(&text, Duplicates::Refuse)?.into_iter().map(|(place, json)| {
        let value = holes.fill(&json).map_err(|error| error.context(&place))?;
        Ok(Document { place, value })
    });
    filled.collect()
}

/// The documents that a chart has rendered. Charts repeat keys, and Helm takes the last.
pub(crate) fn read_rendered(text: &str) -> Result<Vec<Json>> {
    check_size(text.len())?;
    Ok(parse(text, Duplicates::TakeLast)?.into_iter().map(|(_, json)| json).collect())
}

/// Each document that is not empty, after its place.
fn parse(text: &str, duplicates: Duplicates) -> Result<Vec<(String, Json)>> {
    let (mut documents, starts) = (Vec::new(), json_starts(text));
    if starts.len() < 2 {
        let places = Places::of(text);
        let read =
            tree::documents(text, duplicates).map_err(|(line, it)| it.context(places.at(line)))?;
        documents.extend(read.into_iter().map(|(line, json)| (places.at(line), json)));
    } else {
        let ends = starts.iter().skip(1).copied().chain([text.len()]);
        let mut lines_before = text[..starts[0]].matches('\n').count();
        for (number, (start, end)) in (1..).zip(starts.iter().zip(ends)) {
            let piece = &text[*start..end];
            let place = |line: usize| format!("document {number}, line {}", lines_before + line);
            let read =
                tree::documents(piece, duplicates).map_err(|(line, it)| it.context(place(line)))?;
            documents.extend(read.into_iter().map(|(line, json)| (place(line), json)));
            lines_before += piece.matches('\n').count();
        }
    }
    documents.retain(|(_, json)| !json.is_null());
    Ok(documents)
}

/// Where each object starts, if the text is JSON objects in a row, as `jq` prints them.
fn json_starts(text: &str) -> Vec<usize> {
    let json = text.trim_start_matches('\u{feff}');
    let mut stream = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    let mut starts = Vec::new();
    loop {
        let rest = json[stream.byte_offset()..].trim_start();
        if rest.is_empty() {
            return starts;
        }
        if !rest.starts_with('{') || !matches!(stream.next(), Some(Ok(_))) {
            return Vec::new();
        }
        starts.push(text.len() - rest.len());
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Error::new("the text is over 16 MiB").help("split it into several resources"));
    }
    Ok(())
}

/// JSON that a YAML parser also reads rightly, as it would not with these characters unescaped.
pub(crate) fn write(json: &Json) -> String {
    let mut text = String::new();
    for c in json.to_string().chars() {
        if c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        {
            let _ = write!(text, "\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

/// The lines on which documents start. Empty documents count, as they do for a reader.
struct Places(Vec<usize>);

impl Places {
    fn of(text: &str) -> Self {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let content = lines.filter(|(_, line)| !line.trim_start().starts_with(['#', '%']));
        let content = content.filter(|(_, line)| !line.trim().is_empty());
        let starts = content.skip(1).filter(|(_, line)| {
            line.strip_prefix("---").is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        });
        Self(starts.map(|(number, _)| number).collect())
    }

    fn at(&self, line: usize) -> String {
        format!("document {}, line {line}", 1 + self.0.partition_point(|start| *start <= line))
    }
}

#[cfg(test)]
mod tests {
    use kyku::{Secret, ToValue};
    use serde_json::json;

    use super::*;

    fn documents(text: &str) -> Vec<Json> {
        read(&text.to_value()).unwrap().iter().map(|it| it.value.known().unwrap()).collect()
    }

    fn error(text: &str) -> String {
        read(&text.to_value()).unwrap_err().message().to_owned()
    }

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let clean = "a: &x {n: 1}\nb:\n  <<: *x\ntext: |\n  one\n  two\n---\n{\"c\": true}\n";
        let expected = [
            json!({ "a": { "n": 1 }, "b": { "n": 1 }, "text": "one\ntwo\n" }),
            json!({ "c": true }),
        ];
        let variants = [
            clean.to_owned(),
            clean.replace('\n', "\r\n"),
            format!("\u{feff}{clean}"),
            format!("# top\n---\n---\n{clean}---\n# nothing\n---\n"),
            clean.replace("---\n", "...\n\u{feff}---\n"),
        ];
        for variant in variants {
            assert_eq!(documents(&variant), expected, "{variant:?}");
        }
    }

    #[test]
    fn scalars_mean_what_they_do_to_kubectl() {
        let text = "mode: 0644\n80: web\non: yes\nday: 2024-01-02\nid: '007'\nsize: 1Gi";
        let expected = json!({
            "mode": 420, "80": "web", "on": true, "day": "2024-01-02", "id": "007", "size": "1Gi",
        });
        assert_eq!(documents(text), [expected]);
    }

    #[test]
    fn a_fault_has_its_document_and_line_and_quotes_nothing() {
        let message = error("# top\n---\na: 1\n---\n---\npassword: hunter2\nb: c: d\n");
        assert!(message.starts_with("document 3, line 7: not valid YAML: "), "{message}");
        assert!(!message.contains("hunter2"));
        assert_eq!(error("a: 1\na: 2"), "document 1, line 2: the key \"a\" is there twice");
        assert_eq!(
            error("{}\n\n{\"a\": 1,\n\"a\": 2}"),
            "document 2, line 4: the key \"a\" is there twice"
        );
    }

    #[test]
    fn json_objects_in_a_row_are_documents() {
        let read =
            read(&"\u{feff}{\"a\": 1}{\"b\":\n\t\"\\ud83d\\ude00\"}\r\n{}".to_value()).unwrap();
        let found: Vec<_> =
            read.iter().map(|it| (it.place.as_str(), it.value.known().unwrap())).collect();
        let expected = [
            ("document 1, line 1", json!({ "a": 1 })),
            ("document 2, line 1", json!({ "b": "😀" })),
            ("document 3, line 3", json!({})),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_key_of_its_own_wins_over_a_merged_one() {
        let text = "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {z: 3, <<: [*a, *b], '<<': 4}";
        assert_eq!(documents(text)[0]["c"], json!({ "x": 1, "z": 3, "w": 2, "<<": 4 }));
    }

    #[test]
    fn too_much_is_refused() {
        let mut bomb = "l0: &l0 [x, x]\n".to_owned();
        for level in 1..30 {
            let alias = format!("*l{}", level - 1);
            bomb += &format!("l{level}: &l{level} [{}]\n", vec![alias; 9].join(", "));
        }
        let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), ["*a"; 9000].join(","));
        for text in [bomb, wide, "[".repeat(100) + &"]".repeat(100)] {
            assert!(error(&text).contains("too deep, or its aliases expand"), "{}", error(&text));
        }
        assert_eq!(error(&"#".repeat(MAX_BYTES + 1)), "the text is over 16 MiB");
    }

    fn with_secrets(text: &str) -> Result<Vec<Document>> {
        let secret = Secret::from_env("X").to_value();
        let pieces = text.split('$').flat_map(|piece| [secret.clone(), piece.to_value()]);
        read(&Value::concat(pieces.skip(1).collect()))
    }

    #[test]
    fn outputs_and_secrets_stay_leaves() {
        let text = "whole: $\nquoted: '$'\ninside: a$b\ntwo: $$\ndigit: $0\nsigned: -$z\nlast: $z\nplain: 1 # $";
        let document = with_secrets(text).unwrap().remove(0).value;
        let shown = |key| format!("{:?}", document.get(key).unwrap());
        assert_eq!(shown("whole"), "Deferred(<secret>)");
        assert_eq!(document.get("plain").unwrap().known(), Some(json!(1)));
        for (key, expected) in [
            ("quoted", "$"),
            ("inside", "a$b"),
            ("two", "$$"),
            ("digit", "$0"),
            ("signed", "-$z"),
            ("last", "$z"),
        ] {
            assert_eq!(shown(key), "Deferred(<derived>)", "{key}");
            let pieces = document.get(key).unwrap().pieces();
            let text: String = pieces.iter().map(|piece| piece.as_str().unwrap_or("$")).collect();
            assert_eq!(text, expected);
        }
        assert!(with_secrets("$: 1").unwrap_err().message().contains("used as a key"));
    }

    #[test]
    fn what_is_written_reads_back() {
        let json = json!({ "text": "a\u{85}b\u{7f}\u{2028}\u{feff}é😀\n\"" });
        assert!(write(&json).contains(r"a\u0085b\u007f\u2028\ufeffé😀"));
        assert_eq!(documents(&write(&json)), [json]);
    }
}
