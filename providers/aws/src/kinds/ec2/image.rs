//! Finding the AMI that a server starts from.

use kyku::provider::{ApiError, ApiResult};
use serde::Deserialize;
use serde_json::json;

use crate::catalog;
use crate::json::{texts, typed};
use crate::session::Session;
use crate::wire::tables::ec2::{DESCRIBE_IMAGES, DESCRIBE_INSTANCE_TYPES};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Image {
    pub image_id: String,
    pub root_device_name: Option<String>,
    creation_date: Option<String>,
}

/// The AMI with this id, or the newest that a portable name stands for on this instance type.
pub(super) async fn resolve(aws: &Session, image: &str, instance_type: &str) -> ApiResult<Image> {
    let query = match catalog::image(image) {
        // Anyone can publish an image under any name, so the owner is always part of the search.
        Some((owner, pattern)) => {
            let name = pattern.replace("{arch}", architecture(aws, instance_type).await?);
            json!({ "Owners": [owner], "Filters": [{ "Name": "name", "Values": [name] }] })
        }
        None => json!({ "ImageIds": [image] }),
    };
    let reply = aws.if_found(&DESCRIBE_IMAGES, query).await?.unwrap_or_default();
    let images: Option<Vec<Image>> = typed(&reply["Images"])?;
    images.into_iter().flatten().max_by(|a, b| a.creation_date.cmp(&b.creation_date)).ok_or_else(
        || {
            ApiError::fatal(format!("{} has no image `{image}` for {instance_type}", aws.region()))
                .help("give the id of an AMI in this region")
        },
    )
}

async fn architecture(aws: &Session, instance_type: &str) -> ApiResult<&'static str> {
    let input = json!({ "InstanceTypes": [instance_type] });
    let reply = aws.call(&DESCRIBE_INSTANCE_TYPES, input).await?;
    let supported = texts(&reply["InstanceTypes"][0]["ProcessorInfo"]["SupportedArchitectures"]);
    Ok(if supported.contains(&"arm64") { "arm64" } else { "amd64" })
}
