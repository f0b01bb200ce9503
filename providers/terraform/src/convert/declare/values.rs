//! One value as an expression: a literal, a reference, a stored secret, or text made of these.

use std::collections::BTreeSet;

use kyku::__private::Expr as Engine;
use kyku::Json;
use kyku::data::{Data, MAX_DEPTH};
use kyku::provider::{KeyPath, Segment};
use kyku::tfstate::Address;

use super::{Declarer, key_of};
use crate::convert::configuration::{Mentions, Written};
use crate::convert::expr::Expr;
use crate::convert::references::{Candidate, Found, Site, Sort, canonical};
use crate::convert::secrets::{Secrecy, secrecy};
use crate::generate::names::{argument_name, claim, field_name, field_names, spelt};
use crate::schema::Block;
use crate::value::Layout;

const LONGEST_SECRET_NAME: usize = 120;

/// What a value belongs to: an object, a provider or the outputs.
pub struct Owner<'a> {
    /// What the names of its stored secrets start with.
    pub name: String,
    pub own: Option<(usize, &'a Address)>,
    pub module: Vec<String>,
    pub block: Option<&'a Block>,
    pub whole: &'a Data,
    pub marks: &'a [KeyPath],
    pub dependencies: &'a BTreeSet<String>,
    pub may_refer: bool,
    /// Whether its provider plans no change for a policy that is spelt in another way.
    pub respells_policies: bool,
}

/// One leaf, of an object or of the JSON text in one.
struct Leaf<'a> {
    owner: &'a Owner<'a>,
    /// The last key on the way to it.
    name: &'a str,
    path: KeyPath,
    written: Option<&'a Written<'a>>,
    secrecy: Secrecy,
}

