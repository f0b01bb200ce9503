//! The parser's events, put together as JSON.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kyku::{Error, Json};
use serde_json::Map;
use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, Span, StrInput, Tag};

use super::scalar;

const MAX_DEPTH: usize = 64;
/// An operator's definitions run to several megabytes.
const MAX_VALUES: usize = 2_000_000;
/// How much all aliases together may stand for.
const MAX_ALIASED: Size = Size { values: 100_000, bytes: 2 * super::MAX_BYTES };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duplicates {
    Refuse,
    TakeLast,
}

/// A fault and its line.
type Fault = (usize, Error);

/// Each document's first line and value.
pub(super) fn documents(text: &str, duplicates: Duplicates) -> Result<Vec<(usize, Json)>, Fault> {
    let mut options = Options::default();
    options.emit_comments = false;
    let mut reader = Reader {
        parser: Parser::new_from_str_with_options(text, options),
        duplicates,
        anchors: HashMap::new(),
        read: Size::default(),
        aliased: Size::default(),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(documents),
            (
                Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. },
                _,
            ) => {}
            (event, span) => documents.push((span.start.line(), reader.value(event, span, 0)?)),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    duplicates: Duplicates,
    anchors: HashMap<usize, (Json, Size)>,
    /// How much there is so far, and how much of that came from aliases.
    read: Size,
    aliased: Size,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Fault> {
        match self.parser.next() {
            Some(Ok(next)) => Ok(next),
            Some(Err(error)) if error.info().contains("limit") => {
                Err(too_much(error.marker().line()))
            }
            // The lines around a fault are not quoted, as they may be a Secret's.
            Some(Err(error)) => Err(invalid(error.marker().line(), &error.info())),
            None => Err(invalid(1, "it ends too early")),
        }
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Json, Fault> {
        let (line, before) = (span.start.line(), self.read);
        self.read.values += 1;
        if depth >= MAX_DEPTH || self.read.values > MAX_VALUES {
            return Err(too_much(line));
        }
        let (json, anchor) = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, line, depth),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.read.bytes += value.len();
                (scalar(&value, style, tag.as_deref(), line)?, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.list(depth)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.map(depth)?, anchor_id),
            _ => return Err(invalid(line, "a value is missing")),
        };
        if anchor != 0 {
            let size = Size {
                values: self.read.values - before.values,
                bytes: self.read.bytes - before.bytes,
            };
            self.anchors.insert(anchor, (json.clone(), size));
        }
        Ok(json)
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Json, Fault> {
        let (json, size) = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| invalid(line, "an alias is inside its own anchor"))?;
        for total in [&mut self.read, &mut self.aliased] {
            total.values += size.values;
            total.bytes += size.bytes;
        }
        let is_too_large =
            self.aliased.values > MAX_ALIASED.values || self.aliased.bytes > MAX_ALIASED.bytes;
        if is_too_large || depth + depth_of(json) > MAX_DEPTH {
            return Err(too_much(line));
        }
        Ok(json.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Json, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(items.into()),
                (event, span) => items.push(self.value(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Json, Fault> {
        let (mut entries, mut merged) = (Map::new(), Vec::new());
        loop {
            let (event, span) = self.next()?;
            let line = span.start.line();
            let (written, is_plain) = match &event {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, .. } => {
                    (Some(value.to_string()), matches!(style, ScalarStyle::Plain { .. }))
                }
                _ => (None, false),
            };
            // A key stays as it is written: `on` and `n` are names, whatever they are as values.
            let key = match (written, self.value(event, span, depth + 1)?) {
                (Some(key), _) | (None, Json::String(key)) => key,
                _ => return Err(invalid(line, "a key is not text")),
            };
            let (event, span) = self.next()?;
            match self.value(event, span, depth + 1)? {
                Json::Array(maps) if is_plain && key == "<<" => {
                    merged.extend(maps.into_iter().map(|it| (line, it)))
                }
                map if is_plain && key == "<<" => merged.push((line, map)),
                _ if self.duplicates == Duplicates::Refuse && entries.contains_key(&key) => {
                    let error = Error::new(format!("the key {key:?} is there twice"));
                    return Err((line, error.help("remove one of them")));
                }
                value => {
                    entries.insert(key, value);
                }
            }
        }
        for (line, map) in merged {
            let Json::Object(map) = map else { return Err(invalid(line, "`<<` takes only maps")) };
            for (key, value) in map {
                entries.entry(key).or_insert(value);
            }
        }
        Ok(entries.into())
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, line: usize) -> Result<Json, Fault> {
    match tag.map(|tag| tag.core_suffix().unwrap_or(tag.suffix())) {
        Some("int" | "float" | "bool" | "null") => Ok(scalar::resolve(text)),
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.replace([' ', '\r', '\n'], ""));
            let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
            text.map(Json::from)
                .ok_or_else(|| invalid(line, "a `!!binary` value is not text in base64"))
        }
        None if matches!(style, ScalarStyle::Plain { .. }) => Ok(scalar::resolve(text)),
        _ => Ok(text.into()),
    }
}

fn depth_of(json: &Json) -> usize {
    match json {
        Json::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Json::Object(entries) => 1 + entries.values().map(depth_of).max().unwrap_or(0),
        _ => 1,
    }
}

fn invalid(line: usize, what: &str) -> Fault {
    (
        line,
        Error::new(format!("not valid YAML: {what}"))
            .help("correct the text at or before that line"),
    )
}

fn too_much(line: usize) -> Fault {
    let error = Error::new("it is too deep, or its aliases expand to too much");
    (line, error.help("keep to 64 levels, and to 100,000 values from aliases"))
}
