//! Firewall rules.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::{Cidr, KubernetesCluster, SecurityGroup};
use crate::{Checks, Error, Handle, IntoField, Ref, Resource};

/// Traffic that a [`SecurityGroup`] allows.
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct Rule {
    /// The protocol.
    #[resource(default = "tcp", takes = r#""tcp", "udp", "icmp" or "all""#)]
    pub protocol: Protocol,
    /// A port or a range of them. TCP and UDP need it, and the others cannot have it.
    #[resource(takes = "a port such as `443`, or a range such as `1024..=5000`")]
    pub ports: Option<Ports>,
    /// Where the traffic comes from or, in `egress`, goes to.
    pub peers: Vec<Peer>,
}

crate::choice! {
    /// The protocol of a [`Rule`].
    pub enum Protocol {
        /// TCP.
        Tcp = "tcp",
        /// UDP.
        Udp = "udp",
        /// ICMP.
        Icmp = "icmp",
        /// Every protocol.
        All = "all",
    }
}

/// One port or a range of them. It prints as `443` or `1024-5000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Ports {
    /// The first port.
    pub from: u16,
    /// The last port, which is included.
    pub to: u16,
}

/// The other end of some traffic.
#[derive(Clone, Debug)]
pub enum Peer {
    /// A range of addresses.
    Cidr(Cidr),
    /// The machines of a security group.
    Group(Ref<SecurityGroup>),
    /// The nodes of a cluster.
    Cluster(Ref<KubernetesCluster>),
}

/// What [`Rule::from`] and [`Rule::to`] take.
#[diagnostic::on_unimplemented(
    message = "a peer is a CIDR range, a `&SecurityGroup` or a `&KubernetesCluster`",
    label = "this is none of them",
    note = "a range must be known when declaring: pass its text, not an output"
)]
pub trait IntoPeer {
    /// The peer.
    fn into_peer(self) -> Peer;
}

impl Rule {
    /// TCP to a port or a range of them.
    pub fn tcp(ports: impl Into<Ports>) -> Self {
        Self { protocol: Protocol::Tcp, ports: Some(ports.into()), peers: Vec::new() }
    }

    /// UDP to a port or a range of them.
    pub fn udp(ports: impl Into<Ports>) -> Self {
        Self { protocol: Protocol::Udp, ..Self::tcp(ports) }
    }

    /// ICMP.
    pub fn icmp() -> Self {
        Self { protocol: Protocol::Icmp, ..Self::all() }
    }

    /// Every protocol and port.
    pub fn all() -> Self {
        Self { protocol: Protocol::All, ports: None, peers: Vec::new() }
    }

    /// Adds a source, for `ingress`.
    #[must_use]
    pub fn from(mut self, peer: impl IntoPeer) -> Self {
        self.peers.push(peer.into_peer());
        self
    }

    /// Adds a destination, for `egress`.
    #[must_use]
    pub fn to(self, peer: impl IntoPeer) -> Self {
        self.from(peer)
    }

    /// Whether it covers `port`, by TCP or UDP.
    pub fn covers(&self, port: u16) -> bool {
        self.protocol == Protocol::All
            || self.ports.is_some_and(|ports| (ports.from..=ports.to).contains(&port))
    }

    /// Whether a peer is the whole internet.
    pub fn is_open_to_all(&self) -> bool {
        self.peers.iter().any(|peer| matches!(peer, Peer::Cidr(range) if range.is_anywhere()))
    }

    pub(super) fn validate(&self, place: &str, checks: &mut Checks) {
        let mut fault = |message: String, help: &str| {
            checks.error(Error::new(format!("`{place}` {message}")).help(help));
        };
        let protocol = self.protocol;
        match (matches!(protocol, Protocol::Tcp | Protocol::Udp), self.ports) {
            (true, None) => fault(
                format!("is a {protocol} rule with no `ports`"),
                "give a port, or `1..=65535` for all of them",
            ),
            (false, Some(_)) => fault(
                format!("has `ports`, which the protocol \"{protocol}\" does not take"),
                "remove `ports`, or use \"tcp\" or \"udp\"",
            ),
            (true, Some(ports)) if ports.from > ports.to => {
                fault("has an empty range of ports".into(), "put the lower port first");
            }
            _ => {}
        }
        if self.peers.is_empty() {
            fault("has no peers, so it allows nothing".into(), "add one, such as \"0.0.0.0/0\"");
        }
        for peer in &self.peers {
            peer.validate(place, checks);
        }
    }
}

impl From<u16> for Ports {
    fn from(port: u16) -> Self {
        Self { from: port, to: port }
    }
}

impl From<&u16> for Ports {
    fn from(port: &u16) -> Self {
        Self::from(*port)
    }
}

impl From<RangeInclusive<u16>> for Ports {
    fn from(range: RangeInclusive<u16>) -> Self {
        Self { from: *range.start(), to: *range.end() }
    }
}

impl From<Range<u16>> for Ports {
    fn from(range: Range<u16>) -> Self {
        match range.end.checked_sub(1) {
            Some(to) => Self { from: range.start, to },
            None => Self { from: 1, to: 0 },
        }
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to } = self;
        if from == to { write!(f, "{from}") } else { write!(f, "{from}-{to}") }
    }
}

impl Peer {
    pub(super) fn validate(&self, place: &str, checks: &mut Checks) {
        match self {
            Self::Cidr(range) => drop(checks.field(place, range.parse())),
            Self::Group(group) => checks.same_cloud(place, group),
            Self::Cluster(cluster) => checks.same_cloud(place, cluster),
        }
    }
}

super::from_text!(Peer, |text: &str| Peer::Cidr(text.into()));

impl From<Cidr> for Peer {
    fn from(range: Cidr) -> Self {
        Self::Cidr(range)
    }
}

impl From<&Cidr> for Peer {
    fn from(range: &Cidr) -> Self {
        Self::Cidr(range.clone())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Into<Peer>> IntoPeer for T {
    fn into_peer(self) -> Peer {
        self.into()
    }
}

macro_rules! handle_as_peer {
    ($($resource:ident => $variant:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<P> IntoPeer for &Handle<$resource, P> {
            fn into_peer(self) -> Peer {
                Peer::$variant(self.reference.clone())
            }
        }

        impl<P> IntoField<Peer, P> for &Handle<$resource, P> {
            fn into_field(self) -> Peer {
                self.into_peer()
            }
        }
    )*};
}

handle_as_peer!(SecurityGroup => Group, KubernetesCluster => Cluster);
