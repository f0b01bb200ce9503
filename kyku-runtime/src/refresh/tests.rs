//! Recovery: what the next run makes of requests that were cut short, lost or late.

use kyku::__private::Address;
use kyku::provider::{Failure, Mark};

use crate::fixture::{Fault, Request, Site, Spec};
use crate::ops;
use crate::plan::Options;
use crate::state::{LostCreate, Record, State, Status};

const LONG_AGO: &str = "2020-01-01T00:00:00Z";

fn kill_after(site: &Site, changes: usize, stack: &str) {
    site.kill_after(changes, stack, &Options::default());
}

fn land(site: &Site) {
    site.cloud.contents().land_all();
}

/// Changes the state file's bytes, as a `git pull` does.
fn pull(site: &Site) {
    site.edit_state(|state| {
        state.extra_metadata.insert("pulled".to_owned(), true.into());
    });
}

#[track_caller]
fn settles(site: &Site, stack: &str, records: &[&str]) {
    site.apply(stack).unwrap();
    assert_eq!(site.records(), records);
    let ids: Vec<_> = records.iter().map(|it| it.split_once('=').unwrap().1).collect();
    assert_eq!(site.object_ids(), ids);
    assert!(site.plan(stack).unwrap().is_empty());
}

#[test]
fn a_create_that_was_cut_short_is_taken_up_or_made_again() {
    for stack in ["a", "a sort=unmarked"] {
        let site = Site::new();
        kill_after(&site, 1, stack);
        land(&site);
        settles(&site, stack, &["a=o1"]);
        assert!(site.state().lost_creates.is_empty());

        let site = Site::new();
        kill_after(&site, 1, stack);
        settles(&site, stack, &["a=o1"]);
        land(&site);
        settles(&site, stack, &["a=o1"]);
        assert!(site.state().lost_creates.is_empty());
    }
}

#[test]
fn a_create_that_lands_after_its_declaration_is_removed_is_deleted() {
    for stack in ["a", "a sort=unmarked"] {
        let site = Site::new();
        kill_after(&site, 1, stack);
        site.apply("").unwrap();
        land(&site);
        assert_eq!(site.object_ids(), ["o1"]);
        settles(&site, "", &[]);
    }
}

#[test]
fn a_late_object_takes_the_place_of_one_that_is_gone() {
    let site = Site::new();
    site.cloud.contents().faults = vec![Fault::Late];
    site.apply("a sort=disk protect").unwrap();
    land(&site);
    site.cloud.contents().objects.remove("o1");
    settles(&site, "a sort=disk protect", &["a=o2"]);
}

#[test]
fn each_request_of_unknown_outcome_is_looked_for() {
    for (stack, faults, lost) in [
        ("a", vec![Fault::Unanswered], 0),
        ("a", vec![Fault::Late], 1),
        ("a", vec![Fault::Late, Fault::Unanswered], 1),
        ("a sort=unmarked", vec![Fault::Late, Fault::Late], 2),
        ("a rule=1", vec![Fault::None, Fault::Late], 0),
    ] {
        let site = Site::new();
        site.cloud.contents().faults = faults;
        site.apply(stack).unwrap();
        assert_eq!(site.state().lost_creates.len(), lost, "{stack}");
        if lost > 0 {
            land(&site);
            site.apply(stack).unwrap();
            settles(&site, stack, &["a=o1"]);
        }
    }
}

#[test]
fn a_create_that_fails_in_doubt_is_still_looked_for() {
    let (then_refused, never_answered) = (vec![Fault::Late, Fault::Refused], vec![Fault::Late; 8]);
    for (stack, faults, is_open, lost) in [
        ("a", &then_refused, false, 1),
        ("a", &never_answered, true, 7),
        ("a sort=unmarked", &never_answered, false, 8),
    ] {
        let site = Site::new();
        site.cloud.contents().faults.clone_from(faults);
        site.apply(stack).unwrap_err();
        assert_eq!(site.store.contents().journal.is_empty(), !is_open);
        assert_eq!(site.state().lost_creates.len(), lost);
        land(&site);
        site.apply(stack).unwrap();
        assert_eq!((site.records().len(), site.object_ids().len()), (1, 1));
    }
    let site = Site::new();
    site.cloud.contents().faults = vec![Fault::Refused];
    site.apply("a sort=unmarked").unwrap_err();
    assert!(site.state().lost_creates.is_empty() && site.store.contents().journal.is_empty());
}

