//! `Database`: an RDS instance in the private subnets, with a firewall of its own.

use kyku::provider::decide::unsupported;
use kyku::provider::{Naming, Part, Parts};
use kyku::resources::{Database, Engine, Rule};
use kyku::{Result, Supports, ToValue, Value, value};

use super::network::Network;
use super::security_group::{firewall, lines, tcp_line};
use crate::catalog::DATABASE_SIZES;
use crate::kinds::rds::instance::{LEAST_STORAGE_GB, STRIPED_GB};
use crate::kinds::rds::lifecycle::DATABASE;
use crate::kinds::rds::subnet_group::SUBNET_GROUP;
use crate::{Aws, AwsDatabaseCustomConfig, tags};

const MOST_BACKUP_DAYS: u8 = 35;

fn check(database: &Database, parts: &mut Parts<'_>) {
    if database.storage_gb.is_some_and(|size| size < LEAST_STORAGE_GB) {
        parts.error(unsupported("AWS", "storage_gb", "use 20 or more"));
    }
    if database.backup_days > MOST_BACKUP_DAYS {
        parts.error(unsupported("AWS", "backup_days", "use 35 or fewer"));
    }
    let native = parts.custom_config();
    let is_gp3 = native.get("StorageType").is_none_or(|it| it.as_str() == Some("gp3"));
    let is_small = database.storage_gb.is_some_and(|size| u64::from(size) < STRIPED_GB);
    for key in ["Iops", "StorageThroughput"].into_iter().filter(|key| native.get(key).is_some()) {
        if is_gp3 && is_small {
            parts.error(unsupported("AWS", key, "remove it, or set `storage_gb` to 400 or more"));
        }
    }
    let name = &database.database;
    if name.contains('-') || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        parts.error(unsupported(
            "AWS",
            "database",
            "use letters, digits and `_`, with a letter first",
        ));
    }
}

fn ingress(database: &Database, parts: &Parts<'_>) -> Result<Vec<Value>> {
    let port = match (parts.custom_config().get("Port"), database.engine) {
        (None, Engine::Postgres) => 5432,
        (None, Engine::Mysql) => 3306,
        (Some(port), _) => (port.known().and_then(|port| port.as_u64()?.try_into().ok()))
            .ok_or_else(|| {
                unsupported(
                    "AWS",
                    "Port",
                    "give it as a plain number, which the firewall needs too",
                )
            })?,
    };
    Ok(match &database.allow_from {
        Some(peers) => lines(&[peers.iter().cloned().fold(Rule::tcp(port), Rule::from)]),
        None => vec![tcp_line(port, database.network.cidr())],
    })
}

impl Supports<Database> for Aws {
    type CustomConfig = AwsDatabaseCustomConfig;

    fn lower(&self, database: &Database, parts: &mut Parts<'_>) -> Result<()> {
        check(database, parts);
        let (network, tags) = (Network::of(&database.network), tags::declared_plainly(parts));
        let [group, rules] = firewall(parts, &network, &tags, [&ingress(database, parts)?, &[]]);
        let subnets = value!({
            "Region": network.region,
            "DBSubnetGroupName": parts.name_with("subnets", Naming::up_to(255)),
            "VpcId": network.id(),
            "SubnetIds": network.inner_subnets(),
            "Tags": tags,
        });
        let subnets = parts.add("subnets", Part::new(&SUBNET_GROUP, subnets));

        let generated = || parts.generated_secret("password", database.password_version);
        let password = database.password.as_ref().map_or_else(generated, ToValue::to_value);
        // RDS keeps names in lower case.
        let name = parts.explicit_name().map(|name| name.to_lowercase().to_value());
        let body = value!({
            "Region": network.region,
            "DBInstanceIdentifier": name.unwrap_or_else(|| parts.name(Naming::up_to(63))),
            "DBSubnetGroupName": subnets,
            "VpcSecurityGroupIds": [group],
            "Engine": database.engine.as_str(),
            "EngineVersion": database.version,
            "DBInstanceClass": DATABASE_SIZES.pinned(&database.instance_type)?,
            "AllocatedStorage": database.storage_gb,
            "StorageType": "gp3",
            "StorageEncrypted": true,
            "PubliclyAccessible": false,
            "MultiAZ": database.high_availability,
            "BackupRetentionPeriod": database.backup_days,
            "DBName": database.database,
            "MasterUsername": "kyku",
            "MasterUserPassword": password,
            "Tags": tags,
            "on_delete": database.on_delete.as_str(),
        });
        let main = parts.main(Part::new(&DATABASE, body).after(rules));
        for name in ["arn", "host", "port", "username"] {
            parts.output(name, main.attribute(name));
        }
        let [username, host, port] = ["username", "host", "port"].map(|name| main.attribute(name));
        parts.output(
            "url",
            database.url([username, password.clone(), host, port], database.database.to_value()),
        );
        parts.output("password", password);
        parts.output("database", &database.database);
        parts.output("name", main);
        parts.output("security_group_id", group);
        Ok(())
    }
}
