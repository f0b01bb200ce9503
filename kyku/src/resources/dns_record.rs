//! DNS records.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::dns_zone::check_name;
use super::{DnsZone, LoadBalancer};
use crate::provider::forms;
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Result, Text, ToValue, Value};

/// All the records of one name and type.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = DnsRecordOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct DnsRecord {
    /// The zone that it is in.
    #[resource(replace)]
    pub zone: Ref<DnsZone>,
    /// Its name within the zone. `"@"` is the zone itself.
    #[resource(replace)]
    pub host: String,
    /// Its type.
    #[resource(replace, default = "A")]
    #[resource(takes = r#""A", "AAAA", "CNAME", "TXT", "MX", "NS", "SRV" or "CAA""#)]
    pub record_type: RecordType,
    /// Its values, as in a zone file, except that TXT is plain text with no quoting.
    #[resource(default)]
    pub values: Vec<Text>,
    /// The balancer that it points at, in place of `values`.
    pub target: Option<Ref<LoadBalancer>>,
    /// How many seconds resolvers may keep it.
    #[resource(default = 300)]
    pub ttl: u32,
}

/// The outputs of a [`DnsRecord`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct DnsRecordOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its full name, with no final dot.
    pub fqdn: Output<String>,
}

crate::__no_id!(DnsRecordOutputs);

crate::choice! {
    /// The type of a [`DnsRecord`].
    #[non_exhaustive]
    pub enum RecordType {
        /// An IPv4 address.
        A = "A",
        /// An IPv6 address.
        Aaaa = "AAAA",
        /// Another name.
        Cname = "CNAME",
        /// Text.
        Txt = "TXT",
        /// A mail server: `10 mail.example.com.`
        Mx = "MX",
        /// A name server.
        Ns = "NS",
        /// A service: `10 5 5060 sip.example.com.`
        Srv = "SRV",
        /// Who may issue certificates: `0 issue "letsencrypt.org"`
        Caa = "CAA",
    }
}

impl DnsRecord {
    /// Whether it is the NS record that the cloud makes with every zone.
    pub fn is_zones_own(&self) -> bool {
        self.record_type == RecordType::Ns && self.relative_host() == "@"
    }

    /// The full name in lower case, with no final dot. A `host` that ends in the zone's domain
    /// does not get it twice.
    pub fn fqdn(&self) -> String {
        let (host, zone) = (forms::domain(&self.host), self.zone.domain());
        if host == "@" {
            zone
        } else if forms::is_in_zone(&host, &zone) {
            host
        } else {
            format!("{host}.{zone}")
        }
    }

    /// The name within the zone in lower case, or `"@"`.
    pub fn relative_host(&self) -> String {
        let suffix = format!(".{}", self.zone.domain());
        self.fqdn().strip_suffix(&suffix).unwrap_or("@").to_owned()
    }

    /// Each of `values` in the form of [`forms::record_value`].
    pub fn absolute_values(&self) -> Vec<Value> {
        let absolute = |value: &Text| {
            let (record_type, zone) = (self.record_type, self.zone.domain());
            let form = move |text: String| forms::record_value(record_type.as_str(), &text, &zone);
            value.to_value().map(form)
        };
        self.values.iter().map(absolute).collect()
    }

    fn validate(&self, checks: &mut Checks) {
        checks.field("host", self.check_host());
        if let Err(error) = self.check_shape() {
            checks.error(error);
        }
        let mut known = Vec::new();
        for value in self.values.iter().filter_map(Text::as_str) {
            let absolute =
                forms::record_value(self.record_type.as_str(), value, &self.zone.domain());
            checks.field("values", check_value(self.record_type, value, &absolute));
            known.push(absolute);
        }
        checks.distinct("values", known);
    }

    fn check_host(&self) -> Result<()> {
        let (host, zone) = (&self.host, self.zone.domain());
        if host.trim().is_empty() {
            return Err(Error::new("it is empty").help("write \"@\" for the zone itself"));
        }
        if host.ends_with('.') && !forms::is_in_zone(&forms::domain(host), &zone) {
            return Err(Error::new(format!("{host:?} is outside the zone {zone:?}"))
                .help("give the name within the zone, with no final dot, such as \"www\""));
        }
        // A bad domain is the zone's error, not this record's.
        if check_name(&zone).is_ok() { check_name(&self.fqdn()) } else { Ok(()) }
    }

    fn check_shape(&self) -> Result<()> {
        let is_cname = self.record_type == RecordType::Cname;
        let (message, help) = if self.values.is_empty() && self.target.is_none() {
            ("the record has neither `values` nor `target`", "give one of them")
        } else if !self.values.is_empty() && self.target.is_some() {
            ("the record has both `values` and `target`", "remove one of them")
        } else if self.target.is_some()
            && !matches!(self.record_type, RecordType::A | RecordType::Aaaa)
        {
            ("`target` makes an address record", "remove `record_type`, or use `values`")
        } else if is_cname && self.values.len() > 1 {
            ("a CNAME has one value", "remove the others")
        } else if is_cname && self.relative_host() == "@" {
            ("a CNAME cannot stand at the zone itself", "use an A record, or `target`")
        } else if i32::try_from(self.ttl).is_err() {
            ("`ttl` is more than DNS allows", "use at most 2147483647 seconds")
        } else {
            return Ok(());
        };
        Err(Error::new(message).help(help))
    }
}

fn check_value(record_type: RecordType, declared: &str, absolute: &str) -> Result<()> {
    let words: Vec<&str> = absolute.split(' ').collect();
    let numbers_then_name = |count: usize| {
        words.split_last().is_some_and(|(name, numbers)| {
            numbers.len() == count
                && numbers.iter().all(|number| number.parse::<u16>().is_ok())
                && (check_name(name).is_ok() || (count > 0 && *name == "."))
        })
    };
    let (fits, example) = match record_type {
        RecordType::A => (absolute.parse::<Ipv4Addr>().is_ok(), "192.0.2.1"),
        RecordType::Aaaa => (absolute.parse::<Ipv6Addr>().is_ok(), "2001:db8::1"),
        RecordType::Cname | RecordType::Ns => (numbers_then_name(0), "host.example.com."),
        RecordType::Mx => (numbers_then_name(1), "10 mail.example.com."),
        RecordType::Srv => (numbers_then_name(3), "10 5 5060 sip.example.com."),
        RecordType::Caa => (
            matches!(words.as_slice(), [flags, _, _, ..] if flags.parse::<u8>().is_ok()),
            "0 issue letsencrypt.org",
        ),
        RecordType::Txt => return Ok(()),
    };
    if fits {
        return Ok(());
    }
    Err(Error::new(format!("{declared:?} is not a value for a record of type {record_type}"))
        .help(format!("write it like \"{example}\", or change `record_type`")))
}
