//! A load balancer's services, one for each listener.

use std::collections::BTreeMap;

use kyku::provider::{Parts, Update};
use kyku::resources::{Listener, ListenerProtocol, LoadBalancer, Tls};
use kyku::{Error, Json, ToValue, Value, value};
use kyku_http::Path;
use kyku_http::rest::{items, set};
use serde_json::json;

use super::certificate;
use crate::api::Call;

/// The services. Every setting is spelt out: the create request needs them all, and so taking one
/// out of `custom_config` restores its default.
pub(super) fn lower(balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Value {
    check_native(balancer, parts);
    let redirected = redirect_port(balancer, parts);
    let mut issued = BTreeMap::new();
    let service = |listener: &Listener| {
        let certificate = listener.tls.as_ref().map(|tls| certificate(tls, &mut issued, parts));
        let http = (listener.protocol != ListenerProtocol::Tcp).then(|| {
            value!({
                "cookie_name": "HCLBSTICKY",
                "cookie_lifetime": 300,
                "timeout_idle": 50,
                "sticky_sessions": false,
                "redirect_http": certificate.as_ref().map(|_| redirected == Some(listener.port)),
                "certificates": certificate.map(|certificate| [certificate]),
            })
        });
        value!({
            "protocol": listener.protocol.as_str(),
            "listen_port": listener.port,
            "destination_port": listener.target_port,
            "proxyprotocol": false,
            "health_check": health_check(listener, balancer.health_path.as_deref()),
            "http": http,
        })
    };
    balancer.listeners.iter().map(service).collect()
}

fn health_check(listener: &Listener, path: Option<&str>) -> Value {
    value!({
        "protocol": if path.is_some() { "http" } else { "tcp" },
        "port": listener.target_port,
        "interval": 15,
        "timeout": 10,
        "retries": 3,
        "http": path.map(|path| value!({ "path": path, "status_codes": ["2??", "3??"], "tls": false })),
    })
}

fn certificate(
    tls: &Tls,
    issued: &mut BTreeMap<Vec<String>, Value>,
    parts: &mut Parts<'_>,
) -> Value {
    match tls {
        Tls::Managed { zone, domains, .. } => {
            let mut domains = domains.clone();
            domains.sort();
            let entry = issued.entry(domains);
            entry.or_insert_with_key(|domains| certificate::lower(zone, domains, parts)).clone()
        }
        Tls::Existing(id) => id.to_value().try_map(|id: String| {
            id.trim().parse::<u64>().map_err(|_| {
                Error::new("`Tls::existing` was not given a Hetzner id")
                    .help("give the certificate's number, as `hcloud certificate list` shows it")
            })
        }),
    }
}

/// Hetzner redirects port 80 to port 443, and to no other.
fn redirect_port(balancer: &LoadBalancer, parts: &mut Parts<'_>) -> Option<u16> {
    let serves = |it: &Listener| it.port == 443 && it.protocol == ListenerProtocol::Https;
    let lacks_it = balancer.redirect_http && !balancer.listeners.iter().any(serves);
    super::refuse(
        parts,
        lacks_it,
        "redirect_http",
        "serve https on port 443, where the redirect leads",
    );
    balancer.redirect_http.then_some(443)
}

/// An item of `custom_config.services` that meets no listener would be sent as half a service.
fn check_native(balancer: &LoadBalancer, parts: &mut Parts<'_>) {
    let Some(Value::List(services)) = parts.custom_config().get("services") else { return };
    for service in services {
        let port = service.get("listen_port").and_then(Value::known);
        if balancer.listeners.iter().all(|listener| port != Some(listener.port.into())) {
            let error = Error::new("an item of `custom_config.services` matches no listener");
            parts.error(error.help("give it the `listen_port` of one of `listeners`"));
        }
    }
}

/// A service as it is sent. An HTTP check must state its domain, if only as null.
pub(super) fn complete(service: &Json) -> Json {
    let mut service = service.clone();
    if let Some(check) = service.pointer_mut("/health_check/http") {
        for (key, default) in [("domain", Json::Null), ("response", json!(""))] {
            if check.get(key).is_none() {
                set(check, key, default);
            }
        }
    }
    service
}

/// The calls that are still needed. Ports are freed before they are taken, the redirect's included.
pub(super) fn calls(balancer: &Path, update: &Update<'_>) -> Vec<Call> {
    let [wanted, present] =
        [update.target.config, &update.observed.config].map(|config| items(config, "services"));
    let call = |action, body| (balancer.clone().join("actions").join(action), body);
    let differs = |it: &Json| on_port(present, it).is_some_and(|found| !agrees(it, found));
    let updates = wanted.iter().map(complete).filter(differs).map(|it| call("update_service", it));
    let new = wanted.iter().filter(|it| on_port(present, it).is_none());
    let adds = new.map(|it| call("add_service", complete(it)));
    deletes(balancer, update).into_iter().chain(updates).chain(adds).collect()
}

/// The calls that take away the services that were declared once, and are no longer.
pub(super) fn deletes(balancer: &Path, update: &Update<'_>) -> Vec<Call> {
    let [wanted, previous, present] =
        [update.target.config, update.previous, &update.observed.config]
            .map(|config| items(config, "services"));
    let is_dropped = |it: &&Json| on_port(wanted, it).is_none() && on_port(previous, it).is_some();
    let path = balancer.clone().join("actions/delete_service");
    let delete = |it: &Json| (path.clone(), json!({ "listen_port": it.get("listen_port") }));
    present.iter().filter(is_dropped).map(delete).collect()
}

fn on_port<'a>(services: &'a [Json], service: &Json) -> Option<&'a Json> {
    services.iter().find(|other| other.get("listen_port") == service.get("listen_port"))
}

/// Whether the cloud has every declared setting that it shows at all.
fn agrees(declared: &Json, observed: &Json) -> bool {
    match (declared, observed) {
        (Json::Object(entries), _) => entries
            .iter()
            .all(|(key, value)| observed.get(key).is_none_or(|found| agrees(value, found))),
        (Json::String(text), Json::Null) => text.is_empty(),
        (Json::Null, Json::String(text)) => text.is_empty(),
        _ => declared == observed,
    }
}
