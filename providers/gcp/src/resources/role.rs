//! `Role`: a custom role of the project.

use kyku::provider::{
    ApiResult, Key, Kind, List, Naming, Object, Part, Parts, Proposal, Reset, Step, async_trait,
};
use kyku::resources::Role;
use kyku::{Error, Json, Result, Supports, value};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{IAM_SETTLE, NAME, PATCH, kind, patched, refuse};
use crate::api::patch::{get, masked, take};
use crate::api::{Collection, Google, Insert, Place, Quirks, Service};
use crate::{Gcp, GcpRoleCustomConfig};

pub(super) static ROLE: Kind = kind("role")
    .keys(&[
        NAME.note("a deleted role holds its name for up to 37 days"),
        Key::new("includedPermissions").field("permissions").updates(PATCH).list(List::Set),
        patched("title"),
        patched("description").reset(Reset::To("\"\"")),
        patched("stage"),
    ])
    .identity(&["name"])
    .held_while_used()
    .settle(IAM_SETTLE);

pub(super) static ROLES: Collection =
    Collection::new(&ROLE, Service::Iam, Place::Project, "roles").quirks(&Roles);

impl Supports<Role> for Gcp {
    type CustomConfig = GcpRoleCustomConfig;

    fn lower(&self, role: &Role, parts: &mut Parts<'_>) -> Result<()> {
        let is_legal = |name: &str| {
            (3..=64).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        };
        refuse(
            parts,
            !parts.explicit_name().is_none_or(is_legal),
            "name",
            "use 3 to 64 letters, digits, `_` and `.`",
        );
        let is_native =
            |permission: &String| permission.split('.').count() >= 3 && !permission.contains('*');
        refuse(
            parts,
            !role.permissions.iter().all(is_native),
            "permissions",
            "give Google's own, in full, such as \"storage.buckets.list\"",
        );
        refuse(
            parts,
            !role.statements.is_empty(),
            "statements",
            "use `grants`, or `permissions` for the whole project",
        );
        refuse(
            parts,
            !role.managed_policies.is_empty(),
            "managed_policies",
            "list what they allow in `permissions`",
        );
        // A deleted role holds its name for weeks, so a default one is always fresh.
        let name = parts.name(Naming::up_to(64).separator('_').random_suffix());
        parts.main(Part::new(
            &ROLE,
            value!({ "name": name, "includedPermissions": role.permissions }),
        ));
        Ok(())
    }
}

struct Roles;

#[async_trait]
impl Quirks for Roles {
    fn listing(&self, _: &Google, path: Path) -> Path {
        path.query("view", "FULL")
    }

    /// A deleted role still answers.
    fn observe(&self, role: Object) -> ApiResult<Option<Object>> {
        Ok(Some(role).filter(|role| *get(&role.facts, "deleted") != true))
    }

    /// A deleted role holds its name, and so will the one that a replace is about to delete.
    async fn objection(
        &self,
        of: &Collection,
        google: &Google,
        proposal: &Proposal<'_>,
    ) -> ApiResult<Option<Error>> {
        if proposal.sends("name").is_none() {
            return Ok(None);
        }
        let id = of.id_of(google, proposal.config).await?;
        let is_held = proposal.observed.is_some_and(|old| old.id == id)
            || of.fetch(google, &id).await?.is_some_and(|role| *get(&role, "deleted") == true);
        Ok(is_held.then(|| {
            Error::new(format!("once deleted, the role {id} holds its name for up to 37 days"))
                .help("set another `name`, or remove it to have a fresh one made")
        }))
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        let name = take(&mut insert.body, "name");
        insert.body = json!({ "roleId": name, "role": insert.body });
        Ok(())
    }

    async fn send_patch(
        &self,
        of: &Collection,
        google: &Google,
        id: &str,
        current: &Json,
        patch: Json,
    ) -> ApiResult<Step> {
        let (body, mask) = masked(current, &patch);
        of.send(google, id, Method::PATCH, of.path(id).query("updateMask", mask), &body).await
    }
}
