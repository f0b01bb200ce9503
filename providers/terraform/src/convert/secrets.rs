//! Which values must not be in the source. In doubt, a value is stored.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use kyku::Result;
use kyku::data::Data;
use kyku::provider::{KeyPath, Segment};
use kyku::sensitive::{
    has_sensitive_content, is_public_key, is_sensitive_entry, is_sensitive_name,
};
use kyku::tfstate::File;

use super::groups::Groups;
use crate::schema::Block;
use crate::shape;

/// A shorter secret turns up in other text by chance.
const SHORTEST: usize = 8;
/// An object is known by these, so they are no secret, though a secret may repeat them.
const NAMES: [&str; 3] = ["arn", "id", "name"];

/// Why a leaf is a secret, if it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// Terraform hides something around it, perhaps for the sake of another leaf.
    Beside,
    Own,
}

pub struct Secrets<'a> {
    /// Finds any secret of the state, in any text.
    finder: AhoCorasick,
    /// What the `.tf` files spell out.
    written: HashSet<&'a str>,
}

impl<'a> Secrets<'a> {
    pub fn new(groups: &Groups<'_>, state: &File, written: Vec<&'a str>) -> Result<Self> {
        let (mut found, mut names) = (BTreeSet::new(), BTreeSet::new());
        for group in &groups.all {
            for member in &group.members {
                for (path, leaf) in member.attributes.leaves() {
                    let Some(text) = leaf.clear().and_then(|json| json.as_str()) else { continue };
                    let block = Some(&*group.schema.block);
                    if secrecy(block, &member.attributes, &member.marks, &path) == Secrecy::Own {
                        found.insert(text.to_owned());
                    } else if NAMES.contains(&path.to_string().as_str()) {
                        names.insert(text.to_owned());
                    }
                }
            }
        }
        for output in state.outputs.values().filter(|output| output.sensitive) {
            found.extend(output.value.as_str().map(str::to_owned));
        }
        let secrets =
            found.difference(&names).filter(|it| it.len() >= SHORTEST && !is_public_key(it));
        let spellings = secrets.flat_map(|secret| {
            // Inside longer base64, such as a `user_data`, it has three spellings, by where it starts.
            let encoded = (0..3).filter_map(|skip| {
                let rest = secret.as_bytes().get(skip..)?;
                Some(BASE64_STANDARD_NO_PAD.encode(rest.get(..rest.len() / 3 * 3)?))
            });
            encoded.chain([secret.clone()])
        });
        Ok(Self { finder: AhoCorasick::new(spellings)?, written: written.into_iter().collect() })
    }

    /// Whether the text gives a secret away, wherever it stands.
    pub fn is_in(&self, text: &str) -> bool {
        has_sensitive_content(text) || self.finder.is_match(text)
    }

    pub fn is_written(&self, text: &str) -> bool {
        self.written.contains(text)
    }
}

/// Of the leaf at `path` in `whole`, which is an object of `block`, or JSON with no schema.
pub fn secrecy(block: Option<&Block>, whole: &Data, marks: &[KeyPath], path: &KeyPath) -> Secrecy {
    let slot = |length| {
        block.map(|block| shape::slot(block, &path.segments()[..length])).unwrap_or_default()
    };
    if slot(path.segments().len()).is_sensitive || marks.contains(path) {
        return Secrecy::Own;
    }
    let is_public =
        whole.at(path).and_then(Data::clear).and_then(|it| it.as_str()).is_some_and(is_public_key);
    let mut holder = Some(whole);
    for (position, segment) in path.segments().iter().enumerate() {
        if let (Segment::Key(key), Some(Data::Map(entries))) = (segment, holder) {
            // A policy's conditions, such as `aws:TagKey`, say what a request is tested for.
            if key == "Condition" && entries.contains_key("Effect") {
                break;
            }
            // A schema says itself which of its names are secret, but not of a `value` that a user named.
            let is_users = key == "value" || !slot(position + 1).is_named_by_schema;
            if is_users && !is_public && is_sensitive_entry(key, entries, is_sensitive_name) {
                return Secrecy::Own;
            }
        }
        holder = holder.and_then(|data| data.child(segment));
    }
    let is_beside = marks.iter().any(|mark| path.segments().starts_with(mark.segments()));
    if is_beside { Secrecy::Beside } else { Secrecy::None }
}
