//! Services.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Checks, Error, Output, Outputs, Resource, Result, Supports, Text, Value, value};

use super::object::{self, Metadata, unless_empty};
use crate::kinds::{SERVICE, WAIT};
use crate::{K8sNamespace, K8sServiceCustomConfig, Kubernetes, NameOf, Workload, Yaml, names};

/// One address for a set of pods.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sServiceOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sService {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// The workload whose pods it leads to.
    #[resource(takes = "a `&K8sDeployment` or a `&K8sStatefulSet`")]
    pub workload: Option<Workload>,
    /// The labels of the pods that it leads to, in place of `workload`.
    #[resource(default)]
    pub selector: BTreeMap<String, String>,
    /// The ports that it serves.
    #[resource(default)]
    pub ports: Vec<K8sPort>,
    /// Where it can be reached from.
    #[resource(default = "ClusterIP")]
    #[resource(takes = r#""ClusterIP", "NodePort", "LoadBalancer" or "ExternalName""#)]
    pub service_type: ServiceType,
    /// Whether an apply waits for the address of a load balancer.
    #[resource(default = true)]
    pub wait: bool,
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
    /// Any other keys of its `spec`. They win over the fields, and `custom_config` wins over them.
    pub spec: Option<Yaml>,
}

/// The outputs of a [`K8sService`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sServiceOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
    /// Its load balancer's IP address or host name, or else its address in the cluster.
    pub address: Output<String>,
}

kyku::__no_id!(K8sServiceOutputs);

/// One port of a [`K8sService`].
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct K8sPort {
    /// The port that clients connect to.
    pub port: u16,
    /// The port on the pods.
    #[resource(default = port)]
    pub target_port: u16,
    /// What it carries.
    #[resource(default = "TCP", takes = r#""TCP", "UDP" or "SCTP""#)]
    pub protocol: PortProtocol,
    /// Its name, if not one such as `tcp-80`.
    pub name: Option<String>,
}

kyku::choice! {
    /// Where a [`K8sService`] can be reached from.
    #[non_exhaustive]
    pub enum ServiceType {
        /// From inside the cluster.
        ClusterIp = "ClusterIP",
        /// Also at a port of every node.
        NodePort = "NodePort",
        /// Also through a load balancer that the cluster makes.
        LoadBalancer = "LoadBalancer",
        /// It is another name for the host in `externalName`.
        ExternalName = "ExternalName",
    }
}

kyku::choice! {
    /// The protocol of a [`K8sPort`].
    #[non_exhaustive]
    pub enum PortProtocol {
        /// TCP.
        Tcp = "TCP",
        /// UDP.
        Udp = "UDP",
        /// SCTP.
        Sctp = "SCTP",
    }
}

impl K8sService {
    fn validate(&self, checks: &mut Checks) {
        if self.workload.is_some() && !self.selector.is_empty() {
            let error = Error::new("`workload` and `selector` both say where it leads");
            checks.error(error.help("remove one of them"));
        }
        checks.field("selector", names::check_labels(&self.selector));
        checks.distinct("ports", self.ports.iter().map(K8sPort::default_name));
        for port in &self.ports {
            checks.field("ports", names::check_port(port.port.min(port.target_port)));
            checks.field("ports", names::LABEL.check("the name", &port.name()));
        }
    }
}

impl K8sPort {
    fn default_name(&self) -> String {
        format!("{}-{}", self.protocol.as_str().to_lowercase(), self.port)
    }

    fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.default_name())
    }

    fn entry(&self) -> Value {
        value!({
            "name": self.name(),
            "port": self.port,
            "targetPort": self.target_port,
            "protocol": self.protocol,
        })
    }
}

impl Supports<K8sService> for Kubernetes {
    type CustomConfig = K8sServiceCustomConfig;

    fn lower(&self, service: &K8sService, parts: &mut Parts<'_>) -> Result<()> {
        let selector = service.workload.as_ref().map(|workload| workload.selector.clone());
        let spec = value!({
            "type": service.service_type,
            "selector": selector.unwrap_or_else(|| unless_empty(&service.selector)),
            "ports": unless_empty(service.ports.iter().map(K8sPort::entry).collect::<Value>()),
        });
        let metadata = Metadata {
            name: object::name(&names::LABEL, parts),
            namespace: Some(&service.namespace),
            annotations: &service.annotations,
        };
        let part = metadata.object(&SERVICE, value!({ "spec": spec, WAIT: service.wait }), parts);
        object::add(&SERVICE, part.merged(object::raw_spec(service.spec.as_ref())?), parts);
        Ok(())
    }
}