#[test]
fn a_search_that_cannot_be_made_is_not_taken_for_one_that_found_nothing() {
    let site = Site::new();
    kill_after(&site, 1, "a sort=unmarked");
    site.apply("").unwrap();
    site.cloud.contents().find_failure = Some(Failure::Fatal);
    assert!(site.plan("").is_ok());
    site.cloud.contents().find_failure = Some(Failure::Unreachable);
    assert!(site.plan("").unwrap_err().contains("cannot tell what an unfinished run made"));
}

#[test]
fn a_lost_create_is_searched_for_by_its_own_provider_alone() {
    let (site, stack) = (Site::new(), "c; a sort=unmarked on=c");
    kill_after(&site, 2, stack);
    site.apply(stack).unwrap();
    site.cloud.contents().searches = 0;
    site.plan(stack).unwrap();
    assert_eq!(site.cloud.contents().searches, 1);
}

#[test]
fn what_someone_else_made_under_that_name_is_left_alone() {
    let site = Site::new();
    kill_after(&site, 1, "a sort=unmarked");
    site.apply("").unwrap();
    land(&site);
    site.cloud.contents().objects.get_mut("o1").unwrap().config["size"] = 7.into();
    assert!(site.apply("").unwrap().is_empty());
}

#[test]
fn a_lost_create_is_looked_for_until_it_is_long_past() {
    let site = Site::new();
    kill_after(&site, 1, "a");
    let destroyed = site.apply_with("", &Options { destroy: true, ..Options::default() }).unwrap();
    assert!(destroyed.warnings[0].message.contains("may yet appear"));
    site.edit_state(|state| state.lost_creates[0].record.created_at = LONG_AGO.to_owned());
    site.apply("").unwrap();
    assert!(site.state().lost_creates.is_empty());
    land(&site);
    let refreshed = site.run(&[], async |context| ops::refresh::refresh(context).await.unwrap().1);
    assert_eq!(refreshed.strays.len(), 1);
}

#[test]
fn a_twin_is_known_by_its_token_alone() {
    let make_twin = |site: &Site| {
        let twin = site.cloud.contents().objects["o1"].clone();
        site.cloud.contents().objects.insert("twin".to_owned(), twin);
    };
    let site = Site::with("a");
    make_twin(&site);
    settles(&site, "a", &["a=o1"]);

    let site = Site::with("a retain");
    make_twin(&site);
    site.apply("a retain").unwrap();
    assert_eq!(site.object_ids(), ["o1", "twin"]);
    assert!(site.plan("a retain").unwrap().strays.is_empty());

    // An older state has only the token of a lost create.
    let site = Site::with("a; b");
    site.edit_state(|state| {
        let (key, Record { kind, token, .. }) = state.records.pop_first().unwrap();
        let record = Record { kind, token, ..Record::default() };
        state.lost_creates.push(LostCreate { address: key.address, record });
    });
    site.apply("b").unwrap();
    assert_eq!((site.records().len(), site.object_ids().len()), (1, 1));
}

#[test]
fn a_replace_that_was_cut_short_keeps_its_new_object_over_another_state() {
    for (stack, changes) in [("a size=1", 2), ("a size=1 beside", 1), ("a size=1 beside", 2)] {
        let site = Site::with("a");
        kill_after(&site, changes, stack);
        land(&site);
        pull(&site);
        settles(&site, stack, &["a=o2"]);
    }
    let site = Site::with("a retain");
    kill_after(&site, 1, "a retain size=1");
    land(&site);
    pull(&site);
    site.apply("a retain size=1").unwrap();
    assert_eq!((site.records(), site.object_ids().len()), (vec!["a=o2".to_owned()], 2));
}

