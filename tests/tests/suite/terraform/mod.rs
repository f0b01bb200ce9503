//! Terraform providers.

mod binaries;
mod crashes;
mod database;
mod interrupts;
mod language;
mod lifecycle;
mod manual;
mod oracle;
mod plans;
mod roles;
mod secrets;
#[cfg(feature = "aws")]
mod serverless;
mod services;
mod site;
mod takeover;
