//! The fake DigitalOcean behaves as the real one is documented to.

use std::time::Duration;

use kyku_tests::fake::{ClusterAccess, Fault, Id, Vendor, ViolationKind};
use serde_json::{Value, json};

use super::client::{Api, FINGERPRINT, PUBLIC_KEY, each};
use super::validation::assert_violation;

/// A fake whose actions end before the next request.
fn start() -> Api {
    let api = Api::start(Vendor::DigitalOcean);
    api.operations_take(0);
    api
}

fn create(api: &Api, kind: &str, body: Value) -> Value {
    api.post(&format!("/v2/{kind}s"), body).ok()[kind]["id"].take()
}

fn droplet(extra: Value) -> Value {
    let mut body = json!({ "name": "web", "size": "s-1vcpu-2gb", "image": "ubuntu-24-04-x64", "region": "fra1" });
    body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    body
}

#[test]
fn lists_link_to_their_next_page() {
    let api = start();
    for kind in ["regions", "sizes", "images"] {
        assert!(api.get(&format!("/v2/{kind}")).ok().get("links").is_none());
    }
    for tag in ["Web", "web", "other", "WEB"] {
        create(&api, "droplet", droplet(json!({ "tags": [tag] })));
    }
    let first = api.get("/v2/droplets?tag_name=web&per_page=2").ok();
    let next =
        first["links"]["pages"]["next"].as_str().unwrap().strip_prefix(&api.origin()).unwrap();
    let second = api.get(next).ok();
    assert_eq!(each(&second["droplets"], "tags"), [&json!(["Web"])]);
    assert_eq!(second["links"]["pages"]["next"], Value::Null);
    assert_eq!(api.get("/v2/tags/web").ok()["tag"]["resources"]["count"], 3);
    api.post("/v2/droplets", droplet(json!({ "tags": ["a=b"] }))).refused(422, "tag");
}

#[test]
#[ignore = "needs the API descriptions"]
fn an_alternative_is_chosen_by_its_type() {
    let api = start();
    let path = format!("/v2/droplets/{}/actions", create(&api, "droplet", droplet(json!({}))));
    api.post(&path, json!({ "type": "resize", "size": 5 })).refused(422, "size");
    assert_violation(&api, ViolationKind::Request, "body/size");
    api.post(&path, json!({ "type": "power_off", "size": "c-2" })).ok();
    assert_violation(&api, ViolationKind::UnknownKey, "body/size");
}

#[test]
fn the_account_has_keys_scopes_and_limits() {
    let api = start();
    assert!(api.get("/v2/account").ok()["account"]["team"]["uuid"].is_string());
    api.narrow_scopes(true);
    api.get("/v2/account").refused(403, "forbidden");

    let key = json!({ "name": "a", "public_key": PUBLIC_KEY });
    api.post("/v2/account/keys", key.clone()).ok();
    api.post("/v2/account/keys", key).refused(422, "already");
    assert_eq!(api.get(&format!("/v2/account/keys/{FINGERPRINT}")).ok()["ssh_key"]["name"], "a");

    api.limit_rate_of("sshKeys_list", 1, Duration::from_secs(3600));
    api.get("/v2/account/keys").ok();
    let throttled = api.get("/v2/account/keys");
    assert!(throttled.status == 429 && throttled.headers.contains_key("retry-after"));
    api.delete(&format!("/v2/account/keys/{FINGERPRINT}")).ok();
}

