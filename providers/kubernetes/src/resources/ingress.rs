//! Ingresses.

use std::collections::BTreeMap;

use kyku::provider::Parts;
use kyku::{Checks, Error, Output, Outputs, Resource, Result, Supports, Text, Value, value};

use super::object::{self, Metadata, unless_empty};
use crate::kinds::{INGRESS, WAIT};
use crate::{
    K8sIngressCustomConfig, K8sNamespace, K8sSecret, K8sService, Kubernetes, NameOf, Yaml, names,
};

/// HTTP routes from outside the cluster to its Services.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = K8sIngressOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct K8sIngress {
    /// Its namespace.
    #[resource(replace, default = "default", takes = "a `&K8sNamespace`, or a name")]
    pub namespace: NameOf<K8sNamespace>,
    /// Which requests go to which Service.
    #[resource(default)]
    pub routes: Vec<K8sRoute>,
    /// The class of the controller that serves it, if not the default one.
    pub class: Option<Text>,
    /// The Secret that holds the certificate for all its hosts.
    #[resource(takes = "a `&K8sSecret`, or a name")]
    pub tls_secret: Option<NameOf<K8sSecret>>,
    /// Whether an apply waits until a controller has given it an address.
    #[resource(default = true)]
    pub wait: bool,
    /// Its annotations.
    #[resource(default)]
    pub annotations: BTreeMap<String, Text>,
    /// Any other keys of its `spec`. They win over the fields, and `custom_config` wins over them.
    pub spec: Option<Yaml>,
}

/// The outputs of a [`K8sIngress`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct K8sIngressOutputs {
    /// What `import` takes: `namespace/name`.
    pub provider_id: Output<String>,
    /// Its name.
    pub name: Output<String>,
    /// Its namespace.
    pub namespace: Output<String>,
    /// The IP address or host name that its controller gave it.
    pub address: Output<String>,
}

kyku::__no_id!(K8sIngressOutputs);

/// One route of a [`K8sIngress`].
#[derive(Clone, Debug, Resource)]
#[resource(nested)]
#[non_exhaustive]
pub struct K8sRoute {
    /// The host that it serves. Without it, any.
    pub host: Option<Text>,
    /// What the path starts with.
    #[resource(default = "/")]
    pub path: String,
    /// The Service that answers.
    #[resource(takes = "a `&K8sService`, or a name")]
    pub service: NameOf<K8sService>,
    /// The Service's port. It can be left out for a handle of a Service that has only one.
    pub port: Option<u16>,
}

impl K8sIngress {
    fn validate(&self, checks: &mut Checks) {
        for route in &self.routes {
            if !route.path.starts_with('/') {
                let error = Error::new(format!("`routes`: {:?} is not a path", route.path));
                checks.error(error.help("start it with `/`"));
            }
            if let Some(host) = route.host.as_ref().and_then(Text::as_str) {
                let name = host.strip_prefix("*.").unwrap_or(host);
                checks.field("routes", names::SUBDOMAIN.check("the host", name));
            }
            checks.field("routes", route.port().and_then(names::check_port));
        }
    }

    /// The routes of each host, in the order in which the hosts first appear.
    fn by_host(&self) -> Vec<(Option<&Text>, Vec<&K8sRoute>)> {
        let mut hosts: Vec<(Option<&Text>, Vec<_>)> = Vec::new();
        for route in &self.routes {
            let host = route.host.as_ref();
            let text = host.map(Text::as_str);
            let is_same =
                |other: Option<&Text>| text != Some(None) && other.map(Text::as_str) == text;
            match hosts.iter_mut().find(|(other, _)| is_same(*other)) {
                Some((_, routes)) => routes.push(route),
                None => hosts.push((host, vec![route])),
            }
        }
        hosts
    }
}

impl K8sRoute {
    fn port(&self) -> Result<u16> {
        match (self.port, self.service.declared().map(|service| service.ports.as_slice())) {
            (Some(port), _) => Ok(port),
            (None, Some([only])) => Ok(only.port),
            _ => Err(Error::new(format!("the route for {:?} has no `port`", self.path))
                .help("say which port of the Service it leads to")),
        }
    }

    fn entry(&self) -> Result<Value> {
        Ok(value!({
            "path": self.path,
            "pathType": "Prefix",
            "backend": { "service": { "name": self.service, "port": { "number": self.port()? } } },
        }))
    }
}

impl Supports<K8sIngress> for Kubernetes {
    type CustomConfig = K8sIngressCustomConfig;

    fn lower(&self, ingress: &K8sIngress, parts: &mut Parts<'_>) -> Result<()> {
        let (mut rules, mut hosts) = (Vec::new(), Vec::new());
        for (host, routes) in ingress.by_host() {
            let paths: Value = routes.into_iter().map(K8sRoute::entry).collect::<Result<_>>()?;
            rules.push(value!({ "host": host, "http": { "paths": paths } }));
            hosts.extend(host);
        }
        let tls = ingress.tls_secret.as_ref();
        let spec = value!({
            "ingressClassName": ingress.class,
            "rules": unless_empty(rules),
            "tls": tls.map(|name| value!([{ "secretName": name, "hosts": unless_empty(&hosts) }])),
        });
        let metadata = Metadata {
            name: object::name(&names::SUBDOMAIN, parts),
            namespace: Some(&ingress.namespace),
            annotations: &ingress.annotations,
        };
        let part = metadata.object(&INGRESS, value!({ "spec": spec, WAIT: ingress.wait }), parts);
        object::add(&INGRESS, part.merged(object::raw_spec(ingress.spec.as_ref())?), parts);
        Ok(())
    }
}
