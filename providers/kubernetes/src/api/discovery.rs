//! Finds where the objects of a type are served.

use std::collections::HashMap;

use http::StatusCode;
use kyku::Result;
use kyku::provider::ApiResult;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::client::Client;
use super::url::Url;
use crate::catalog::{BuiltIn, ObjectType};

/// A kind, in one version that the cluster serves.
#[derive(Clone, Debug)]
pub(crate) struct Collection {
    pub api_version: String,
    pub kind: String,
    pub namespaced: bool,
    plural: String,
}

impl Collection {
    pub(crate) fn object_type(&self) -> ObjectType<'_> {
        ObjectType { api_version: &self.api_version, kind: &self.kind }
    }

    /// Its objects in one namespace, or in all.
    pub(crate) fn url(&self, namespace: Option<&str>) -> Result<Url> {
        let mut url = Url::of_version(&self.api_version)?;
        if let Some(namespace) = namespace.filter(|_| self.namespaced) {
            url = url.segment("namespaces")?.segment(namespace)?;
        }
        url.segment(&self.plural)
    }
}

impl From<&BuiltIn> for Collection {
    fn from(known: &BuiltIn) -> Self {
        Self {
            api_version: known.of.api_version.to_owned(),
            kind: known.of.kind.to_owned(),
            namespaced: known.namespaced,
            plural: known.plural.to_owned(),
        }
    }
}

#[derive(Deserialize)]
struct Groups {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    #[serde(rename = "groupVersion")]
    api_version: String,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
    kind: String,
    namespaced: bool,
}

/// Remembers what is served, and never what is not: a definition may arrive at any moment.
#[derive(Default)]
pub(crate) struct Discovery {
    served: Mutex<HashMap<(String, String), Collection>>,
}

impl Discovery {
    /// The type's collection in its own version, or else in another, since an object outlives the
    /// version that it was made in. `None` if the cluster has no such kind.
    pub(crate) async fn find(
        &self,
        client: &Client,
        wanted: ObjectType<'_>,
    ) -> ApiResult<Option<Collection>> {
        if let Some(known) = wanted.built_in().filter(|known| known.of == wanted) {
            return Ok(Some(known.into()));
        }
        // Held throughout, so that a hundred objects of one kind cause one discovery.
        let mut served = self.served.lock().await;
        if let Some(collection) = served.get(&key(wanted)) {
            return Ok(Some(collection.clone()));
        }
        let listed = versions_of(client, wanted.group()).await?;
        // A server that has just started may not list a group yet, so the wanted version is always
        // asked for itself before its objects count as gone.
        let mut versions = vec![wanted.api_version.to_owned()];
        versions.extend(listed.iter().filter(|version| *version != wanted.api_version).cloned());
        for api_version in versions {
            let key = key(ObjectType { api_version: &api_version, ..wanted });
            if !served.contains_key(&key) {
                let found =
                    collections(client, &api_version, listed.contains(&api_version)).await?;
                served.extend(found.map(|found| (self::key(found.object_type()), found)));
            }
            if let Some(collection) = served.get(&key) {
                return Ok(Some(collection.clone()));
            }
        }
        Ok(None)
    }

    /// For when a collection turns out to be gone.
    pub(crate) async fn forget(&self) {
        self.served.lock().await.clear();
    }
}

fn key(of: ObjectType<'_>) -> (String, String) {
    (of.api_version.to_owned(), of.kind.to_owned())
}

async fn versions_of(client: &Client, group: &str) -> ApiResult<Vec<String>> {
    if group.is_empty() {
        return Ok(vec!["v1".to_owned()]);
    }
    let Groups { groups } = serde_json::from_value(client.get(&Url::fixed("/apis")).await??)?;
    let versions = groups.into_iter().filter(|it| it.name == group).flat_map(|it| it.versions);
    Ok(versions.map(|version| version.api_version).collect())
}

/// A version that the server did not list may be missing. One that it did must answer.
async fn collections(
    client: &Client,
    api_version: &str,
    is_listed: bool,
) -> ApiResult<impl Iterator<Item = Collection>> {
    let resources = match client.get(&Url::of_version(api_version)?).await? {
        Err(refusal) if refusal.code == StatusCode::NOT_FOUND && !is_listed => Vec::new(),
        answer => serde_json::from_value::<Resources>(answer?)?.resources,
    };
    // `deployments/status` has the kind of `deployments`.
    let whole = resources.into_iter().filter(|resource| !resource.name.contains('/'));
    Ok(whole.map(move |Resource { name, kind, namespaced }| Collection {
        api_version: api_version.to_owned(),
        kind,
        namespaced,
        plural: name,
    }))
}
