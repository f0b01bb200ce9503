//! A provider that Kyku has never heard of. `shelf.rs` is all of it.

mod shelf;

use std::process::ExitCode;

use kyku::prelude::*;
use shelf::{Note, Shelf};

fn main() -> ExitCode {
    kyku_runtime::main(|stack| {
        infra! { stack.provider(Shelf::at("shelf")) =>
            let greeting = resource Note { id: "greeting", text: "hello" };
            resource Note { id: "index", text: interpolate!("see {greeting.path}") };
        }
    })
}
