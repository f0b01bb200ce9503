//! The groups of regions that share accounts, ARNs and domains.

/// One partition.
#[derive(PartialEq, Eq)]
pub(crate) struct Partition {
    /// What its ARNs start with, after `arn:`.
    pub name: &'static str,
    /// What its regions' names start with.
    prefix: &'static str,
    /// What its host names end with.
    pub domain: &'static str,
    /// The same, for hosts that answer IPv6 too.
    pub dual_stack_domain: &'static str,
    /// The region that its global services live in.
    pub home: &'static str,
}

const fn partition(
    [name, prefix, domain, dual_stack_domain, home]: [&'static str; 5],
) -> Partition {
    Partition { name, prefix, domain, dual_stack_domain, home }
}

static COMMERCIAL: Partition = partition(["aws", "", "amazonaws.com", "api.aws", "us-east-1"]);

static OTHERS: [Partition; 7] = [
    partition(["aws-cn", "cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn", "cn-north-1"]),
    partition(["aws-us-gov", "us-gov-", "amazonaws.com", "api.aws", "us-gov-west-1"]),
    partition(["aws-eusc", "eusc-", "amazonaws.eu", "api.amazonwebservices.eu", "eusc-de-east-1"]),
    partition(["aws-iso", "us-iso-", "c2s.ic.gov", "api.aws.ic.gov", "us-iso-east-1"]),
    partition(["aws-iso-b", "us-isob-", "sc2s.sgov.gov", "api.aws.scloud", "us-isob-east-1"]),
    partition([
        "aws-iso-e",
        "eu-isoe-",
        "cloud.adc-e.uk",
        "api.cloud-aws.adc-e.uk",
        "eu-isoe-west-1",
    ]),
    partition(["aws-iso-f", "us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov", "us-isof-south-1"]),
];

impl Partition {
    pub fn of(region: &str) -> &'static Self {
        OTHERS.iter().find(|it| region.starts_with(it.prefix)).unwrap_or(&COMMERCIAL)
    }
}
