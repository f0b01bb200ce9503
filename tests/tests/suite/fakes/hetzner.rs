//! The fake Hetzner behaves as the real one is documented to.

use kyku_tests::fake::Vendor;
use serde_json::{Value, json};

use super::client::{Api, FINGERPRINT, PUBLIC_KEY, each};

/// A fake whose actions end before the next request.
fn start() -> Api {
    let api = Api::start(Vendor::Hetzner);
    api.operations_take(0);
    api
}

fn create(api: &Api, kind: &str, body: Value) -> Value {
    api.post(&format!("/v1/{kind}s"), body).ok()[kind]["id"].take()
}

fn network(api: &Api) -> Value {
    let subnet =
        json!({ "type": "cloud", "network_zone": "eu-central", "ip_range": "10.0.1.0/24" });
    create(api, "network", json!({ "name": "net", "ip_range": "10.0.0.0/16", "subnets": [subnet] }))
}

fn server(extra: Value) -> Value {
    let mut body = json!({ "name": "web", "server_type": "cpx22", "image": "ubuntu-24.04", "location": "nbg1" });
    body.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    body
}

#[test]
fn lists_page_and_filter_by_label() {
    let api = start();
    for n in 0..52 {
        create(
            &api,
            "firewall",
            json!({ "name": format!("f{n}"), "labels": { "n": n.to_string(), "all": "" } }),
        );
    }
    let list = |query: &str| api.get(&format!("/v1/firewalls?{query}")).ok();
    assert_eq!(each(&list("")["firewalls"], "id").len(), 25);
    assert_eq!(list("per_page=99")["meta"]["pagination"]["next_page"], 2);
    let last = list("per_page=99&page=2");
    assert_eq!(each(&last["firewalls"], "name"), ["f50", "f51"]);
    assert_eq!(last["meta"]["pagination"]["next_page"], Value::Null);
    for (selector, count) in
        [("n=3,all", 1), ("n!=3", 51), ("n in (1,2),all", 2), ("n notin (1,2)", 50), ("!all", 0)]
    {
        assert_eq!(
            list(&format!("label_selector={selector}"))["meta"]["pagination"]["total_entries"],
            count,
            "{selector}"
        );
    }
    api.get("/v1/firewalls?label_selector=n=a/b").refused(422, "label_selector");
    api.post("/v1/firewalls", json!({ "name": "f0" })).refused(409, "uniqueness_error");
    for labels in
        [json!({ "id": "web/vm-0" }), json!({ "-id": "a" }), json!({ "id": "a".repeat(64) })]
    {
        api.post("/v1/firewalls", json!({ "name": "x", "labels": labels })).refused(422, "labels");
    }
}

#[test]
fn the_catalog_fits_the_description() {
    let api = start();
    for kind in ["locations", "server_types", "load_balancer_types", "images"] {
        assert!(!each(&api.get(&format!("/v1/{kind}")).ok()[kind], "name").is_empty());
    }
    assert_eq!(
        each(&api.get("/v1/images?name=debian-12").ok()["images"], "architecture"),
        ["arm", "x86"]
    );
}

#[test]
fn a_public_key_is_unique_whatever_its_name() {
    let api = start();
    create(&api, "ssh_key", json!({ "name": "a", "public_key": PUBLIC_KEY }));
    api.post("/v1/ssh_keys", json!({ "name": "b", "public_key": PUBLIC_KEY }))
        .refused(409, "uniqueness_error");
    api.post("/v1/ssh_keys", json!({ "name": "b", "public_key": "ssh-rsa AAAA" }))
        .refused(422, "public_key");
    assert_eq!(
        each(&api.get(&format!("/v1/ssh_keys?fingerprint={FINGERPRINT}")).ok()["ssh_keys"], "name"),
        ["a"]
    );
    assert_eq!(
        api.post("/v1/servers", server(json!({ "ssh_keys": ["a"] }))).ok()["root_password"],
        Value::Null
    );
}

#[test]
fn networks_only_grow_and_detach_their_servers_when_deleted() {
    let api = start();
    for range in ["8.8.0.0/16", "10.0.0.0/25", "10.0.0.1/16"] {
        api.post("/v1/networks", json!({ "name": "x", "ip_range": range }))
            .refused(422, "ip_range");
    }
    let id = network(&api);
    let path = format!("/v1/networks/{id}");
    let action = |name: &str, body| api.post(&format!("{path}/actions/{name}"), body);
    api.post("/v1/servers", server(json!({ "networks": [id], "location": "sin" })))
        .refused(422, "no_subnet_available");
    let web = create(&api, "server", server(json!({ "networks": [id] })));
    assert_eq!(api.objects("servers")[0]["private_net"][0]["ip"], "10.0.1.2");
    assert_eq!(
        api.put(&path, json!({ "expose_routes_to_vswitch": true })).ok()["network"]["servers"],
        json!([web])
    );
    action("delete_subnet", json!({ "ip_range": "10.0.1.0/24" })).refused(422, "attached");
    action("change_ip_range", json!({ "ip_range": "10.0.0.0/20" })).refused(422, "extended");

    api.operations_take(2);
    action("change_ip_range", json!({ "ip_range": "10.0.0.0/8" })).ok();
    action("add_route", json!({ "destination": "0.0.0.0/0", "gateway": "10.0.1.2" }))
        .refused(409, "conflict");
    api.finish_operations();
    assert_eq!(api.delete(&path).status, 204);
    assert_eq!(api.objects("servers")[0]["private_net"], json!([]));
}

