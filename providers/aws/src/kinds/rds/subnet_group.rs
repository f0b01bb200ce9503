//! The subnets that a database may be placed in.

use kyku::Json;
use kyku::provider::{
    ApiResult, Create, Created, Key, Kind, List, Listing, Object, Page, Read, Sent, Step, Update,
    async_trait,
};
use serde_json::json;

use crate::json::{column, items, next_page, text_at, with};
use crate::kinds::{ARN, Driver, REGION, SETTLE};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::rds::*;

pub(crate) static SUBNET_GROUP: Kind = Kind::new("db_subnet_group")
    .keys(&[
        REGION,
        TAGS,
        Key::new("DBSubnetGroupName").field("name").replaces(),
        Key::new("VpcId").field("network").replaces().sent(Sent::Never),
        Key::new("SubnetIds").updates("subnets").read(Read::Always).list(List::Set),
    ])
    .attributes(&[ARN])
    .scope(&["Region"])
    .identity(&["Region", "DBSubnetGroupName"])
    .settle(SETTLE);

async fn page(aws: &Session, input: Json) -> ApiResult<Page> {
    let reply = aws.if_found(&DESCRIBE_DB_SUBNET_GROUPS, input).await?.unwrap_or_default();
    let mut objects = Vec::new();
    for group in items(&reply["DBSubnetGroups"]) {
        let arn = text_at(group, "/DBSubnetGroupArn")?;
        let Some(tagged) =
            aws.if_found(&LIST_TAGS_FOR_RESOURCE, json!({ "ResourceName": arn })).await?
        else {
            continue;
        };
        let config =
            with(group, json!({ "SubnetIds": column(&group["Subnets"], "SubnetIdentifier") }));
        let name = text_at(group, "/DBSubnetGroupName")?;
        objects.push(
            tags::object(name, &config, tags::from_list(&tagged["TagList"])).attribute("arn", arn),
        );
    }
    Ok(Page::new(objects, next_page(&reply["Marker"])))
}

pub(super) struct SubnetGroups;

#[async_trait]
impl Driver for SubnetGroups {
    fn kind(&self) -> &'static Kind {
        &SUBNET_GROUP
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        page(aws, json!({ "MaxRecords": 100, "Marker": listing.page })).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        Ok(page(aws, json!({ "DBSubnetGroupName": id })).await?.objects.pop())
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/DBSubnetGroupName")?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let tags = tags::to_list(&tags::for_create(create));
        let input = with(
            create.body,
            json!({ "Tags": tags, "DBSubnetGroupDescription": "Managed by Kyku" }),
        );
        let reply = aws.call(&CREATE_DB_SUBNET_GROUP, input).await?;
        Ok(Created::new(text_at(&reply, "/DBSubnetGroup/DBSubnetGroupName")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let subnets = &update.target.config["SubnetIds"];
        let input = json!({ "DBSubnetGroupName": update.target.id, "SubnetIds": subnets });
        aws.call(&MODIFY_DB_SUBNET_GROUP, input).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, group: &Object, tags: &Tags) -> ApiResult<()> {
        super::tag(aws, group, tags).await
    }

    async fn untag(&self, aws: &Session, group: &Object, keys: &[String]) -> ApiResult<()> {
        super::untag(aws, group, keys).await
    }

    async fn delete(&self, aws: &Session, _: &Json, group: &Object) -> ApiResult<Step> {
        aws.if_found(&DELETE_DB_SUBNET_GROUP, json!({ "DBSubnetGroupName": group.id })).await?;
        Ok(Step::Settling)
    }
}
