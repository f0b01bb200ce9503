//! `Database`: a database cluster.

use std::time::Duration;

use kyku::provider::decide::{
    fixed_once_sent, grows_only, never_lower, on_delete, size_suffices, version_matches,
};
use kyku::provider::{
    ApiResult, Attribute, Checked, Create, Created, Failure, Health, Key, Kind, List, Listing,
    Marking, Object, Page, Part, Parts, Proposal, Read, Reset, Sample, Sent, Step, Target, Update,
    async_trait, forms,
};
use kyku::resources::{Database, DatabaseOnDelete, Engine, Peer};
use kyku::{Json, Result, Supports, ToValue, value};
use kyku_http::rest::{
    Cloud, Envelope, Rest, checked, items, pick, plain, reshaped, set, text, unknown_route,
};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{REGION, SETTLE, refuse, region, slug_name, told};
use crate::api::Ocean;
use crate::catalog::DATABASE_SIZES;
use crate::tags::Retag;
use crate::{Digitalocean, DigitaloceanDatabaseCustomConfig, offers, tags};

const MOVES: &str = "the database moves to new nodes, and connections drop briefly";

pub(super) static DATABASE: Kind = Kind::new("database")
    .keys(&[
        Key::new("name").field("name").replaces(),
        tags::TAGS,
        REGION,
        Key::new("private_network_uuid").field("network").replaces(),
        Key::new("engine").field("engine").replaces(),
        Key::new("version")
            .field("version")
            .decided("upgrade", never_lower)
            .satisfied_by(version_matches)
            .one_way()
            .note("the database restarts"),
        Key::new("size").field("instance_type").updates("resize").note(MOVES),
        Key::new("num_nodes").field("high_availability").updates("resize"),
        Key::new("storage_gb")
            .field("storage_gb")
            .decided("resize", grows_only)
            // A larger size brings more with it, and it can grow by itself.
            .satisfied_by(size_suffices)
            .one_way()
            .sent(Sent::Never)
            .reset(Reset::Impossible),
        Key::new("rules")
            .field("allow_from")
            .updates("firewall")
            .read(Read::Directly)
            .list(List::Set),
        Key::new("rules.*.value").canonical(forms::cidr),
        Key::new("password_version")
            .field("password_version")
            .updates("reset_auth")
            .sent(Sent::Never)
            .read(Read::Never),
        Key::new("database")
            .field("database")
            .decided("dbs", fixed_once_sent)
            .sent(Sent::AfterCreate)
            .read(Read::Never),
        Key::new("maintenance_window").updates("maintenance").sent(Sent::AfterCreate),
        // `14:00` comes back as `14:00:00`.
        Key::new("maintenance_window.hour").satisfied_by(|declared, observed| {
            declared
                .as_str()
                .zip(observed.as_str())
                .is_some_and(|(short, long)| long.starts_with(short))
        }),
        Key::new("autoscale")
            .updates("autoscale")
            .read(Read::Directly)
            .reset(Reset::To(r#"{"storage":{"enabled":false}}"#)),
        Key::new("do_settings").updates("do_settings").reset(Reset::To(r#"{"service_cnames":[]}"#)),
        Key::new("backup_restore").read(Read::Never),
        Key::new("on_delete").field("on_delete").local(),
    ])
    .attributes(&[
        Attribute::new("host", Sample::Host),
        Attribute::new("port", Sample::Json("25060")),
        Attribute::new("username", Sample::Json("\"doadmin\"")),
        Attribute::new("password", Sample::Text).secret().changes_with(&["password_version"]),
    ])
    // The description's `resource_type` lacks `database`, so no import or move depends on a retag.
    .marking(Marking::Fixed)
    .identity(&["name"])
    .holds_data()
    .before_delete(on_delete)
    .timeout(Duration::from_secs(60 * 60))
    .settle(SETTLE);

impl Supports<Database> for Digitalocean {
    type CustomConfig = DigitaloceanDatabaseCustomConfig;

    fn lower(&self, database: &Database, parts: &mut Parts<'_>) -> Result<()> {
        check(database, parts);
        let rule = |peer: &Peer| match peer {
            Peer::Cidr(range) => value!({ "type": "ip_addr", "value": range }),
            Peer::Group(group) => value!({ "type": "tag", "value": group.output("tag") }),
            Peer::Cluster(cluster) => value!({ "type": "k8s", "value": cluster.provider_id() }),
        };
        let own_range = || value!([{ "type": "ip_addr", "value": database.network.cidr() }]);
        let body = value!({
            "name": slug_name(parts),
            "tags": tags::declared(parts),
            "region": region(&database.network),
            "private_network_uuid": database.network.provider_id(),
            "engine": if database.engine == Engine::Postgres { "pg" } else { "mysql" },
            "version": database.version,
            "size": DATABASE_SIZES.pinned(&database.instance_type)?,
            "num_nodes": if database.high_availability { 2 } else { 1 },
            "storage_gb": database.storage_gb,
            "rules": database.allow_from.as_ref().map_or_else(own_range, |peers| peers.iter().map(rule).collect()),
            "database": database.database,
            "password_version": database.password_version,
            "on_delete": database.on_delete.as_str(),
        });
        let main = parts.main(Part::new(&DATABASE, body));
        parts.output("database", &database.database);
        let told = ["username", "password", "host", "port"];
        told.into_iter().for_each(|name| parts.output(name, main.attribute(name)));
        parts.output(
            "url",
            database.url(told.map(|name| main.attribute(name)), database.database.to_value()),
        );
        Ok(())
    }
}

fn check(database: &Database, parts: &mut Parts<'_>) {
    refuse(
        parts,
        database.password.is_some(),
        "password",
        "remove it: DigitalOcean makes the password, and `password_version` rotates it",
    );
    refuse(
        parts,
        database.backup_days != Database::DEFAULT_BACKUP_DAYS,
        "backup_days",
        "remove it: backups are always kept for 7 days",
    );
    refuse(
        parts,
        database.on_delete == DatabaseOnDelete::Snapshot,
        "on_delete",
        "use \"refuse\" or \"discard\": no backup outlives a cluster",
    );
    let is_empty = database.allow_from.as_ref().is_some_and(Vec::is_empty);
    refuse(
        parts,
        is_empty,
        "allow_from: []",
        "allow at least one peer: with no rule, DigitalOcean lets everyone connect",
    );
}

/// `body`, with the storage that `config` declares in the API's unit.
fn with_storage(body: &Json, config: &Json) -> Json {
    let mebibytes =
        config.get("storage_gb").and_then(Json::as_u64).map(|size| size.saturating_mul(1024));
    reshaped(body, json!({ "storage_size_mib": mebibytes }))
}

/// Storage that is not being changed goes along as it is now, which may be more than was declared.
/// If the new size starts above that, DigitalOcean refuses it, and then picks the storage itself.
async fn resize(cloud: &Ocean, path: Path, update: &Update<'_>) -> ApiResult<Step> {
    let (declared, layout) =
        (update.target.config, pick(update.target.config, &["size", "num_nodes"]));
    if update.changes("storage_gb") || declared.get("storage_gb").is_none() {
        return cloud.change(Method::PUT, path, &with_storage(&layout, declared)).await;
    }
    match cloud
        .change(Method::PUT, path.clone(), &with_storage(&layout, &update.observed.config))
        .await
    {
        Err(failed)
            if failed.failure == Failure::Fatal && failed.error.message().contains("storage") =>
        {
            cloud.change(Method::PUT, path, &layout).await
        }
        outcome => outcome,
    }
}

pub(super) struct Databases;

impl Databases {
    /// This list is not paged, and is `null` when it is empty.
    async fn all(&self, cloud: &Ocean, path: Path) -> ApiResult<Vec<Object>> {
        let reply: Json = cloud.client().get(path).await?;
        items(&reply, "databases").iter().map(|item| self.object(cloud, item)).collect()
    }
}

#[async_trait]
impl Rest<Ocean> for Databases {
    fn kind(&self) -> &'static Kind {
        &DATABASE
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("database", "databases")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("databases"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        let storage = item.get("storage_size_mib").and_then(Json::as_u64).map(|size| size / 1024);
        let mut object = tags::observed(text(item, "id")?, item, json!({ "storage_gb": storage }));
        // A token without `database:view_credentials` sees no password, and the stored one stays.
        for (name, key) in [("host", "host"), ("username", "user"), ("password", "password")] {
            told(&mut object, name, text(item, &format!("private_connection.{key}")).ok());
        }
        object.attributes.extend(
            item.pointer("/private_connection/port").map(|port| ("port".to_owned(), port.clone())),
        );
        let status = text(item, "status")?;
        Ok(object.health(if status == "online" { Health::Ready } else { Health::Pending(status) }))
    }

    fn create_body(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Json> {
        let mut body = with_storage(create.body, create.config);
        cloud.put_mark(&mut body, create.mark);
        Ok(body)
    }

    async fn list(&self, cloud: &Ocean, listing: &Listing<'_>) -> ApiResult<Page> {
        let path = tags::of_stack(self.collection(cloud, listing.scope)?, listing.stack);
        Ok(Page::new(self.all(cloud, path).await?, None))
    }

    async fn read(&self, cloud: &Ocean, target: &Target<'_>) -> ApiResult<Option<Object>> {
        let Some(mut object) = plain::read(self, cloud, target).await? else { return Ok(None) };
        for (key, call) in [("rules", "firewall"), ("autoscale", "autoscale")] {
            if target.config.get(key).is_some()
                && let Some(reply) =
                    cloud.client().get_opt::<Json>(self.path(cloud, target)?.join(call)).await?
            {
                set(
                    &mut object.config,
                    key,
                    reply.get(key).filter(|it| !it.is_null()).cloned().unwrap_or(json!([])),
                );
            }
        }
        Ok(Some(object))
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let all = self.all(cloud, self.collection(cloud, config)?).await?;
        Ok(all.into_iter().find(|database| self.is_match(config, database)))
    }

    async fn check(&self, cloud: &Ocean, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        checked(offers::check_database(cloud, proposal).await)
    }

    async fn create(&self, cloud: &Ocean, create: &Create<'_>) -> ApiResult<Created> {
        tags::create(self, cloud, create).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        let (path, declared) = (self.path(cloud, &update.target)?, update.target.config);
        let inside = |key| declared.get(key).cloned().unwrap_or_default();
        let body = match update.route {
            tags::ROUTE => {
                return Retag::of(update).send(cloud, "database", update.target.id).await;
            }
            "resize" => return resize(cloud, path.join("resize"), update).await,
            "reset_auth" => {
                let user = path
                    .join("users")
                    .segment(text(&update.observed.config, "private_connection.user")?);
                return cloud.change(Method::POST, user.join("reset_auth"), &json!({})).await;
            }
            "dbs" if items(&update.observed.config, "db_names").contains(&inside("database")) => {
                return Ok(Step::Settling);
            }
            "dbs" => {
                return cloud
                    .change(Method::POST, path.join("dbs"), &json!({ "name": inside("database") }))
                    .await;
            }
            "upgrade" => pick(declared, &["version"]),
            "firewall" => pick(declared, &["rules"]),
            "maintenance" => inside("maintenance_window"),
            "autoscale" => inside("autoscale"),
            "do_settings" => pick(declared, &["do_settings"]),
            _ => return Err(unknown_route(update)),
        };
        cloud.change(Method::PUT, path.join(update.route), &body).await
    }

    async fn delete(
        &self,
        cloud: &Ocean,
        target: &Target<'_>,
        observed: &Object,
    ) -> ApiResult<Step> {
        tags::delete(self, cloud, target, observed).await
    }
}
