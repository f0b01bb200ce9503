//! What the `.tf` files have at one place of an object.

use kyku::Json;

use crate::convert::hcl::Term;

/// Positions are not followed, as a set has none: the items of a list are all taken together.
#[derive(Clone)]
pub struct Written<'a> {
    pub terms: Vec<&'a Term>,
    /// False inside a value that is made elsewhere, such as a variable's: any key may be there.
    pub is_exact: bool,
}

impl<'a> Written<'a> {
    pub fn of(term: &'a Term) -> Self {
        Self { terms: vec![term], is_exact: true }
    }

    pub fn key(&self, key: &str) -> Self {
        let mut inner = Self { terms: Vec::new(), is_exact: self.is_exact };
        let mut open = self.terms.clone();
        while let Some(term) = open.pop() {
            match term {
                Term::List(items) => open.extend(items),
                Term::Object(entries) => inner.terms.extend(entries.get(key)),
                Term::Literal(_) => {}
                Term::Path(_) | Term::Template(_) | Term::Other(_) => {
                    inner.terms.push(term);
                    inner.is_exact = false;
                }
            }
        }
        inner
    }

    pub fn is_absent(&self) -> bool {
        self.terms.iter().all(|term| **term == Term::Literal(Json::Null))
    }

    /// Whether this very value is spelt out there.
    pub fn spells(&self, value: &Json) -> bool {
        let mut open = self.terms.clone();
        while let Some(term) = open.pop() {
            match term {
                Term::Literal(json) if json == value => return true,
                Term::List(items) if items.is_empty() && *value == Json::Array(Vec::new()) => {
                    return true;
                }
                Term::List(items) => open.extend(items),
                _ => {}
            }
        }
        false
    }
}
