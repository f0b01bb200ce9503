//! Terraform providers.

mod language;
mod manual;
#[cfg(feature = "aws")]
mod serverless;
mod services;
