//! DNS names and record values.

use std::net::Ipv6Addr;

/// The most bytes in one string of a TXT record.
const TXT_STRING_BYTES: usize = 255;

/// A DNS name in lower case, with no final dot.
pub fn domain(name: &str) -> String {
    let name = name.trim();
    name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase()
}

/// Whether `name` is `zone` or lies under it. Both are in the form of [`domain`].
pub fn is_in_zone(name: &str, zone: &str) -> bool {
    name.strip_suffix(zone).is_some_and(|host| host.is_empty() || host.ends_with('.'))
}

/// A record's value as a zone file would hold it, except that TXT stays plain text.
///
/// Names become absolute, in lower case with a final dot: `@` is the zone, a name with no dot is
/// inside it, and any other is complete already. IPv6 addresses are compressed, and a CAA value
/// is quoted.
pub fn record_value(record_type: &str, value: &str, zone: &str) -> String {
    let words: Vec<&str> = value.split_whitespace().collect();
    match (record_type, words.as_slice()) {
        ("A", [address]) => (*address).to_owned(),
        ("AAAA", [address]) => {
            address.parse::<Ipv6Addr>().map_or_else(|_| value.to_owned(), |it| it.to_string())
        }
        ("CNAME" | "NS" | "MX" | "SRV", [numbers @ .., name]) => {
            let numbers: String = numbers.iter().map(|word| format!("{} ", number(word))).collect();
            numbers + &absolute(name, zone)
        }
        ("CAA", [flags, tag, rest @ ..]) if !rest.is_empty() => {
            let (tag, rest) = (tag.to_ascii_lowercase(), rest.join(" "));
            format!("{} {tag} \"{}\"", number(flags), rest.trim_matches('"'))
        }
        _ => value.to_owned(),
    }
}

fn number(word: &str) -> String {
    word.parse::<u16>().map_or_else(|_| word.to_owned(), |number| number.to_string())
}

fn absolute(name: &str, zone: &str) -> String {
    match name {
        "@" => format!("{}.", domain(zone)),
        _ if name.contains('.') => format!("{}.", domain(name)),
        _ => format!("{}.{}.", domain(name), domain(zone)),
    }
}

/// How a cloud writes a byte of a TXT record that is not printable ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// `\DDD` in decimal, as zone files do.
    Decimal,
    /// `\DDD` in octal, as Route 53 does.
    Octal,
}

/// Plain text as a TXT record's quoted strings, of at most 255 bytes each, between spaces.
pub fn txt_quote(text: &str, escapes: Escapes) -> String {
    let escape = |&byte: &u8| match (byte, escapes) {
        (b'"' | b'\\', _) => format!("\\{}", char::from(byte)),
        (b' '..=b'~', _) => char::from(byte).to_string(),
        (_, Escapes::Decimal) => format!("\\{byte:03}"),
        (_, Escapes::Octal) => format!("\\{byte:03o}"),
    };
    let strings: Vec<String> = text
        .as_bytes()
        .chunks(TXT_STRING_BYTES)
        .map(|chunk| chunk.iter().map(escape).collect())
        .collect();
    format!("\"{}\"", strings.join("\" \""))
}

/// The plain text of a TXT record's quoted strings. A value that is not quoted is returned as it is.
pub fn txt_unquote(quoted: &str, escapes: Escapes) -> String {
    unquote(quoted.trim().as_bytes(), escapes).unwrap_or_else(|| quoted.to_owned())
}

fn unquote(mut rest: &[u8], escapes: Escapes) -> Option<String> {
    let radix = if escapes == Escapes::Octal { 8 } else { 10 };
    let (mut text, mut inside) = (Vec::new(), false);
    loop {
        rest = match (rest, inside) {
            ([], false) => return String::from_utf8(text).ok(),
            ([b'"', rest @ ..], _) => {
                inside = !inside;
                rest
            }
            ([b' ' | b'\t', rest @ ..], false) => rest,
            ([], true) | (_, false) => return None,
            ([b'\\', a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..], true) => {
                text.push(u8::from_str_radix(str::from_utf8(&[*a, *b, *c]).ok()?, radix).ok()?);
                rest
            }
            ([b'\\', byte, rest @ ..] | [byte, rest @ ..], true) => {
                text.push(*byte);
                rest
            }
        };
    }
}
