//! The Google Cloud provider, on its fake.

mod conformance;
mod credentials;
