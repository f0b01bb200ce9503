//! `infra!`: what it rewrites, what it leaves alone, and what a field takes.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use kyku::prelude::*;
use kyku::resources::{Engine, Protocol};
use serde_json::json;

use crate::toy::{Toy, attempt, declare, network};

#[test]
fn ordinary_rust_works_around_declarations() {
    fn body(cloud: &Scope<Toy>) -> Result<usize> {
        infra! { cloud =>
            let region = "eu-central";
            let mut made = Vec::new();
            'outer: for n in 0.."9".parse::<u8>()? {
                match n {
                    1 => continue,
                    3 => break 'outer,
                    _ => made.push(resource Bucket { id: format!("loop-{n}"), region }),
                }
            }
            let named = |id: &str| resource Bucket { id, region };
            made.push(if made.len() == 2 { named("closure") } else { named("never") });
            resource Bucket { id: "no-semicolon", region }
            if made.is_empty() {
                resource Bucket { id: "never", region };
            }
            made.extend(vec![resource kyku::resources::Bucket { id: "in-a-macro", region }]);
            Ok(made.len())
        }
    }
    let declared = declare(|_, cloud| assert_eq!(body(cloud), Ok(4)));
    assert_eq!(declared.ids(), ["loop-0", "loop-2", "closure", "no-semicolon", "in-a-macro"]);
}

#[test]
fn a_variable_may_be_named_like_the_keyword_or_the_macros_own() {
    let declared = declare(|_, cloud| {
        infra! { cloud =>
            let (builder, _scope) = ("from-builder", "eu-central");
            for resource in [1_u8] {
                if resource as u32 == 1 {
                    resource Bucket { id: builder, region: _scope };
                }
            }
        }
    });
    assert_eq!(declared.get::<Bucket>("from-builder").region.as_str(), "eu-central");
}

#[test]
fn blocks_nest_for_several_providers() {
    let declared = declare(|stack, cloud| {
        let second = stack.provider_as("second", Toy("toy"));
        infra! { cloud =>
            let inner = infra! { second => resource Bucket { id: "inner", region: "a" } };
            resource Bucket { id: "outer", region: "b", depends_on: [&inner] };
        }
    });
    assert_eq!(&*declared.lowered("inner").provider, "toy.second");
    assert_eq!(&*declared.lowered("outer").provider, "toy");
    assert_eq!(declared.lowered("outer").lifecycle.depends_on, ["inner"]);
}

#[test]
fn declarations_can_come_from_another_macro() {
    macro_rules! bucket {
        ($scope:expr, $type:ident, $id:expr) => {
            infra! { $scope => resource $type { id: $id, region: "a" } }
        };
    }
    assert_eq!(declare(|_, cloud| drop(bucket!(cloud, Bucket, "made"))).ids(), ["made"]);
}

#[test]
fn commas_inside_a_value_do_not_end_it() {
    let declared = declare(|_, cloud| {
        infra! { cloud =>
            resource Bucket {
                id: ["a", "b"].iter().fold(String::new(), |all, next| all + next),
                tags: BTreeMap::<&str, &str>::from([("k", "v")]),
                versioning: 1 < "22".len(),
                public: "x".len() > 1 || "x".starts_with('x'),
                region: <String as From<&str>>::from("r"),
            };
        }
    });
    let bucket = declared.get::<Bucket>("ab");
    assert!(bucket.versioning && bucket.public && !bucket.force_destroy);
    assert_eq!(declared.body("ab"), json!({ "tags": { "k": "v" } }));
}

#[test]
fn fields_take_each_way_of_holding_a_value() {
    let declared = declare(|_, cloud| {
        let (network, size, disk) = (&network(cloud), String::from("small"), Some(20));
        infra! { cloud =>
            let groups: Vec<_> =
                ["a", "b"].iter().map(|id| resource SecurityGroup { id, network }).collect();
            let first = resource Vm {
                id: "first", network, instance_type: &size, image: "debian-12",
                security_groups: &groups, disk_gb: disk, user_data: None, ssh_keys: [],
            };
            resource Vm {
                id: "second", network, instance_type: size, image: "debian-12", zone: 2,
                security_groups: vec![&groups[1]], disk_gb: 30, user_data: &first.private_ip,
            };
            resource Vm {
                id: "third", network, instance_type: "small", image: "debian-12",
                security_groups: groups.iter().take(1), user_data: Secret::generate("boot"),
            };
        }
    });
    let [first, second, third] = ["first", "second", "third"].map(|id| declared.get::<Vm>(id));
    let groups = |vm: &Vm| vm.security_groups.iter().map(|it| it.id().as_str()).collect::<String>();
    assert_eq!([first, second, third].map(groups), ["ab", "b", "a"]);
    assert_eq!([first.disk_gb, second.disk_gb, third.disk_gb], [Some(20), Some(30), None]);
    assert_eq!((first.zone, second.zone, first.public), (0, 2, true));
    assert!(first.user_data.is_none() && second.user_data.is_some());
}

