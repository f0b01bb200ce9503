//! Finding which attribute of another object a value is, or holds.
//!
//! Equal text is not enough: two resources may each be named `app`. Where the `.tf` files are at
//! hand, an attribute must be one that the expression mentions. Otherwise it must be a name of a
//! recorded dependency. An id or an ARN that could not be there by chance counts either way.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use kyku::__private::Expr as Engine;
use kyku::Result;
use kyku::data::Data;
use kyku::provider::{KeyPath, Segment};
use kyku::tfstate::Address;

use super::configuration::Mentions;
use super::groups::{Group, Groups, Member};
use super::secrets::{Secrecy, Secrets, secrecy};
use crate::generate::names::{argument_name, field_name, field_names, spelt};
use crate::value::Layout;

const SHORTEST_DISTINCT: usize = 8;
/// Text that is longer, such as a certificate, is not looked for inside other text.
const LONGEST_PIECE: usize = 512;

/// One attribute, of each object of a group that has this value there.
pub struct Candidate {
    pub group: usize,
    members: Vec<usize>,
    /// What follows the handle, such as `.metadata.name`.
    pub path: String,
    /// The attribute's own name, and the one at the top that it is in.
    name: String,
    top: String,
    pub sort: Sort,
    is_computed: bool,
    pub is_secret: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Text,
    Number,
    /// Inside a dynamic value.
    Any,
}

/// The place that a reference is wanted for.
pub struct Site<'a> {
    /// `None` for an output.
    pub own: Option<(usize, &'a Address)>,
    /// The last key of its path.
    pub name: &'a str,
    pub mentions: Option<&'a Mentions>,
    pub dependencies: &'a BTreeSet<String>,
}

pub struct Found<'a> {
    pub candidate: &'a Candidate,
    pub member: usize,
}

pub struct References<'a> {
    groups: &'a Groups<'a>,
    by_value: HashMap<String, Vec<Candidate>>,
    /// The values that are JSON, by their [`canonical`] text.
    documents: HashMap<String, Vec<String>>,
    pieces: Vec<String>,
    finder: AhoCorasick,
}

impl<'a> References<'a> {
    pub fn new(groups: &'a Groups<'a>, secrets: &Secrets<'_>) -> Result<Self> {
        let mut all: BTreeMap<(String, usize, String), Candidate> = BTreeMap::new();
        for (position, group) in groups.all.iter().enumerate() {
            for (index, member) in group.members.iter().enumerate() {
                for (path, leaf) in member.attributes.leaves() {
                    let Some(json) = leaf.clear().filter(|it| {
                        it.is_number() || it.as_str().is_some_and(|it| !it.is_empty())
                    }) else {
                        continue;
                    };
                    let Some(mut candidate) = candidate(position, group, member, &path) else {
                        continue;
                    };
                    let text = Engine::text_of(json);
                    candidate.is_secret |= secrets.is_in(&text);
                    all.entry((text, position, candidate.path.clone()))
                        .or_insert(candidate)
                        .members
                        .push(index);
                }
            }
        }
        let mut by_value: HashMap<String, Vec<Candidate>> = HashMap::new();
        for ((text, ..), candidate) in all {
            by_value.entry(text).or_default().push(candidate);
        }
        let pieces: Vec<_> =
            by_value.keys().filter(|it| (2..=LONGEST_PIECE).contains(&it.len())).cloned().collect();
        let mut documents: HashMap<String, Vec<String>> = HashMap::new();
        for text in by_value.keys().collect::<BTreeSet<_>>() {
            if let Some(canonical) = canonical(text) {
                documents.entry(canonical).or_default().push(text.clone());
            }
        }
        Ok(Self { groups, by_value, documents, finder: AhoCorasick::new(&pieces)?, pieces })
    }

