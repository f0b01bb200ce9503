//! The compile errors that Kyku promises, pinned.
