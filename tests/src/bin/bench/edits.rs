//! What a user waits for after saving a file.

use tempfile::TempDir;

use crate::infra_crate::InfraCrate;
use crate::measure::{Cost, median, once, run};
use crate::table;

const DECLARATIONS: usize = 200;

pub fn all() {
    table::header(&["Edit one line, and wait for", "Provider", "Time"]);
    for provider in ["hetzner", "aws"] {
        let infra = InfraCrate::new(provider);
        let (source, mut port) = (infra.source(), 443);
        run(&mut infra.cargo("build"));
        let cost = median(|| {
            port += 1;
            infra.write(&source.replace("tcp(443)", &format!("tcp({port})")));
            // With no state, a plan calls no cloud.
            once(&infra.cargo("run -- plan"), 0)
        });
        table::row(&["the plan".to_owned(), provider.to_owned(), cost.to_string()]);
    }
    let work = format!("a compile error among {DECLARATIONS} declarations");
    table::row(&[work, "aws".to_owned(), compile_error().to_string()]);
}

fn compile_error() -> Cost {
    let server = |n| {
        format!(
            r#"resource Vm {{ id: "vm-{n}", network: &network, instance_type: "small", image: "ubuntu-24.04",
            custom_config: {{ EbsOptimized: true, MetadataOptions: {{ HttpTokens: "required" }} }} }};"#
        )
    };
    let servers = (0..DECLARATIONS).map(server).collect::<Vec<_>>().join("\n");
    let source = format!(
        r#"use kyku::prelude::*;
        fn main() -> std::process::ExitCode {{
            kyku_runtime::main(|stack| infra! {{ stack.provider(kyku_aws::Aws::from_env()) =>
                let network = resource Vpc {{ id: "network", cidr: "10.0.0.0/16", region: "us-east" }};
                {servers}
            }})
        }}"#
    );
    let infra = InfraCrate::new("aws");
    median(|| {
        infra.write(&source);
        run(&mut infra.cargo("check"));
        infra.write(&source.replacen("HttpTokens", "HttpToken", 1));
        once(&infra.cargo("check"), 101)
    })
}

pub fn cold_build() {
    let (infra, target) = (InfraCrate::new("hetzner"), TempDir::new().unwrap());
    infra.write(include_str!("../../../../examples/quickstart/src/main.rs"));
    let mut cargo = infra.cargo("build");
    cargo.env("CARGO_TARGET_DIR", target.path());
    table::line(&format!("\nA cold build of `quickstart` takes {}.", once(&cargo, 0)));
}