    /// The attribute that `text` is. `fits` says which may stand there.
    pub fn whole(
        &self,
        text: &str,
        site: &Site<'_>,
        fits: impl Fn(&Candidate) -> bool,
    ) -> Option<Found<'_>> {
        self.best(text, site, |candidate| {
            let is_its_name =
                ["name", "bucket"].contains(&&*candidate.name) || candidate.name.ends_with("_name");
            // Nothing is named after its dependency by reference as often as by chance.
            let names_it = (is_its_name || candidate.name == "id") && site.name != "name";
            fits(candidate) && self.may_be_meant(candidate, text, site, names_it)
        })
    }

    /// The attribute that has the same JSON as `text`, however it is spelt.
    pub fn same_json(
        &self,
        text: &str,
        site: &Site<'_>,
        fits: impl Fn(&Candidate) -> bool,
    ) -> Option<Found<'_>> {
        self.documents.get(&canonical(text)?)?.iter().find_map(|it| self.whole(it, site, &fits))
    }

    /// The attributes that stand in `text`, from left to right. Of two that overlap, the longer counts.
    pub fn within(
        &self,
        text: &str,
        site: &Site<'_>,
        fits: impl Fn(&Candidate) -> bool,
    ) -> Vec<(Range<usize>, Found<'_>)> {
        let is_word = |mark: Option<char>| mark.is_some_and(char::is_alphanumeric);
        let mut matches: Vec<_> = self.finder.find_overlapping_iter(text).collect();
        matches.retain(|it| {
            !is_word(text[..it.start()].chars().next_back())
                && !is_word(text[it.end()..].chars().next())
        });
        matches.sort_by_key(|it| (std::cmp::Reverse(it.len()), it.start()));
        let mut found: Vec<(Range<usize>, Found<'_>)> = Vec::new();
        for it in matches {
            if found.iter().any(|(taken, _)| taken.start < it.end() && it.start() < taken.end) {
                continue;
            }
            let piece = &self.pieces[it.pattern()];
            let best = self.best(piece, site, |candidate| {
                candidate.sort != Sort::Any
                    && fits(candidate)
                    && self.may_be_meant(candidate, piece, site, false)
            });
            found.extend(best.map(|best| (it.range(), best)));
        }
        found.sort_by_key(|(range, _)| range.start);
        found
    }

    fn may_be_meant(
        &self,
        candidate: &Candidate,
        text: &str,
        site: &Site<'_>,
        names_it: bool,
    ) -> bool {
        let is_distinct = candidate.sort == Sort::Text
            && text.len() >= SHORTEST_DISTINCT
            && (candidate.is_secret
                || text.contains(|mark: char| mark.is_ascii_digit() || mark == ':'));
        if self.is_mentioned(candidate, site) {
            return true;
        }
        let group = &self.groups.all[candidate.group];
        if is_distinct
            && candidate.is_computed
            && is_identifier(candidate)
            && !group.schema.is_data_source
        {
            return true;
        }
        // An output has no recorded dependencies.
        let is_dependency = site.own.is_none() || site.dependencies.contains(&group.address);
        let is_its_own = is_distinct && (candidate.is_computed || candidate.is_secret);
        site.mentions.is_none()
            && is_dependency
            && (is_its_own || (names_it && candidate.sort == Sort::Text))
    }

    fn is_mentioned(&self, candidate: &Candidate, site: &Site<'_>) -> bool {
        site.mentions.is_some_and(|it| {
            it.blocks.contains(&self.groups.all[candidate.group].address)
                && it.words.contains(&candidate.top)
                && it.words.contains(&candidate.name)
        })
    }

    /// `None` if there is none, or if nothing decides between two objects.
    fn best(
        &self,
        text: &str,
        site: &Site<'_>,
        is_allowed: impl Fn(&Candidate) -> bool,
    ) -> Option<Found<'_>> {
        let mut ranked = Vec::new();
        for candidate in self.by_value.get(text)?.iter().filter(|it| is_allowed(it)) {
            let group = &self.groups.all[candidate.group];
            let of_attribute = (
                self.is_mentioned(candidate, site),
                site.dependencies.contains(&group.address),
                // A subnet has its VPC's id too, but only the VPC has it as its own.
                is_identifier(candidate) || candidate.is_computed || candidate.name == "name",
            );
            for &member in &candidate.members {
                let kinship = site.own.map(|(_, own)| kinship(own, &group.members[member].address));
                let spelling = (
                    site.name.ends_with(&candidate.name),
                    candidate.name == "name",
                    candidate.name == "id",
                    std::cmp::Reverse(candidate.path.len()),
                );
                ranked.push(((of_attribute, kinship), spelling, Found { candidate, member }));
            }
        }
        ranked.sort_by_key(|(rank, spelling, _)| (*rank, *spelling));
        let (rank, _, best) = ranked.pop()?;
        let is_other =
            |it: &Found<'_>| (it.candidate.group, it.member) != (best.candidate.group, best.member);
        let has_rival = ranked.iter().any(|(theirs, _, other)| *theirs == rank && is_other(other));
        (!has_rival).then_some(best)
    }
}

