//! `examples/portable` and `examples/multi-cloud`.

use kyku_tests::conformance::Backend;
use kyku_tests::fake::{ClusterAccess, Fake, Vendor};
use kyku_tests::project::Project;
use kyku_tests::services::account::Account;

use super::{name, on_each_fake};
use crate::kubernetes::site::Site;

on_each_fake!(portable_on);

fn portable(cloud: &str, backend: &impl Backend) {
    let (before, project) = (
        backend.live(),
        Project::example("portable").envs(backend.env()).flags(&format!("--env {cloud}")),
    );
    assert_eq!(project.converge().summary.create, 6);
    assert!(project.outputs()["address"].as_str().unwrap().contains('.'));
    project.destroy();
    assert_eq!(backend.live(), before);
    backend.assert_valid();
    project.run("apply --sandbox --auto-approve").success();
}

fn portable_on(vendor: Vendor) {
    portable(&name(vendor), &Fake::start(vendor));
}

#[test]
fn portable_on_aws() {
    portable("aws", &Account::open());
}

/// `KUBECONFIG` names the site's proxy, which stands for another cluster and must hear nothing.
#[test]
fn multi_cloud_crosses_clouds_and_reaches_only_its_own_cluster() {
    let site = Site::new();
    let hetzner = Fake::hetzner();
    let gcp = Fake::gcp();
    let ocean = Fake::digitalocean();
    let cluster = &site.cluster;
    ocean.set_cluster_access(ClusterAccess {
        endpoint: cluster.server.clone(),
        ca_pem: cluster.certificate_authority.clone(),
        token: cluster.token.clone(),
    });
    let mut project = Project::example("multi-cloud")
        .envs(site.env())
        .envs(hetzner.env())
        .envs(gcp.env())
        .envs(ocean.env());
    let namespace = format!("{}-shop", site.namespace);
    let in_cluster = || {
        site.cluster.try_kubectl(&[
            "get",
            "configmap/upstreams",
            "--namespace",
            &namespace,
            "--output",
            "jsonpath={.data.RENDER_IP}",
        ])
    };

    assert_eq!(project.stage("own").plan().action("upstreams"), Some("create"));
    assert_eq!(project.converge().summary.create, 9);
    let address = hetzner.objects("servers")[0]["public_net"]["ipv4"]["ip"].clone();
    assert_eq!(gcp.objects("rrsets")[0]["rrdatas"][0], address);
    assert_eq!(in_cluster().unwrap(), address);

    assert_eq!(project.stage("moved").converge().action("cluster"), Some("replace"));
    assert_eq!(in_cluster().unwrap(), address);

    let progress = project.run("destroy --auto-approve").success().stderr;
    assert!(
        progress.find("deleted shop").unwrap() < progress.find("deleting cluster").unwrap(),
        "{progress}"
    );
    assert!(in_cluster().is_err());
    for fake in [hetzner, gcp, ocean] {
        assert_eq!(fake.live(), Default::default());
        fake.assert_valid();
    }
    assert_eq!(site.proxy.take_requests(), [""; 0]);
    project.assert_hidden(&cluster.token);
}
