//! What is particular to DigitalOcean and to Google Cloud.

use kyku_tests::fake::{Fake, Fault, GCP_PROJECT, Vendor};
use kyku_tests::project::Project;
use serde_json::{Value, json};

use super::{name, on};

/// One resource of this type, applied with these keys.
fn applied(vendor: Vendor, resource: &str, keys: Value) -> (Fake, Project) {
    let (fake, mut project) = on(vendor, &format!("{}/keys", name(vendor)));
    project.stage(resource).set("KEYS", keys.to_string()).converge();
    fake.clear_requests();
    (fake, project)
}

#[test]
fn a_droplets_ipv6_and_a_default_vpc_never_turn_off() {
    for (resource, key) in [("Vm", "ipv6"), ("Vpc", "default")] {
        let (fake, mut project) = applied(Vendor::DigitalOcean, resource, json!({ key: true }));
        project
            .set("KEYS", json!({ key: false }).to_string())
            .run("apply --auto-approve")
            .failure()
            .says("cannot be turned off");
        if resource == "Vpc" {
            project.run("destroy --auto-approve").failure().says("default VPC cannot be deleted");
        }
        assert!(fake.mutations().is_empty());
    }
}

#[test]
fn a_droplets_disk_grows_for_good_and_only_while_it_is_off() {
    let (fake, mut project) =
        applied(Vendor::DigitalOcean, "Vm", json!({ "resize": { "disk": true } }));
    let id = project.provider_id("subject");
    project
        .set("SIZE", "medium")
        .run("apply --auto-approve")
        .failure()
        .says("needs the Droplet off");
    assert!(fake.mutations().is_empty());
    fake.power_off(&id);
    project.run("plan").success().says("permanent");

    // Someone starts it between the plan and the call.
    let running = json!({ "droplet": fake.object("droplets", &id).map(|mut it| { it["status"] = "active".into(); it }) });
    fake.inject_once(
        |request| request.operation == "droplets_get",
        Fault::Body(200, running.to_string()),
    );
    project.run("apply --auto-approve").failure().says("needs the Droplet off");
    assert!(fake.mutations().is_empty());
    project.converge();
    assert_eq!(fake.object("droplets", id).unwrap()["disk"], 80);
}

#[test]
fn a_narrow_token_loses_no_password_and_another_team_is_refused() {
    let (fake, mut project) = applied(Vendor::DigitalOcean, "Database", json!({}));
    let password =
        || fake.objects("databases")[0]["users"][0]["password"].as_str().unwrap().to_owned();
    let (first, url) = (password(), project.outputs()["url"].clone());
    assert_eq!(url, format!("postgres://doadmin:{first}@private-subject.db.example:25060/app"));
    fake.narrow_scopes(true);
    project.converge();
    assert_eq!(project.outputs()["url"], url);
    fake.narrow_scopes(false);

    project.set("ROTATION", "2").converge();
    assert!(
        password() != first && project.outputs()["url"].as_str().unwrap().contains(&password())
    );
    project.assert_hidden(&first);
    fake.edit("accounts", "own", |account| {
        account["team"]["uuid"] = "00000000-0000-4000-8000-000000000000".into()
    });
    project.run("plan").failure().says("00000000-0000-4000-8000-000000000000");
}

#[test]
fn a_database_grows_and_rises_in_place_and_is_kept_until_it_may_go() {
    for vendor in [Vendor::DigitalOcean, Vendor::Gcp] {
        let (fake, mut project) = applied(vendor, "Database", json!({}));
        project.set("STORAGE", "50").set("VERSION", "17").set("KEEP", "yes").set("FENCED", "yes");
        assert_eq!(project.converge().actions(), [("subject", "update")]);
        project.run("destroy --auto-approve").failure().says("on_delete");
        project.set("STORAGE", "40").run("plan").failure().says("cannot shrink");
        project
            .set("STORAGE", "50")
            .set("VERSION", "16")
            .run("plan")
            .failure()
            .says("cannot be lowered");
        fake.assert_valid();
    }
}

