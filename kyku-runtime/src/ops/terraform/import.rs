//! `import --terraform`.

use std::collections::{BTreeMap, BTreeSet};

use kyku::__private::Address;
use kyku::provider::KeyPath;
use kyku::tfstate::{self, File, Instance, Mode, Resource, TERRAFORM_DATA};
use kyku::{Error, Result};
use serde::Serialize;

use super::tfstate_of;
use crate::clock;
use crate::context::Context;
use crate::crypto::sensitive::conceal_named;
use crate::crypto::{mask, random};
use crate::data::{Content, Data};
use crate::errors::{Errors, Outcome};
use crate::eval::{Basis, Evaluator, Known};
use crate::ops::load::settled;
use crate::ops::{Unlock, locked, owner};
use crate::program::{Node, Program};
use crate::record_key::RecordKey;
use crate::shaped::{self, Secrecy};
use crate::state::{Record, Retained, State, Status, Stored};
use crate::variables;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    /// The ids of the objects that were taken in.
    pub imported: Vec<String>,
    /// Those that state had already.
    pub present: Vec<String>,
    pub undeclared: Vec<Undeclared>,
    /// The names of the secrets that were stored.
    pub secrets: Vec<String>,
    /// The Rust for what is not declared, if the launcher gave it.
    pub declarations: Vec<String>,
}

#[derive(Serialize)]
pub struct Undeclared {
    pub address: String,
    /// The id that its declaration needs.
    pub id: String,
}

/// Takes in each object of `file` that is within `selected`, or any if that is empty, and that the
/// stack declares under the id that its address gives. It takes all of them, or none.
pub async fn import(context: &Context<'_>, mut file: File, selected: &[String]) -> Outcome<Taken> {
    let program = context.program;
    program.check(true)?;
    let converted = file.kyku.take().unwrap_or_default();
    let mut objects = file.objects()?;
    if let Some(typed) = selected.iter().find(|it| !objects.iter().any(|(at, ..)| at.is_within(it)))
    {
        return Err(Error::new(format!("Terraform's state has nothing at {typed:?}"))
            .help("`terraform state list` shows the addresses")
            .into());
    }
    objects.retain(|(address, ..)| {
        address.mode == Mode::Managed
            && (selected.is_empty() || selected.iter().any(|it| address.is_within(it)))
    });
    locked(context, async {
        let mut loaded = settled(context, Unlock::ToWrite).await?;
        owner::check_surely(context, &loaded.state)?;
        let (before, state) = (loaded.state.clone(), &mut loaded.state);
        let mut taken =
            Taken { secrets: store(program, state, converted.secrets)?, ..Taken::default() };

        let mut by_id: BTreeMap<String, Vec<&Instance>> = BTreeMap::new();
        let mut lacking = BTreeSet::new();
        for (address, resource, instance) in &objects {
            let id = address.id();
            if address.type_name == TERRAFORM_DATA {
                state.terraform_data.insert(address.to_string(), carried(resource, instance)?);
            } else if Address::parse(&id).ok().and_then(|it| program.node(&it)).is_some() {
                by_id.entry(id).or_default().push(instance);
            } else {
                lacking.insert(address.block());
                taken.undeclared.push(Undeclared { address: address.to_string(), id });
            }
        }
        taken.declarations =
            lacking.iter().filter_map(|block| converted.declarations.get(block).cloned()).collect();

        let known = Known { variables: variables::read(program), ..Known::default() };
        let mut errors = Vec::new();
        // In the stack's order, so that each declaration finds what it refers to.
        for node in &program.nodes {
            for instance in by_id.remove(&node.address.to_string()).unwrap_or_default() {
                let recorded = record(program, state, &known, node, instance).and_then(|record| {
                    let key = match instance.is_deposed() {
                        true => record.superseded_key(&node.address),
                        false => RecordKey::current(&node.address),
                    };
                    Ok((is_new(&before, &key, &record)?, key, record))
                });
                match recorded {
                    Ok((true, key, record)) => {
                        let (kind, provider_id) = (record.kind.clone(), record.id.clone());
                        state.retained.remove(&Retained { kind, provider_id });
                        taken.imported.push(key.to_string());
                        state.records.insert(key, record);
                    }
                    Ok((false, key, _)) => taken.present.push(key.to_string()),
                    Err(error) => errors.push(program.blame(&node.address, error)),
                }
            }
        }
        Errors::check(errors)?;
        take_outputs(program, state, &known, &file.outputs);
        if *state != before {
            loaded.ledger(context).finish().await?;
        }
        Ok(taken)
    })
    .await
}

/// Stores the secrets that the stack asks for and lacks, and returns their names.
fn store(
    program: &Program,
    state: &mut State,
    secrets: BTreeMap<String, String>,
) -> Result<Vec<String>> {
    let wanted: BTreeSet<_> = program.all_needs().flat_map(|needs| &needs.stored).collect();
    let mut names = Vec::new();
    for (name, value) in secrets {
        mask::remember_strong(&value);
        if wanted.contains(&name) && !state.stored.contains_key(&name) {
            let mut stored = Stored::default();
            stored.set(&value)?;
            state.stored.insert(name.clone(), stored);
            names.push(name);
        }
    }
    Ok(names)
}

