//! DigitalOcean provider for Kyku.
