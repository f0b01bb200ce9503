//! The fake Compute Engine behaves as the real one is documented to.

use kyku_tests::fake::{Fault, Id, Vendor, ViolationKind};
use serde_json::{Value, json};

use super::client::{Api, Response, each};
use super::validation::assert_violation;

const ZONE: &str = "zones/europe-west1-b";
const REGION: &str = "regions/europe-west1";

/// A fake whose operations end before the next request.
pub fn start() -> Api {
    let api = Api::start(Vendor::Gcp);
    api.operations_take(0);
    api
}

pub fn at(path: &str) -> String {
    format!("/compute/compute/v1/projects/fake-project/{path}")
}

/// Creates an object, and returns its partial link.
pub fn create(api: &Api, collection: &str, body: Value) -> String {
    let link = format!("{collection}/{}", body["name"].key());
    api.post(&at(collection), body).ok();
    link
}

/// Creates the network `net`, and returns the link of its subnetwork `sub`.
pub fn subnetwork(api: &Api) -> String {
    let network =
        create(api, "global/networks", json!({ "name": "net", "autoCreateSubnetworks": false }));
    create(
        api,
        &format!("{REGION}/subnetworks"),
        json!({ "name": "sub", "network": network, "ipCidrRange": "10.0.0.0/20" }),
    )
}

fn instance(api: &Api, subnetwork: &str, auto_delete: bool) -> String {
    let image = "projects/debian-cloud/global/images/family/debian-12";
    let body = json!({
        "name": "web", "machineType": format!("{ZONE}/machineTypes/e2-small"), "labels": { "role": "web" },
        "disks": [{ "boot": true, "autoDelete": auto_delete, "initializeParams": { "sourceImage": image } }],
        "networkInterfaces": [{ "subnetwork": subnetwork, "accessConfigs": [{}] }],
    });
    create(api, &format!("{ZONE}/instances"), body)
}

fn patch(api: &Api, link: &str, body: Value) -> Response {
    api.send("PATCH", &at(link), body)
}

#[test]
#[ignore = "needs the API descriptions"]
fn discovery_documents_validate_requests_and_replies() {
    let api = start();
    api.post(&at(&format!("{ZONE}/disks")), json!({ "name": "a", "sizeGb": 10 }))
        .refused(400, "sizeGb");
    assert_violation(&api, ViolationKind::Request, "body/sizeGb");
    api.post(&at("global/networks"), json!({ "name": "Not_legal" })).refused(400, "name");
    assert_violation(&api, ViolationKind::Request, "body/name");
    api.post(&at("global/networks"), json!({ "name": "a", "autoCreateSubnetworks": false, "routingConfig": { "mode": "GLOBAL" } })).ok();
    let kinds: Vec<_> = api.take_violations().iter().map(|violation| violation.kind).collect();
    assert_eq!(kinds, [ViolationKind::UnknownKey]);
    api.get(&at("global/networks/a")).ok();
    assert_violation(&api, ViolationKind::Reply, "reply/routingConfig/mode");
    api.get("/compute/compute/v1/projects/another/global/networks").refused(403, "forbidden");
}

#[test]
fn the_catalog_pages_and_filters() {
    let api = start();
    let first = api.get(&at("zones?maxResults=2&filter=(name eq europe-west1-.*)")).ok();
    assert_eq!(each(&first["items"], "name"), ["europe-west1-b", "europe-west1-c"]);
    let token: String =
        url::form_urlencoded::byte_serialize(first["nextPageToken"].key().as_bytes()).collect();
    let second = api
        .get(&at(&format!("zones?maxResults=2&filter=(name eq europe-west1-.*)&pageToken={token}")))
        .ok();
    assert_eq!((each(&second["items"], "name").len(), second.get("nextPageToken")), (1, None));
    assert_eq!(api.get(&at(REGION)).ok()["zones"].as_array().unwrap().len(), 3);
    assert_eq!(api.get(&at("global/firewalls")).ok(), json!({}));
    api.get(&at("zones?filter=name")).refused(400, "filter");
    let image =
        api.get("/compute/compute/v1/projects/debian-cloud/global/images/family/debian-12").ok();
    assert_eq!(image["name"], "debian-12-v20260101");
}

