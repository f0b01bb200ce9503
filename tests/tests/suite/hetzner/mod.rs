//! The Hetzner provider, on its fake.

mod conformance;
mod quickstart;
