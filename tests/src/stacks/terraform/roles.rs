//! Stacks of PostgreSQL roles.

use kyku::prelude::*;
use kyku_terraform::configure;

use super::providers::postgresql::{PostgresqlDatabase, PostgresqlProvider, PostgresqlRole};
use super::providers::random::{RandomPassword, RandomProvider};
use crate::stacks::edits;

pub fn one(stack: &Stack, stage: &str) -> Result<()> {
    let has = edits(stage);
    let server = stack.provider(configure!(PostgresqlProvider {}));
    infra! { server =>
        resource PostgresqlRole {
            id: "app",
            name: "app",
            login: true,
            password: Secret::from_env("ROLE_PASSWORD"),
            connection_limit: if has("limit") { 7 } else { 3 },
            valid_until: if has("refused") { "no date" } else { "infinity" },
        };
    }
    Ok(())
}

pub fn many(stack: &Stack, _stage: &str) -> Result<()> {
    let server = stack.provider(configure!(PostgresqlProvider {}));
    infra! { server =>
        for n in 0..25 {
            resource PostgresqlRole { id: format!("role-{n}"), name: format!("role_{n}") };
        }
    }
    Ok(())
}

/// A second provider logs in as a role of this stack, whose password is unknown in the first plan.
pub fn tenant(stack: &Stack, _stage: &str) -> Result<()> {
    let random = stack.provider(configure!(RandomProvider {}));
    let admin = stack.provider(configure!(PostgresqlProvider {}));
    let password =
        infra! { random => resource RandomPassword { id: "password", length: 24, special: false } };
    let role = infra! { admin =>
        resource PostgresqlRole {
            id: "tenant",
            name: "tenant",
            login: true,
            create_database: true,
            password: &password.result,
        }
    };
    let tenant = stack.provider_as(
        "as-tenant",
        configure!(PostgresqlProvider {
            username: &role.name,
            password: &password.result,
            superuser: false
        }),
    );
    infra! { tenant => resource PostgresqlDatabase { id: "own", name: "own" }; }
    stack.output("password", &password.result);
    Ok(())
}
