//! Every end-to-end test, in one binary so that it links once.

#[cfg(feature = "aws")]
mod aws;
#[cfg(feature = "digitalocean")]
mod digitalocean;
mod fakes;
#[cfg(feature = "gcp")]
mod gcp;
#[cfg(feature = "hetzner")]
mod hetzner;
#[cfg(feature = "kubernetes")]
mod kubernetes;
mod services;
