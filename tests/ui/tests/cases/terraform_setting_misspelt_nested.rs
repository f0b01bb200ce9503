#[path = "../../../../providers/terraform/tests/language/format_1.rs"]
mod toy;

use kyku::prelude::*;
use toy::*;

pub fn declare(stack: &Stack) {
    stack.provider(kyku_terraform::configure!(ToyProvider { login: [{ usr: "me" }] }));
}

fn main() {}
