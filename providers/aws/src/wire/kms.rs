//! The two operations of KMS. Their bodies are JSON as it stands, so they need no generated table.

use super::shape::{Operation, Protocol, Service};

static SERVICE: Service =
    Service { id: "KMS", prefix: "kms", signing_name: "kms", version: "2014-11-01" };

pub(crate) static ENCRYPT: Operation = operation("Encrypt");
pub(crate) static DECRYPT: Operation = operation("Decrypt");

const fn operation(name: &'static str) -> Operation {
    Operation {
        name,
        service: &SERVICE,
        protocol: Protocol::Json { target: "TrentService" },
        method: "POST",
        uri: "/",
        token: None,
        needs_checksum: false,
        input: &[],
        output: &[],
    }
}
