//! Hetzner Cloud provider for Kyku.
