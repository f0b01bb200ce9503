//! The objects that a load balancer is made of. With a `region`, each is regional.

use kyku::Json;
use kyku::provider::{
    ApiResult, Attribute, Key, Kind, List, Marking, Object, Read, Sample, Sent, Step, Update,
    async_trait,
};
use kyku_http::Method;
use kyku_http::rest::{items, missing, pick};
use serde_json::json;

use crate::api::names::relative;
use crate::api::patch::{get, set};
use crate::api::{Collection, Google, Place, Quirks, Service};
use crate::resources::{
    FIXED_DESCRIPTION, NAME, REGION, SHORT_NAME, ZONE, kind, patched, place, told,
};

const REACH: Key = place("region", "public");

/// Google refuses to delete one that another names.
const fn link(name: &'static str, keys: &'static [Key]) -> Kind {
    kind(name)
        .keys(keys)
        .marking(Marking::Fixed)
        .scope(&["region"])
        .identity(&["region", "name"])
        .held_while_used()
}

pub(in crate::resources) static ADDRESS: Kind = link("address", &[NAME, REACH, FIXED_DESCRIPTION])
    .attributes(&[SHORT_NAME, Attribute::new("address", Sample::Ip)]);

pub(super) static GROUP: Kind = link(
    "instance_group",
    &[
        NAME,
        REGION,
        ZONE,
        Key::new("namedPorts").field("listeners").updates("setNamedPorts").list(List::Set),
        Key::new("instances")
            .field("targets")
            .updates("members")
            .sent(Sent::AfterCreate)
            .read(Read::Directly)
            .list(List::Set),
    ],
)
.scope(&[])
.identity(&["region", "zone", "name"]);

pub(in crate::resources) static HEALTH_CHECK: Kind = link(
    "health_check",
    &[
        patched(""),
        NAME,
        REACH,
        FIXED_DESCRIPTION,
        Key::new("httpHealthCheck.requestPath").field("health_path"),
    ],
);

pub(in crate::resources) static BACKEND_SERVICE: Kind = link(
    "backend_service",
    &[
        patched(""),
        NAME,
        REACH,
        FIXED_DESCRIPTION,
        Key::new("loadBalancingScheme").field("public").replaces(),
        Key::new("backends").field("targets").list(List::Set),
        Key::new("iap.oauth2ClientSecret").read(Read::Never),
    ],
);

pub(super) static URL_MAP: Kind = link("url_map", &[patched(""), NAME, REACH]);
pub(super) static CERTIFICATE: Kind =
    link("ssl_certificate", &[NAME, Key::new("managed.domains").list(List::Set)]);
pub(super) static HTTP_PROXY: Kind = link("target_http_proxy", &[NAME, REACH]);
pub(super) static TCP_PROXY: Kind = link("target_tcp_proxy", &[NAME, REACH]);
pub(super) static HTTPS_PROXY: Kind =
    link("target_https_proxy", &[NAME, REACH, patched("sslCertificates").field("listeners")]);

pub(in crate::resources) static FORWARDING_RULE: Kind = link(
    "forwarding_rule",
    &[
        NAME,
        REACH,
        FIXED_DESCRIPTION,
        Key::new("target").field("listeners").updates("setTarget"),
        patched("allowGlobalAccess"),
    ],
)
.identity(&["IPAddress", "portRange"]);

pub(in crate::resources) static ADDRESSES: Collection =
    Collection::compute(&ADDRESS, "addresses").quirks(&Addresses);
pub(in crate::resources) static GROUPS: Collection =
    Collection::zonal(&GROUP, "instanceGroups").quirks(&Groups);
pub(in crate::resources) static HEALTH_CHECKS: Collection =
    Collection::compute(&HEALTH_CHECK, "healthChecks");
pub(in crate::resources) static BACKEND_SERVICES: Collection =
    Collection::compute(&BACKEND_SERVICE, "backendServices");
pub(in crate::resources) static URL_MAPS: Collection = Collection::compute(&URL_MAP, "urlMaps");
/// A managed one is issued only once its names lead to the balancer, so nothing waits for that.
pub(in crate::resources) static CERTIFICATES: Collection =
    Collection::compute(&CERTIFICATE, "sslCertificates").only_in(Place::Global);
pub(in crate::resources) static HTTP_PROXIES: Collection =
    Collection::compute(&HTTP_PROXY, "targetHttpProxies");
pub(in crate::resources) static HTTPS_PROXIES: Collection =
    Collection::compute(&HTTPS_PROXY, "targetHttpsProxies");
pub(in crate::resources) static TCP_PROXIES: Collection =
    Collection::compute(&TCP_PROXY, "targetTcpProxies");
pub(in crate::resources) static FORWARDING_RULES: Collection =
    Collection::compute(&FORWARDING_RULE, "forwardingRules").quirks(&ForwardingRules);

struct Addresses;

impl Quirks for Addresses {
    fn observe(&self, mut object: Object) -> ApiResult<Option<Object>> {
        let address = get(&object.facts, "address").clone();
        told(&mut object, "address", address);
        Ok(Some(object))
    }
}

struct ForwardingRules;

#[async_trait]
impl Quirks for ForwardingRules {
    /// A rule collides by its name, and by its address and ports. A random name is not known yet.
    async fn find(
        &self,
        of: &Collection,
        google: &Google,
        config: &Json,
    ) -> ApiResult<Option<Object>> {
        let collides = |rule: &Object| {
            let same = |key| config.get(key).is_some_and(|value| value == get(&rule.config, key));
            same("name") || (same("IPAddress") && same("portRange"))
        };
        Ok(of.all(google, config).await?.into_iter().find(collides))
    }

    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        match update.route {
            route @ "setTarget" => {
                of.call(google, update.target.id, route, &pick(update.target.config, &["target"]))
                    .await
            }
            _ => of.patch(google, update).await,
        }
    }
}

struct Groups;

#[async_trait]
impl Quirks for Groups {
    async fn complete(&self, google: &Google, _: &Json, mut group: Object) -> ApiResult<Object> {
        let members = google
            .all(
                Service::Compute,
                Method::POST,
                GROUPS.path(&group.id).join("listInstances"),
                "items",
            )
            .await?;
        let instances: Json = members
            .iter()
            .filter_map(|member| get(member, "instance").as_str().map(relative))
            .collect();
        set(&mut group.config, "instances", instances);
        Ok(group)
    }

    /// New members join before old ones leave, so that something always serves.
    async fn update(
        &self,
        of: &Collection,
        google: &Google,
        update: &Update<'_>,
    ) -> ApiResult<Step> {
        let (id, declared) = (update.target.id, update.target.config);
        if update.route == "setNamedPorts" {
            return of.call(google, id, update.route, &pick(declared, &["namedPorts"])).await;
        }
        let (wanted, present) =
            (items(declared, "instances"), items(&update.observed.config, "instances"));
        for (method, some, others) in
            [("addInstances", wanted, present), ("removeInstances", present, wanted)]
        {
            let instances: Vec<_> =
                missing(some, others).map(|instance| json!({ "instance": instance })).collect();
            if !instances.is_empty() {
                return Ok(crate::api::again(
                    of.call(google, id, method, &json!({ "instances": instances })).await?,
                ));
            }
        }
        Ok(Step::Settling)
    }
}
