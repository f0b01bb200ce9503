//! What stands for `age.rs` in a build without the feature.

use std::path::Path;

use kyku::{Error, Result};

use crate::crypto::cipher::{Key, Plaintext};

pub(super) enum Identity {}

fn unavailable() -> Error {
    Error::new("this crate was built without age and SSH keys")
        .help("run `cargo add kyku-runtime --features age`")
}

pub(super) fn recipient(_: &str, _: &str) -> Result<String> {
    Err(unavailable())
}

pub(super) fn wrap(_: &str, _: &Key) -> Result<Vec<u8>> {
    Err(unavailable())
}

impl Identity {
    pub fn read(_: &Path) -> Result<Self> {
        Err(unavailable())
    }

    pub fn unlock(&self, _: bool) -> Result<bool> {
        match *self {}
    }

    pub fn may_be(&self, _: &str) -> bool {
        match *self {}
    }

    pub fn unwrap(&self, _: &[u8]) -> Option<Plaintext> {
        match *self {}
    }
}
