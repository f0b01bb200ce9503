//! Each guard, where it holds and where it does not.

use kyku::provider::Health;

use super::*;
use crate::fixture::{NAMED, TAGGED};
use crate::observed::Stray;

#[test]
fn protect_refuses_a_delete_and_a_replace() {
    let (delete, replace) = ("would delete it", "would replace it");
    for (before, words, after, expected) in [
        ("a protect", "", "", "declare it again without `protect`"),
        ("a protect", "destroy", "a protect", "leave it out with `--exclude`"),
        ("a", "destroy", "a protect", delete),
        ("a protect", "", "a protect size=1", "undo the edit"),
        ("a protect", "replace=a", "a protect", replace),
        ("a protect", "", "a protect size=1 beside", replace),
        ("a protect retain", "", "a protect retain size=1", replace),
        ("a protect", "", "a lookup name=x", delete),
        ("n; a protect in=n", "", "n size=1; a protect in=n", replace),
        ("c; a protect on=c", "", "c size=1; a protect on=c", replace),
        ("a protect rule=1", "destroy target=a#rule", "a protect rule=1", delete),
        ("a protect rule=1", "target=a#rule", "", delete),
        ("a protect rule=1", "", "a protect rule=1 size=1", "its part `rule`: it is protected"),
    ] {
        Case::applied(before).asking(words).refuses(after, expected);
    }
    let deleting = Case::applied("a").record("a", |it| it.status = Status::Deleting);
    deleting.refuses("a protect", "an earlier run began to delete it");
}

#[test]
fn protect_allows_what_loses_nothing() {
    for (before, after, expected) in [
        ("a protect", "a protect note=x", "a: Update"),
        ("a protect rule=1", "a protect rule=2", "a#rule: Replace"),
        ("a protect rule=1", "a protect", "a#rule: Delete"),
        ("a protect", "a size=1", "a: Replace"),
        ("a protect retain", "", "a: Delete, forgetting"),
    ] {
        Case::applied(before).steps(after, expected);
    }
    Case::applied("a protect").gone("a").steps("", "a: Delete, forgetting");
    // Its twin is held, but that does not make its rule the resource.
    let with_twin = Case::applied("a protect rule=1").second("a", Status::Twin);
    with_twin.steps("a protect", "a#rule: Delete");
}

#[test]
fn a_part_that_holds_data_is_guarded_like_its_resource() {
    let case = || {
        Case::applied("a rule=1 protect")
            .record("a#rule", |it| (it.kind, it.adopted) = ("disk".to_owned(), true))
    };
    case().refuses("a protect", "it is protected");
    case().steps("a retain", "a#rule: Delete, forgetting; a: Record");
}

#[test]
fn retain_forgets_the_resource_and_not_a_rule_that_changes() {
    for (before, words, after, expected) in [
        ("a retain rule=1", "", "", "a#rule: Delete, forgetting; a: Delete, forgetting"),
        ("a", "destroy", "a retain", "a: Delete, forgetting"),
        ("a retain", "destroy", "a", "a: Delete"),
        ("a retain", "", "a retain size=1", "a: Replace, forgetting"),
        ("a retain rule=1", "", "a retain", "a#rule: Delete"),
        ("a sort=disk retain", "", "", "a: Delete, forgetting"),
        ("a sort=named retain", "", "a sort=named retain name=new", "a: Replace, forgetting"),
        (
            "c; a sort=named retain on=c",
            "",
            "c size=1; a sort=named retain on=c",
            "a: Replace, forgetting; c: Replace",
        ),
    ] {
        Case::applied(before).asking(words).steps(after, expected);
    }
}

#[test]
fn the_name_of_a_retained_object_is_not_taken() {
    let case = Case::applied("a sort=named name=x retain");
    case.refuses("a sort=named name=x retain size=1", "remove `retain: true`");
    case.refuses("b sort=named name=x", "add `moved_from: \"a\"`");
    case.gone("a").steps("b sort=named name=x", "a: Delete, forgetting; b: Create");
}

#[test]
fn a_new_id_for_the_same_name_is_pointed_to_moved_from() {
    let case = Case::applied("a sort=named name=x");
    assert!(warnings(&case.plan("b sort=named name=x")).contains("moved_from: \"a\""));
    assert_eq!(warnings(&case.plan("b sort=named name=y")), "");
    assert_eq!(warnings(&case.plan("a sort=named name=x size=1")), "");
    assert_eq!(warnings(&case.plan("a sort=named name=y; b sort=named name=x")), "");
    let two = Case::applied("a sort=named name=x; b sort=named name=y");
    assert_eq!(warnings(&two.plan("b sort=named name=x")), "");
}

