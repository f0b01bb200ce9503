#[path = "../../../../providers/terraform/tests/language/format_1.rs"]
mod toy;

use kyku::prelude::*;
use toy::*;

pub fn declare(stack: &Stack) {
    let toy = stack.provider(kyku_terraform::configure!(ToyProvider {}));
    infra! { toy =>
        let main = resource ToyCluster { id: "a", name: "a" };
        stack.output("password", &main.password_wo);
    }
}

fn main() {}
