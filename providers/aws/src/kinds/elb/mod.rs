//! Load balancers, target groups and listeners, which share the shape of their calls.
//!
//! A create with the name and settings of an existing object succeeds and returns that object, so
//! each kind is looked for first.

mod changes;
pub(crate) mod tables;

use kyku::Json;
use kyku::provider::{
    ApiResult, Create, Created, Failure, Health, Kind, Listing, Object, Page, Step, Update,
    async_trait,
};
use serde::Deserialize;
use serde_json::json;

use self::tables::{BALANCER, LISTENER, TARGET_GROUP};
use super::{Driver, scopes_inside};
use crate::json::{column, items, next_page, text_at, typed, with};
use crate::session::Session;
use crate::tags::{self, Tags};
use crate::wire::Operation;
use crate::wire::tables::elbv2::*;

/// How many objects one `DescribeTags` takes.
const TAG_BATCH: usize = 20;

const BALANCERS: Elb = Elb {
    kind: &BALANCER,
    noun: "LoadBalancer",
    create: &CREATE_LOAD_BALANCER,
    describe: &DESCRIBE_LOAD_BALANCERS,
    delete: &DELETE_LOAD_BALANCER,
    observe: balancer,
};

pub(super) const DRIVERS: &[&dyn Driver] = &[
    &BALANCERS,
    &Elb {
        kind: &TARGET_GROUP,
        noun: "TargetGroup",
        create: &CREATE_TARGET_GROUP,
        describe: &DESCRIBE_TARGET_GROUPS,
        delete: &DELETE_TARGET_GROUP,
        observe: target_group,
    },
    &Elb {
        kind: &LISTENER,
        noun: "Listener",
        create: &CREATE_LISTENER,
        describe: &DESCRIBE_LISTENERS,
        delete: &DELETE_LISTENER,
        observe: Ok,
    },
];

