//! Infrastructure as ordinary Rust: the declaration language and the provider interface.
