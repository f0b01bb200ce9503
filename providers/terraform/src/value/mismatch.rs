//! A value that does not fit its schema, and paths as users write them.

use kyku::Error;
use kyku::provider::{KeyPath, Segment};

use super::Layout;
use crate::protocol::types::MAX_DEPTH;
use crate::schema::{Block, Field};

/// Where a value does not fit, and how. It never quotes the value, which may be a secret.
#[derive(Debug)]
pub struct Mismatch {
    /// Innermost first, as it is built on the way out.
    path: Vec<Segment>,
    problem: String,
}

impl Mismatch {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { path: Vec::new(), problem: problem.into() }
    }

    pub(super) fn expected(layout: Layout<'_>) -> Self {
        Self::new(match layout {
            Layout::String => "expected text".to_owned(),
            Layout::Number => "expected a number".to_owned(),
            Layout::Bool => "expected true or false".to_owned(),
            Layout::Dynamic => "expected a value with its type".to_owned(),
            Layout::List(_) | Layout::Set(_) => "expected a list".to_owned(),
            Layout::Tuple(types) => format!("expected a list of length {}", types.len()),
            Layout::Map(_) => "expected a map".to_owned(),
            Layout::Object(_) => "expected an object".to_owned(),
        })
    }

    pub(super) fn no_such_name() -> Self {
        Self::new("the schema has no such attribute")
    }

    /// Refuses a list or a map that lies in `depth` others, if its type could not be read again.
    pub(super) fn check_depth(depth: usize) -> Result<(), Self> {
        if depth < MAX_DEPTH { Ok(()) } else { Err(Self::too_deep()) }
    }

    pub(super) fn too_deep() -> Self {
        Self::new(format!("it is nested more than {MAX_DEPTH} deep"))
    }

    pub(super) fn in_key(mut self, key: &str) -> Self {
        self.path.push(Segment::Key(key.to_owned()));
        self
    }

    pub(super) fn in_item(mut self, index: usize) -> Self {
        self.path.push(Segment::Index(index));
        self
    }

    /// The keys in a secret are part of it, so the path stops there.
    pub(super) fn in_secret(self) -> Self {
        if self.path.is_empty() {
            return self;
        }
        Self::new(format!("{}, somewhere in this secret", self.problem))
    }

    /// The error for an object of `block`.
    pub fn error(mut self, block: &Block) -> Error {
        self.path.reverse();
        let error = Error::new(self.problem);
        if self.path.is_empty() {
            return error;
        }
        error.context(format_args!("`{}`", written_path(block, &self.path)))
    }
}

/// A path as users write it: with no `[0]` after a block of which there is at most one.
pub fn written_path(block: &Block, path: &[Segment]) -> KeyPath {
    let mut written = KeyPath::default();
    let mut layout = Some(Layout::from(block));
    let mut is_in_single = false;
    for segment in path {
        match segment {
            Segment::Key(key) => {
                written = written.key(key);
                let field = layout.and_then(|layout| layout.field(key));
                is_in_single = field.is_some_and(Field::is_list_of_one);
            }
            Segment::Index(0) if is_in_single => is_in_single = false,
            Segment::Index(index) => written = written.index(*index),
        }
        layout = layout.and_then(|layout| layout.child(segment));
    }
    written
}
