//! Kyku's planner, executor, encrypted state and command line.
#![allow(dead_code, unused_imports)]

mod clock;
mod crypto;
mod data;
mod errors;
mod state;
