//! The outputs and secrets of an `interpolate!`, while its text is parsed.

use kyku::{Error, Json, Result, ToValue, Value};

/// The unknown pieces of a text. While it is parsed, each is a 64-bit hexadecimal number. Alone
/// and unquoted, that comes back as a number, and the piece keeps its own type. Anywhere else it
/// comes back inside a string.
pub(super) struct Holes(Vec<Value>);

const HOLE: &str = "0xf6b796b750";
const FIRST_HOLE: u64 = 0xf6b7_96b7_5000_0000;
const INDEX_DIGITS: usize = 6;
/// Ends a hole that would otherwise make another number with its neighbours.
const END: char = 'z';

impl Holes {
    pub(super) fn cut(template: &Value) -> (String, Self) {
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

    pub(super) fn fill(&self, json: &Json) -> Result<Value> {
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
