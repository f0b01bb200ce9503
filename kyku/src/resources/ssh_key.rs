//! Public keys for logging in.

use std::fmt;

use crate::provider::forms::PublicKey;
use crate::{Checks, Output, Outputs, Resource, Result};

/// An SSH public key that machines can be given.
#[derive(Clone, Resource)]
#[resource(outputs = SshKeyOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct SshKey {
    /// The text of a `.pub` file. A private key is refused.
    #[resource(replace)]
    pub public_key: String,
}

/// The outputs of an [`SshKey`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct SshKeyOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its MD5 fingerprint, as pairs of hex digits between colons.
    pub fingerprint: Output<String>,
}

impl SshKey {
    /// The key itself, without comments or line ends. It fails for one that `validate` refuses.
    pub fn key(&self) -> Result<PublicKey> {
        PublicKey::parse(&self.public_key)
    }

    fn validate(&self, checks: &mut Checks) {
        checks.field("public_key", self.key());
    }
}

/// The field may hold a private key by mistake, so only what parses as a public one is shown.
impl fmt::Debug for SshKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SshKey").field("public_key", &self.key().ok()).finish()
    }
}
