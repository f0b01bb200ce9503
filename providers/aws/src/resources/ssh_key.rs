//! `SshKey`: a key pair in the provider's region.

use kyku::config::Untyped;
use kyku::provider::decide::unsupported;
use kyku::provider::{Naming, Part, PartRef, Parts};
use kyku::resources::{ExistingSshKey, SshKey};
use kyku::{Result, Supports, value};

use crate::kinds::ec2::key_pair::KEY_PAIR;
use crate::{Aws, AwsSshKeyCustomConfig, tags};

fn outputs(pair: &PartRef, parts: &mut Parts<'_>) {
    for name in ["arn", "name", "fingerprint"] {
        parts.output(name, pair.attribute(name));
    }
}

impl Supports<SshKey> for Aws {
    type CustomConfig = AwsSshKeyCustomConfig;

    fn lower(&self, declared: &SshKey, parts: &mut Parts<'_>) -> Result<()> {
        let material = declared.map_key(|key| match key.algorithm() {
            "ssh-rsa" | "ssh-ed25519" => Ok(key.to_string()),
            _ => Err(unsupported("AWS", "public_key", "use an RSA or Ed25519 key")),
        })?;
        let body = value!({
            "KeyName": parts.name(Naming::up_to(255)),
            "PublicKeyMaterial": material,
            "Tags": tags::declared(parts),
        });
        outputs(&parts.main(Part::new(&KEY_PAIR, body)), parts);
        Ok(())
    }
}

impl Supports<ExistingSshKey> for Aws {
    type CustomConfig = Untyped;

    fn lower(&self, key: &ExistingSshKey, parts: &mut Parts<'_>) -> Result<()> {
        let query = key.query("KeyPairId", "KeyName")?;
        outputs(&parts.main(Part::lookup(&KEY_PAIR, query)), parts);
        Ok(())
    }
}
