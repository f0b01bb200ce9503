//! The fakes of Google's other APIs behave as the real ones are documented to.

use kyku_tests::fake::{ClusterAccess, GCP_PROJECT_NUMBER, Id};
use serde_json::{Value, json};

use super::client::each;
use super::gcp_compute::{at, create, start, subnetwork};

const IAM: &str = "/iam/v1/projects/fake-project";
const PROJECT: &str = "/cloudresourcemanager/v3/projects/fake-project";

#[test]
fn a_zone_must_be_empty_to_go() {
    let api = start();
    let zones = "/dns/dns/v1/projects/fake-project/managedZones";
    api.post(zones, json!({ "name": "main", "dnsName": "example.com" })).refused(400, "final dot");
    api.post(zones, json!({ "name": "main", "dnsName": "example.com." })).ok();
    let zone = format!("{zones}/main");
    api.send("PATCH", &zone, json!({ "labels": { "a": "b" } })).ok();
    assert_eq!(api.get(zones).ok()["managedZones"][0]["labels"]["a"], "b");

    let set = |ttl: u32| json!({ "name": "www.example.com.", "type": "TXT", "ttl": ttl, "rrdatas": ["two words"] });
    assert_eq!(api.post(&format!("{zone}/rrsets"), set(60)).ok()["rrdatas"][0], r#""two" "words""#);
    api.post(&format!("{zone}/rrsets"), set(60)).refused(409, "alreadyExists");
    let change = |from, to| {
        api.post(
            &format!("{zone}/changes"),
            json!({ "deletions": [set(from)], "additions": [set(to)] }),
        )
    };
    change(61, 300).refused(412, "conditionNotMet");
    let id = change(60, 300).ok()["id"].key();
    assert_eq!(api.get(&format!("{zone}/changes/{id}")).ok()["status"], "done");
    assert_eq!(
        each(&api.get(&format!("{zone}/rrsets")).ok()["rrsets"], "ttl"),
        [21_600, 21_600, 300]
    );

    api.delete(&zone).refused(400, "containerNotEmpty");
    api.delete(&format!("{zone}/rrsets/www.example.com./TXT")).ok();
    api.delete(&zone).ok();
    assert!(api.is_empty());
}

#[test]
fn a_bucket_must_be_empty_to_go() {
    let api = start();
    let (buckets, bucket) =
        ("/storage/storage/v1/b?project=fake-project", "/storage/storage/v1/b/files");
    let body = json!({ "name": "files", "location": "europe-west1", "labels": { "a": "b" } });
    assert_eq!(api.post(buckets, body.clone()).ok()["location"], "EUROPE-WEST1");
    api.post(buckets, body).refused(409, "conflict");
    assert_eq!(
        api.send("PATCH", bucket, json!({ "labels": { "a": null } })).ok().get("labels"),
        None
    );

    let mut policy = api.get(&format!("{bucket}/iam")).ok();
    policy["bindings"] = json!([{ "role": "roles/storage.objectViewer", "members": ["allUsers"] }]);
    api.put(&format!("{bucket}/iam"), policy.clone()).ok();
    api.put(&format!("{bucket}/iam"), policy).refused(412, "conditionNotMet");

    api.post(&format!("{bucket}/o"), json!({ "name": "a/b" })).ok();
    api.delete(bucket).refused(409, "not empty");
    assert_eq!(each(&api.get(&format!("{bucket}/o?versions=true")).ok()["items"], "name"), ["a/b"]);
    api.delete(&format!("{bucket}/o/a%2Fb")).ok();
    api.delete(bucket).ok();
    assert_eq!(api.get(buckets).ok(), json!({}));
}

#[test]
fn a_secrets_value_is_a_second_call() {
    let api = start();
    let secrets = "/secretmanager/v1/projects/fake-project/secrets";
    let made = api
        .post(&format!("{secrets}?secretId=key"), json!({ "replication": { "automatic": {} } }))
        .ok();
    assert_eq!(made["name"], format!("projects/{GCP_PROJECT_NUMBER}/secrets/key"));
    let latest = format!("{secrets}/key/versions/latest:access");
    api.get(&latest).refused(404, "notFound");
    for data in ["b25l", "dHdv"] {
        api.post(&format!("{secrets}/key:addVersion"), json!({ "payload": { "data": data } })).ok();
    }
    assert_eq!(api.get(&latest).ok()["payload"]["data"], "dHdv");
    api.send(
        "PATCH",
        &format!("{secrets}/key?updateMask=labels"),
        json!({ "labels": { "a": "b" } }),
    )
    .ok();
    assert_eq!(
        each(&api.get(&format!("{secrets}?filter=labels.a=b")).ok()["secrets"], "name"),
        [&made["name"]]
    );
    assert_eq!(api.get(&format!("{secrets}?filter=labels.a=c")).ok(), json!({}));
    api.get(&format!("{secrets}/key:getIamPolicy?options.requestedPolicyVersion=3")).ok();
    api.delete(&format!("{secrets}/key")).ok();
    assert!(api.is_empty());
}

#[test]
fn a_deleted_role_keeps_its_id() {
    let api = start();
    let roles = format!("{IAM}/roles");
    let role = |id: &str| json!({ "roleId": id, "role": { "includedPermissions": ["storage.objects.get"] } });
    api.post(&roles, role("my-role")).refused(400, "role ID");
    api.post(&roles, role("reader")).ok();
    assert_eq!(api.get(&roles).ok()["roles"][0].get("includedPermissions"), None);
    api.delete(&format!("{roles}/reader")).ok();
    assert!(api.is_empty());
    assert_eq!(api.get(&format!("{roles}/reader")).ok()["deleted"], true);
    api.post(&roles, role("reader")).refused(400, "marked for deletion");
    api.post(&format!("{roles}/reader:undelete"), json!({})).ok();
    assert_eq!(
        api.send("PATCH", &format!("{roles}/reader"), json!({ "title": "Reader" })).ok()["title"],
        "Reader"
    );
    assert_eq!(api.count("roles"), 1);
}

#[test]
fn a_policy_needs_its_etag_version_3_and_a_visible_account() {
    let api = start();
    assert_eq!(api.get(PROJECT).ok()["name"], format!("projects/{GCP_PROJECT_NUMBER}"));
    api.operations_take(2);
    let email = api.post(&format!("{IAM}/serviceAccounts"), json!({ "accountId": "worker" })).ok()
        ["email"]
        .key();
    let account = format!("{IAM}/serviceAccounts/{email}");
    api.get(&account).refused(404, "notFound");

    let granted = |version: u32| {
        let mut policy = api
            .post(
                &format!("{PROJECT}:getIamPolicy"),
                json!({ "options": { "requestedPolicyVersion": version } }),
            )
            .ok();
        let binding =
            json!({ "role": "roles/viewer", "members": [format!("serviceAccount:{email}")] });
        policy["bindings"].as_array_mut().unwrap().push(binding);
        json!({ "policy": policy })
    };
    let set = |request: &Value| api.post(&format!("{PROJECT}:setIamPolicy"), request.clone());
    set(&granted(1)).refused(400, "version 3");
    let request = granted(3);
    set(&request).refused(400, "does not exist");
    set(&request).ok();
    set(&request).refused(409, "ABORTED");

    api.delete(&account).ok();
    assert!(
        api.ids("projectMembers")[0].starts_with("roles/viewer deleted:serviceAccount:worker@")
    );
}

#[test]
fn a_private_database_needs_a_connection_and_then_blocks_it() {
    let api = start();
    subnetwork(&api);
    let instances = "/sqladmin/v1/projects/fake-project/instances";
    let mut body = json!({
        "name": "db", "region": "europe-west1", "databaseVersion": "POSTGRES_16", "rootPassword": "canary",
        "settings": {
            "tier": "db-g1-small", "userLabels": { "a": "b" },
            "ipConfiguration": { "ipv4Enabled": false, "privateNetwork": "projects/fake-project/global/networks/net" },
        },
    });
    api.post(instances, body.clone()).refused(400, "ENTERPRISE_PLUS");
    body["settings"]["edition"] = json!("ENTERPRISE");
    api.post(instances, body.clone()).refused(400, "connection");

    let range = json!({ "name": "range", "purpose": "VPC_PEERING", "addressType": "INTERNAL", "prefixLength": 20, "network": "global/networks/net" });
    assert_eq!(api.get(&at(&create(&api, "global/addresses", range))).ok()["address"], "10.0.16.0");
    let connections = "/servicenetworking/v1/services/servicenetworking.googleapis.com/connections";
    let network = format!("projects/{GCP_PROJECT_NUMBER}/global/networks/net");
    api.post(connections, json!({ "network": network, "reservedPeeringRanges": ["range"] })).ok();
    assert_eq!(
        each(&api.get(&format!("{connections}?network={network}")).ok()["connections"], "network"),
        [&json!(network)]
    );

    api.operations_take(2);
    let operation = api.post(instances, body).ok()["name"].key();
    let db = format!("{instances}/db");
    api.post(&format!("{db}/databases"), json!({ "name": "app" }))
        .refused(409, "operationInProgress");
    let poll = || {
        api.get(&format!("/sqladmin/v1/projects/fake-project/operations/{operation}")).ok()["status"].take()
    };
    assert_eq!([poll(), poll()], ["PENDING", "DONE"]);
    api.operations_take(0);
    api.post(&format!("{db}/databases"), json!({ "name": "app" })).ok();
    api.post(&format!("{db}/users"), json!({ "name": "app", "password": "canary" })).ok();
    api.put(&format!("{db}/users?name=app"), json!({ "password": "canary" })).ok();
    assert_eq!(each(&api.get(&format!("{db}/users")).ok()["items"], "name"), ["postgres", "app"]);
    let grow = json!({ "settings": { "settingsVersion": "1", "dataDiskSizeGb": "20" } });
    api.send("PATCH", &db, grow.clone()).ok();
    api.send("PATCH", &db, grow).refused(412, "staleData");
    let listed = api.get(&format!("{instances}?filter=settings.userLabels.a:b")).ok();
    assert_eq!(each(&listed["items"][0]["ipAddresses"], "type"), ["PRIVATE"]);
    assert!(!json!(api.inventory()).to_string().contains("canary"));

    let disconnect = || {
        let path = format!("{connections}/servicenetworking-googleapis-com");
        let operation = api.post(&path, json!({ "consumerNetwork": network })).ok()["name"].key();
        api.get(&format!("/servicenetworking/v1/{operation}")).ok()["error"]["code"].take()
    };
    assert_eq!(disconnect(), 9);
    api.keep_database_remains(true);
    api.delete(&db).ok();
    assert_eq!(disconnect(), 9);
    api.keep_database_remains(false);
    assert_eq!(disconnect(), Value::Null);
    assert_eq!(Vec::from_iter(api.counts().into_keys()), ["addresses", "networks", "subnetworks"]);
}

#[test]
fn a_cluster_holds_its_subnetwork_and_reports_the_chosen_server() {
    let api = start();
    let sub = subnetwork(&api);
    let location = "/container/v1/projects/fake-project/locations/europe-west1";
    api.get(&format!("{location}/serverConfig")).ok();
    let pool = |name: &str| json!({ "name": name, "initialNodeCount": 1 });
    let body = json!({ "name": "main", "network": "net", "subnetwork": "sub", "initialClusterVersion": "1.33", "nodePools": [pool("a")] });
    let operation =
        api.post(&format!("{location}/clusters"), json!({ "cluster": body })).ok()["name"].key();
    assert_eq!(api.get(&format!("{location}/operations/{operation}")).ok()["status"], "DONE");
    api.delete(&at(&sub)).refused(400, "resourceInUseByAnotherResource");

    let cluster = format!("{location}/clusters/main");
    api.put(&cluster, json!({ "update": { "desiredMasterVersion": "1.35" } }))
        .refused(400, "one minor");
    api.put(&format!("{cluster}/nodePools/a"), json!({ "nodeVersion": "1.34" }))
        .refused(400, "newer");
    api.put(&cluster, json!({ "update": { "desiredMasterVersion": "1.34" } })).ok();
    api.post(&format!("{cluster}/nodePools"), json!({ "nodePool": pool("b") })).ok();
    api.post(&format!("{cluster}/nodePools/b:setSize"), json!({ "nodeCount": 2 })).ok();
    api.delete(&format!("{cluster}/nodePools/a")).ok();
    let group = api.get(&format!("{cluster}/nodePools/b")).ok()["instanceGroupUrls"][0].key();
    assert_eq!(
        api.get(&group.replace("https://www.googleapis.com", "/compute")).ok()["targetSize"],
        2
    );

    api.set_cluster_access(ClusterAccess {
        endpoint: "https://127.0.0.1:1".into(),
        ca_pem: "ca".into(),
        token: String::new(),
    });
    let now = api.get("/container/v1/projects/fake-project/locations/-/clusters").ok()["clusters"]
        [0]
    .take();
    assert_eq!(
        [&now["endpoint"], &now["masterAuth"]["clusterCaCertificate"]],
        ["127.0.0.1:1", "Y2E="]
    );
    assert_eq!(
        json!([now["currentMasterVersion"], now["currentNodeCount"]]),
        json!(["1.34.1-gke.2000", 6])
    );
    api.post(
        &format!("{cluster}:setResourceLabels"),
        json!({ "resourceLabels": { "a": "b" }, "labelFingerprint": now["labelFingerprint"] }),
    )
    .ok();
    api.delete(&cluster).ok();
    api.delete(&at(&sub)).ok();
}
