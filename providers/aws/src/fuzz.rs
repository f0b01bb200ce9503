//! What `cargo fuzz` holds this crate's parsers to. Each function gives `None` for input that is
//! refused, and panics if it finds a fault.

use crate::wire::tables::{acm, ec2, eks, elbv2, iam, rds, route53, s3, secretsmanager, sts};
use crate::wire::{ServiceError, decode};

/// The first line names an operation, and the rest is its reply. No reply, as a success or as an
/// error, is a reason to panic.
pub fn aws_reply(bytes: &[u8]) -> Option<()> {
    let (name, body) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')?);
    let services = [
        acm::ALL,
        ec2::ALL,
        eks::ALL,
        elbv2::ALL,
        iam::ALL,
        rds::ALL,
        route53::ALL,
        s3::ALL,
        secretsmanager::ALL,
        sts::ALL,
    ];
    let operation = services.into_iter().flatten().find(|it| it.name.as_bytes() == name)?;
    let error = ServiceError::read(operation, &http::Response::new(body.to_vec()));
    (decode(operation, body).is_ok() || error.code.is_some()).then_some(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// A seed that is refused would leave the fuzzer at the parser's door.
    #[test]
    fn every_seed_is_read() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
        let each = |target: &str, is_read: fn(&[u8]) -> bool| {
            for seed in fs::read_dir(seeds.join(target)).unwrap() {
                let path = seed.unwrap().path();
                assert!(is_read(&fs::read(&path).unwrap()), "{}", path.display());
            }
        };
        each("aws_reply", |bytes| super::aws_reply(bytes).is_some());
    }
}
