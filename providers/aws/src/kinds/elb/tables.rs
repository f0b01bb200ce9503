//! The lifecycles of balancers, target groups and listeners.

use kyku::provider::{Attribute, Key, Kind, List, Read, Reset, Sample, Sent};

use crate::kinds::{REGION, SETTLE};
use crate::tags::TAGS;

pub(crate) static BALANCER: Kind = Kind::new("load_balancer")
    .keys(&[
        REGION,
        TAGS,
        Key::new("Name").field("name").replaces(),
        Key::new("Scheme").field("public").replaces(),
        Key::new("Subnets").field("network").replaces().list(List::Set),
        Key::new("Type")
            .field("listeners")
            .replaces()
            .note("TCP and HTTP need different sorts of balancer"),
        Key::new("SecurityGroups").field("security_groups").updates("groups").list(List::Set),
    ])
    .attributes(&[Attribute::new("address", Sample::Host), Attribute::new("zone", Sample::Text)])
    .scope(&["Region"])
    .identity(&["Region", "Name"])
    .look_first()
    .settle(SETTLE);

pub(crate) static TARGET_GROUP: Kind = Kind::new("target_group")
    .keys(&[
        REGION,
        TAGS,
        Key::new("Name").field("name").replaces(),
        Key::new("VpcId").field("network").replaces(),
        // A group serves one balancer, so a new balancer gets new groups.
        Key::new("ForBalancer").replaces().sent(Sent::Never).read(Read::Never),
        Key::new("HealthCheckPath").field("health_path").updates("health"),
        Key::new("HealthCheckProtocol").updates("health"),
        Key::new("HealthCheckPort").updates("health").reset(Reset::To(r#""traffic-port""#)),
        Key::new("HealthCheckIntervalSeconds").updates("health").reset(Reset::To("30")),
        Key::new("HealthCheckTimeoutSeconds").updates("health"),
        Key::new("HealthyThresholdCount").updates("health").reset(Reset::To("5")),
        Key::new("UnhealthyThresholdCount").updates("health").reset(Reset::To("2")),
        Key::new("Matcher").updates("health").reset(Reset::Omit),
        Key::new("TargetIds")
            .field("targets")
            .updates("targets")
            .sent(Sent::AfterCreate)
            .read(Read::Directly)
            .list(List::Set),
    ])
    .scope(&["Region"])
    .identity(&["Region", "Name"])
    .look_first()
    .held_while_used()
    .settle(SETTLE);

pub(crate) static LISTENER: Kind = Kind::new("listener")
    .keys(&[
        REGION,
        TAGS,
        Key::new("Protocol").updates("listener"),
        Key::new("DefaultActions").updates("listener"),
        Key::new("Certificates").field("tls").updates("listener"),
        Key::new("SslPolicy").updates("listener").reset(Reset::Omit),
        Key::new("MutualAuthentication").updates("listener"),
    ])
    .scope(&["Region", "LoadBalancerArn"])
    .identity(&["LoadBalancerArn", "Port"])
    .look_first()
    .settle(SETTLE);
