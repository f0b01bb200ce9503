//! The Kubernetes provider, on a real API server. What Kyku did is checked with `kubectl` and `helm`.

mod comparing;
mod conformance;
mod dry_runs;
mod edits;
mod example;
mod failures;
mod helm;
mod helm_objects;
mod lookups;
mod manifests;
mod objects;
mod others;
mod previews;
mod samples;
mod secrets;
pub mod site;
mod strays;
