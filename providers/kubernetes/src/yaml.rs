//! YAML and JSON text, read as `kubectl` and `helm` read it.

use std::fmt::Write;

use kyku::{Error, Json, Result, ToValue, Value};
use serde_saphyr::Spanned;

pub(crate) const MAX_BYTES: usize = 16 * 1024 * 1024;
/// How many nodes all aliases together may stand for.
const MAX_ALIASED: usize = 100_000;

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
    let documents: Vec<Spanned<Json>> =
        serde_saphyr::from_str_multiple_with_options(&text, options())
            .map_err(|error| unreadable(&text, &error))?;
    let places = Places::of(&text);
    let filled = documents.into_iter().filter(|it| !it.value.is_null()).map(|document| {
        let place = places.at(document.referenced.line());
        let value = holes.fill(&document.value).map_err(|error| error.context(&place))?;
        Ok(Document { place, value })
    });
    filled.collect()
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

fn options() -> serde_saphyr::Options {
    let mut budget = serde_saphyr::Budget::default();
    // An operator's definitions run to several megabytes.
    budget.max_nodes = 2_000_000;
    budget.max_events = 4_000_000;
    budget.max_documents = 10_000;
    budget.max_total_scalar_bytes = 2 * MAX_BYTES;
    budget.enforce_alias_anchor_ratio = false;
    let mut options = serde_saphyr::Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MAX_ALIASED;
    // `defaultMode: 0644`
    options.legacy_octal_numbers = true;
    options.emit_comments = false;
    // The lines around a fault may be a Secret's.
    options.with_snippet = false;
    options
}

fn unreadable(text: &str, error: &serde_saphyr::Error) -> Error {
    let line = error.location().map_or(1, |location| location.line());
    let cause = error.original_error();
    let message = cause.to_string();
    let words = message.split(" at line ").next().unwrap_or(&message);
    let is_too_much = cause.budget_breach().is_some() || words.contains("limit exceeded");
    let error = if is_too_much {
        Error::new("it is too deep, or its aliases expand to too much")
            .help("keep to 64 levels, and to 100,000 values from aliases")
    } else {
        Error::new(format!("not valid YAML: {words}"))
            .help("correct the text at or before that line")
    };
    error.context(Places::of(text).at(line))
}

/// The lines on which documents start. Empty documents count, as they do for a reader.
struct Places(Vec<u64>);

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

    fn at(&self, line: u64) -> String {
        format!("document {}, line {line}", 1 + self.0.partition_point(|start| *start <= line))
    }
}

/// The unknown pieces of a text. While it is parsed, each is a 64-bit hexadecimal number. Alone
/// and unquoted, that comes back as a number, and the piece keeps its own type. Anywhere else it
/// comes back inside a string.
struct Holes(Vec<Value>);

const HOLE: &str = "0xf6b796b750";
const FIRST_HOLE: u64 = 0xf6b7_96b7_5000_0000;
const INDEX_DIGITS: usize = 6;
/// Ends a hole that would otherwise make another number with its neighbours.
const END: char = 'z';

impl Holes {
    fn cut(template: &Value) -> (String, Self) {
        let (mut text, mut holes, mut is_open) = (String::new(), Vec::new(), false);
        for piece in template.pieces() {
            let (next, is_hole) = match piece.known() {
                Some(Json::String(known)) => (known, false),
                Some(known) => (known.to_string(), false),
                None => (format!("{HOLE}{:0INDEX_DIGITS$x}", holes.len()), true),
            };
            if next.is_empty() {
                continue;
            }
            if is_open && next.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
                text.push(END);
            }
            let is_signed = is_hole && text.ends_with(['-', '+']);
            text.push_str(&next);
            text.extend(is_signed.then_some(END));
            is_open = is_hole && !is_signed;
            holes.extend(is_hole.then_some(piece));
        }
        (text, Self(holes))
    }

    fn get(&self, index: u64) -> Option<Value> {
        self.0.get(usize::try_from(index).ok()?).cloned()
    }

    fn fill(&self, json: &Json) -> Result<Value> {
        Ok(match json {
            _ if self.0.is_empty() => json.to_value(),
            Json::Number(number) => {
                let hole = number.as_u64().and_then(|it| self.get(it.checked_sub(FIRST_HOLE)?));
                hole.unwrap_or_else(|| json.to_value())
            }
            Json::String(text) => self.fill_text(text),
            Json::Array(items) => {
                items.iter().map(|item| self.fill(item)).collect::<Result<_>>()?
            }
            Json::Object(entries) if entries.keys().any(|key| key.contains(HOLE)) => {
                return Err(Error::new("an output or a secret is used as a key")
                    .help("keys must be known when planning: use it as a value"));
            }
            Json::Object(entries) => {
                let filled =
                    entries.iter().map(|(key, value)| Ok((key.clone(), self.fill(value)?)));
                Value::Map(filled.collect::<Result<_>>()?)
            }
            _ => json.to_value(),
        })
    }

    fn fill_text(&self, text: &str) -> Value {
        let mut chunks = text.split(HOLE);
        let mut pieces = vec![chunks.next().to_value()];
        for chunk in chunks {
            let hole = chunk.split_at_checked(INDEX_DIGITS).and_then(|(index, rest)| {
                let rest = rest.strip_prefix(END).unwrap_or(rest);
                Some([self.get(u64::from_str_radix(index, 16).ok()?)?, rest.to_value()])
            });
            pieces.extend(hole.unwrap_or_else(|| [HOLE, chunk].map(ToValue::to_value)));
        }
        Value::concat(pieces)
    }
}

#[cfg(test)]
mod tests {
    use kyku::Secret;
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
        assert!(error("a: 1\na: 2").starts_with("document 1, line 2: not valid YAML: duplicate"));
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
