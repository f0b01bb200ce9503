//! A connection to one project.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kyku::provider::{ApiError, ApiResult, every_page};
use kyku::{Error, Json};
use kyku_http::rest::text;
use kyku_http::{Client, Method, Path, Request, decode, setting};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, OnceCell};

use super::auth::{self, Auth};
use super::dialect::{DISABLED, GoogleErrors};
use super::names::last;

/// One of Google's APIs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Service {
    Compute,
    Container,
    Dns,
    Iam,
    Networking,
    Projects,
    Secrets,
    Sql,
    Storage,
}

impl Service {
    /// Its host under `googleapis.com`, and the path that resource names are relative to.
    fn address(self) -> (&'static str, &'static str) {
        match self {
            Self::Compute => ("compute", "compute/v1"),
            Self::Container => ("container", "v1"),
            Self::Dns => ("dns", "dns/v1"),
            Self::Iam => ("iam", "v1"),
            Self::Networking => ("servicenetworking", "v1"),
            Self::Projects => ("cloudresourcemanager", "v3"),
            Self::Secrets => ("secretmanager", "v1"),
            Self::Sql => ("sqladmin", "v1"),
            Self::Storage => ("storage", "storage/v1"),
        }
    }

    fn base(self, endpoint: Option<&str>) -> String {
        let (host, path) = self.address();
        match endpoint {
            Some(endpoint) => format!("{}/{host}/{path}", endpoint.trim_end_matches('/')),
            None => format!("https://{host}.googleapis.com/{path}"),
        }
    }
}

/// Credentials and a project, for all of Google's APIs.
pub(crate) struct Google {
    pub project: String,
    pub(super) auth: Arc<Auth>,
    pub(super) client: Client,
    endpoint: Option<String>,
    zones: Mutex<BTreeMap<String, Vec<String>>>,
    regions: OnceCell<Vec<String>>,
    /// Held while an IAM policy is read and written back, so that one run does not race itself.
    pub policies: Mutex<()>,
}

/// The path of a resource name, such as `projects/p/global/networks/n`.
pub(crate) fn at(name: &str) -> Path {
    Path::default().segments(name)
}

impl Google {
    pub async fn connect(settings: &Json) -> ApiResult<Self> {
        let project = setting(settings, "project", &["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT"])
            .map_or_else(auth::project, Ok)?;
        check_project(&project)?;
        let endpoint = setting(settings, "endpoint", &["GOOGLE_API_ENDPOINT"]);
        let client = Client::new(&Service::Compute.base(endpoint.as_deref()), GoogleErrors)?;
        let auth = Arc::new(Auth::from_env().await?);
        Ok(Self {
            project,
            client: client.bearer(Arc::clone(&auth)),
            auth,
            endpoint,
            zones: Mutex::default(),
            regions: OnceCell::new(),
            policies: Mutex::default(),
        })
    }

    pub fn api(&self, service: Service) -> ApiResult<Client> {
        self.client.at(&service.base(self.endpoint.as_deref()))
    }

    /// The project's resource name.
    pub fn root(&self) -> String {
        format!("projects/{}", self.project)
    }

    /// The project's number, which service networking wants in place of its id.
    pub async fn project_number(&self) -> ApiResult<String> {
        #[derive(Deserialize)]
        struct Project {
            name: String,
        }
        let project: Project = self.api(Service::Projects)?.get(at(&self.root())).await?;
        Ok(last(&project.name).to_owned())
    }

    /// The names of the regions that the project can use.
    pub async fn regions(&self) -> ApiResult<&Vec<String>> {
        let ask = || async {
            let path = at(&self.root()).join("regions");
            let regions = self.all(Service::Compute, Method::GET, path, "items").await?;
            if regions.is_empty() {
                return Err(ApiError::fatal("Google Cloud lists no regions for the project"));
            }
            regions.iter().map(|region| text(region, "name")).collect()
        };
        self.regions.get_or_try_init(ask).await
    }

    /// The zone at `index` among those of `region`, in alphabetical order. The inner error says
    /// that the region has fewer.
    pub async fn zone(&self, region: &str, index: usize) -> ApiResult<Result<String, Error>> {
        let zones = self.zones(region).await?;
        Ok(zones.get(index).cloned().ok_or_else(|| {
            Error::new(format!("{region} has no zone {index}: it has {}", zones.join(", ")))
                .help(format!("set `zone` below {}", zones.len()))
        }))
    }

    /// The same, by its name.
    pub async fn zone_named(&self, region: &str, name: &str) -> ApiResult<Result<String, Error>> {
        let zones = self.zones(region).await?;
        Ok(zones.iter().find(|zone| *zone == name).cloned().ok_or_else(|| {
            Error::new(format!("{region} has no zone {name}"))
                .help(format!("use one of {}", zones.join(", ")))
        }))
    }

