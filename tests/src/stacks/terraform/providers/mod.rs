//! Generated from the providers that `.ci/services` installs.

pub mod archive;
pub mod aws;
pub mod helm;
pub mod kubernetes;
pub mod local;
pub mod postgresql;
pub mod random;
pub mod time;
pub mod tls;
