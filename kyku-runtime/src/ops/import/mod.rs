//! Taking existing objects into state.

mod adopt;
mod search;

use std::collections::BTreeSet;
use std::rc::Rc;

use kyku::__private::{Address, Lowered};
use kyku::provider::Object;
use kyku::{Error, Result};

use super::plan::follow_moves;
use super::{Key, load, locked};
use crate::cloud::Cloud;
use crate::context::Context;
use crate::errors::Outcome;
use crate::eval::{Body, Choice, World};
use crate::program::Node;
use crate::refresh::{Depth, Survey, refresh};
use crate::report::{Imported, StrayObject};
use crate::state::{Pins, State};

/// Imports the resource or part `typed` from the object `provider_id`, with the parts that lead from it.
pub async fn one(context: &Context<'_>, typed: &str, provider_id: &str) -> Outcome<Imported> {
    let program = context.program;
    program.check(true)?;
    let address = Address::parse(typed)?;
    let resource = program.resource(&address.resource).ok_or_else(|| {
        Error::new(format!(
            "`{}` is not declared, and `import` needs its declaration",
            address.resource
        ))
        .help(program.suggest(address.resource.as_str()))
    })?;
    let first = program
        .node(&address)
        .filter(|node| !program.part(node).lookup)
        .ok_or_else(|| no_such_part(resource))?;
    locked(context, async {
        let mut loaded = load(context, Key::ToWrite).await?;
        follow_moves(context, &mut loaded)?;
        let state = &mut loaded.state;
        let earlier = state
            .records
            .get(&address)
            .filter(|record| record.id == provider_id || record.kind.is_empty())
            .cloned();
        state.records.retain(|at, _| earlier.is_none() || *at != address);
        // Records that name no kind cannot be refreshed, and wait for their own import.
        let mut kindless =
            state.records.extract_if(.., |_, record| record.kind.is_empty()).collect();
        let survey = context
            .stop
            .unless_asked(refresh(context, state, &mut loaded.intents, Depth::Prepare))
            .await?;
        if let Some(record) = state.records.get(&address) {
            let error = Error::new(format!("it is in state already, as {}", record.id))
                .help("forget that object first, with `state rm`");
            return Err(program.blame(&address, error).into());
        }
        let mut import = Import::new(context, survey);
        import
            .by_id(state, first, provider_id)
            .await
            .map_err(|error| program.blame(&address, error))?;
        if let Some((record, earlier)) = state.records.get_mut(&address).zip(earlier) {
            record.extra = earlier.extra;
        }
        let others = program
            .nodes
            .iter()
            .filter(|node| node.address.resource == resource.id && !program.part(node).lookup);
        // Parts are listed where their parents are, so each round can bring more of them in sight.
        while import.round(state, others.clone(), true).await? {
            import.survey = refresh(context, state, &mut loaded.intents, Depth::Prepare).await?;
        }
        import.result.missing = others
            .filter(|node| !state.records.contains_key(&node.address))
            .map(|node| node.address.to_string())
            .collect();
        state.records.append(&mut kindless);
        import.finish(loaded).await
    })
    .await
}

/// Rebuilds state from the marks on objects.
pub async fn strays(context: &Context<'_>) -> Outcome<Imported> {
    let program = context.program;
    program.check(true)?;
    locked(context, async {
        let mut loaded = load(context, Key::ToWrite).await?;
        follow_moves(context, &mut loaded)?;
        let mut import = Import::new(context, Survey::default());
        let nodes = program.nodes.iter().filter(|node| !program.part(node).lookup);
        loop {
            import.survey = context
                .stop
                .unless_asked(refresh(
                    context,
                    &mut loaded.state,
                    &mut loaded.intents,
                    Depth::Prepare,
                ))
                .await?;
            if !import.round(&mut loaded.state, nodes.clone(), false).await? {
                break;
            }
        }
        import.result.strays = import.survey.strays.iter().map(StrayObject::new).collect();
        import.result.missing = nodes
            .filter(|node| !loaded.state.records.contains_key(&node.address))
            .map(|node| node.address.to_string())
            .collect();
        import.finish(loaded).await
    })
    .await
}

fn no_such_part(resource: &Lowered) -> Error {
    let parts: Vec<_> = resource
        .parts
        .iter()
        .filter(|(_, part)| !part.lookup)
        .map(|(address, _)| format!("`{address}`"))
        .collect();
    let help = if parts.is_empty() {
        "a lookup needs no import".to_owned()
    } else {
        format!("name one of {}", parts.join(", "))
    };
    Error::new("it has no such part to import").help(help).on(&resource.id).at(resource.location)
}

struct Import<'a> {
    context: &'a Context<'a>,
    survey: Survey,
    result: Imported,
    /// The objects whose marks are rewritten, once all has been checked.
    retags: Vec<(Rc<Cloud>, &'a Node, Object)>,
    /// The parts that were searched for in vain.
    searched: BTreeSet<Address>,
}

impl<'a> Import<'a> {
    fn new(context: &'a Context<'a>, survey: Survey) -> Self {
        Self {
            context,
            survey,
            result: Imported::default(),
            retags: Vec::new(),
            searched: BTreeSet::new(),
        }
    }

    fn body(&self, state: &State, node: &Node, kept: &Pins) -> Result<Body> {
        World::new(self.context.program, state, &self.survey.known).body(
            node,
            kept,
            Choice::applied(false),
        )
    }
}
