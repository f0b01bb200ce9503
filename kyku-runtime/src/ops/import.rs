//! Taking existing objects into state.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use kyku::__private::{Address, Lowered};
use kyku::provider::{Create, Failure, KeyPath, Mark, Marking, Object, Step, Target};
use kyku::{Error, Json, Result};

use super::apply::{conclude, generate};
use super::plan::follow_moves;
use super::{Key, Loaded, load, locked};
use crate::clock;
use crate::cloud::{Cloud, absorb, has_mark};
use crate::context::Context;
use crate::crypto::random;
use crate::data::Data;
use crate::errors::Outcome;
use crate::eval::{Body, Choice, NAME, World};
use crate::execute::retag;
use crate::plan::Options;
use crate::plan::diff::{Sides, diff, name_of};
use crate::program::Node;
use crate::refresh::{Depth, Survey, lost_secrets, refresh};
use crate::report::{FieldChange, Imported, ImportedPart, StrayObject};
use crate::state::{Pin, Pins, Record, Retained, State};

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

    fn cloud(&self, node: &Node) -> Option<Rc<Cloud>> {
        let provider = &self.context.program.owner(node).provider;
        self.context
            .clouds
            .simulator_for(node.kind)
            .or_else(|| self.survey.connections.get(provider).cloned())
    }

    /// A part that `node` needs, and that is not there.
    fn absent_need<'n>(&self, state: &State, node: &'n Node) -> Option<&'n Address> {
        node.needs.parts.iter().find(|part| {
            !state.records.contains_key(part) && !self.survey.known.lookups.contains_key(part)
        })
    }

    async fn by_id(&mut self, state: &mut State, node: &'a Node, id: &str) -> Result<()> {
        let program = self.context.program;
        // What the main part needs of its own resource, such as a subnet group, is found first.
        let before = program.nodes.iter().filter(|other| {
            other.address.resource == node.address.resource && other.address != node.address
        });
        while self
            .round(state, before.clone().filter(|other| !program.part(other).lookup), true)
            .await?
        {}
        let cloud = self
            .cloud(node)
            .filter(|_| self.absent_need(state, node).is_none())
            .ok_or_else(|| {
                let needed = self.absent_need(state, node).map_or_else(
                    || "its provider's settings".to_owned(),
                    |part| format!("`{part}`"),
                );
                Error::new(format!("it depends on {needed}, which is not in state"))
                    .help("import or apply that first")
            })?;
        let config = self.body(state, node, &Pins::new())?.config.reveal_known();
        let object = self
            .context
            .patience(&cloud)
            .read(&Target::new(node.kind, id, &config))
            .await
            .map_err(|failed| failed.error)?;
        let object = object.ok_or_else(|| {
            Error::new(format!("there is no {} with the id {id:?}", node.kind.name))
                .help("check the id, and that the credentials are for the account that has it")
        })?;
        self.adopt(state, node, cloud, object, true)
    }

    /// Imports those of `nodes` that can be found by now, and says whether there were any. By
    /// `name` too if the user asked for their resource, and otherwise only inside one that is in state.
    async fn round(
        &mut self,
        state: &mut State,
        nodes: impl Iterator<Item = &'a Node>,
        is_asked: bool,
    ) -> Result<bool> {
        let mut marked: HashMap<_, Vec<_>> = HashMap::new();
        for stray in &self.survey.strays {
            marked
                .entry((stray.marked_id().to_owned(), stray.kind.name))
                .or_default()
                .push(stray.object.clone());
        }
        let mut found_any = false;
        for node in nodes {
            let is_due = !state.records.contains_key(&node.address)
                && self.absent_need(state, node).is_none();
            let Some(cloud) = self.cloud(node).filter(|_| is_due) else { continue };
            let strays =
                marked.remove(&(Mark::id_of(&node.address), node.kind.name)).unwrap_or_default();
            let may_search = is_asked
                || (!has_mark(node.kind)
                    && (node.kind.marking == Marking::Local
                        || state.has_resource(&node.address.resource)));
            let found = self.find(state, node, &cloud, strays, may_search).await;
            if let Some(object) =
                found.map_err(|error| self.context.program.blame(&node.address, error))?
            {
                self.adopt(state, node, cloud, object, is_asked)
                    .map_err(|error| self.context.program.blame(&node.address, error))?;
                found_any = true;
            }
        }
        Ok(found_any)
    }

    async fn find(
        &mut self,
        state: &State,
        node: &Node,
        cloud: &Cloud,
        mut strays: Vec<Object>,
        may_search: bool,
    ) -> Result<Option<Object>> {
        let (kind, patience) = (node.kind, self.context.patience(cloud));
        let config = self.body(state, node, &Pins::new())?.config.reveal_known();
        let found = match strays.pop() {
            // Of two objects with one id, only the user knows which is in use.
            Some(_) if !strays.is_empty() => return Ok(None),
            Some(stray) => patience.read(&Target::new(kind, &stray.id, &config)).await,
            None if cloud.is_simulated && may_search => {
                let mark = Mark::new(&state.prefix, &node.address, &random::token()?);
                let created = cloud.api.create(&Create::new(kind, &config, &config, &mark)).await;
                created.map(
                    |created| if let Step::Done(object) = created.step { object } else { None },
                )
            }
            None if (may_search || !kind.listed)
                && !cloud.is_simulated
                && self.searched.insert(node.address.clone()) =>
            {
                let is_ours = |object: &Object| {
                    object.mark.as_ref().is_some_and(|mark| {
                        mark.stack == state.prefix && mark.id == Mark::id_of(&node.address)
                    })
                };
                match patience.find(kind, &config).await {
                    // Some kinds cannot be found by name. Such a part is reported as missing.
                    Err(failed) if failed.failure == Failure::Fatal => Ok(None),
                    found => {
                        found.map(|found| found.filter(|object| may_search || is_ours(object)))
                    }
                }
            }
            None => Ok(None),
        };
        found.map_err(|failed| failed.error)
    }

    /// Records `object` as the part, taking the declaration for what was last applied.
    fn adopt(
        &mut self,
        state: &mut State,
        node: &'a Node,
        cloud: Rc<Cloud>,
        object: Object,
        is_strict: bool,
    ) -> Result<()> {
        let (address, kind, owner) = (&node.address, node.kind, self.context.program.owner(node));
        if let Some((other, _)) = state.records.iter().find(|(_, record)| {
            record.id == object.id && record.kind == kind.name && record.provider == owner.provider
        }) {
            return Err(Error::new(format!(
                "the {} {} is in state already, as `{other}`",
                kind.name, object.id
            ))
            .help("use `moved_from` to give it another id"));
        }
        for key in generate(state, node.needs.generated.iter())? {
            self.result.lost_secrets.push(key.clone());
        }
        let body = self.body(state, node, &self.observed_name(state, node, &object)?)?;
        body.config.lack().map_or(Ok(()), |lack| Err(lack.error()))?;
        let observed = Some(&object).filter(|_| !cloud.is_simulated);
        let found = diff(&Sides {
            kind,
            declared: &body.config,
            last: &body.config,
            observed,
            ignore_changes: &owner.lifecycle.ignore_changes,
            is_new: false,
        });
        if is_strict && !found.unfixable.is_empty() {
            let each = found
                .unfixable
                .iter()
                .map(|it| FieldChange::new(kind, it))
                .map(|it| format!("`{}` is {}, and declared as {}", it.name, it.old, it.new));
            return Err(Error::new(format!(
                "only a replace could make it match its declaration: {}",
                each.collect::<Vec<_>>().join("; ")
            ))
            .help("declare what the object has, or list those fields in `ignore_changes`"));
        }
        let own_mark = object.mark.as_ref().filter(|mark| mark.stack == state.prefix);
        let mut record = Record {
            type_name: owner.info.name.into(),
            provider: owner.provider.clone(),
            protect: owner.lifecycle.protect,
            retain: owner.lifecycle.retain,
            kind: kind.name.to_owned(),
            id: object.id.clone(),
            token: own_mark.map_or_else(random::token, |mark| Ok(mark.token.clone()))?,
            config: body.config,
            pins: body.pins,
            dependencies: node.needs.parts.clone(),
            adopted: kind.marking == Marking::Fixed && own_mark.is_none(),
            created_at: clock::now(),
            updated_at: clock::now(),
            ..Record::default()
        };
        absorb(&mut record, kind, &object);
        let foreign = object.mark.as_ref().filter(|_| own_mark.is_none()).map(|mark| {
            Error::new(format!("it had the tag of another stack, {}", mark.stack))
                .help("run `state rm` in that stack, if it still holds the object")
        });
        for warning in lost_secrets(kind, &record).into_iter().chain(foreign) {
            self.context.warn(self.context.program.blame(address, warning));
        }
        self.result.imported.push(ImportedPart {
            address: address.to_string(),
            kind: kind.name.to_owned(),
            provider_id: object.id.clone(),
            differences: found
                .differences
                .iter()
                .chain(&found.unfixable)
                .map(|it| FieldChange::new(kind, it))
                .collect(),
            unchecked: found.unread.iter().map(|path| name_of(kind, path)).collect(),
        });
        state
            .retained
            .remove(&Retained { kind: record.kind.clone(), provider_id: record.id.clone() });
        state.records.insert(address.clone(), record);
        if kind.marking == Marking::Tags
            && !cloud.is_simulated
            && own_mark.is_none_or(|mark| mark.id != Mark::id_of(address))
        {
            self.retags.push((cloud, node, object));
        }
        Ok(())
    }

    /// Pins that keep the object's name, where the declaration leaves the name to Kyku.
    fn observed_name(&self, state: &State, node: &Node, object: &Object) -> Result<Pins> {
        let pins = |name: &str| {
            Pins::from([(
                NAME.to_owned(),
                Pin { declared: String::new(), resolved: name.to_owned() },
            )])
        };
        let probe = random::token()?;
        let path = path_to(
            &self.body(state, node, &pins(&probe))?.config,
            &probe.into(),
            &KeyPath::default(),
        );
        Ok(path.and_then(|path| path.find(&object.config)?.as_str()).map(pins).unwrap_or_default())
    }

    async fn finish(self, mut loaded: Loaded) -> Outcome<Imported> {
        let (context, state) = (self.context, &mut loaded.state);
        // Marks come first: an object that is marked and not in state is a stray, which is found again.
        for (cloud, node, object) in self.retags {
            let Some(record) = state.records.get(&node.address) else { continue };
            let (mark, config) = (
                Mark::new(&state.prefix, &node.address, &record.token),
                record.config.reveal_known(),
            );
            let marked = retag(
                context.patience(&cloud),
                &Target::new(node.kind, &record.id, &config),
                object,
                &mark,
            )
            .await;
            marked.map_err(|failed| {
                context.program.blame(&node.address, failed.error.context("cannot tag it"))
            })?;
        }
        for (key, cloud) in &self.survey.connections {
            let account =
                cloud.account(context.patience(cloud)).await.map_err(|failed| failed.error)?;
            let is_used = state.records.values().any(|record| record.provider == *key);
            state
                .accounts
                .extend(account.filter(|_| is_used).map(|account| (key.to_string(), account)));
        }
        if !self.result.imported.is_empty() {
            conclude(context.program, state, &self.survey.known, &Options::default(), false)?;
            loaded.ledger(context).save(false).await?;
        }
        Ok(self.result)
    }
}

/// Where `wanted` is in `data`.
fn path_to(data: &Data, wanted: &Json, path: &KeyPath) -> Option<KeyPath> {
    match data {
        Data::Map(entries) => {
            entries.iter().find_map(|(key, value)| path_to(value, wanted, &path.key(key)))
        }
        Data::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| path_to(item, wanted, &path.index(index))),
        leaf => (leaf.clear() == Some(wanted)).then(|| path.clone()),
    }
}
