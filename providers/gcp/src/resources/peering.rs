//! The private connection that all of a network's databases share, and the range reserved for it.

use kyku::provider::{ApiResult, Kind, Marking, Object, Part, PartRef, Parts, Step, async_trait};
use kyku::resources::Vpc;
use kyku::{Json, Ref, value};
use kyku_http::rest::{items, text};
use kyku_http::{Method, Path};
use serde_json::json;

use super::balancer::kinds::ADDRESS;
use super::kind;
use crate::api::names::last;
use crate::api::{Google, Service, Setting};

const CONNECTIONS: &str = "services/servicenetworking.googleapis.com/connections";
const PEERING: &str = "servicenetworking-googleapis-com";

/// It stands for one range of the connection. Others' ranges are left alone.
static CONNECTION: Kind =
    kind("private_connection").marking(Marking::Parent).identity(&["network"]).unlisted();

pub(super) fn lower(network: &Ref<Vpc>, parts: &mut Parts<'_>) -> PartRef {
    let name = network
        .output("name")
        .map(|name: String| format!("{}-kyku-sql", name.chars().take(54).collect::<String>()));
    let body = value!({ "name": name, "network": network.provider_id(), "addressType": "INTERNAL", "purpose": "VPC_PEERING", "prefixLength": 20 });
    // Google picks a free range, so the network's own must be taken first.
    let range = parts.shared(
        network.id(),
        "peering-range",
        Part::new(&ADDRESS, body).after(network.output("subnetwork")),
    );
    let body = value!({ "network": network.provider_id(), "range": range.attribute("name") });
    parts.shared(network.id(), "peering", Part::new(&CONNECTION, body))
}

pub(super) struct Connections;

/// The network, by its project's number, and the ranges that its connection has.
async fn current(google: &Google, config: &Json) -> ApiResult<(String, Vec<Json>)> {
    let network = format!(
        "projects/{}/global/networks/{}",
        google.project_number().await?,
        last(&text(config, "network")?)
    );
    let reply: Option<Json> = google
        .api(Service::Networking)?
        .get_opt(Path::new(CONNECTIONS).query("network", &network))
        .await?;
    Ok((
        network,
        reply
            .iter()
            .flat_map(|reply| items(reply, "connections"))
            .flat_map(|it| items(it, "reservedPeeringRanges"))
            .cloned()
            .collect(),
    ))
}

async fn send(google: &Google, method: Method, path: Path, body: Json) -> ApiResult<Step> {
    google.change(Service::Networking, "", method, path, &body).await
}

async fn set_ranges(google: &Google, network: &str, ranges: &[Json]) -> ApiResult<Step> {
    let path = Path::new(CONNECTIONS)
        .join(PEERING)
        .query("updateMask", "reservedPeeringRanges")
        .query("force", true);
    send(
        google,
        Method::PATCH,
        path,
        json!({ "network": network, "reservedPeeringRanges": ranges }),
    )
    .await
}

#[async_trait]
impl Setting for Connections {
    fn kind(&self) -> &'static Kind {
        &CONNECTION
    }

    fn id(&self, config: &Json) -> ApiResult<String> {
        text(config, "network")
    }

    async fn get(&self, google: &Google, config: &Json) -> ApiResult<Option<Object>> {
        let (_, ranges) = current(google, config).await?;
        Ok(ranges.contains(&text(config, "range")?.into()).then(|| Object::new("", config.clone())))
    }

    async fn put(&self, google: &Google, config: &Json) -> ApiResult<Step> {
        let ((network, mut ranges), ours) =
            (current(google, config).await?, Json::from(text(config, "range")?));
        if ranges.iter().all(|range| *range == ours) {
            return send(
                google,
                Method::POST,
                Path::new(CONNECTIONS),
                json!({ "network": network, "reservedPeeringRanges": [ours] }),
            )
            .await;
        }
        ranges.retain(|range| *range != ours);
        ranges.push(ours);
        set_ranges(google, &network, &ranges).await
    }

    async fn remove(&self, google: &Google, config: &Json, _: &Object) -> ApiResult<Step> {
        let (network, mut ranges) = current(google, config).await?;
        ranges.retain(|range| Some(range) != config.get("range"));
        if ranges.is_empty() {
            return send(
                google,
                Method::POST,
                Path::new(CONNECTIONS).join(PEERING),
                json!({ "consumerNetwork": network }),
            )
            .await;
        }
        set_ranges(google, &network, &ranges).await
    }
}