#[test]
fn a_kinds_own_check_goes_by_what_is_declared_now() {
    let refusal = "would lose its data";
    Case::applied("a sort=disk").refuses("", refusal);
    Case::applied("a sort=disk").refuses("a sort=disk size=1", refusal);
    Case::applied("a sort=disk discard").refuses("a sort=disk size=1", refusal);
    assert!(Case::applied("a sort=disk discard").steps("", "a: Delete").resources[0].loses_data);
    Case::applied("a sort=disk").steps("a sort=disk size=1 discard", "a: Replace");
    Case::applied("a sort=disk").asking("destroy").steps("a sort=disk discard", "a: Delete");

    let case = |status, health: Health| {
        Case::applied("a sort=disk")
            .record("a", |it| it.status = status)
            .object("a", |it| it.health = health)
    };
    case(Status::Creating, Health::Failed("no room".into())).steps("", "a: Delete");
    case(Status::Ready, Health::Failed("no room".into())).refuses("", refusal);
    case(Status::Creating, Health::Ready).refuses("", refusal);
}

#[test]
fn every_guard_holds_for_twins_and_leftovers() {
    for status in [Status::Twin, Status::Ready] {
        let case = |stack| Case::applied(stack).second("a", status);
        case("a").steps("a", "a#~x: Delete");
        case("a retain").steps("a retain", "a#~x: Delete, forgetting");
        case("a retain").steps("a", "a#~x: Delete, forgetting; a: Record");
        for stack in ["a protect", "a sort=disk"] {
            assert!(warnings(&case(stack).steps(stack, "")).contains("second is left as it is"));
            case(stack).asking("destroy").refuses(stack, "its superseded object");
            case(stack).refuses("", "its superseded object");
        }
    }
}

#[test]
fn only_an_object_with_this_stacks_and_this_parts_mark_is_changed() {
    let marked = |stack: &str, id: &str, token: &str| {
        Case::applied("a")
            .object("a", |it| it.mark = Some(Mark::new(stack, &key(id).address, token)))
    };
    for (case, expected) in [
        (Case::applied("a").object("a", |it| it.mark = None), "lost this stack's tag"),
        (marked("theirs", "a", "token-a"), "the tag of another stack, theirs"),
        (marked(PREFIX, "b", "token-b"), "is tagged as another resource"),
        (
            marked(PREFIX, "b", "").record("a", |it| it.token.clear()),
            "is tagged as another resource",
        ),
    ] {
        for stack in ["", "a size=1", "a note=x"] {
            case.refuses(stack, expected);
        }
        assert!(warnings(&case.steps("a", "")).contains(expected));
    }
    // It has moved, or a newer state has given it another token.
    marked(PREFIX, "earlier", "token-a").steps("", "a: Delete");
    marked(PREFIX, "earlier", "token-a").steps("a", "a: Tidy");
    marked(PREFIX, "a", "newer").steps("", "a: Delete");
    let adopted =
        Case::applied("a").object("a", |it| it.mark = None).record("a", |it| it.adopted = true);
    adopted.steps("", "a: Delete");
}

#[test]
fn an_unmarked_object_that_has_another_records_name_is_not_deleted() {
    let renamed = |sort: &str, name: &'static str| {
        Case::applied(&format!("a sort={sort}; b sort={sort}"))
            .object("a", move |it| it.config["name"] = name.into())
            .asking("destroy target=a")
    };
    renamed("unmarked", "b").refuses("", "has the name of `b`");
    renamed("unmarked", "a").steps("", "a: Delete");
    renamed("unmarked", "renamed-by-hand").steps("", "a: Delete");
    renamed("named", "b").steps("", "a: Delete");
}

#[test]
fn a_stray_blocks_a_create_of_its_id_and_kind() {
    let case = |before, kind, id: &str| {
        let mut case = Case::applied(before);
        let object = Object::new("stray", kyku::Json::Null).mark(Some(Mark::new(
            PREFIX,
            &key(id).address,
            "t",
        )));
        case.observed.strays.push(Stray {
            provider: "things".into(),
            kind,
            scope: kyku::Json::Null,
            object,
        });
        case
    };
    case("", &TAGGED, "a").refuses("a", "another stack of the same name");
    case("a", &TAGGED, "a").refuses("a size=1", "import --strays");
    case("a", &TAGGED, "a").steps("a note=x", "a: Update");
    case("", &TAGGED, "b").steps("a", "a: Create");
    case("", &NAMED, "a").steps("a", "a: Create");
}

#[test]
fn create_before_destroy_needs_two_names() {
    let case = Case::applied("a sort=named name=x rule=1");
    case.refuses("a sort=named name=x rule=1 size=1 beside", "side by side");
    case.steps("a sort=named name=y rule=1 beside", "a#rule: Replace; a: ReplaceBeside");
    Case::applied("a sort=named").steps("a sort=named size=1 beside", "a: ReplaceBeside");
    Case::applied("c; a on=c").steps("c size=1; a on=c beside", "a: Replace; c: Replace");
}
