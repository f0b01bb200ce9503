//! `COUNT` security groups with one rule each, in the network that is named `bench`.

use kyku::prelude::*;
use kyku_aws::Aws;

fn main() -> std::process::ExitCode {
    kyku_runtime::main(|stack| -> Result<()> {
        infra! { stack.provider(Aws::from_env()) =>
            let network = resource ExistingVpc { id: "network", name: "bench", region: "us-east" };
            for n in 0..std::env::var("COUNT")?.parse::<usize>()? {
                resource SecurityGroup {
                    id: format!("group-{n}"),
                    network: &network,
                    ingress: [Rule::tcp(443).from("192.0.2.0/24")],
                };
            }
        }
        Ok(())
    })
}
