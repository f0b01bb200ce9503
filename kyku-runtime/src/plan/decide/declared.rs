//! The step for a part that is declared.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use kyku::__private::Lowered;
use kyku::provider::{Health, KeyPath, Mark, Marking, Object};
use kyku::{Error, ResourceId, Result};

use super::{removed, triggers};
use crate::data::Data;
use crate::diff::{Diff, Difference, Match, Uncompared};
use crate::eval::{Attributes, Basis, Body, NAME, Pending};
use crate::keys::identity;
use crate::keys::names::name_of;
use crate::observed::check_owner;
use crate::plan::{Inputs, Judge, Judgement, Question, Reason, Step, StepAction};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::shaped;
use crate::state::{Record, Status};

pub(super) async fn step(
    inputs: Inputs<'_>,
    judge: &dyn Judge,
    pending: &Pending,
    changing: &HashSet<ResourceId>,
    position: usize,
) -> Step {
    let node = &inputs.program.nodes[position];
    let key = RecordKey::current(&node.address);
    let (owner, object) = (inputs.program.owner(node), inputs.observed.objects.get(&key));
    let record = inputs.state.records.get(&key);
    let step = Step::idle(key, Some(position));
    let mut part = Decision { inputs, judge, pending, changing, node, owner, object, step };
    if let Err(error) = part.decide(record).await {
        // Its users are still planned, so that their errors are reported with this one.
        part.step.error = Some(error);
        part.step.action = if record.is_some() { StepAction::Update } else { StepAction::Create };
    }
    part.step
}

/// One part's step, while it is being decided.
struct Decision<'a> {
    inputs: Inputs<'a>,
    judge: &'a dyn Judge,
    pending: &'a Pending,
    changing: &'a HashSet<ResourceId>,
    node: &'a Node,
    owner: &'a Lowered,
    object: Option<&'a Object>,
    step: Step,
}

