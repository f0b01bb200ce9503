//! What native resources give to other providers, and take from them.

#[cfg(feature = "aws")]
mod aws;
#[cfg(feature = "hetzner")]
mod json;
#[cfg(all(feature = "digitalocean", feature = "gcp", feature = "hetzner"))]
mod on_fakes;

#[cfg(any(feature = "aws", all(feature = "digitalocean", feature = "gcp", feature = "hetzner")))]
mod shared;
