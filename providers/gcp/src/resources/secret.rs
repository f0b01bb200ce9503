//! `ManagedSecret`, in Secret Manager.

use base64::prelude::{BASE64_STANDARD, Engine};
use kyku::provider::{
    ApiResult, Attribute, Key, Kind, Naming, Object, Part, Parts, Read, Reset, Sample, Sent, Step,
    Update, async_trait,
};
use kyku::resources::ManagedSecret;
use kyku::{Json, Result, Supports, value};
use kyku_http::Method;
use kyku_http::rest::text;
use serde_json::json;

use super::{LABELS, NAME, kind, labels, patched, refuse, short_name};
use crate::api::names::last;
use crate::api::patch::{masked, take};
use crate::api::{Carrier, Collection, Google, Insert, Place, Quirks, Service};
use crate::{Gcp, GcpManagedSecretCustomConfig};

pub(super) static SECRET: Kind = kind("secret")
    .keys(&[
        NAME,
        LABELS,
        Key::new("value")
            .field("value")
            .updates("addVersion")
            .secret()
            .sent(Sent::AfterCreate)
            .read(Read::Never),
        patched("annotations"),
        patched("topics"),
        patched("rotation"),
        patched("expireTime"),
        patched("ttl").read(Read::Never).reset(Reset::Impossible),
        patched("versionAliases"),
        patched("versionDestroyTtl"),
        patched("customerManagedEncryption"),
    ])
    .attributes(&[Attribute::new("version", Sample::Text).changes_with(&["value"])])
    .identity(&["name"])
    .holds_data();

pub(super) static SECRETS: Collection =
    Collection::new(&SECRET, Service::Secrets, Place::Project, "secrets")
        .marked(Carrier::Labels("labels"))
        .quirks(&Secrets);

impl Supports<ManagedSecret> for Gcp {
    type CustomConfig = GcpManagedSecretCustomConfig;

    fn lower(&self, secret: &ManagedSecret, parts: &mut Parts<'_>) -> Result<()> {
        let is_legal = |name: &str| {
            (1..=255).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        refuse(
            parts,
            !parts.explicit_name().is_none_or(is_legal),
            "name",
            "use up to 255 letters, digits, `-` and `_`",
        );
        let is_placed = parts.custom_config().get("replication").is_some();
        let body = value!({
            "name": parts.name(Naming::up_to(255)),
            "labels": labels(parts),
            "replication": (!is_placed).then(|| value!({ "automatic": {} })),
            "value": secret.value,
        });
        let main = parts.main(Part::new(&SECRET, body));
        parts.output("name", short_name(&main.id()));
        parts.output("version", main.attribute("version"));
        Ok(())
    }
}

struct Secrets;

#[async_trait]
impl Quirks for Secrets {
    async fn complete(&self, google: &Google, _: &Json, secret: Object) -> ApiResult<Object> {
        Ok(
            match google
                .api(Service::Secrets)?
                .get_opt::<Json>(SECRETS.path(&secret.id).join("versions/latest"))
                .await?
            {
                Some(version) => secret.attribute("version", last(&text(&version, "name")?)),
                None => secret,
            },
        )
    }

    async fn prepare(&self, _: &Google, insert: &mut Insert<'_>) -> ApiResult<()> {
        take(&mut insert.body, "name");
        insert.path = insert.path.clone().query("secretId", last(insert.id));
        Ok(())
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, route) = (update.target.id, update.route);
        if route != "addVersion" {
            return of.patch(google, update).await;
        }
        let body = json!({ "payload": { "data": BASE64_STANDARD.encode(text(update.target.config, "value")?) } });
        of.send(google, id, Method::POST, of.path(id).verb(route), &body).await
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
