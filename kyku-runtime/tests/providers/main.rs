//! `kyku provider`, with real providers, against mirrors and a registry on loopback.

#![cfg(all(unix, feature = "providers"))]

mod commands;
mod mirrors;
mod registry;
mod server;
mod setup;
mod signer;
