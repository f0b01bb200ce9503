//! What AWS can be asked about an instance before it is launched or resized.

use kyku::provider::{ApiResult, Proposal};
use kyku::{Error, Json};
use serde_json::json;

use super::image::{self, Image};
use super::{filter, instance_type};
use crate::json::items;
use crate::session::Session;
use crate::wire::tables::ec2::{DESCRIBE_INSTANCE_TYPE_OFFERINGS, DESCRIBE_SUBNETS};

pub(super) async fn objection(aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
    if proposal.sends("KeyName").is_some()
        && let Some(objection) = key_is_elsewhere(aws)
    {
        return Ok(Some(objection));
    }
    let Some(size) = proposal.sends("InstanceType").and_then(Json::as_str) else {
        return Ok(None);
    };
    let architectures = match instance_type::architectures(aws, size).await? {
        Ok(architectures) => architectures,
        Err(objection) => return Ok(Some(objection)),
    };
    if let Some(name) = proposal.sends("ImageId").and_then(Json::as_str) {
        let objection = match image::resolve(aws, name, &architectures).await? {
            Ok(image) => misfit(&image, size, &architectures, proposal.config),
            Err(objection) => Some(objection),
        };
        if objection.is_some() {
            return Ok(objection);
        }
    }
    match proposal.config["SubnetId"].as_str() {
        Some(subnet) => not_offered(aws, size, subnet).await,
        None => Ok(None),
    }
}

/// A key pair lives in the provider's region, and works in no other.
pub(super) fn key_is_elsewhere(aws: &Session) -> Option<Error> {
    let region = aws.region();
    if aws.connection.home() == Some(region) {
        return None;
    }
    let message =
        format!("the SSH key is in the provider's region, and this server is in {region}");
    Some(
        Error::new(message).help(format!("declare both on `Aws::from_env().region(\"{region}\")`")),
    )
}

fn misfit(image: &Image, size: &str, architectures: &[String], config: &Json) -> Option<Error> {
    let id = &image.image_id;
    if let Some(built_for) = &image.architecture
        && !architectures.contains(built_for)
    {
        let error =
            Error::new(format!("the image {id} is for {built_for}, which {size} does not run"));
        return Some(error.help(format!("use an image for {}", architectures.join(" or "))));
    }
    let (least, declared) = (image.disk_gb()?, config["RootVolumeSize"].as_u64()?);
    if declared >= least {
        return None;
    }
    let error = Error::new(format!("the image {id} does not fit on a disk of {declared} GB"));
    Some(error.help(format!("set `disk_gb` to {least} or more")))
}

/// A region has types that some of its zones lack.
async fn not_offered(aws: &Session, size: &str, subnet: &str) -> ApiResult<Option<Error>> {
    let reply = aws.if_found(&DESCRIBE_SUBNETS, json!({ "SubnetIds": [subnet] })).await?;
    let reply = reply.unwrap_or_default();
    let Some(zone) = reply["Subnets"][0]["AvailabilityZone"].as_str() else {
        return Ok(None);
    };
    let filters = [filter("instance-type", &size.into()), filter("location", &zone.into())];
    let input = json!({ "LocationType": "availability-zone", "Filters": filters });
    let reply = aws.call(&DESCRIBE_INSTANCE_TYPE_OFFERINGS, input).await?;
    if !items(&reply["InstanceTypeOfferings"]).is_empty() || reply["NextToken"].is_string() {
        return Ok(None);
    }
    let error = Error::new(format!("the zone {zone} does not offer {size}"));
    Ok(Some(error.help("choose another `instance_type` or `zone`")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::typed;

    #[test]
    fn an_image_must_suit_the_processor_and_fit_on_the_disk() {
        let image: Image = typed(&json!({
            "ImageId": "ami-1",
            "Architecture": "x86_64",
            "RootDeviceName": "/dev/sda1",
            "BlockDeviceMappings": [
                { "DeviceName": "/dev/sdb", "Ebs": { "VolumeSize": 100 } },
                { "DeviceName": "/dev/sda1", "Ebs": { "VolumeSize": 8 } },
            ],
        }))
        .unwrap();
        let help = |architecture: &str, disk: Option<u64>| {
            let config = json!({ "RootVolumeSize": disk });
            let objection = misfit(&image, "a.size", &[architecture.to_owned()], &config)?;
            objection.next_step().map(str::to_owned)
        };
        assert_eq!(help("x86_64", None), None);
        assert_eq!(help("x86_64", Some(8)), None);
        assert_eq!(help("x86_64", Some(7)).unwrap(), "set `disk_gb` to 8 or more");
        assert_eq!(help("arm64", None).unwrap(), "use an image for arm64");
    }
}
