//! End-to-end tests, fake clouds and benchmarks for Kyku.

// The fakes spell out large objects with `json!`.
#![recursion_limit = "256"]

pub mod conformance;
pub mod fake;
pub mod project;
pub mod services;
pub mod specs;
