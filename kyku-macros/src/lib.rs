//! The macros of Kyku, used through the kyku crate.
