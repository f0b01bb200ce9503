//! Times Kyku, Terraform and OpenTofu on the same objects, and prints Markdown tables.

mod clouds;
mod edits;
mod engine;
mod infra_crate;
mod measure;
mod providers;
mod site;
mod table;
mod tree;

use std::process::Command;

use clap::{Parser, ValueEnum};

/// Times Kyku, Terraform and OpenTofu on servers of its own, on loopback.
///
/// It needs `terraform` and GNU `time` on PATH, and installs the rest with `.ci/services`.
#[derive(Parser)]
struct Args {
    /// Only these groups of rows
    groups: Vec<Group>,
    /// Leave out Terraform and OpenTofu
    #[arg(long)]
    kyku_only: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Engine,
    Scale,
    Kubernetes,
    Aws,
    Providers,
    Edits,
    Cold,
}

fn main() {
    let Args { groups, kyku_only } = Args::parse();
    let services = |action| {
        measure::run(Command::new(infra_crate::checkout().join(".ci/services")).arg(action))
    };
    services("install");
    let rivals = if kyku_only { &[][..] } else { &site::RIVALS };
    for group in
        Group::value_variants().iter().filter(|it| groups.is_empty() || groups.contains(it))
    {
        match group {
            Group::Engine => engine::beside(rivals),
            Group::Scale => engine::scale(),
            Group::Kubernetes => {
                let was_running = kyku_tests::services::dir().join("cluster/ready").exists();
                services("start");
                clouds::kubernetes(rivals);
                if !was_running {
                    services("stop");
                }
            }
            Group::Aws => clouds::aws(rivals),
            Group::Providers => providers::all(rivals),
            Group::Edits => edits::all(),
            Group::Cold => edits::cold_build(),
        }
    }
}
