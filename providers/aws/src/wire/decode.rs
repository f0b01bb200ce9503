//! A reply as JSON in the model's member names.

use kyku::provider::{check_xml_depth, parse_json_reply};
use kyku::{Error, Json, Result};
use roxmltree::{Document, Node};
use serde_json::json;

use super::shape::{Member, Operation, Place, Protocol, Shape};

pub(crate) fn decode(operation: &Operation, body: &[u8]) -> Result<Json> {
    let text = std::str::from_utf8(body)?.trim();
    let payload = operation.output.iter().find(|member| member.2 == Place::Payload);
    match (operation.protocol, payload) {
        // An empty body in place of a list must not pass for an empty list.
        (_, _) if text.is_empty() && operation.output.is_empty() => Ok(json!({})),
        (Protocol::Json { .. } | Protocol::RestJson, _) => Ok(parse_json_reply(text.as_bytes())?),
        (_, Some(Member(name, _, _, Shape::Text))) => Ok(json!({ *name: text })),
        (_, Some(Member(name, _, _, shape))) => {
            Ok(json!({ *name: value(parse(text)?.root_element(), shape) }))
        }
        (_, None) if operation.output.is_empty() => Ok(json!({})),
        (protocol, None) => {
            let document = parse(text)?;
            let root = document.root_element();
            // A proxy's page must not pass for an empty list either.
            let name = root.tag_name().name();
            if !["Response", "Result", "Configuration", "Tagging"]
                .iter()
                .any(|end| name.ends_with(end))
            {
                return Err(Error::new(format!("it is a `{name}` document")));
            }
            let wrapper = format!("{}Result", operation.name);
            let result = children(root, &wrapper).next().filter(|_| protocol == Protocol::Query);
            Ok(structure(result.unwrap_or(root), operation.output))
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Document<'_>> {
    check_xml_depth(text)?;
    Ok(Document::parse(text)?)
}

fn children<'a>(node: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn structure(node: Node<'_, '_>, members: &[Member]) -> Json {
    let entries = members.iter().filter_map(|&Member(name, wire, place, shape)| {
        let found = match (place, shape) {
            (Place::Flattened, Shape::List(_, item)) => {
                children(node, wire).map(|child| value(child, item)).collect()
            }
            _ => value(children(node, wire).next()?, shape),
        };
        (!found.is_null()).then(|| (name.to_owned(), found))
    });
    Json::Object(entries.collect())
}

fn value(node: Node<'_, '_>, shape: &Shape) -> Json {
    let text = node.text().unwrap_or_default();
    match shape {
        Shape::Text | Shape::Blob => text.into(),
        Shape::Number => text.trim().parse().map_or(Json::Null, Json::Number),
        Shape::Boolean => text.trim().parse().map_or(Json::Null, Json::Bool),
        Shape::List(name, item) => children(node, name).map(|child| value(child, item)).collect(),
        Shape::Map(shape) => children(node, "entry")
            .filter_map(|entry| {
                let key = children(entry, "key").next()?.text()?;
                Some((key, value(children(entry, "value").next()?, shape)))
            })
            .collect(),
        Shape::Structure(members) => structure(node, members),
    }
}
