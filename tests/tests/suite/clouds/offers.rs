//! What Hetzner and DigitalOcean answer when they are asked about a change, through each provider's `Api`.

use std::sync::Arc;
use std::time::Duration;

use kyku::Provider;
use kyku::provider::{
    Api, ApiError, ApiResult, Checked, ClusterConnection, Connect, KeyPath, Kind, Marking, Object,
    Proposal, Search, Target, Token, Tokens, async_trait,
};
use kyku_tests::fake::{Fake, Vendor};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

struct NoClusters;

#[async_trait]
impl Tokens for NoClusters {
    async fn fetch(&self, _: &ClusterConnection) -> ApiResult<Token> {
        Err(ApiError::fatal("there are no clusters"))
    }
}

/// A provider that is connected to a new fake.
struct Connected {
    fake: Fake,
    kinds: Vec<&'static Kind>,
    api: Arc<dyn Api>,
    runtime: Runtime,
}

impl Connected {
    fn to(vendor: Vendor) -> Self {
        let fake = Fake::start(vendor);
        let (provider, prefix): (Box<dyn Provider>, _) = match vendor {
            Vendor::Hetzner => (Box::new(kyku_hetzner::Hetzner::from_env()), "/v1"),
            _ => (Box::new(kyku_digitalocean::Digitalocean::from_env()), ""),
        };
        let settings = json!({ "token": fake.token(), "endpoint": fake.origin() + prefix });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connect = Connect::new(settings, Arc::new(NoClusters));
        let api = runtime.block_on(provider.connect(connect)).unwrap();
        Self { fake, kinds: provider.kinds(), api, runtime }
    }

    fn kind(&self, name: &str) -> &'static Kind {
        self.kinds.iter().find(|kind| kind.name == name).unwrap()
    }

    /// Makes an object as a colleague would, and reads it.
    fn theirs(&self, kind: &str, path: &str, body: Value) -> Object {
        let reply = self.fake.call("POST", path, body);
        assert!(reply.status < 300, "{reply:?}");
        let made = reply.body.get(kind).unwrap_or(&reply.body["kubernetes_cluster"]);
        let id = made["id"].to_string().replace('"', "");
        let config = json!({});
        let target = Target::new(self.kind(kind), &id, &config);
        self.runtime.block_on(self.api.read(&target)).unwrap().unwrap()
    }

    /// The refusal, with its help, or else nothing.
    fn answer(&self, proposal: &Proposal<'_>) -> String {
        match self.runtime.block_on(self.api.check(proposal)).unwrap() {
            Checked::Refused(error) => error.to_string(),
            _ => String::new(),
        }
    }

    /// Checks that a create of `config` passes, and that each edit of it is refused in those words.
    #[track_caller]
    fn assert_creates(&self, kind: &str, config: &Value, refused: &[(Value, &str)]) {
        let answer =
            |config: &Value| self.answer(&Proposal::new(self.kind(kind), config, None, None));
        assert_eq!(answer(config), "");
        // Values that are not known yet are left out.
        assert_eq!(answer(&json!({})), "");
        for (edit, words) in refused {
            let mut edited = config.clone();
            edited.as_object_mut().unwrap().extend(edit.as_object().unwrap().clone());
            let answer = answer(&edited);
            assert!(answer.contains(words) && answer.contains("help:"), "{edit}: {answer:?}");
        }
        self.fake.assert_valid();
    }

    fn update(&self, kind: &str, observed: &Object, key: &str, config: &Value) -> String {
        let changed = [KeyPath::dotted(key)];
        self.answer(&Proposal::new(self.kind(kind), config, Some(&changed), Some(observed)))
    }

    fn replace(&self, kind: &str, observed: &Object, config: &Value) -> String {
        self.answer(&Proposal::new(self.kind(kind), config, None, Some(observed)))
    }
}

