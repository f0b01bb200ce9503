//! `SshKey`. Google Cloud has no such object: a key is a line in each machine's metadata.

use kyku::provider::{Key, Kind, Marking, Part, Parts};
use kyku::resources::SshKey;
use kyku::{Result, Supports, value};

use super::NAMING;
use super::kind;
use crate::Gcp;

/// Who may log in with a key.
const USER: &str = "kyku";

pub(super) static SSH_KEY: Kind = kind("ssh_key")
    .keys(&[
        Key::new("name").field("name").updates("state"),
        Key::new("public_key").field("public_key").replaces(),
    ])
    .marking(Marking::Local);

kyku::refuse_custom_config! {
    /// An `SshKey` on Google Cloud takes no `custom_config`.
    pub GcpSshKeyCustomConfig, "an `SshKey` is no object on Google Cloud: set `metadata` on the `Vm`"
}

impl Supports<SshKey> for Gcp {
    type CustomConfig = GcpSshKeyCustomConfig;

    fn lower(&self, key: &SshKey, parts: &mut Parts<'_>) -> Result<()> {
        let material = key.map_key(|key| Ok(key.to_string()))?;
        parts.main(Part::new(
            &SSH_KEY,
            value!({ "name": parts.name(NAMING), "public_key": material }),
        ));
        parts.output("fingerprint", key.map_key(|key| Ok(key.fingerprint()))?);
        parts.output("line", key.map_key(|key| Ok(format!("{USER}:{key}")))?);
        Ok(())
    }
}
