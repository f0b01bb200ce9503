//! Ranges of addresses.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::{Error, Result, ToValue, Value};

/// A range of addresses, such as `"10.0.0.0/16"` or `"::/0"`. It prints in its canonical form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cidr(String);

super::from_text!(Cidr, Cidr::new);

impl Cidr {
    fn new(text: &str) -> Self {
        Self(text.parse::<IpNet>().map_or_else(|_| text.to_owned(), |range| range.to_string()))
    }

    /// The range as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The first address and the prefix length. It fails for a range that `validate` refuses.
    pub fn parse(&self) -> Result<(IpAddr, u8)> {
        self.range().map(|range| (range.addr(), range.prefix_len()))
    }

    /// Whether it is a range of IPv6 addresses.
    pub fn is_ipv6(&self) -> bool {
        self.0.contains(':')
    }

    /// Whether it is every address of its family.
    pub fn is_anywhere(&self) -> bool {
        self.range().is_ok_and(|range| range.prefix_len() == 0)
    }

    /// Whether it lies in one of the private IPv4 ranges of RFC 1918.
    pub fn is_private(&self) -> bool {
        ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]
            .into_iter()
            .any(|range| Self::from(range).contains(self))
    }

    /// Whether all of `other` lies in this range.
    pub fn contains(&self, other: &Cidr) -> bool {
        matches!((self.range(), other.range()), (Ok(outer), Ok(inner)) if outer.contains(&inner))
    }

    fn range(&self) -> Result<IpNet> {
        let text = &self.0;
        let Ok(range) = text.parse::<IpNet>() else {
            let help = match text.parse::<IpAddr>() {
                Ok(address) => format!("for that one address, write \"{}\"", IpNet::from(address)),
                Err(_) => "write an address and a prefix length, such as \"10.0.0.0/16\"".into(),
            };
            return Err(Error::new(format!("{text:?} is not a CIDR range")).help(help));
        };
        if range != range.trunc() {
            return Err(Error::new(format!("{text:?} has bits set after its prefix")).help(
                format!(
                    "write \"{}\" for the range, or \"{}\" for the one address",
                    range.trunc(),
                    IpNet::from(range.addr())
                ),
            ));
        }
        Ok(range)
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl ToValue for Cidr {
    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}
