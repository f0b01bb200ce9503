//! Creating, reading and changing databases.

use kyku::provider::{
    ApiResult, Create, Created, Health, Kind, Listing, Object, Page, Proposal, Step, Update,
    async_trait,
};
use kyku::{Error, Json};
use serde::Deserialize;
use serde_json::json;

use super::lifecycle::DATABASE;
use super::offers;
use crate::json::{column, items, missing_from, next_page, only, text_at, typed, with};
use crate::kinds::Driver;
use crate::session::Session;
use crate::tags::{self, Tags};
use crate::wire::tables::rds::*;

/// The least storage that RDS gives, which is what a declaration without `storage_gb` gets.
pub(crate) const LEAST_STORAGE_GB: u32 = 20;
/// From this size on, gp3 storage is striped and its speed is set. Below it, the speed is fixed.
pub(crate) const STRIPED_GB: u64 = 400;
/// What striped storage gives at the least.
const STRIPED_SPEED: [(&str, u64); 2] = [("Iops", 12_000), ("StorageThroughput", 500)];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Instance {
    #[serde(rename = "DBInstanceIdentifier")]
    name: String,
    #[serde(rename = "DBInstanceArn")]
    arn: String,
    #[serde(rename = "DBInstanceStatus")]
    status: String,
    master_username: Option<String>,
    endpoint: Option<Endpoint>,
    #[serde(default)]
    pending_modified_values: serde_json::Map<String, Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Endpoint {
    address: String,
    port: u16,
}

impl Instance {
    fn health(&self) -> Health {
        let status = self.status.as_str();
        // A change shows here a moment before the status moves.
        let changing =
            self.pending_modified_values.values().any(|it| !it.is_array() && !it.is_object());
        match status {
            "available" if changing => Health::Pending("about to be modified".to_owned()),
            "available" | "stopped" | "storage-optimization" | "storage-full" => Health::Ready,
            _ if ["failed", "incompatible", "inaccessible", "error"]
                .iter()
                .any(|it| status.contains(it)) =>
            {
                Health::Failed(status.to_owned())
            }
            _ => Health::Pending(status.to_owned()),
        }
    }
}

fn observe(item: &Json) -> ApiResult<Object> {
    let instance: Instance = typed(item)?;
    let renamed = json!({
        "DBSubnetGroupName": item["DBSubnetGroup"]["DBSubnetGroupName"],
        "VpcSecurityGroupIds": column(&item["VpcSecurityGroups"], "VpcSecurityGroupId"),
        "DBParameterGroupName": item["DBParameterGroups"][0]["DBParameterGroupName"],
        "OptionGroupName": item["OptionGroupMemberships"][0]["OptionGroupName"],
        "EnableIAMDatabaseAuthentication": item["IAMDatabaseAuthenticationEnabled"],
        "EnablePerformanceInsights": item["PerformanceInsightsEnabled"],
        "EnableCloudwatchLogsExports": item["EnabledCloudwatchLogsExports"],
        "EnableCustomerOwnedIp": item["CustomerOwnedIpEnabled"],
        "Port": item["Endpoint"]["Port"],
        "DBSecurityGroups": null,
    });
    let object =
        tags::object(&instance.name, &with(item, renamed), tags::from_list(&item["TagList"]));
    let object = object.health(instance.health()).attribute("arn", instance.arn);
    let object = object.attribute("username", instance.master_username);
    Ok(match instance.endpoint {
        Some(Endpoint { address, port }) => {
            object.attribute("host", address).attribute("port", port)
        }
        None => object,
    })
}

async fn page(aws: &Session, input: Json) -> ApiResult<Page> {
    let reply = aws.if_found(&DESCRIBE_DB_INSTANCES, input).await?.unwrap_or_default();
    let objects = items(&reply["DBInstances"]).iter().map(observe).collect::<ApiResult<_>>()?;
    Ok(Page::new(objects, next_page(&reply["Marker"])))
}

fn modification(update: &Update<'_>) -> Json {
    let (config, current) = (update.target.config, &update.observed.config);
    // RDS wants each of these groups whole when one of its keys changes.
    let groups: [&[&str]; 3] = [
        &["AllocatedStorage", "StorageType", "Iops", "StorageThroughput"],
        &["MonitoringInterval", "MonitoringRoleArn"],
        &[
            "EnablePerformanceInsights",
            "PerformanceInsightsRetentionPeriod",
            "DatabaseInsightsMode",
        ],
    ];
    let is_sent = |key: &str| {
        let group = groups.iter().find(|group| group.contains(&key));
        update.changes(key)
            || group.is_some_and(|group| group.iter().any(|key| update.changes(key)))
    };
    let logs = "EnableCloudwatchLogsExports";
    let log_changes = update.changes(logs).then(|| {
        json!({
            "EnableLogTypes": missing_from(&config[logs], &current[logs]),
            "DisableLogTypes": missing_from(&current[logs], &config[logs]),
        })
    });
    // Storage may have grown past what is declared.
    let storage = "AllocatedStorage";
    let size = config[storage].as_u64().max(current[storage].as_u64());
    let mut changes = only(config, |key| MODIFY_DB_INSTANCE.takes(key) && is_sent(key));
    // RDS refuses to change striped storage unless it is told the speed too.
    if is_sent(storage) && config["StorageType"] == "gp3" && size >= Some(STRIPED_GB) {
        for (key, least) in STRIPED_SPEED.into_iter().filter(|(key, _)| config.get(key).is_none()) {
            changes = with(&changes, json!({ key: current[key].as_u64().max(Some(least)) }));
        }
    }
    with(
        &changes,
        json!({
            storage: size.filter(|_| is_sent(storage)),
            "DBInstanceIdentifier": update.target.id,
            "ApplyImmediately": true,
            "AllowMajorVersionUpgrade": update.changes("EngineVersion").then_some(true),
            "DBPortNumber": update.changes("Port").then_some(&config["Port"]),
            "CloudwatchLogsExportConfiguration": log_changes,
        }),
    )
}

pub(super) struct Instances;

#[async_trait]
impl Driver for Instances {
    fn kind(&self) -> &'static Kind {
        &DATABASE
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        page(aws, json!({ "MaxRecords": 100, "Marker": listing.page })).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        Ok(page(aws, json!({ "DBInstanceIdentifier": id })).await?.objects.pop())
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/DBInstanceIdentifier")?, config).await
    }

    async fn objection(&self, aws: &Session, proposal: &Proposal<'_>) -> ApiResult<Option<Error>> {
        offers::objection(aws, proposal).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let input = with(&json!({ "AllocatedStorage": LEAST_STORAGE_GB }), create.body.clone());
        let tags = tags::to_list(&tags::for_create(create));
        let reply = aws.call(&CREATE_DB_INSTANCE, with(&input, json!({ "Tags": tags }))).await?;
        Ok(Created::new(text_at(&reply, "/DBInstance/DBInstanceIdentifier")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        aws.call(&MODIFY_DB_INSTANCE, modification(update)).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, database: &Object, tags: &Tags) -> ApiResult<()> {
        super::tag(aws, database, tags).await
    }

    async fn untag(&self, aws: &Session, database: &Object, keys: &[String]) -> ApiResult<()> {
        super::untag(aws, database, keys).await
    }

    async fn delete(&self, aws: &Session, config: &Json, database: &Object) -> ApiResult<Step> {
        if database.config["DBInstanceStatus"] == "deleting" {
            return Ok(Step::Settling);
        }
        // Anything but a plain "discard" keeps the data.
        let snapshot = (config["on_delete"] != "discard").then(|| {
            let token = database.mark.as_ref().and_then(|mark| mark.token.get(..8)).unwrap_or("0");
            format!("{}-final-{token}", database.id)
        });
        let input = json!({
            "DBInstanceIdentifier": database.id,
            "SkipFinalSnapshot": snapshot.is_none(),
            "FinalDBSnapshotIdentifier": snapshot,
        });
        aws.if_found(&DELETE_DB_INSTANCE, input).await?;
        Ok(Step::Settling)
    }
}