struct Elb {
    kind: &'static Kind,
    /// What the members for its id and its list are named after.
    noun: &'static str,
    create: &'static Operation,
    describe: &'static Operation,
    delete: &'static Operation,
    observe: fn(Object) -> ApiResult<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Balancer {
    load_balancer_name: String,
    /// A gateway balancer has neither of these, and someone else's may be in any list.
    #[serde(rename = "DNSName", default)]
    dns_name: String,
    #[serde(default)]
    canonical_hosted_zone_id: String,
    state: State,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct State {
    code: String,
    reason: Option<String>,
}

fn balancer(mut object: Object) -> ApiResult<Object> {
    let balancer: Balancer = typed(&object.config)?;
    let subnets = column(&object.config["AvailabilityZones"], "SubnetId");
    object.config =
        with(&object.config, json!({ "Name": balancer.load_balancer_name, "Subnets": subnets }));
    let State { code, reason } = balancer.state;
    let health = match code.as_str() {
        "provisioning" => Health::Pending(code),
        "failed" => Health::Failed(reason.unwrap_or(code)),
        _ => Health::Ready,
    };
    let object = object.health(health).attribute("address", balancer.dns_name);
    Ok(object.attribute("zone", balancer.canonical_hosted_zone_id))
}

fn target_group(mut object: Object) -> ApiResult<Object> {
    object.config = with(&object.config, json!({ "Name": object.config["TargetGroupName"] }));
    Ok(object)
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Registration {
    target: Json,
    #[serde(default)]
    target_health: Json,
}

/// The targets that are registered and not on their way out.
async fn targets(aws: &Session, group: &str) -> ApiResult<Json> {
    let reply = aws.if_found(&DESCRIBE_TARGET_HEALTH, json!({ "TargetGroupArn": group })).await?;
    let all: Option<Vec<Registration>> =
        typed(&reply.unwrap_or_default()["TargetHealthDescriptions"])?;
    let staying = all.into_iter().flatten().filter(|it| it.target_health["State"] != "draining");
    Ok(staying.map(|it| it.target["Id"].clone()).collect())
}

impl Elb {
    async fn page(&self, aws: &Session, input: Json) -> ApiResult<Page> {
        let reply = aws.if_found(self.describe, input).await?.unwrap_or_default();
        let mut objects = Vec::new();
        for batch in items(&reply[format!("{}s", self.noun)]).chunks(TAG_BATCH) {
            let pointer = format!("/{}Arn", self.noun);
            let arns =
                batch.iter().map(|item| text_at(item, &pointer)).collect::<ApiResult<Vec<_>>>()?;
            // An object that has just been deleted fails the whole batch, so the list is made again.
            let tagged = aws
                .attempt(&DESCRIBE_TAGS, json!({ "ResourceArns": arns }))
                .await
                .map_err(|it| {
                    if it.is_not_found() {
                        it.error.meaning(Failure::OutcomeUnknown)
                    } else {
                        it.error
                    }
                })?;
            for (item, arn) in batch.iter().zip(arns) {
                let found =
                    items(&tagged["TagDescriptions"]).iter().find(|it| it["ResourceArn"] == arn);
                let tags = found.map(|found| tags::from_list(&found["Tags"])).unwrap_or_default();
                objects.push((self.observe)(tags::object(arn, item, tags))?);
            }
        }
        Ok(Page::new(objects, next_page(&reply["NextMarker"])))
    }

    async fn complete(&self, aws: &Session, object: Option<Object>) -> ApiResult<Option<Object>> {
        match object {
            Some(mut group) if self.kind.name == TARGET_GROUP.name => {
                group.config =
                    with(&group.config, json!({ "TargetIds": targets(aws, &group.id).await? }));
                Ok(Some(group))
            }
            other => Ok(other),
        }
    }
}

#[async_trait]
impl Driver for Elb {
    fn kind(&self) -> &'static Kind {
        self.kind
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        let balancer = &listing.scope["LoadBalancerArn"];
        self.page(
            aws,
            json!({ "LoadBalancerArn": balancer, "PageSize": 400, "Marker": listing.page }),
        )
        .await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let mut page = self.page(aws, json!({ format!("{}Arns", self.noun): [id] })).await?;
        self.complete(aws, page.objects.pop()).await
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        if let Some(name) = config.get("Name") {
            let mut page = self.page(aws, json!({ "Names": [name] })).await?;
            return self.complete(aws, page.objects.pop()).await;
        }
        // A balancer has at most 50 listeners.
        let input = json!({ "LoadBalancerArn": config["LoadBalancerArn"], "PageSize": 400 });
        Ok(self
            .page(aws, input)
            .await?
            .objects
            .into_iter()
            .find(|it| it.config["Port"] == config["Port"]))
    }

    async fn scopes(&self, aws: &Session) -> ApiResult<Vec<Json>> {
        if self.kind.name == LISTENER.name {
            return scopes_inside(&BALANCERS, aws, "LoadBalancerArn").await;
        }
        Ok(vec![json!({})])
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let tags = tags::to_list(&tags::for_create(create));
        let reply = aws.call(self.create, with(create.body, json!({ "Tags": tags }))).await?;
        Ok(Created::new(text_at(&reply, &format!("/{0}s/0/{0}Arn", self.noun))?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        changes::apply(aws, update).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, object: &Object, tags: &Tags) -> ApiResult<()> {
        aws.call(&ADD_TAGS, json!({ "ResourceArns": [object.id], "Tags": tags::to_list(tags) }))
            .await
            .map(drop)
    }

    async fn untag(&self, aws: &Session, object: &Object, keys: &[String]) -> ApiResult<()> {
        aws.call(&REMOVE_TAGS, json!({ "ResourceArns": [object.id], "TagKeys": keys }))
            .await
            .map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, object: &Object) -> ApiResult<Step> {
        aws.if_found(self.delete, json!({ format!("{}Arn", self.noun): object.id })).await?;
        Ok(Step::Settling)
    }
}
