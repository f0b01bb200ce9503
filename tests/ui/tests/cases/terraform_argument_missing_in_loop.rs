#[path = "../../../../providers/terraform/tests/language/format_1.rs"]
mod toy;

use kyku::prelude::*;
use toy::*;

pub fn declare(stack: &Stack) {
    let toy = stack.provider(kyku_terraform::configure!(ToyProvider {}));
    infra! { toy =>
        let pool = ["a", "b"].map(|team| resource toy_cluster::Pool { labels: { team: team } });
        resource ToyCluster { id: "a", name: "a", pool };
    }
}

fn main() {}
