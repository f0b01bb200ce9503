//! Managed databases.

use super::{Peer, Size, Vpc};
use crate::provider::forms::percent_encode;
use crate::{Checks, Error, Output, Outputs, Ref, Resource, Secret, ToValue, Value};

/// A managed database server, encrypted at rest and closed to the internet.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = DatabaseOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct Database {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// Which database it is.
    #[resource(replace, takes = r#""postgres" or "mysql""#)]
    pub engine: Engine,
    /// Its version, such as `"16"`. It matches by prefix, and can only rise.
    pub version: String,
    /// Its size.
    #[resource(default = "small")]
    pub instance_type: Size,
    /// Its storage, which can only grow.
    pub storage_gb: Option<u32>,
    /// Whether it has a standby.
    #[resource(default = false)]
    pub high_availability: bool,
    /// Who may connect. Without this field, the network's whole range may.
    pub allow_from: Option<Vec<Peer>>,
    /// How long backups are kept. AWS and GCP only.
    #[resource(default = 7)]
    pub backup_days: u8,
    /// The name of the database that is made on it.
    #[resource(replace, default = "app")]
    pub database: String,
    /// The administrator's password. AWS and GCP only. Without it, one is generated.
    pub password: Option<Secret<String>>,
    /// Raising it rotates a generated password.
    #[resource(default = 1)]
    pub password_version: u32,
    /// Whether Kyku may delete it, with its data.
    #[resource(default = "refuse", takes = r#""refuse", "snapshot" or "discard""#)]
    pub on_delete: DatabaseOnDelete,
}

/// The outputs of a [`Database`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct DatabaseOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// Its private host name or address.
    pub host: Output<String>,
    /// Its port.
    pub port: Output<u16>,
    /// The administrator's name.
    pub username: Output<String>,
    /// The administrator's password.
    pub password: Secret<String>,
    /// A percent-encoded connection URL, with the private host.
    pub url: Secret<String>,
    /// The name of the database that is made on it.
    pub database: Output<String>,
    /// The server's name. AWS and GCP only.
    pub name: Output<String>,
    /// Its firewall. AWS only.
    pub security_group_id: Output<String>,
    /// How the Cloud SQL proxy names it. GCP only.
    pub connection_name: Output<String>,
}

crate::__no_id!(DatabaseOutputs);

crate::choice! {
    /// The software that a [`Database`] runs.
    pub enum Engine {
        /// PostgreSQL.
        Postgres = "postgres",
        /// MySQL.
        Mysql = "mysql",
    }
}

crate::choice! {
    /// What happens when a plan would delete a [`Database`].
    #[non_exhaustive]
    pub enum DatabaseOnDelete {
        /// The plan fails.
        Refuse = "refuse",
        /// A last snapshot is kept. AWS and GCP only.
        Snapshot = "snapshot",
        /// It is deleted, with its data.
        Discard = "discard",
    }
}

impl Database {
    /// The `backup_days` of a declaration that gives none.
    pub const DEFAULT_BACKUP_DAYS: u8 = 7;

    /// The output `url`, from the outputs `username`, `password`, `host` and `port`, and the name
    /// of the database.
    pub fn url(&self, [username, password, host, port]: [Value; 4], database: Value) -> Value {
        let [username, password] =
            [username, password].map(|it| it.map(|text: String| percent_encode(&text)));
        let scheme = format!("{}://", self.engine.as_str());
        let [colon, at, slash] = [":", "@", "/"].map(|text| text.to_value());
        Value::concat(vec![
            scheme.to_value(),
            username,
            colon.clone(),
            password,
            at,
            host,
            colon,
            port,
            slash,
            database,
        ])
    }

    fn validate(&self, checks: &mut Checks) {
        checks.version(&self.version, "16");
        checks.positive("storage_gb", self.storage_gb);
        for peer in self.allow_from.iter().flatten() {
            peer.validate("allow_from", checks);
        }
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if self.database.is_empty() || self.database.len() > 63 || !self.database.chars().all(plain)
        {
            checks.error(
                Error::new(format!("`database`: {:?} is not a plain name", self.database))
                    .help("use up to 63 letters, digits and `_`"),
            );
        }
        if self.password.is_some() && self.password_version != 1 {
            checks.error(
                Error::new(
                    "`password_version` rotates a generated password, and `password` is given",
                )
                .help("change `password` itself, and remove `password_version`"),
            );
        }
    }
}
