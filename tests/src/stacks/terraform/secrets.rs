//! Stacks that send secrets through providers, and get others back.

use kyku::prelude::*;
use kyku_terraform::configure;

use super::providers::aws::{AwsProvider, AwsSsmParameter};
use super::providers::local::{DataLocalCommand, LocalProvider, LocalSensitiveFile};
use super::providers::postgresql::{PostgresqlProvider, PostgresqlRole};
use super::providers::random::{RandomPassword, RandomProvider};
use super::providers::tls::{DataTlsPublicKey, TlsPrivateKey, TlsProvider, TlsSelfSignedCert};
use crate::stacks::{edits, variable};

pub fn routes(stack: &Stack, stage: &str) -> Result<()> {
    let has = edits(stage);
    let canary = Secret::from_env("CANARY");
    let tls = stack.provider(configure!(TlsProvider {}));
    let random = stack.provider(configure!(RandomProvider {}));
    let local = stack.provider(configure!(LocalProvider {}));
    let server = stack.provider(configure!(PostgresqlProvider {}));

    let key = infra! { tls => resource TlsPrivateKey { id: "key", algorithm: "ED25519" } };
    let public = infra! { tls =>
        resource TlsSelfSignedCert {
            id: "certificate",
            private_key_pem: &key.private_key_pem,
            allowed_uses: ["server_auth"],
            validity_period_hours: 1000,
            subject: { common_name: if has("edit") { "store" } else { "shop" } },
        };
        resource DataTlsPublicKey { id: "public", private_key_pem: &key.private_key_pem }
    };
    let password =
        infra! { random => resource RandomPassword { id: "password", length: 24, special: false } };
    infra! { server =>
        resource PostgresqlRole {
            id: "app",
            name: "app",
            password: &canary,
            connection_limit: if has("edit") { 7 } else { 3 },
        };
        resource PostgresqlRole { id: "reader", name: "reader", password: &password.result, connection_limit: 3 };
        if has("quoted") {
            // The server's refusal quotes the value.
            resource PostgresqlRole { id: "quoted", name: "quoted", valid_until: &canary };
        }
    }
    let folder = variable("FILES");
    infra! { local =>
        resource LocalSensitiveFile { id: "token", filename: format!("{folder}/token"), content: &canary };
        resource LocalSensitiveFile { id: "public-file", filename: format!("{folder}/public"), content: &public.public_key_openssh };
        if has("variables") {
            let printed = resource DataLocalCommand { id: "variables", command: "/usr/bin/env" };
            stack.output("variables", &printed.stdout);
        }
    }
    stack.output("key", &key.private_key_pem);
    stack.output("openssh_key", &key.private_key_openssh);
    stack.output("password", &password.result);
    Ok(())
}

pub fn parameters(stack: &Stack, stage: &str) -> Result<()> {
    let aws = stack.provider(configure!(AwsProvider {}));
    infra! { aws =>
        resource AwsSsmParameter {
            id: "stored",
            name: "stored",
            r#type: "SecureString",
            value: Secret::from_env("CANARY"),
        };
        resource AwsSsmParameter {
            id: "sent",
            name: "sent",
            r#type: "SecureString",
            value_wo: Secret::from_env("WRITE_ONLY"),
            value_wo_version: if stage == "next" { 2 } else { 1 },
        };
    }
    Ok(())
}