#[test]
fn nested_values_have_a_literal_form_and_a_short_one() {
    let declared = declare(|_, cloud| {
        let network = &network(cloud);
        infra! { cloud =>
            let admin = resource SecurityGroup { id: "admin", network };
            let web = resource SecurityGroup {
                id: "web",
                network,
                ingress: [
                    Rule { ports: 443, peers: ["::0/0", &admin] },
                    Rule { protocol: "udp", ports: 1024..=5000, peers: ["10.0.0.0/8"] },
                    Rule::icmp().from(&admin),
                ],
            };
            admin.allow_ingress(Rule::tcp(22).from(&web));
            resource LoadBalancer { id: "lb", network, listeners: [Listener { port: 81 }] };
        }
    });
    let rules = &declared.get::<SecurityGroup>("web").ingress;
    let protocols: Vec<_> = rules.iter().map(|rule| rule.protocol).collect();
    assert_eq!(protocols, [Protocol::Tcp, Protocol::Udp, Protocol::Icmp]);
    assert!(rules[0].is_open_to_all() && rules[1].covers(5000) && !rules[1].covers(5001));
    assert!(declared.get::<SecurityGroup>("admin").ingress[0].covers(22));
    assert_eq!(declared.get::<LoadBalancer>("lb").listeners[0].target_port, 81);
}

#[test]
fn every_resource_takes_the_common_fields() {
    let declared = declare(|_, cloud| {
        let (vpc, key) = (network(cloud), "computed");
        infra! { cloud =>
            resource Bucket {
                id: "b", region: "a", name: "named", tags: { team: "web", "a/b": key, (key): "c" },
                depends_on: [&vpc, "other"], protect: true, retain: true, timeout: "1h 30m",
                create_before_destroy: true, ignore_changes: ["versioning"], moved_from: "old",
                customConfig: { Native: { Depth: 2 } },
            };
            let tags = HashMap::from([("x".to_owned(), "y".to_owned())]);
            resource Bucket { id: "c", region: "a", tags: &tags, depends_on: &vpc };
        }
    });
    let tags = json!({ "team": "web", "a/b": "computed", "computed": "c" });
    let body = json!({ "name": "named", "tags": tags, "Native": { "Depth": 2 } });
    assert_eq!(declared.body("b"), body);
    let lifecycle = &declared.lowered("b").lifecycle;
    assert!(lifecycle.protect && lifecycle.retain && lifecycle.create_before_destroy);
    assert_eq!(lifecycle.depends_on, ["net", "other"]);
    assert_eq!(lifecycle.ignore_changes, ["versioning"]);
    assert_eq!(lifecycle.timeout, Some(Duration::from_secs(5400)));
    assert_eq!(declared.0.moves[0].from, "old");
    assert_eq!(declared.body("c"), json!({ "tags": { "x": "y" } }));
}

#[test]
fn a_computed_choice_is_read_in_any_case_and_checked() {
    let with = |engine: &str| {
        attempt(|_, cloud| {
            infra! { cloud =>
                resource Database { id: "db", network: network(cloud), engine, version: "8" };
            }
        })
    };
    assert_eq!(with("MySQL").get::<Database>("db").engine, Engine::Mysql);
    let wrong = with("postgress");
    assert_eq!(wrong.errors(), [r#"db: `engine`: "postgress" is not one of its choices"#]);
    assert_eq!(wrong.0.problems.errors[0].next_step(), Some(r#"did you mean "postgres"?"#));
}

#[test]
fn all_errors_are_reported_together_each_at_its_own_line() {
    let start = line!();
    let declared = attempt(|_, cloud| {
        infra! { cloud =>
            resource Vpc { id: "a", cidr: "10.0.0.1/8", region: "r" };
            resource Bucket { id: "a", region: "r" };
            resource Bucket { id: "a b", region: "r" };
            resource Bucket { id: "c", region: "r", timeout: "soon" };
        }
    });
    let mut found: Vec<_> = (declared.0.problems.errors.iter())
        .map(|error| (error.location().unwrap().line() - start, error.message()))
        .collect();
    found.sort_unstable();
    assert_eq!(
        found,
        [
            (3, r#"`cidr`: "10.0.0.1/8" has bits set after its prefix"#),
            (4, "this id is declared twice"),
            (5, r#"the id "a b" has a space, a `#` or a control character"#),
            (6, r#"`timeout`: "soon" is not a length of time"#),
        ]
    );
}

#[test]
fn a_lookup_stands_for_the_resource_that_it_finds() {
    let declared = declare(|_, cloud| {
        infra! { cloud =>
            let network = resource ExistingVpc { id: "net", name: "office", region: "us-east" };
            let zone = resource ExistingDnsZone { id: "zone", domain: "Example.com." };
            resource Volume { id: "disk", network, size_gb: 10 };
            resource DnsRecord { id: "www", zone, host: "www", values: ["192.0.2.1"] };
        }
    });
    let network = &declared.get::<Volume>("disk").network;
    assert!(network.declared().is_none());
    assert_eq!(network.region().as_str(), "us-east");
    assert_eq!(declared.get::<DnsRecord>("www").fqdn(), "www.example.com");
}
