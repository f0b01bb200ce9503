//! Several declarations that differ in a few values, as one.

use std::collections::BTreeSet;

use super::expr::Expr;
use crate::generate::names::claim;

/// With more, a row of values is harder to read than the declaration that it stands for.
const MOST_COLUMNS: usize = 6;

pub struct Loop {
    /// Each variable, with its value in each round. The first is the key.
    pub columns: Vec<(String, Vec<Expr>)>,
    pub body: Expr,
}

impl Loop {
    /// `taken` has the names that its variables must not hide.
    pub fn of(keys: &[&Expr], bodies: &[&Expr], taken: &BTreeSet<String>) -> Option<Self> {
        let mut taken = taken.clone();
        let key = claim(
            &mut taken,
            if matches!(keys.first()?, Expr::Integer(_)) { "index" } else { "key" },
        );
        let mut unifier =
            Unifier { columns: vec![(key, keys.iter().copied().cloned().collect())], taken };
        let body = unifier.unify(bodies, "value")?;
        (bodies.len() > 1 && unifier.columns.len() <= MOST_COLUMNS)
            .then_some(Self { columns: unifier.columns, body })
    }
}

/// What two declarations must agree on to share a loop.
pub fn outline(expr: &Expr) -> String {
    let mut outline = String::new();
    expr.walk(&mut |expr| {
        outline += &match expr {
            Expr::Fields(fields) => {
                format!("{:?}", fields.iter().map(|(key, _)| key).collect::<Vec<_>>())
            }
            Expr::List(items) | Expr::Template(items) => format!("[{}]", items.len()),
            Expr::Reference { group, path, .. } => format!("{group}{path}"),
            _ => String::new(),
        };
        outline += &format!("{:?}", std::mem::discriminant(expr));
    });
    outline
}

struct Unifier {
    columns: Vec<(String, Vec<Expr>)>,
    taken: BTreeSet<String>,
}

impl Unifier {
    /// One expression for all of these, which have one [`outline`]. `name` is the key that they are under.
    fn unify(&mut self, all: &[&Expr], name: &str) -> Option<Expr> {
        let first = *all.first()?;
        if all.iter().all(|it| *it == first) {
            return Some(first.clone());
        }
        let mut inner = |position: usize, name: &str| {
            let each: Option<Vec<_>> = all.iter().map(|it| child(it, position)).collect();
            self.unify(&each?, name)
        };
        Some(match first {
            Expr::Fields(fields) => {
                let each = fields
                    .iter()
                    .enumerate()
                    .map(|(at, (key, _))| Some((key.clone(), inner(at, key)?)));
                Expr::Fields(each.collect::<Option<_>>()?)
            }
            Expr::List(items) => {
                Expr::List((0..items.len()).map(|at| inner(at, name)).collect::<Option<_>>()?)
            }
            Expr::Template(items) => {
                Expr::Template((0..items.len()).map(|at| inner(at, name)).collect::<Option<_>>()?)
            }
            Expr::Stored(_) => Expr::Stored(Box::new(inner(0, name)?)),
            Expr::Untyped(_) => Expr::Untyped(Box::new(inner(0, name)?)),
            Expr::Json(_) => Expr::Json(Box::new(inner(0, name)?)),
            Expr::Reference { group, path, .. } => {
                let each: Option<Vec<_>> = all.iter().map(|it| child(it, 0)).collect();
                Expr::Reference {
                    group: *group,
                    key: Some(Box::new(self.column(&each?, name))),
                    path: path.clone(),
                }
            }
            _ => self.around_key(all).unwrap_or_else(|| self.column(all, name)),
        })
    }

    /// The texts as the same words around each round's key, if they are that.
    fn around_key(&self, all: &[&Expr]) -> Option<Expr> {
        let (variable, keys) = self.columns.first()?;
        let text = |expr: &Expr| match expr {
            Expr::Text(text) => Some(text.clone()),
            Expr::Integer(number) => Some(number.to_string()),
            _ => None,
        };
        let (Expr::Text(first), first_key) = (all.first()?, text(keys.first()?)?) else {
            return None;
        };
        if all.iter().copied().eq(keys) {
            return None;
        }
        let places = first.char_indices().filter(|(at, _)| first[*at..].starts_with(&first_key));
        let mut splits = places.map(|(at, _)| (&first[..at], &first[at + first_key.len()..]));
        let (before, after) = splits.find(|(before, after)| {
            all.iter().zip(keys).all(|(it, key)| {
                text(key).is_some_and(|key| **it == Expr::Text(format!("{before}{key}{after}")))
            })
        })?;
        Some(Expr::Keyed {
            before: before.to_owned(),
            variable: variable.clone(),
            after: after.to_owned(),
        })
    }

    fn column(&mut self, all: &[&Expr], name: &str) -> Expr {
        if let Some((known, _)) =
            self.columns.iter().find(|(_, values)| all.iter().copied().eq(values))
        {
            return Expr::Variable(known.clone());
        }
        let variable = claim(&mut self.taken, &super::source::identifier(name));
        self.columns.push((variable.clone(), all.iter().copied().cloned().collect()));
        Expr::Variable(variable)
    }
}

fn child(expr: &Expr, position: usize) -> Option<&Expr> {
    match expr {
        Expr::Fields(fields) => fields.get(position).map(|(_, value)| value),
        Expr::List(items) | Expr::Template(items) => items.get(position),
        Expr::Stored(inner) | Expr::Untyped(inner) | Expr::Json(inner) => Some(inner),
        Expr::Reference { key, .. } => key.as_deref(),
        _ => None,
    }
}
