//! The life that every (provider, resource) pair must be able to live.
//!
//! A case is a stack that declares the resource under the id `subject`, with whatever it needs, at
//! three stages: `base`, `update` (an in-place edit) and `replace` (a replacing edit on top of
//! that). The suite creates it, lets it drift, forgets and imports it, edits it twice and destroys
//! it. Then it creates it again, killing the process at each mutating request. All the while, a
//! fake is slow to show new objects, and lists those of other owners.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kyku::Provider;

use crate::fake::{Fake, Flow, Moment};
use crate::project::{Plan, Process, Project};

/// The id of the resource under test.
pub const SUBJECT: &str = "subject";

/// Hears of a mutating request that was carried out, before its reply leaves. It gets a label that
/// tells the call from others, such as its method and path, and is the same if the call is repeated.
/// After [`Flow::Abandon`] the client is dead, and needs no reply.
pub type MutationHook = Box<dyn FnMut(&str) -> Flow + Send>;

/// What a provider runs against, seen independently of the provider.
pub trait Backend {
    /// The variables that point the provider here.
    fn env(&self) -> Vec<(String, String)>;

    /// How many live objects there are of each sort.
    fn live(&self) -> BTreeMap<String, usize>;

    /// Sets the hook, or removes it.
    fn after_mutation(&self, hook: Option<MutationHook>);

    /// Makes it as awkward as a real account: slow to show what is new, and shared with others.
    fn roughen(&self) {}

    /// Panics if any request broke the API's description.
    fn assert_valid(&self) {}
}

impl Backend for Fake {
    fn env(&self) -> Vec<(String, String)> {
        Fake::env(self).into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn live(&self) -> BTreeMap<String, usize> {
        let mut counts = self.counts();
        // On DigitalOcean, a user's `key:value` tag is an object too, and is meant to stay.
        counts.entry("tags".to_owned()).and_modify(|count| {
            *count = self
                .ids("tags")
                .iter()
                .filter(|tag| tag.starts_with("kyku-") || !tag.contains(':'))
                .count();
        });
        counts.retain(|_, count| *count > 0);
        counts
    }

    fn after_mutation(&self, hook: Option<MutationHook>) {
        let Some(mut hook) = hook else { return self.clear_faults() };
        self.on_mutation(move |moment, request| match moment {
            Moment::Before => Flow::Continue,
            Moment::After => hook(&format!("{} {}", request.method, request.path)),
        });
    }

    fn roughen(&self) {
        self.add_strangers();
        // The tests shorten the 30 seconds that Kyku allows for this to 300 milliseconds.
        self.hide_new_objects(2, Duration::from_millis(150));
    }

    fn assert_valid(&self) {
        Fake::assert_valid(self);
    }
}

/// A step that a pair may have no way to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// A change behind Kyku's back is seen and repaired.
    Drift,
    /// `state rm`, then `import`.
    Import,
    /// The stage `update`.
    Update,
    /// The stage `replace`.
    Replace,
    /// SIGKILL before the reply to each mutating request.
    Crash,
}

type Tamper<B> = Box<dyn Fn(&B, &str)>;

/// How to put one pair through the suite.
#[must_use]
pub struct Case<B> {
    stack: &'static str,
    variables: Vec<(String, String)>,
    tamper: Option<Tamper<B>>,
    skipped: BTreeSet<Step>,
    import_updates: bool,
    learns_later: bool,
    by_strays: bool,
    makes_objects: bool,
}

impl<B: Backend> Case<B> {
    /// The case whose stack has this name. It needs [`drift`](Self::drift), or a reason to go without.
    pub fn new(stack: &'static str) -> Self {
        Self {
            stack,
            variables: Vec::new(),
            tamper: None,
            skipped: BTreeSet::new(),
            import_updates: false,
            learns_later: false,
            by_strays: false,
            makes_objects: true,
        }
    }

    /// Changes or deletes the subject at the stage `base`, given its provider id.
    pub fn drift(self, tamper: impl Fn(&B, &str) + 'static) -> Self {
        Self { tamper: Some(Box::new(tamper)), ..self }
    }