    async fn zones(&self, region: &str) -> ApiResult<Vec<String>> {
        #[derive(Deserialize)]
        struct Region {
            zones: Vec<String>,
        }

        let mut known = self.zones.lock().await;
        if !known.contains_key(region) {
            let path = at(&self.root()).join("regions").segment(region);
            let reply: Region = self.api(Service::Compute)?.get(path).await?;
            known.insert(region.to_owned(), general_zones(&reply.zones));
        }
        Ok(known.get(region).cloned().unwrap_or_default())
    }

    /// Like [`all`](Self::all) for a `GET`, and empty too if the API is not enabled, since the
    /// project then has none of its objects.
    pub async fn all_if_enabled(
        &self,
        service: Service,
        path: Path,
        key: &str,
    ) -> ApiResult<Vec<Json>> {
        let api = &self.api(service)?;
        every_page(|token| {
            let request =
                Request::new(Method::GET, path.clone().query_opt("pageToken", token.as_ref()));
            async move {
                let reply = api.send(request).await?;
                if reply.code() == Some(DISABLED) {
                    return Ok((Vec::new(), None));
                }
                ListPage::read(reply.json()?, key).map(|page| (page.items, page.next))
            }
        })
        .await
    }

    /// The items under `key` on every page of a list. It is empty if what holds the list is gone.
    pub async fn all(
        &self,
        service: Service,
        method: Method,
        path: Path,
        key: &str,
    ) -> ApiResult<Vec<Json>> {
        let api = &self.api(service)?;
        every_page(|token| {
            let request =
                Request::new(method.clone(), path.clone().query_opt("pageToken", token.as_ref()));
            async move {
                let reply = api.send(request).await?;
                if reply.is_not_found() && token.is_none() {
                    return Ok((Vec::new(), None));
                }
                ListPage::read(reply.json()?, key).map(|page| (page.items, page.next))
            }
        })
        .await
    }
}

/// One page of any list.
pub(super) struct ListPage {
    pub items: Vec<Json>,
    pub next: Option<String>,
}

impl ListPage {
    /// `key` holds the items. In a list over all zones, it does so inside each entry of `items`.
    pub fn read(mut reply: serde_json::Map<String, Json>, key: &str) -> ApiResult<Self> {
        let next: Option<String> = decode(&reply.remove("nextPageToken").unwrap_or_default())?;
        let lists: Vec<Json> = match (reply.remove(key), reply.remove("items")) {
            (Some(list), _) => vec![list],
            (None, Some(Json::Object(zones))) => zones
                .into_iter()
                .filter_map(|(_, mut zone)| zone.get_mut(key).map(Json::take))
                .collect(),
            (None, _) => Vec::new(),
        };
        let mut items = Vec::new();
        for list in &lists {
            items.extend(decode::<Vec<Json>>(list)?);
        }
        Ok(Self { items, next: next.filter(|token| !token.is_empty()) })
    }
}

/// Zones for special hardware have longer suffixes, and must not shift the others' positions.
fn general_zones(links: &[String]) -> Vec<String> {
    let is_general = |zone: &&str| zone.rsplit('-').next().is_some_and(|end| end.len() == 1);
    let zones: BTreeSet<&str> = links.iter().map(|link| last(link)).filter(is_general).collect();
    zones.into_iter().map(str::to_owned).collect()
}

fn check_project(project: &str) -> ApiResult<()> {
    let is_legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.:".contains(c);
    if project.starts_with(|c: char| c.is_ascii_lowercase()) && project.chars().all(is_legal) {
        return Ok(());
    }
    Err(ApiError::fatal(format!("{project:?} is not a Google Cloud project id"))
        .help("give the id that `gcloud projects list` shows, not the project's name or number"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_endpoint_stands_for_every_host() {
        assert_eq!(Service::Dns.base(None), "https://dns.googleapis.com/dns/v1");
        assert_eq!(
            Service::Sql.base(Some("http://127.0.0.1:9/")),
            "http://127.0.0.1:9/sqladmin/v1"
        );
    }

    #[test]
    fn zones_are_sorted_and_special_ones_left_out() {
        let links = ["zones/r1-f", "zones/r1-ai1a", "zones/r1-b"].map(str::to_owned);
        assert_eq!(general_zones(&links), ["r1-b", "r1-f"]);
    }

    #[test]
    fn plain_empty_and_aggregated_pages_are_read() {
        let read = |reply: Json, key| ListPage::read(decode(&reply).unwrap(), key).unwrap();
        assert_eq!(read(json!({ "items": [1], "nextPageToken": "t" }), "items").next.unwrap(), "t");
        assert!(read(json!({ "nextPageToken": "" }), "items").next.is_none());
        let zones = json!({ "items": { "a": { "disks": [1] }, "b": { "warning": {} }, "c": { "disks": [2] } } });
        assert_eq!(read(zones, "disks").items, [1, 2]);
    }
}
