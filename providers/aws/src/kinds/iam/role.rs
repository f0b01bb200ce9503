//! IAM roles, and the policies attached to them.

use kyku::Json;
use kyku::provider::{
    ApiResult, Attribute, Create, Created, Key, Kind, List, Listing, Object, Page, Read, Reset,
    Sample, Sent, Step, Update, async_trait,
};
use serde_json::json;

use super::{canonical_policy, document, page, request};
use crate::json::{column, missing_from, text_at, texts, with};
use crate::kinds::{ARN, Driver, SETTLE};
use crate::session::Session;
use crate::tags::{self, TAGS, Tags};
use crate::wire::tables::iam::*;

pub(crate) static ROLE: Kind = Kind::new("iam_role")
    .keys(&[
        TAGS,
        Key::new("RoleName").field("name").replaces(),
        Key::new("AssumeRolePolicyDocument")
            .updates("trust")
            .canonical(canonical_policy)
            .not_secret(),
        Key::new("AssumeRolePolicyDocument.Statement.*.**").list(List::Set),
        Key::new("Description").updates("settings").read(Read::Always).reset(Reset::To(r#""""#)),
        Key::new("MaxSessionDuration").updates("settings").reset(Reset::To("3600")),
        Key::new("PermissionsBoundary").updates("boundary").read(Read::Always).reset(Reset::Omit),
        Key::new("PolicyArns")
            .field("roles")
            .updates("policies")
            .sent(Sent::AfterCreate)
            .list(List::Set),
    ])
    .attributes(&[ARN, Attribute::new("name", Sample::Copy("RoleName"))])
    .identity(&["RoleName"])
    .settle(SETTLE);

pub(super) struct Roles;

#[async_trait]
impl Driver for Roles {
    fn kind(&self) -> &'static Kind {
        &ROLE
    }

    fn is_global(&self) -> bool {
        true
    }

    async fn list(&self, aws: &Session, listing: &Listing<'_>) -> ApiResult<Page> {
        page(self, aws, listing, &LIST_ROLES, ["Roles", "RoleName"]).await
    }

    async fn read(&self, aws: &Session, id: &str, _: &Json) -> ApiResult<Option<Object>> {
        let Some(reply) = aws.if_found(&GET_ROLE, json!({ "RoleName": id })).await? else {
            return Ok(None);
        };
        // A role holds far fewer policies than one page.
        let input = json!({ "RoleName": id, "MaxItems": 1000 });
        let Some(attached) = aws.if_found(&LIST_ATTACHED_ROLE_POLICIES, input).await? else {
            return Ok(None);
        };
        let role = &reply["Role"];
        let settings = json!({
            "AssumeRolePolicyDocument": document(&role["AssumeRolePolicyDocument"]),
            "PermissionsBoundary": role["PermissionsBoundary"]["PermissionsBoundaryArn"],
            "PolicyArns": column(&attached["AttachedPolicies"], "PolicyArn"),
        });
        let object = tags::object(id, &with(role, settings), tags::from_list(&role["Tags"]));
        Ok(Some(object.attribute("arn", text_at(role, "/Arn")?).attribute("name", id)))
    }

    async fn find(&self, aws: &Session, config: &Json) -> ApiResult<Option<Object>> {
        self.read(aws, text_at(config, "/RoleName")?, config).await
    }

    async fn create(&self, aws: &Session, create: &Create<'_>) -> ApiResult<Created> {
        let reply = aws.call(&CREATE_ROLE, request(create)).await?;
        Ok(Created::new(text_at(&reply, "/Role/RoleName")?, Step::Settling))
    }

    async fn update(&self, aws: &Session, update: &Update<'_>) -> ApiResult<Step> {
        let config = update.target.config;
        let (operation, input) = match (update.route, config.get("PermissionsBoundary")) {
            ("trust", _) => (
                &UPDATE_ASSUME_ROLE_POLICY,
                json!({ "PolicyDocument": config["AssumeRolePolicyDocument"] }),
            ),
            ("boundary", Some(arn)) => {
                (&PUT_ROLE_PERMISSIONS_BOUNDARY, json!({ "PermissionsBoundary": arn }))
            }
            ("boundary", None) => (&DELETE_ROLE_PERMISSIONS_BOUNDARY, json!({})),
            ("settings", _) => {
                // What this call leaves out goes back to its default.
                let all = with(&update.observed.config, config.clone());
                let input = json!({ "Description": all["Description"], "MaxSessionDuration": all["MaxSessionDuration"] });
                (&UPDATE_ROLE, input)
            }
            _ => {
                set_policies(aws, update.observed, &config["PolicyArns"]).await?;
                return Ok(Step::Settling);
            }
        };
        aws.call(operation, with(&input, json!({ "RoleName": update.target.id }))).await?;
        Ok(Step::Settling)
    }

    async fn tag(&self, aws: &Session, role: &Object, tags: &Tags) -> ApiResult<()> {
        aws.call(&TAG_ROLE, json!({ "RoleName": role.id, "Tags": tags::to_list(tags) }))
            .await
            .map(drop)
    }

    async fn untag(&self, aws: &Session, role: &Object, keys: &[String]) -> ApiResult<()> {
        aws.call(&UNTAG_ROLE, json!({ "RoleName": role.id, "TagKeys": keys })).await.map(drop)
    }

    async fn delete(&self, aws: &Session, _: &Json, role: &Object) -> ApiResult<Step> {
        for arn in texts(&role.config["PolicyArns"]) {
            aws.if_found(&DETACH_ROLE_POLICY, json!({ "RoleName": role.id, "PolicyArn": arn }))
                .await?;
        }
        aws.if_found(&DELETE_ROLE, json!({ "RoleName": role.id })).await?;
        Ok(Step::Settling)
    }
}

async fn set_policies(aws: &Session, role: &Object, wanted: &Json) -> ApiResult<()> {
    let attached = &role.config["PolicyArns"];
    for arn in missing_from(wanted, attached) {
        aws.call(&ATTACH_ROLE_POLICY, json!({ "RoleName": role.id, "PolicyArn": arn })).await?;
    }
    for arn in missing_from(attached, wanted) {
        aws.if_found(&DETACH_ROLE_POLICY, json!({ "RoleName": role.id, "PolicyArn": arn })).await?;
    }
    Ok(())
}
