//! What generated types declare, with no binary.

// Neither the generated code nor a use of it may warn.
#![deny(warnings)]

mod declaring;
mod format_1;
mod outputs;

use format_1::ToyProvider;
use kyku::__private::{Blueprint, EnvName};
use kyku::prelude::*;
use kyku::{Json, Value};

/// Declares a stack on the made-up provider.
fn attempt(declare: impl FnOnce(&Stack, &Scope<ToyProvider>)) -> Blueprint {
    kyku::__private::declare(&EnvName::parse("default").unwrap(), |stack| {
        declare(stack, &stack.provider(kyku_terraform::configure!(ToyProvider {})));
        Ok(())
    })
}

fn errors(stack: &Blueprint) -> Vec<&str> {
    stack.problems.errors.iter().map(Error::message).collect()
}

/// The config of the last resource.
fn body(stack: &Blueprint) -> &Value {
    assert_eq!(errors(stack), [""; 0]);
    &stack.resources.last().unwrap().parts[0].1.body
}

/// The value as a stack would have it, were each secret in it plain.
fn revealed(value: &Value) -> Json {
    Output::<Json>::from_value(value.clone()).value().unwrap()
}
