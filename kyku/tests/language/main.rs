//! The language as users write it, on a provider that offers everything and calls nothing.

mod builders;
mod debug_text;
mod declaring;
mod forms;
mod handlers;
mod interpolation;
mod json;
mod lookups;
mod modules;
mod own_structs;
mod portable;
mod toy;
