//! The provider and its settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use kyku::provider::{
    Api, ApiError, ApiResult, ClusterConnection, Connect, Kind, Pair, async_trait,
};
use kyku::{Output, Provider, ToValue, Value};

use crate::api::{Client, Cluster, Source};
use crate::helm::LocalCharts;
use crate::resources::Revisions;
use crate::{
    K8sConfigMap, K8sDeployment, K8sHelmRelease, K8sIngress, K8sLookup, K8sManifest, K8sNamespace,
    K8sSecret, K8sService, K8sStatefulSet, kinds,
};

/// One Kubernetes cluster.
pub struct Kubernetes {
    connection: Option<Value>,
    kubeconfig: Option<PathBuf>,
    context: Option<String>,
    yielding: Vec<String>,
    tags: BTreeMap<String, String>,
    pub(crate) charts: LocalCharts,
    pub(crate) revisions: Revisions,
}

impl Kubernetes {
    /// The cluster that `kubectl` would use: that of `KUBECONFIG`, else of `~/.kube/config`, else
    /// the one that this process runs in. It is looked for only when it is needed.
    pub fn from_env() -> Self {
        Self {
            connection: None,
            kubeconfig: None,
            context: None,
            yielding: Vec::new(),
            tags: BTreeMap::new(),
            charts: LocalCharts::default(),
            revisions: Revisions::default(),
        }
    }

    /// A cluster of the same stack, by its `connection` output. Its own provider gives the tokens,
    /// and no kubeconfig is read.
    pub fn from_cluster(connection: &Output<ClusterConnection>) -> Self {
        Self { connection: Some(connection.to_value()), ..Self::from_env() }
    }

    /// Reads this kubeconfig, and no other. A relative path starts at the infra crate.
    #[must_use]
    pub fn kubeconfig(self, path: impl Into<PathBuf>) -> Self {
        Self { kubeconfig: Some(crate::source::in_crate(path.into())), ..self }
    }

    /// Uses this context of the kubeconfig, in place of the current one.
    #[must_use]
    pub fn context(self, name: impl Into<String>) -> Self {
        Self { context: Some(name.into()), ..self }
    }

    /// Lets an apply take declared fields over from this field manager, as it does from `kubectl`.
    #[must_use]
    pub fn take_fields_from(mut self, manager: impl Into<String>) -> Self {
        self.yielding.push(manager.into());
        self
    }

    /// Labels every object and release. A resource's own `tags` win.
    #[must_use]
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.tags.insert(key.into(), value.into());
        self
    }
}

#[async_trait]
impl Provider for Kubernetes {
    fn name(&self) -> &'static str {
        "kubernetes"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        kinds::all()
    }

    fn pairs(&self) -> Vec<Pair> {
        vec![
            Pair::offered::<Self, K8sNamespace>(&kinds::NAMESPACE),
            Pair::offered::<Self, K8sConfigMap>(&kinds::CONFIG_MAP),
            Pair::offered::<Self, K8sSecret>(&kinds::SECRET),
            Pair::offered::<Self, K8sDeployment>(&kinds::DEPLOYMENT),
            Pair::offered::<Self, K8sStatefulSet>(&kinds::STATEFUL_SET),
            Pair::offered::<Self, K8sService>(&kinds::SERVICE),
            Pair::offered::<Self, K8sIngress>(&kinds::INGRESS),
            Pair::offered::<Self, K8sManifest>(&kinds::OTHER),
            Pair::offered::<Self, K8sHelmRelease>(&kinds::HELM_RELEASE),
            Pair::offered::<Self, K8sLookup>(&kinds::LOOKUP),
        ]
    }

    fn default_tags(&self) -> BTreeMap<String, String> {
        self.tags.clone()
    }

    fn settings(&self) -> Value {
        self.connection.clone().unwrap_or_default()
    }

    async fn connect(&self, connect: Connect) -> ApiResult<Arc<dyn Api>> {
        let source = match (&self.connection, &self.kubeconfig, &self.context) {
            (None, file, context) => Source::find(file.clone(), context.clone())?,
            (Some(_), None, None) => {
                Source::Connection(serde_json::from_value(connect.settings)?, connect.tokens)
            }
            _ => {
                return Err(ApiError::fatal("the provider has both a cluster and a kubeconfig")
                    .help("remove `.kubeconfig(..)` and `.context(..)`, or use `from_env()`"));
            }
        };
        let client = Client::connect(source).await?;
        Ok(Arc::new(Cluster::new(client, self.yielding.clone(), self.charts.clone())))
    }
}
