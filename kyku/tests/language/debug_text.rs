//! What `format!("{:?}", ..)` makes of an output, a secret or a handle never reaches a cloud.

use std::collections::BTreeMap;

use kyku::__private::Expr;
use kyku::prelude::*;
use kyku::{ToValue, Value, value};
use serde_json::json;

use crate::toy::{Toy, attempt, declare, network};

/// Checks that the stack has one error, which starts with `place` and names `interpolate!`.
#[track_caller]
fn refuses(place: &str, declare: impl FnOnce(&Stack, &Scope<Toy>, &Handle<Vpc, Toy>)) {
    let declared = attempt(|stack, cloud| declare(stack, cloud, &network(cloud)));
    let [error] = declared.0.problems.errors.as_slice() else {
        panic!("{place}: expected one error, got {:?}", declared.errors());
    };
    assert!(error.to_string().starts_with(place), "{error}");
    assert!(error.next_step().unwrap().contains("`interpolate!("), "{error}");
    assert!(!error.to_string().contains("hunter2"), "{error}");
}

#[test]
fn each_type_is_refused_by_its_name() {
    #[derive(Resource)]
    #[resource(module)]
    struct Empty {}

    impl Module<Toy> for Empty {
        fn build(self, _: &Scope<Toy>) -> Result<()> {
            Ok(())
        }
    }

    type Print = fn(&Scope<Toy>, &Handle<Vpc, Toy>) -> String;
    let cases: [(&str, Print); 11] = [
        ("an `Output`", |_, vpc| format!("{:?}", vpc.cidr)),
        ("an `Output`", |_, vpc| format!("range={:#?}", Some([&vpc.cidr]))),
        ("an `Output`", |_, vpc| format!("{:?}", **vpc).to_uppercase()),
        ("an `Output`", |_, _| format!("{:?}", Output::known(1))),
        ("a `Secret`", |_, _| format!("hunter2:{:?}", Secret::generate("key"))),
        ("a `Text`", |_, _| format!("{:?}", Text::from("plain"))),
        ("a `Value`", |_, _| format!("{:?}", value!({ "port": 80 }))),
        ("a `Value`", |_, vpc| format!("{:#?}", vpc.cidr.to_value())),
        ("a handle", |_, vpc| format!("{vpc:?}")),
        ("a handle", |cloud, network| {
            let group = infra! { cloud => resource SecurityGroup { id: "group", network } };
            format!("{:?}", Rule::tcp(22).from(&group))
        }),
        ("a module", |cloud, _| format!("{:?}", infra! { cloud => resource Empty { id: "m" } })),
    ];
    for (what, print) in cases {
        let message = format!("the output \"it\": this is what `{{:?}}` prints for {what}, not");
        refuses(&message, |stack, cloud, vpc| stack.output("it", print(cloud, vpc)));
    }
}

#[test]
fn each_place_in_a_declaration_is_named() {
    macro_rules! cases {
        (|$text:ident| $($place:literal: $fields:tt)*) => {$(
            refuses($place, |_, cloud, vpc| {
                let $text = format!("{:?}", vpc.cidr);
                infra! { cloud => resource Bucket $fields; }
            });
        )*};
    }
    cases! { |text|
        "kyku::Output(Deferred(<net.cidr>)): `id`: ": { id: text, region: "a" }
        "it: `name`: ": { id: "it", region: "a", name: text }
        "it: `tags`: ": { id: "it", region: "a", tags: { range: text } }
        "it: `tags`: this": { id: "it", region: "a", tags: { (text): "key" } }
        "it: `depends_on`: ": { id: "it", region: "a", depends_on: [text] }
        "it: `Rules[1].Range`: ": {
            id: "it", region: "a", custom_config: { Rules: [{ Range: "a" }, { Range: text }] }
        }
    }
    refuses("it: `cidr`: ", |_, cloud, vpc| {
        infra! { cloud => resource Vpc { id: "it", cidr: format!("{:?}", vpc.cidr), region: "a" }; }
    });
}

#[test]
fn it_is_found_inside_what_is_made_of_it() {
    let wrappers: [fn(String) -> Value; 7] = [
        |text| Secret::new(format!("hunter2 {text}")).to_value(),
        |text| interpolate!("{text} {}", Secret::from_env("KEY")).to_value(),
        |text| Output::known(text).map(|text| text.len()).to_value(),
        |text| Secret::generate(text).to_value(),
        |text| Secret::from_env(text).to_value(),
        |text| BTreeMap::from([(text, 1)]).to_value(),
        |text| Output::known(1).map(move |one| format!("{one} {text}")).to_value(),
    ];
    for wrap in wrappers {
        refuses("the output", |stack, _, vpc| stack.output("it", wrap(format!("{:?}", vpc.cidr))));
    }
}

#[test]
fn the_stacks_own_settings_are_checked() {
    refuses("`stack.name`", |stack, _, vpc| stack.name(format!("{vpc:?}")));
    refuses("`stack.state_dir`", |stack, _, vpc| stack.state_dir(format!("{vpc:?}")));
    refuses("the output", |stack, _, vpc| stack.output(format!("{vpc:?}"), 1));
    refuses("the provider's", |stack, _, vpc| {
        stack.provider_as(&format!("{vpc:?}"), Toy("toy"));
    });
}

#[test]
fn a_function_that_prints_one_later_fails_then() {
    declare(|_, cloud| {
        let password = Secret::generate("password");
        let url = network(cloud).cidr.map(move |range| format!("{password:?}@{range}")).to_value();
        let Value::Deferred(deferred) = url else { panic!("it is known") };
        let Expr::Derived { function, .. } = deferred.expr() else { panic!("it is no function") };
        let error = function(&json!("10.0.0.0/16")).unwrap_err();
        assert!(error.to_string().contains("`interpolate!("), "{error}");
    });
}

#[test]
fn plain_values_and_text_that_only_looks_alike_pass() {
    declare(|stack, cloud| {
        let vpc = network(cloud);
        let logged = format!("{vpc:?} {:?}", vpc.cidr);
        stack.output("length", logged.len());
        stack.output("plain", format!("{:?} {:?}", ["a", "b"], vpc.id().as_str()));
        stack.output("code", "Secret(..) => Output(Text(..)), kyku::Secret::new(Vpc(net))");
    });
}
