//! The manual's snippets that need generated types, which a doc test cannot have.

use kyku::prelude::*;

use super::providers::aws::*;
use super::providers::postgresql::*;

pub fn readme(stack: &Stack, _stage: &str) -> Result<()> {
    let postgres = stack.provider(kyku_terraform::configure!(PostgresqlProvider { host: "db" }));
    infra! { postgres =>
        let role = resource PostgresqlRole { id: "app", name: "app", login: true, password: Secret::generate("app") };
        resource PostgresqlDatabase { id: "shop", name: "shop", owner: &role.name };
    }
    Ok(())
}

pub fn policy(stack: &Stack, _stage: &str) -> Result<()> {
    infra! { stack.provider(kyku_terraform::configure!(AwsProvider { region: "us-east-1" })) =>
        let queue = resource AwsSqsQueue { id: "jobs", name: "jobs" };
        resource AwsIamPolicy {
            id: "send",
            policy: kyku::json!({
                "Version": "2012-10-17",
                "Statement": [{ "Effect": "Allow", "Action": "sqs:SendMessage", "Resource": [&queue.arn] }],
            }),
        };
    }
    Ok(())
}