#[test]
fn what_another_branch_has_made_stays_if_it_is_alive() {
    for (is_alive, expected) in [(true, "a=o2"), (false, "a=o1")] {
        let (site, theirs) = (Site::new(), Site::new());
        let theirs = Site { cloud: site.cloud.clone(), ..theirs };
        kill_after(&site, 1, "a");
        let ours = site.cloud.contents().land(0).unwrap();
        let ours = site.cloud.contents().objects.remove_entry(&ours).unwrap();
        theirs.apply("a").unwrap();
        site.cloud.contents().objects.extend([ours]);
        if !is_alive {
            site.cloud.contents().objects.remove("o2");
        }
        site.store.contents().state = theirs.state_text();
        settles(&site, "a", &[expected]);
    }
}

#[test]
fn where_ids_are_names_the_new_object_takes_the_old_ones_record() {
    use super::recover::take_up;
    use crate::fixture::{RULE, TAGGED, UNMARKED};

    let address = |text| Address::parse(text).unwrap();
    for (kind, stored_at, status, expected) in [
        (&TAGGED, "a", Status::Ready, "a=new"),
        (&TAGGED, "b", Status::Ready, "a=new"),
        (&UNMARKED, "a", Status::Deleting, "a=new"),
        (&UNMARKED, "b", Status::Deleting, "a=new"),
        (&UNMARKED, "a", Status::Ready, "a=old"),
        (&UNMARKED, "b", Status::Ready, "b=old"),
        (&RULE, "a", Status::Ready, "a=old"),
        (&RULE, "b", Status::Ready, "a=new b=old"),
    ] {
        let record =
            |token: &str| Record { id: "name".into(), token: token.into(), ..Record::default() };
        let mut state = State::default();
        state.supersede(&address(stored_at), Record { status, ..record("old") });
        take_up(&mut state, &address("a"), record("new"), kind);
        let tokens: Vec<_> =
            state.records.iter().map(|(at, it)| format!("{at}={}", it.token)).collect();
        assert_eq!(tokens.join(" "), expected, "{} at {stored_at}", kind.name);
    }
}

#[test]
fn a_delete_that_was_sent_is_finished_first() {
    for is_pulled in [false, true] {
        let site = Site::with("a");
        kill_after(&site, 1, "");
        if is_pulled {
            pull(&site);
        }
        site.apply("a").unwrap();
        land(&site);
        settles(&site, "a", &["a=o2"]);
    }
}

#[test]
fn a_delete_that_was_refused_or_is_long_past_forces_nothing() {
    let site = Site::with("a");
    site.cloud.contents().faults = vec![Fault::Refused];
    site.apply("").unwrap_err();
    settles(&site, "a", &["a=o1"]);

    site.cloud.contents().faults = vec![Fault::Late, Fault::Refused];
    site.apply("").unwrap_err();
    assert_eq!(site.plan("a").unwrap().summary.replace, 1);
    site.edit_state(|state| {
        state.records.values_mut().for_each(|it| it.updated_at = LONG_AGO.into())
    });
    settles(&site, "a", &["a=o1"]);
}

#[test]
fn an_update_that_was_cut_short_is_undone_when_the_edit_is() {
    let site = Site::with("a phrase=old");
    kill_after(&site, 1, "a phrase=new");
    land(&site);
    settles(&site, "a phrase=old", &["a=o1"]);
    assert_eq!(site.cloud.contents().objects["o1"].config["phrase"], "old");

    let before = site.state_text();
    site.cloud.contents().faults = vec![Fault::Refused];
    site.apply("a phrase=new").unwrap_err();
    assert_eq!(site.state_text(), before);
}

#[test]
fn an_object_that_a_create_brought_back_is_finished_or_deleted() {
    let stack = "a sort=reviving note=new";
    for (earlier_id, then) in [("a", stack), ("earlier", stack), ("a", "")] {
        let site = Site::new();
        kill_after(&site, 1, stack);
        land(&site);
        let mark = Mark::new(&site.state().prefix, &Address::parse(earlier_id).unwrap(), "old");
        let mut contents = site.cloud.contents();
        let revived = contents.objects.get_mut("o1").unwrap();
        (revived.mark, revived.config["note"]) = (Some(mark), "old".into());
        drop(contents);
        settles(&site, then, if then.is_empty() { &[] } else { &["a=o1"] });
        let contents = site.cloud.contents();
        assert!(contents.objects.values().all(|it| it.config["note"] == "new"));
        let was_retagged = contents.sent.iter().any(|it| matches!(it, Request::Retag { .. }));
        assert_eq!(was_retagged, earlier_id != "a");
    }
}

