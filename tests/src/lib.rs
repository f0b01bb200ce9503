//! End-to-end tests, fake clouds and benchmarks for Kyku.

// The fakes spell out large objects with `json!`.
#![recursion_limit = "256"]

pub mod conformance;
pub mod fake;
pub mod interrupted;
pub mod live;
#[cfg(all(doctest, feature = "everything"))]
mod manual;
pub mod model;
pub mod project;
pub mod services;
pub mod specs;

use std::thread;
use std::time::{Duration, Instant};

/// Lets this process make HTTP clients.
pub fn install_crypto() {
    #[allow(deprecated, reason = "ring is the one crypto provider of the workspace")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
