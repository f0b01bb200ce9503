//! `--target`, `--exclude` and `--replace`.

use super::*;

#[test]
fn a_selection_has_what_its_targets_need_and_nothing_that_needs_what_is_excluded() {
    let chain = "a; b in=a; c in=b; d";
    for (before, words, after, expected) in [
        ("", "target=b", chain, "a: Create; b: Create"),
        ("", "exclude=b", chain, "a: Create; d: Create"),
        ("", "target=c target=d exclude=b", chain, "a: Create; d: Create"),
        (chain, "destroy target=b", chain, "b: Delete; c: Delete"),
        (chain, "destroy exclude=b", chain, "c: Delete; d: Delete"),
        ("", "target=m", "m/a; m/b; ma", "m/a: Create; m/b: Create"),
        ("", "target=a#rule", "a rule=1; b rule=1", "a#rule: Create; a: Create"),
        // A courtesy or a sibling is no need.
        ("a", "target=b", "b", "b: Create"),
        ("a; b", "target=a", "a size=1; b size=1", "a: Replace"),
        ("a; b", "target=b", "a size=1; b size=1", "b: Replace"),
        // What is left out is not refused either.
        ("a protect; b", "target=b", "", "b: Delete"),
        ("a rule=1; b", "replace=a", "a rule=1; b", "a#rule: Replace; a: Replace"),
        ("a rule=1; b", "replace=a#rule", "a rule=1; b", "a#rule: Replace"),
    ] {
        Case::applied(before).asking(words).steps(after, expected);
    }
}

#[test]
fn a_name_that_is_not_in_the_stack_is_refused() {
    let case = |words| Case::applied("web; old; lost").gone("lost").asking(words);
    case("target=wob").refuses("web", "did you mean `web`?");
    case("exclude=wob").refuses("web", "--exclude names `wob`");
    case("replace=old").refuses("web", "--replace names `old`");
    case("target=old").steps("web", "old: Delete");
    case("target=lost").steps("web", "lost: Delete, forgetting");
}
