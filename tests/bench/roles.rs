//! `COUNT` roles, through the Terraform provider `postgresql`.

mod providers;

use kyku::prelude::*;
use providers::postgresql::*;

fn main() -> std::process::ExitCode {
    kyku_runtime::main(|stack| -> Result<()> {
        // The server and the password come from the environment.
        infra! { stack.provider(kyku_terraform::configure!(PostgresqlProvider {})) =>
            for n in 0..std::env::var("COUNT")?.parse::<usize>()? {
                resource PostgresqlRole {
                    id: format!("role-{n}"),
                    name: format!("kyku_{n:03}"),
                    login: true,
                    password: format!("password-{n}"),
                };
            }
        }
        Ok(())
    })
}
