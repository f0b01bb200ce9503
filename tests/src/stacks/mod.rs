//! The test stacks, a file per topic. They are part of the `stacks` binary, not of the library.

// Which helpers are used depends on the features.
#![allow(dead_code)]

use kyku::{Result, Stack};

/// A stack's name, and the function that declares it at a stage. The first stage is `"base"`.
pub type Entry = (&'static str, fn(&Stack, &str) -> Result<()>);

const TOPICS: &[&[Entry]] = &[
    // One line per topic: `#[cfg(feature = "x")] x::STACKS,`.
];

pub fn find(name: &str) -> Option<fn(&Stack, &str) -> Result<()>> {
    TOPICS.iter().copied().flatten().find(|(known, _)| *known == name).map(|(_, declare)| *declare)
}

/// `edited` from the conformance suite's in-place edit onwards, and `base` before it.
pub fn updated<T>(stage: &str, base: T, edited: T) -> T {
    if matches!(stage, "update" | "replace") { edited } else { base }
}

/// `edited` in the conformance suite's replacing edit, and `base` before it.
pub fn replaced<T>(stage: &str, base: T, edited: T) -> T {
    if stage == "replace" { edited } else { base }
}

/// A public key made of random bytes, so that no private key exists for it.
pub const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGiPxDBUH6bcyEmV92uwMe2go9PTlBbuknSD2kfrjcvP";
/// Another such key.
pub const OTHER_PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIK0NkhEh/WZCHYi9rvebypYg1Ti3ZgVi9rayNO6MpLYn";