#[test]
fn an_older_state_does_not_print_a_secret_that_came_later() {
    let site = Site::with("a note=plain");
    let older = site.fork();
    site.apply("a note=secret").unwrap();
    let secret = site.cloud.contents().objects["o1"].config["note"].clone();
    let drift =
        |site: &Site| site.plan("a note=plain").unwrap().changes[0].parts[0].fields[0].old.clone();
    assert_eq!(drift(&older), "[encrypted]");

    site.apply("a note=plain").unwrap();
    site.cloud.contents().objects.get_mut("o1").unwrap().config["note"] = "short".into();
    assert_eq!(drift(&site), "[encrypted]");
    assert_eq!(drift(&older), "[encrypted]");
    assert_ne!(secret, "plain");
}

#[test]
fn two_records_of_one_object_are_refused() {
    let site = Site::with("a rule=1; b rule=1");
    let share = |kind: &'static str| {
        site.edit_state(|state| {
            state
                .records
                .values_mut()
                .filter(|it| it.kind == kind)
                .for_each(|it| it.id = "o1".into());
        });
    };
    share("rule");
    assert!(site.plan("a; b").is_ok());
    share("tagged");
    assert!(site.plan("a; b").unwrap_err().contains("`a` and `b` both name the tagged o1"));
}

#[test]
fn strays_of_every_kind_are_found_by_what_creates_or_destroys() {
    let site = Site::with("a");
    let older = site.fork();
    site.apply("a; b sort=disk").unwrap();
    assert!(older.plan("a").unwrap().strays.is_empty());
    assert_eq!(older.plan("a; c").unwrap().strays[0].kind, "disk");
    let destroy = Options { destroy: true, ..Options::default() };
    assert_eq!(older.apply_with("a", &destroy).unwrap().strays.len(), 1);
    let imported =
        older.run(&Spec::parse_all(""), async |it| ops::import::strays(it).await.unwrap());
    assert_eq!(imported.strays.len(), 1);
}

#[test]
fn a_strange_token_counts_only_on_an_object_that_is_ours_and_was_marked_by_us() {
    use kyku::provider::Object;

    use crate::fixture::{TAGGED, UNMARKED};
    use crate::record_key::RecordKey;

    let key = RecordKey::parse("a").unwrap();
    for (kind, adopted, stack, token, is_taken) in [
        (&TAGGED, false, "ours", "strange", true),
        (&TAGGED, false, "ours", "known", false),
        (&TAGGED, false, "ours", "", false),
        (&TAGGED, false, "theirs", "strange", false),
        (&TAGGED, true, "ours", "strange", false),
        (&UNMARKED, false, "ours", "strange", false),
    ] {
        let mut record = Record { token: "known".into(), adopted, ..Record::default() };
        let object = Object::default().mark(Some(Mark::new(stack, &key.address, token)));
        super::recover::reconcile(&key, &mut record, kind, &object, "ours");
        assert_eq!(
            (record.later_token.is_some(), record.former_secrets.is_empty()),
            (is_taken, !is_taken)
        );
    }
}

#[test]
fn a_journal_holds_the_prefix_and_the_key_of_a_state_that_is_lost() {
    let site = Site::new();
    site.edit_state(|state| state.prefix = "earlier".to_owned());
    kill_after(&site, 1, "a phrase=v1");
    land(&site);
    site.store.contents().state = None;
    settles(&site, "a phrase=v1", &["a=o1"]);
    let state = site.state();
    assert_eq!(state.prefix, "earlier");
    let held = site.cloud.contents().objects["o1"].config["phrase"].clone();
    assert_eq!(state.generated["a-phrase"].value.reveal(), Some(held));
}
