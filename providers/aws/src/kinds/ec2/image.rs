//! Finding the AMI that a server starts from.

use kyku::provider::ApiResult;
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use crate::catalog;
use crate::json::{items, typed};
use crate::session::Session;
use crate::wire::tables::ec2::DESCRIBE_IMAGES;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Image {
    pub image_id: String,
    pub root_device_name: Option<String>,
    pub architecture: Option<String>,
    creation_date: Option<String>,
    #[serde(default)]
    block_device_mappings: Json,
}

impl Image {
    /// The size of its root disk, below which an instance's cannot be.
    pub fn disk_gb(&self) -> Option<u64> {
        let root = self.root_device_name.as_deref()?;
        let mut devices = items(&self.block_device_mappings).iter();
        devices.find(|device| device["DeviceName"] == root)?["Ebs"]["VolumeSize"].as_u64()
    }
}

/// The AMI with this id, or the newest that a portable name stands for on these architectures.
/// The inner error is AWS's word that there is none.
pub(super) async fn resolve(
    aws: &Session,
    image: &str,
    architectures: &[String],
) -> ApiResult<Result<Image, Error>> {
    let query = match catalog::image(image) {
        // Anyone can publish an image under any name, so the owner is always part of the search.
        Some((owner, pattern)) => {
            let is_arm = architectures.iter().any(|it| it == "arm64");
            let name = pattern.replace("{arch}", if is_arm { "arm64" } else { "amd64" });
            json!({ "Owners": [owner], "Filters": [{ "Name": "name", "Values": [name] }] })
        }
        None => json!({ "ImageIds": [image] }),
    };
    let images: Option<Vec<Image>> = match aws.attempt(&DESCRIBE_IMAGES, query).await {
        Ok(reply) => typed(&reply["Images"])?,
        // It is malformed, unknown or withdrawn.
        Err(refusal) if refusal.code.starts_with("InvalidAMIID.") => None,
        Err(refusal) => return Err(refusal.into()),
    };
    let newest = images.into_iter().flatten().max_by(|a, b| a.creation_date.cmp(&b.creation_date));
    Ok(newest.ok_or_else(|| {
        Error::new(format!("{} has no image `{image}` for this instance type", aws.region()))
            .help("give the id of an AMI in this region")
    }))
}
