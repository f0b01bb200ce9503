//! The stacks that are run beside OpenTofu. Each has a twin in `fixtures/oracle`, and its stage is a
//! number: an edit that is made at one stage stays in the later ones.

mod aws;
mod files;
mod kubernetes;
mod postgresql;

use crate::stacks::Entry;

pub const STACKS: &[Entry] = &[
    ("oracle/aws", |stack, stage| aws::declare(stack, number(stage))),
    ("oracle/files", |stack, stage| files::declare(stack, number(stage))),
    ("oracle/kubernetes", |stack, stage| kubernetes::declare(stack, number(stage))),
    ("oracle/postgresql", |stack, stage| postgresql::declare(stack, number(stage))),
];

fn number(stage: &str) -> u32 {
    stage.parse().expect("the stage is a number")
}
