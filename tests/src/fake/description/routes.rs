//! A fake's `routes.txt`: all that it needs of a description in order to serve.

use std::io;

use super::{Description, Operation};
use crate::fake::cloud::Cloud;

pub(super) fn operations(routes: &str) -> Vec<Operation> {
    let operation = |line: &str| {
        let [method, path, id] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("`{line}` is not a method, a path and an id");
        };
        Operation::unchecked(id, method, path)
    };
    routes.lines().map(operation).collect()
}

/// The operations of the cloud's descriptions that its fake has a handler for.
pub(in crate::fake) fn write(cloud: &dyn Cloud) -> io::Result<String> {
    let mut rows = Vec::new();
    for name in cloud.specs() {
        for operation in &Description::named(name)?.operations {
            if cloud.route(&operation.id).is_some() {
                rows.push((operation.template.join("/"), &operation.method, &operation.id));
            }
        }
    }
    rows.sort();
    Ok(rows.iter().map(|(path, method, id)| format!("{method:6} {path} {id}\n")).collect())
}
