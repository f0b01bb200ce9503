//! Taking existing objects into state.

mod adopt;
mod plugin;
mod search;

use std::collections::BTreeSet;
use std::rc::Rc;

use kyku::__private::{Address, DefaultName, Lowered};
use kyku::provider::Object;
use kyku::{Error, Result};

use super::{Loaded, Unlock, locked};
use crate::cloud::Cloud;
use crate::context::Context;
use crate::crypto::{mask, random};
use crate::errors::Outcome;
use crate::eval::{Basis, Body, Evaluator};
use crate::program::Node;
use crate::record_key::RecordKey;
use crate::refresh::{Depth, Refreshed, refresh, search_every_kind};
use crate::report::{Imported, StrayObject};
use crate::state::{Record, SecretPaths, State};

/// Imports the resource or part `typed` from the object `provider_id`, with the parts that lead
/// from it. An object with another stack's tag is taken only by `force`.
pub async fn one(
    context: &Context<'_>,
    typed: &str,
    provider_id: &str,
    force: bool,
) -> Outcome<Imported> {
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
        let (mut loaded, _) = Loaded::for_program(context, Unlock::ToWrite).await?;
        let state = &mut loaded.state;
        let key = RecordKey::current(&address);
        if let Some(untainted) = plugin::untaint(state, &key, provider_id) {
            loaded.ledger(context).finish().await?;
            return Ok(untainted);
        }
        // The same object may be imported again, as after it has lost its tag.
        let is_again = |it: &Record| it.id == provider_id || it.kind.is_empty();
        let earlier = match state.records.get(&key) {
            Some(record) if is_again(record) => state.records.remove(&key),
            _ => None,
        };
        // Records that name no kind cannot be refreshed, and wait for their own import.
        let mut kindless =
            state.records.extract_if(.., |_, record| record.kind.is_empty()).collect();
        let refreshed = context
            .stop
            .unless_asked(refresh(context, state, &mut loaded.intents, Depth::Prepare))
            .await?;
        if let Some(record) = state.records.get(&key) {
            let error = Error::new(format!("it is in state already, as {}", record.id))
                .help("forget that object first, with `state rm`");
            return Err(program.blame(&address, error).into());
        }
        let mut import = Import { force, ..Import::new(context, refreshed) };
        import
            .by_id(state, first, provider_id)
            .await
            .map_err(|error| program.blame(&address, error))?;
        if let Some((record, earlier)) = state.records.get_mut(&key).zip(earlier) {
            record.former_secrets =
                earlier.secret_paths().outside(&SecretPaths::of(&record.config));
            record.extra = earlier.extra;
        }
        let others = program
            .nodes
            .iter()
            .filter(|node| node.address.resource == resource.id && !program.part(node).lookup);
        // Parts are listed where their parents are, so each round can bring more of them in sight.
        while import.round(state, others.clone(), true).await? {
            import.refreshed = refresh(context, state, &mut loaded.intents, Depth::Prepare).await?;
        }
        import.result.missing = others
            .filter(|node| state.current(&node.address).is_none())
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
        let (mut loaded, _) = Loaded::for_program(context, Unlock::ToWrite).await?;
        let mut import = Import::new(context, Refreshed::default());
        let nodes = program.nodes.iter().filter(|node| !program.part(node).lookup);
        loop {
            import.refreshed = context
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
        search_every_kind(context, &loaded.state, &mut import.refreshed).await;
        import.result.strays =
            import.refreshed.observed.strays.iter().map(StrayObject::new).collect();
        for warning in std::mem::take(&mut import.refreshed.observed.warnings) {
            context.warn(warning);
        }
        let blocked = import.with_strays();
        import.result.missing = nodes
            .filter(|node| !blocked.contains(&node.address))
            .filter(|node| loaded.state.current(&node.address).is_none())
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
    refreshed: Refreshed,
    /// Whether another stack's object may be taken.
    force: bool,
    result: Imported,
    /// The objects whose marks are rewritten, once all has been checked.
    retags: Vec<(Rc<Cloud>, &'a Node, Object)>,
    /// The parts that were searched for in vain.
    searched: BTreeSet<Address>,
}

impl<'a> Import<'a> {
    fn new(context: &'a Context<'a>, refreshed: Refreshed) -> Self {
        Self {
            context,
            refreshed,
            force: false,
            result: Imported::default(),
            retags: Vec::new(),
            searched: BTreeSet::new(),
        }
    }

    fn body(&self, state: &State, node: &Node, basis: Basis<'_>) -> Result<Body> {
        let suffix = random::suffix(DefaultName::SUFFIX_CHARS)?;
        let evaluator = Evaluator::new(self.context.program, state, &self.refreshed.observed.known);
        evaluator.with_suffix(&suffix).telling(mask::remember).body(node, basis)
    }
}
