//! `ManagedSecret`, in Secrets Manager in the provider's region.

use kyku::provider::{Naming, Part, Parts};
use kyku::resources::ManagedSecret;
use kyku::{Result, Supports, value};

use crate::kinds::secret::SECRET;
use crate::{Aws, AwsManagedSecretCustomConfig, tags};

/// A secret's ARN ends in its name, a `-` and six random characters.
fn name_in(arn: String) -> String {
    let name = arn.split_once(":secret:").and_then(|(_, rest)| rest.rsplit_once('-'));
    name.map_or(arn.as_str(), |(name, _)| name).to_owned()
}

impl Supports<ManagedSecret> for Aws {
    type CustomConfig = AwsManagedSecretCustomConfig;

    fn lower(&self, secret: &ManagedSecret, parts: &mut Parts<'_>) -> Result<()> {
        let body = value!({
            "Name": parts.name(Naming::up_to(255)),
            "SecretString": secret.value,
            "Tags": tags::declared(parts),
        });
        let main = parts.main(Part::new(&SECRET, body));
        parts.output("version", main.attribute("version"));
        parts.output("name", main.id().map(name_in));
        parts.output("arn", main);
        Ok(())
    }
}
