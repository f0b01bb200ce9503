//! A stack after lowering: all that the engine needs to know of the user's code.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::panic::Location;
use std::sync::Arc;

use crate::error::Problems;
use crate::id::{Address, EnvName};
use crate::options::Lifecycle;
use crate::provider::{Part, Parts};
use crate::resource::ResourceInfo;
use crate::stack::Declared;
use crate::{Provider, ResourceId, Result, Stack, Value};

/// A declared and lowered stack.
pub struct Blueprint {
    /// The name given with `stack.name`.
    pub name: Option<String>,
    /// The registered providers.
    pub providers: Vec<ProviderEntry>,
    /// The resources, in the order of their declarations.
    pub resources: Vec<Lowered>,
    /// The type of each module that was declared.
    pub modules: Vec<&'static ResourceInfo>,
    /// Every `moved_from`.
    pub moves: Vec<Move>,
    /// The stack's outputs.
    pub outputs: BTreeMap<String, StackOutput>,
    /// What was wrong. With errors here, the rest may be incomplete.
    pub problems: Problems,
}

/// A registered provider.
#[derive(Clone)]
pub struct ProviderEntry {
    /// Its name in state: `aws`, or `aws.alias`.
    pub key: Arc<str>,
    /// The provider.
    pub provider: Arc<dyn Provider>,
    /// Its settings, which may hold outputs.
    pub settings: Value,
    /// Where it was registered.
    pub location: &'static Location<'static>,
}

/// A resource, as its parts.
pub struct Lowered {
    /// Its id.
    pub id: ResourceId,
    /// Its type.
    pub info: &'static ResourceInfo,
    /// Its provider's key.
    pub provider: Arc<str>,
    /// Where it is declared.
    pub location: &'static Location<'static>,
    /// Its lifecycle options, with those of its modules.
    pub lifecycle: Lifecycle,
    /// Its parts.
    pub parts: Vec<(Address, Part)>,
    /// What each output stands for.
    pub outputs: BTreeMap<String, Value>,
    /// The declared struct.
    pub resource: Arc<dyn Any + Send + Sync>,
}

/// A `moved_from`. It covers everything inside `from` too, if that was a module.
pub struct Move {
    /// The earlier id.
    pub from: String,
    /// The id now.
    pub to: ResourceId,
    /// Where it is declared.
    pub location: &'static Location<'static>,
}

/// A `stack.output`.
pub struct StackOutput {
    /// Its value.
    pub value: Value,
    /// Where it is declared.
    pub location: &'static Location<'static>,
}

/// Runs the user's closure, and lowers what it declared.
pub fn declare(env: &EnvName, closure: impl FnOnce(&Stack) -> Result<()>) -> Blueprint {
    let stack = Stack::new(env.clone());
    let outcome = crate::module::until_abandoned(|| closure(&stack));
    let declarations = stack.declarations.take();
    let mut problems = declarations.problems;
    problems.errors.extend(outcome.err());

    let mut resources = Vec::with_capacity(declarations.resources.len());
    let mut foreign = Vec::new();
    for declared in declarations.resources {
        let defaults = declarations.providers.iter().find(|entry| entry.key == declared.provider);
        let tags = defaults.map(|entry| entry.provider.default_tags()).unwrap_or_default();
        let mut lowered = lower(declared, env, tags, &mut problems);
        foreign.extend(lowered.parts.extract_if(.., |(address, _)| address.resource != lowered.id));
        resources.push(lowered);
    }
    hand_over(foreign, &mut resources);

    Blueprint {
        name: declarations.name,
        providers: declarations.providers,
        resources,
        modules: declarations.modules,
        moves: declarations.moves,
        outputs: declarations.outputs,
        problems,
    }
}

fn lower(
    declared: Declared,
    env: &EnvName,
    mut tags: BTreeMap<String, String>,
    problems: &mut Problems,
) -> Lowered {
    let Declared { id, info, provider, location, mut options, table, resource, lower } = declared;
    tags.append(&mut options.tags);
    let mut found = Problems::default();
    options.native.check(table, &mut found);

    let mut parts = Parts::new(&id, env, &provider, &options, tags);
    let outcome = lower(&*resource, &mut parts);
    parts.problems.errors.extend(outcome.err());
    let (parts, outputs, lowering) = parts.finish();
    problems.absorb(found, &id, location);
    problems.absorb(lowering, &id, location);
    Lowered { id, info, provider, location, lifecycle: options.lifecycle, parts, outputs, resource }
}

/// Gives shared parts to their owners. Of several with one name, the first counts.
fn hand_over(shared: Vec<(Address, Part)>, resources: &mut [Lowered]) {
    if shared.is_empty() {
        return;
    }
    let mut owners: HashMap<_, _> =
        resources.iter_mut().map(|owner| (owner.id.clone(), &mut owner.parts)).collect();
    for (address, part) in shared {
        if let Some(parts) = owners.get_mut(&address.resource)
            && parts.iter().all(|(taken, _)| *taken != address)
        {
            parts.push((address, part));
        }
    }
}
