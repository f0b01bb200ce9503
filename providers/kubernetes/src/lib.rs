//! Kubernetes and Helm provider for Kyku.
