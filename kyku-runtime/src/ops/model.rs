//! Random histories of one stack: edits, reverts, selections, kills, requests that land late, and
//! older states put back. Three things hold throughout:
//!
//! - nothing protected or retained is deleted;
//! - nothing is sent that the plan did not show;
//! - every object with the stack's tag is in state, was retained, or is reported as a stray.
//!
//! `KYKU_MODEL_SEEDS` sets how many histories are tried.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use kyku::__private::Address;
use kyku::provider::Mark;

use super::apply::Applied;
use crate::fixture::{Fault, Request, Site, Spec};
use crate::plan::{Action, Options};
use crate::report::{PartChange, Report, UNKNOWN};

const SEEDS: u64 = 60;
const ROUNDS: usize = 14;

struct History {
    random: Rng,
    site: Site,
    specs: Vec<Spec>,
    /// The objects whose last applied declaration had `protect` or `retain`.
    guarded: BTreeSet<String>,
    /// Earlier commits: the program, the state, and what that state guards.
    commits: Vec<(Vec<Spec>, Option<String>, BTreeSet<String>)>,
    /// Whether state has missed a run, and so may be wrong about what the cloud does not tell.
    is_behind: bool,
    names: usize,
    log: Vec<String>,
    /// How often each situation came up.
    seen: BTreeMap<&'static str, usize>,
}

