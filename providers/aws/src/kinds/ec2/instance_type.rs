//! What a region says about an instance type.

use kyku::Error;
use kyku::provider::ApiResult;
use serde_json::json;

use crate::json::typed;
use crate::session::Session;
use crate::wire::tables::ec2::DESCRIBE_INSTANCE_TYPES;

/// The architectures that the type runs, or AWS's word that the region has no such type.
pub(crate) async fn architectures(
    aws: &Session,
    name: &str,
) -> ApiResult<Result<Vec<String>, Error>> {
    match aws.attempt(&DESCRIBE_INSTANCE_TYPES, json!({ "InstanceTypes": [name] })).await {
        Ok(reply) => {
            typed(&reply["InstanceTypes"][0]["ProcessorInfo"]["SupportedArchitectures"]).map(Ok)
        }
        Err(refusal) if refusal.code == "InvalidInstanceType" => {
            let message =
                format!("{} has no instance type `{name}` ({})", aws.region(), refusal.code);
            Ok(Err(Error::new(message)
                .help("check its spelling with `aws ec2 describe-instance-types`")))
        }
        Err(refusal) => Err(refusal.into()),
    }
}
