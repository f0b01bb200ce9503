//! The body of a request or a reply as a tree, whatever its format.

use kyku::Json;
use percent_encoding::percent_decode_str;
use serde_json::Map;
use xmlparser::{ElementEnd, Token, Tokenizer};

use crate::data::MAX_DEPTH;

/// `None` for anything but JSON, XML and AWS's forms. Bare text may be a token.
pub(super) fn tree(bytes: &[u8]) -> Option<Json> {
    let text = str::from_utf8(bytes).ok()?.trim();
    match text.chars().next()? {
        '{' | '[' => serde_json::from_str(text).ok(),
        '<' => xml(text),
        _ if text.starts_with("Action=") => form(text),
        _ => None,
    }
}

/// Elements and their text. Those of one name become a list, and attributes are left out.
fn xml(text: &str) -> Option<Json> {
    let mut open = vec![("", Json::Null)];
    for token in Tokenizer::from(text) {
        match token.ok()? {
            Token::ElementStart { .. } if open.len() > MAX_DEPTH => return None,
            Token::ElementStart { local, .. } => open.push((local.as_str(), Json::Null)),
            Token::Text { text } if !text.trim().is_empty() => {
                open.last_mut()?.1 = unescaped(&text).into();
            }
            Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. } => {
                let (name, child) = open.pop()?;
                let entries = object(&mut open.last_mut()?.1)?;
                match entries.get_mut(name) {
                    Some(Json::Array(items)) => items.push(child),
                    Some(first) => *first = Json::Array(vec![first.take(), child]),
                    None => drop(entries.insert(name.to_owned(), child)),
                }
            }
            _ => {}
        }
    }
    open.pop().filter(|_| open.is_empty()).map(|(_, root)| root)
}

/// The mask knows a secret best as it is.
fn unescaped(text: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

/// `Tag.1.Key=a` is `{"Tag": {"1": {"Key": "a"}}}`.
fn form(text: &str) -> Option<Json> {
    let mut root = Json::Null;
    for (path, value) in text.split('&').filter_map(|pair| pair.split_once('=')) {
        let mut place = &mut root;
        for key in path.splitn(MAX_DEPTH, '.') {
            place = object(place)?.entry(key).or_insert(Json::Null);
        }
        *place = percent_decode_str(value).decode_utf8_lossy().into();
    }
    Some(root)
}

fn object(json: &mut Json) -> Option<&mut Map<String, Json>> {
    if json.is_null() {
        *json = Json::Object(Map::new());
    }
    json.as_object_mut()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_format_gives_a_tree_and_anything_else_nothing() {
        let xml = "<?xml version='1.0'?>\n<r x='y'><i>a&amp;b</i> <i><e/></i></r>";
        assert_eq!(tree(xml.as_bytes()), Some(json!({ "r": { "i": ["a&b", { "e": null }] } })));
        let form = json!({ "Action": "Tag", "Tag": { "1": { "Key": "a b" } } });
        assert_eq!(tree(b"Action=Tag&Tag.1.Key=a%20b"), Some(form));
        let deep = "<a>".repeat(10_000);
        for other in ["", "dG9rZW4=", "\"text\"", "{", "<a>", "</a>", "<a>text<b/></a>", &deep] {
            assert_eq!(tree(other.as_bytes()), None, "{other:.20}");
        }
    }
}
