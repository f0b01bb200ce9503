//! AWS provider for Kyku, on the official SDK.