#[test]
fn a_server_goes_through_its_actions() {
    let api = start();
    api.post("/v1/servers", server(json!({ "name": "web_0" }))).refused(422, "name");
    api.post("/v1/servers", server(json!({ "server_type": "cpx11" })))
        .refused(422, "unsupported location");
    api.post("/v1/servers", server(json!({ "firewalls": [{ "firewall": 1 }] })))
        .refused(404, "firewall");
    assert!(api.is_empty());

    api.operations_take(2);
    let created =
        api.post("/v1/servers", server(json!({ "public_net": { "enable_ipv6": false } }))).ok();
    assert!(created["root_password"].is_string());
    assert_eq!(created["server"]["status"], "initializing");
    assert_eq!(created["server"]["public_net"]["ipv6"], Value::Null);
    assert_eq!(each(&created["next_actions"], "command"), ["start_server"]);
    let path = format!("/v1/servers/{}", created["server"]["id"]);
    api.delete(&path).refused(423, "locked");
    api.finish_operations();
    api.operations_take(0);

    let action = |name: &str, body| api.post(&format!("{path}/actions/{name}"), body);
    let resize =
        |to: &str| action("change_type", json!({ "server_type": to, "upgrade_disk": true }));
    resize("cpx32").refused(422, "server_not_stopped");
    api.power_off(&created["server"]["id"]);
    resize("cpx12").refused(422, "invalid_server_type");
    resize("cpx32").ok();
    let resized = api.get(&path).ok()["server"].take();
    assert_eq!(
        (&resized["status"], &resized["primary_disk_size"]),
        (&json!("running"), &json!(160))
    );

    action("change_protection", json!({ "delete": true, "rebuild": true })).ok();
    api.delete(&path).refused(423, "protected");
    action("change_protection", json!({ "delete": false, "rebuild": false })).ok();
    assert_eq!(api.delete(&path).ok()["action"]["command"], "delete_server");
    assert!(api.is_empty());
}

#[test]
fn firewall_rules_read_back_canonical_and_a_firewall_lingers_in_use() {
    let api = start();
    let firewall = |source: &str| json!({ "name": "f", "rules": [{ "direction": "in", "protocol": "icmp", "source_ips": [source] }] });
    api.post("/v1/firewalls", firewall("10.0.0.1/8")).refused(422, "host bits");
    let id = create(&api, "firewall", firewall("2001:DB8:0:0::/64"));
    assert_eq!(api.objects("firewalls")[0]["rules"][0]["source_ips"], json!(["2001:db8::/64"]));

    let private = json!({
        "firewalls": [{ "firewall": id }], "networks": [network(&api)],
        "public_net": { "enable_ipv4": false, "enable_ipv6": false },
    });
    api.post("/v1/servers", server(private)).refused(422, "private_net_only_server");
    let web = create(&api, "server", server(json!({ "firewalls": [{ "firewall": id }] })));
    assert_eq!(api.objects("servers")[0]["public_net"]["firewalls"][0]["id"], id);
    let path = format!("/v1/firewalls/{id}");
    api.delete(&path).refused(422, "resource_in_use");

    api.operations_take(2);
    api.remove("servers", &web);
    assert_eq!([(); 3].map(|()| api.delete(&path).status), [422, 422, 204]);
}

#[test]
fn a_volume_only_grows_and_must_be_detached_to_go() {
    let api = start();
    let far = create(&api, "server", server(json!({ "name": "far", "location": "hel1" })));
    let id = create(&api, "volume", json!({ "name": "data", "size": 20, "location": "nbg1" }));
    let path = format!("/v1/volumes/{id}");
    let action = |name: &str, body| api.post(&format!("{path}/actions/{name}"), body);
    action("attach", json!({ "server": far })).refused(422, "same location");
    create(&api, "server", server(json!({ "volumes": [id] })));
    assert_eq!(api.objects("servers")[1]["volumes"], json!([id]));
    action("resize", json!({ "size": 10 })).refused(422, "larger");
    action("resize", json!({ "size": 30 })).ok();
    assert_eq!(api.get(&path).ok()["volume"]["size"], 30);
    api.delete(&path).refused(422, "attached");
    action("detach", Value::Null).ok();
    api.delete(&path).ok();
}

