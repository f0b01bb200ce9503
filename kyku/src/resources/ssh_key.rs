//! Public keys for logging in.

use std::fmt;

use crate::field::Later;
use crate::provider::forms::PublicKey;
use crate::{Checks, Error, Output, Outputs, Resource, Result, ToValue, Value};

/// An SSH public key that machines can be given.
#[derive(Clone, Resource)]
#[resource(outputs = SshKeyOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct SshKey {
    /// The text of a `.pub` file, or an output that gives it. A private key is refused.
    ///
    /// Given an output, this field reads as empty.
    #[resource(replace, __output_in = later_key)]
    pub public_key: String,
    later_key: Later,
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
    /// The key pair's name. AWS only.
    pub name: Output<String>,
}

crate::__no_id!(SshKeyOutputs);

impl SshKey {
    /// The key itself, without comments or line ends. It fails for one that `validate` refuses,
    /// and for an output, which [`map_key`](Self::map_key) takes.
    pub fn key(&self) -> Result<PublicKey> {
        if self.later_key.get().is_some() {
            return Err(Error::new("the public key is an output, and is needed when declaring")
                .help("give `public_key` as plain text"));
        }
        PublicKey::parse(&self.public_key)
    }

    /// What a pure function makes of the key: at once if that is plain text, and otherwise as soon
    /// as it is known.
    pub fn map_key(
        &self,
        function: impl Fn(PublicKey) -> Result<String> + Send + Sync + 'static,
    ) -> Result<Value> {
        let Some(output) = self.later_key.get() else {
            return Ok(function(self.key()?)?.to_value());
        };
        Ok(output.try_map(move |text: Option<String>| {
            let key = PublicKey::parse(&text.unwrap_or_default());
            function(key.map_err(|error| error.context("`public_key`"))?)
        }))
    }

    fn validate(&self, checks: &mut Checks) {
        if self.later_key.get().is_none() {
            checks.field("public_key", self.key());
        }
    }
}

/// The field may hold a private key by mistake, so only what parses as a public one is shown.
impl fmt::Debug for SshKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SshKey").field("public_key", &self.key().ok()).finish()
    }
}
