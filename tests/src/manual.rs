//! Every Rust snippet in the manual is a doc test.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    ci_and_teams: "docs/ci-and-teams.md",
    custom_config: "docs/custom-config.md",
    getting_started: "docs/getting-started.md",
    keys: "docs/keys.md",
    kubernetes: "docs/providers/kubernetes.md",
    library: "docs/library.md",
    modules: "docs/modules.md",
    policies: "docs/policies.md",
    terraform: "docs/providers/terraform.md",
    writing_a_provider: "docs/writing-a-provider.md",
}