#[test]
fn a_balancer_reaches_private_targets_and_holds_its_certificate() {
    let api = start();
    let certificate = |name: &str| json!({ "name": name, "type": "managed", "domain_names": ["www.example.com"] });
    let failed = api.post("/v1/certificates", certificate("early")).ok()["action"]["id"].take();
    assert_eq!(
        api.get(&format!("/v1/actions/{failed}")).ok()["action"]["error"]["code"],
        "dns_zone_not_found"
    );
    create(&api, "zone", json!({ "name": "example.com", "mode": "primary" }));
    let tls = create(&api, "certificate", certificate("tls"));
    assert_eq!(
        api.get(&format!("/v1/certificates/{tls}")).ok()["certificate"]["status"]["issuance"],
        "completed"
    );

    let net = network(&api);
    let web =
        create(&api, "server", server(json!({ "networks": [net], "labels": { "role": "web" } })));
    let mut body = json!({
        "name": "lb", "load_balancer_type": "lb11", "network_zone": "eu-central",
        "targets": [
            { "type": "server", "server": { "id": web }, "use_private_ip": true },
            { "type": "label_selector", "label_selector": { "selector": "role=web" } },
        ],
    });
    api.post("/v1/load_balancers", body.clone())
        .refused(422, "load_balancer_not_attached_to_network");
    body["network"] = net;
    let path = format!("/v1/load_balancers/{}", create(&api, "load_balancer", body));
    let service = json!({
        "protocol": "https", "listen_port": 443, "destination_port": 80, "proxyprotocol": false,
        "http": { "certificates": [tls] },
        "health_check": { "protocol": "http", "port": 80, "interval": 5, "timeout": 5, "retries": 3 },
    });
    api.post(&format!("{path}/actions/add_service"), service.clone()).ok();
    api.post(&format!("{path}/actions/add_service"), service)
        .refused(412, "source_port_already_used");
    api.post(
        &format!("{path}/actions/update_service"),
        json!({ "listen_port": 443, "destination_port": 81 }),
    )
    .ok();
    let balancer = api.get(&path).ok()["load_balancer"].take();
    assert_eq!(balancer["services"][0]["destination_port"], 81);
    assert_eq!(balancer["services"][0]["http"]["cookie_name"], "HCLBSTICKY");
    assert_eq!(balancer["targets"][0]["server"]["ip"], "10.0.1.2");
    assert_eq!(balancer["targets"][1]["targets"][0]["server"]["id"], web);

    api.delete(&format!("/v1/certificates/{tls}")).refused(422, "in use");
    api.delete(&path).ok();
    api.delete(&format!("/v1/certificates/{tls}")).ok();
}

#[test]
fn zones_hold_relative_record_sets() {
    let api = start();
    for name in ["dev.example.com", "Example.com", "example.com."] {
        api.post("/v1/zones", json!({ "name": name, "mode": "primary" })).refused(422, "name");
    }
    create(&api, "zone", json!({ "name": "example.com", "mode": "primary" }));
    let path = "/v1/zones/example.com/rrsets";
    assert_eq!(each(&api.get(path).ok()["rrsets"], "id"), ["@/SOA", "@/NS"]);
    assert_eq!(api.count("rrsets"), 0);

    let rrset = |name: &str, kind: &str, value: &str| json!({ "name": name, "type": kind, "records": [{ "value": value }] });
    api.post(path, rrset("@", "TXT", "unquoted")).refused(422, "TXT");
    api.post(path, rrset("@", "TXT", &format!("\"{}\"", "a".repeat(256)))).refused(422, "TXT");
    api.post(path, rrset("@", "TXT", &format!("\"{}\" \"\\\"\"", "a".repeat(255)))).ok();
    api.post(path, rrset("www", "A", "192.0.2.1")).ok();
    api.post(path, rrset("www", "A", "192.0.2.2")).refused(409, "uniqueness_error");
    api.post(path, rrset("www", "CNAME", "other.example.")).refused(422, "CNAME");
    let records = json!({ "records": [{ "value": "192.0.2.1" }, { "value": "192.0.2.2" }] });
    api.post(&format!("{path}/www/A/actions/set_records"), records).ok();
    let read = api.get(&format!("{path}/www/A")).ok();
    assert_eq!(each(&read["rrset"]["records"], "value"), ["192.0.2.2", "192.0.2.1"]);
    api.delete(&format!("{path}/%40/TXT")).ok();

    assert_eq!(api.delete("/v1/zones/example.com").status, 201);
    assert!(api.is_empty());
}
