//! Helm's records: one Secret for each revision of a release. Reading them takes one list for any
//! number of releases, and lets a plan that changes none do without `helm`.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use kyku::provider::{ApiResult, Health, Object, every_page, parse_json_reply};
use kyku::{Error, Json, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use super::manifest::{self, Manifest};
use crate::api::{self, Client, HELM_RECORD, Items, Patch, Url, text};

/// What a revision's description starts with when Kyku made it from a local chart. The digest
/// follows. Unlike a label, it does not survive someone else's upgrade or rollback.
pub(super) const DESCRIPTION: &str = "Applied by Kyku from the chart ";
const MAX_UNPACKED_BYTES: u64 = 256 * 1024 * 1024;

/// One revision of a release.
#[derive(Deserialize)]
pub(super) struct Record {
    metadata: Metadata,
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    resource_version: String,
    labels: Map<String, Json>,
}

#[derive(Deserialize)]
struct Data {
    release: String,
}

#[derive(Deserialize)]
struct Release {
    info: Info,
    chart: Chart,
    config: Option<Json>,
    hooks: Option<Vec<Hook>>,
    #[serde(default)]
    manifest: String,
}

#[derive(Deserialize)]
struct Info {
    #[serde(default)]
    description: String,
}

#[derive(Deserialize)]
struct Chart {
    metadata: ChartMetadata,
}

#[derive(Deserialize)]
struct ChartMetadata {
    version: String,
}

#[derive(Deserialize)]
pub(super) struct Hook {
    events: Option<Vec<String>>,
}

impl Hook {
    /// Whether any of the hooks runs at an event that passes `test`.
    pub(super) fn any(hooks: Option<&[Self]>, test: impl Fn(&str) -> bool) -> bool {
        hooks.into_iter().flatten().flat_map(|hook| &hook.events).flatten().any(|event| test(event))
    }
}

fn secrets(namespace: Option<&str>) -> Result<Url> {
    match namespace {
        Some(name) => Url::fixed("/api/v1/namespaces").segment(name)?.segment("secrets"),
        None => Ok(Url::fixed("/api/v1/secrets")),
    }
}

impl Record {
    /// The records with these labels, oldest first. It reads every page, as a release's latest
    /// revision may be on any.
    pub(super) async fn all(
        client: &Client,
        namespace: Option<&str>,
        selector: &str,
    ) -> ApiResult<Vec<Self>> {
        let url = &secrets(namespace)?.query("labelSelector", &format!("owner=helm,{selector}"));
        let items =
            every_page(
                |next| async move { Items::page(client, url.clone(), next.as_deref()).await },
            )
            .await?;
        let mut records = Vec::new();
        for item in items.iter().filter(|item| text(item, "/type") == Some(HELM_RECORD)) {
            // Skipping a damaged record would make its release look gone.
            let name = text(item, "/metadata/name").unwrap_or_default();
            records.push(Self::deserialize(item).map_err(|_| damaged(name))?);
        }
        records.sort_by_key(|record| record.label("version").parse::<u64>().ok());
        Ok(records)
    }

    fn label(&self, key: &str) -> &str {
        self.metadata.labels.get(key).and_then(Json::as_str).unwrap_or_default()
    }

    pub(super) fn status(&self) -> &str {
        self.label("status")
    }

    /// The release's id: `namespace/name`.
    pub(super) fn id(&self) -> String {
        format!("{}/{}", self.metadata.namespace, self.label("name"))
    }

    /// The release as of this revision. `None` if it was uninstalled with its history kept.
    pub(super) fn observe(&self) -> Result<Option<Object>> {
        let Release { info, chart, config, .. } = self.unpack()?;
        let health = match self.status() {
            "uninstalled" => return Ok(None),
            "deployed" => Health::Ready,
            // Its description is Helm's error, which can quote values.
            "failed" => Health::Failed("Helm failed on its last revision".to_owned()),
            status => {
                Health::Failed(format!("it is {status}: Helm was stopped, or is still at it"))
            }
        };
        let (name, namespace) = (self.label("name"), self.metadata.namespace.as_str());
        let mut labels = self.metadata.labels.clone();
        let mark = api::take_mark(&mut labels);
        let config = json!({
            "name": name,
            "namespace": namespace,
            "labels": labels,
            "version": chart.metadata.version,
            "files": info.description.strip_prefix(DESCRIPTION),
            "values": config,
        });
        let object = Object::new(self.id(), config).mark(mark).health(health);
        Ok(Some(object.attribute("name", name).attribute("namespace", namespace)))
    }

    /// Whether the chart has hooks that only an install runs.
    pub(super) fn has_install_hooks(&self) -> Result<bool> {
        Ok(Hook::any(self.unpack::<Release>()?.hooks.as_deref(), |event| {
            event.ends_with("-install")
        }))
    }

    /// The revision's objects. What only Helm can read has none, and must not keep it from being removed.
    pub(super) fn manifest(&self) -> Result<Manifest> {
        let rendered = self.unpack::<Release>()?.manifest;
        Ok(manifest::parse(&rendered, &self.metadata.namespace).unwrap_or_default())
    }

    /// Records that the revision's unfinished operation failed. Until then, Helm refuses another.
    pub(super) async fn fail(&self, client: &Client) -> ApiResult<()> {
        let mut release = self.unpack()?;
        api::set(&mut release, &["info", "status"], "failed");
        api::set(&mut release, &["info", "description"], "Interrupted");
        let mut packer = GzEncoder::new(Vec::new(), Compression::best());
        packer.write_all(release.to_string().as_bytes())?;
        let packed = BASE64_STANDARD.encode(BASE64_STANDARD.encode(packer.finish()?));
        let version = &self.metadata.resource_version;
        let patch = json!({
            "metadata": { "resourceVersion": version, "labels": { "status": "failed" } },
            "data": { "release": packed },
        });
        self.patch(client, &patch).await
    }

    pub(super) async fn patch(&self, client: &Client, patch: &Json) -> ApiResult<()> {
        let url = secrets(Some(&self.metadata.namespace))?.segment(&self.metadata.name)?;
        client.patch(&url, Patch::Merge, patch).await??;
        Ok(())
    }

    /// Helm gzips and encodes a release, and a Secret encodes its data again.
    fn unpack<T: DeserializeOwned>(&self) -> Result<T> {
        let unpack = || {
            let packed =
                BASE64_STANDARD.decode(BASE64_STANDARD.decode(&self.data.release).ok()?).ok()?;
            let mut json = Vec::new();
            GzDecoder::new(packed.as_slice())
                .take(MAX_UNPACKED_BYTES)
                .read_to_end(&mut json)
                .ok()?;
            T::deserialize(parse_json_reply(&json).ok()?).ok()
        };
        unpack().ok_or_else(|| damaged(&self.metadata.name))
    }
}

fn damaged(secret: &str) -> Error {
    Error::new(format!("the Secret {secret} is not a record of Helm 3 or 4"))
        .help("check the release with `helm history`")
}
