//! The checks that need the whole stack, and neither state nor a cloud.

use std::collections::{BTreeMap, HashMap};

use kyku::__private::{EnvName, Lowered, Problems, closest};
use kyku::provider::KeyPath;
use kyku::{Error, Result, Stack, Value};

use crate::crypto::mask;
use crate::crypto::sensitive::conceal;
use crate::data::Data;
use crate::eval::{Basis, Evaluator, Known};
use crate::keys::{identity, ignore};
use crate::program::{DefaultNames, Program};
use crate::state::State;
use crate::variables;

/// Declares a stack, and adds what these checks find to its problems.
pub fn declare(
    defaults: &DefaultNames,
    env: &EnvName,
    closure: impl FnOnce(&Stack) -> Result<()>,
) -> Program {
    let mut program = Program::declare(defaults, env, closure);
    // They rely on a whole graph.
    if program.blueprint.problems.errors.is_empty() {
        let mut found = check(&mut program);
        program.blueprint.problems.errors.append(&mut found.errors);
        program.blueprint.problems.warnings.append(&mut found.warnings);
    }
    program
}

fn check(program: &mut Program) -> Problems {
    let mut problems = Problems::default();
    program.generated = generated_versions(program, &mut problems);
    moves(program, &mut problems);
    bodies(program, &mut problems);
    for resource in &program.blueprint.resources {
        let warnings = unmatched_ignores(resource).chain(plain_secrets(resource));
        problems
            .warnings
            .extend(warnings.map(|warning| warning.on(&resource.id).at(resource.location)));
    }
    problems
}

fn generated_versions(program: &Program, problems: &mut Problems) -> BTreeMap<String, u32> {
    let mut versions = BTreeMap::new();
    for (key, version) in program.all_needs().flat_map(|needs| &needs.generated) {
        let first = *versions.entry(key.clone()).or_insert(*version);
        if first != *version {
            let error = Error::new(format!(
                "the generated secret {key:?} is used at the versions {first} and {version}"
            ))
            .help("make it once, and use that value in each place");
            if !problems.errors.contains(&error) {
                problems.errors.push(error);
            }
        }
    }
    versions
}

fn moves(program: &Program, problems: &mut Problems) {
    let mut claimed = HashMap::new();
    for moved in &program.blueprint.moves {
        let from = &moved.from;
        let fault =
            if program.blueprint.resources.iter().any(|resource| resource.id.as_str() == from) {
                format!("`moved_from` names `{from}`, which is still declared")
            } else if let Some(other) =
                claimed.insert(from, &moved.to).filter(|other| **other != moved.to)
            {
                format!("`moved_from` names `{from}`, as that of `{other}` does")
            } else {
                continue;
            };
        problems.errors.push(
            Error::new(fault)
                .help("an object can have one id only: remove one of the two")
                .on(&moved.to)
                .at(moved.location),
        );
    }
}

/// Evaluates what can be before anything exists, and finds two parts that name one object.
fn bodies(program: &Program, problems: &mut Problems) {
    let state = State::default();
    let known = Known { variables: variables::read(program), ..Known::default() };
    let evaluator = Evaluator::new(program, &state, &known).telling(mask::remember);
    let mut taken = HashMap::new();
    for node in program.nodes.iter().filter(|node| !program.part(node).lookup) {
        let body = match evaluator.body(node, Basis::New) {
            Ok(body) => body.config,
            Err(error) => {
                problems.errors.push(program.blame(&node.address, error));
                continue;
            }
        };
        let Some(identity) = identity(&program.owner(node).provider, node.kind, &body) else {
            continue;
        };
        if let Some(other) = taken.insert(identity, &node.address) {
            let keys = node.kind.identity.join("`, `");
            let error = Error::new(format!(
                "it is the same {} as `{other}`: they agree on `{keys}`",
                node.kind.name
            ))
            .help("give one of them another name, or remove it");
            problems.errors.push(program.blame(&node.address, error));
        }
    }
}

fn unmatched_ignores(resource: &Lowered) -> impl Iterator<Item = Error> {
    let kinds = || resource.parts.iter().map(|(_, part)| part.kind);
    let arguments = move || kinds().filter_map(|kind| kind.shape).flat_map(|shape| shape.names());
    let fields =
        move || kinds().flat_map(|kind| kind.keys).filter_map(|key| key.field).chain(arguments());
    let unmatched = resource.lifecycle.ignore_changes.iter().filter(move |entry| {
        // A provider that judges its own changes would also undo what is not declared.
        if arguments().any(|name| entry.split(['.', '[']).next() == Some(name)) {
            return false;
        }
        let is_declared = |(_, part): &(_, kyku::provider::Part)| {
            ignore::patterns(part.kind, entry)
                .iter()
                .any(|pattern| reaches(&part.body, &KeyPath::default(), pattern))
        };
        fields().all(|field| field != *entry) && !resource.parts.iter().any(is_declared)
    });
    unmatched.map(move |entry| {
        let help = match closest(entry, fields()) {
            Some(near) => format!("did you mean {near:?}?"),
            None => {
                "name a portable field, or the dotted path of a key in `custom_config`".to_owned()
            }
        };
        Error::new(format!(
            "`ignore_changes` names {entry:?}, which matches nothing that is declared"
        ))
        .help(help)
    })
}

fn reaches(value: &Value, path: &KeyPath, pattern: &str) -> bool {
    path.matches(pattern)
        || match value {
            Value::Map(entries) => {
                entries.iter().any(|(key, inner)| reaches(inner, &path.key(key), pattern))
            }
            Value::List(items) => items
                .iter()
                .enumerate()
                .any(|(index, item)| reaches(item, &path.index(index), pattern)),
            _ => false,
        }
}

/// Advises a `Secret` for each plain value of `custom_config` that is sensitive.
fn plain_secrets(resource: &Lowered) -> impl Iterator<Item = Error> {
    let main = resource
        .parts
        .iter()
        .find(|(address, _)| address.part.is_none())
        .map(|(_, part)| part.kind);
    let root = KeyPath::dotted(main.map_or("", |kind| kind.config_root));
    conceal(&mut literal(&resource.custom_config), main, &root).into_iter().map(|path| {
        Error::new(format!("`{path}` looks like a secret: it is encrypted in state, but stands in the source as plain text"))
            .help("give it as `Secret::from_env(..)` or `Secret::generate(..)`")
    })
}

fn literal(value: &Value) -> Data {
    match value {
        Value::Map(entries) => {
            Data::Map(entries.iter().map(|(key, inner)| (key.clone(), literal(inner))).collect())
        }
        Value::List(items) => Data::List(items.iter().map(literal).collect()),
        leaf => Data::Plain(leaf.known().unwrap_or_default()),
    }
}