#[test]
fn storage_that_cloud_sql_grew_is_no_drift_and_an_upgrade_takes_its_options() {
    let (fake, mut project) = applied(Vendor::Gcp, "Database", json!({ "skipPrecheck": true }));
    project.set("STORAGE", "20").converge();
    fake.edit("sqlInstances", "subject", |it| it["settings"]["dataDiskSizeGb"] = "80".into());
    project.assert_settled();
    fake.clear_requests();
    project.set("STORAGE", "50").run("plan").success().says("meets this already");
    project.set("VERSION", "17").converge();
    let sent: Vec<_> = fake.mutations().into_iter().map(|request| request.body).collect();
    assert_eq!(sent, [json!({ "databaseVersion": "POSTGRES_17", "skipPrecheck": true })]);
}

#[test]
fn a_disk_changes_its_snapshot_schedule_and_keeps_its_data() {
    let schedule = |name| json!({ "resourcePolicies": [format!("regions/europe-west3/resourcePolicies/{name}")] });
    let (fake, mut project) = applied(Vendor::Gcp, "Volume", schedule("daily"));
    project.set("KEYS", schedule("hourly").to_string()).converge();
    let sent: Vec<_> = fake.mutations().into_iter().map(|request| request.operation).collect();
    assert_eq!(sent, ["compute.disks.removeResourcePolicies", "compute.disks.addResourcePolicies"]);
    project.unset("KEYS").converge();
    assert_eq!(fake.objects("disks")[0].get("resourcePolicies"), None);
}

#[test]
fn a_link_in_a_create_only_key_is_the_same_in_every_spelling() {
    let source = |start: &str, name: &str| json!({ "sourceInstantSnapshot": format!("{start}zones/europe-west3-a/instantSnapshots/{name}") });
    let whole = format!("projects/{GCP_PROJECT}/");
    let link = format!("https://www.googleapis.com/compute/v1/{whole}");
    let (fake, mut project) = applied(Vendor::Gcp, "Volume", source(&link, "a"));
    project.assert_settled();
    for start in ["", &whole, &link] {
        project.set("KEYS", source(start, "a").to_string()).converge();
    }
    assert!(fake.mutations().is_empty());
    project.set("KEYS", source(&link, "b").to_string());
    assert_eq!(project.plan().action("subject"), Some("replace"));
}

#[test]
fn a_cluster_is_patched_by_its_cloud_rises_in_steps_and_replaces_one_pool() {
    let clouds = [
        (Vendor::DigitalOcean, "kubernetes_clusters", "version", "1.33.9-do.0"),
        (Vendor::Gcp, "clusters", "currentMasterVersion", "1.33.9-gke.1"),
    ];
    for (vendor, collection, key, patched) in clouds {
        let (fake, mut project) = applied(vendor, "KubernetesCluster", json!({}));
        let (id, made) = (fake.ids(collection).remove(0), fake.objects(collection)[0][key].clone());
        fake.edit(collection, &id, |cluster| cluster[key] = patched.into());
        project.assert_settled();
        fake.edit(collection, &id, |cluster| cluster[key] = made);
        project.set("VERSION", "1.32").run("plan").failure().says("cannot be lowered");
        assert_eq!(
            project.set("VERSION", "1.35").set("POOL", "large").converge().actions(),
            [("subject", "update")]
        );
        let cluster = fake.object(collection, id).unwrap();
        assert!(cluster[key].as_str().unwrap().starts_with("1.35."));
        assert_eq!(
            cluster
                .get("nodePools")
                .or(cluster.get("node_pools"))
                .unwrap()
                .as_array()
                .unwrap()
                .len(),
            1
        );
        fake.assert_valid();
    }
}

