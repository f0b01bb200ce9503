//! What the manual shows of Terraform providers is true.

use kyku_tests::project::Project;

const README: &str = include_str!("../../../../README.md");
const PAGE: &str = include_str!("../../../../docs/providers/terraform.md");
const COMPILED: [&str; 2] = [
    include_str!("../../../src/stacks/terraform/manual.rs"),
    include_str!("../../../src/stacks/terraform/language.rs"),
];

fn words(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn each_snippet_is_in_a_stack_that_compiles() {
    let blocks = [README, PAGE].into_iter().flat_map(|page| page.split("```rust,ignore").skip(1));
    let snippets: Vec<_> = blocks.map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(snippets.len(), 3);
    for snippet in snippets {
        assert!(COMPILED.iter().any(|source| words(source).contains(&words(snippet))), "{snippet}");
    }
    Project::new("terraform/manual-policy").flags("--sandbox").converge();
}

#[test]
fn the_readmes_plan_is_the_one_that_is_printed() {
    let shown = README.split("```text").find(|block| block.contains("(PostgresqlRole on")).unwrap();
    let plan = Project::new("terraform/readme").flags("--sandbox").run("plan").success();
    let changes = shown.split("Plan:").next().unwrap();
    assert!(changes.lines().count() > 5);
    plan.says(changes.trim());
}
