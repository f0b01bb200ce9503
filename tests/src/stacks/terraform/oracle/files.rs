//! The providers that need no server: random, tls, time, local and archive.

use kyku::prelude::*;
use kyku_terraform::configure;

use crate::stacks::terraform::providers::archive::*;
use crate::stacks::terraform::providers::local::*;
use crate::stacks::terraform::providers::random::*;
use crate::stacks::terraform::providers::time::*;
use crate::stacks::terraform::providers::tls::*;

pub fn declare(stack: &Stack, stage: u32) -> Result<()> {
    let random = stack.provider(configure!(RandomProvider {}));
    let tls = stack.provider(configure!(TlsProvider {}));
    let time = stack.provider(configure!(TimeProvider {}));
    let local = stack.provider(configure!(LocalProvider {}));
    let archive = stack.provider(configure!(ArchiveProvider {}));

    let (epoch, deadline) = infra! { time =>
        let epoch = resource TimeStatic {
            id: "epoch",
            rfc3339: if stage < 3 { "2030-01-02T03:04:05Z" } else { "2031-01-02T03:04:05Z" },
        };
        let deadline = resource TimeOffset {
            id: "deadline",
            base_rfc3339: "2030-01-01T00:00:00Z",
            offset_days: if stage < 2 { 7 } else { 8 },
            offset_hours: (stage < 4).then_some(2),
        };
        resource TimeRotating {
            id: "rotation",
            rfc3339: "2090-01-01T00:00:00Z",
            rotation_days: if stage < 2 { 30 } else { 60 },
        };
        resource TimeSleep {
            id: "pause",
            create_duration: if stage < 2 { "1ms" } else { "2ms" },
            triggers: { year: &epoch.year },
        };
        if stage >= 5 {
            resource TimeStatic { id: "adopted_time", rfc3339: "2020-02-12T06:36:13Z", triggers: {} };
        }
        (epoch, deadline)
    };

    let (password, order) = infra! { random =>
        let pet = resource RandomPet {
            id: "pet",
            length: 3,
            keepers: { epoch: &epoch.rfc3339 },
            create_before_destroy: true,
        };
        let password = resource RandomPassword {
            id: "password",
            length: if stage < 3 { 20 } else { 24 },
            special: false,
        };
        // The offset is updated, and its base stays known.
        resource RandomId { id: "suffix", byte_length: 8, keepers: { base: &deadline.base_rfc3339 } };
        resource RandomUuid { id: "uuid", keepers: { deadline: &deadline.rfc3339 } };
        resource RandomBytes { id: "bytes", length: 16, keepers: { pet: &pet.provider_id } };
        resource RandomString {
            id: "ignoring",
            length: 12 + stage,
            upper: stage < 4,
            ignore_changes: ["length"],
        };
        // Past what a float can hold.
        resource RandomInteger {
            id: "large",
            min: 4_611_686_018_427_387_905_u64,
            max: 4_611_686_018_427_387_905_u64,
        };
        let order = resource RandomShuffle {
            id: "order",
            input: if stage < 4 { ["a", "b", "c", "d"] } else { ["d", "c", "b", "a"] },
            seed: "fixed",
        };
        if stage >= 5 {
            resource RandomInteger { id: "adopted_number", min: 1, max: 50 };
        }
        (password, order)
    };

    let (certificate, public) = infra! { tls =>
        let authority_key = resource TlsPrivateKey { id: "authority_key", algorithm: "ED25519" };
        let key = resource TlsPrivateKey {
            id: "key",
            algorithm: "ECDSA",
            ecdsa_curve: if stage < 3 { "P256" } else { "P384" },
        };
        let authority = resource TlsSelfSignedCert {
            id: "authority",
            private_key_pem: &authority_key.private_key_pem,
            is_ca_certificate: true,
            validity_period_hours: 1000,
            early_renewal_hours: if stage < 2 { 1 } else { 2 },
            allowed_uses: ["cert_signing"],
            subject: [{ common_name: "Example CA", organization: "Example" }],
        };
        let request = resource TlsCertRequest {
            id: "request",
            private_key_pem: &key.private_key_pem,
            dns_names: (stage < 4).then_some(["example.com", "www.example.com"]),
            subject: [{ common_name: "example.com" }],
        };
        let certificate = resource TlsLocallySignedCert {
            id: "certificate",
            cert_request_pem: &request.cert_request_pem,
            ca_private_key_pem: &authority_key.private_key_pem,
            ca_cert_pem: &authority.cert_pem,
            validity_period_hours: 100,
            allowed_uses: ["server_auth", "digital_signature"],
        };
        let public = resource DataTlsPublicKey { id: "public", private_key_pem: &key.private_key_pem };
        (certificate, public)
    };

    infra! { local =>
        let seed = resource DataLocalFile { id: "seed", filename: "seed.txt" };
        resource LocalFile { id: "copy", filename: "out/copy.txt", content: &seed.content };
        let note = resource LocalFile {
            id: "note",
            filename: "out/note.txt",
            content: interpolate!("due {deadline.rfc3339}, first {}", order.result.item(0)),
            file_permission: (stage < 4).then_some("0600"),
        };
        let read_back = resource DataLocalFile { id: "read_back", filename: &note.filename };
        resource LocalFile { id: "digest", filename: "out/digest.txt", content: &read_back.content_sha1 };
        resource LocalFile { id: "pem", filename: "keys/cert.pem", content: &certificate.cert_pem };
        resource LocalFile { id: "ssh", filename: "keys/key.pub", content: &public.public_key_openssh };
        if stage < 5 {
            resource LocalSensitiveFile { id: "login", filename: "keys/login", content: &password.result };
        }
    }

    infra! { archive =>
        let mut sources = [("a.txt", "one"), ("b.txt", if stage < 3 { "two" } else { "three" })];
        if stage >= 4 {
            sources.reverse();
        }
        resource ArchiveFile {
            id: "bundle",
            type: "zip",
            output_path: "out/bundle.zip",
            source: [
                { filename: sources[0].0, content: sources[0].1 },
                { filename: sources[1].0, content: sources[1].1 },
            ],
        };
    }
    Ok(())
}
