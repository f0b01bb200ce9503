//! `Database`: a Cloud SQL instance with a private address only.

use std::time::Duration;

use kyku::provider::{
    ApiResult, Attribute, Change, Health, Key, Kind, List, Object, Part, PartRef, Parts, Proposal,
    Read, Reset, Sample, Sent, Step, Target, Update, Verdict, async_trait, decide,
};
use kyku::resources::{Database, Engine, Peer};
use kyku::{Error, Json, Result, Supports, ToValue, Value, value};
use kyku_http::Method;
use kyku_http::rest::{items, pick, text};
use serde_json::json;

use super::security_group::FIREWALL;
use super::{
    NAME, NAMING, PATCH, fact, kind, labels, name, offers, patched, peering, refuse, region,
    short_name, told, unprotected,
};

use crate::api::patch::get;
use crate::api::{Carrier, Collection, Google, Place, Quirks, Service};
use crate::catalog::DATABASE_SIZES;
use crate::{Gcp, GcpDatabaseCustomConfig};

const RESTARTS: &str = "the database restarts";
const WITH_UPGRADE: &str = "it applies to the upgrades from then on";

pub(super) static SQL_INSTANCE: Kind = kind("sql_instance")
    .keys(&[
        NAME,
        Key::new("region").field("network").replaces(),
        Key::new("databaseVersion")
            .field("version")
            .decided("upgrade", upgrade)
            .satisfied_by(satisfies)
            .one_way()
            .note(RESTARTS),
        Key::new("maintenanceVersion").updates("maintenance").note(RESTARTS),
        Key::new("skipPrecheck").local().note(WITH_UPGRADE),
        Key::new("includeReplicasForMajorVersionUpgrade").local().note(WITH_UPGRADE),
        Key::new("databaseCenterIntegration").updates(PATCH),
        Key::new("databaseCenterIntegrationEnabled").updates(PATCH),
        Key::new("nodeCount").updates(PATCH),
        Key::new("sqlNetworkArchitecture").updates(PATCH).note(RESTARTS),
        Key::new("switchTransactionLogsToCloudStorageEnabled").updates(PATCH).read(Read::Never),
        patched("replicationCluster"),
        patched("settings"),
        Key::new("settings.userLabels").field("tags"),
        Key::new("settings.tier").field("instance_type").note(RESTARTS),
        Key::new("settings.availabilityType").field("high_availability").note(RESTARTS),
        Key::new("settings.dataDiskSizeGb")
            .field("storage_gb")
            .decided(PATCH, decide::grows_only)
            .satisfied_by(decide::size_suffices)
            .one_way()
            .reset(Reset::Impossible),
        Key::new("settings.ipConfiguration.privateNetwork").field("network").replaces(),
        Key::new("settings.backupConfiguration.enabled").field("backup_days"),
        Key::new("settings.backupConfiguration.backupRetentionSettings")
            .field("backup_days")
            .reset(Reset::Impossible),
        Key::new("settings.databaseFlags").list(List::Set).note("some flags restart the database"),
        Key::new("rootPassword").field("password").updates("password").secret().read(Read::Never),
        Key::new("database")
            .field("database")
            .decided("database", decide::fixed_once_sent)
            .sent(Sent::AfterCreate)
            .read(Read::Never),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[
        Attribute::new("host", Sample::Ip),
        Attribute::new("connection_name", Sample::Text),
    ])
    .identity(&["name"])
    .holds_data()
    .before_delete(|removal| {
        decide::on_delete(removal)
            .and_then(|()| unprotected(removal.observed, "settings.deletionProtectionEnabled"))
    })
    .timeout(Duration::from_secs(90 * 60));

pub(super) static SQL_INSTANCES: Collection =
    Collection::new(&SQL_INSTANCE, Service::Sql, Place::Project, "instances")
        .items("items")
        .marked(Carrier::Labels("settings.userLabels"))
        .quirks(&SqlInstances);

impl Supports<Database> for Gcp {
    type CustomConfig = GcpDatabaseCustomConfig;

    fn lower(&self, database: &Database, parts: &mut Parts<'_>) -> Result<()> {
        let (is_mysql, has_backups) = (database.engine == Engine::Mysql, database.backup_days > 0);
        refuse(
            parts,
            is_mysql && database.high_availability && !has_backups,
            "backup_days",
            "use 1 or more: MySQL's standby needs backups",
        );
        refuse(
            parts,
            database.storage_gb.is_some_and(|size| size < 10),
            "storage_gb",
            "use 10 or more",
        );
        refuse(
            parts,
            !is_mysql && database.version.contains('.'),
            "version",
            "give the major version alone, such as \"16\": Google chooses the minor",
        );
        let minor = if is_mysql && !database.version.contains('.') { "_0" } else { "" };
        let tier = DATABASE_SIZES.resolve(&database.instance_type)?;
        let generated = || parts.generated_secret("password", database.password_version);
        let password = database.password.as_ref().map_or_else(generated, ToValue::to_value);
        let body = value!({
            "name": name(parts, 63),
            "region": region(&database.network),
            "databaseVersion": format!("{}_{}{minor}", database.engine.as_str().to_uppercase(), database.version.replace('.', "_")),
            "rootPassword": password,
            "settings": {
                "userLabels": labels(parts),
                "tier": DATABASE_SIZES.pinned(&database.instance_type)?,
                "edition": if tier.starts_with("db-perf-optimized") { "ENTERPRISE_PLUS" } else { "ENTERPRISE" },
                "availabilityType": if database.high_availability { "REGIONAL" } else { "ZONAL" },
                "dataDiskSizeGb": database.storage_gb.map(|size| size.to_string()),
                "ipConfiguration": { "ipv4Enabled": false, "privateNetwork": database.network.provider_id() },
                "backupConfiguration": {
                    "enabled": has_backups,
                    "binaryLogEnabled": is_mysql.then_some(has_backups),
                    "backupRetentionSettings": has_backups.then(|| value!({ "retentionUnit": "COUNT", "retainedBackups": database.backup_days })),
                },
            },
            "database": database.database,
            "on_delete": database.on_delete.as_str(),
        });
        let connection = peering::lower(&database.network, parts);
        let main = parts.main(Part::new(&SQL_INSTANCE, body).after(connection));
        fence(database, &main, parts);
        let (username, port) = if is_mysql { ("root", 3306) } else { ("postgres", 5432) };
        let told = [username.to_value(), password, main.attribute("host"), value!(port)];
        ["username", "password", "host", "port"]
            .into_iter()
            .zip(&told)
            .for_each(|(name, value)| parts.output(name, value));
        parts.output("database", &database.database);
        parts.output("name", short_name(&main.id()));
        parts.output("connection_name", main.attribute("connection_name"));
        parts.output("url", database.url(told, database.database.to_value()));
        Ok(())
    }
}

/// Cloud SQL lets its whole network connect, so `allow_from` is kept by the network's firewalls:
/// only the peers may send to the instance.
fn fence(database: &Database, main: &PartRef, parts: &mut Parts<'_>) {
    let Some(peers) = &database.allow_from else { return };
    let (mut ranges, mut tags) = (Vec::new(), Vec::new());
    for peer in peers {
        match peer {
            Peer::Cidr(range) if !range.is_ipv6() => ranges.push(range.to_value()),
            Peer::Group(group) => tags.push(group.output("tag")),
            _ => refuse(parts, true, "allow_from", "give IPv4 ranges and security groups only"),
        }
    }
    let all = value!([{ "IPProtocol": "all" }]);
    let rules = [
        ("closed", Some(value!({ "priority": 910, "denied": all }))),
        (
            "ranges",
            (!ranges.is_empty())
                .then(|| value!({ "priority": 900, "allowed": all, "sourceRanges": ranges })),
        ),
        (
            "groups",
            (!tags.is_empty())
                .then(|| value!({ "priority": 900, "allowed": all, "targetTags": tags })),
        ),
    ];
    for (words, rule) in rules.into_iter().filter_map(|(words, rule)| Some((words, rule?))) {
        let common = value!({
            "name": parts.name_with(words, NAMING),
            "network": database.network.provider_id(),
            "direction": "EGRESS",
            "destinationRanges": Value::List(vec![main.attribute("host")]),
        });
        parts.add(&format!("firewall-{words}"), Part::new(&FIREWALL, rule).merged(common));
    }
}

fn engine(version: &Json) -> Option<&str> {
    version.as_str()?.split('_').next()
}

fn satisfies(declared: &Json, observed: &Json) -> bool {
    engine(declared) == engine(observed) && decide::version_matches(declared, observed)
}

fn upgrade(change: &Change<'_>) -> Verdict {
    if change.old.map(engine) != change.new.map(engine) {
        return Verdict::Replace("a database cannot change its engine".to_owned());
    }
    decide::never_lower(change)
}

struct SqlInstances;

#[async_trait]
impl Quirks for SqlInstances {
    fn observe(&self, mut instance: Object) -> ApiResult<Option<Object>> {
        let private = items(&instance.facts, "ipAddresses")
            .iter()
            .find(|address| get(address, "type") == "PRIVATE");
        let host = private.map(|address| get(address, "ipAddress").clone()).unwrap_or_default();
        told(&mut instance, "host", host);
        let connection_name = get(&instance.facts, "connectionName").clone();
        told(&mut instance, "connection_name", connection_name);
        let health = match fact(&instance, "state") {
            "RUNNABLE" => Health::Ready,
            state @ ("FAILED" | "SUSPENDED") => {
                Health::Failed(format!("Cloud SQL has it as {state}"))
            }
            other => Health::Pending(other.to_lowercase()),
        };
        Ok(Some(instance.health(health)))
    }

    async fn objection(
        &self,
        _: &Collection,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        if let Some(tier) = proposal.sends("settings.tier").and_then(Json::as_str)
            && let Some(objection) = offers::database_tier(google, tier).await?
        {
            return Ok(Some(objection));
        }
        match proposal.sends("databaseVersion").and_then(Json::as_str) {
            Some(version) => offers::database_version(google, version).await,
            None => Ok(None),
        }
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, declared) = (update.target.id, update.target.config);
        match update.route {
            "password" => {
                let (user, host) = if engine(get(declared, "databaseVersion")) == Some("MYSQL") {
                    ("root", Some("%"))
                } else {
                    ("postgres", None)
                };
                let path = of.path(id).join("users").query("name", user).query_opt("host", host);
                of.send(
                    google,
                    id,
                    Method::PUT,
                    path,
                    &json!({ "name": user, "password": text(declared, "rootPassword")? }),
                )
                .await
            }
            "database" => {
                let (databases, name) =
                    (of.path(id).join("databases"), text(declared, "database")?);
                match google
                    .api(Service::Sql)?
                    .get_opt::<Json>(databases.clone().segment(&name))
                    .await?
                {
                    Some(_) => Ok(Step::Settling),
                    None => {
                        of.send(google, id, Method::POST, databases, &json!({ "name": name })).await
                    }
                }
            }
            "upgrade" => {
                let keys =
                    ["databaseVersion", "skipPrecheck", "includeReplicasForMajorVersionUpgrade"];
                of.send(google, id, Method::PATCH, of.path(id), &pick(declared, &keys)).await
            }
            _ => of.patch(google, update).await,
        }
    }

    async fn send_patch(
        &self,
        of: &Collection,
        google: &Google,
        id: &str,
        _: &Json,
        patch: Json,
    ) -> ApiResult<Step> {
        of.send(google, id, Method::PATCH, of.path(id), &patch).await
    }

    async fn delete(
        &self,
        of: &Collection,
        google: &Google,
        target: &Target<'_>,
        _: &Object,
    ) -> ApiResult<Step> {
        let keeps_backup = (get(target.config, "on_delete") == "snapshot").then_some(true);
        of.remove(
            google,
            target.id,
            of.path(target.id).query_opt("enableFinalBackup", keeps_backup),
        )
        .await
    }
}
