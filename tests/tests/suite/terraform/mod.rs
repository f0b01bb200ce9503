//! Terraform providers.

mod language;
#[cfg(feature = "aws")]
mod serverless;
mod services;
