//! A document's text, byte for byte as Terraform's `jsonencode` writes it, so that a provider sees
//! no change in what Terraform gave it before.

use std::collections::BTreeMap;

use super::Document;
use crate::{Json, Value};

pub(super) fn text(document: Document) -> Value {
    let mut pieces = Pieces::default();
    pieces.write(document);
    // Not `Value::concat`: a provider may take a template apart, and would get escaped values.
    Value::List(pieces.0).map(|pieces: Vec<String>| pieces.concat())
}

/// Runs of known text, and between them the text of what is known only later. They lie side by
/// side, so that a deep document is no deep value, and a null keeps its key.
#[derive(Default)]
struct Pieces(Vec<Value>);

impl Pieces {
    fn write(&mut self, document: Document) {
        match document {
            Document::Leaf(value) => self.push(value.map(|json: Json| encoded(&json))),
            Document::List(items) => {
                self.push_text("[");
                for (index, item) in items.into_iter().enumerate() {
                    self.push_text(if index == 0 { "" } else { "," });
                    self.write(item);
                }
                self.push_text("]");
            }
            Document::Object(entries) if entries.iter().all(|(key, _)| key.as_str().is_some()) => {
                self.write_sorted(entries);
            }
            // The order of its entries is known only once their keys are.
            Document::Object(entries) => {
                let pairs = entries.into_iter().map(|(key, value)| [key, text(value)]);
                self.push(
                    pairs.collect::<Value>().map(|pairs: Vec<(String, String)>| object(pairs)),
                );
            }
        }
    }

    fn write_sorted(&mut self, entries: Vec<(Value, Document)>) {
        let by_key = |(key, value): (Value, Document)| Some((key.as_str()?.to_owned(), value));
        let sorted: BTreeMap<_, _> = entries.into_iter().filter_map(by_key).collect();
        self.push_text("{");
        for (index, (key, value)) in sorted.into_iter().enumerate() {
            self.push_text(if index == 0 { "" } else { "," });
            self.write(Document::Leaf(Value::String(key)));
            self.push_text(":");
            self.write(value);
        }
        self.push_text("}");
    }

    fn push(&mut self, piece: Value) {
        match piece {
            Value::String(text) => self.push_text(&text),
            later => self.0.push(later),
        }
    }

    fn push_text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Value::String(run)) => run.push_str(text),
            _ => self.0.push(Value::String(text.to_owned())),
        }
    }
}

fn encoded(json: &Json) -> String {
    match json {
        Json::String(text) => quoted(text),
        // As Rust prints it: with no exponent, and no `.0`.
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(encoded).collect::<Vec<_>>().join(","))
        }
        Json::Object(entries) => {
            object(entries.iter().map(|(key, value)| (key.clone(), encoded(value))))
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => json.to_string(),
    }
}

/// An object, from its keys and the text of their values.
fn object(entries: impl IntoIterator<Item = (String, String)>) -> String {
    let sorted: BTreeMap<_, _> = entries.into_iter().collect();
    let entries: Vec<_> =
        sorted.iter().map(|(key, value)| format!("{}:{value}", quoted(key))).collect();
    format!("{{{}}}", entries.join(","))
}

/// JSON's own escapes, and those that Go adds for the sake of HTML.
fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    for character in Json::from(text).to_string().chars() {
        match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            other => quoted.push(other),
        }
    }
    quoted
}
