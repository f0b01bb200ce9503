//! Tests of the fake clouds themselves, over HTTP.

mod client;
mod controls;
mod digitalocean;
mod gcp_compute;
mod gcp_services;
mod hetzner;
mod standalone;
mod validation;
mod vendors;
