//! Values that every cloud makes up or checks: times, addresses, names and key fingerprints.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::Ipv4Net;
use md5::{Digest, Md5};

/// When the things that an account starts with were made.
pub(super) const LONG_AGO: &str = "2024-01-01T00:00:00Z";

/// Stands in for any certificate that a cloud issues.
pub(super) const CERTIFICATE_PEM: &str =
    "-----BEGIN CERTIFICATE-----\nZmFrZQ==\n-----END CERTIFICATE-----\n";

pub(super) fn now() -> String {
    time_in(Duration::ZERO)
}

pub(super) fn time_in(delay: Duration) -> String {
    humantime::format_rfc3339_seconds(SystemTime::now() + delay).to_string()
}

pub(super) fn unix_time_in(delay: Duration) -> u64 {
    let since_epoch = (SystemTime::now() + delay).duration_since(SystemTime::UNIX_EPOCH);
    whole_seconds(since_epoch.unwrap_or_default())
}

/// Seconds, rounded up.
pub(super) fn whole_seconds(duration: Duration) -> u64 {
    duration.as_secs() + u64::from(duration.subsec_nanos() > 0)
}

/// A "public" address, from the range reserved for benchmarks, so that it reaches nobody.
pub(super) fn public_ipv4(serial: u64) -> String {
    Ipv4Addr::from_bits(0xC612_0000 + (serial % 0x2_0000) as u32).to_string()
}

/// The first four groups of an address in the range reserved for documentation.
pub(super) fn public_ipv6_prefix(serial: u64) -> String {
    format!("2001:db8:1:{:x}", serial % 0xffff + 1)
}

/// An IPv4 range with no host bits.
pub(super) fn range(text: &str) -> Option<Ipv4Net> {
    text.parse().ok().filter(|range: &Ipv4Net| range.trunc() == *range)
}

/// Whether all of `range` is in RFC 1918's blocks.
pub(super) fn is_private(range: Ipv4Net) -> bool {
    range.network().is_private() && range.broadcast().is_private()
}

pub(super) fn overlap(a: Ipv4Net, b: Ipv4Net) -> bool {
    a.contains(&b) || b.contains(&a)
}

/// The first address of a range, which clouds keep for the gateway.
pub(super) fn gateway(range: Ipv4Net) -> String {
    range.hosts().next().unwrap_or(range.addr()).to_string()
}

/// The lowest address after the gateway that is not `taken`.
pub(super) fn free_address(range: Ipv4Net, taken: &HashSet<&str>) -> Option<String> {
    let mut addresses = range.hosts().skip(1).map(|address| address.to_string());
    addresses.find(|address| !taken.contains(address.as_str()))
}

/// Whether `text` has only ASCII letters, digits and the characters of `extra`.
pub(super) fn made_of(text: &str, extra: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
}

/// Whether `text` is 1 to 63 such characters, with a letter or digit at both ends.
pub(super) fn is_word(text: &str, extra: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63 && made_of(text, extra) && text.starts_with(plain) && text.ends_with(plain)
}

/// Whether `text` is an RFC 1123 host name.
pub(super) fn is_host_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|label| is_word(label, "-"))
}

pub(super) fn is_lower_case(text: &str) -> bool {
    !text.contains(char::is_uppercase)
}

/// Whether `text` is a port or a range of them, such as `1024-5000`.
pub(super) fn is_port_range(text: &str) -> bool {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    matches!((low.parse::<u16>(), high.parse::<u16>()), (Ok(low), Ok(high)) if 0 < low && low <= high)
}

/// Whether `name` is `zone` or lies under it.
pub(super) fn is_within(name: &str, zone: &str) -> bool {
    format!(".{name}").ends_with(&format!(".{zone}"))
}

/// The MD5 fingerprint of an OpenSSH public key, or `None` if it is not one.
pub(super) fn ssh_fingerprint(public_key: &str) -> Option<String> {
    let mut words = public_key.split_whitespace();
    let algorithm = words.next()?;
    let blob = BASE64_STANDARD.decode(words.next()?).ok()?;
    // The blob repeats the algorithm's name after a four-byte length.
    if !blob.get(4..)?.starts_with(algorithm.as_bytes()) {
        return None;
    }
    let bytes: Vec<_> = Md5::digest(&blob).iter().map(|byte| format!("{byte:02x}")).collect();
    Some(bytes.join(":"))
}
