//! Every end-to-end test, in one binary so that it links once.

#[cfg(feature = "aws")]
mod aws;
mod fakes;
#[cfg(feature = "hetzner")]
mod hetzner;
#[cfg(feature = "kubernetes")]
mod kubernetes;
mod services;
