//! The checks against the description catch what they should.

use kyku_tests::fake::{Vendor, ViolationKind};
use serde_json::json;

use super::client::Api;

#[track_caller]
pub fn assert_violation(api: &Api, kind: ViolationKind, text: &str) {
    let found = api.take_violations();
    assert!(
        matches!(&found[..], [only] if only.kind == kind && only.message.contains(text)),
        "{found:#?}"
    );
}

#[test]
#[ignore = "needs the API descriptions"]
fn bad_requests_are_recorded_and_refused() {
    let api = Api::start(Vendor::Hetzner);
    api.post("/v1/networks", json!({ "name": 7, "ip_range": "10.0.0.0/16" }))
        .refused(422, "invalid_input");
    assert_violation(&api, ViolationKind::Request, "body/name");
    api.post("/v1/networks", json!({ "name": "a" })).refused(422, "ip_range");
    assert_violation(&api, ViolationKind::Request, "ip_range");
    api.get("/v1/networks?page=two").refused(422, "page");
    assert_violation(&api, ViolationKind::Request, "parameters/page");
    api.get("/v1/networks/main").refused(422, "id");
    assert_violation(&api, ViolationKind::Request, "parameters/id");
    api.get("/v1/actions").refused(422, "required");
    assert_violation(&api, ViolationKind::Request, "id");
    api.get("/v1/netwroks").refused(404, "not_found");
    assert_violation(&api, ViolationKind::Request, "no such operation");
    assert!(api.is_empty());
}

#[test]
#[ignore = "needs the API descriptions"]
fn unknown_keys_are_recorded_at_any_depth_unless_allowed() {
    let api = Api::start(Vendor::Hetzner);
    let server = |name: &str| {
        json!({
            "name": name, "server_type": "cpx22", "image": "debian-12",
            "labels": { "any": "key" }, "public_net": { "enable_ipv7": true },
        })
    };
    api.post("/v1/servers", server("a")).ok();
    assert_violation(&api, ViolationKind::UnknownKey, "body/public_net/enable_ipv7");
    api.get("/v1/servers?labelselector=a").ok();
    assert_violation(&api, ViolationKind::UnknownKey, "parameters/labelselector");

    api.allow_key("enable_ipv7");
    api.post("/v1/servers", server("b")).ok();
    // A network's request is a closed object.
    api.post("/v1/networks", json!({ "name": "a", "ip_range": "10.0.0.0/16", "enable_ipv7": 1 }))
        .ok();
}

#[test]
#[ignore = "needs the API descriptions"]
fn a_key_of_another_alternative_is_unknown() {
    let api = Api::start(Vendor::Hetzner);
    let service = json!({
        "protocol": "tcp", "listen_port": 22, "destination_port": 22, "proxyprotocol": false, "http": {},
        "health_check": { "protocol": "tcp", "port": 22, "interval": 5, "timeout": 5, "retries": 3 },
    });
    let balancer = json!({ "name": "a", "load_balancer_type": "lb11", "location": "nbg1", "services": [service] });
    api.post("/v1/load_balancers", balancer).ok();
    assert_violation(&api, ViolationKind::UnknownKey, "body/services/0/http");
}

#[test]
#[ignore = "needs the API descriptions"]
fn bad_replies_are_recorded() {
    let api = Api::start(Vendor::Hetzner);
    let id = api.post("/v1/firewalls", json!({ "name": "a" })).ok()["firewall"]["id"].take();
    api.edit("firewalls", &id, |firewall| firewall["name"] = json!(false));
    api.get("/v1/firewalls").ok();
    assert_violation(&api, ViolationKind::Reply, "reply/firewalls/0/name");
}

#[test]
#[ignore = "needs the API descriptions"]
fn an_operation_that_the_fake_lacks_is_recorded() {
    let api = Api::start(Vendor::Hetzner);
    api.get("/v1/pricing").refused(400, "no handler");
    assert_violation(&api, ViolationKind::Unsupported, "get_pricing");
}

#[test]
fn assert_valid_fails_after_a_violation() {
    let api = Api::start(Vendor::Hetzner);
    api.get("/v1/nothing");
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| api.assert_valid())).is_err());
    api.take_violations();
}
