//! Instance profiles, through which a server takes on a role.

use kyku::Json;
use kyku::provider::{
    ApiResult, Create, Created, Key, Kind, Listing, Object, Page, Read, Sent, Step, Update,
    async_trait,
};
use serde_json::json;

use super::{page, request};
use crate::json::{text_at, with};
use crate::kinds::{Driver, SETTLE};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::iam::*;

pub(crate) static PROFILE: Kind = Kind::new("instance_profile")
    .keys(&[
        TAGS,
        Key::new("InstanceProfileName").field("name").replaces(),
        // IAM deletes no role that is in a profile, so a new role gets a new profile.
        Key::new("ForRole").replaces().sent(Sent::Never).read(Read::Never),
        Key::new("RoleName").updates("role").sent(Sent::AfterCreate).read(Read::Always),
    ])
    .identity(&["InstanceProfileName"])
    .settle(SETTLE);

pub(super) struct Profiles;

async fn empty(aws: &Session, profile: &Object) -> ApiResult<()> {
    if let Some(role) = profile.config.get("RoleName") {
        let input = json!({ "InstanceProfileName": profile.id, "RoleName": role });
        aws.if_found(&REMOVE_ROLE_FROM_INSTANCE_PROFILE, input).await?;
    }
    Ok(())
}

#[async_trait]
impl Driver for Profiles {
    fn kind(&self) -> &'static Kind {
        &PROFILE
    }

    fn is_global(&self) -> bool {
        true
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        page(
            self,
            aws,
            listing,
            &LIST_INSTANCE_PROFILES,
            ["InstanceProfiles", "InstanceProfileName"],
        )
        .await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let reply =
            aws.if_found(&GET_INSTANCE_PROFILE, json!({ "InstanceProfileName": id })).await?;
        Ok(reply.map(|reply| {
            let profile = &reply["InstanceProfile"];
            let config = with(profile, json!({ "RoleName": profile["Roles"][0]["RoleName"] }));
            tags::object(id, &config, tags::from_list(&profile["Tags"]))
        }))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/InstanceProfileName")?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let reply = aws.call(&CREATE_INSTANCE_PROFILE, request(create)).await?;
        Ok(Created::new(text_at(&reply, "/InstanceProfile/InstanceProfileName")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let role = &update.target.config["RoleName"];
        if update.observed.config["RoleName"] != *role {
            empty(aws, update.observed).await?;
            let input = json!({ "InstanceProfileName": update.target.id, "RoleName": role });
            aws.call(&ADD_ROLE_TO_INSTANCE_PROFILE, input).await?;
        }
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, profile: &Object, tags: &Tags) -> ApiResult<()> {
        let input = json!({ "InstanceProfileName": profile.id, "Tags": tags::to_list(tags) });
        aws.call(&TAG_INSTANCE_PROFILE, input).await.map(drop)
    }

    async fn untag(&self, aws: &Session, profile: &Object, keys: &[String]) -> ApiResult<()> {
        let input = json!({ "InstanceProfileName": profile.id, "TagKeys": keys });
        aws.call(&UNTAG_INSTANCE_PROFILE, input).await.map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, profile: &Object) -> ApiResult<Step> {
        empty(aws, profile).await?;
        aws.if_found(&DELETE_INSTANCE_PROFILE, json!({ "InstanceProfileName": profile.id }))
            .await?;
        Ok(Step::Settling)
    }
}
