//! A stack after lowering: all that the engine needs to know of the user's code.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::Location;
use std::sync::Arc;

use crate::error::Problems;
use crate::id::{Address, EnvName};
use crate::keys::KeyWrapper;
use crate::options::Lifecycle;
use crate::policy::{Declaration, Enforced};
use crate::provider::{Part, Parts};
use crate::resource::ResourceInfo;
use crate::stack::Declared;
use crate::{Error, Provider, ResourceId, Result, Stack, Value, debug_text};

/// A declared and lowered stack.
pub struct Blueprint {
    /// The name given with `stack.name`.
    pub name: Option<String>,
    /// The place given with `stack.state_dir`.
    pub state_dir: Option<String>,
    /// The stack's own key wrappers, then those of its providers.
    pub key_wrappers: Vec<Arc<dyn KeyWrapper>>,
    /// The registered providers.
    pub providers: Vec<ProviderEntry>,
    /// The resources, in the order of their declarations.
    pub resources: Vec<Lowered>,
    /// The type of each module that was declared.
    pub modules: Vec<&'static ResourceInfo>,
    /// The id of each module.
    pub module_ids: BTreeSet<ResourceId>,
    /// Every `moved_from`.
    pub moves: Vec<Move>,
    /// The stack's outputs.
    pub outputs: BTreeMap<String, StackOutput>,
    /// What was wrong. With errors here, the rest may be incomplete.
    pub problems: Problems,
    /// What the stack's policies refuse.
    pub violations: Vec<Error>,
    /// The policies, which have yet to see the plan.
    pub policies: Vec<Enforced>,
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
    /// Its tags, with those of its modules and its provider.
    pub tags: BTreeMap<String, String>,
    /// Its parts.
    pub parts: Vec<(Address, Part)>,
    /// What each output stands for.
    pub outputs: BTreeMap<String, Value>,
    /// Its `custom_config`, which is in its main part already.
    pub custom_config: Value,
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
    let (mut foreign, mut violations) = (Vec::new(), Vec::new());
    for declared in declarations.resources {
        let defaults = declarations.providers.iter().find(|entry| entry.key == declared.provider);
        let tags = defaults.map(|entry| entry.provider.default_tags()).unwrap_or_default();
        let mut lowered = lower(declared, env, tags, &mut problems);
        let others = lowered.parts.extract_if(.., |(address, _)| address.resource != lowered.id);
        foreign.extend(others.map(|(address, part)| (resources.len(), address, part)));
        let rules = declarations.type_rules.iter();
        let refusals = rules.filter_map(|rule| rule.check(&*lowered.resource).err());
        violations.extend(refusals.map(|error| error.on(&lowered.id).at(lowered.location)));
        resources.push(lowered);
    }
    hand_over(foreign, &mut resources, &mut problems);

    let mut key_wrappers = declarations.key_wrappers;
    key_wrappers.extend(declarations.providers.iter().flat_map(|it| it.provider.key_wrappers()));

    let mut blueprint = Blueprint {
        name: declarations.name,
        state_dir: declarations.state_dir,
        key_wrappers,
        providers: declarations.providers,
        resources,
        modules: declarations.modules.values().copied().collect(),
        module_ids: declarations.modules.into_keys().collect(),
        moves: declarations.moves,
        outputs: declarations.outputs,
        problems,
        violations,
        policies: declarations.policies,
    };
    debug_text::check_stack(&mut blueprint);
    // A resource that failed to lower has no keys, which a policy would take for a breach.
    if blueprint.problems.errors.is_empty() {
        check_resources(&mut blueprint, env);
    }
    blueprint
}

fn check_resources(blueprint: &mut Blueprint, env: &EnvName) {
    let mut found = Problems::default();
    for policy in &blueprint.policies {
        for resource in &blueprint.resources {
            let provider = blueprint.providers.iter().find(|it| it.key == resource.provider);
            let settings = provider.map(|it| &it.settings);
            let declaration = Declaration { resource, env: env.as_str(), settings };
            found.merge(policy.check_resource(&declaration), &resource.id, resource.location);
        }
    }
    blueprint.violations.append(&mut found.errors);
    blueprint.problems.warnings.append(&mut found.warnings);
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

    let mut parts = Parts::new(&id, env, &provider, &options, tags.clone());
    let outcome = lower(&*resource, &mut parts);
    parts.problems.errors.extend(outcome.err());
    let (parts, outputs, lowering) = parts.finish();
    problems.merge(found, &id, location);
    problems.merge(lowering, &id, location);
    let (lifecycle, custom_config) = (options.lifecycle, options.native.main);
    Lowered {
        id,
        info,
        provider,
        location,
        lifecycle,
        tags,
        parts,
        outputs,
        custom_config,
        resource,
    }
}

/// Gives shared and claimed parts, each with the position of the resource that asked for it, to
/// their owners. Of several shared ones with one name, the first counts.
fn hand_over(
    foreign: Vec<(usize, Address, Part)>,
    resources: &mut [Lowered],
    problems: &mut Problems,
) {
    if foreign.is_empty() {
        return;
    }
    let owners: HashMap<_, _> = resources
        .iter()
        .enumerate()
        .map(|(position, owner)| (owner.id.clone(), position))
        .collect();
    let mut first_askers = HashMap::new();
    for (asker, address, part) in foreign {
        let Some(&owner) = owners.get(&address.resource) else { continue };
        let first = *first_askers.entry(address.clone()).or_insert(asker);
        if first != asker && part.exclusive {
            let (owner, first, asker) =
                (&address.resource, &resources[first].id, &resources[asker]);
            let error = Error::new(format!(
                "`{owner}` is used by `{first}` already, and can have only one user"
            ));
            problems.errors.push(
                error
                    .help(part.reservation.unwrap_or("declare one for each"))
                    .on(&asker.id)
                    .at(asker.location),
            );
        } else if part.reservation.is_none()
            && resources[owner].parts.iter().all(|(taken, _)| *taken != address)
        {
            resources[owner].parts.push((address, part));
        }
    }
}
