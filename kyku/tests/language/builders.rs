//! The same declarations without `infra!`.

use kyku::prelude::*;
use kyku::resources::Engine;
use serde_json::json;

use crate::toy::{attempt, declare};

#[test]
fn a_builder_declares_what_the_macro_does() {
    let by_macro = declare(|_, cloud| {
        infra! { cloud =>
            let vpc = resource Vpc { id: "net", cidr: "10.0.0.0/16", region: "eu-central" };
            let ingress = [Rule { ports: 22, peers: ["10.0.0.0/8"] }];
            let group = resource SecurityGroup { id: "ssh", network: &vpc, ingress };
            resource Database {
                id: "db", network: &vpc, engine: "mysql", version: "8", storage_gb: 20,
                allow_from: [&group], tags: { team: "data" }, protect: true,
            };
        }
    });
    let by_builder = declare(|_, cloud| {
        let vpc = Vpc::builder(cloud).region("eu-central").cidr("10.0.0.0/16").id("net").declare();
        let rule = Rule::builder(cloud).ports(22).peers(["10.0.0.0/8"]).build();
        let group = SecurityGroup::builder(cloud).id("ssh").network(&vpc).ingress([rule]).declare();
        Database::builder(cloud)
            .id("db")
            .network(&vpc)
            .engine(Engine::Mysql)
            .version("8")
            .storage_gb(20)
            .allow_from([&group])
            .tags([("team", "data")])
            .protect(true)
            .declare();
    });
    let [expected, found] = [&by_macro, &by_builder].map(|it| {
        let fields =
            (it.get::<Vpc>("net"), it.get::<SecurityGroup>("ssh"), it.get::<Database>("db"));
        format!("{fields:?} {:?}", it.lowered("db").lifecycle)
    });
    assert_eq!(found, expected);
    assert_eq!(by_builder.body("db"), json!({ "tags": { "team": "data" } }));
}

#[test]
fn an_error_names_the_line_of_the_builder() {
    let declared = attempt(|_, cloud| {
        Vpc::builder(cloud).id("net").cidr("ten").region("a").declare();
    });
    let location = declared.0.problems.errors[0].location().unwrap();
    assert_eq!((location.file(), location.line()), (file!(), line!() - 3));
}