#[test]
fn a_hetzner_server_needs_a_type_that_is_sold_there_and_an_image_that_fits_it() {
    let cloud = Connected::to(Vendor::Hetzner);
    // `ubuntu-22.04` for x86, `cx33` in nbg1, and `ccx23` there.
    cloud.fake.edit("images", 1002_u64, |image| image["disk_size"] = json!(200));
    cloud.fake.edit("server_types", 111_u64, |it| it["locations"][1]["available"] = json!(false));
    cloud.fake.edit("server_types", 115_u64, |it| {
        it["locations"][1]["deprecation"] = json!({
            "announced": "2024-01-01T00:00:00Z", "unavailable_after": "2999-01-01T00:00:00+00:00",
        });
    });
    let server =
        json!({ "name": "web", "location": "nbg1", "server_type": "ccx23", "image": "debian-12" });
    let refused = [
        (json!({ "server_type": "cpx99" }), "it offers cpx12, cpx22"),
        (json!({ "server_type": "cx22" }), "no longer"),
        (json!({ "server_type": "cx33" }), "just now"),
        (json!({ "server_type": "cax11", "location": "ash" }), "in ash"),
        (json!({ "image": "debian-21" }), "no image \"debian-21\""),
        (json!({ "image": "77" }), "no image \"77\""),
        (json!({ "image": "1001" }), "arm"),
        (json!({ "image": "ubuntu-22.04" }), "200 GB"),
    ];
    cloud.assert_creates("server", &server, &refused);
    assert_eq!(cloud.fake.requests_to("list_server_types").len(), 1);

    let running = cloud.theirs("server", "/v1/servers", server);
    let sized = |size| json!({ "location": "nbg1", "server_type": size, "image": "withdrawn" });
    assert_eq!(cloud.update("server", &running, "labels", &sized("cx22")), "");
    assert_eq!(cloud.update("server", &running, "server_type", &sized("cpx42")), "");
    assert!(cloud.update("server", &running, "server_type", &sized("cpx22")).contains("160 GB"));
}

#[test]
fn a_hetzner_balancer_needs_a_type_with_room_a_location_and_its_certificates() {
    let cloud = Connected::to(Vendor::Hetzner);
    let balancer =
        json!({ "load_balancer_type": "lb11", "location": "hel1", "services": vec![json!({}); 5] });
    let refused = [
        (json!({ "load_balancer_type": "lb12" }), "it offers lb11"),
        (json!({ "location": "hel2" }), "it offers hel1"),
        (json!({ "services": vec![json!({}); 6] }), "5 listeners"),
        (json!({ "targets": vec![json!({}); 26] }), "25 targets"),
        (json!({ "services": [{ "http": { "certificates": [77] } }] }), "certificate 77"),
    ];
    cloud.assert_creates("load_balancer", &balancer, &refused);
}

#[test]
fn a_hetzner_key_needs_a_free_name() {
    let cloud = Connected::to(Vendor::Hetzner);
    let key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";
    let held = cloud.theirs("ssh_key", "/v1/ssh_keys", json!({ "name": "ops", "public_key": key }));
    cloud.assert_creates(
        "ssh_key",
        &json!({ "name": "me" }),
        &[(json!({ "name": "ops" }), "ExistingSshKey")],
    );
    assert_eq!(cloud.replace("ssh_key", &held, &json!({ "name": "ops" })), "");
}

#[test]
fn an_empty_catalog_refuses_nothing() {
    let cases =
        [(Vendor::Hetzner, "server", "server_type"), (Vendor::DigitalOcean, "droplet", "size")];
    for (vendor, kind, key) in cases {
        let cloud = Connected::to(vendor);
        cloud.fake.empty_lists(true);
        let config = json!({ key: "any" });
        let proposal = Proposal::new(cloud.kind(kind), &config, None, None);
        let failed = cloud.runtime.block_on(cloud.api.check(&proposal)).unwrap_err();
        assert!(failed.error.message().contains("is empty"), "{}", failed.error);
    }
}

