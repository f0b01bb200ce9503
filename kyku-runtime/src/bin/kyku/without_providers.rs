//! What stands for `from_terraform.rs` in a build without the feature `providers`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use kyku::Result;

use crate::init::Skeleton;

pub fn init(_: &Skeleton, _: &Path, _: Option<&Path>) -> Result<()> {
    Err(crate::provider::not_installed())
}

/// The crate's own `import --terraform` does all but print declarations.
pub fn import_into(_: &Path, _: &[OsString]) -> Option<Result<ExitCode>> {
    None
}