    /// Sets one more variable, such as a secret that the stack reads.
    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    /// The pair cannot take this step. The reason is for the reader of the case.
    pub fn without(mut self, step: Step, _why: &'static str) -> Self {
        self.skipped.insert(step);
        self
    }

    /// The plan after an import may update the subject, though never replace it.
    pub fn import_updates(self, _why: &'static str) -> Self {
        Self { import_updates: true, ..self }
    }

    /// The first refresh finds an attribute that a later part of the same apply has changed.
    pub fn learns_later(self, _why: &'static str) -> Self {
        Self { learns_later: true, ..self }
    }

    /// The subject is imported by its tags, not by an id.
    pub fn by_strays(self, _why: &'static str) -> Self {
        Self { by_strays: true, ..self }
    }

    /// The stack lives in state alone, so the backend sees nothing to count, change or crash on.
    pub fn local(mut self, _why: &'static str) -> Self {
        self.skipped.extend([Step::Drift, Step::Import, Step::Crash]);
        Self { makes_objects: false, ..self }
    }

    /// Runs every step, for the resource type of this name.
    pub fn run(&self, backend: &B, resource: &str) {
        backend.roughen();
        let before = backend.live();
        let mut project = self.project(backend);
        create(&project, resource, self.learns_later);
        let created = backend.live();
        assert_eq!(created != before, self.makes_objects, "live objects: {created:?}");

        if self.takes(Step::Drift) {
            self.drift_and_repair(&project, backend);
            assert_eq!(backend.live(), created, "the repair changed what exists");
        }
        if self.takes(Step::Import) {
            self.forget_and_import(&project);
            assert_eq!(backend.live(), created, "the import changed what exists");
        }
        if self.takes(Step::Update) {
            update(&mut project);
        }
        if self.takes(Step::Replace) {
            let applied = project.stage("replace").converge();
            assert_eq!(applied.action(SUBJECT), Some("replace"), "{applied:#?}");
        }
        project.destroy();
        assert_eq!(backend.live(), before, "destroy left something");
        assert!(project.records().is_empty(), "destroy left something in state");

        if self.takes(Step::Crash) {
            let project = self.project(backend);
            apply_through_crashes(&project, backend);
            project.assert_settled();
            assert_eq!(backend.live(), created, "the crashes left an orphan or a duplicate");
            project.destroy();
            assert_eq!(backend.live(), before, "destroy left something after the crashes");
        }
        backend.assert_valid();
    }

    fn project(&self, backend: &B) -> Project {
        Project::new(self.stack).envs(backend.env()).envs(self.variables.clone())
    }

    fn takes(&self, step: Step) -> bool {
        !self.skipped.contains(&step)
    }

    fn drift_and_repair(&self, project: &Project, backend: &B) {
        let tamper = self.tamper.as_ref().expect("the case says how the subject drifts");
        tamper(backend, &subject_id(project).unwrap_or_default());
        let repaired = project.converge();
        let change = repaired.change(SUBJECT);
        let recreated =
            change.is_some_and(|it| it.parts.iter().any(|part| part.action == "create"));
        let drifted = repaired.fields(SUBJECT).iter().any(|field| field.drift);
        assert!(recreated || drifted, "the drift was not shown as drift: {repaired:#?}");
    }

    fn forget_and_import(&self, project: &Project) {
        let id = subject_id(project);
        project.run_args(&["state", "rm", SUBJECT]).success();
        assert!(project.records().iter().all(|record| record.id != SUBJECT));
        match id.as_deref().filter(|_| !self.by_strays) {
            Some(id) => project.run_args(&["import", SUBJECT, id]).success(),
            None => project.run("import --strays").success(),
        };
        assert_eq!(subject_id(project), id);
        if self.import_updates {
            assert_in_place(&project.converge());
        } else {
            project.assert_settled();
        }
    }
}

impl Case<Fake> {
    /// The case whose subject, in `collection`, drifts by getting `value` at this JSON Pointer.
    pub fn edited(
        stack: &'static str,
        collection: &'static str,
        pointer: &'static str,
        value: serde_json::Value,
    ) -> Self {
        Self::new(stack).drift(move |fake, id| {
            fake.edit(collection, id, |it| {
                *it.pointer_mut(pointer).expect("it has that field") = value.clone()
            })
        })
    }

