//! Arguments, as the provider gets them.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use kyku::prelude::*;
use kyku::{Provider, Value};
use kyku_terraform::configure;
use serde_json::json;

use crate::format_1::*;
use crate::{attempt, body, errors, revealed};

#[test]
fn blocks_are_sent_in_the_providers_shape() {
    let stack = attempt(|_, toy| {
        let (subnet, port) = ("a".to_owned(), 443_u16);
        infra! { toy =>
            resource ToyCluster {
                id: "main",
                name: "shop",
                size: 3,
                network: { subnet, route: [{ to: "x", gateway: { address: "g" } }, { to: "y" }] },
                pool: { type: "small", labels: { team: "web", "a/b": "c", self: "d" } },
                ingress: [{ port, self: true }],
                limits: { cpu: { most: 0.5 }, disk: { most: 5_000_000_000_i64 } },
                timeouts: {},
                tags: { Name: "n", self: "s", self_: "t", type: "u", into: "v" },
                anything: { kind: "Pod", spec: { ports: [80, "http", None] } },
                pair: ["a", 1],
                zones: ["a", None, Some("b")],
                password: None,
            };
        }
    });
    let expected = json!({
        "name": "shop",
        "size": 3,
        "network": [{
            "subnet": "a",
            "route": [{ "to": "x", "gateway": [{ "address": "g" }] }, { "to": "y" }],
        }],
        "pool": [{ "type": "small", "labels": { "team": "web", "a/b": "c", "self": "d" } }],
        "ingress": [{ "port": 443, "self": true }],
        "limits": { "cpu": { "most": 0.5 }, "disk": { "most": 5_000_000_000_i64 } },
        "timeouts": {},
        "tags": { "Name": "n", "self": "s", "self_": "t", "type": "u", "into": "v" },
        "anything": { "kind": "Pod", "spec": { "ports": [80, "http", null] } },
        "pair": ["a", 1],
        "zones": ["a", "b"],
    });
    assert_eq!(body(&stack).known().unwrap(), expected);
}

#[test]
fn an_empty_list_is_not_left_out_as_none_is() {
    let stack = attempt(|_, toy| {
        infra! { toy => resource ToyCluster { id: "main", name: "a", ingress: [], zones: None }; }
    });
    assert_eq!(body(&stack).known().unwrap(), json!({ "name": "a", "ingress": [] }));
}

#[test]
fn values_and_blocks_can_be_built_in_ordinary_rust() {
    let stack = attempt(|_, toy| {
        infra! { toy =>
            let routes = ["x", "y"].map(|to| resource toy_cluster::Route { to, gateway: { address: to } });
            let pool = false.then(|| resource toy_cluster::Pool { type: "big" });
            resource ToyCluster {
                id: format!("main-{}", 1),
                name: Secret::new("shop".to_owned()),
                network: { subnet: Output::known("a".to_owned()), route: routes.to_vec() },
                pool,
                zones: HashSet::from(["b", "c", "a"]),
                tags: BTreeMap::from([("a", Some("1")), ("b", None)]),
                limits: { "a-b": { most: Some(0.1_f32) } },
            };
        }
    });
    let route = |to| json!({ "to": to, "gateway": [{ "address": to }] });
    let expected = json!({
        "name": "shop",
        "network": [{ "subnet": "a", "route": [route("x"), route("y")] }],
        "zones": ["a", "b", "c"],
        "tags": { "a": "1" },
        "limits": { "a-b": { "most": 0.1 } },
    });
    assert_eq!(revealed(body(&stack)), expected);
}

#[test]
fn builders_need_no_macro() {
    let stack = attempt(|stack, _| {
        let login = toy_provider::Login::builder(stack).user("me").build();
        let toy = stack.provider_as("second", ToyProvider::builder(stack).login([login]).build());
        let network = toy_cluster::Network::builder(&toy).subnet("a").build();
        ToyCluster::builder(&toy).id("main").name("shop").network(network).protect(true).declare();
    });
    assert_eq!(
        body(&stack).known().unwrap(),
        json!({ "name": "shop", "network": [{ "subnet": "a" }] })
    );
    assert_eq!(&*stack.resources[0].provider, "terraform-toy.second");
    assert_eq!(
        stack.providers[1].settings.known().unwrap(),
        json!({ "login": [{ "user": "me" }] })
    );
    assert!(stack.resources[0].lifecycle.protect);
}