#[test]
fn vpcs_do_not_overlap_and_a_default_stays() {
    let api = start();
    let vpc = |name: &str, region: &str, range: &str| json!({ "name": name, "region": region, "ip_range": range });
    let id = create(&api, "vpc", vpc("a", "fra1", "10.0.0.0/16"));
    let path = format!("/v2/vpcs/{}", id.key());
    api.post("/v2/vpcs", vpc("b", "lon1", "10.0.1.0/24")).refused(422, "overlaps");
    api.post("/v2/vpcs", vpc("a", "lon1", "10.1.0.0/24")).refused(422, "same name");
    api.post("/v2/vpcs", vpc("b", "lon1", "10.2.0.0/15")).refused(422, "/16");

    let first =
        format!("/v2/vpcs/{}", create(&api, "vpc", vpc("first", "syd1", "10.1.0.0/24")).key());
    api.delete(&first).refused(403, "default");
    api.send("PATCH", &first, json!({ "default": false })).refused(422, "default");
    let second = create(&api, "vpc", vpc("second", "syd1", "10.2.0.0/24"));
    api.send("PATCH", &format!("/v2/vpcs/{}", second.key()), json!({ "default": true })).ok();
    api.delete(&first).ok();

    let member = create(&api, "droplet", droplet(json!({ "vpc_uuid": id })));
    assert_eq!(each(&api.get(&format!("{path}/members")).ok()["members"], "name"), ["web"]);
    api.delete(&path).refused(403, "members");
    api.operations_take(2);
    api.delete(&format!("/v2/droplets/{member}")).ok();
    assert_eq!([(); 3].map(|()| api.delete(&path).status), [403, 403, 204]);
}

#[test]
fn a_droplet_gets_its_addresses_late_and_is_powered_off_by_a_resize() {
    let api = start();
    api.operations_take(2);
    let created = api.post("/v2/droplets", droplet(json!({}))).ok();
    assert_eq!(created["droplet"]["networks"]["v4"], json!([]));
    let path = format!("/v2/droplets/{}", created["droplet"]["id"]);
    api.delete(&path).refused(422, "pending");
    let action = format!("/v2/actions/{}", created["links"]["actions"][0]["id"]);
    assert_eq!(
        [(); 2].map(|()| api.get(&action).ok()["action"]["status"].take()),
        ["in-progress", "completed"]
    );

    api.operations_take(0);
    let act = |body| api.post(&format!("{path}/actions"), body);
    act(json!({ "type": "enable_ipv6" })).ok();
    act(json!({ "type": "resize", "size": "s-1vcpu-1gb" })).refused(422, "smaller disk");
    act(json!({ "type": "resize", "size": "s-2vcpu-4gb", "disk": true })).ok();
    let now = api.get(&path).ok()["droplet"].take();
    assert_eq!(each(&now["networks"]["v4"], "type"), ["private", "public"]);
    assert_eq!(each(&now["networks"]["v6"], "type"), ["public"]);
    assert_eq!((&now["status"], &now["disk"]), (&json!("off"), &json!(80)));
    assert_eq!(
        each(&api.get(&format!("{path}/actions")).ok()["actions"], "type"),
        ["create", "enable_ipv6", "resize"]
    );
}

#[test]
fn a_volume_is_freed_with_its_droplet_and_a_tag_outlives_both() {
    let api = start();
    let body = json!({ "name": "data", "size_gigabytes": 10, "region": "fra1", "tags": ["mark"] });
    let id = create(&api, "volume", body.clone());
    api.post("/v2/volumes", body).refused(409, "exists");
    let path = format!("/v2/volumes/{}", id.key());
    let web = create(&api, "droplet", droplet(json!({ "volumes": [id] })));
    let act = |body| api.post(&format!("{path}/actions"), body);
    act(json!({ "type": "resize", "size_gigabytes": 5 })).refused(422, "grow");
    act(json!({ "type": "detach", "droplet_id": web })).ok();
    act(json!({ "type": "attach", "droplet_id": web })).ok();
    assert_eq!(api.objects("droplets")[0]["volume_ids"], json!([id]));
    api.delete(&path).refused(409, "attached");
    api.delete(&format!("/v2/droplets/{web}")).ok();
    api.delete(&path).ok();
    assert_eq!(api.counts(), [("tags".to_owned(), 1)].into());
}

