//! Load balancers.

use super::{Listener, ListenerProtocol, SecurityGroup, Vm, Vpc};
use crate::{Checks, Error, Handle, Output, Outputs, Ref, Resource};

/// Spreads connections over machines, which it reaches by their private addresses.
#[derive(Clone, Debug, Resource)]
#[resource(outputs = LoadBalancerOutputs, check = Self::validate)]
#[non_exhaustive]
pub struct LoadBalancer {
    /// The network that it is in, which also gives its region.
    #[resource(replace)]
    pub network: Ref<Vpc>,
    /// The ports that it serves.
    pub listeners: Vec<Listener>,
    /// The machines behind it.
    #[resource(default)]
    pub targets: Vec<Ref<Vm>>,
    /// The HTTP path that tells whether a target is healthy. Without it, the port is checked.
    pub health_path: Option<String>,
    /// Whether it has a public address.
    #[resource(replace, default = true)]
    pub public: bool,
    /// Whether port 80 redirects to HTTPS.
    #[resource(default = false)]
    pub redirect_http: bool,
    /// Its firewalls. AWS only, where without any it gets one for its listeners.
    #[resource(default)]
    pub security_groups: Vec<Ref<SecurityGroup>>,
}

/// The outputs of a [`LoadBalancer`].
#[derive(Clone, Debug, Outputs)]
#[non_exhaustive]
pub struct LoadBalancerOutputs {
    /// The cloud's id for it.
    pub provider_id: Output<String>,
    /// Its ARN. AWS only.
    pub arn: Output<String>,
    /// A host name on AWS, and an IP address elsewhere.
    pub address: Output<String>,
    /// Its public IPv6 address. Hetzner, and DigitalOcean with a dual stack.
    pub ipv6: Output<String>,
    /// The Route 53 zone of its host name, for an alias record. AWS only.
    pub zone_id: Output<String>,
    /// Its firewalls, declared or its own. AWS only.
    pub security_group_ids: Output<Vec<String>>,
}

crate::__no_id!(LoadBalancerOutputs);

// Each port has an output of its own, so that a new listener leaves the others' ARNs known.
impl<P> Handle<LoadBalancer, P> {
    /// The ARN of the listener on `port`. AWS only.
    pub fn listener_arn(&self, port: u16) -> Output<String> {
        Output::from_value(self.reference.output(format!("listener_arn({port})")))
    }

    /// The ARN of the target group for the listeners with this `target_port`. AWS only.
    pub fn target_group_arn(&self, target_port: u16) -> Output<String> {
        Output::from_value(self.reference.output(format!("target_group_arn({target_port})")))
    }
}

impl LoadBalancer {
    fn validate(&self, checks: &mut Checks) {
        if self.listeners.is_empty() {
            checks.error(
                Error::new("`listeners` is empty").help("add one, such as `Listener { port: 80 }`"),
            );
        }
        for (index, listener) in self.listeners.iter().enumerate() {
            listener.validate(&format!("listeners[{index}]"), checks);
        }
        checks.distinct("listeners", self.listeners.iter().map(|it| format!("port {}", it.port)));
        checks.distinct("targets", self.targets.iter().map(Ref::id));
        checks.distinct("security_groups", self.security_groups.iter().map(Ref::id));
        if let Some(path) = &self.health_path
            && (!path.starts_with('/') || !path.chars().all(|c| c.is_ascii_graphic()))
        {
            checks.error(
                Error::new(format!("`health_path`: {path:?} is not the path of a URL"))
                    .help("start it with `/` and percent-encode any space, as in \"/healthz\""),
            );
        }
        for vm in &self.targets {
            if vm.declared().is_some_and(|vm| vm.network.id() != self.network.id()) {
                let error = Error::new(format!("the target `{}` is in another network", vm.id()));
                checks.error(error.help("give the balancer and its targets the same `network`"));
            }
        }
        if self.redirect_http {
            self.validate_redirect(checks);
        }
    }

    fn validate_redirect(&self, checks: &mut Checks) {
        if self.listeners.iter().all(|listener| listener.protocol != ListenerProtocol::Https) {
            checks.error(
                Error::new("`redirect_http` has no https listener to redirect to")
                    .help("add one, or remove `redirect_http`"),
            );
        } else if self.listeners.iter().any(|listener| listener.port == 80) {
            checks.error(
                Error::new("`redirect_http` needs port 80, which a listener has")
                    .help("remove that listener: the redirect takes its place"),
            );
        }
    }
}
