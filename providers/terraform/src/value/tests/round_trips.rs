//! Any object of any type survives each spelling, and no input is a reason to panic.

use std::collections::BTreeMap;
use std::sync::Arc;

use kyku::data::Data;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::schema::{Content, Type};
use crate::value::pointer::dynamic_types;
use crate::value::samples::{block, field, object, sample};
use crate::value::{Number, Value, data, json, msgpack};

const KEY: &str = "[a-c/~.\u{e9}]{0,2}";

fn any_type() -> BoxedStrategy<Type> {
    let leaves = [Type::String, Type::Number, Type::Bool, Type::Dynamic];
    let nested = |inner: BoxedStrategy<Type>| {
        prop_oneof![
            inner.clone().prop_map(|of| Type::List(Arc::new(of))),
            inner.clone().prop_map(|of| Type::Set(Arc::new(of))),
            inner.clone().prop_map(|of| Type::Map(Arc::new(of))),
            vec(inner.clone(), 0..3).prop_map(|types| Type::Tuple(types.into())),
            btree_map(KEY, inner, 0..3).prop_map(|types| Type::Object(Arc::new(types))),
        ]
    };
    proptest::sample::select(leaves.to_vec()).prop_recursive(3, 12, 3, nested).boxed()
}

fn any_number() -> impl Strategy<Value = Number> {
    prop_oneof![
        any::<i64>().prop_map(Number::Integer),
        any::<f64>().prop_filter_map("finite", Number::from_float),
        "-?[0-9]{1,25}\\.[0-9]{0,25}".prop_map(|text| Number::parse(&text).unwrap()),
    ]
}

/// `dynamics` is how many more dynamic values may lie in one another.
fn any_value(of: &Type, dynamics: u8) -> BoxedStrategy<Value> {
    let known = match of {
        Type::String => "[a-c1\"\u{301}]{0,3}".prop_map(|text| Value::string(&text)).boxed(),
        Type::Number => any_number().prop_map(Value::Number).boxed(),
        Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Type::Dynamic if dynamics == 0 => Just(Value::Null).boxed(),
        Type::Dynamic => any_type()
            .prop_flat_map(move |of| {
                any_value(&of, dynamics - 1)
                    .prop_map(move |value| Value::dynamic(of.clone(), value))
            })
            .boxed(),
        Type::List(of) => vec(any_value(of, dynamics), 0..3).prop_map(Value::List).boxed(),
        Type::Set(of) => vec(any_value(of, dynamics), 0..3).prop_map(Value::set).boxed(),
        Type::Map(of) => btree_map(KEY, any_value(of, dynamics), 0..3).prop_map(Value::Map).boxed(),
        Type::Tuple(types) => {
            let items: Vec<_> = types.iter().map(|of| any_value(of, dynamics)).collect();
            items.prop_map(Value::List).boxed()
        }
        Type::Object(types) => {
            let each = types.iter().map(|(name, of)| (Just(name.clone()), any_value(of, dynamics)));
            each.collect::<Vec<_>>().prop_map(object_of).boxed()
        }
    };
    prop_oneof![10 => known, 1 => Just(Value::Null), 1 => Just(Value::Unknown)].boxed()
}

fn object_of(entries: Vec<(String, Value)>) -> Value {
    let entries = entries.into_iter().filter(|(_, value)| !value.is_null());
    Value::Map(entries.collect::<BTreeMap<_, _>>())
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_value_survives_msgpack_data_and_state_json(
        (of, value) in any_type().prop_flat_map(|of| (Just(of.clone()), any_value(&of, 2)))
    ) {
        let block = block([("it", field("optional", Content::Typed(of)))]);
        let value = object_of(vec![("it".to_owned(), value)]);
        prop_assert_eq!(&msgpack::read(&block, &msgpack::write(&block, &value)).unwrap(), &value);

        let (bare, types) = (Data::from(value.clone()), dynamic_types(&value));
        prop_assert_eq!(&data::read_at((&*block).into(), &bare, &types, "").unwrap(), &value);

        let known = value.without_unknowns(&block).unwrap();
        let state = json::write(&block, &known.clone().into(), &dynamic_types(&known)).unwrap();
        prop_assert_eq!(json::read(&block, state.to_string().as_bytes()).unwrap(), known);
    }

    #[test]
    fn a_damaged_reply_is_refused_or_read_in_normal_form(at: usize, byte: u8, cut: usize) {
        let config = serde_json::json!({ "ports": [1, 2], "manifest": [{ "a": 1.5 }], "rule": [{}] });
        let mut bytes = msgpack::write(sample(), &object(config));
        let length = bytes.len();
        prop_assert!(msgpack::read(sample(), &bytes[..cut % length]).is_err());

        bytes[at % length] = byte;
        if let Ok(read) = msgpack::read(sample(), &bytes) {
            prop_assert_eq!(msgpack::read(sample(), &msgpack::write(sample(), &read)).unwrap(), read);
        }
    }
}
