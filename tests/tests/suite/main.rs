//! Every end-to-end test, in one binary so that it links once.

mod fakes;
mod services;
