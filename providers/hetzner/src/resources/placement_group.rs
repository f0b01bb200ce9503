//! A placement group. It is a part of the network, for as long as a machine there names it.

use kyku::provider::{ApiResult, Kind, Object, Part, Parts, Step, Update, async_trait};
use kyku::resources::Vm;
use kyku::{Error, Json, Value, value};
use kyku_http::Path;
use kyku_http::rest::{Envelope, Rest, text};
use serde_json::json;

use super::{NAME, NUMBER, SETTLE, number, observed};
use crate::api::Hcloud;
use crate::labels;

static GROUP: Kind = Kind::new("placement_group")
    .keys(&[NAME])
    .attributes(&[NUMBER])
    .identity(&["name"])
    .held_while_used()
    .settle(SETTLE);

/// Asks for the machine's group, if it names one, and returns its number.
pub(super) fn lower(vm: &Vm, parts: &mut Parts<'_>) -> Option<Value> {
    let group = vm.placement_group.clone()?;
    if !labels::is_word(&group, 63) {
        let error =
            Error::new(format!("`placement_group`: Hetzner cannot take the name {group:?}"));
        parts.error(error.help("use up to 63 letters, digits, `-`, `_` and `.`"));
        return None;
    }
    let part = format!("placement-{group}");
    // The network's number keeps one environment's group apart from another's.
    let name = number(&vm.network).map(move |network: u64| format!("{group}-{network}"));
    let body = value!({ "name": name, "type": "spread" });
    Some(parts.shared(vm.network.id(), &part, Part::new(&GROUP, body)).attribute(NUMBER.name))
}

/// Takes the server at `path` out of its group, and then puts it in the declared one.
pub(super) async fn move_server(
    cloud: &Hcloud,
    path: Path,
    update: &Update<'_>,
) -> ApiResult<Step> {
    let [wanted, present] =
        [update.target.config, &update.observed.config].map(|it| it.get("placement_group"));
    match (present, wanted) {
        _ if present == wanted => Ok(Step::Settling),
        (None, _) => {
            cloud
                .act(
                    path.join("actions/add_to_placement_group"),
                    json!({ "placement_group": wanted }),
                )
                .await
        }
        (Some(_), _) => {
            Ok(match cloud.trigger(path.join("actions/remove_from_placement_group")).await? {
                Step::Pending(operation) => Step::Again(Some(operation)),
                _ => Step::Again(None),
            })
        }
    }
}

pub(super) struct Groups;

#[async_trait]
impl Rest<Hcloud> for Groups {
    fn kind(&self) -> &'static Kind {
        &GROUP
    }

    fn envelope(&self) -> Envelope {
        Envelope::new("placement_group", "placement_groups")
    }

    fn collection(&self, _: &Hcloud, _: &Json) -> ApiResult<Path> {
        Ok(Path::new("placement_groups"))
    }

    fn object(&self, _: &Hcloud, item: &Json) -> ApiResult<Object> {
        observed(item, json!({}))
    }

    fn narrowed(&self, path: Path, config: &Json) -> Path {
        path.query_opt("name", text(config, "name").ok())
    }

    async fn update(&self, cloud: &Hcloud, update: &Update<'_>) -> ApiResult<Step> {
        cloud.put_settings(self.path(cloud, &update.target)?, update).await
    }
}
