//! What the generated tables are made of.

pub(super) use Shape::*;

use super::exchange::Sending;
pub(super) use super::exchange::{Call, sending};

/// One operation of one service.
pub(crate) struct Operation {
    pub name: &'static str,
    pub(super) protocol: Protocol,
    /// For a JSON protocol, only the members that are not in the body.
    pub(super) input: &'static [Member],
    pub(super) output: &'static [Member],
    pub(super) send: fn(&Call<'_>) -> Sending,
}

impl Operation {
    /// Whether its request has this member. Not for JSON protocols.
    pub fn takes(&self, name: &str) -> bool {
        self.members().any(|member| member == name)
    }

    /// The members of its request. Not for JSON protocols.
    pub fn members(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.input.iter().map(|member| member.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "full"), allow(dead_code, reason = "depends on the services built"))]
pub(super) enum Protocol {
    Ec2,
    Query,
    Json,
    Xml { root: &'static str, namespace: &'static str },
}

/// Its name in JSON, its name on the wire, where it goes, and what it holds.
pub(super) struct Member(pub &'static str, pub &'static str, pub Place, pub &'static Shape);

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "full"), allow(dead_code, reason = "depends on the services built"))]
pub(super) enum Place {
    Body,
    /// In the body, as a list with no element around its items.
    Flattened,
    /// It is the whole body.
    Payload,
    Query,
    Header,
    /// It is handed to the SDK, which puts it in the address.
    Label,
}

#[cfg_attr(not(feature = "full"), allow(dead_code, reason = "depends on the services built"))]
pub(super) enum Shape {
    Text,
    Number,
    Boolean,
    /// Text in JSON, and base64 on the wire.
    Blob,
    /// The name of each item's element, and its shape.
    List(&'static str, &'static Shape),
    Map(&'static Shape),
    Structure(&'static [Member]),
}
