//! Tags. A part's body holds them as the map `Tags`, whatever form its service wants.

use std::collections::BTreeMap;

use kyku::provider::{Create, Key, Mark, Object, Parts};
use kyku::{Error, Json, ToValue, Value};
use serde_json::json;

use crate::json::{items, with};

pub(crate) type Tags = BTreeMap<String, String>;

pub(crate) const ROUTE: &str = "tags";
pub(crate) const TAGS: Key = Key::new("Tags").field("tags").updates(ROUTE);

/// AWS allows 50, of which the mark takes three and `Name` one.
const MOST: usize = 46;

/// The declaration's tags, checked. Call it once for each resource.
pub(crate) fn declared(parts: &mut Parts<'_>) -> Value {
    let tags = parts.tags().clone();
    if tags.len() > MOST {
        let error =
            Error::new(format!("there are {} tags, and AWS has room for {MOST}", tags.len()));
        parts.error(error.help("remove some, counting the provider's default tags"));
    }
    for (key, value) in &tags {
        let fits = (1..=128).contains(&key.chars().count()) && value.chars().count() <= 256;
        if !fits || key.to_lowercase().starts_with("aws:") {
            parts.error(Error::new(format!("AWS does not take the tag `{key}`")).help(
                "use a key of 1 to 128 characters that does not start `aws:`, and a value of up to 256",
            ));
        }
    }
    tags.to_value()
}

/// The same, for every service but EC2 that is known to limit a tag's characters.
pub(crate) fn declared_plainly(parts: &mut Parts<'_>) -> Value {
    let is_plain = |c: char| {
        c.is_alphanumeric() || c.is_whitespace() && !c.is_control() || "_.:/=+-@".contains(c)
    };
    for (key, value) in parts.tags().clone() {
        if let Some(refused) = key.chars().chain(value.chars()).find(|c| !is_plain(*c)) {
            let error = Error::new(format!(
                "AWS does not take {refused:?} in the tag `{key}` of this resource"
            ));
            parts.error(error.help("use letters, digits, spaces and `_.:/=+-@`"));
        }
    }
    declared(parts)
}

/// `tags` with the `Name` that EC2's console shows, unless they hold one.
pub(crate) fn named(tags: &Value, name: Value) -> Value {
    let mut tags = tags.clone();
    if tags.get("Name").is_none() {
        tags.insert("Name", name);
    }
    tags
}

pub(crate) fn from_map(map: &Json) -> Tags {
    let entries = map.as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}

pub(crate) fn from_list(list: &Json) -> Tags {
    let entry = |tag: &Json| {
        Some((
            tag["Key"].as_str()?.to_owned(),
            tag["Value"].as_str().unwrap_or_default().to_owned(),
        ))
    };
    items(list).iter().filter_map(entry).collect()
}

pub(crate) fn to_list(tags: &Tags) -> Json {
    tags.iter().map(|(key, value)| json!({ "Key": key, "Value": value })).collect()
}

pub(crate) fn of_mark(mark: &Mark) -> Tags {
    mark.labels().into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// What a new object is tagged with.
pub(crate) fn for_create(create: &Create<'_>) -> Tags {
    let mut tags = from_map(&create.config["Tags"]);
    tags.extend(of_mark(create.mark));
    tags
}

/// An object with these settings and tags, its mark taken out of them.
pub(crate) fn object(id: &str, config: &Json, mut tags: Tags) -> Object {
    let mark = Mark::from_labels(&tags);
    tags.retain(|key, _| ![Mark::STACK, Mark::ID, Mark::TOKEN].contains(&key.as_str()));
    Object::new(id, with(config, json!({ "Tags": tags }))).mark(mark)
}