#[test]
fn a_firewall_needs_its_tags_and_a_put_resets_it() {
    let api = start();
    let inbound =
        json!([{ "protocol": "tcp", "ports": "all", "sources": { "addresses": ["0.0.0.0/0"] } }]);
    let body = json!({ "name": "web", "tags": ["web"], "inbound_rules": inbound });
    api.post("/v2/firewalls", body.clone()).refused(422, "does not exist");
    api.post("/v2/firewalls", json!({ "name": "web", "inbound_rules": [] }))
        .refused(422, "at least one rule");
    api.post("/v2/tags", json!({ "name": "web" })).ok();
    let path = format!("/v2/firewalls/{}", create(&api, "firewall", body).key());
    let firewall = api.get(&path).ok()["firewall"].take();
    assert_eq!(
        (&firewall["status"], &firewall["inbound_rules"][0]["ports"]),
        (&json!("succeeded"), &json!("0"))
    );
    assert_eq!(
        api.put(&path, json!({ "name": "web", "inbound_rules": inbound })).ok()["firewall"]["tags"],
        json!([])
    );
}

#[test]
fn a_balancer_selects_by_tag_and_can_end_errored() {
    let api = start();
    let certificate =
        json!({ "name": "tls", "type": "lets_encrypt", "dns_names": ["www.example.com"] });
    api.post("/v2/certificates", certificate.clone()).refused(422, "domain");
    api.post("/v2/domains", json!({ "name": "example.com" })).ok();
    let tls = create(&api, "certificate", certificate);
    let web = create(&api, "droplet", droplet(json!({ "tags": ["web"] })));
    let rule = json!({ "entry_protocol": "https", "entry_port": 443, "target_protocol": "http", "target_port": 80, "certificate_id": tls });
    let body = json!({ "name": "lb", "region": "fra1", "tag": "web", "forwarding_rules": [rule] });
    let path = format!("/v2/load_balancers/{}", create(&api, "load_balancer", body.clone()).key());
    let balancer = api.put(&path, body.clone()).ok()["load_balancer"].take();
    assert_eq!(
        (&balancer["status"], &balancer["region"]["slug"]),
        (&json!("active"), &json!("fra1"))
    );
    assert_eq!(balancer["droplet_ids"], json!([web]));
    api.delete(&format!("/v2/certificates/{}", tls.key())).refused(403, "in use");

    api.inject_once(|_| true, Fault::OperationFails);
    create(&api, "load_balancer", body);
    assert_eq!(api.objects("load_balancers")[1]["status"], "errored");
}

#[test]
fn records_lose_their_final_dot_and_share_a_ttl() {
    let api = start();
    api.post("/v2/domains", json!({ "name": "example.com" })).ok();
    let path = "/v2/domains/example.com/records";
    api.post(path, json!({ "type": "CNAME", "name": "a", "data": "b.example.org" }))
        .refused(422, "dot");
    let alias =
        api.post(path, json!({ "type": "CNAME", "name": "a", "data": "b.example.org." })).ok();
    assert_eq!(alias["domain_record"]["data"], "b.example.org");
    api.post(path, json!({ "type": "A", "name": "www", "data": "192.0.2.1", "ttl": 300 })).ok();
    api.post(path, json!({ "type": "A", "name": "www", "data": "192.0.2.2", "ttl": 60 })).ok();
    assert_eq!(
        each(&api.get(&format!("{path}?name=www.example.com")).ok()["domain_records"], "ttl"),
        [60, 60]
    );
    assert_eq!(api.get(path).ok()["meta"]["total"], 7);
    api.delete("/v2/domains/example.com").ok();
    assert!(api.is_empty());
}

