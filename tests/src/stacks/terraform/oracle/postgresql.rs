//! PostgreSQL, whose provider has the legacy type system. The server is named by variables.

use kyku::prelude::*;
use kyku_terraform::configure;

use crate::stacks::terraform::providers::postgresql::*;

pub fn declare(stack: &Stack, stage: u32) -> Result<()> {
    infra! { stack.provider(configure!(PostgresqlProvider { sslmode: "disable" })) =>
        let readers = resource PostgresqlRole { id: "readers", name: "readers" };
        let auditors = resource PostgresqlRole { id: "auditors", name: "auditors" };
        let owner = resource PostgresqlRole {
            id: "owner",
            name: "owner",
            login: true,
            password: if stage < 2 { "first-password" } else { "second-password" },
            connection_limit: (stage < 4).then_some(5 * stage),
            search_path: ["sales", "public"],
            roles: if stage < 4 { [&readers.name, &auditors.name] } else { [&auditors.name, &readers.name] },
        };
        let guest = resource PostgresqlRole {
            id: "guest",
            name: if stage < 2 { "guest" } else { "visitor" },
            statement_timeout: 1000 * stage,
            ignore_changes: ["statement_timeout", "roles"],
        };
        resource PostgresqlGrantRole { id: "membership", role: &guest.name, grant_role: &auditors.name };
        let shop = resource PostgresqlDatabase {
            id: "shop",
            name: "shop",
            owner: &owner.name,
            connection_limit: if stage < 2 { 20 } else { 30 },
        };
        resource PostgresqlDatabase {
            id: "scratch",
            name: "scratch",
            template: "template0",
            lc_collate: "C",
            lc_ctype: "C",
            encoding: if stage < 3 { "UTF8" } else { "LATIN1" },
        };
        let sales = resource PostgresqlSchema { id: "sales", name: "sales", database: &shop.name, owner: &owner.name };
        resource PostgresqlGrant {
            id: "usage",
            database: &shop.name,
            schema: &sales.name,
            role: &readers.name,
            object_type: "schema",
            privileges: match stage {
                ..2 => vec!["USAGE"],
                2..4 => vec!["USAGE", "CREATE"],
                _ => vec!["CREATE", "USAGE", "CREATE"],
            },
        };
        resource PostgresqlDefaultPrivileges {
            id: "defaults",
            database: &shop.name,
            schema: &sales.name,
            owner: &owner.name,
            role: if stage < 3 { &readers.name } else { &auditors.name },
            object_type: "table",
            privileges: ["SELECT"],
        };
        resource PostgresqlFunction {
            id: "increment",
            name: "increment",
            database: &shop.name,
            schema: &sales.name,
            arg: [{ name: "n", type: if stage < 3 { "integer" } else { "bigint" } }],
            returns: "bigint",
            language: "plpgsql",
            body: if stage < 2 { "BEGIN RETURN n + 1; END;" } else { "BEGIN RETURN n + 2; END;" },
        };
        if stage < 5 {
            resource PostgresqlExtension { id: "trigrams", name: "pg_trgm", database: &shop.name };
        } else {
            resource PostgresqlRole { id: "adopted", name: "legacy", login: true, connection_limit: 3 };
        }
        let found = resource DataPostgresqlSchemas { id: "found", database: &sales.database };
        stack.output("schemas", &found.schemas);
    }
    Ok(())
}
