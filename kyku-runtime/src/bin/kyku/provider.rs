//! `kyku provider`, which is there only with the feature `providers`.

use clap::Args;
use kyku::Result;

#[cfg(feature = "providers")]
#[derive(Args)]
pub struct Flags {
    #[command(subcommand)]
    command: kyku_terraform::commands::Command,
}

#[cfg(feature = "providers")]
pub fn run(flags: &Flags) -> Result<()> {
    kyku_terraform::commands::run(&flags.command)
}

#[cfg(not(feature = "providers"))]
const REINSTALL: &str = "install it again with that feature: in a checkout of Kyku, `cargo install --path kyku-runtime --features providers`";

#[cfg(not(feature = "providers"))]
#[derive(Args)]
#[command(after_help = format!("This `kyku` lacks the feature `providers`. To use this command, {REINSTALL}"))]
pub struct Flags {
    #[arg(hide = true, allow_hyphen_values = true, trailing_var_arg = true)]
    _ignored: Vec<std::ffi::OsString>,
}

#[cfg(not(feature = "providers"))]
pub fn run(_: &Flags) -> Result<()> {
    Err(not_installed())
}

#[cfg(not(feature = "providers"))]
pub fn not_installed() -> kyku::Error {
    kyku::Error::new("this `kyku` was installed without the feature `providers`").help(REINSTALL)
}
