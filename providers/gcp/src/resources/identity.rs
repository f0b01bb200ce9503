//! `Identity`: a service account, and a binding for each thing that its roles allow.

use std::collections::BTreeMap;

use kyku::provider::{
    ApiResult, Attribute, Kind, Naming, Object, Part, Parts, Reset, Sample, Step, async_trait,
};
use kyku::resources::{Access, Grant, GrantTarget, Identity};
use kyku::{Json, Result, Supports, Value, value};
use kyku_http::Method;
use kyku_http::rest::text;
use serde_json::json;

use super::binding::{self, Holder};
use super::{IAM_SETTLE, NAME, fact, is_name, kind, patched, refuse};
use crate::api::names::last;
use crate::api::patch::{masked, set, take};
use crate::api::{Collection, Google, Insert, Place, Quirks, Service};
use crate::{Gcp, GcpIdentityCustomConfig};

pub(super) static ACCOUNT: Kind = kind("service_account")
    .keys(&[NAME, patched("displayName"), patched("description").reset(Reset::To("\"\""))])
    .attributes(&[Attribute::new("email", Sample::Text)])
    .identity(&["name"])
    .settle(IAM_SETTLE);

pub(super) static ACCOUNTS: Collection =
    Collection::new(&ACCOUNT, Service::Iam, Place::Project, "serviceAccounts")
        .items("accounts")
        .quirks(&Accounts);

impl Supports<Identity> for Gcp {
    type CustomConfig = GcpIdentityCustomConfig;

    fn lower(&self, identity: &Identity, parts: &mut Parts<'_>) -> Result<()> {
        let is_legal = |name: &str| name.len() >= 6 && is_name(name, 30);
        refuse(
            parts,
            !parts.explicit_name().is_none_or(is_legal),
            "name",
            "use 6 to 30 lower-case letters, digits and `-`, with a letter first",
        );
        let account = parts.main(Part::new(
            &ACCOUNT,
            value!({ "name": parts.name(Naming::up_to(30).at_least(6)) }),
        ));
        let member = Value::concat(vec![value!("serviceAccount:"), account.attribute("email")]);
        let mut bindings = BTreeMap::new();
        for (role, declared) in
            identity.roles.iter().filter_map(|role| Some((role, role.declared()?)))
        {
            if !declared.permissions.is_empty() {
                bindings.insert(
                    format!("role:{}", role.id()),
                    binding::part(Holder::Project, Value::Null, role.provider_id(), member.clone()),
                );
            }
            bindings.extend(declared.grants.iter().map(|grant| granted(grant, &member)));
        }
        let bindings: Value =
            bindings.into_iter().map(|(name, part)| parts.add(&name, part)).collect();
        parts.output("bindings", bindings);
        parts.output("email", account.attribute("email"));
        parts.output("principal", member);
        Ok(())
    }
}

/// The binding of one of Google's own roles that a grant stands for, and its part's name.
fn granted(grant: &Grant, member: &Value) -> (String, Part) {
    let (holder, id, resource, [read, write]) = match &grant.target {
        GrantTarget::Bucket(it) => (
            Holder::Bucket,
            it.id(),
            it.provider_id(),
            ["storage.objectViewer", "storage.objectUser"],
        ),
        GrantTarget::Secret(it) => (
            Holder::Secret,
            it.id(),
            it.provider_id(),
            ["secretmanager.secretAccessor", "secretmanager.secretVersionAdder"],
        ),
    };
    let (verb, role) = if grant.access == Access::Read { ("read", read) } else { ("write", write) };
    (
        format!("{verb}:{id}"),
        binding::part(holder, resource, value!(format!("roles/{role}")), member.clone()),
    )
}

struct Accounts;

#[async_trait]
impl Quirks for Accounts {
    /// Its address. A project in a domain, `example.com:app`, is `app.example.com` there.
    fn name(&self, google: &Google, described: &Json) -> ApiResult<String> {
        let name = text(described, "name")?;
        let project = google.project.rsplit(':').collect::<Vec<_>>().join(".");
        Ok(if name.contains('@') {
            last(&name).to_owned()
        } else {
            format!("{name}@{project}.iam.gserviceaccount.com")
        })
    }

    fn listing(&self, _: &Google, path: kyku_http::Path) -> kyku_http::Path {
        path.query("pageSize", 100)
    }

    fn observe(&self, mut account: Object) -> ApiResult<Option<Object>> {
        let email = fact(&account, "email").to_owned();
        set(&mut account.config, "name", email.split('@').next());
        Ok(Some(account.attribute("email", email)))
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        let name = take(&mut insert.body, "name");
        insert.body = json!({ "accountId": name, "serviceAccount": insert.body });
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
        let (account, mask) = masked(current, &patch);
        of.send(
            google,
            id,
            Method::PATCH,
            of.path(id),
            &json!({ "serviceAccount": account, "updateMask": mask }),
        )
        .await
    }
}