    /// The case whose subject drifts by being removed from `collection`.
    pub fn removed(stack: &'static str, collection: &'static str) -> Self {
        Self::new(stack).drift(move |fake, id| fake.remove(collection, id))
    }
}

/// The cloud's id of the subject's main object, if it has one.
fn subject_id(project: &Project) -> Option<String> {
    project
        .records()
        .into_iter()
        .find(|record| record.id == SUBJECT)
        .expect("state has the subject")
        .provider_id
}

fn create(project: &Project, resource: &str, learns_later: bool) {
    let applied = project.converge();
    let subject = applied.change(SUBJECT).map(|it| (it.resource_type.as_str(), it.action.as_str()));
    assert_eq!(subject, Some((resource, "create")), "{applied:#?}");

    if learns_later {
        project.run("refresh").success();
    }
    let state = project.state().expect("apply wrote state");
    assert!(project.apply().changes.is_empty());
    assert_eq!(project.state(), Some(state), "an apply with nothing to do changed state");
}

fn update(project: &mut Project) {
    let id = subject_id(project);
    let applied = project.stage("update").converge();
    assert_eq!(applied.action(SUBJECT), Some("update"), "{applied:#?}");
    assert_eq!(applied.summary.replace, 0, "{applied:#?}");
    assert_eq!(subject_id(project), id, "the update made another object");
}

#[track_caller]
fn assert_in_place(plan: &Plan) {
    let in_place = |(_, action): &(&str, &str)| matches!(*action, "update" | "record");
    assert!(plan.actions().iter().all(in_place), "{plan:#?}");
}

/// Applies again and again. Each run dies at the first mutating request that has killed none before
/// it, once that is carried out and before its reply. The last run meets no new one, and must succeed.
pub fn apply_through_crashes(project: &Project, backend: &impl Backend) {
    let running: Arc<Mutex<Option<Process>>> = Arc::default();
    let (victim, mut seen) = (Arc::clone(&running), BTreeSet::new());
    backend.after_mutation(Some(Box::new(move |label| match &*victim.lock().unwrap() {
        Some(process) if seen.insert(label.to_owned()) => {
            process.kill();
            Flow::Abandon
        }
        _ => Flow::Continue,
    })));
    for crashes in 0.. {
        assert!(crashes < 200, "the apply makes no progress");
        // The lock keeps the hook waiting until it knows whom to kill.
        let start = || project.spawn("apply --auto-approve --parallelism 1");
        let process = {
            let mut slot = running.lock().unwrap();
            slot.insert(start()).clone()
        };
        let run = process.wait();
        if run.code.is_some() {
            run.success();
            assert!(crashes > 0, "the hook saw no mutating request");
            break;
        }
    }
    backend.after_mutation(None);
}

/// Checks that `resources` are exactly the types that the provider offers.
#[track_caller]
pub fn assert_covers(provider: &dyn Provider, resources: &[&str]) {
    let pairs = provider.pairs();
    let offered = pairs.iter().filter(|pair| pair.main.is_some()).map(|pair| pair.info.name);
    // A lookup has no life of its own.
    let offered = offered.filter(|name| !name.starts_with("Existing") && !name.ends_with("Lookup"));
    assert_eq!(
        offered.collect::<BTreeSet<_>>(),
        resources.iter().copied().collect(),
        "what {} offers (left) must have cases (right)",
        provider.name()
    );
}

/// Makes a test of each case, and one that the cases cover all that the provider offers.
///
/// A case is `test_name("Resource"): backend => case;`.
#[macro_export]
macro_rules! conformance {
    (provider: $provider:expr; $($(#[$attribute:meta])* $test:ident($resource:literal): $backend:expr => $case:expr;)+) => {
        $(
            #[test]
            $(#[$attribute])*
            fn $test() {
                let backend = $backend;
                $crate::conformance::Case::run(&$case, &backend, $resource);
            }
        )+

        #[test]
        fn every_offered_pair_has_a_case() {
            $crate::conformance::assert_covers(&$provider, &[$($resource),+]);
        }
    };
}
