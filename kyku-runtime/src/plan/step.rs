//! What happens to one object.

use std::fmt;
use std::sync::Arc;

use kyku::Error;
use kyku::provider::{Kind, Preview};

use crate::data::Data;
use crate::diff::{Difference, Effect, Uncompared};
use crate::eval::Attributes;
use crate::program::{Node, Program};
use crate::record_key::RecordKey;
use crate::state::{Outlines, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepAction {
    /// There is nothing to do. The step only keeps its place in the order.
    Idle,
    /// A lookup whose query is known only after apply.
    LookUp,
    /// Bookkeeping that the plan does not show: dependencies, a status, a mark.
    Tidy,
    /// Only state changes, in a way that the plan shows.
    Record,
    Create,
    Update,
    /// Delete, then create.
    Replace,
    /// Create, then delete.
    ReplaceBeside,
    Delete,
}

impl StepAction {
    pub fn replaces(self) -> bool {
        matches!(self, Self::Replace | Self::ReplaceBeside)
    }

    pub fn creates(self) -> bool {
        self == Self::Create || self.replaces()
    }
}

/// Why a step is taken, where no edit of a field says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    DeletedOutside,
    Revived,
    WasAnotherKind {
        kind: String,
        provider: Arc<str>,
    },
    ClusterIsReplaced,
    AskedFor,
    /// An entry of `replace_on` has changed: this resource, or else a value.
    Triggered(Option<String>),
    UpdateRefused(String),
    DeleteBegan,
    NeverReady(String),
    Tainted,
    Repair(String),
    NotReadyYet(String),
    LeftStopped,
    GoneAlready,
    Twin,
    Leftover,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeletedOutside => f.write_str("it was deleted outside Kyku"),
            Self::Revived => f.write_str("an earlier run began to make it"),
            Self::WasAnotherKind { kind, provider } => write!(f, "it was a {kind} on `{provider}`"),
            Self::ClusterIsReplaced => f.write_str("its cluster is being replaced"),
            Self::AskedFor => f.write_str("`--replace` asks for it"),
            Self::Triggered(Some(id)) => write!(f, "`{id}` changes, which `replace_on` names"),
            Self::Triggered(None) => f.write_str("a value in `replace_on` changes"),
            Self::UpdateRefused(why) => write!(f, "{why}, and it asks to be replaced then"),
            Self::DeleteBegan => f.write_str("an earlier run began to delete it"),
            Self::NeverReady(why) => write!(f, "it never became ready: {why}"),
            Self::Tainted => {
                f.write_str("its create failed halfway; to keep it as it is, `import` it again")
            }
            Self::Repair(why) => write!(f, "it has failed, and is repaired: {why}"),
            Self::LeftStopped => f.write_str("an earlier run stopped it, and it is started again"),
            Self::NotReadyYet(what) => {
                write!(f, "apply waits for it, as it is not ready yet: {what}")
            }
            Self::GoneAlready => f.write_str("it is gone already"),
            Self::Twin => f.write_str("a second object, made by a create whose reply was lost"),
            Self::Leftover => f.write_str("left over from a replace"),
        }
    }
}

pub struct Step {
    pub key: RecordKey,
    pub action: StepAction,
    pub reason: Option<Reason>,
    /// Its position in the program, unless it is being deleted.
    pub node: Option<usize>,
    /// The request as planned, which the one that is sent must agree with.
    pub body: Data,
    /// In a replace, the request for an object that could exist beside the old one, if there is such.
    pub body_beside: Option<Data>,
    pub differences: Vec<Difference>,
    pub uncompared: Vec<Uncompared>,
    /// Those of the request, to set beside the record's.
    pub outlines: Outlines,
    /// The attributes that it changes.
    pub changes: Option<Attributes>,
    /// The object that goes, in a delete or a replace.
    pub old: Option<Old>,
    /// What a dry run of it showed.
    pub preview: Option<Preview>,
    pub warnings: Vec<Error>,
    /// Why it cannot be done. It fails the plan unless the step is left out.
    pub error: Option<Error>,
}

/// An object that a step gets rid of.
pub struct Old {
    pub kind: &'static Kind,
    pub record: Record,
    /// What was last applied, with the local keys as they are declared now.
    pub config: Data,
    /// It is only taken out of state.
    pub forgotten: bool,
}

impl Step {
    pub fn idle(key: RecordKey, node: Option<usize>) -> Self {
        Self {
            key,
            action: StepAction::Idle,
            reason: None,
            node,
            body: Data::default(),
            body_beside: None,
            differences: Vec::new(),
            uncompared: Vec::new(),
            outlines: Outlines::new(),
            changes: None,
            old: None,
            preview: None,
            warnings: Vec::new(),
            error: None,
        }
    }

    pub fn node<'a>(&self, program: &'a Program) -> Option<&'a Node> {
        program.nodes.get(self.node?)
    }

    /// Whether it is made anew in a cluster that takes the place of its own.
    pub fn relocates(&self) -> bool {
        self.reason == Some(Reason::ClusterIsReplaced)
    }

    /// Whether it updates the object for a change to its declaration, and not just to mend drift.
    pub fn is_edit(&self) -> bool {
        let is_edit = |it: &Difference| it.effect != Effect::Record && !it.drift;
        self.action == StepAction::Update && self.differences.iter().any(is_edit)
    }

    pub fn deletes(&self) -> bool {
        self.old.as_ref().is_some_and(|old| !old.forgotten)
    }

    pub fn forgets(&self) -> bool {
        self.old.as_ref().is_some_and(|old| old.forgotten)
    }

    /// Has a replace create first, if the two objects can exist side by side.
    pub(super) fn create_first(&mut self) {
        if let Some(body) = self.body_beside.take() {
            self.action = StepAction::ReplaceBeside;
            self.body = body;
        }
    }
}