/// A JSON object or list on one line, with its keys sorted.
pub fn canonical(text: &str) -> Option<String> {
    let mut json: kyku::Json =
        text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())??;
    json.sort_all_objects();
    Some(json.to_string())
}

/// Whether it is the `id` or the `arn` of the object itself.
fn is_identifier(candidate: &Candidate) -> bool {
    ["id", "arn"].contains(&candidate.top.as_str())
}

/// How near two objects are: by the instances of modules that they share, and then by their keys.
fn kinship(own: &Address, other: &Address) -> (usize, usize) {
    let shared = own.modules.iter().zip(&other.modules).take_while(|(a, b)| a == b).count();
    let keys = |it: &Address| {
        it.modules
            .iter()
            .filter_map(|(_, key)| key.clone())
            .chain(it.key.clone())
            .collect::<Vec<_>>()
    };
    let own = keys(own);
    (shared, keys(other).iter().filter(|key| own.contains(key)).count())
}

/// `None` if a handle does not offer the attribute, or not without a warning, or if its position in
/// a set could change.
fn candidate(
    position: usize,
    group: &Group<'_>,
    member: &Member,
    path: &KeyPath,
) -> Option<Candidate> {
    let (mut layout, mut written) = (Layout::from(&*group.schema.block), String::new());
    let (mut names, mut is_computed, mut is_single, mut is_opaque) =
        (Vec::new(), false, false, false);
    for segment in path.segments() {
        match (segment, layout) {
            (Segment::Key(key), Layout::Object(members)) if !is_opaque => {
                let field = layout.field(key);
                if field.is_some_and(|it| it.prose.deprecation.is_some()) || key == "provider_id" {
                    return None;
                }
                let keys: Vec<_> = members.each().into_iter().map(|(name, _)| name).collect();
                let idents =
                    field_names(&keys, if names.is_empty() { argument_name } else { field_name });
                let ident = idents.get(keys.iter().position(|name| name == key)?)?;
                written += &format!(
                    ".{}",
                    if names.is_empty() && key == "id" {
                        "provider_id".to_owned()
                    } else {
                        spelt(ident)
                    }
                );
                is_computed =
                    field.is_some_and(|it| it.is_computed) && member.arguments.at(path).is_none();
                is_single = field.is_some_and(|it| it.is_list_of_one());
                // What is sensitive as a whole is one secret, with no fields.
                is_opaque = field.is_some_and(|it| it.is_sensitive);
                names.push(key.clone());
            }
            (Segment::Index(_), _) if is_single && !is_opaque => is_single = false,
            (Segment::Key(key), Layout::Map(_) | Layout::Dynamic) => {
                written += &format!(".entry({key:?})")
            }
            (Segment::Index(index), Layout::List(_) | Layout::Dynamic) => {
                written += &format!(".item({index})")
            }
            _ => return None,
        }
        layout = layout.child(segment).unwrap_or(Layout::Dynamic);
    }
    let sort = match layout {
        Layout::String => Sort::Text,
        Layout::Number => Sort::Number,
        _ => Sort::Any,
    };
    let name = match path.segments().last() {
        Some(Segment::Key(key)) if sort == Sort::Any => key.clone(),
        _ => names.last()?.clone(),
    };
    // Many an `id` only repeats a name that was given.
    let value = member.attributes.at(path);
    is_computed &= !member.arguments.entries().any(|(_, given): (_, &Data)| Some(given) == value);
    Some(Candidate {
        group: position,
        members: Vec::new(),
        path: written,
        name,
        top: names.first()?.clone(),
        sort,
        is_computed,
        is_secret: secrecy(Some(&group.schema.block), &member.attributes, &member.marks, path)
            == Secrecy::Own,
    })
}
