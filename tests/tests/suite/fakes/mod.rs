//! Tests of the fake clouds themselves, over HTTP.

mod client;
mod controls;
mod digitalocean;
mod hetzner;
mod standalone;
mod validation;
