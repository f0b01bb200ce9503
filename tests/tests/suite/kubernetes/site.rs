//! One test's share of the real cluster.

use std::collections::BTreeMap;
use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use kyku_tests::conformance::{Backend, MutationHook};
use kyku_tests::project::Project;
use kyku_tests::services::{Cluster, Relay};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The address that Services and Ingresses are given.
pub const BALANCER_IP: &str = "192.0.2.10";

/// A namespace, and a proxy that Kyku reaches the cluster through. Whatever else a test makes in
/// the cluster has the namespace's name in its own, and is deleted with it.
pub struct Site {
    pub cluster: Cluster,
    pub proxy: Relay,
    pub namespace: String,
    admin: Admin,
    scratch: TempDir,
}

impl Site {
    pub fn new() -> Self {
        let cluster = Cluster::find();
        let site = Self {
            proxy: Relay::to_cluster(&cluster),
            namespace: format!("t{:012x}", fastrand::u64(..) >> 16),
            admin: Admin::new(&cluster),
            scratch: TempDir::new().unwrap(),
            cluster,
        };
        let namespace = json!({ "metadata": { "name": site.namespace } });
        site.admin.send(Method::POST, "/api/v1/namespaces", Some(namespace));
        site.kubeconfig("proxy", &site.proxy.url, json!({}));
        site
    }

    /// Writes a kubeconfig outside any project, and returns its path.
    pub fn kubeconfig(&self, name: &str, server: &str, user: Value) -> String {
        let authority = self.file("ca.crt", &self.cluster.certificate_authority);
        let config = json!({
            "current-context": name,
            "contexts": [{ "name": name, "context": { "cluster": name, "user": name } }],
            "clusters": [{ "name": name, "cluster": { "server": server, "certificate-authority": authority } }],
            "users": [{ "name": name, "user": user }],
        });
        self.file(name, &config.to_string())
    }

    /// Writes a file outside any project, and returns its path.
    pub fn file(&self, name: &str, content: &str) -> String {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub fn project(&self, stack: &str) -> Project {
        Project::new(stack).envs(self.env())
    }

    /// Runs `kubectl` in the namespace. The arguments are separated by spaces.
    #[track_caller]
    pub fn kubectl(&self, line: &str) -> String {
        let arguments = ["--namespace", &self.namespace].into_iter().chain(line.split(' '));
        self.cluster.kubectl(&arguments.collect::<Vec<_>>())
    }

    /// Runs `helm` in the namespace.
    #[track_caller]
    pub fn helm(&self, line: &str) -> String {
        let arguments = ["--namespace", &self.namespace].into_iter().chain(line.split(' '));
        self.cluster.helm(&arguments.collect::<Vec<_>>())
    }

    /// What `kubectl get` shows of `kind/name`.
    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {object} --output json"))).unwrap()
    }

    /// Merges `patch` into `kind/name`, as `kubectl edit` does.
    #[track_caller]
    pub fn edit(&self, object: &str, patch: Value) {
        self.kubectl(&format!("patch {object} --field-manager kubectl-edit --patch {patch}"));
    }

    /// Runs `kubectl VERB` on these objects.
    #[track_caller]
    pub fn send(&self, verb: &str, objects: &[Value]) {
        let text: String = objects.iter().map(Value::to_string).collect();
        self.kubectl(&format!("{verb} --filename {}", self.file("sent.json", &text)));
    }

    #[track_caller]
    pub fn uid(&self, object: &str) -> Value {
        self.get(object)["metadata"]["uid"].clone()
    }

    /// The names of the objects of these kinds, as `kind/name`.
    #[track_caller]
    pub fn names(&self, kinds: &str) -> Vec<String> {
        self.kubectl(&format!("get {kinds} --output name")).lines().map(str::to_owned).collect()
    }

    /// Until the result is dropped, does what a kubelet and a cloud's controllers would in the
    /// namespaces of this test: pods become ready, and balancers get an address.
    #[must_use]
    pub fn run_nodes(&self) -> mpsc::Sender<()> {
        let (admin, prefix) = (self.admin.clone(), self.namespace.clone());
        let (stop, stopped) = mpsc::channel();
        thread::spawn(move || {
            while stopped.recv_timeout(Duration::from_millis(150)) == Err(RecvTimeoutError::Timeout)
            {
                admin
                    .named(NAMESPACES, &prefix)
                    .iter()
                    .for_each(|namespace| admin.start_all(namespace));
            }
        });
        stop
    }
}

