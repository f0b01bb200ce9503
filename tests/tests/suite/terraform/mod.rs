//! Terraform providers.

mod language;
mod services;