#[test]
fn an_argument_wins_over_an_option_of_its_name() {
    let stack = attempt(|_, toy| {
        infra! { toy =>
            let found = resource DataToyCluster { id: "found", id_: "c-1" };
            resource ToyCluster {
                id: "main",
                name: "shop",
                timeout: 30,
                kyku_timeout: "2m",
                depends_on: [&found],
                retain: true,
                create_before_destroy: true,
                ignore_changes: ["tags"],
                moved_from: "earlier",
            };
        }
    });
    assert_eq!(body(&stack).known().unwrap(), json!({ "name": "shop", "timeout": 30 }));
    let lifecycle = &stack.resources[1].lifecycle;
    assert_eq!(lifecycle.timeout, Some(Duration::from_secs(120)));
    assert_eq!([&lifecycle.depends_on, &lifecycle.ignore_changes], [&["found"], &["tags"]]);
    assert!(lifecycle.retain && lifecycle.create_before_destroy);
    assert_eq!(stack.moves[0].from, "earlier");
    let found = &stack.resources[0].parts[0].1;
    assert!(found.lookup && found.kind.name == "data.toy_cluster");
    assert_eq!(found.body.known().unwrap(), json!({ "id": "c-1" }));
}

#[test]
fn awkward_names_reach_the_provider_as_its_own() {
    let stack = attempt(|_, toy| {
        let config = toy_odd::CustomConfig::builder(toy).build("b").kyku_build();
        ToyOdd::builder(toy)
            .id("plain")
            .id_("p")
            .declare("d")
            .custom_config_(config)
            .kyku_declare();
        infra! { toy =>
            resource ToyOdd {
                id: "odd", id_: "i", _2fa: true, block: "b", clone: "c", declare: "d", gen: "g",
                self: true, protect: true, custom_config_: { build: "b" },
                string: { key: { result: { value: "v" } } },
            };
        }
    });
    let expected = json!({
        "id": "i", "2fa": true, "block": "b", "clone": "c", "declare": "d", "gen": "g",
        "self": true, "custom_config": { "build": "b" },
        "string": { "key": { "result": { "value": "v" } } },
    });
    assert_eq!(body(&stack).known().unwrap(), expected);
    assert!(stack.resources[1].lifecycle.protect);
}

#[test]
fn an_untyped_value_is_shaped_as_a_typed_one_is() {
    let network = json!({ "subnet": 7, "route": [{ "to": "x", "gateway": { "address": "g" } }] });
    let expected =
        json!([{ "subnet": "7", "route": [{ "to": "x", "gateway": [{ "address": "g" }] }] }]);
    let hidden = Secret::new(network.clone());
    let stack = attempt(|_, toy| {
        infra! { toy =>
            resource ToyCluster { id: "hidden", name: "a", network: hidden };
            resource ToyCluster { id: "plain", name: "a", network };
        }
    });
    assert_eq!(body(&stack).get("network").unwrap().known().unwrap(), expected);
    assert_eq!(revealed(&stack.resources[0].parts[0].1.body)["network"], expected);
}

#[test]
fn what_rustc_cannot_see_is_an_error_of_the_declaration() {
    let stack = attempt(|_, toy| {
        infra! { toy =>
            resource ToyCluster {
                id: "main",
                name: None::<&str>,
                size: f64::NAN,
                tags: { a: "1", a: "2" },
                timeouts: { create: "1m", create: "2m" },
                ingress: json!([{ "prot": 1 }]),
                network: json!({ "subnt": "a", "id": "n", "route": [{ "to": ["x"] }] }),
                pair: ["a"],
                pool: [{ type: "a" }, { type: "b" }, { type: "c" }],
            };
        }
    });
    let expected = [
        "`size`: NaN is not a number that can be sent",
        "`tags`: the key \"a\" is given twice",
        "`timeouts`: `create`: this field is given twice",
        "`name`: this field is required, and has no value",
        "`ingress[0].prot`: there is no such field",
        "`network[0].subnet`: this field is required, and has no value",
        "`network[0].id`: this is computed by the provider, and cannot be set",
        "`network[0].route[0].to`: this takes text, and is given a list",
        "`network[0].subnt`: there is no such field",
        "`pair`: this takes a list of exactly 2",
        "`pool`: this takes at most 2 blocks, and has 3",
    ];
    assert_eq!(errors(&stack), expected);
    let misspelt = &stack.problems.errors[8];
    assert_eq!(misspelt.next_step(), Some("did you mean `subnet`?"));
    assert_eq!(misspelt.location().unwrap().file(), file!());
}