fn carried(resource: &Resource, instance: &Instance) -> Result<Data> {
    let alone = Resource { instances: vec![instance.clone()], ..resource.clone() };
    Ok(Data::secret(Content::Clear(serde_json::to_string(&alone)?.into()), None))
}

fn record(
    program: &Program,
    state: &State,
    known: &Known,
    node: &Node,
    instance: &Instance,
) -> Result<Record> {
    let (kind, owner) = (node.kind, program.owner(node));
    let id = node.address.to_string();
    let is_same_type = tfstate::Address::from_id(&id, kind.name).id() == id;
    let (Some(codec), Some(shape), true) =
        (tfstate_of(program, &owner.provider), kind.shape, is_same_type)
    else {
        return Err(Error::new(format!("it is declared as a {}, which is not the type that Terraform has", kind.name))
            .help("declare it with Terraform's type. `import ID CLOUD_ID` takes an object as a native resource"));
    };
    let mut object = codec.read(kind, instance)?;
    for path in instance.sensitive_paths(|path| shape.slot(path).is_set) {
        let marked = object.attributes.at(&path).map(hidden);
        if marked.is_some() {
            object.attributes.set(path.segments(), marked);
        }
    }
    let body =
        Evaluator::new(program, state, known).telling(mask::remember).body(node, Basis::New)?;
    // What comes from a data source or an unset secret is recorded by the first apply.
    let is_unsettled = |path: &KeyPath| {
        body.config.at(path).is_some_and(|it| it.is_leaf() && it.clear().is_none())
    };
    let config = body.config.without(&KeyPath::default(), &is_unsettled);
    let mut record = Record {
        token: random::token()?,
        config: shaped::as_recorded(kind, config.unwrap_or(Data::Map(BTreeMap::new()))),
        has_plain_marks: body.has_plain_marks,
        status: if instance.is_tainted() && !instance.is_deposed() {
            Status::Tainted
        } else {
            Status::Ready
        },
        created_at: clock::now(),
        updated_at: clock::now(),
        ..program.new_record(node)
    };
    // Its secret places are known from its record.
    shaped::hold(&mut record, object.clone());
    let object = Secrecy::new(kind, &record, &body.config).conceal_held(&object);
    shaped::hold(&mut record, object);
    Ok(record)
}

/// The same, with each leaf that holds anything a secret.
fn hidden(data: &Data) -> Data {
    match data {
        Data::List(items) => Data::List(items.iter().map(hidden).collect()),
        Data::Map(entries) => {
            Data::Map(entries.iter().map(|(key, it)| (key.clone(), hidden(it))).collect())
        }
        Data::Plain(json) if !json.is_null() && *json != "" => {
            Data::secret(Content::Clear(json.clone()), None)
        }
        other => other.clone(),
    }
}

/// False if state has this object there already. Two owners of one object would each delete it, and
/// an object that another took the place of would be orphaned.
fn is_new(state: &State, key: &RecordKey, record: &Record) -> Result<bool> {
    // An object with no id of its own has its token for one, which is new each time.
    let is_same = |other: &Record| {
        other.has_id_of(record) || (record.id == record.token && other.id == other.token)
    };
    let mut own =
        state.within(&key.address.resource).filter(|(other, _)| other.address == key.address);
    if own.any(|(_, other)| is_same(other)) {
        return Ok(false);
    }
    if let Some(other) = state.current(&key.address) {
        return Err(Error::new(format!("it is in state already, as another object: {}", other.id))
            .help("name the addresses to take, or forget that object with `state rm`"));
    }
    match state.records.iter().find(|(_, other)| other.has_id_of(record)) {
        Some((other, _)) => {
            Err(Error::new(format!("its object is in state already, as `{other}`"))
                .help("remove this declaration, or use `moved_from`"))
        }
        None => Ok(true),
    }
}

/// Gives state the outputs that both sides have, so that the first plan shows none as new.
fn take_outputs(
    program: &Program,
    state: &mut State,
    known: &Known,
    theirs: &BTreeMap<String, tfstate::Output>,
) {
    for (name, output) in theirs.iter().filter(|(name, _)| program.output_needs.contains_key(*name))
    {
        let ours = Evaluator::new(program, state, known).telling(mask::remember).output(name);
        let data = match ours {
            Ok(data) if data.reveal().is_some() => data,
            // It comes from a data source, which only a plan reads.
            _ if output.sensitive => Data::secret(Content::Clear(output.value.clone()), None),
            _ => {
                let mut data = output.value.clone().into();
                conceal_named(name, &mut data, &[]);
                data
            }
        };
        state.outputs.entry(name.clone()).or_insert(data);
    }
}