#[test]
fn a_droplet_needs_a_size_and_an_image_that_its_region_has() {
    let cloud = Connected::to(Vendor::DigitalOcean);
    let fake = &cloud.fake;
    fake.edit("regions", "nyc2", |region| region["available"] = json!(false));
    fake.edit("sizes", "c-2", |size| size["regions"] = json!(["nyc3"]));
    fake.edit("sizes", "s-2vcpu-2gb", |size| size["available"] = json!(false));
    fake.edit("images", 1001_u64, |image| image["regions"] = json!(["nyc3"]));
    fake.edit("images", 1002_u64, |image| image["min_disk_size"] = json!(200));
    fake.edit("images", 1003_u64, |image| image["status"] = json!("retired"));
    let droplet =
        json!({ "name": "web", "region": "fra1", "size": "s-2vcpu-4gb", "image": "debian-12-x64" });
    let refused = [
        (json!({ "region": "fra9" }), "it offers fra1"),
        (json!({ "region": "nyc2" }), "no new Droplets"),
        (json!({ "size": "s-2vcpu-5gb" }), "it offers s-2vcpu-4gb"),
        (json!({ "size": "s-2vcpu-2gb" }), "\"s-2vcpu-2gb\""),
        (json!({ "size": "c-2" }), "in fra1"),
        (json!({ "image": "debian-21-x64" }), "no image \"debian-21-x64\""),
        (json!({ "image": "1001" }), "not in fra1"),
        (json!({ "image": "ubuntu-24-04-x64" }), "200 GB"),
        (json!({ "image": "ubuntu-26-04-x64" }), "retired"),
    ];
    cloud.assert_creates("droplet", &droplet, &refused);
    assert_eq!(fake.requests_to("sizes_list").len(), 1);

    let running = cloud.theirs("droplet", "/v2/droplets", droplet);
    let sized = |size| json!({ "region": "fra1", "size": size, "image": "withdrawn" });
    assert_eq!(cloud.update("droplet", &running, "name", &sized("s-2vcpu-2gb")), "");
    assert_eq!(cloud.update("droplet", &running, "size", &sized("s-4vcpu-8gb")), "");
    assert!(cloud.update("droplet", &running, "size", &sized("s-1vcpu-1gb")).contains("80 GB"));
}

#[test]
fn what_is_in_a_digitalocean_region_needs_it_to_exist() {
    let cloud = Connected::to(Vendor::DigitalOcean);
    cloud.fake.edit("regions", "nyc2", |region| region["features"] = json!(["backups"]));
    let (near, far) = (json!({ "region": "fra1" }), (json!({ "region": "fra9" }), "\"fra9\""));
    cloud.assert_creates(
        "volume",
        &near,
        &[far.clone(), (json!({ "region": "nyc2" }), "no volumes")],
    );
    let unknown = json!({ "forwarding_rules": [{ "certificate_id": "892071a0-bb95-49bc-8021-3afd67a210bf" }] });
    cloud.assert_creates("load_balancer", &near, &[far.clone(), (unknown, "certificate 892071a0")]);

    let vpc = json!({ "name": "theirs", "region": "lon1", "ip_range": "10.9.0.0/16" });
    let held = cloud.theirs("vpc", "/v2/vpcs", vpc);
    let inside = json!({ "ip_range": "10.9.4.0/24" });
    cloud.assert_creates(
        "vpc",
        &json!({ "ip_range": "10.8.0.0/16" }),
        &[far, (inside.clone(), "theirs")],
    );
    assert_eq!(cloud.replace("vpc", &held, &inside), "");
}

#[test]
fn a_database_needs_a_version_and_a_layout_that_its_engine_has() {
    let cloud = Connected::to(Vendor::DigitalOcean);
    let database = json!({
        "name": "main", "engine": "pg", "version": "16", "region": "fra1", "size": "db-s-1vcpu-1gb", "num_nodes": 1,
    });
    let refused = [
        (json!({ "region": "fra9" }), "\"fra9\""),
        (json!({ "version": "61" }), "it offers 14, 15"),
        (json!({ "engine": "mysql" }), "it offers 8, 8.4"),
        (json!({ "size": "db-s-1vcpu-3gb" }), "\"db-s-1vcpu-3gb\""),
        (json!({ "num_nodes": 2 }), "2 nodes"),
    ];
    cloud.assert_creates("database", &database, &refused);

    let find =
        || cloud.runtime.block_on(cloud.api.find(cloud.kind("database"), &database)).unwrap();
    assert!(find().is_none());
    let held = cloud.theirs("database", "/v2/databases", database.clone());
    assert_eq!(find().unwrap().id, held.id);
    let doubled =
        json!({ "engine": "pg", "version": "9", "size": "db-s-1vcpu-1gb", "num_nodes": 2 });
    assert!(cloud.update("database", &held, "num_nodes", &doubled).contains("2 nodes"));
    assert_eq!(cloud.update("database", &held, "rules", &doubled), "");
    cloud.fake.assert_valid();
}

