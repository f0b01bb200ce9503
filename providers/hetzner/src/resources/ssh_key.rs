//! `SshKey`.

use kyku::config::Untyped;
use kyku::provider::{
    ApiResult, Attribute, Checked, Key, Kind, Object, Part, Parts, Proposal, Sample, Step, Update,
    async_trait, forms,
};
use kyku::resources::{ExistingSshKey, SshKey};
use kyku::{Error, Json, Result, Supports, value};
use kyku_http::rest::{Cloud, Envelope, Rest, TAKEN, is_foreign, plain, text};
use kyku_http::{Path, decode};
use serde::Deserialize;
use serde_json::json;

use super::{LABELS, NAME, SETTLE, free_name, observed};
use crate::api::Hcloud;
use crate::{Hetzner, HetznerSshKeyCustomConfig, labels};

pub(super) static SSH_KEY: Kind = Kind::new("ssh_key")
    .keys(&[
        NAME,
        LABELS,
        Key::new("public_key").field("public_key").replaces().canonical(forms::ssh_key),
    ])
    .attributes(&[Attribute::new("fingerprint", Sample::Text)])
    // A project holds a key once, whatever its name.
    .identity(&["public_key"])
    .settle(SETTLE);

impl Supports<SshKey> for Hetzner {
    type CustomConfig = HetznerSshKeyCustomConfig;

    fn lower(&self, key: &SshKey, parts: &mut Parts<'_>) -> Result<()> {
        let material = key.map_key(|key| Ok(key.to_string()))?;
        let body = value!({
            "name": free_name(parts),
            "labels": labels::declared(parts),
            "public_key": material,
        });
        parts.main(Part::new(&SSH_KEY, body));
        parts.output("fingerprint", key.map_key(|key| Ok(key.fingerprint()))?);
        Ok(())
    }
}

impl Supports<ExistingSshKey> for Hetzner {
    type CustomConfig = Untyped;

    fn lower(&self, key: &ExistingSshKey, parts: &mut Parts<'_>) -> Result<()> {
        let key = parts.main(Part::lookup(&SSH_KEY, key.query("id", "name")?));
        parts.output("fingerprint", key.attribute("fingerprint"));
        Ok(())
    }
}

/// What the key with this id is called now.
pub(super) async fn name_of(cloud: &Hcloud, id: &str) -> ApiResult<String> {
    let reply: Json = cloud.client().get(cloud.member(Path::new("ssh_keys"), id)?).await?;
    text(&reply, "ssh_key.name")
}

pub(super) struct Keys;

#[derive(Deserialize)]
struct StoredKey {
    fingerprint: String,
}

#[async_trait]
impl Rest<Hcloud> for Keys {
    fn kind(&self) -> &'static Kind {
        &SSH_KEY
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("ssh_key", "ssh_keys")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("ssh_keys"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        let StoredKey { fingerprint } = decode(item)?;
        Ok(observed(item, json!({}))?.attribute("fingerprint", fingerprint))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        match text(config, "public_key").ok().and_then(|key| forms::PublicKey::parse(&key).ok()) {
            Some(key) => path.query("fingerprint", key.fingerprint()),
            None => path.query_opt("name", text(config, "name").ok()),
        }
    }

    fn is_match(&self, config: &Json, object: &Object) -> bool {
        match config.get("public_key") {
            Some(_) => plain::same_identity(&SSH_KEY, config, object),
            None => config.get("name") == object.config.get("name"),
        }
    }

    async fn find(&self, cloud: &Hcloud, config: &Json) -> ApiResult<Option<Object>> {
        plain::existing(self, cloud, config).await
    }

    /// Names are unique too, though the engine knows a key by its material.
    async fn check(&self, cloud: &Hcloud, proposal: &Proposal<'_>) -> ApiResult<Checked> {
        let Some(name) = proposal.sends("name") else { return Ok(Checked::Passed) };
        Ok(match plain::find(self, cloud, &json!({ "name": name })).await? {
            Some(holder) if is_foreign(&holder, proposal) => {
                let message = format!("the SSH key {} has the name {name} already", holder.id);
                Checked::Refused(Error::new(message).help(TAKEN))
            }
            _ => Checked::Passed,
        })
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        cloud.put_settings(self.path(cloud, &update.target)?, update).await
    }
}