#[test]
fn a_database_makes_its_own_password_and_may_hide_it() {
    let api = start();
    api.get("/v2/databases/options").ok();
    let body = json!({ "name": "main", "engine": "pg", "version": "16", "size": "db-s-1vcpu-2gb", "num_nodes": 1, "region": "fra1" });
    let created = api.post("/v2/databases", body.clone()).ok()["database"].take();
    assert_eq!(created["status"], "creating");
    api.post("/v2/databases", body).refused(422, "not available");
    let path = format!("/v2/databases/{}", created["id"].key());
    let sub = |name: &str| format!("{path}/{name}");

    api.put(&sub("firewall"), json!({ "rules": [{ "type": "ip_addr", "value": "10.0.0.0/16" }] }))
        .ok();
    assert_eq!(each(&api.get(&sub("firewall")).ok()["rules"], "value"), ["10.0.0.0/16"]);
    api.put(&sub("resize"), json!({ "size": "db-s-2vcpu-4gb", "num_nodes": 2 })).ok();
    api.put(&sub("resize"), json!({ "size": "db-s-1vcpu-2gb", "num_nodes": 2 }))
        .refused(422, "shrink");
    api.put(&sub("upgrade"), json!({ "version": "15" })).refused(422, "newer");
    api.put(&sub("upgrade"), json!({ "version": "17" })).ok();
    api.put(&sub("maintenance"), json!({ "day": "friday", "hour": "14:00" })).ok();
    api.post(&sub("dbs"), json!({ "name": "app" })).ok();
    let password =
        api.post(&sub("users/doadmin/reset_auth"), json!({})).ok()["user"]["password"].key();
    assert_ne!(created["connection"]["password"], password);

    let now = api.get(&path).ok()["database"].take();
    assert!(now["private_connection"]["uri"].key().contains(&password));
    assert_eq!(
        json!([now["version"], now["num_nodes"], now["db_names"]]),
        json!(["17", 2, ["defaultdb", "app"]])
    );
    api.narrow_scopes(true);
    assert!(!api.get("/v2/databases").ok().to_string().contains(&password));
}

#[test]
fn a_cluster_expands_its_version_and_reports_the_chosen_server() {
    let api = start();
    api.get("/v2/kubernetes/options").ok();
    let pool = |name: &str| json!({ "name": name, "size": "s-2vcpu-4gb", "count": 2 });
    let body =
        json!({ "name": "main", "region": "fra1", "version": "1.33", "node_pools": [pool("a")] });
    let cluster = api.post("/v2/kubernetes/clusters", body).ok()["kubernetes_cluster"].take();
    assert_eq!(cluster["version"], "1.33.6-do.2");
    assert_eq!(cluster["tags"], json!(["k8s", format!("k8s:{}", cluster["id"].key())]));
    let path = format!("/v2/kubernetes/clusters/{}", cluster["id"].key());

    let first = format!("{path}/node_pools/{}", cluster["node_pools"][0]["id"].key());
    api.put(&first, json!({ "name": "a", "count": 3 })).ok();
    assert_eq!(
        each(&api.get(&first).ok()["node_pool"]["nodes"], "status"),
        [&json!({ "state": "running" }); 3]
    );
    api.delete(&first).refused(422, "last");
    api.post(&format!("{path}/node_pools"), pool("b")).ok();
    api.delete(&first).ok();
    let next =
        api.get(&format!("{path}/upgrades")).ok()["available_upgrade_versions"][0]["slug"].take();
    api.post(&format!("{path}/upgrade"), json!({ "version": next })).ok();
    assert_eq!(
        api.put(&path, json!({ "name": "new" })).ok()["kubernetes_cluster"]["version"],
        next
    );

    api.set_cluster_access(ClusterAccess {
        endpoint: "https://127.0.0.1:1".into(),
        ca_pem: "ca".into(),
        token: "t".into(),
    });
    let given = api.get(&format!("{path}/credentials")).ok();
    assert_eq!(
        [&given["server"], &given["certificate_authority_data"], &given["token"]],
        ["https://127.0.0.1:1", "Y2E=", "t"]
    );
    api.delete(&path).ok();
    assert!(api.is_empty());
}
