//! Kyku's key derivation, in a crate of its own so that debug builds can optimise it alone.
