//! The planner on plain data. Each case is a stack as it was applied, the stack now, and the plan.

mod decide;
mod guards;
mod judge;
mod order;
mod select;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use kyku::provider::{Mark, Object};

use super::{Half, Inputs, Judge, Options, Plan, StepAction, Tables, plan};
use crate::data::Data;
use crate::eval::{Basis, Evaluator};
use crate::fixture::{Spec, program};
use crate::keys::has_mark;
use crate::observed::Observed;
use crate::record_key::RecordKey;
use crate::state::{Record, State, Status};

const PREFIX: &str = "ours";

fn key(text: &str) -> RecordKey {
    RecordKey::parse(text).unwrap()
}

/// All that a plan is made from, but the program.
struct Case {
    state: State,
    observed: Observed,
    options: Options,
}

impl Case {
    /// As things stand once `stack` is applied. Each object's id is `id-` and its address.
    fn applied(stack: &str) -> Self {
        let program = program(&Arc::default(), &Spec::parse_all(stack));
        let state = State { prefix: PREFIX.to_owned(), ..State::default() };
        let mut case = Self { state, observed: Observed::default(), options: Options::default() };
        for node in &program.nodes {
            let evaluator = Evaluator::new(&program, &case.state, &case.observed.known);
            let body = evaluator.with_suffix("random").body(node, Basis::New).unwrap();
            let record = Record {
                id: format!("id-{}", node.address),
                token: format!("token-{}", node.address),
                attributes: [("ip".to_owned(), Data::Plain("ip".into()))].into(),
                config: body.config,
                pins: body.pins,
                outlines: body.outlines,
                triggers: body.triggers,
                ..program.new_record(node)
            };
            if program.part(node).lookup {
                case.observed.known.lookups.insert(node.address.clone(), record);
                continue;
            }
            let mark = has_mark(node.kind).then(|| Mark::new(PREFIX, &node.address, &record.token));
            let object = Object::new(&record.id, record.config.reveal_known()).mark(mark);
            case.observed.objects.insert(RecordKey::current(&node.address), object);
            case.state.records.insert(RecordKey::current(&node.address), record);
        }
        case
    }

    fn record(mut self, at: &str, edit: impl FnOnce(&mut Record)) -> Self {
        edit(self.state.records.get_mut(&key(at)).unwrap());
        self
    }

    fn object(mut self, at: &str, edit: impl FnOnce(&mut Object)) -> Self {
        edit(self.observed.objects.get_mut(&key(at)).unwrap());
        self
    }

    fn gone(mut self, at: &str) -> Self {
        self.observed.objects.remove(&key(at));
        self.observed.gone.extend(self.state.records.remove_entry(&key(at)));
        self
    }

    /// Adds a superseded copy of a part's object, under the suffix `x` and with another name.
    fn second(mut self, at: &str, status: Status) -> Self {
        let (current, second) = (key(at), RecordKey::superseded(&key(at).address, "x"));
        let mut record =
            Record { id: "second".into(), status, ..self.state.records[&current].clone() };
        record.config.set(&[kyku::provider::Segment::Key("name".into())], None);
        self.observed.objects.insert(second.clone(), self.observed.objects[&current].clone());
        self.state.records.insert(second, record);
        self
    }

    /// `destroy`, `target=ID`, `exclude=ID` and `replace=ID`.
    fn asking(mut self, words: &str) -> Self {
        for word in words.split_whitespace() {
            match word.split_once('=') {
                Some(("target", id)) => self.options.targets.push(id.to_owned()),
                Some(("exclude", id)) => self.options.excludes.push(id.to_owned()),
                Some(("replace", id)) => self.options.replace.push(id.to_owned()),
                _ => self.options.destroy = true,
            }
        }
        self
    }

    fn judged_by(&self, judge: &dyn Judge, stack: &str) -> Result<Plan, String> {
        let program = &program(&Arc::default(), &Spec::parse_all(stack));
        let Self { state, observed, options } = self;
        let inputs = Inputs { program, state, observed, options, moved: &BTreeMap::new() };
        let outcome = plan(inputs, judge).now_or_never().expect("the planner waits for nothing");
        outcome.map_err(|errors| errors.0.iter().map(|it| format!("{it}\n")).collect())
    }

    #[track_caller]
    fn plan(&self, stack: &str) -> Plan {
        self.judged_by(&Tables, stack).unwrap_or_else(|errors| panic!("{stack}: {errors}"))
    }

    /// Compares the steps that do something, in the order of their addresses.
    #[track_caller]
    fn steps(&self, stack: &str, expected: &str) -> Plan {
        let plan = self.plan(stack);
        assert_eq!(steps(&plan), expected, "{stack}");
        plan
    }

    #[track_caller]
    fn refuses(&self, stack: &str, expected: &str) {
        match self.judged_by(&Tables, stack) {
            Ok(plan) => panic!("{stack}: planned {}", steps(&plan)),
            Err(errors) => assert!(errors.contains(expected), "{stack}: {errors}"),
        }
    }
}

fn steps(plan: &Plan) -> String {
    let mut words = Vec::new();
    for step in plan.steps.iter().filter(|step| step.action != StepAction::Idle) {
        let forgets = if step.forgets() { ", forgetting" } else { "" };
        words
            .push(format!("{}: {:?}{forgets}", step.key, step.action).replace("~superseded-", "~"));
    }
    words.sort();
    words.join("; ")
}

fn warnings(plan: &Plan) -> String {
    plan.steps.iter().flat_map(|step| &step.warnings).map(|it| format!("{it}\n")).collect()
}

/// The tasks in the rounds in which they would run: `-a` removes, `+a` creates, `~a` updates.
fn rounds(plan: &Plan) -> String {
    fn round(plan: &Plan, task: usize) -> usize {
        let after = plan.tasks[task].after.iter();
        let over =
            after.map(|it| round(plan, it.task) + usize::from(word(plan, it.task).is_some()));
        over.max().unwrap_or(0)
    }
    fn word(plan: &Plan, task: usize) -> Option<String> {
        let step = &plan.steps[plan.tasks[task].step];
        let sign = match plan.tasks[task].half {
            Half::Remove => '-',
            Half::Forward if step.action.creates() => '+',
            Half::Forward if step.action == StepAction::Update => '~',
            Half::Forward | Half::Gate | Half::Barrier => return None,
        };
        Some(format!("{sign}{}", step.key).replace("~superseded-", "~"))
    }
    let mut rounds = BTreeMap::<_, Vec<_>>::new();
    for task in 0..plan.tasks.len() {
        if let Some(word) = word(plan, task) {
            rounds.entry(round(plan, task)).or_default().push(word);
        }
    }
    let each = rounds.into_values().map(|mut words| {
        words.sort();
        words.join(" ")
    });
    each.collect::<Vec<_>>().join(" | ")
}
