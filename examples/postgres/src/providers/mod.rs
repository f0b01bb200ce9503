//! Terraform providers. `kyku provider` adds and removes their `mod` lines, and leaves the rest.

pub mod postgresql;
