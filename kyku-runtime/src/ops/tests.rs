//! Whole commands on a cloud in memory: what a failure leaves, and what outputs then say.

use super::apply::Applied;
use super::edit;
use crate::fixture::{Fault, Request, Site, Spec};
use crate::plan::Options;
use crate::report::TallyEntry;

fn output(site: &Site, name: &str) -> Option<kyku::Json> {
    site.state().outputs.get(name).and_then(|data| data.reveal())
}

fn targeting(id: &str) -> Options {
    Options { targets: vec![id.to_owned()], ..Options::default() }
}

#[test]
fn what_the_cloud_can_be_asked_is_asked_before_any_delete() {
    let site = Site::with("a sort=named; b");
    assert!(site.apply("a sort=named size=99; b").unwrap_err().contains("no such size"));
    assert!(site.apply("a sort=named; c size=99").unwrap_err().contains("no such size"));

    let theirs = Site { cloud: site.cloud.clone(), ..Site::new() };
    theirs.edit_state(|state| state.prefix = "theirs".to_owned());
    theirs.apply("x sort=named").unwrap();
    site.cloud.contents().sent.clear();
    assert!(site.apply("a sort=named name=x; b").unwrap_err().contains("exists already"));
    assert!(site.cloud.contents().sent.is_empty());
    site.apply("a sort=named size=1; b").unwrap();
}

#[test]
fn after_a_create_fails_no_sibling_is_deleted_and_the_run_says_so() {
    let site = Site::with("a shown; b shown; c shown");
    let stack = Spec::parse_all("a size=98 shown; b size=98 shown; c size=98 shown; d sort=named");
    let Some(Ok(Applied::Failed(_, tally))) =
        site.apply_until(&stack, &Options::default(), || false)
    else {
        panic!("it did not fail");
    };
    let verbs = |entries: &[TallyEntry]| {
        let mut verbs: Vec<_> = entries.iter().map(|it| format!("{:?}", it.action)).collect();
        verbs.sort();
        verbs.join(" ")
    };
    assert_eq!(verbs(&tally.done), "Create Delete");
    assert_eq!(verbs(&tally.failed), "Create");
    assert_eq!(verbs(&tally.skipped), "Create Create Delete Delete");
    assert_eq!(site.object_ids().len(), 3);
    for id in ["a", "b", "c"] {
        assert_eq!(output(&site, &format!("{id}-ip")).is_none(), tally.failed[0].address == id);
    }
}

#[test]
fn a_later_sibling_that_fails_stops_the_deletes_too() {
    let stack = |size| (0..30).map(|it| format!("n{it} size={size};")).collect::<String>();
    let site = Site::with(&stack(0));
    // The first is replaced. Of the others, only the ten that are under way at once are lost.
    let mut specs = Spec::parse_all(&stack(98));
    let first = site.run(&specs, async |context| context.program.nodes[0].address.to_string());
    specs.iter_mut().filter(|spec| spec.id == first).for_each(|spec| spec.size = 1);
    site.apply_until(&specs, &Options::default(), || false).unwrap().unwrap();
    assert!(site.object_ids().len() >= 20, "{} are left", site.object_ids().len());
}

#[test]
fn an_output_gives_a_new_secret_only_once_its_user_has_it() {
    let site = Site::with("a phrase=v1 shown; b");
    let (first, rotated) = (output(&site, "a-phrase"), "a phrase=v2 shown; b");
    site.cloud.contents().faults = vec![Fault::Refused];
    site.apply(rotated).unwrap_err();
    assert_eq!(output(&site, "a-phrase"), first);
    site.apply_with(rotated, &targeting("b")).unwrap();
    site.run(&Spec::parse_all(rotated), async |it| super::refresh::refresh(it).await.unwrap());
    assert_eq!(output(&site, "a-phrase"), first);

    site.apply_with(rotated, &targeting("a")).unwrap();
    let held = site
        .cloud
        .contents()
        .objects
        .values()
        .map(|it| it.config["phrase"].clone())
        .max_by_key(|it| it.to_string().len());
    assert_eq!(output(&site, "a-phrase"), held);
    assert_ne!(held, first);
}

#[test]
fn a_run_that_has_lost_its_lock_sends_nothing_more() {
    use crate::state::store::Store;

    for then in ["", "a note=x; b in=a note=x; c in=b note=x"] {
        let site = Site::with("a; b in=a; c in=b");
        let steal = || {
            if !site.cloud.contents().sent.is_empty() {
                futures_util::FutureExt::now_or_never(site.store.force_unlock());
            }
            false
        };
        let outcome = site.apply_until(&Spec::parse_all(then), &Options::default(), steal);
        let Some(Ok(Applied::Failed(errors, _))) = outcome else { panic!("it went on") };
        assert!(errors.0[0].message().contains("lost the state lock"));
        assert!(matches!(
            site.cloud.contents().sent[..],
            [Request::Delete { .. } | Request::Update { .. }]
        ));
    }
}

#[test]
fn a_forgotten_object_keeps_its_generated_secret_and_is_never_taken_back_unasked() {
    let site = Site::new();
    site.cloud.contents().faults = vec![Fault::Late];
    site.apply("a phrase=v1").unwrap();
    site.run(&[], async |context| edit::remove(context, &["a".to_owned()]).await.unwrap());
    site.apply_with("", &Options { destroy: true, ..Options::default() }).unwrap();
    assert_eq!((site.state().generated.len(), site.object_ids().len()), (1, 1));

    let site = Site::with("a phrase=v1");
    site.apply("").unwrap();
    assert!(site.state().generated.is_empty());
}

#[test]
fn state_is_changed_only_by_the_stack_that_it_belongs_to() {
    let site = Site::with("a; b");
    assert_eq!(site.state().stack.as_deref(), Some("test"));
    site.edit_state(|state| state.stack = Some("other".to_owned()));
    assert!(site.plan("a; b").unwrap_err().contains("belongs to the stack"));
    site.run(&[], async |context| edit::claim(context).await.unwrap());
    assert!(site.plan("a; b").unwrap().is_empty());

    // An older state has no name, and gets one only with a change by a stack that declares all of it.
    let site = Site::new();
    site.edit_state(|state| state.prefix = "renamed".to_owned());
    site.apply("a; b").unwrap();
    site.edit_state(|state| state.stack = None);
    assert!(site.plan("a").unwrap_err().contains("state claim"));
    site.apply_with("c", &targeting("c")).unwrap();
    site.apply("a; b; c").unwrap();
    assert_eq!(site.state().stack, None);
    site.apply("a; b; c size=1").unwrap();
    assert_eq!(site.state().stack.as_deref(), Some("test"));
}
