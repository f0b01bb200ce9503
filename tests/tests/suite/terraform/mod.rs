//! Terraform providers.

mod crashes;
mod database;
mod interrupts;
mod language;
mod manual;
mod roles;
mod secrets;
#[cfg(feature = "aws")]
mod serverless;
mod services;
mod site;
