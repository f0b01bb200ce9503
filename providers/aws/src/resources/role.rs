//! `Role`: a managed policy.

use kyku::provider::{Naming, Part, Parts};
use kyku::resources::{Access, Grant, GrantTarget, Role};
use kyku::{Error, Json, Result, Supports, Value, value};

use crate::kinds::iam::policy::POLICY;
use crate::{Aws, AwsRoleCustomConfig, tags};

fn allow(actions: &[impl AsRef<str>], resources: Value) -> Value {
    let actions: Value = actions.iter().map(AsRef::as_ref).collect();
    value!({ "Effect": "Allow", "Action": actions, "Resource": resources })
}

fn statement(grant: &Grant) -> Value {
    let actions: &[&str] = match (&grant.target, grant.access) {
        (GrantTarget::Bucket(_), Access::Read) => {
            &["s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket"]
        }
        (GrantTarget::Bucket(_), Access::Write) => {
            &["s3:AbortMultipartUpload", "s3:DeleteObject", "s3:PutObject"]
        }
        (GrantTarget::Secret(_), Access::Read) => {
            &["secretsmanager:DescribeSecret", "secretsmanager:GetSecretValue"]
        }
        (GrantTarget::Secret(_), Access::Write) => &["secretsmanager:PutSecretValue"],
    };
    let resources = match &grant.target {
        GrantTarget::Bucket(bucket) => {
            value!([bucket.output("arn"), Value::concat(vec![bucket.output("arn"), value!("/*")])])
        }
        GrantTarget::Secret(secret) => value!([secret.output("arn")]),
    };
    allow(actions, resources)
}

impl Supports<Role> for Aws {
    type CustomConfig = AwsRoleCustomConfig;

    fn lower(&self, role: &Role, parts: &mut Parts<'_>) -> Result<()> {
        for arn in role
            .managed_policies
            .iter()
            .filter(|it| !it.starts_with("arn:") || !it.contains(":policy/"))
        {
            let error =
                Error::new(format!("`managed_policies`: {arn:?} is not the ARN of a policy"));
            parts.error(
                error.help("write it in full, as \"arn:aws:iam::aws:policy/ReadOnlyAccess\""),
            );
        }
        let everywhere =
            (!role.permissions.is_empty()).then(|| allow(&role.permissions, value!(["*"])));
        let limited = role.statements.iter().map(|it| allow(&it.actions, value!(it.resources)));
        // A policy must have a statement, and everyone may make this call anyway.
        let nothing =
            (!role.has_own_rules()).then(|| allow(&["sts:GetCallerIdentity"], value!(["*"])));
        let granted = role.grants.iter().map(statement);
        let statements: Value = granted.chain(everywhere).chain(limited).chain(nothing).collect();
        let document = value!({ "Version": "2012-10-17", "Statement": statements });
        let body = value!({
            "PolicyName": parts.name(Naming::up_to(128)),
            "PolicyDocument": document.map(|document: Json| document.to_string()),
            "Tags": tags::declared_plainly(parts),
        });
        let main = parts.main(Part::new(&POLICY, body));
        parts.output("arn", main);
        Ok(())
    }
}
