//! A JSON input as the pieces of a request.
//!
//! The value's own type decides how it is written, and the model only how it is named. So a key
//! that the model lacks is sent too: under its own name, after the known ones.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kyku::Json;
use kyku::provider::forms::percent_encode;
use serde_json::json;
use uuid::Uuid;

use super::shape::{Member, Operation, Place, Protocol, Shape};
use crate::json::with;

/// The pieces of a request. They may hold secrets, so there is no `Debug`.
#[derive(Default)]
pub(super) struct Encoded {
    /// The names and values of the path's labels, not escaped.
    pub labels: Vec<(String, String)>,
    /// Escaped `key=value` pairs.
    pub query: Vec<String>,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<Body>,
}

pub(super) struct Body {
    pub content_type: &'static str,
    pub text: String,
}

/// A value, with what the model says about it.
struct Field<'a> {
    wire: &'a str,
    place: Place,
    shape: &'static Shape,
    value: &'a Json,
}

pub(super) fn encode(operation: &Operation, input: &Json) -> Encoded {
    let (mut encoded, input) = (Encoded::default(), &with_token(operation, input));
    let mut inside = Vec::new();
    let mut payload = None;
    for field in fields(operation.input, input) {
        match field.place {
            Place::Label => encoded.labels.push((field.wire.to_owned(), text(field.value))),
            Place::Query => encoded.query.extend(
                items(field.value)
                    .map(|item| format!("{}={}", field.wire, percent_encode(&text(item)))),
            ),
            Place::Header => {
                let header = operation.input.iter().find(|member| member.1 == field.wire);
                encoded.headers.extend(header.map(|member| (member.1, text(field.value))));
            }
            Place::Payload => payload = Some(field),
            Place::Body | Place::Flattened => inside.push(field),
        }
    }
    encoded.body = match operation.protocol {
        Protocol::Ec2 | Protocol::Query => Some(form_body(operation, &inside)),
        Protocol::Json { target } => {
            encoded.headers.push(("x-amz-target", format!("{target}.{}", operation.name)));
            Some(json_body("application/x-amz-json-1.1", &inside))
        }
        Protocol::RestJson if operation.method != "POST" => None,
        Protocol::RestJson => Some(json_body("application/json", &inside)),
        // The SDK labels a document that is left out, too.
        Protocol::Xml { .. } if payload.is_none() && inside.is_empty() => {
            let takes_one = operation.input.iter().any(|member| member.2 == Place::Payload);
            takes_one.then(|| Body { content_type: "application/xml", text: String::new() })
        }
        Protocol::Xml { root, namespace } => Some(xml_body(root, namespace, payload, inside)),
    };
    encoded
}

/// Some operations refuse a request that has no token.
fn with_token(operation: &Operation, input: &Json) -> Json {
    match operation.token.filter(|member| input[member].is_null()) {
        Some(member) => with(input, json!({ member: Uuid::new_v4().to_string() })),
        None => input.clone(),
    }
}

fn form_body(operation: &Operation, fields: &[Field<'_>]) -> Body {
    let mut form = Form { protocol: operation.protocol, pairs: Vec::new() };
    form.push("Action", operation.name);
    form.push("Version", operation.service.version);
    // A quoted key must not turn the call into another.
    for field in fields.iter().filter(|field| !matches!(field.wire, "Action" | "Version")) {
        form.add(field.wire, field.shape, field.value);
    }
    Body { content_type: "application/x-www-form-urlencoded", text: form.pairs.join("&") }
}

fn json_body(content_type: &'static str, fields: &[Field<'_>]) -> Body {
    let entries: Json = fields.iter().map(|field| (field.wire, field.value.clone())).collect();
    Body { content_type, text: entries.to_string() }
}

/// The entries of `object`: those that the model knows in its order, then the rest.
fn fields<'a>(members: &'static [Member], object: &'a Json) -> Vec<Field<'a>> {
    let known = members.iter().filter_map(|&Member(name, wire, place, shape)| {
        Some(Field { wire, place, shape, value: object.get(name)? })
    });
    let unknown = (object.as_object().into_iter().flatten())
        .filter(|(key, _)| members.iter().all(|member| member.0 != *key))
        .map(|(wire, value)| Field { wire, place: Place::Body, shape: &Shape::Text, value });
    known.chain(unknown).filter(|field| !field.value.is_null()).collect()
}