#[test]
fn a_providers_settings_are_checked_but_none_is_required() {
    let provider = configure!(ToyProvider { token: Secret::from_env("TOKEN"), login: {} });
    assert_eq!(provider.name(), "terraform-toy");
    assert!(matches!(provider.settings().get("token"), Some(Value::Deferred(_))));
    let kinds: Vec<_> = provider.kinds().iter().map(|kind| kind.name).collect();
    assert_eq!(kinds, ["toy_cluster", "toy_odd", "toy_old", "data.toy_cluster"]);

    let stack = attempt(|stack, _| {
        stack.provider_as("fine", provider);
        stack.provider_as("many", configure!(ToyProvider { login: [{}, {}, { user: "c" }] }));
    });
    let expected = "the provider's settings: `login`: this takes at most 2 blocks, and has 3";
    assert_eq!(errors(&stack), [expected]);
    assert_eq!(stack.problems.errors[0].location().unwrap().file(), file!());
}

#[derive(Resource)]
#[resource(module, outputs = Output<String>)]
struct Shop {}

impl<P: Supports<ToyCluster>> Module<P> for Shop {
    fn build(self, scope: &Scope<P>) -> Result<Output<String>> {
        infra! { scope =>
            let main = resource ToyCluster { id: "main", name: "a", network: { subnet: Some("s").ok_or(Error::new("none"))? } };
            Ok(main.network.id.clone())
        }
    }
}

#[test]
fn a_module_declares_on_any_provider_that_has_the_type_and_adds_no_tag() {
    let stack = attempt(|_, toy| {
        infra! { toy => resource Shop { id: "shop", protect: true, tags: { team: "web" } }; }
    });
    assert_eq!(
        body(&stack).known().unwrap(),
        json!({ "name": "a", "network": [{ "subnet": "s" }] })
    );
    assert_eq!(stack.resources[0].id.as_str(), "shop/main");
    assert!(stack.resources[0].lifecycle.protect);
}

#[test]
fn a_policy_reads_the_arguments_as_typed_fields() {
    let stack = attempt(|stack, toy| {
        stack.policy(|cluster: &ToyCluster| {
            let routes = cluster.network.route.items().unwrap_or_default();
            if routes.iter().any(|route| route.to.value().is_ok_and(|to| to == "everywhere")) {
                return Err(Error::new(format!("{} is open", cluster.name.value()?)));
            }
            cluster.arguments().get("tags").map(|_| ()).ok_or_else(|| Error::new("no tags"))
        });
        infra! { toy =>
            resource ToyCluster { id: "a", name: "a", tags: {} };
            resource ToyCluster { id: "b", name: "b", network: { subnet: "s", route: [{ to: "everywhere" }] } };
            resource ToyCluster { id: "c", name: "c" };
        }
    });
    let refusals: Vec<_> = stack.violations.iter().map(Error::message).collect();
    assert_eq!(refusals, ["against policy: b is open", "against policy: no tags"]);
}

/// Every fact of a schema survives the trip through the file and its macro.
#[cfg(feature = "tools")]
#[test]
fn the_tables_generate_the_file_that_they_came_from() {
    use kyku_terraform::schema::{ProviderSchema, Table};

    let is_fact = |line: &&str| !line.trim().starts_with(['/', '#']);
    let types_of = |text: &str| -> Vec<String> {
        let lines = text.lines().skip_while(|line| !line.contains("resource \""));
        lines.filter(is_fact).map(str::to_owned).collect()
    };
    let file = include_str!("format_1.rs");
    let mut schema = ProviderSchema::default();
    for kind in configure!(ToyProvider {}).kinds() {
        let shape: &dyn std::any::Any = kind.shape.unwrap();
        let one = shape.downcast_ref::<Table>().unwrap().schema().clone();
        let all = if one.is_data_source { &mut schema.data_sources } else { &mut schema.resources };
        all.insert(one.name.clone(), one);
    }
    let types = kyku_terraform::generate::types_in(file).unwrap();
    let again = kyku_terraform::generate::provider("a/b/toy", "1.0.0", &schema, &types).unwrap();
    assert_eq!(types_of(&again), types_of(file));
}