#[test]
fn operations_are_scoped_idempotent_and_can_fail() {
    let api = start();
    api.operations_take(2);
    let path = at("global/networks?requestId=00000000-0000-4000-8000-000000000001");
    let body = json!({ "name": "net", "autoCreateSubnetworks": false });
    let name = api.post(&path, body.clone()).ok()["name"].key();
    assert_eq!(api.post(&path, body.clone()).ok()["name"], name);
    api.post(&at("global/networks"), body).refused(409, "alreadyExists");
    api.delete(&at("global/networks/net")).refused(400, "resourceNotReady");
    api.get(&at(&format!("{REGION}/operations/{name}"))).refused(404, "notFound");
    let wait = at(&format!("global/operations/{name}/wait"));
    assert_eq!(
        [(); 2].map(|()| api.post(&wait, Value::Null).ok()["status"].take()),
        ["RUNNING", "DONE"]
    );
    assert!(!api.requests_to("compute.globalOperations.wait")[0].mutating);

    api.operations_take(1);
    api.inject_once(|_| true, Fault::OperationFails);
    let name = api.delete(&at("global/networks/net")).ok()["name"].key();
    assert_eq!(
        api.get(&at(&format!("global/operations/{name}"))).ok()["error"]["errors"][0]["code"],
        "QUOTA_EXCEEDED"
    );
    assert_eq!(api.count("networks"), 1);
}

#[test]
fn a_network_changes_only_as_google_allows() {
    let api = start();
    api.post(&at("global/networks"), json!({ "name": "legacy" })).refused(400, "legacy");
    let (network, sub) = ("global/networks/net", subnetwork(&api));
    let overlapping = json!({ "name": "b", "network": network, "ipCidrRange": "10.0.1.0/24" });
    api.post(&at("regions/us-east4/subnetworks"), overlapping).refused(400, "conflicts");
    create(&api, &format!("{REGION}/routers"), json!({ "name": "nat", "network": network }));
    api.delete(&at(network)).refused(400, "resourceInUseByAnotherResource");

    patch(&api, network, json!({ "description": "new" })).refused(400, "description");
    patch(&api, network, json!({ "mtu": 1500, "routingConfig": { "routingMode": "GLOBAL" } }))
        .refused(400, "MTU");
    patch(&api, network, json!({ "routingConfig": { "routingMode": "GLOBAL" } })).ok();
    instance(&api, &sub, true);
    patch(&api, network, json!({ "mtu": 1500 })).refused(400, "running");
    api.power_off("web");
    patch(&api, network, json!({ "mtu": 1500 })).ok();
    let now = api.get(&at(network)).ok();
    assert_eq!(now["mtu"], 1500);
    assert_eq!(
        now["subnetworks"],
        json!([format!("https://www.googleapis.com/compute/v1/projects/fake-project/{sub}")])
    );
}

#[test]
fn a_firewall_has_one_direction_and_is_open_by_default() {
    let api = start();
    let link = create(
        &api,
        "global/firewalls",
        json!({ "name": "f", "allowed": [{ "IPProtocol": "tcp", "ports": ["22"] }] }),
    );
    assert_eq!(api.get(&at(&link)).ok()["sourceRanges"], json!(["0.0.0.0/0"]));
    patch(&api, &link, json!({ "name": "f", "direction": "EGRESS" })).refused(400, "direction");
    patch(&api, &link, json!({ "name": "f", "sourceRanges": ["0.0.0.0/0", "::/0"] }))
        .refused(400, "Mixture");
    patch(&api, &link, json!({ "name": "f", "sourceRanges": [], "sourceTags": ["web"] })).ok();
    assert_eq!(api.get(&at(&link)).ok().get("sourceRanges"), None);
}

#[test]
fn an_instance_guards_its_fingerprints_and_disks() {
    let api = start();
    let web = instance(&api, &subnetwork(&api), false);
    let call = |verb: &str, body| api.post(&at(&format!("{web}/{verb}")), body);
    let now = api.get(&at(&web)).ok();
    assert_eq!(
        [&now["status"], &now["networkInterfaces"][0]["networkIP"]],
        ["RUNNING", "10.0.0.2"]
    );
    assert!(now["networkInterfaces"][0]["accessConfigs"][0]["natIP"].is_string());

    let tags = json!({ "items": ["web"], "fingerprint": now["tags"]["fingerprint"] });
    call("setTags", tags.clone()).ok();
    call("setTags", tags).refused(412, "conditionNotMet");
    call(
        "setLabels",
        json!({ "labels": { "A": "b" }, "labelFingerprint": now["labelFingerprint"] }),
    )
    .refused(400, "label");
    let larger = json!({ "machineType": format!("{ZONE}/machineTypes/e2-medium") });
    call("setMachineType", larger.clone()).refused(400, "stopped");
    call("stop", Value::Null).ok();
    call("setMachineType", larger).ok();

    let data = create(&api, &format!("{ZONE}/disks"), json!({ "name": "data", "sizeGb": "20" }));
    call("attachDisk", json!({ "source": data, "deviceName": "data" })).ok();
    api.delete(&at(&data)).refused(400, "resourceInUseByAnotherResource");
    api.post(&at(&format!("{data}/resize")), json!({ "sizeGb": "10" })).refused(400, "larger");
    call("detachDisk?deviceName=data", Value::Null).ok();
    api.delete(&at(&data)).ok();

    let list = || api.get(&at("aggregated/instances?filter=labels.role=web")).ok();
    assert_eq!(each(&list()["items"][ZONE]["instances"], "name"), ["web"]);
    api.edit("zones", format!("projects/fake-project/{ZONE}"), |zone| {
        zone["status"] = json!("DOWN")
    });
    assert_eq!((list()["items"].get(ZONE), &list()["unreachables"]), (None, &json!([ZONE])));

    api.delete(&at(&web)).ok();
    assert_eq!(
        each(&api.objects("disks").into(), "name"),
        ["web"],
        "a boot disk without autoDelete stays"
    );
}

