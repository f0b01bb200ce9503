//! DNS zones.

use super::ExistingDnsZone;
use crate::provider::forms;
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Result};

/// A public DNS zone.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = DnsZoneOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct DnsZone {
    /// Its domain, such as `"example.com"`.
    #[resource(replace)]
    pub domain: String,
}

/// The outputs of a [`DnsZone`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct DnsZoneOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// The servers to give to the domain's registrar.
    pub name_servers: Output<Vec<String>>,
    /// Its domain, with no final dot.
    pub domain: Output<String>,
    /// The managed zone's name. GCP only.
    pub name: Output<String>,
}

crate::__no_id!(DnsZoneOutputs);

impl DnsZone {
    /// The domain in lower case, with no final dot.
    pub fn domain(&self) -> String {
        forms::domain(&self.domain)
    }

    fn validate(&self, checks: &mut Checks) {
        checks.field("domain", check_domain(&self.domain));
    }
}

impl Ref<DnsZone> {
    /// The zone's domain in lower case, with no final dot, whether it was declared or looked up.
    pub fn domain(&self) -> String {
        let found = || self.origin.downcast_ref().map(ExistingDnsZone::domain);
        self.declared().map(DnsZone::domain).or_else(found).unwrap_or_default()
    }
}

pub(super) fn check_domain(text: &str) -> Result<()> {
    if text.contains('*') {
        return Err(
            Error::new(format!("{text:?} is a wildcard, not a domain")).help("remove the `*.`")
        );
    }
    check_name(text)
}

/// Checks a DNS name, whose first label may be `*`.
pub(super) fn check_name(text: &str) -> Result<()> {
    let name = forms::domain(text);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    };
    if name.len() <= 253 && name.strip_prefix("*.").unwrap_or(&name).split('.').all(is_label) {
        return Ok(());
    }
    let help = if text.is_ascii() {
        "use labels of up to 63 letters, digits and `-` between dots, such as \"example.com\""
    } else {
        "write an international name in its `xn--` form"
    };
    Err(Error::new(format!("{text:?} is not a DNS name")).help(help))
}
