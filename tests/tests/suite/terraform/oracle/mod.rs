//! The same edits, made with Kyku and with OpenTofu, give the same actions and the same objects.
//!
//! Each group of types is a stack in `src/stacks/terraform/oracle`, and a file in `fixtures/oracle`.
//! The actions that both tools agree on are kept as a snapshot, so that a stage cannot come to test
//! nothing unseen.

mod aws;
mod files;
mod kubernetes;
mod objects;
mod pair;
mod postgresql;
mod tofu;

use std::collections::BTreeSet;

/// The resource types that a configuration declares.
fn types_in(configuration: &str) -> BTreeSet<&str> {
    let declared = configuration.lines().filter_map(|line| line.strip_prefix("resource \""));
    declared.filter_map(|rest| rest.split('"').next()).collect()
}

/// Each group's own test checks that both tools created every type that it declares.
#[test]
fn the_groups_have_25_types_or_more_of_every_provider() {
    let groups = [aws::GROUP, files::GROUP, kubernetes::GROUP, postgresql::GROUP];
    let types: BTreeSet<_> = groups.iter().flat_map(|it| types_in(it.configuration)).collect();
    assert!(types.len() >= 25, "only {types:?}");
    let providers: BTreeSet<_> = types.iter().filter_map(|name| name.split('_').next()).collect();
    let all =
        ["archive", "aws", "helm", "kubernetes", "local", "postgresql", "random", "time", "tls"];
    assert_eq!(providers, all.into());
}
