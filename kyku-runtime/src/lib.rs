//! Kyku's planner, executor, encrypted state and command line.
