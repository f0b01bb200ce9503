//! What the generated tables are made of.

pub(super) use Shape::*;

/// One service.
pub(super) struct Service {
    /// Its name in settings, such as `AWS_ENDPOINT_URL_<SERVICE>`.
    pub id: &'static str,
    /// What its host names start with.
    pub prefix: &'static str,
    pub signing_name: &'static str,
    pub version: &'static str,
}

impl Service {
    pub fn is_s3(&self) -> bool {
        self.prefix == "s3"
    }
}

/// One operation of one service.
pub(crate) struct Operation {
    pub name: &'static str,
    pub(super) service: &'static Service,
    pub(super) protocol: Protocol,
    pub(super) method: &'static str,
    /// The path, with each label in braces, and any fixed query.
    pub(super) uri: &'static str,
    /// The member that makes it safe to repeat.
    pub(super) token: Option<&'static str>,
    pub(super) needs_checksum: bool,
    /// For a JSON protocol, only the members that are not in the body.
    pub(super) input: &'static [Member],
    pub(super) output: &'static [Member],
}

impl Operation {
    /// What errors call it. KMS's verbs say nothing without their service.
    pub fn title(&self) -> String {
        let service = if self.service.prefix == "kms" { "kms:" } else { "" };
        format!("{service}{}", self.name)
    }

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
pub(super) enum Protocol {
    Ec2,
    Query,
    Json { target: &'static str },
    RestJson,
    Xml { root: &'static str, namespace: &'static str },
}

/// Its name in JSON, its name on the wire, where it goes, and what it holds.
pub(super) struct Member(pub &'static str, pub &'static str, pub Place, pub &'static Shape);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Body,
    /// In the body, as a list with no element around its items.
    Flattened,
    /// It is the whole body.
    Payload,
    Query,
    Header,
    /// In the path.
    Label,
}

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
