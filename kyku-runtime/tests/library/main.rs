//! What a user's own program and tests see: `Engine`, policies, templates and `replace_on`.

mod engine;
mod note;
mod policies;
mod templates;
mod triggers;