impl Declarer<'_> {
    pub(super) fn value(
        &mut self,
        owner: &Owner<'_>,
        layout: Layout<'_>,
        data: &Data,
        path: &KeyPath,
        written: Option<&Written<'_>>,
    ) -> Expr {
        match data {
            Data::Map(entries) => {
                let keys = written_keys(
                    layout,
                    entries.keys(),
                    path.segments().is_empty() && owner.own.is_some(),
                    owner.block.is_some(),
                );
                let mut fields = Vec::new();
                for ((key, entry), spelling) in entries.iter().zip(keys) {
                    let (inner, written) =
                        (layout.get(key).unwrap_or(Layout::Dynamic), written.map(|it| it.key(key)));
                    let mut value =
                        self.value(owner, inner, entry, &path.key(key), written.as_ref());
                    if let (true, Expr::List(items)) =
                        (layout.field(key).is_some_and(|it| it.is_list_of_one()), &mut value)
                    {
                        value = items.pop().unwrap_or(Expr::Null);
                    }
                    fields.push((rank(key, &value), spelling, value));
                }
                fields.sort_by_key(
                    |(rank, ..)| if matches!(layout, Layout::Object(_)) { *rank } else { 0 },
                );
                Expr::Fields(fields.into_iter().map(|(_, key, value)| (key, value)).collect())
            }
            Data::List(items) => {
                let each = items.iter().enumerate().map(|(index, item)| {
                    self.value(
                        owner,
                        layout.item(index).unwrap_or(Layout::Dynamic),
                        item,
                        &path.index(index),
                        written,
                    )
                });
                Expr::List(each.collect())
            }
            Data::Plain(json) => {
                let secrecy = secrecy(owner.block, owner.whole, owner.marks, path);
                let leaf =
                    Leaf { owner, name: last_key(path), path: path.clone(), written, secrecy };
                self.leaf(&leaf, layout, json)
            }
            // A write-only argument.
            Data::Secret(_) | Data::Unknown { .. } => {
                Expr::Stored(Box::new(Expr::Text(self.secret_name(owner, path))))
            }
        }
    }

    fn leaf(&mut self, leaf: &Leaf<'_>, layout: Layout<'_>, json: &Json) -> Expr {
        let text = match json {
            Json::Bool(flag) => return Expr::Bool(*flag),
            Json::String(text) if text.is_empty() => return Expr::text(""),
            Json::String(_) | Json::Number(_) => Engine::text_of(json),
            _ => return Expr::Null,
        };
        let mentions = self.mentions(leaf, json);
        let site = site(leaf, mentions.as_ref());
        let fits = |it: &Candidate| {
            self.may_refer(leaf, it)
                && match (it.sort, layout) {
                    (Sort::Any, _) | (Sort::Number, Layout::Number | Layout::String) => true,
                    (Sort::Number, _) => json.is_number(),
                    (Sort::Text, Layout::Number) => false,
                    (Sort::Text, _) => json.is_string(),
                }
                // A secret number fits no text.
                && !(it.sort == Sort::Number && it.is_secret && json.is_string())
        };
        let respelt = || self.references.same_json(&text, &site, fits).filter(|_| is_policy(leaf));
        if let Some(found) = self.references.whole(&text, &site, fits).or_else(respelt) {
            return self.refer(leaf, &found);
        }
        if json.is_number() || matches!(layout, Layout::Number) {
            return match (json.as_number(), leaf.secrecy) {
                (_, Secrecy::Own) if !matches!(layout, Layout::Dynamic) => {
                    Expr::Untyped(Box::new(self.store(leaf, &text)))
                }
                (Some(number), _) => number.as_i128().map_or_else(
                    || Expr::Float(number.as_f64().unwrap_or_default()),
                    Expr::Integer,
                ),
                (None, _) => Expr::Untyped(Box::new(Expr::Text(text))),
            };
        }
        if let Some(document) = document(leaf, &text) {
            let stored = self.stored.clone();
            let expr = self.json(leaf, &document, &document, &KeyPath::default(), leaf.written);
            // A secret that is JSON of nothing but secrets is easier to set whole.
            if leaf.secrecy != Secrecy::Own || !expr.groups().is_empty() {
                return Expr::Json(Box::new(expr));
            }
            self.stored = stored;
            return self.store(leaf, &text);
        }
        self.text(leaf, &site, &text)
    }

    fn text(&mut self, leaf: &Leaf<'_>, site: &Site<'_>, text: &str) -> Expr {
        let found = self.references.within(text, site, |it| self.may_refer(leaf, it));
        let mut literals = Vec::new();
        let mut end = 0;
        for (range, _) in &found {
            literals.push(&text[end..range.start]);
            end = range.end;
        }
        literals.push(&text[end..]);
        let is_in_source = |piece: &&str| piece.is_empty() || self.secrets.is_written(piece);
        let is_safe = match leaf.secrecy {
            // What stands around a secret may be another, unless the `.tf` files spell it out.
            Secrecy::Own => {
                found.iter().any(|(_, it)| it.candidate.is_secret)
                    && literals.iter().all(is_in_source)
            }
            Secrecy::Beside => literals.iter().all(is_in_source),
            Secrecy::None => true,
        };
        // A URL's password is found by the text on both of its sides.
        let outline = found.iter().zip(&literals).map(|((range, it), before)| {
            format!("{before}{}", if it.candidate.is_secret { "" } else { &text[range.clone()] })
        });
        if !is_safe || self.secrets.is_in(&(outline.collect::<String>() + &text[end..])) {
            return self.store(leaf, text);
        }
        if found.is_empty() {
            return Expr::text(text);
        }
        let mut pieces = Vec::new();
        for (position, literal) in literals.into_iter().enumerate() {
            pieces.push(Expr::text(literal));
            pieces.extend(found.get(position).map(|(_, it)| self.refer(leaf, it)));
        }
        Expr::Template(pieces)
    }

    /// The part of `document` that is at `path`, inside `kyku::json!`.
    fn json(
        &mut self,
        outer: &Leaf<'_>,
        document: &Data,
        data: &Data,
        path: &KeyPath,
        written: Option<&Written<'_>>,
    ) -> Expr {
        match data {
            Data::Map(entries) => {
                let each = entries.iter().map(|(key, entry)| {
                    let written = written.map(|it| it.key(key));
                    (
                        format!("{key:?}"),
                        self.json(outer, document, entry, &path.key(key), written.as_ref()),
                    )
                });
                Expr::Fields(each.collect())
            }
            Data::List(items) => {
                let each = items.iter().enumerate();
                Expr::List(
                    each.map(|(at, item)| {
                        self.json(outer, document, item, &path.index(at), written)
                    })
                    .collect(),
                )
            }
            leaf => {
                let inner = Leaf {
                    owner: outer.owner,
                    name: last_key(path),
                    path: outer.path.key(&path.to_string()),
                    written,
                    secrecy: secrecy(None, document, &[], path)
                        .max(outer.secrecy.min(Secrecy::Beside)),
                };
                self.leaf(&inner, Layout::Dynamic, &leaf.reveal_known())
            }
        }
    }

    fn mentions(&self, leaf: &Leaf<'_>, value: &Json) -> Option<Mentions> {
        let written = leaf.written?;
        let terms = if written.spells(value) { &[][..] } else { &written.terms };
        Some(self.configuration.mentions(&leaf.owner.module, terms))
    }

    fn may_refer(&self, leaf: &Leaf<'_>, candidate: &Candidate) -> bool {
        leaf.owner.may_refer
            && leaf.owner.own.is_none_or(|(own, _)| self.order.allows(own, candidate.group))
    }

    fn refer(&mut self, leaf: &Leaf<'_>, found: &Found<'_>) -> Expr {
        let (position, group) = (found.candidate.group, &self.groups.all[found.candidate.group]);
        if let Some((own, _)) = leaf.owner.own {
            self.order.add(own, position);
        }
        let key = key_of(group, &group.members[found.member].address).map(Box::new);
        Expr::Reference { group: position, key, path: found.candidate.path.clone() }
    }

    /// One value has one name, so that setting it reaches each place that had it.
    fn store(&mut self, leaf: &Leaf<'_>, text: &str) -> Expr {
        let is_distinct = text.len() >= 8;
        let known = self
            .stored
            .iter()
            .find(|(_, value)| is_distinct && *value == text)
            .map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| self.secret_name(leaf.owner, &leaf.path));
        self.stored.insert(name.clone(), text.to_owned());
        Expr::Stored(Box::new(Expr::Text(name)))
    }

    fn secret_name(&mut self, owner: &Owner<'_>, path: &KeyPath) -> String {
        let whole = format!("{}.{path}", owner.name);
        let words =
            whole.split(|mark: char| !mark.is_ascii_alphanumeric() && !"-_/".contains(mark));
        let name =
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(".").replace("./", "/");
        let end = &name[name.len().saturating_sub(LONGEST_SECRET_NAME)..];
        let end = end.trim_start_matches(|mark: char| !mark.is_ascii_alphanumeric());
        claim(&mut self.secret_names, if end.is_empty() { "secret" } else { end })
    }
}

