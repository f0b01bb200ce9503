//! The object that a config would make, as far as the schema alone can say.

use std::collections::BTreeMap;

use kyku::Json;
use kyku::data::{Content, Data};
use kyku::provider::KeyPath;
use sha2::{Digest, Sha256};

use crate::schema::Block;
use crate::value::{Layout, Members, data};

pub fn expected(block: &Block, config: &Data) -> Data {
    Filler { root: block, seed: None }.whole(config)
}

pub fn simulated(block: &Block, config: &Data, seed: &str) -> Data {
    let mut object = Filler { root: block, seed: Some(seed) }.whole(config);
    // An object is shown and imported by its id, even where the schema does not compute it.
    if let (Some(field), Data::Map(entries)) = (block.fields.get("id"), &mut object) {
        let made_up = || made_up(field.into(), &KeyPath::dotted("id"), seed);
        entries.entry("id".to_owned()).or_insert_with(made_up);
    }
    object
}

struct Filler<'a> {
    root: &'a Block,
    /// What values are made up from. With none, they are unknown.
    seed: Option<&'a str>,
}

impl Filler<'_> {
    fn whole(&self, config: &Data) -> Data {
        let top = KeyPath::default();
        if config.is_null() {
            return self.object(self.root, &BTreeMap::new(), &top);
        }
        self.fill(self.root.into(), config, &top)
    }

    /// What does not fit the schema is kept as it is, for the provider's validation to refuse.
    fn fill(&self, layout: Layout<'_>, given: &Data, path: &KeyPath) -> Data {
        match (layout, given) {
            (_, Data::Unknown { .. }) => match self.seed {
                Some(seed) => made_up(layout, path, seed),
                None => given.clone(),
            },
            (_, Data::Secret(_)) => self.secret(layout, given, path),
            (_, Data::Plain(_)) => {
                data::read(layout, given).map_or_else(|_| given.clone(), Data::from)
            }
            (Layout::Object(Members::Block(block)), Data::Map(entries)) => {
                self.object(block, entries, path)
            }
            (_, Data::Map(entries)) => {
                let mut filled = BTreeMap::new();
                for (key, entry) in entries {
                    if !entry.is_null() || matches!(layout, Layout::Map(_)) {
                        let inner = layout.get(key).unwrap_or(Layout::Dynamic);
                        filled.insert(key.clone(), self.fill(inner, entry, &path.key(key)));
                    }
                }
                Data::Map(filled)
            }
            (Layout::Set(element), Data::List(items)) => {
                // Made-up values go by position, which must not depend on how the set was written.
                let items = in_set_order(element.into(), items.clone());
                Data::List(in_set_order(element.into(), self.items(layout, &items, path)))
            }
            (_, Data::List(items)) => Data::List(self.items(layout, items, path)),
        }
    }

    fn items(&self, layout: Layout<'_>, items: &[Data], path: &KeyPath) -> Vec<Data> {
        let fill = |(index, item)| {
            self.fill(layout.item(index).unwrap_or(Layout::Dynamic), item, &path.index(index))
        };
        items.iter().enumerate().map(fill).collect()
    }

    fn object(&self, block: &Block, given: &BTreeMap<String, Data>, path: &KeyPath) -> Data {
        let mut filled = BTreeMap::new();
        for (name, field) in block.fields.iter().filter(|(_, field)| !field.is_write_only) {
            let default;
            let value = match given.get(name) {
                Some(value) if !value.is_null() => value,
                _ if field.is_computed => &Data::Unknown { secret: false },
                _ => {
                    default = Data::from(field.absent());
                    &default
                }
            };
            if !value.is_null() {
                filled.insert(name.clone(), self.fill(field.into(), value, &path.key(name)));
            }
        }
        Data::Map(filled)
    }

    /// A secret stays as it is, but for the write-only values of any blocks that it holds.
    fn secret(&self, layout: Layout<'_>, given: &Data, path: &KeyPath) -> Data {
        let mut secret = given.clone();
        if layout.block().is_some()
            && let Data::Secret(hidden) = &mut secret
            && let Content::Clear(json) = &mut hidden.content
        {
            let is_write_only =
                |path: &KeyPath| super::slot(self.root, path.segments()).is_write_only;
            let kept = Data::from(json.take()).without(path, &is_write_only);
            *json =
                kept.map_or_else(|| Json::Object(Default::default()), |kept| kept.reveal_known());
        }
        secret
    }
}

fn in_set_order(element: Layout<'_>, mut items: Vec<Data>) -> Vec<Data> {
    items.sort_by_cached_key(|item| data::read(element, item).ok());
    items.dedup_by(|item, earlier| item == earlier && !item.has_unknown());
    items
}

fn made_up(layout: Layout<'_>, path: &KeyPath, seed: &str) -> Data {
    let hash = || {
        let digest = Sha256::digest(format!("{seed}\0{path}"));
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    };
    match layout {
        Layout::String | Layout::Dynamic => Data::Plain(format!("simulated-{:08x}", hash()).into()),
        // Small enough to pass for a port or a size.
        Layout::Number => Data::Plain((1 + hash() % u32::from(u16::MAX)).into()),
        Layout::Bool => Data::Plain(false.into()),
        // One item, so that a program that reads the first one runs.
        Layout::List(element) | Layout::Set(element) => {
            Data::List(vec![made_up(element.into(), &path.index(0), seed)])
        }
        // No key could be the one that a program asks for.
        Layout::Map(_) => Data::Map(BTreeMap::new()),
        Layout::Tuple(types) => {
            let each = types.iter().enumerate();
            Data::List(each.map(|(at, of)| made_up(of.into(), &path.index(at), seed)).collect())
        }
        Layout::Object(members) => {
            let mut entries = BTreeMap::new();
            for (name, inner) in members.each() {
                if !layout.field(name).is_some_and(|field| field.is_write_only) {
                    entries.insert(name.to_owned(), made_up(inner, &path.key(name), seed));
                }
            }
            Data::Map(entries)
        }
    }
}
