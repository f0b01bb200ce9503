//! Terraform providers.

mod language;
