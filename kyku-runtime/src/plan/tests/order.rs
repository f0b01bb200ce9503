//! Each ordering rule, and what gives way in a cycle.

use kyku::provider::KeyPath;

use super::*;

#[track_caller]
fn check(before: &str, after: &str, expected: &str) -> Plan {
    let plan = Case::applied(before).plan(after);
    assert_eq!(rounds(&plan), expected, "{before} -> {after}");
    plan
}

#[test]
fn objects_come_after_what_they_need_and_go_before_it() {
    check("", "a; b in=a; c at=b; d", "+a +d | +b | +c");
    check("a; b in=a; c at=b; d", "", "-c -d | -b | -a");
    check("a; b in=a", "a size=1; b in=a", "-b | -a | +a | +b");
    // Through a part that does not change.
    check("a; b in=a; c in=b", "a note=x; b in=a; c in=b note=x", "~a | ~c");
}

#[test]
fn an_object_goes_before_what_it_reached_through_lookups() {
    check("a; x lookup name=x in=a; y lookup name=y in=x; b in=y", "", "-b | -a");
}

#[test]
fn a_replace_deletes_first_unless_asked_not_to() {
    check("a", "a size=1", "-a | +a");
    check("a", "a size=1 beside", "+a | -a");
    check("a; b at=a", "a size=1; b at=a", "-a | +a | ~b");
    check("a; b at=a", "a size=1 beside; b at=a", "+a | ~b | -a");
}

#[test]
fn users_move_away_before_a_delete() {
    check("a; b at=a", "b", "~b | -a");
    check("a sort=held; b at=a", "b", "~b | -a");
}

#[test]
fn a_kinds_deletes_come_before_its_creates_and_need_not_succeed() {
    let plan = check("a", "b", "-a | +b");
    assert!(plan.tasks.iter().flat_map(|task| &task.after).all(|wait| !wait.must_succeed));
    check("a; c", "b", "-a -c | +b");
    check("a", "b sort=named", "+b -a");
    check("a; b", "b note=x", "-a ~b");
    // Only a plain delete is waited for.
    check("a", "a size=1; b", "+b -a | +a");
}

#[test]
fn that_courtesy_gives_way_to_a_user_that_must_move() {
    let plan = check("a; u sort=named at=a", "b; u sort=named at=b", "+b | ~u | -a");
    assert_eq!(warnings(&plan), "");
}

#[test]
fn a_name_is_freed_before_it_is_taken() {
    let named = "a sort=named name=x; b sort=named name=y";
    check(named, "a sort=named name=z beside; b sort=named name=x beside", "+a | -a | +b | -b");
    // An update may take a name too.
    let mut case = Case::applied("a sort=named name=x; b sort=named name=x2");
    case = case.record("b", |it| {
        it.config.set(KeyPath::dotted("name").segments(), Some(Data::Plain("x".into())))
    });
    assert_eq!(rounds(&case.plan("b sort=named name=x note=new")), "-a | ~b");
    // Its user cannot move first, which the cloud allows.
    let plan = check("a sort=named name=x; u at=a", "b sort=named name=x; u at=b", "-a | +b | ~u");
    assert!(!warnings(&plan).contains("may refuse"));
}

#[test]
fn a_replace_creates_first_where_its_user_holds_it() {
    let plan = check("a sort=held; u at=a", "a sort=held size=1; u at=a", "+a | ~u | -a");
    assert!(plan.steps[0].body.has_unknown(), "it gets a name of its own");
    assert_eq!(warnings(&plan), "");
    // What is inside an object that creates first does so too.
    check("a; b sort=named in=a", "a size=1; b sort=named in=a beside", "+a | +b | -b | -a");
}

#[test]
fn an_order_that_the_cloud_may_refuse_is_warned_of() {
    let plan =
        check("a sort=held name=x; u at=a", "a sort=held name=x size=1; u at=a", "-a | +a | ~u");
    assert!(
        warnings(&plan)
            .contains("no order lets `u` go or move away first, so the cloud may refuse")
    );
}

#[test]
fn a_leftover_goes_once_its_successor_is_ready() {
    let plan = Case::applied("a").second("a", Status::Ready).plan("a note=x");
    assert_eq!(rounds(&plan), "~a | -a#~x");
}

#[test]
fn what_lives_in_a_cluster_goes_before_the_new_one_comes() {
    check("c; a on=c", "c size=1 beside; a on=c", "-a | +c | +a -c");
    check("c; a on=c", "c note=x; a on=c size=1", "-a ~c | +a");
}

#[test]
fn one_object_of_a_kind_is_replaced_before_its_siblings_are_deleted() {
    let plan = Case::applied("a; b; c; d sort=named")
        .plan("a size=1; b size=1; c size=1; d sort=named size=1");
    let rounds = rounds(&plan);
    let sizes: Vec<_> = rounds.split(" | ").map(|round| round.split(' ').count()).collect();
    assert_eq!(sizes, [2, 2, 2, 2], "{rounds}");
    assert!(rounds.split(" | ").next().unwrap().contains("-d"), "{rounds}");
    assert!(plan.tasks.iter().flat_map(|task| &task.after).all(|wait| wait.must_succeed));
    check("a; b", "a size=1 beside; b size=1 beside", "+a +b | -a -b");
}

#[test]
fn a_hard_cycle_is_refused_with_a_way_out_and_blocks_nothing_else() {
    let case = |words| Case::applied("a sort=named name=x; b sort=named name=y; c").asking(words);
    let swapped = "a sort=named name=y beside; b sort=named name=x beside; c note=x";
    for words in ["", "target=a", "target=b"] {
        case(words).refuses(swapped, "have no order in which each step can succeed");
    }
    case("target=c").steps(swapped, "c: Update");
    case("exclude=a").steps(swapped, "c: Update");
    // The way out.
    case("").steps(
        "a sort=named name=z beside; b sort=named name=x beside; c",
        "a: ReplaceBeside; b: ReplaceBeside",
    );
}