impl History {
    fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            site: Site::new(),
            specs: Vec::new(),
            guarded: BTreeSet::new(),
            commits: Vec::new(),
            is_behind: false,
            names: 0,
            log: vec![format!("seed {seed}")],
            seen: BTreeMap::new(),
        }
    }

    fn note(&mut self, what: &'static str) {
        *self.seen.entry(what).or_default() += 1;
        self.log.push(what.to_owned());
    }

    fn chance(&mut self, one_in: u8) -> bool {
        self.random.u8(..one_in) == 0
    }

    #[track_caller]
    fn hold(&self, is_true: bool, what: &str) {
        assert!(is_true, "{what}\n{}\n{:?}", self.log.join("\n"), self.site.records());
    }

    fn new_id(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn edit(&mut self) {
        let (id, at) = (self.new_id(), self.random.usize(..self.specs.len().max(1)));
        let earlier = self.specs.iter().take(at).map(|spec| spec.id.clone());
        let some: Vec<_> = earlier.filter(|_| self.random.u8(..3) == 0).collect();
        let choice = if self.specs.len() < 3 { 0 } else { self.random.u8(..14) };
        match choice {
            0 | 1 => {
                let sort =
                    self.random.choice(["tagged", "tagged", "named", "held"]).unwrap().to_owned();
                self.specs.push(Spec { id, sort, inside: some, ..Spec::default() });
            }
            2 => {
                let removed = self.specs.remove(at).id;
                self.rename_references(&removed, None);
            }
            3..=5 => self.specs[at].size += 1,
            6 => self.specs[at].note = id,
            7 => self.specs[at].phrase = id,
            8 => self.specs[at].points_at = some,
            9 => self.specs[at].protect ^= true,
            10 => self.specs[at].retain ^= true,
            11 | 12 => self.specs[at].beside ^= true,
            _ => {
                let old = self.specs[at].id.clone();
                self.rename_references(&old, Some(&id));
                self.specs[at].id = id;
                self.specs[at].moved_from.push(old);
            }
        }
    }

    fn rename_references(&mut self, old: &str, new: Option<&String>) {
        for list in self.specs.iter_mut().flat_map(|it| [&mut it.inside, &mut it.points_at]) {
            *list = list
                .iter()
                .filter_map(|it| if it == old { new } else { Some(it) })
                .cloned()
                .collect();
        }
    }

    fn round(&mut self) {
        self.commits.push((self.specs.clone(), self.site.state_text(), self.guarded.clone()));
        let (specs, state, guarded) = self.commits[self.random.usize(..self.commits.len())].clone();
        match self.random.u8(..10) {
            0 => {
                self.note("the program is reverted");
                self.specs = self.commits[self.commits.len().saturating_sub(2)].0.clone();
            }
            1 => {
                self.note("an older state is put back");
                self.site.store.contents().state = state;
                (self.guarded, self.is_behind) = (guarded, true);
                if self.chance(2) {
                    self.specs = specs;
                }
            }
            2 => self.note("it is run again"),
            _ => (0..self.random.u8(1..4)).for_each(|_| self.edit()),
        }
        let mut options = Options { destroy: self.chance(12), ..Options::default() };
        if !self.specs.is_empty() && self.chance(5) {
            options.targets.push(self.specs[self.random.usize(..self.specs.len())].id.clone());
        }
        let faults =
            [Fault::Late, Fault::Unanswered, Fault::Refused, Fault::None, Fault::None, Fault::None];
        let count = if self.chance(3) { 5 } else { 0 };
        self.site.cloud.contents().faults =
            (0..count).map(|_| self.random.choice(faults).unwrap()).collect();
        let pauses = if self.chance(3) { self.random.usize(..30) } else { usize::MAX };
        self.run(&options, pauses);
        self.land_some();
        self.check_accounted_for();
    }

    fn run(&mut self, options: &Options, mut pauses: usize) -> bool {
        self.log.push(format!("{options:?} for {pauses} pauses of: {}", words(&self.specs)));
        let sent_before = self.site.cloud.contents().sent.len();
        let outcome = self.site.apply_until(&self.specs, options, || {
            pauses = pauses.saturating_sub(1);
            pauses == 0
        });
        let sent = self.site.cloud.contents().sent[sent_before..].to_vec();
        let reviewed = self.site.reviewed.take();
        for request in &sent {
            self.log.push(format!("  {}", describe(request)));
            self.check_reviewed(request, reviewed.as_ref());
        }
        if let Some(report) = &reviewed {
            self.note_plan(report, options);
        }
        let is_done = matches!(outcome, Some(Ok(Applied::Done(_))));
        match outcome {
            None => self.note("it is killed"),
            Some(Ok(Applied::Done(_))) => {}
            Some(Ok(Applied::Failed(errors, _))) => self.log.push(format!("  failed: {errors:?}")),
            Some(Err(errors)) => self.refused(&format!("{errors:?}"), &sent),
        }
        self.track_guards(reviewed.is_some(), is_done && !options.is_partial() && !options.destroy);
        if is_done && !options.is_partial() && !options.destroy {
            self.check_as_declared();
        }
        is_done
    }

    fn refused(&mut self, errors: &str, sent: &[Request]) {
        self.log.push(format!("  refused: {errors}"));
        self.hold(sent.is_empty(), "a refusal came after a change");
        if errors.contains("it is protected") {
            self.note("`protect` refuses");
        }
        if errors.contains("import --strays") && self.chance(2) {
            self.note("strays are imported");
            self.site.cloud.contents().faults.clear();
            let _ = self
                .site
                .run(&self.specs, async |context| super::import::strays(context).await.map(drop));
            self.track_guards(true, false);
        }
    }

    fn note_plan(&mut self, report: &Report, options: &Options) {
        for change in &report.changes {
            if change.moved_from.is_some() {
                self.note("it has moved");
            }
            if change.action == Action::Forget {
                self.note("it is forgotten");
            }
            if change.parts.iter().any(|part| part.create_before_destroy) {
                self.note("it creates first");
            }
            if options.is_partial() {
                self.note("it is targeted");
            }
        }
    }

    /// A declaration guards its object once it is applied, and may stop as soon as it is edited.
    fn track_guards(&mut self, may_be_applied: bool, is_applied: bool) {
        for (key, record) in self.site.state().records.iter().filter(|_| may_be_applied) {
            let id = key.address.resource.as_str();
            match self
                .specs
                .iter()
                .find(|it| it.id == id || it.moved_from.iter().any(|old| old == id))
            {
                Some(spec) if !spec.protect && !spec.retain => {
                    self.guarded.remove(&record.id);
                }
                Some(_) if is_applied && !key.is_superseded() => {
                    self.guarded.insert(record.id.clone());
                }
                _ => {}
            }
        }
    }

    fn land_some(&mut self) {
        let on_their_way = self.site.cloud.contents().on_their_way.clone();
        for number in on_their_way {
            let request = self.site.cloud.contents().sent[number].clone();
            let is_lasting = matches!(request, Request::Create { .. } | Request::Delete { .. });
            // An update that overtakes a later one is drift, which is not what is tested here.
            if is_lasting && self.chance(2) {
                continue;
            }
            let outcome = self.site.cloud.contents().land(number);
            self.log.push(format!("  lands: {} {outcome:?}", describe(&request)));
            match request {
                Request::Create { .. } => self.note("a create lands late"),
                Request::Delete { .. } => self.note("a delete lands late"),
                Request::Update { .. } | Request::Retag { .. } => self.is_behind |= outcome.is_ok(),
            }
        }
    }

    fn check_reviewed(&self, request: &Request, reviewed: Option<&Report>) {
        let changes = reviewed.into_iter().flat_map(|report| &report.changes);
        let mut parts =
            changes.flat_map(|change| change.parts.iter().map(move |part| (change, part)));
        let shows = |part: &PartChange, key: &str, value: &kyku::Json| {
            let is_shown = |new: &kyku::Json| new == value || new.to_string().contains(UNKNOWN);
            part.fields.iter().any(|field| field.path == key && is_shown(&field.new))
        };
        let shown = parts.find(|(change, part)| match request {
            Request::Create { config, mark, .. } => {
                let is_its = Mark::id_of(&Address::parse(&part.address).unwrap()) == mark.id;
                let is_declared =
                    self.specs.iter().any(|it| it.id == change.id && config["size"] == it.size);
                let is_new = part.action == Action::Create && shows(part, "size", &config["size"]);
                is_its && is_declared && (is_new || part.action == Action::Replace)
            }
            Request::Update { id, values } => {
                part.provider_id.as_ref() == Some(id)
                    && part.action == Action::Update
                    && values.iter().all(|(key, value)| shows(part, key, value))
            }
            Request::Delete { id } => {
                part.provider_id.as_ref() == Some(id)
                    && matches!(part.action, Action::Delete | Action::Replace)
            }
            Request::Retag { .. } => false,
        });
        // A mark is Kyku's own bookkeeping.
        self.hold(
            shown.is_some() || matches!(request, Request::Retag { .. }),
            "it was not in the plan",
        );
        if let (Request::Delete { id }, Some((change, _))) = (request, shown) {
            let is_guarded = match self.specs.iter().find(|spec| spec.id == change.id) {
                Some(spec) => spec.protect || spec.retain,
                None => self.guarded.contains(id),
            };
            self.hold(!is_guarded, "a guarded object was deleted");
        }
    }

    fn check_as_declared(&self) {
        let state = self.site.state();
        for spec in &self.specs {
            let record = state.current(&Address::parse(&spec.id).unwrap()).unwrap();
            let (held, is_doomed) = {
                let contents = self.site.cloud.contents();
                let mut coming = contents.on_their_way.iter().map(|number| &contents.sent[*number]);
                let is_doomed =
                    coming.any(|it| matches!(it, Request::Delete { id } if *id == record.id));
                (contents.objects[&record.id].config.clone(), is_doomed)
            };
            self.hold(held["size"] == spec.size || self.is_behind, "its size is not as declared");
            self.hold(held["note"] == spec.note, "its note is not as declared");
            self.hold(
                held["phrase"] == spec.phrase || self.is_behind,
                "its phrase is not as declared",
            );
            self.hold(!is_doomed || self.is_behind, "it is in use, and its delete is on its way");
        }
    }

    fn check_accounted_for(&mut self) {
        let fork = self.site.fork();
        let refreshed = fork.run(&[], async |context| super::refresh::refresh(context).await);
        self.hold(
            refreshed.is_ok(),
            &format!("state cannot be refreshed: {:?}", refreshed.as_ref().err()),
        );
        let (strays, state) = (refreshed.unwrap().1.strays, fork.state());
        for id in fork.object_ids() {
            let is_stray = strays.iter().any(|stray| stray.provider_id == id);
            let is_known = state.records.values().any(|record| record.id == id)
                || state.retained.iter().any(|retained| retained.provider_id == id);
            self.hold(is_known != is_stray, &format!("{id} is not accounted for exactly once"));
            self.hold(
                is_known || self.is_behind,
                &format!("{id} is a stray, though state missed nothing"),
            );
        }
    }
}

