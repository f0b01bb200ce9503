//! What Kyku's REST providers share, and what a third party's can build on.
//!
//! A [`Client`] sends one request and says what happened in the engine's terms. It never sleeps or
//! retries. A cloud's [`Dialect`] reads its error bodies, and a [`Path`] keeps ids from being
//! read as URL syntax. On top of these, [`rest`] holds the shape of a plain REST resource.

#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing))]

mod auth;
mod client;
mod dialect;
mod limit;
mod path;
mod reply;
pub mod rest;
#[cfg(feature = "s3")]
pub mod s3;
mod settings;
mod transport;

pub use auth::{Bearer, Credentials, TokenSource};
pub use client::{Client, Request};
pub use dialect::{Dialect, Refusal};
pub use http::{Method, StatusCode};
pub use limit::RateLimit;
pub use path::Path;
pub use reply::{Reply, decode};
pub use settings::{setting, variable};
pub use transport::Transport;
