//! Where a service is, as the SDK's endpoint rules have it.

use aws_config::SdkConfig;
use aws_types::service_config::ServiceConfigKey;
use kyku::{Error, Result};

use super::shape::Service;
use crate::partition::Partition;

/// In GovCloud, the usual hosts of these meet FIPS 140 already.
const ALWAYS_FIPS: [&str; 6] = ["acm", "ec2", "eks", "elasticloadbalancing", "rds", "sts"];

pub(super) struct Endpoint<'a> {
    /// The address, with no final slash.
    pub url: String,
    pub signing_region: &'a str,
    /// Whether it was configured, and may be a stand-in for AWS.
    pub is_custom: bool,
}

/// Which of a service's hosts is wanted.
#[derive(Clone, Copy)]
struct Variant {
    partition: &'static Partition,
    is_fips: bool,
    is_dual_stack: bool,
}

pub(super) fn resolve<'a>(
    config: &SdkConfig,
    service: &Service,
    region: &'a str,
) -> Result<Endpoint<'a>> {
    // It becomes part of a host name.
    if region.is_empty() || !region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(Error::new(format!("{region:?} is not a region")).help("check AWS_REGION"));
    }
    let variant = Variant {
        partition: Partition::of(region),
        is_fips: config.use_fips().unwrap_or_default(),
        is_dual_stack: config.use_dual_stack().unwrap_or_default(),
    };
    if let Some(url) = configured(config, service.id) {
        // Nothing says that such an address keeps the promise. ACM alone takes it on trust.
        if (variant.is_fips || variant.is_dual_stack) && service.prefix != "acm" {
            return Err(Error::new(
                "an endpoint of your own cannot be combined with FIPS or dual-stack",
            )
            .help(
                "unset AWS_ENDPOINT_URL, or AWS_USE_FIPS_ENDPOINT and AWS_USE_DUALSTACK_ENDPOINT",
            ));
        }
        let url = url.trim().trim_end_matches('/').to_owned();
        return Ok(Endpoint { url, signing_region: region, is_custom: true });
    }
    let (host, signing_region) = match (service.prefix, variant.partition.name) {
        ("route53", "aws-cn") => (variant.global_host("route53"), "cn-northwest-1"),
        (prefix @ ("iam" | "route53"), _) => (variant.global_host(prefix), variant.partition.home),
        ("s3", "aws-cn") if variant.is_fips => {
            return Err(
                Error::new("S3 has no FIPS endpoint in China").help("unset AWS_USE_FIPS_ENDPOINT")
            );
        }
        (prefix, _) => (variant.regional_host(prefix, region), region),
    };
    Ok(Endpoint { url: format!("https://{host}"), signing_region, is_custom: false })
}

/// The service's own address from the environment or the profile, or else that for all services.
pub(crate) fn configured(config: &SdkConfig, service_id: &str) -> Option<String> {
    let key = ServiceConfigKey::builder().service_id(service_id);
    let key = key.env("AWS_ENDPOINT_URL").profile("endpoint_url").build().ok()?;
    let own = config.service_config().and_then(|settings| settings.load_config(key));
    own.or_else(|| config.endpoint_url().map(str::to_owned))
}

impl Variant {
    fn fips(self) -> &'static str {
        if self.is_fips { "-fips" } else { "" }
    }

    fn domain(self) -> &'static str {
        if self.is_dual_stack { self.partition.dual_stack_domain } else { self.partition.domain }
    }

    fn regional_host(self, prefix: &str, region: &str) -> String {
        let (fips, plain) = (self.fips(), self.partition.domain);
        let is_only_fips = self.is_fips && !self.is_dual_stack;
        match (prefix, self.partition.name) {
            ("s3", _) if self.is_dual_stack => format!("s3{fips}.dualstack.{region}.{plain}"),
            ("eks", "aws") if is_only_fips => format!("fips.eks.{region}.{plain}"),
            (_, "aws-us-gov") if is_only_fips && ALWAYS_FIPS.contains(&prefix) => {
                format!("{prefix}.{region}.{plain}")
            }
            // These answer IPv6 under their usual names.
            ("secretsmanager", "aws" | "aws-us-gov") => format!("{prefix}{fips}.{region}.{plain}"),
            ("secretsmanager", "aws-cn") if !self.is_fips => format!("{prefix}.{region}.{plain}"),
            _ => format!("{prefix}{fips}.{region}.{}", self.domain()),
        }
    }

    fn global_host(self, prefix: &str) -> String {
        let (fips, domain, partition) = (self.fips(), self.domain(), self.partition.name);
        let is_named_global = match partition {
            "aws" => true,
            "aws-cn" | "aws-eusc" => !self.is_fips,
            _ => false,
        };
        let is_named_by_region = match partition {
            "aws" => false,
            "aws-iso" | "aws-iso-b" => true,
            _ => !self.is_fips,
        };
        if partition == "aws-us-gov" {
            format!("{prefix}.us-gov.{domain}")
        } else if self.is_dual_stack && is_named_global {
            format!("{prefix}{fips}.global.{domain}")
        } else if prefix == "iam" && !self.is_dual_stack && is_named_by_region {
            format!("{prefix}{fips}.{}.{domain}", self.partition.home)
        } else {
            format!("{prefix}{fips}.{domain}")
        }
    }
}