#[test]
fn a_networks_description_replaces_and_its_mtu_waits_for_stopped_machines() {
    let (fake, mut project) = applied(Vendor::Gcp, "Vpc", json!({ "description": "one" }));
    project
        .set("KEYS", r#"{ "description": "two" }"#)
        .run("plan")
        .success()
        .says("1 to replace")
        .says("Google cannot change it");
    project.set("KEYS", r#"{ "description": "one" }"#).set("OCCUPIED", "yes").apply();
    project
        .set("KEYS", r#"{ "description": "one", "mtu": 1500 }"#)
        .run("plan")
        .failure()
        .says("run: inside");
    fake.power_off("inside");
    assert_eq!(project.converge().actions(), [("subject", "update")]);
}

#[test]
fn a_boot_disk_grows_in_place() {
    let (fake, mut project) = applied(
        Vendor::Gcp,
        "Vm",
        json!({ "disks": [{ "initializeParams": { "diskType": "pd-ssd" } }] }),
    );
    assert_eq!(project.set("DISK", "30").converge().actions(), [("subject", "update")]);
    let disk = &fake.objects("disks")[0];
    assert!(
        disk["sizeGb"] == "30" && disk["type"].as_str().unwrap().ends_with("/pd-ssd"),
        "{disk}"
    );
}

#[test]
fn bindings_start_over_on_a_stale_etag_and_leave_others_members_alone() {
    let (fake, project) = on(Vendor::Gcp, "gcp/role");
    let bindings = || fake.object("policies", "projects/fake-project").unwrap()["bindings"].clone();
    let theirs = bindings();
    let stale = json!({ "error": { "code": 409, "message": "There were concurrent policy changes.", "status": "ABORTED" } });
    fake.inject_once(
        |request| request.operation.ends_with("setIamPolicy"),
        Fault::Body(409, stale.to_string()),
    );
    project.converge();
    let writes = fake.requests_to("cloudresourcemanager.projects.setIamPolicy");
    assert!(
        writes.len() == 2 && writes.iter().all(|write| write.body["policy"]["etag"].is_string())
    );
    fake.edit("policies", "projects/fake-project", |policy| {
        policy["bindings"][2]["members"].as_array_mut().unwrap().push("user:new@example.com".into())
    });
    project.assert_settled();
    project.destroy();
    let left = bindings();
    assert_eq!(
        (&left.as_array().unwrap()[..2], &left[2]["members"]),
        (&theirs.as_array().unwrap()[..], &json!(["user:new@example.com"]))
    );
}

#[test]
fn a_databases_remains_keep_its_network_in_state_until_they_go() {
    let (fake, project) = applied(Vendor::Gcp, "Database", json!({}));
    fake.keep_database_remains(true);
    project.run("destroy --auto-approve").failure().says("four days");
    assert_eq!(project.records().iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["network"]);
    fake.keep_database_remains(false);
    project.destroy();
    assert!(fake.is_empty());
}

#[test]
fn a_storage_bucket_is_emptied_only_when_forced() {
    let (fake, mut project) = applied(Vendor::Gcp, "Bucket", json!({}));
    let path = format!("/storage/storage/v1/b/{}/o", project.provider_id("subject"));
    assert_eq!(fake.call("POST", &path, json!({ "name": "a/b?c" })).status, 200);
    project.run("plan --destroy").failure().says("force_destroy");
    project.set("FORCE", "yes").destroy();
    assert!(fake.is_empty());
}

#[test]
fn missing_or_refused_credentials_say_what_to_set() {
    for (vendor, needed, token) in [
        (Vendor::DigitalOcean, "DIGITALOCEAN_TOKEN", "DIGITALOCEAN_TOKEN"),
        (Vendor::Gcp, "GOOGLE_PROJECT", "GOOGLE_OAUTH_ACCESS_TOKEN"),
    ] {
        let (fake, mut project) = applied(vendor, "Vpc", json!({}));
        let state = project.state();
        for (fault, cause) in
            [(Fault::Status(401), token), (Fault::Html(200), "HTML"), (Fault::Html(404), "HTML")]
        {
            fake.inject_always(|_| true, fault);
            project.run("apply --auto-approve").failure().says(cause).says("help:");
            fake.clear_faults();
        }
        project.unset(needed).run("apply --auto-approve").failure().says(needed);
        assert!(project.state() == state && fake.mutations().is_empty());
    }
}
