//! Kubernetes with Helm, on the real API server.

use kyku_tests::services::Cluster;

use super::{Move, pairs};

const TOKEN: &str = "canary-of-the-cluster";

#[test]
fn it_moves_over_is_edited_moves_back_and_is_destroyed() {
    let cluster = Cluster::find();
    let (site, kubeconfig) = (format!("moving-{:08x}", fastrand::u32(..)), cluster.kubeconfig());
    let inputs = pairs(&[
        ("TF_VAR_site", &site),
        ("TF_VAR_chart", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/chart")),
        ("TF_VAR_kubeconfig", kubeconfig.to_str().unwrap()),
        ("TF_VAR_api_token", TOKEN),
    ]);
    let it = Move::new("cluster", inputs);
    it.tofu("apply -auto-approve").success();
    let init = it.init("cluster");
    it.assert_hidden("cluster", &init, TOKEN);
    let source = it.source("cluster");
    assert_eq!(
        (source.matches(&site).count(), source.matches("&shop.metadata.name").count()),
        (1, 5),
        "{source}"
    );
    it.assert_source_has(
        "cluster",
        &[
            "name: &login.metadata.name",
            "name: &settings.metadata.name",
            "value: &database.result",
            "r#\"server {\n",
        ],
    );

    it.edit("cluster/src/root.rs", "\"hello\"", "\"welcome\"");
    it.edit("terraform/main.tf", "\"hello\"", "\"welcome\"");
    it.kyku("cluster", "apply --auto-approve")
        .success()
        .says("0 to create, 1 to update, 0 to replace");
    let greeting =
        ["get", "configmap", "greeter-settings", "-n", &site, "-o", "jsonpath={.data.greeting}"];
    assert_eq!(cluster.kubectl(&greeting), "welcome");
    it.assert_way_back("cluster");

    it.kyku("cluster", "destroy --auto-approve").success();
    assert!(cluster.try_kubectl(&["get", "namespace", &site]).is_err());
}
