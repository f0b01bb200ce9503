//! A module that a team could publish. It depends on `kyku` alone, and works on every cloud that
//! has its four resources.

use kyku::prelude::*;

/// Servers behind a load balancer, with a firewall that opens only their port.
#[derive(Resource)]
#[resource(module, outputs = WebOutputs)]
pub struct WebService<P> {
    /// The network that it runs in.
    pub network: Handle<Vpc, P>,
    /// How many servers it has.
    #[resource(default = 2)]
    pub replicas: u32,
    /// The port that the servers listen on.
    #[resource(default = 8080)]
    pub port: u16,
    /// The cloud's own keys for each server.
    #[resource(default)]
    pub server_config: CustomConfig<Vm, P>,
}

/// What a [`WebService`] gives back.
#[derive(Outputs)]
pub struct WebOutputs {
    /// Where it answers.
    pub url: Output<String>,
    /// The key that its servers sign sessions with.
    pub session_key: Secret<String>,
}

impl<P> Module<P> for WebService<P>
where
    P: Supports<Vpc> + Supports<SecurityGroup> + Supports<Vm> + Supports<LoadBalancer>,
{
    fn build(self, scope: &Scope<P>) -> Result<WebOutputs> {
        // Each use of the module gets a key of its own.
        let session_key = Secret::generate("session-key");
        infra! { scope =>
            let firewall = resource SecurityGroup {
                id: "firewall",
                network: &self.network,
                ingress: [Rule::tcp(self.port).from("0.0.0.0/0")],
            };
            let mut servers = Vec::new();
            for n in 0..self.replicas {
                servers.push(resource Vm {
                    id: format!("vm-{n}"),
                    network: &self.network,
                    instance_type: "small",
                    image: "ubuntu-24.04",
                    security_groups: [&firewall],
                    user_data: interpolate!("#!/bin/sh\necho SESSION_KEY={session_key} >/etc/app.env\n"),
                    custom_config: &self.server_config,
                });
            }
            let balancer = resource LoadBalancer {
                id: "balancer",
                network: &self.network,
                listeners: [Listener::http(80).to(self.port)],
                targets: &servers,
            };
            Ok(WebOutputs { url: interpolate!("http://{balancer.address}"), session_key })
        }
    }
}