impl Decision<'_> {
    async fn decide(&mut self, record: Option<&Record>) -> Result<()> {
        if self.inputs.program.part(self.node).lookup {
            return self.look_up();
        }
        let Some(record) = record else {
            let was_there = self.inputs.observed.gone.contains_key(&self.step.key);
            self.step.reason = was_there.then_some(Reason::DeletedOutside);
            return self.create(StepAction::Create, Basis::New).await;
        };
        if record.kind != self.node.kind.name || record.provider != self.owner.provider {
            let (kind, provider) = (record.kind.clone(), Arc::clone(&record.provider));
            self.step.reason = Some(Reason::WasAnotherKind { kind, provider });
            return self.replace(record, None).await;
        }
        if record.status == Status::Revived {
            self.step.reason = Some(Reason::Revived);
            return self.create(StepAction::Create, Basis::Existing(record)).await;
        }
        let body = self.body(Basis::Existing(record))?;
        let mut judgement = self.ask(&body.config, Some(record)).await?;
        self.step.outlines.clone_from(&body.outlines);
        let triggered = self.triggered(record, &body, &mut judgement.diff);
        self.step.reason = self.reason_to_replace(record).or(triggered);
        if self.step.reason.is_some() || judgement.diff.replaces() {
            self.step.differences = judgement.diff.differences;
            return self.replace(record, Some(&body.config)).await;
        }
        self.keep(record, body, judgement)
    }

    fn body(&self, basis: Basis<'_>) -> Result<Body> {
        self.inputs.evaluator(self.pending).body(self.node, basis)
    }

    async fn ask(&mut self, declared: &Data, record: Option<&Record>) -> Result<Judgement> {
        let question = Question {
            key: &self.step.key,
            provider: &self.owner.provider,
            kind: self.node.kind,
            declared,
            record,
            observed: record.and(self.object),
            ignore_changes: &self.owner.lifecycle.ignore_changes,
        };
        let mut judgement = self.judge.judge(question).await?;
        // A replace asks twice.
        for warning in std::mem::take(&mut judgement.warnings) {
            if !self.step.warnings.contains(&warning) {
                self.step.warnings.push(warning);
            }
        }
        Ok(judgement)
    }

    /// What the refresh found stands, unless the plan changes the query or the cluster.
    fn look_up(&mut self) -> Result<()> {
        let known = &self.inputs.observed.known;
        let query = self.body(Basis::New)?.config;
        let is_found = known.lookups.get(&self.node.address).is_some_and(|it| it.config == query);
        let must_wait = self.is_cluster_replaced() || self.reads_what_changes();
        if is_found && !must_wait {
            return Ok(());
        }
        self.step.action = StepAction::LookUp;
        self.step.changes = Some(match self.node.kind.shape {
            Some(shape) => Attributes::Planned {
                object: shaped::expected(self.node.kind, shape, &query),
                is_new: false,
            },
            None => Attributes::AllBut(BTreeMap::new()),
        });
        match known.failed_lookups.get(&self.node.address) {
            Some(error) if !query.has_unknown() && !must_wait => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Whether the query may be known, as a new object's name is, while its answer is not there yet.
    /// Waiting makes the answer unknown, which can replace its users, so it is not done lightly.
    fn reads_what_changes(&self) -> bool {
        let is_data_source = self.node.kind.shape.is_some() || self.node.kind.is_live;
        let settings = self.inputs.program.settings_parts(&self.owner.provider);
        self.node.needs.parts.iter().any(|part| match self.pending.get(part) {
            None => false,
            Some(Attributes::Planned { is_new: true, .. }) => true,
            Some(Attributes::AllBut(_)) => is_data_source,
            // A server that is only resized still gives the same answers.
            Some(Attributes::Planned { .. } | Attributes::Only(_)) => {
                is_data_source && !settings.contains(part)
            }
        })
    }

    async fn create(&mut self, action: StepAction, basis: Basis<'_>) -> Result<()> {
        self.step.action = action;
        // Should the request be at fault, its users are planned with nothing known of it.
        self.step.changes = Some(Attributes::AllBut(BTreeMap::new()));
        let body = self.body(basis)?;
        self.step.changes = Some(Attributes::AllBut(self.known_attributes(&body)));
        let config = body.config;
        let mut judgement = self.ask(&config, None).await?;
        if let Some(object) = judgement.planned {
            self.step.changes = Some(Attributes::Planned { object, is_new: true });
        }
        self.step.body = shaped::as_planned(self.node.kind, config);
        judgement.diff.refusals.pop().map_or(Ok(()), Err)
    }

    /// The attributes of a new object that its request tells.
    fn known_attributes(&self, body: &Body) -> BTreeMap<&'static str, Data> {
        let kind = self.node.kind;
        // A namespace takes all that is in it along, though its successor has the same name. And
        // a replace that comes to create first may choose another name.
        let may_mislead =
            self.step.old.is_some() && (kind.holds_data || body.pins.contains_key(NAME));
        let mut known = BTreeMap::new();
        for attribute in kind.attributes.iter().filter(|_| !may_mislead) {
            let value = attribute.repeats.and_then(|keys| body.config.at(&KeyPath::dotted(keys)));
            if let Some(value) = value.filter(|it| !it.has_unknown() && !it.has_secret()) {
                known.insert(attribute.name, value.clone());
            }
        }
        known
    }

    async fn replace(&mut self, record: &Record, declared: Option<&Data>) -> Result<()> {
        let old_kind = self.inputs.program.kind_of(&self.step.key, record)?;
        self.step.old = Some(removed::old(old_kind, record, declared));
        self.create(StepAction::Replace, Basis::Replacing(record)).await?;
        // A setting of another object has one value at a time, and two clusters share nothing.
        if self.node.kind.marking != Marking::Parent && !self.step.relocates() {
            let beside = self.body(Basis::Beside(record))?.config;
            let new = identity(&self.owner.provider, self.node.kind, &beside);
            if new.is_none() || new != identity(&record.provider, old_kind, &record.config) {
                self.step.body_beside = Some(shaped::as_planned(self.node.kind, beside));
            }
        }
        if !self.owner.lifecycle.create_before_destroy {
            return Ok(());
        }
        self.step.create_first();
        // The option is about the resource. Its other parts create first where they can.
        let is_refused = self.step.action == StepAction::Replace
            && self.node.address.part.is_none()
            && !self.step.relocates();
        if is_refused {
            self.step.error = Some(
                Error::new("`create_before_destroy` needs the old and the new object side by side, and they would have the same name")
                    .help("change `name` too, leave it to Kyku, or remove `create_before_destroy`"),
            );
        }
        Ok(())
    }

    /// Whether the cluster that the part lives in is being made anew.
    fn is_cluster_replaced(&self) -> bool {
        let Inputs { program, state, .. } = self.inputs;
        let is_replaced = |part| {
            matches!(self.pending.get(part), Some(Attributes::AllBut(_)))
                && state.current(part).is_some()
        };
        program.settings_parts(&self.owner.provider).iter().any(is_replaced)
            && program.is_in_cluster(&self.owner.provider)
    }

    fn reason_to_replace(&self, record: &Record) -> Option<Reason> {
        if self.is_cluster_replaced() {
            return Some(Reason::ClusterIsReplaced);
        }
        if self.inputs.options.asks_to_replace(self.inputs.program, self.node) {
            return Some(Reason::AskedFor);
        }
        if let Some(why) = self.inputs.observed.refused_updates.get(&self.node.address) {
            return Some(Reason::UpdateRefused(why.clone()));
        }
        match (record.status, self.object.map(|object| &object.health)) {
            // However well it looks, the delete may be on its way, and cannot be called back.
            (Status::Deleting, _) => Some(Reason::DeleteBegan),
            (Status::Tainted, _) => Some(Reason::Tainted),
            // It never held anything. One that failed later may, and is only reported.
            (Status::Creating, Some(Health::Failed(why))) if self.node.kind.repair.is_none() => {
                Some(Reason::NeverReady(why.clone()))
            }
            _ => None,
        }
    }

    fn triggered(&self, record: &Record, body: &Body, diff: &mut Diff) -> Option<Reason> {
        let (last, declared) = (&record.triggers, &body.triggers);
        if let Some(id) = triggers::changed_resource(self.inputs, last, declared, self.changing) {
            return Some(Reason::Triggered(Some(id)));
        }
        let values = triggers::compare_values(self.node.kind, &last.values, &declared.values);
        if values == Match::Unsure {
            let path = KeyPath::dotted(triggers::PATH);
            diff.uncompared.push(Uncompared { path, could_replace: true });
        }
        (values == Match::Differs).then_some(Reason::Triggered(None))
    }

    /// The step for a part whose object stays.
    fn keep(&mut self, record: &Record, body: Body, judgement: Judgement) -> Result<()> {
        let Judgement { mut diff, mut changing, planned, .. } = judgement;
        if let Some(refusal) = diff.refusals.pop() {
            return Err(refusal);
        }
        self.step.reason = self.reason_to_wait(record);
        if record.stopped {
            self.step.reason = Some(Reason::LeftStopped);
        }
        if record.imported {
            diff.differences.iter_mut().for_each(|difference| difference.drift = false);
        }
        let updates = self.step.reason.is_some() || diff.changes_object();
        let is_mismarked = self.check_mark(record, updates)?;
        for drift in &diff.unfixable {
            let name = name_of(self.node.kind, &drift.path);
            self.step.warnings.push(
                Error::new(format!("`{name}` was changed outside Kyku, and cannot be changed back in place"))
                    .help("declare the new value, list it in `ignore_changes`, or make it anew with `--replace`"),
            );
        }
        if self.step.reason.is_some() {
            // An object that is not ready may not have told all of its attributes yet.
            let names = self.node.kind.attributes.iter().map(|it| it.name.to_owned());
            changing.extend(names.filter(|name| !record.attributes.contains_key(name)));
        }
        if let Some(object) = planned {
            self.step.changes = Some(Attributes::Planned { object, is_new: false });
        } else if updates || !changing.is_empty() {
            self.step.changes = Some(Attributes::Only(changing));
        }
        let is_untidy = is_mismarked || self.is_record_outdated(record, &body, &diff);
        self.step.uncompared = diff.uncompared;
        self.step.differences = diff.differences;
        self.compare_option("protect", record.protect, self.owner.lifecycle.protect);
        self.compare_option("retain", record.retain, self.owner.lifecycle.retain);
        let has_moved = self.inputs.moved.contains_key(&self.owner.id)
            || self.inputs.observed.taken_over.contains_key(&self.node.address);
        self.step.action = if updates {
            StepAction::Update
        } else if has_moved || !self.step.differences.is_empty() {
            StepAction::Record
        } else if is_untidy {
            StepAction::Tidy
        } else {
            return Ok(());
        };
        self.step.body = shaped::as_planned(self.node.kind, body.config);
        Ok(())
    }

    fn reason_to_wait(&mut self, record: &Record) -> Option<Reason> {
        match &self.object?.health {
            Health::Failed(why) if self.node.kind.repair.is_some() => {
                Some(Reason::Repair(why.clone()))
            }
            Health::Failed(why) => {
                self.step.warnings.push(
                    Error::new(format!("it has failed: {why}"))
                        .help("mend it in the cloud, or make it anew with `--replace`"),
                );
                None
            }
            // Only what Kyku itself began is waited for.
            Health::Pending(what)
                if matches!(record.status, Status::Creating | Status::Updating) =>
            {
                Some(Reason::NotReadyYet(what.clone()))
            }
            _ => None,
        }
    }

    /// Refuses to update an object that is not ours. Says whether ours has an outdated id tag.
    fn check_mark(&mut self, record: &Record, updates: bool) -> Result<bool> {
        let (kind, address) = (self.node.kind, &self.node.address);
        let Some(object) = self.object else { return Ok(false) };
        match check_owner(kind, address, record, object, &self.inputs.state.prefix) {
            Ok(()) => Ok(kind.marking == Marking::Tags
                && object.mark.as_ref().is_some_and(|mark| mark.id != Mark::id_of(address))),
            Err(error) if updates => Err(error),
            Err(warning) => {
                self.step.warnings.push(warning);
                Ok(false)
            }
        }
    }

    fn is_record_outdated(&self, record: &Record, body: &Body, diff: &Diff) -> bool {
        let is_whole = || !body.config.has_unknown() && body.config.missing().is_none();
        let recorded = || shaped::as_recorded(self.node.kind, diff.recorded(&body.config));
        record.status != Status::Ready
            || record.imported
            || record.dependencies != self.node.needs.parts
            || record.stage != self.inputs.program.part(self.node).stage
            || record.pins != body.pins
            || record.has_plain_marks != body.has_plain_marks
            || *record.type_name != *self.owner.info.name
            || record.triggers != body.triggers
            || (is_whole() && record.config != recorded())
    }

    fn compare_option(&mut self, name: &str, stored: bool, declared: bool) {
        if stored != declared {
            let [old, new] = [stored, declared].map(|flag| Some(Data::Plain(flag.into())));
            self.step.differences.push(Difference::new(&KeyPath::dotted(name), old, new));
        }
    }
}