const NAMESPACES: &str = "/api/v1/namespaces";
const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

impl Backend for Site {
    fn env(&self) -> Vec<(String, String)> {
        let kubeconfig = self.scratch.path().join("proxy");
        vec![
            ("KUBECONFIG".to_owned(), kubeconfig.display().to_string()),
            ("PATH".to_owned(), self.cluster.bin().display().to_string()),
            ("TEST_NAMESPACE".to_owned(), self.namespace.clone()),
            // It names the stack. With one name, tests would see each other's namespaces as strays.
            ("CARGO_PKG_NAME".to_owned(), self.namespace.clone()),
        ]
    }

    fn live(&self) -> BTreeMap<String, usize> {
        let kinds =
            "deployments,statefulsets,services,ingresses,configmaps,secrets,serviceaccounts";
        // How many records Helm keeps of a release depends on how many tries it took.
        let listed = self.kubectl(&format!("get {kinds} --output name --selector owner!=helm"));
        let given = ["configmap/kube-root-ca.crt", "serviceaccount/default"];
        let objects = listed.lines().filter(|name| !given.contains(name));
        let mut counts = BTreeMap::new();
        for (kind, _) in objects.filter_map(|name| name.split_once('/')) {
            *counts.entry(kind.to_owned()).or_default() += 1;
        }
        let records = format!("{NAMESPACES}/{}/secrets?labelSelector=owner%3Dhelm", self.namespace);
        let mut releases = self.admin.items(&records);
        releases.dedup_by_key(|record| record["metadata"]["labels"]["name"].clone());
        counts.insert("releases".to_owned(), releases.len());
        for path in [NAMESPACES, DEFINITIONS] {
            counts.insert(path.to_owned(), self.admin.named(path, &self.namespace).len());
        }
        counts
    }

    fn after_mutation(&self, hook: Option<MutationHook>) {
        self.proxy.after_mutation(hook);
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        for path in [NAMESPACES, DEFINITIONS] {
            for name in self.admin.named(path, &self.namespace) {
                self.admin.send(Method::DELETE, &format!("{path}/{name}"), None);
            }
        }
    }
}

/// Calls the API server directly, where starting `kubectl` each time would be too slow.
#[derive(Clone)]
struct Admin {
    cluster: Cluster,
    client: reqwest::blocking::Client,
}

impl Admin {
    fn new(cluster: &Cluster) -> Self {
        let client = reqwest::blocking::Client::builder().tls_certs_only([cluster.certificate()]);
        Self { cluster: cluster.clone(), client: client.no_proxy().build().unwrap() }
    }

    fn send(&self, method: Method, path: &str, body: Option<Value>) -> Value {
        let format = if method == Method::PATCH { "merge-patch+json" } else { "json" };
        let request = self.client.request(method, format!("{}{path}", self.cluster.server));
        let request = request.header("content-type", format!("application/{format}"));
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let reply = request.bearer_auth(&self.cluster.token).body(body).send().unwrap();
        serde_json::from_str(&reply.text().unwrap()).unwrap()
    }

    fn items(&self, path: &str) -> Vec<Value> {
        self.send(Method::GET, path, None)["items"].as_array().cloned().unwrap_or_default()
    }

    fn named(&self, path: &str, part: &str) -> Vec<String> {
        let items = self.items(path);
        let names = items.iter().filter_map(|item| item["metadata"]["name"].as_str());
        names.filter(|name| name.contains(part)).map(str::to_owned).collect()
    }

    fn start_all(&self, namespace: &str) {
        let running =
            json!({ "phase": "Running", "conditions": [{ "type": "Ready", "status": "True" }] });
        let balanced = json!({ "loadBalancer": { "ingress": [{ "ip": BALANCER_IP }] } });
        let collections = [
            ("/api/v1", "pods", "status.phase=Pending", &running),
            ("/api/v1", "services", "spec.type=LoadBalancer", &balanced),
            ("/apis/networking.k8s.io/v1", "ingresses", "", &balanced),
        ];
        for (version, plural, selector, status) in collections {
            let path = format!("{version}/namespaces/{namespace}/{plural}");
            for item in self.items(&format!("{path}?fieldSelector={selector}")) {
                if item.pointer("/status/loadBalancer/ingress").is_none() {
                    let path =
                        format!("{path}/{}/status", item["metadata"]["name"].as_str().unwrap());
                    self.send(Method::PATCH, &path, Some(json!({ "status": status })));
                }
            }
        }
    }
}
