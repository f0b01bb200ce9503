//! Stacks whose runs are cut short.

use kyku::prelude::*;
use kyku_terraform::configure;

use super::providers::aws::{AwsProvider, AwsSecurityGroup, AwsSqsQueue, AwsVpc};
use super::providers::postgresql::{PostgresqlDatabase, PostgresqlProvider};
use super::providers::time::{TimeProvider, TimeSleep};
use crate::stacks::replaced;

/// Neither has a name that is unique, so a second create would succeed.
pub fn network(stack: &Stack, stage: &str) -> Result<()> {
    let aws = stack.provider(configure!(AwsProvider {}));
    infra! { aws =>
        let vpc = resource AwsVpc { id: "vpc", cidr_block: replaced(stage, "10.1.0.0/16", "10.2.0.0/16") };
        resource AwsSecurityGroup { id: "group", name_prefix: "web-", vpc_id: &vpc.provider_id };
    }
    Ok(())
}

/// Its provider waits for 25 s after the queue is made.
pub fn queue(stack: &Stack, _stage: &str) -> Result<()> {
    let aws = stack.provider(configure!(AwsProvider {}));
    infra! { aws => resource AwsSqsQueue { id: "jobs", name: "jobs" }; }
    Ok(())
}

pub fn sleep(stack: &Stack, _stage: &str) -> Result<()> {
    let time = stack.provider(configure!(TimeProvider {}));
    infra! { time => resource TimeSleep { id: "pause", create_duration: "1h" }; }
    Ok(())
}

pub fn timeout(stack: &Stack, _stage: &str) -> Result<()> {
    let server = stack.provider(configure!(PostgresqlProvider {}));
    infra! { server =>
        resource PostgresqlDatabase { id: "shop", name: "shop", timeout: "2s" };
    }
    Ok(())
}