fn site<'a>(leaf: &'a Leaf<'a>, mentions: Option<&'a Mentions>) -> Site<'a> {
    Site { own: leaf.owner.own, name: leaf.name, mentions, dependencies: leaf.owner.dependencies }
}

fn last_key(path: &KeyPath) -> &str {
    let key = path.segments().iter().rev().find_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    key.unwrap_or_default()
}

/// Whether its provider compares it as JSON, and so stores it respelt.
fn is_policy(leaf: &Leaf<'_>) -> bool {
    leaf.owner.respells_policies && leaf.name.contains("policy")
}

/// The JSON in `text`, if `kyku::json!` of it gives the provider no change.
fn document(leaf: &Leaf<'_>, text: &str) -> Option<Data> {
    let mut encoded = canonical(text)?;
    let data = Data::from(serde_json::from_str::<Json>(text).ok()?);
    for mark in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        encoded = encoded.replace(mark, &format!("\\u{:04x}", u32::from(mark)));
    }
    let is_policy = is_policy(leaf) && data.get("Statement").is_some();
    let has_fraction = data.leaves().iter().any(|(_, it)| it.clear().is_some_and(Json::is_f64));
    ((encoded == text || is_policy)
        && !has_fraction
        && !data.is_empty()
        && data.depth() < MAX_DEPTH / 2)
        .then_some(data)
}

/// How each key is written. A map's are bare only if all can be.
fn written_keys<'k>(
    layout: Layout<'_>,
    keys: impl Iterator<Item = &'k String> + Clone,
    is_top: bool,
    is_declared: bool,
) -> Vec<String> {
    if let Layout::Object(members) = layout {
        let all: Vec<_> = members.each().into_iter().map(|(name, _)| name).collect();
        let idents = field_names(&all, if is_top { argument_name } else { field_name });
        let ident =
            |key: &String| all.iter().position(|name| name == key).and_then(|at| idents.get(at));
        return keys.map(|key| ident(key).unwrap_or(key).clone()).collect();
    }
    let is_bare = |key: &String| {
        key.starts_with(|mark: char| mark.is_ascii_alphabetic())
            && field_name(key) == *key
            && spelt(key) == *key
    };
    let are_bare = is_declared && keys.clone().all(is_bare);
    keys.map(|key| if are_bare { key.clone() } else { format!("{key:?}") }).collect()
}

/// As people write a block: what it is called, then single values, then the rest, and tags last.
fn rank(key: &str, value: &Expr) -> u8 {
    match (key, value) {
        ("name" | "metadata", _) => 0,
        ("tags", _) => 3,
        (_, Expr::Fields(_) | Expr::List(_) | Expr::Json(_)) => 2,
        _ => 1,
    }
}
