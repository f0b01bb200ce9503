//! `DnsZone` and `DnsRecord`, on Route 53.

use kyku::config::Untyped;
use kyku::provider::decide::unsupported;
use kyku::provider::{Part, PartRef, Parts};
use kyku::resources::{DnsRecord, DnsZone, ExistingDnsZone};
use kyku::{Result, Supports, value};

use crate::kinds::route53::record::RECORD;
use crate::kinds::route53::zone::ZONE;
use crate::{Aws, AwsDnsRecordCustomConfig, AwsDnsZoneCustomConfig, tags};

fn refuse_name(parts: &mut Parts<'_>, instead: &str) {
    if parts.explicit_name().is_some() {
        parts.error(unsupported("AWS", "name", instead));
    }
}

fn outputs(zone: &PartRef, domain: &str, parts: &mut Parts<'_>) {
    parts.output("domain", domain);
    for name in ["arn", "name_servers"] {
        parts.output(name, zone.attribute(name));
    }
}

impl Supports<DnsZone> for Aws {
    type CustomConfig = AwsDnsZoneCustomConfig;

    fn lower(&self, zone: &DnsZone, parts: &mut Parts<'_>) -> Result<()> {
        refuse_name(parts, "remove it: a zone's name is its `domain`");
        let body = value!({ "Name": zone.domain(), "Tags": tags::declared(parts) });
        outputs(&parts.main(Part::new(&ZONE, body)), &zone.domain(), parts);
        Ok(())
    }
}

impl Supports<ExistingDnsZone> for Aws {
    type CustomConfig = Untyped;

    fn lower(&self, zone: &ExistingDnsZone, parts: &mut Parts<'_>) -> Result<()> {
        let query = value!({ "Name": zone.domain(), "Id": zone.wanted_id() });
        outputs(&parts.main(Part::lookup(&ZONE, query)), &zone.domain(), parts);
        Ok(())
    }
}

impl Supports<DnsRecord> for Aws {
    type CustomConfig = AwsDnsRecordCustomConfig;

    fn lower(&self, record: &DnsRecord, parts: &mut Parts<'_>) -> Result<()> {
        refuse_name(parts, "remove it: a record's name is its `host`");
        if record.is_zones_own() {
            let instead = "give the `host` to delegate: Route 53 makes a zone's own NS record";
            parts.error(unsupported("AWS", "host", instead));
        }
        let answer = match &record.target {
            Some(balancer) => value!({
                "AliasTarget": {
                    "DNSName": balancer.output("address"),
                    "HostedZoneId": balancer.output("zone"),
                    "EvaluateTargetHealth": false,
                },
            }),
            None => value!({ "TTL": record.ttl, "Values": record.absolute_values() }),
        };
        if record.target.is_some() && record.ttl != 300 {
            let instead = "remove it: an alias record takes the balancer's own 60 seconds";
            parts.error(unsupported("AWS", "ttl", instead));
        }
        let body = value!({
            "HostedZoneId": record.zone.provider_id(),
            "Name": record.fqdn(),
            "Type": record.record_type.as_str(),
        });
        parts.main(Part::new(&RECORD, body).merged(answer));
        parts.output("fqdn", record.fqdn());
        Ok(())
    }
}
