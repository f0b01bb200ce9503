//! `COUNT` log groups, through the Terraform provider `aws`.

mod providers;

use kyku::prelude::*;
use providers::aws::*;

fn main() -> std::process::ExitCode {
    kyku_runtime::main(|stack| -> Result<()> {
        // The endpoint and the keys come from the environment.
        let aws = stack.provider(kyku_terraform::configure!(AwsProvider {
            skip_credentials_validation: true,
            skip_metadata_api_check: "true",
            skip_requesting_account_id: true,
        }));
        infra! { aws =>
            for n in 0..std::env::var("COUNT")?.parse::<usize>()? {
                resource AwsCloudwatchLogGroup {
                    id: format!("group-{n}"),
                    name: format!("kyku-{n:03}"),
                    retention_in_days: 30,
                };
            }
        }
        Ok(())
    })
}
