//! A company's rules, for every stack that depends on this crate.
//!
//! ```
//! fn declare(stack: &kyku::Stack) {
//!     policies::enforce_all(stack);
//! }
//! ```

use kyku::plan::Plan;
use kyku::policy::{Declaration, Findings, Policy};
use kyku::{Error, Stack};

/// Holds a stack to all three.
pub fn enforce_all(stack: &Stack) {
    stack.enforce(OwnerTag);
    stack.enforce(Imdsv2);
    stack.enforce(NoDeletesInProduction);
}

/// Everything that can be tagged has an owner. Outside production that is only advice.
pub struct OwnerTag;

impl Policy for OwnerTag {
    fn name(&self) -> &str {
        "owner-tag"
    }

    fn check_resource(&self, resource: &Declaration<'_>, findings: &mut Findings) {
        if !resource.takes_tags() || resource.tag("owner").is_set() {
            return;
        }
        let error = Error::new("it has no `owner` tag").help("tag it, its module or its provider");
        if resource.env() == "prod" { findings.refuse(error) } else { findings.warn(error) }
    }
}

/// An EC2 instance gives its credentials only to a caller with a session token, whether Kyku's
/// provider makes it or Terraform's.
pub struct Imdsv2;

impl Policy for Imdsv2 {
    fn name(&self) -> &str {
        "imdsv2"
    }

    fn check_resource(&self, resource: &Declaration<'_>, findings: &mut Findings) {
        let is_on_aws = resource.provider().split('.').next() == Some("aws");
        for part in resource.parts().filter(|_| !resource.is_lookup()) {
            let key = match part.kind() {
                "instance" if is_on_aws => "MetadataOptions.HttpTokens",
                "aws_instance" | "aws_launch_template" => "metadata_options.http_tokens",
                _ => continue,
            };
            if !part.key(key).is("required") {
                let help = format!("set `{key}` to \"required\"");
                findings.refuse(Error::new("it may answer IMDSv1").help(help));
            }
        }
    }
}

/// No plan deletes an object in production, in a replace or outright.
pub struct NoDeletesInProduction;

impl Policy for NoDeletesInProduction {
    fn name(&self) -> &str {
        "no-deletes-in-production"
    }

    fn check_plan(&self, plan: &Plan, findings: &mut Findings) {
        for change in plan.changes.iter().filter(|change| plan.env == "prod" && change.deletes) {
            let error = change.error(format!("this {} deletes an object", change.action));
            findings.refuse(error.help("apply `retain: true` first, which leaves it running"));
        }
    }
}