#[test]
fn a_balancer_comes_apart_only_from_the_front() {
    let api = start();
    let sub = subnetwork(&api);
    let web = instance(&api, &sub, true);
    let group = create(&api, &format!("{ZONE}/instanceGroups"), json!({ "name": "lb" }));
    api.post(&at(&format!("{group}/addInstances")), json!({ "instances": [{ "instance": web }] }))
        .ok();
    assert_eq!(
        each(&api.post(&at(&format!("{group}/listInstances")), json!({})).ok()["items"], "status"),
        ["RUNNING"]
    );

    let global = |collection: &str, mut body: Value| {
        body["name"] = json!("lb");
        create(&api, &format!("global/{collection}"), body)
    };
    let check =
        global("healthChecks", json!({ "type": "HTTP", "httpHealthCheck": { "port": 80 } }));
    let service = global(
        "backendServices",
        json!({ "healthChecks": [check], "backends": [{ "group": group }] }),
    );
    let map = global("urlMaps", json!({ "defaultService": service }));
    let tls = global(
        "sslCertificates",
        json!({ "type": "MANAGED", "managed": { "domains": ["example.com"] } }),
    );
    let proxy = global("targetHttpsProxies", json!({ "urlMap": map, "sslCertificates": [tls] }));
    let address = global("addresses", json!({}));
    let rule = global(
        "forwardingRules",
        json!({ "target": proxy, "IPAddress": address, "portRange": "443", "labels": { "a": "b" } }),
    );

    let now = api.get(&at(&rule)).ok();
    assert_eq!((&now["portRange"], now.get("labels")), (&json!("443-443"), None));
    assert_eq!(now["IPAddress"], api.get(&at(&address)).ok()["address"]);
    api.post(&at("targetHttpsProxies/lb/setUrlMap"), json!({ "urlMap": map })).ok();
    patch(&api, &service, json!({ "timeoutSec": 9 })).refused(412, "conditionNotMet");
    patch(
        &api,
        &service,
        json!({ "timeoutSec": 9, "fingerprint": api.get(&at(&service)).ok()["fingerprint"] }),
    )
    .ok();

    for part in [&address, &proxy, &tls, &map, &service, &check, &group] {
        api.delete(&at(part)).refused(400, "resourceInUseByAnotherResource");
    }
    api.delete(&at(&web)).ok();
    assert_eq!(api.get(&at(&group)).ok()["size"], 0);
    for part in
        [&rule, &address, &proxy, &tls, &map, &service, &check, &group, &sub, "global/networks/net"]
    {
        api.delete(&at(part)).ok();
    }
    assert!(api.is_empty(), "{:?}", api.counts());
}

#[test]
fn a_regional_balancer_takes_an_address_in_its_subnetwork() {
    let api = start();
    let sub = subnetwork(&api);
    let service = create(
        &api,
        &format!("{REGION}/backendServices"),
        json!({ "name": "lb", "loadBalancingScheme": "INTERNAL" }),
    );
    let body = json!({ "name": "lb", "loadBalancingScheme": "INTERNAL", "backendService": service, "subnetwork": sub, "ports": ["80"] });
    let rule = create(&api, &format!("{REGION}/forwardingRules"), body);
    assert_eq!(api.get(&at(&rule)).ok()["IPAddress"], "10.0.0.2");
    assert_eq!(
        each(
            &api.get(&at("aggregated/backendServices")).ok()["items"][REGION]["backendServices"],
            "protocol"
        ),
        ["TCP"]
    );
}
