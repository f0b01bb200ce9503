//! The Kubernetes provider, on a real API server. What Kyku did is checked with `kubectl` and `helm`.

mod conformance;
mod example;
mod failures;
mod helm;
mod objects;
mod secrets;
pub mod site;
mod strays;
