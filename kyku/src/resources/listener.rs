//! The ports that a load balancer serves.

use super::DnsZone;
use super::dns_zone::check_name;
use crate::provider::forms;
use crate::{Checks, Error, Handle, Ref, Resource, Text};

/// One port of a [`LoadBalancer`](super::LoadBalancer).
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct Listener {
    /// The port that clients connect to.
    pub port: u16,
    /// What clients speak.
    #[resource(default = "http", takes = r#""http", "https" or "tcp""#)]
    pub protocol: ListenerProtocol,
    /// The port on the targets.
    #[resource(default = port)]
    pub target_port: u16,
    /// The certificate. HTTPS needs it, and the others cannot have it.
    #[resource(takes = "`Tls::managed(&zone, domains)` or `Tls::existing(id)`")]
    pub tls: Option<Tls>,
}

crate::choice! {
    /// The protocol of a [`Listener`].
    pub enum ListenerProtocol {
        /// HTTP.
        Http = "http",
        /// HTTPS, which ends at the balancer.
        Https = "https",
        /// TCP, passed through.
        Tcp = "tcp",
    }
}

/// The certificate of an HTTPS [`Listener`].
#[derive(Clone, Debug)]
pub enum Tls {
    /// One that the cloud issues and renews.
    #[non_exhaustive]
    Managed {
        /// The zone that proves ownership.
        zone: Ref<DnsZone>,
        /// Full names in that zone, in lower case with no final dot.
        domains: Vec<String>,
    },
    /// The cloud's id of one that exists already.
    Existing(Text),
}

impl Tls {
    /// A certificate that the cloud issues and renews, for full names in `zone`.
    pub fn managed<P>(
        zone: &Handle<DnsZone, P>,
        domains: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let domains = domains.into_iter().map(|name| forms::domain(name.as_ref())).collect();
        Self::Managed { zone: zone.reference.clone(), domains }
    }

    /// A certificate that exists already, by the cloud's id for it.
    pub fn existing(provider_id: impl Into<Text>) -> Self {
        Self::Existing(provider_id.into())
    }

    fn validate(&self, place: &str, checks: &mut Checks) {
        let Self::Managed { zone, domains } = self else {
            return;
        };
        checks.same_cloud(place, zone);
        checks.distinct(place, domains);
        let zone = zone.domain();
        if domains.is_empty() {
            checks.error(
                Error::new(format!("`{place}` has a certificate for no domain"))
                    .help(format!("name one, such as \"www.{zone}\"")),
            );
        }
        for domain in domains {
            if checks.field(place, check_name(domain)).is_some()
                && !forms::is_in_zone(domain, &zone)
            {
                checks.error(
                    Error::new(format!("`{place}`: {domain:?} is outside the zone {zone:?}"))
                        .help(format!("give full names, such as \"www.{zone}\"")),
                );
            }
        }
    }
}

impl From<&Tls> for Tls {
    fn from(tls: &Tls) -> Self {
        tls.clone()
    }
}

impl Listener {
    /// HTTP on `port`, to the same port of the targets.
    pub fn http(port: u16) -> Self {
        Self { port, protocol: ListenerProtocol::Http, target_port: port, tls: None }
    }

    /// HTTPS on `port`, to the same port of the targets.
    pub fn https(port: u16, tls: Tls) -> Self {
        Self { protocol: ListenerProtocol::Https, tls: Some(tls), ..Self::http(port) }
    }

    /// TCP on `port`, to the same port of the targets.
    pub fn tcp(port: u16) -> Self {
        Self { protocol: ListenerProtocol::Tcp, ..Self::http(port) }
    }

    /// Sends the traffic to this port of the targets.
    #[must_use]
    pub fn to(self, target_port: u16) -> Self {
        Self { target_port, ..self }
    }

    pub(super) fn validate(&self, place: &str, checks: &mut Checks) {
        if self.port == 0 || self.target_port == 0 {
            checks.error(Error::new(format!("`{place}` uses port 0")).help("use 1 to 65535"));
        }
        match (self.protocol == ListenerProtocol::Https, &self.tls) {
            (true, Some(tls)) => tls.validate(place, checks),
            (true, None) => checks.error(
                Error::new(format!("`{place}` is https and has no `tls`"))
                    .help("add `tls: Tls::managed(&zone, domains)` or `tls: Tls::existing(id)`"),
            ),
            (false, Some(_)) => checks.error(
                Error::new(format!("`{place}` has `tls` and is not https"))
                    .help("add `protocol: \"https\"`, or remove `tls`"),
            ),
            (false, None) => {}
        }
    }
}
