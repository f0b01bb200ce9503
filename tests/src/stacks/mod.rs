//! The test stacks, a file per topic. They are part of the `stacks` binary, not of the library.

// Which helpers are used depends on the features.
#![allow(dead_code)]

#[cfg(feature = "aws")]
mod aws;
#[cfg(feature = "kubernetes")]
mod cluster_secrets;
#[cfg(feature = "digitalocean")]
mod digitalocean;
#[cfg(feature = "everything")]
mod fleet;
#[cfg(feature = "gcp")]
mod gcp;
#[cfg(feature = "hetzner")]
mod guarded;
#[cfg(feature = "hetzner")]
mod hetzner;
#[cfg(feature = "everything")]
mod keys;
#[cfg(feature = "kubernetes")]
mod kubernetes;
#[cfg(feature = "hetzner")]
mod lifecycle;
mod local;
mod mixing;
#[cfg(feature = "everything")]
mod options;
mod pairs;
#[cfg(feature = "hetzner")]
mod reviewed;
#[cfg(feature = "terraform")]
mod terraform;

use kyku::{Result, Stack};

/// A stack's name, and the function that declares it at a stage. The first stage is `"base"`.
pub type Entry = (&'static str, fn(&Stack, &str) -> Result<()>);

const TOPICS: &[&[Entry]] = &[
    #[cfg(feature = "aws")]
    aws::STACKS,
    #[cfg(feature = "digitalocean")]
    digitalocean::STACKS,
    #[cfg(feature = "gcp")]
    gcp::STACKS,
    #[cfg(feature = "hetzner")]
    hetzner::STACKS,
    #[cfg(feature = "kubernetes")]
    kubernetes::STACKS,
    #[cfg(feature = "everything")]
    fleet::STACKS,
    #[cfg(feature = "everything")]
    keys::STACKS,
    #[cfg(feature = "hetzner")]
    lifecycle::STACKS,
    #[cfg(feature = "hetzner")]
    guarded::STACKS,
    #[cfg(feature = "hetzner")]
    reviewed::STACKS,
    #[cfg(feature = "kubernetes")]
    cluster_secrets::STACKS,
    #[cfg(feature = "terraform")]
    terraform::STACKS,
    #[cfg(feature = "terraform")]
    terraform::everyday::STACKS,
    #[cfg(feature = "terraform")]
    terraform::oracle::STACKS,
    local::STACKS,
    mixing::STACKS,
];

pub fn find(name: &str) -> Option<fn(&Stack, &str) -> Result<()>> {
    TOPICS.iter().copied().flatten().find(|(known, _)| *known == name).map(|(_, declare)| *declare)
}

/// Tells whether a word is one of those that the stage joins with `+`.
pub fn edits(stage: &str) -> impl Fn(&str) -> bool {
    move |word| stage.split('+').any(|it| it == word)
}

/// `edited` from the conformance suite's in-place edit onwards, and `base` before it.
pub fn updated<T>(stage: &str, base: T, edited: T) -> T {
    if matches!(stage, "update" | "replace") { edited } else { base }
}

/// `edited` in the conformance suite's replacing edit, and `base` before it.
pub fn replaced<T>(stage: &str, base: T, edited: T) -> T {
    if stage == "replace" { edited } else { base }
}

/// On a real account, the domain that may be used, which can be empty.
pub fn live_domain() -> Option<String> {
    std::env::var(kyku_tests::live::DOMAIN_VARIABLE).ok()
}

/// This domain, except on a real account, which refuses those that are reserved for examples.
pub fn domain(example: &str) -> String {
    live_domain().unwrap_or_else(|| example.to_owned())
}

/// This size, except on a real account, where everything is small.
pub fn size(name: &'static str) -> &'static str {
    if live_domain().is_some() { "small" } else { name }
}

/// A setting that the test gives, or else nothing.
pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// A public key made of random bytes, so that no private key exists for it.
pub const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";
/// Another such key.
pub const OTHER_PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIK0NkhEh/WZCHYi9rvebypYg1Ti3ZgVi9rayNO6MpLYn";
