//! One spelling for values that clouds write in several.
//!
//! The functions from [`Json`] to [`Json`] suit [`Key::canonical`](super::Key::canonical): they
//! return what they do not understand unchanged.

mod dns;
mod policy;
mod public_key;

pub use dns::{Escapes, domain, is_in_zone, record_value, txt_quote, txt_unquote};
use ipnet::IpNet;
pub use policy::json_policy;
pub use public_key::PublicKey;

use crate::Json;

/// A CIDR range: `2001:0DB8:0::/48` is `2001:db8::/48`, and a bare address is a range of one.
pub fn cidr(json: &Json) -> Json {
    respell(json, |text| {
        let single = || text.parse::<std::net::IpAddr>().ok().map(IpNet::from);
        text.parse::<IpNet>().ok().or_else(single).map(|range| range.to_string())
    })
}

/// A DNS name, in lower case with no final dot.
pub fn dns_name(json: &Json) -> Json {
    respell(json, |text| Some(domain(text)))
}

/// An SSH public key, without its comment.
pub fn ssh_key(json: &Json) -> Json {
    respell(json, |text| PublicKey::parse(text).ok().map(|key| key.to_string()))
}

/// Text in lower case.
pub fn lower_case(json: &Json) -> Json {
    respell(json, |text| Some(text.to_lowercase()))
}

/// Text as the URL's user, password or path segment that means it.
pub fn percent_encode(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

fn respell(json: &Json, form: impl FnOnce(&str) -> Option<String>) -> Json {
    json.as_str().and_then(form).map_or_else(|| json.clone(), Json::String)
}
