//! Adding a kind of key holder, such as a cloud's key service.
//!
//! One random *data key* encrypts a state's secrets, and the state has a wrapped copy of it for each
//! *holder*. The runtime wraps it for a passphrase, and for age and SSH keys. A [`KeyWrapper`] does
//! that for another kind, once [`Stack::key_wrapper`](crate::Stack::key_wrapper) or
//! [`Provider::key_wrappers`](crate::Provider::key_wrappers) has registered it.

use async_trait::async_trait;

use crate::Result;

/// Wraps and unwraps the data key for the holders of one kind.
///
/// Implement it under [`async_trait`](macro@crate::provider::async_trait).
#[async_trait]
pub trait KeyWrapper: Send + Sync + 'static {
    /// The kind's name in state, in lower case. `keys add NAME --KIND VALUE` adds a holder of it.
    fn kind(&self) -> &'static str;

    /// The recipient that the flag's value names, such as a key's address. State holds it in the
    /// clear. An error should not quote `given`, which may be a secret that was pasted by mistake.
    fn recipient(&self, given: &str) -> Result<String>;

    /// Encrypts `key`, so that only the recipient can have it back.
    async fn wrap(&self, wrapping: Wrapping<'_>, key: &[u8]) -> Result<Vec<u8>>;

    /// The key that [`wrap`](Self::wrap) made `wrapped` from. `None` says that this run has no
    /// credentials to try, which is usual for a teammate who has another key.
    async fn unwrap(&self, wrapping: Wrapping<'_>, wrapped: &[u8]) -> Result<Option<Vec<u8>>>;
}

/// Whom a data key is wrapped for, and which state it belongs to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wrapping<'a> {
    /// What [`KeyWrapper::recipient`] returned. It is read from state, so check it before use.
    pub recipient: &'a str,
    /// The stack's name.
    pub stack: &'a str,
    /// The environment's name.
    pub environment: &'a str,
}

impl<'a> Wrapping<'a> {
    /// One for the state of this stack and environment.
    pub fn new(recipient: &'a str, stack: &'a str, environment: &'a str) -> Self {
        Self { recipient, stack, environment }
    }
}
