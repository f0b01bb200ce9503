//! A role, a database and a grant, through the Terraform provider for PostgreSQL.

mod providers;

use std::process::ExitCode;

use kyku::prelude::*;
use providers::postgresql::*;

fn main() -> ExitCode {
    kyku_runtime::main(infra)
}

fn infra(stack: &Stack) {
    // With no settings it reads PGHOST, PGPORT, PGUSER, PGPASSWORD and PGSSLMODE, as psql does.
    let server = stack.provider(kyku_terraform::configure!(PostgresqlProvider {}));
    // Made at the first apply, and kept encrypted in state.
    let password = Secret::generate("app-password");

    infra! { server =>
        let app = resource PostgresqlRole {
            id: "app",
            name: "app",
            login: true,
            password: &password,
            connection_limit: 20,
        };
        let shop = resource PostgresqlDatabase { id: "shop", name: "shop", encoding: "UTF8" };
        resource PostgresqlGrant {
            id: "access",
            role: &app.name,
            // The id is the name too. But a new database has a new id, and so gets a new grant.
            database: &shop.provider_id,
            object_type: "database",
            privileges: ["CONNECT", "CREATE"],
        };
    }
    stack.output("password", &password);
}
