//! Finding the object that a declared part stands for.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kyku::__private::Address;
use kyku::provider::{Create, Failure, Mark, Marking, Object, Step, Target};
use kyku::{Error, Result};

use super::Import;
use crate::cloud::Cloud;
use crate::crypto::random;
use crate::eval::Basis;
use crate::keys::has_mark;
use crate::program::Node;
use crate::state::State;

impl<'a> Import<'a> {
    fn cloud(&self, node: &Node) -> Option<Rc<Cloud>> {
        let provider = &self.context.program.owner(node).provider;
        self.context
            .clouds
            .simulator_for(node.kind)
            .or_else(|| self.refreshed.connections.get(provider).cloned())
    }

    /// A part that `node` needs, and that is not there.
    pub fn absent_need<'n>(&self, state: &State, node: &'n Node) -> Option<&'n Address> {
        node.needs.parts.iter().find(|part| {
            state.current(part).is_none()
                && !self.refreshed.observed.known.lookups.contains_key(part)
        })
    }

    /// Why the part cannot be imported yet.
    pub fn unmet_need(&self, state: &State, node: &Node) -> Error {
        let needed = match self.absent_need(state, node) {
            Some(part) => format!("`{part}`"),
            None => "its provider's settings".to_owned(),
        };
        Error::new(format!("it depends on {needed}, which is not in state"))
            .help("import or apply that first")
    }

    pub async fn by_id(&mut self, state: &mut State, node: &'a Node, id: &str) -> Result<()> {
        let program = self.context.program;
        // What the main part needs of its own resource, such as a subnet group, is found first.
        let before = program.nodes.iter().filter(|other| {
            other.address.resource == node.address.resource && other.address != node.address
        });
        while self
            .round(state, before.clone().filter(|other| !program.part(other).lookup), true)
            .await?
        {}
        for part in &node.needs.parts {
            if let Some(error) = self.refreshed.observed.known.failed_lookups.get(part) {
                return Err(program.blame(part, error.clone()));
            }
        }
        if let Some(shape) = node.kind.shape {
            return self.through_plugin(state, node, shape, id).await;
        }
        let cloud = self.cloud(node).filter(|_| self.absent_need(state, node).is_none());
        let cloud = cloud.ok_or_else(|| self.unmet_need(state, node))?;
        let config = self.body(state, node, Basis::New)?.config.reveal_known();
        let object = self
            .context
            .retry(&cloud)
            .read(&Target::new(node.kind, id, &config))
            .await
            .map_err(|failed| failed.error)?;
        let object = object.ok_or_else(|| {
            Error::new(format!("there is no {} with the id {id:?}", node.kind.name))
                .help("check the id, and that the credentials are for the account that has it")
        })?;
        self.adopt(state, node, cloud, object, true)
    }

    /// The declared parts for which there is a stray.
    pub fn with_strays(&self) -> HashSet<&'a Address> {
        let strays = self.refreshed.observed.strays.iter();
        let marked: HashSet<_> = strays.map(|it| (it.marked_id(), it.kind.name)).collect();
        let has_stray =
            |node: &&Node| marked.contains(&(&Mark::id_of(&node.address), node.kind.name));
        self.context.program.nodes.iter().filter(has_stray).map(|node| &node.address).collect()
    }

    /// Those parts, and all that they need. A stray could only be made once these were there.
    fn known_to_exist(&self) -> HashSet<&'a Address> {
        let mut existing = self.with_strays();
        for node in self.context.program.nodes.iter().rev() {
            if existing.contains(&node.address) {
                existing.extend(&node.needs.parts);
            }
        }
        existing
    }

    /// Imports those of `nodes` that can be found by now, and says whether there were any. By
    /// `name` too if the user asked for their resource, and otherwise only what this stack has evidently made.
    pub async fn round(
        &mut self,
        state: &mut State,
        nodes: impl Iterator<Item = &'a Node>,
        is_asked: bool,
    ) -> Result<bool> {
        let mut marked: HashMap<_, Vec<_>> = HashMap::new();
        for stray in &self.refreshed.observed.strays {
            marked
                .entry((stray.marked_id().to_owned(), stray.kind.name))
                .or_default()
                .push(stray.object.clone());
        }
        let (existing, mut found_any) = (self.known_to_exist(), false);
        // What has a shape has no mark or name to be found by.
        for node in nodes.filter(|node| node.kind.shape.is_none()) {
            let is_due =
                state.current(&node.address).is_none() && self.absent_need(state, node).is_none();
            let Some(cloud) = self.cloud(node).filter(|_| is_due) else { continue };
            let strays =
                marked.remove(&(Mark::id_of(&node.address), node.kind.name)).unwrap_or_default();
            let may_search = is_asked
                || (!has_mark(node.kind)
                    && (node.kind.marking == Marking::Local
                        || existing.contains(&node.address)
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
        let (kind, retry) = (node.kind, self.context.retry(cloud));
        let config = self.body(state, node, Basis::New)?.config.reveal_known();
        let found = match strays.pop() {
            // Of two objects with one id, only the user knows which is in use.
            Some(_) if !strays.is_empty() => return Ok(None),
            Some(stray) => retry.read(&Target::new(kind, &stray.id, &config)).await,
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
                match retry.find(kind, &config).await {
                    // Some kinds cannot be found by name. Such a part is reported as missing.
                    Err(failed)
                        if matches!(failed.failure, Failure::Fatal | Failure::Unsupported) =>
                    {
                        Ok(None)
                    }
                    found => {
                        found.map(|found| found.filter(|object| may_search || is_ours(object)))
                    }
                }
            }
            None => Ok(None),
        };
        found.map_err(|failed| failed.error)
    }
}
