//! Google Cloud provider for Kyku.
