//! A custom resource that calls AWS through the official SDK, with a provider's settings.

use aws_sdk_ec2::types::Filter;
use kyku::prelude::*;
use kyku_aws::{Aws, AwsAccess};

pub fn stack(stack: &Stack, stage: &str) -> Result<()> {
    let aws = Aws::from_env().region("eu-west-1");
    infra! { stack.handler::<Disk>() =>
        if stage != "removed" {
            resource Disk { id: "disk", aws: aws.access(), zone: "eu-west-1a" };
        }
    }
    Ok(())
}

#[derive(Resource)]
#[resource(custom)]
struct Disk {
    #[resource(replace)]
    aws: AwsAccess,
    #[resource(replace)]
    zone: String,
}

impl Disk {
    async fn client(&self) -> Result<aws_sdk_ec2::Client> {
        Ok(aws_sdk_ec2::Client::new(&self.aws.sdk_config().await?))
    }
}

impl Handler for Disk {
    async fn create(self, _: &mut Report<Self>) -> Result<String> {
        let create = self.client().await?.create_volume().availability_zone(&self.zone).size(1);
        create.send().await?.volume_id.ok_or_else(|| Error::new("the volume has no id"))
    }

    async fn read(self, id: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        let filter = Filter::builder().name("volume-id").values(id).build();
        let found = self.client().await?.describe_volumes().filters(filter).send().await?;
        Ok((!found.volumes().is_empty()).then_some(self))
    }

    async fn update(self, _: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
        Err(Error::new("each field replaces it"))
    }

    async fn delete(self, id: &str) -> Result<()> {
        self.client().await?.delete_volume().volume_id(id).send().await?;
        Ok(())
    }
}
