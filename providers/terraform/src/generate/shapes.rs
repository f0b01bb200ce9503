//! The distinct blocks of one type, and their names.
//!
//! A block is known by its fields, in which each inner block is already a number. So it is compared
//! in one step however deep it goes, and one that the schema shares is looked at once.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use kyku::{Error, Result};

use super::names::{claim, pascal};
use crate::schema::{Block, Content, Field, Nesting, Prose, Type};

/// How deeply blocks, lists and maps may nest in one type.
const MAX_DEPTH: usize = 64;

/// A block's fields, in the order of their names.
pub(super) type Shape = Vec<Row>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub name: String,
    pub form: Form,
    pub flags: Vec<&'static str>,
    pub prose: Prose,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// A word, and the forms in parentheses after it if it takes any.
    Word(&'static str, Option<Vec<Form>>),
    Object(usize),
    Attributes(Nesting, usize),
    Blocks {
        nesting: Nesting,
        shape: usize,
        min_items: u64,
        max_items: u64,
    },
}

pub(super) struct Shapes {
    /// Each comes after all that it holds, so the type's own is the last.
    pub all: Vec<Shape>,
    known: HashMap<Shape, usize>,
    by_address: HashMap<*const (), usize>,
}

impl Shapes {
    pub fn of(root: &Block) -> Result<Self> {
        let mut shapes =
            Self { all: Vec::new(), known: HashMap::new(), by_address: HashMap::new() };
        let root = shapes.rows(root, 0)?;
        shapes.all.push(root);
        Ok(shapes)
    }

    pub fn root(&self) -> usize {
        self.all.len() - 1
    }

    /// The name of each shape. The shallowest takes its key's name, and another one of that key
    /// takes its holder's key in front too. So a deeper block that an upgrade adds renames nothing.
    pub fn names(&self, root: &str) -> Vec<String> {
        let mut names = vec![String::new(); self.all.len()];
        names[self.root()] = root.to_owned();
        // The module's own items have the last four.
        let reserved = [root, "Self", "BLOCKS", "KIND", "ORIGIN", "ROWS", "TABLE"];
        let mut taken: BTreeSet<_> = reserved.map(str::to_owned).into();
        let mut open = VecDeque::from([(self.root(), String::new())]);
        while let Some((holder, holder_key)) = open.pop_front() {
            for row in &self.all[holder] {
                for inner in row.form.shapes() {
                    if !names[inner].is_empty() {
                        continue;
                    }
                    let key = pascal(&row.name);
                    let name = match &holder_key {
                        _ if !taken.contains(&key) => key.clone(),
                        none if none.is_empty() => format!("{key}Block"),
                        holder_key => format!("{holder_key}{key}"),
                    };
                    names[inner] = claim(&mut taken, &name);
                    open.push_back((inner, key));
                }
            }
        }
        names
    }

    /// The inner shapes by their greatest depth, so each comes after all that hold it, and by name.
    pub fn in_order(&self, names: &[String]) -> Vec<usize> {
        let mut depths = vec![0; self.all.len()];
        for (holder, rows) in self.all.iter().enumerate().rev() {
            for inner in rows.iter().flat_map(|row| row.form.shapes()) {
                depths[inner] = depths[inner].max(depths[holder] + 1);
            }
        }
        let mut order: Vec<_> = (0..self.root()).collect();
        order.sort_by_key(|shape| (depths[*shape], &names[*shape]));
        order
    }

    fn rows(&mut self, block: &Block, depth: usize) -> Result<Shape> {
        let mut rows = Vec::new();
        for (name, field) in &block.fields {
            let form = self.content(&field.content, deeper(depth)?)?;
            rows.push(Row {
                name: name.clone(),
                form,
                flags: flags(field),
                prose: field.prose.clone(),
            });
        }
        Ok(rows)
    }

    fn content(&mut self, content: &Content, depth: usize) -> Result<Form> {
        Ok(match *content {
            Content::Typed(ref of) => self.typed(of, depth)?,
            Content::Attributes(nesting, ref block) => {
                Form::Attributes(nesting, self.shared(block, |this| this.rows(block, depth))?)
            }
            Content::Blocks { nesting, ref block, min_items, max_items } => {
                let shape = self.shared(block, |this| this.rows(block, depth))?;
                Form::Blocks { nesting, shape, min_items, max_items }
            }
        })
    }

    fn typed(&mut self, of: &Type, depth: usize) -> Result<Form> {
        let (word, inner) = match of {
            Type::String => return Ok(Form::Word("string", None)),
            Type::Number => return Ok(Form::Word("number", None)),
            Type::Bool => return Ok(Form::Word("bool", None)),
            Type::Dynamic => return Ok(Form::Word("dynamic", None)),
            Type::Object(types) => {
                return Ok(Form::Object(self.shared(types, |this| this.object(types, depth))?));
            }
            Type::List(item) => ("list", std::slice::from_ref(&**item)),
            Type::Set(item) => ("set", std::slice::from_ref(&**item)),
            Type::Map(entry) => ("map", std::slice::from_ref(&**entry)),
            Type::Tuple(items) => ("tuple", &**items),
        };
        let inner = inner.iter().map(|of| self.typed(of, deeper(depth)?));
        Ok(Form::Word(word, Some(inner.collect::<Result<_>>()?)))
    }

    /// The protocol does not say which keys of an object are needed, so each may be left out.
    fn object(&mut self, types: &BTreeMap<String, Type>, depth: usize) -> Result<Shape> {
        let mut rows = Vec::new();
        for (name, of) in types {
            let form = self.typed(of, deeper(depth)?)?;
            rows.push(Row {
                name: name.clone(),
                form,
                flags: vec!["optional"],
                prose: Prose::default(),
            });
        }
        Ok(rows)
    }

    fn shared<T>(
        &mut self,
        it: &Arc<T>,
        rows: impl FnOnce(&mut Self) -> Result<Shape>,
    ) -> Result<usize> {
        let address = Arc::as_ptr(it).cast();
        if let Some(shape) = self.by_address.get(&address) {
            return Ok(*shape);
        }
        let rows = rows(self)?;
        let shape = *self.known.entry(rows).or_insert_with_key(|rows| {
            self.all.push(rows.clone());
            self.all.len() - 1
        });
        self.by_address.insert(address, shape);
        Ok(shape)
    }
}

impl Form {
    fn shapes(&self) -> Vec<usize> {
        match self {
            Self::Word(_, inner) => inner.iter().flatten().flat_map(Self::shapes).collect(),
            Self::Object(shape) | Self::Attributes(_, shape) | Self::Blocks { shape, .. } => {
                vec![*shape]
            }
        }
    }
}

fn deeper(depth: usize) -> Result<usize> {
    if depth >= MAX_DEPTH {
        return Err(Error::new(format!("its schema nests more than {MAX_DEPTH} deep")));
    }
    Ok(depth + 1)
}

fn flags(field: &Field) -> Vec<&'static str> {
    let all = [
        ("required", field.is_required),
        ("optional", field.is_optional),
        ("computed", field.is_computed),
        ("sensitive", field.is_sensitive),
        ("write_only", field.is_write_only),
    ];
    all.into_iter().filter(|(_, is_set)| *is_set).map(|(word, _)| word).collect()
}
