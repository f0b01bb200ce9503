//! A balancer's managed certificates, and the DNS records that prove their domains.

use std::collections::BTreeMap;

use kyku::provider::forms::domain;
use kyku::provider::{Part, PartRef, Parts};
use kyku::resources::{DnsZone, Tls};
use kyku::{Ref, ToValue, Value, value};
use serde::Deserialize;

use crate::kinds::acm::{CERTIFICATE, ISSUE};
use crate::kinds::route53::record::RECORD;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Proof {
    name: String,
    value: String,
}

/// Listeners may share a certificate, and certificates a record.
pub(super) struct Certificates<'a> {
    region: &'a str,
    tags: &'a Value,
    issued: BTreeMap<String, PartRef>,
    records: BTreeMap<String, PartRef>,
}

impl<'a> Certificates<'a> {
    pub fn new(region: &'a str, tags: &'a Value) -> Self {
        Self { region, tags, issued: BTreeMap::new(), records: BTreeMap::new() }
    }

    /// The ARN of a certificate that is ready for use.
    pub fn arn(&mut self, parts: &mut Parts<'_>, tls: &Tls) -> Value {
        let (zone, domains) = match tls {
            Tls::Existing(arn) => return arn.to_value(),
            Tls::Managed { zone, domains, .. } => (zone, domains),
        };
        // Other domains make another part, which is in use before the old one is deleted.
        let mut domains = domains.clone();
        domains.sort_by_key(|domain| (domain.len(), domain.clone()));
        let name = domains.join("+");
        if let Some(issued) = self.issued.get(&name) {
            return issued.id();
        }
        let body = value!({
            "Region": self.region,
            "DomainName": domains.first(),
            "SubjectAlternativeNames": domains.get(1..).filter(|others| !others.is_empty()),
            "ValidationMethod": "DNS",
            "Tags": self.tags,
        });
        let certificate = parts.add(&format!("certificate-{name}"), Part::new(&CERTIFICATE, body));
        let records: Value =
            domains.iter().map(|it| self.record(parts, zone, &certificate, it)).collect();
        let body = value!({ "Region": self.region, "CertificateArn": certificate });
        let issued = parts.add(&format!("issue-{name}"), Part::new(&ISSUE, body).after(records));
        self.issued.entry(name).or_insert(issued).id()
    }

    /// A domain and its wildcard are proved by one record.
    fn record(
        &mut self,
        parts: &mut Parts<'_>,
        zone: &Ref<DnsZone>,
        certificate: &PartRef,
        name: &str,
    ) -> PartRef {
        let base = name.trim_start_matches("*.");
        let from_proof = |pick: fn(&Proof) -> String| {
            let name = name.to_owned();
            // The sandbox has no proofs to give.
            certificate.attribute("proofs").map(move |proofs: BTreeMap<String, Proof>| {
                proofs.get(&name).map_or_else(|| format!("_proof.{name}"), pick)
            })
        };
        let record = self.records.entry(base.to_owned()).or_insert_with(|| {
            let body = value!({
                "HostedZoneId": zone.provider_id(),
                "Name": from_proof(|proof| domain(&proof.name)),
                "Type": "CNAME",
                "TTL": 300,
                "Values": [from_proof(|proof| format!("{}.", domain(&proof.value)))],
            });
            parts.add(&format!("proof-{base}"), Part::new(&RECORD, body))
        });
        record.clone()
    }
}
