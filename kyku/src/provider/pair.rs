//! One cell of the matrix that `schema` prints.

use super::{Kind, Supports};
use crate::Resource;
use crate::config::{ConfigTable, ConfigType};
use crate::resource::ResourceInfo;

/// What a provider says about one resource type.
#[derive(Debug)]
pub struct Pair {
    #[doc(hidden)]
    pub info: &'static ResourceInfo,
    /// The main part's kind and its native keys, if the pair is offered.
    #[doc(hidden)]
    pub main: Option<(&'static Kind, &'static ConfigTable)>,
    #[doc(hidden)]
    pub parts: Vec<(&'static str, &'static Kind)>,
    #[doc(hidden)]
    pub notes: Vec<&'static str>,
    /// The nested types that its fields and outputs name.
    #[doc(hidden)]
    pub blocks: &'static [ResourceInfo],
}

impl Pair {
    /// `P` offers `R`, whose main part is of this kind.
    pub fn offered<P: Supports<R>, R: Resource>(main: &'static Kind) -> Self {
        Self {
            info: R::INFO,
            main: Some((main, P::CustomConfig::table())),
            parts: Vec::new(),
            notes: Vec::new(),
            blocks: &[],
        }
    }

    /// The provider does not offer `R`, for this reason.
    pub fn absent<R: Resource>(why: &'static str) -> Self {
        Self { info: R::INFO, main: None, parts: Vec::new(), notes: vec![why], blocks: &[] }
    }

    /// Names the kind of the parts that `part_config.<slot>` reaches.
    #[must_use]
    pub fn part(mut self, slot: &'static str, kind: &'static Kind) -> Self {
        self.parts.push((slot, kind));
        self
    }

    /// Adds something that users of the pair should know, such as why it is untyped.
    #[must_use]
    pub fn note(mut self, note: &'static str) -> Self {
        self.notes.push(note);
        self
    }
}
