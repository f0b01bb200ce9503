//! What a handle offers.

use std::collections::BTreeMap;

use kyku::__private::{Expr, OutputField};
use kyku::prelude::*;
use kyku::provider::Segment;
use kyku::{Json, ToValue, Value};
use kyku_terraform::{Number, ObjectOutput};
use serde_json::json;

use crate::format_1::toy_cluster::outputs::NetworkOutputs;
use crate::format_1::*;
use crate::{attempt, body, revealed};

/// The output and the steps that a value is read by. Anything but a selection fails the test.
fn path(value: &impl ToValue) -> String {
    let Value::Deferred(deferred) = value.to_value() else { panic!("it is known") };
    match deferred.expr() {
        Expr::Output { name, .. } => name.clone(),
        Expr::Attribute { name, .. } => format!("attribute {name}"),
        Expr::Secret(inner) => format!("secret {}", path(inner)),
        Expr::Select { input, segment: Segment::Key(key) } => format!("{}.{key}", path(input)),
        Expr::Select { input, segment: Segment::Index(at) } => format!("{}[{at}]", path(input)),
        _ => panic!("it depends on more than one leaf"),
    }
}

#[test]
fn each_attribute_is_a_typed_output_that_selects_its_own_leaf() {
    attempt(|_, toy| {
        let main = infra! { toy => resource ToyCluster { id: "main", name: "a" } };
        let gateway: &Output<String> = &main.network.route.item(1).gateway.address.clone();
        assert_eq!(path(gateway), "network[0].route[1].gateway[0].address");
        let port: Output<Number> = main.endpoints.item(0).port.clone();
        assert_eq!(path(&port), "endpoints[0].port");
        let password: &Secret<String> = &main.password;
        assert_eq!(path(password), "secret password");
        let tags: &Output<BTreeMap<String, String>> = &main.tags;
        assert_eq!(path(&tags.entry("team")), "tags.team");
        assert_eq!(path(&main.zones.item(2)), "zones[2]");
        assert_eq!(path(&main.limits.entry("cpu").most), "limits.cpu.most");
        assert_eq!(path(&main.anything.entry("spec").item(0)), "anything.spec[0]");
        assert_eq!(path(&main.timeouts.create), "timeouts.create");
        assert_eq!(path(&main.provider_id), "provider_id");
    });
}

#[test]
fn a_write_only_argument_is_no_output() {
    let stack = attempt(|_, toy| {
        infra! { toy => resource ToyCluster { id: "main", name: "a", password_wo: "x" }; }
    });
    let outputs = &stack.resources[0].outputs;
    assert!(outputs.contains_key("password") && !outputs.contains_key("password_wo"));
}

#[test]
fn an_attribute_named_provider_id_gives_way_to_the_id() {
    let stack = attempt(|_, toy| {
        let odd = infra! { toy => resource ToyOdd { id: "odd", id_: "i" } };
        assert_eq!(
            [&odd.provider_id, &odd.provider_id_, &odd.scope].map(path),
            ["provider_id", "provider_id_", "scope"]
        );
        let whole: &Secret<Json> = &odd.string.entry("a").result.clone();
        assert_eq!(path(whole), "secret string.a.result");
    });
    let outputs = &stack.resources[0].outputs;
    assert_eq!(path(&outputs["provider_id"]), "attribute id");
    assert_eq!(path(&outputs["provider_id_"]), "attribute provider_id");
}

#[test]
fn outputs_are_arguments_and_a_number_becomes_text() {
    let stack = attempt(|_, toy| {
        infra! { toy =>
            let first = resource ToyCluster { id: "first", name: "a" };
            resource ToyCluster {
                id: "second",
                name: &first.password,
                size: &first.size,
                zones: &first.zones,
                ingress: &first.ingress,
                network: { subnet: &first.network.id },
                tags: { whole: Output::known(5432.0), part: Output::known(0.5), size: &first.size },
            };
        }
    });
    let body = body(&stack);
    assert_eq!(path(body.get("zones").unwrap()), "zones");
    assert_eq!(body.get("ingress").unwrap().sources().len(), 1);
    let tag = |name| body.get("tags").unwrap().get(name).unwrap().as_str();
    assert_eq!(["whole", "part", "size"].map(tag), [Some("5432"), Some("0.5"), None]);
}

#[test]
fn another_resources_block_is_passed_on_less_what_the_provider_computed() {
    let passed = |block: Json| {
        // Hidden, so that it is shaped only when it is evaluated, as an output is.
        let network = ObjectOutput::<NetworkOutputs>::wrap(block.to_value().secret());
        let stack = attempt(|_, toy| {
            infra! { toy => resource ToyCluster { id: "second", name: "b", network }; }
        });
        revealed(body(&stack)).get("network").cloned()
    };
    let block = json!({ "id": "n-1", "subnet": "a", "route": [{ "to": "x", "gateway": [] }] });
    let expected = json!([{ "subnet": "a", "route": [{ "to": "x", "gateway": [] }] }]);
    assert_eq!(passed(block), Some(expected));
    assert_eq!(passed(Json::Null), Some(Json::Null));
}
