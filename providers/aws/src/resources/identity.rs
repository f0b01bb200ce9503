//! `Identity`: an IAM role that EC2 may assume, and its instance profile.

use std::collections::BTreeSet;

use kyku::provider::{Naming, Part, Parts};
use kyku::resources::Identity;
use kyku::{Ref, Result, Supports, Value, value};
use serde_json::json;

use crate::kinds::iam::profile::PROFILE;
use crate::kinds::iam::role::ROLE;
use crate::{Aws, AwsIdentityCustomConfig, tags};

pub(super) const NAMING: Naming = Naming::up_to(64);

/// A role that `service` may assume.
pub(super) fn role(name: Value, service: &str, policies: Value, tags: &Value) -> Part {
    let statement = json!({
        "Effect": "Allow",
        "Principal": { "Service": format!("{service}.amazonaws.com") },
        "Action": "sts:AssumeRole",
    });
    let body = value!({
        "RoleName": name,
        "AssumeRolePolicyDocument": json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string(),
        "PolicyArns": policies,
        "Tags": tags,
    });
    Part::new(&ROLE, body)
}

impl Supports<Identity> for Aws {
    type CustomConfig = AwsIdentityCustomConfig;

    fn lower(&self, identity: &Identity, parts: &mut Parts<'_>) -> Result<()> {
        let roles = identity.roles.iter().filter_map(Ref::declared);
        let managed: BTreeSet<_> = roles.flat_map(|role| &role.managed_policies).collect();
        let own = identity.roles.iter().map(Ref::provider_id);
        let policies = own.chain(managed.into_iter().map(|arn| value!(arn))).collect();
        let tags = tags::declared_plainly(parts);
        let main = parts.main(role(parts.name(NAMING), "ec2", policies, &tags));
        let body = value!({
            "InstanceProfileName": parts.name(NAMING),
            "RoleName": main,
            "ForRole": main.attribute("arn"),
            "Tags": tags,
        });
        let profile = parts.add("profile", Part::new(&PROFILE, body));
        parts.output("profile", &profile);
        parts.output("instance_profile_name", profile);
        parts.output("name", main.attribute("name"));
        parts.output("arn", main.attribute("arn"));
        parts.output("principal", main.attribute("arn"));
        Ok(())
    }
}
