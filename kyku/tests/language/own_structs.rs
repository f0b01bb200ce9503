//! A struct of the user's own, named like a nested type, is ordinary Rust inside `infra!`.

use kyku::prelude::*;

use crate::toy::{Toy, attempt, declare, network};

/// It has a field of Kyku's `Listener`, and no other.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Listener {
    port: u16,
}

#[derive(Debug, Default, PartialEq)]
struct Rule<'a> {
    name: &'a str,
    owner: String,
    peers: Vec<String>,
    ports: &'static [u16],
    pair: [&'a str; 2],
    limit: Option<u8>,
    r#type: u8,
}

impl Rule<'_> {
    /// Not the builder that `infra!` looks for.
    fn builder() -> u8 {
        7
    }
}

#[test]
fn its_literal_is_read_as_rust_reads_it() {
    declare(|_, cloud| {
        let (name, port) = (String::from("ssh"), 22);
        infra! { cloud =>
            let rule = Rule {
                name: &name,
                owner: "ops".into(),
                peers: vec!["a".into(), name.clone()],
                ports: &[22, 2222],
                pair: ["x", &name],
                limit: None,
                r#type: Rule::builder(),
            };
            let copy = Rule { limit: Some(1), ..Rule::default() };
            let listeners = [Listener { port }, Listener { port: 80 }];
            Listener { port: 443 }.port.checked_add(1).unwrap();
            assert_eq!(listeners.map(|it| it.port), [22, 80]);
            assert_eq!(copy.limit, Some(1));
            let expected = self::Rule {
                name: "ssh",
                owner: "ops".into(),
                peers: vec!["a".into(), "ssh".into()],
                ports: &[22, 2222],
                pair: ["x", "ssh"],
                limit: None,
                r#type: 7,
            };
            assert_eq!(rule, expected);
        }
    });
}

#[test]
fn it_is_matched_by_every_kind_of_pattern() {
    struct Site {
        front: Listener,
    }
    let declared = declare(|_, cloud| {
        let all = [80, 443, 8080].map(|port| Listener { port });
        infra! { cloud =>
            let mut seen = Vec::new();
            let Listener { port } = all[0];
            let [Listener { port: first }, ..] = all;
            let (Listener { port: second }, _): (Listener, u8) = (all[1], 0);
            let Site { front: Listener { port: mut third } } = Site { front: all[2] };
            seen.extend([port, first, second, third]);
            Listener { port: third } = all[0];
            if let Some(&Listener { port }) = all.last() {
                seen.extend([third, port]);
            }
            let sum = all.iter().fold(0, |sum, Listener { port }| sum + port);
            let add = |Listener { port }, more: u16| port + more;
            seen.extend([sum, add(all[0], 1)]);
            assert_eq!(seen, [80, 80, 443, 8080, 80, 8080, 8603, 81]);
            assert!(matches!(all[0], Listener { port: 80 }));

            for (index, Listener { port }) in all.into_iter().enumerate() {
                let listener = Listener { port };
                match listener {
                    Listener { port: 80 } | Listener { port: 81 } => {
                        resource Bucket { id: format!("plain-{index}"), region: "a" };
                    }
                    Listener { port } if port < 1024 => drop(resource Bucket { id: "low", region: "a" }),
                    | Listener { port: _ } => drop(resource Bucket { id: "high", region: "a" }),
                }
            }
        }
    });
    assert_eq!(declared.ids(), ["plain-0", "low", "high"]);
}

#[test]
fn items_inside_a_block_are_left_alone() {
    declare(|_, cloud| {
        infra! { cloud =>
            struct NodePool { name: &'static str }
            enum Step { Rule { ports: u16 } }
            const WEB: Listener = Listener { port: 80 };
            fn next(Listener { port }: Listener) -> Listener {
                Listener { port: port + 1 }
            }
            impl Default for NodePool {
                fn default() -> Self {
                    NodePool { name: "default" }
                }
            }
            let Step::Rule { ports } = Step::Rule { ports: next(WEB).port };
            let pools = [NodePool::default(), NodePool { name: "more" }];
            assert_eq!((ports, pools.map(|it| it.name)), (81, ["default", "more"]));
        }
    });
}

#[test]
fn a_module_takes_it_in_a_field() {
    #[derive(Resource)]
    #[resource(module)]
    struct Ports {
        listeners: Vec<Listener>,
    }

    impl Module<Toy> for Ports {
        fn build(self, scope: &Scope<Toy>) -> Result<()> {
            infra! { scope =>
                for Listener { port } in self.listeners {
                    resource Bucket { id: port.to_string(), region: "a" };
                }
            }
            Ok(())
        }
    }

    let declared = declare(|_, cloud| {
        infra! { cloud => resource Ports { id: "ports", listeners: [Listener { port: 80 }] }; }
    });
    assert_eq!(declared.ids(), ["ports/80"]);
}

#[test]
fn a_nested_type_of_the_users_own_still_has_the_short_form() {
    #[derive(Clone, Resource)]
    #[resource(nested)]
    struct Rule {
        path: String,
        #[resource(default = 200)]
        status: u16,
        headers: Option<std::collections::BTreeMap<String, String>>,
    }

    declare(|_, cloud| {
        infra! { cloud =>
            let plain = Rule { path: "/", headers: None };
            let mapped = Rule { path: "/old", status: 301, headers: { location: "/" } };
            assert_eq!((plain.path.as_str(), plain.status, plain.headers), ("/", 200, None));
            assert_eq!(mapped.headers.unwrap()["location"], "/");
        }
    });
}

#[test]
fn kykus_own_takes_each_form_of_list_in_any_expression() {
    use kyku::resources::Rule;
    let line = line!();
    let declared = attempt(|_, cloud| {
        infra! { cloud =>
            let admin = resource SecurityGroup { id: "admin", network: network(cloud) };
            let on = |ports: u16| Rule { ports, peers: &["::/0", "10.0.0.0/8"] };
            let rules = [
                on(22),
                Rule { ports: 1, peers: &["::/0", &admin] },
                if admin.id().as_str().is_empty() || line == 0 { on(0) } else {
                    Rule { protocol: "icmp", ports: None, peers: vec![&admin, "::/0"] }
                },
            ];
            assert_eq!(rules.map(|rule| rule.peers.len()), [2; 3]);
            Rule { protocol: "sctp".to_owned(), peers: ["::/0"] };
        }
    });
    let [error] = declared.0.problems.errors.as_slice() else { panic!("{:?}", declared.errors()) };
    assert!(error.message().contains("is not one of its choices"), "{error}");
    assert_eq!(error.location().unwrap().line(), line + 13);
}
