//! Modules: prefixes, nesting, defaults, outputs, and options that cover all inside.

use kyku::__private::Expr;
use kyku::config::Untyped;
use kyku::prelude::*;
use kyku::{ToValue, Value};
use serde_json::json;

use crate::toy::{Toy, attempt, declare, network};

/// Some machines.
#[derive(Resource)]
#[resource(module, outputs = PoolOutputs, check = Self::check)]
struct Pool<P> {
    /// Where they are.
    network: Handle<Vpc, P>,
    #[resource(default = 2)]
    replicas: u32,
    #[resource(default)]
    vm_config: CustomConfig<Vm, P>,
}

#[derive(Outputs)]
struct PoolOutputs {
    /// The private address of each.
    addresses: Vec<Output<String>>,
    token: Secret<String>,
}

impl<P> Pool<P> {
    fn check(&self, checks: &mut Checks) {
        if self.replicas == 0 {
            checks.error(Error::new("`replicas` is 0"));
        }
    }
}

impl<P: Supports<Vm>> Module<P> for Pool<P> {
    fn build(self, scope: &Scope<P>) -> Result<PoolOutputs> {
        if self.replicas > 9 {
            return Err(Error::new("too many"));
        }
        let machine = |n| {
            infra! { scope =>
                resource Vm {
                    id: format!("vm-{n}"), network: &self.network, instance_type: "small",
                    image: "debian-12", public: false, custom_config: &self.vm_config,
                    tags: { role: "worker" },
                }
            }
        };
        let addresses = (0..self.replicas).map(|n| machine(n).private_ip.clone()).collect();
        Ok(PoolOutputs { addresses, token: Secret::generate("token") })
    }
}

/// A network with a pool in it, for one cloud.
#[derive(Resource)]
#[resource(module)]
struct Site {
    #[resource(default = "10.1.0.0/16")]
    cidr: Cidr,
}

impl Module<Toy> for Site {
    fn build(self, scope: &Scope<Toy>) -> Result<()> {
        infra! { scope =>
            let network = resource Vpc {
                id: "vpc", cidr: self.cidr, region: "a", custom_config: { mtu: 1400 },
                moved_from: ["network", "/top-level"],
            };
            resource Pool { id: "web", network: &network, replicas: 1, depends_on: "vpc" };
        }
        Ok(())
    }
}

#[test]
fn each_instance_has_its_own_ids_outputs_and_secrets() {
    let generated = |secret: &Secret<String>| match secret.to_value() {
        Value::Deferred(leaf) => match leaf.expr() {
            Expr::Generated { key, .. } => key.clone(),
            _ => panic!("not generated"),
        },
        _ => panic!("not hidden"),
    };
    let declared = declare(|_, cloud| {
        let network = &network(cloud);
        infra! { cloud =>
            let web = resource Pool { id: "web", network };
            let jobs = resource Pool { id: "jobs", network, replicas: 1 };
            assert_eq!(format!("{:?}", web.addresses[1]), "kyku::Output(Deferred(<web/vm-1.private_ip>))");
            let keys = [&web.token, &jobs.token, &Secret::generate("token")].map(generated);
            assert_eq!(keys, ["web/token", "jobs/token", "token"]);
        }
    });
    assert_eq!(declared.ids(), ["net", "web/vm-0", "web/vm-1", "jobs/vm-0"]);
}

#[test]
fn options_on_a_module_cover_all_inside_it_at_any_depth() {
    let declared = declare(|_, cloud| {
        infra! { cloud =>
            let site = resource Site {
                id: "eu", protect: true, depends_on: network(cloud), moved_from: "europe",
                tags: { site: "eu", role: "any" },
            };
            resource Bucket { id: "after", region: "a", depends_on: &site };
        }
    });
    assert_eq!(declared.ids(), ["net", "eu/vpc", "eu/web/vm-0", "after"]);
    let (inner, after) = (declared.lowered("eu/web/vm-0"), declared.lowered("after"));
    assert!(inner.lifecycle.protect && !after.lifecycle.protect);
    assert_eq!(inner.lifecycle.depends_on, ["eu/vpc", "net"]);
    assert_eq!(after.lifecycle.depends_on, ["eu"]);
    assert_eq!(declared.body("eu/web/vm-0"), json!({ "tags": { "site": "eu", "role": "worker" } }));
    let moves: Vec<_> = declared.0.moves.iter().map(|it| (&*it.from, it.to.as_str())).collect();
    assert_eq!(moves, [("europe", "eu"), ("eu/network", "eu/vpc"), ("top-level", "eu/vpc")]);
}

#[test]
fn a_generic_module_takes_native_keys_as_an_input() {
    let declared = declare(|_, cloud| {
        infra! { cloud =>
            resource Pool {
                id: "web", network: network(cloud), vm_config: custom_config!(Untyped { spot: true }),
            };
        }
    });
    assert_eq!(declared.body("web/vm-1")["spot"], true);
}

#[test]
fn a_module_that_fails_is_reported_even_if_its_outputs_are_read() {
    for (replicas, error) in [(0, "web: `replicas` is 0"), (10, "web: too many")] {
        let declared = attempt(|stack, cloud| {
            let web =
                infra! { cloud => resource Pool { id: "web", network: network(cloud), replicas } };
            stack.output("first", &web.addresses[0]);
        });
        assert_eq!(declared.errors(), [error]);
        assert_eq!(declared.ids(), ["net"]);
    }
}

#[test]
fn a_module_declared_twice_is_one_error() {
    let declared = attempt(|_, cloud| {
        for _ in 0..3 {
            infra! { cloud => resource Site { id: "eu" }; }
        }
    });
    assert_eq!(declared.errors(), ["eu: this id is declared twice"; 2]);
}

#[test]
fn schema_gets_the_doc_comments_and_defaults() {
    let declared = declare(|_, cloud| {
        infra! { cloud => resource Pool { id: "web", network: network(cloud) }; }
    });
    let info = declared.0.modules[0];
    assert_eq!((info.name, info.doc), ("Pool", "Some machines."));
    let [network, replicas, _] = info.fields else { panic!("{info:?}") };
    assert_eq!(
        (network.type_name, network.doc, network.required),
        ("&Vpc", "Where they are.", true)
    );
    assert_eq!((replicas.default, replicas.required), (Some("2"), false));
    assert_eq!(info.outputs[0].doc, "The private address of each.");
}
