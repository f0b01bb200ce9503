//! The kubernetes and helm providers, in two namespaces of the real API server.

use std::path::Path;

use kyku_tests::services::{Cluster, Terraform};
use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};

use super::pair::{Group, Pair, Site};

pub const GROUP: Group = Group {
    stack: "oracle/kubernetes",
    configuration: include_str!("../../../../fixtures/oracle/kubernetes.tf"),
    random: "uid resource_version first_deployed last_deployed data.target",
    chosen_ids: "",
};

struct Namespace {
    cluster: Cluster,
    name: String,
}

impl Namespace {
    fn new(cluster: &Cluster) -> Self {
        Self { cluster: cluster.clone(), name: format!("oracle-{:08x}", fastrand::u32(..)) }
    }

    fn kubectl(&self, line: &str) -> String {
        let arguments = line.split_whitespace().chain(["--namespace", &self.name]);
        self.cluster.kubectl(&Vec::from_iter(arguments))
    }
}

impl Site for Namespace {
    fn variables(&self) -> Vec<(String, String)> {
        let chart = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/chart");
        let kubeconfig = self.cluster.kubeconfig().display().to_string();
        [("SITE", self.name.as_str()), ("CHART", chart), ("KUBE_CONFIG_PATH", &kubeconfig)]
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into()
    }

    fn name(&self) -> Option<String> {
        Some(self.name.clone())
    }

    fn inventory(&self, _: &Path) -> Value {
        let listed = self.kubectl("get configmaps,secrets,poddisruptionbudgets --output json");
        let listed: Value = serde_json::from_str(&listed).unwrap();
        let mut objects = serde_json::Map::new();
        for object in listed["items"].as_array().unwrap() {
            let (metadata, kind) = (&object["metadata"], object["kind"].as_str().unwrap());
            let name = metadata["name"].as_str().unwrap();
            // A controller makes this one, in its own time.
            if name == "kube-root-ca.crt" {
                continue;
            }
            // Helm's own records hold times.
            let is_record = object["type"] == "helm.sh/release.v1";
            let content = json!({
                "type": object["type"],
                "annotations": metadata["annotations"],
                "spec": object["spec"],
                "data": if is_record { &Value::Null } else { &object["data"] },
            });
            objects.insert(format!("{kind}/{name}"), content);
        }
        objects.into()
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = self.cluster.try_kubectl(&["delete", "namespace", &self.name, "--wait=false"]);
    }
}

#[test]
fn the_same_edits_give_the_same_actions_and_objects() {
    let terraform = Terraform::find();
    let cluster = Cluster::find();
    let mut pair = Pair::new(terraform, GROUP, [&cluster; 2].map(Namespace::new));
    pair.stage(1).apply("create");
    pair.assert_settled();
    pair.stage(2).apply("edit in place");
    pair.stage(3).apply("edit what replaces");
    pair.stage(4).apply("remove arguments");

    pair.meddle(|space, _| {
        space.kubectl(r#"patch configmap settings-2 --patch {"data":{"colour":"green"}}"#);
        space.kubectl("delete poddisruptionbudget/budget-2 secret/login");
        space.kubectl("create configmap legacy --from-literal kept=yes");
        space.cluster.helm(&["uninstall", "welcomer", "--namespace", &space.name]);
    });
    pair.stage(5)
        .import("kubernetes_config_map_v1", "adopted", "SITE/legacy")
        .apply("drift, and import");
    assert_data_eq!(pair.destroy(), file!["kubernetes.txt"]);
}
