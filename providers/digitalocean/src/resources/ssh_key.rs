//! `SshKey`.

use kyku::config::Untyped;
use kyku::provider::{
    ApiResult, Attribute, Key, Kind, Marking, Object, Part, Parts, Sample, Step, Target, Update,
    async_trait, forms,
};
use kyku::resources::{ExistingSshKey, SshKey};
use kyku::{Json, Result, Supports, value};
use kyku_http::rest::{Envelope, Rest, pick, plain, text};
use kyku_http::{Method, Path};
use serde_json::json;

use super::{NAME, SETTLE, name, observed};
use crate::api::Ocean;
use crate::{Digitalocean, DigitaloceanSshKeyCustomConfig};

pub(super) static SSH_KEY: Kind = Kind::new("ssh_key")
    .keys(&[NAME, Key::new("public_key").field("public_key").replaces().canonical(forms::ssh_key)])
    .attributes(&[Attribute::new("fingerprint", Sample::Text)])
    .marking(Marking::Name)
    .identity(&["public_key"])
    // The list of keys may be asked for only ten times a minute.
    .unlisted()
    .settle(SETTLE);

impl Supports<SshKey> for Digitalocean {
    type CustomConfig = DigitaloceanSshKeyCustomConfig;

    fn lower(&self, key: &SshKey, parts: &mut Parts<'_>) -> Result<()> {
        let material = key.map_key(|key| Ok(key.to_string()))?;
        let name = name(
            parts,
            super::NAMING,
            |name| name.chars().count() <= 255,
            "use 1 to 255 characters",
        );
        parts.main(Part::new(&SSH_KEY, value!({ "name": name, "public_key": material })));
        parts.output("fingerprint", key.map_key(|key| Ok(key.fingerprint()))?);
        Ok(())
    }
}

impl Supports<ExistingSshKey> for Digitalocean {
    type CustomConfig = Untyped;

    fn lower(&self, key: &ExistingSshKey, parts: &mut Parts<'_>) -> Result<()> {
        let key = parts.main(Part::lookup(&SSH_KEY, key.query("id", "name")?));
        parts.output("fingerprint", key.attribute("fingerprint"));
        Ok(())
    }
}

pub(super) struct Keys;

#[async_trait]
impl Rest<Ocean> for Keys {
    fn kind(&self) -> &'static Kind {
        &SSH_KEY
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("ssh_key", "ssh_keys")
    }

    fn collection(&self, _: &Ocean, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("account/keys"))
    }

    fn object(&self, _: &Ocean, item: &Json) -> ApiResult<Object> {
        Ok(observed(item, json!({}))?.attribute("fingerprint", text(item, "fingerprint")?))
    }

    fn is_match(&self, config: &Json, object: &Object) -> bool {
        config.get("name") == object.config.get("name")
    }

    async fn find(&self, cloud: &Ocean, config: &Json) -> ApiResult<Option<Object>> {
        let Ok(key) = text(config, "public_key") else {
            return plain::existing(self, cloud, config).await;
        };
        let fingerprint = forms::PublicKey::parse(&key)?.fingerprint();
        self.read(cloud, &Target::new(&SSH_KEY, &fingerprint, config)).await
    }

    async fn update(&self, cloud: &Ocean, update: &Update<'_>) -> ApiResult<Step> {
        cloud
            .change(
                Method::PUT,
                self.path(cloud, &update.target)?,
                &pick(update.target.config, &["name"]),
            )
            .await
    }
}
