//! End-to-end tests, fake clouds and benchmarks for Kyku.
