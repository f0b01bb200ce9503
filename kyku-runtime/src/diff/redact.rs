//! What a plan may show of a value that it read from a cloud.
//!
//! The declaration does not say whether such a value is secret: it may have been applied as one
//! earlier, or by a later commit than the one that is checked out.

use std::net::IpAddr;

use kyku::Json;
use kyku::provider::{KeyPath, Kind, Marking, Object};

use super::Sides;
use super::pairs::Values;
use crate::crypto::sensitive::conceal;
use crate::data::Data;
use crate::state::Record;

/// Text this short is a keyword, such as `tcp`.
const LONGEST_KEYWORD: usize = 4;

pub(super) fn observed(sides: &Sides<'_>, path: &KeyPath, values: Values<'_>) -> Option<Data> {
    let json = values.observed?;
    let known: Vec<_> = values.declared.into_iter().chain(values.last).collect();
    if known.iter().any(|data| data.has_secret()) {
        return Some(Data::redacted());
    }
    let plain: Vec<_> = known.iter().flat_map(|data| data.plain_texts()).collect();
    let mut data = redact(json, path, &may_be_secret(sides.kind, sides.record, plain));
    conceal(&mut data, Some(sides.kind), path);
    Some(data)
}

/// The drifted texts of an object that may be secrets. What repeats one of them may be too.
pub fn suspects<'a>(kind: &Kind, record: &Record, object: &'a Object) -> Vec<&'a str> {
    let applied = record.attempts.iter().chain([&record.config]);
    let may_be_secret = may_be_secret(kind, record, applied.flat_map(Data::plain_texts).collect());
    let mut texts = Vec::new();
    for (path, _) in record.config.leaves() {
        if let Some(json) = path.find(&object.config).filter(|json| may_be_secret(&path, json)) {
            texts.extend(json.as_str().filter(|text| is_free_text(text)));
        }
    }
    texts
}

/// Tests an observed leaf. One of the `plain` texts is no secret wherever it stands.
fn may_be_secret(
    kind: &Kind,
    record: &Record,
    plain: Vec<&str>,
) -> impl Fn(&KeyPath, &Json) -> bool {
    // An object whose mark can be rewritten shows when it gains a secret, and its record then knows.
    let can_tell = kind.marking == Marking::Tags && !record.adopted;
    let secrets = record.secret_paths();
    move |path, leaf| match leaf {
        Json::String(text) if plain.contains(&text.as_str()) => false,
        Json::String(text) => secrets.touches(path) || (!can_tell && is_free_text(text)),
        Json::Number(_) => secrets.touches(path),
        _ => false,
    }
}

fn redact(json: &Json, path: &KeyPath, is_hidden: &dyn Fn(&KeyPath, &Json) -> bool) -> Data {
    match json {
        Json::Array(items) => {
            let each = items.iter().enumerate();
            Data::List(each.map(|(at, item)| redact(item, &path.index(at), is_hidden)).collect())
        }
        Json::Object(entries) => {
            let each = entries.iter();
            Data::Map(
                each.map(|(key, it)| (key.clone(), redact(it, &path.key(key), is_hidden)))
                    .collect(),
            )
        }
        leaf if is_hidden(path, leaf) => Data::redacted(),
        leaf => Data::Plain(leaf.clone()),
    }
}

/// Whether it is anything but a keyword, an address, a network or a range of ports.
fn is_free_text(text: &str) -> bool {
    let address = text.split_once('/').filter(|(_, bits)| bits.parse::<u8>().is_ok());
    let address = address.map_or(text, |(address, _)| address);
    let is_ports = text.splitn(2, '-').all(|port| port.parse::<u16>().is_ok());
    text.len() > LONGEST_KEYWORD && address.parse::<IpAddr>().is_err() && !is_ports
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_ports_and_keywords_are_no_free_text() {
        for text in ["icmp", "192.0.2.1", "0.0.0.0/0", "2001:db8::/32", "8000-8080", "65535"] {
            assert!(!is_free_text(text), "{text}");
        }
        for text in ["hunter2", "12345678", "192.0.2.1/secret", "1-2-3"] {
            assert!(is_free_text(text), "{text}");
        }
    }
}