/// The stack as the fixture would read it.
fn words(specs: &[Spec]) -> String {
    let each = specs.iter().map(|it| {
        let flags = [(it.protect, " protect"), (it.retain, " retain"), (it.beside, " beside")];
        let flags: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, word)| *word).collect();
        let [inside, at, from] = [&it.inside, &it.points_at, &it.moved_from].map(|ids| ids.join(","));
        let Spec { id, sort, size, note, phrase, .. } = it;
        format!("{id} sort={sort} size={size} note={note} phrase={phrase} in={inside} at={at} from={from}{flags}")
    });
    let text = each.collect::<Vec<_>>().join(" ; ");
    text.split(' ').filter(|word| !word.ends_with('=')).collect::<Vec<_>>().join(" ")
}

fn describe(request: &Request) -> String {
    match request {
        Request::Create { config, mark, .. } => format!("create {config} as {}", mark.id),
        other => format!("{other:?}"),
    }
}

#[test]
fn nothing_guarded_is_lost_nothing_unreviewed_is_sent_and_nothing_is_orphaned() {
    let seeds = std::env::var("KYKU_MODEL_SEEDS").map_or(SEEDS, |text| text.parse().unwrap());
    let mut seen = BTreeMap::<_, usize>::new();
    for seed in 0..seeds {
        let mut history = History::new(seed);
        for _ in 0..ROUNDS {
            history.round();
        }
        history.site.cloud.contents().faults.clear();
        history.site.cloud.contents().land_all();
        history.run(&Options::default(), usize::MAX);
        history.check_accounted_for();
        for (what, times) in history.seen {
            *seen.entry(what).or_default() += times;
        }
    }
    assert!(seen.len() == 12 && seen.values().all(|times| *times >= 3), "{seen:#?}");
}
