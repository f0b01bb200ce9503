//! The generator's command line.

#![allow(clippy::print_stderr)]

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use kyku_codegen::{MANIFEST, Result, Specs};

/// Generates the providers' `custom_config` structs from the API descriptions in KYKU_SPECS, or
/// else in ../shared/specs.
#[derive(Parser)]
struct Args {
    /// A folder under providers/. Without it, every one that has an owned.toml.
    cloud: Option<String>,
    /// Write nothing, and fail if the committed output is stale.
    #[arg(long)]
    check: bool,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<()> {
    let providers = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let specs = Specs::at(
        std::env::var_os("KYKU_SPECS")
            .map_or_else(|| providers.join("../../shared/specs"), PathBuf::from),
    );
    let mut is_stale = false;
    for dir in crates(&providers, args.cloud.as_deref())? {
        let files = kyku_codegen::generate(&specs, &dir)?;
        let stale = kyku_codegen::stale(&dir, &files);
        for file in &stale {
            eprintln!("{} {}", if args.check { "stale:" } else { "updated" }, file.path.display());
        }
        if args.check {
            is_stale |= !stale.is_empty();
        } else {
            kyku_codegen::write(&stale)?;
        }
    }
    if is_stale {
        return Err("the generated code is stale: run `cargo run -p kyku-codegen`".to_owned());
    }
    Ok(())
}

fn crates(providers: &Path, cloud: Option<&str>) -> Result<Vec<PathBuf>> {
    if let Some(cloud) = cloud {
        return Ok(vec![providers.join(cloud.to_lowercase())]);
    }
    let entries = std::fs::read_dir(providers)
        .map_err(|error| format!("cannot list {}: {error}", providers.display()))?;
    let mut dirs: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    dirs.retain(|dir| dir.join(MANIFEST).is_file());
    dirs.sort();
    Ok(dirs)
}