#[test]
fn a_cluster_needs_a_version_and_node_sizes_that_are_offered() {
    let cloud = Connected::to(Vendor::DigitalOcean);
    let pools = |size| json!([{ "name": "main", "size": size, "count": 1 }]);
    let cluster =
        json!({ "name": "main", "region": "fra1", "version": "1.33", "node_pools": pools("c-2") });
    let refused = [
        (json!({ "region": "fra9" }), "\"fra9\""),
        (json!({ "version": "1.3" }), "\"1.3\""),
        (json!({ "version": "1.33.1-do.0" }), "it offers 1.33.6-do.2"),
        (json!({ "node_pools": pools("c-3") }), "\"c-3\""),
    ];
    cloud.assert_creates("cluster", &cluster, &refused);

    let mut held = cloud.theirs("cluster", "/v2/kubernetes/clusters", cluster);
    assert_eq!(cloud.update("cluster", &held, "version", &json!({ "version": "1.35.0" })), "");
    assert!(
        cloud.update("cluster", &held, "version", &json!({ "version": "1.53" })).contains("1.53")
    );
    // A pool may keep a size that is no longer offered.
    held.config["node_pools"][0]["size"] = json!("c-1");
    assert_eq!(
        cloud.update("cluster", &held, "node_pools", &json!({ "node_pools": pools("c-1") })),
        ""
    );
}

#[test]
fn every_digitalocean_firewall_of_one_name_is_found() {
    let cloud = Connected::to(Vendor::DigitalOcean);
    let rule = json!({ "protocol": "icmp", "ports": "0", "sources": { "addresses": ["::/0"] } });
    let firewall = |name| json!({ "name": name, "inbound_rules": [rule] });
    let [first, _, third] = ["web", "other", "web"]
        .map(|name| cloud.theirs("firewall", "/v2/firewalls", firewall(name)).id);
    let found =
        cloud.runtime.block_on(cloud.api.find_all(cloud.kind("firewall"), &firewall("web")));
    assert_eq!(found.unwrap().into_iter().map(|it| it.id).collect::<Vec<_>>(), [first, third]);
}

#[test]
fn strays_are_sought_in_every_zone_and_among_gpu_droplets() {
    let scopes = |cloud: &Connected, kind| {
        cloud.runtime.block_on(cloud.api.scopes(&Search::new(cloud.kind(kind), &[]))).unwrap()
    };
    let cloud = Connected::to(Vendor::Hetzner);
    let zone =
        cloud.theirs("zone", "/v1/zones", json!({ "name": "example.com", "mode": "primary" }));
    assert_eq!(scopes(&cloud, "rrset"), [json!({ "zone": zone.id, "domain": "example.com" })]);
    let cloud = Connected::to(Vendor::DigitalOcean);
    assert_eq!(scopes(&cloud, "droplet"), [json!({}), json!({ "gpu": true })]);
}

/// Neither cloud takes an idempotency token, so only the wait keeps a slow create from being made twice.
#[test]
fn a_create_that_timed_out_is_given_half_a_minute_to_land() {
    let kinds = [
        kyku_hetzner::Hetzner::from_env().kinds(),
        kyku_digitalocean::Digitalocean::from_env().kinds(),
    ];
    for kind in kinds.concat().into_iter().filter(|kind| kind.marking != Marking::Parent) {
        assert!(kind.settle >= Duration::from_secs(30), "{}", kind.name);
    }
}
