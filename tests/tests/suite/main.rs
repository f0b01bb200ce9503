//! Every end-to-end test, in one binary so that it links once.

#[cfg(feature = "aws")]
mod aws;
#[cfg(feature = "everything")]
mod clouds;
#[cfg(feature = "digitalocean")]
mod digitalocean;
#[cfg(feature = "hetzner")]
mod engine;
mod fakes;
#[cfg(feature = "gcp")]
mod gcp;
#[cfg(feature = "hetzner")]
mod hetzner;
#[cfg(feature = "age")]
mod keys;
#[cfg(feature = "kubernetes")]
mod kubernetes;
#[cfg(feature = "everything")]
mod manual;
mod mixing;
#[cfg(feature = "everything")]
mod policy;
mod services;
#[cfg(feature = "terraform")]
mod terraform;
