//! Where to look for objects of a kind that state knows nothing of.

use super::{KeyPath, Kind};
use crate::Json;

/// What [`Api::scopes`](super::Api::scopes) is asked.
#[non_exhaustive]
pub struct Search<'a> {
    /// The kind to search for.
    pub kind: &'static Kind,
    /// The stack's objects on this provider, of every kind, whether declared or in state.
    pub neighbours: &'a [Neighbour],
}

/// One object of the stack, which tells where others may be.
#[derive(Clone)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its kind.
    pub kind: &'static Kind,
    /// Its [`Object::id`](super::Object::id), if it exists.
    pub id: Option<String>,
    /// Its body, less secrets and what is not known yet.
    pub config: Json,
}

impl Neighbour {
    #[doc(hidden)]
    pub fn new(kind: &'static Kind, id: Option<String>, config: Json) -> Self {
        Self { kind, id, config }
    }
}

impl<'a> Search<'a> {
    #[doc(hidden)]
    pub fn new(kind: &'static Kind, neighbours: &'a [Neighbour]) -> Self {
        Self { kind, neighbours }
    }

    /// The scope of each neighbour that has all of the kind's scope keys, such as each region in
    /// use. A kind with no such keys has one scope, the empty object.
    pub fn shared_scopes(&self) -> Vec<Json> {
        if self.kind.scope.is_empty() {
            return vec![Json::Object(Default::default())];
        }
        let mut scopes = Vec::new();
        for scope in self.neighbours.iter().filter_map(|it| self.scope_of(&it.config)) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes
    }

    fn scope_of(&self, config: &Json) -> Option<Json> {
        let mut scope = Json::Null;
        for keys in self.kind.scope {
            let value = KeyPath::dotted(keys).find(config)?;
            let mut place = &mut scope;
            for key in keys.split('.') {
                if !place.is_object() {
                    *place = Json::Object(Default::default());
                }
                place = &mut place[key];
            }
            place.clone_from(value);
        }
        Some(scope)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    static GLOBAL: Kind = Kind::new("global");
    static LOCAL: Kind = Kind::new("local").scope(&["region", "metadata.namespace"]);

    #[test]
    fn a_scope_is_taken_once_from_each_neighbour_that_has_all_of_its_keys() {
        let shop = json!({ "region": "a", "metadata": { "namespace": "shop", "name": "x" } });
        let neighbours = [shop.clone(), json!({ "region": "b" }), shop]
            .map(|config| Neighbour::new(&GLOBAL, None, config));
        assert_eq!(
            Search::new(&LOCAL, &neighbours).shared_scopes(),
            [json!({ "region": "a", "metadata": { "namespace": "shop" } })]
        );
        assert_eq!(Search::new(&GLOBAL, &[]).shared_scopes(), [json!({})]);
    }
}