fn items(value: &Json) -> impl Iterator<Item = &Json> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Shape {
    fn members(&self) -> &'static [Member] {
        if let Self::Structure(members) = self { members } else { &[] }
    }

    fn item(&self) -> (&'static str, &'static Shape) {
        if let Self::List(name, shape) = self { (name, shape) } else { ("member", &Self::Text) }
    }

    fn spell(&self, value: &Json) -> String {
        if let Self::Blob = self { STANDARD.encode(text(value)) } else { text(value) }
    }
}

struct Form {
    protocol: Protocol,
    pairs: Vec<String>,
}

impl Form {
    fn add(&mut self, key: &str, shape: &'static Shape, value: &Json) {
        match (value, shape) {
            (Json::Null, _) => {}
            (Json::Array(items), _) => self.add_list(key, shape, items),
            (Json::Object(entries), Shape::Map(shape)) => {
                for (number, (name, value)) in (1..).zip(entries) {
                    self.push(&format!("{key}.entry.{number}.key"), name);
                    self.add(&format!("{key}.entry.{number}.value"), shape, value);
                }
            }
            (Json::Object(_), _) => {
                for field in fields(shape.members(), value) {
                    self.add(&format!("{key}.{}", field.wire), field.shape, field.value);
                }
            }
            _ => self.push(key, &shape.spell(value)),
        }
    }

    fn add_list(&mut self, key: &str, shape: &'static Shape, items: &[Json]) {
        let (element, shape) = shape.item();
        let is_ec2 = self.protocol == Protocol::Ec2;
        if items.is_empty() && !is_ec2 {
            self.push(key, "");
        }
        let stem = if is_ec2 { key.to_owned() } else { format!("{key}.{element}") };
        for (number, item) in (1..).zip(items) {
            self.add(&format!("{stem}.{number}"), shape, item);
        }
    }

    fn push(&mut self, key: &str, value: &str) {
        self.pairs.push(format!("{}={}", percent_encode(key), percent_encode(value)));
    }
}

fn xml_body<'a>(
    root: &str,
    namespace: &str,
    payload: Option<Field<'a>>,
    inside: Vec<Field<'a>>,
) -> Body {
    let mut children = match payload {
        Some(Field { value: Json::String(text), .. }) => {
            return Body { content_type: "text/plain", text: text.clone() };
        }
        Some(payload) => fields(payload.shape.members(), payload.value),
        None => Vec::new(),
    };
    children.extend(inside);
    let mut xml = format!("<{root} xmlns=\"{namespace}\">");
    write_fields(&mut xml, &children);
    Body { content_type: "application/xml", text: format!("{xml}</{root}>") }
}

fn write_fields(xml: &mut String, fields: &[Field<'_>]) {
    for field in fields {
        if field.place == Place::Flattened {
            let (_, shape) = field.shape.item();
            items(field.value).for_each(|item| write_element(xml, field.wire, shape, item));
        } else {
            write_element(xml, field.wire, field.shape, field.value);
        }
    }
}

fn write_element(xml: &mut String, name: &str, shape: &'static Shape, value: &Json) {
    // A quoted key that is no XML name gives a document that AWS refuses, and never other markup.
    let name = percent_encode(name);
    *xml += &format!("<{name}>");
    match value {
        Json::Array(items) => {
            let (element, shape) = shape.item();
            items.iter().for_each(|item| write_element(xml, element, shape, item));
        }
        Json::Object(_) => write_fields(xml, &fields(shape.members(), value)),
        _ => shape.spell(value).chars().for_each(|character| write_character(xml, character)),
    }
    *xml += &format!("</{name}>");
}

fn write_character(xml: &mut String, character: char) {
    match character {
        '<' => *xml += "&lt;",
        '>' => *xml += "&gt;",
        '&' => *xml += "&amp;",
        '"' => *xml += "&quot;",
        '\'' => *xml += "&apos;",
        // A parser would turn each of these line ends into a line feed.
        '\n' | '\r' | '\u{85}' | '\u{2028}' => *xml += &format!("&#x{:X};", u32::from(character)),
        _ => xml.push(character),
    }
}
