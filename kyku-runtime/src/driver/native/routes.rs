//! The calls that an update takes.

use kyku::provider::{KeyPath, Kind, Object, OnChange};

use crate::data::Data;
use crate::diff::{Difference, Effect, Match, satisfied};
use crate::keys::outside_lists;

/// One call, and the keys that it changes.
pub(super) struct Route {
    pub name: &'static str,
    pub changed: Vec<KeyPath>,
}

/// The routes of the differences, in the order of their first rows, and the one that repairs.
pub(super) fn routes(
    kind: &Kind,
    differences: &[Difference],
    repair: Option<&'static str>,
) -> Vec<Route> {
    let in_table = kind.keys.iter().filter_map(|key| match key.on_change? {
        OnChange::Update(route) | OnChange::Decide(route, _) => Some(route),
        _ => None,
    });
    let mut routes: Vec<Route> = Vec::new();
    for name in in_table.chain(repair) {
        let own = differences.iter().filter(|it| it.effect == Effect::Update(name));
        let changed: Vec<_> = own.map(|it| it.path.clone()).collect();
        let is_needed = !changed.is_empty() || repair == Some(name);
        if is_needed && routes.iter().all(|taken| taken.name != name) {
            routes.push(Route { name, changed });
        }
    }
    routes
}

impl Route {
    /// Whether the object shows nothing against the change, so that it is no stale copy.
    pub fn may_be_shown_by(&self, kind: &Kind, sent: &Data, object: &Object) -> bool {
        self.changed.iter().all(|path| compare(kind, path, sent, object) != Match::Differs)
    }

    /// Whether the object has exactly the new value of every key. A list or an object can be
    /// satisfied while it still holds what is to be removed.
    pub fn is_shown_by(&self, kind: &Kind, sent: &Data, object: &Object) -> bool {
        let is_shown = |path: &KeyPath| {
            let value = sent.at(path).and_then(Data::clear);
            value.is_some_and(|json| !json.is_object() && !json.is_array())
                && compare(kind, path, sent, object) == Match::Same
        };
        !self.changed.is_empty() && self.changed.iter().all(is_shown)
    }
}

fn compare(kind: &Kind, path: &KeyPath, sent: &Data, object: &Object) -> Match {
    match sent.at(path) {
        Some(value) if outside_lists(path) == *path => {
            satisfied(kind, path, value, path.find(&object.config))
        }
        _ => Match::Unsure,
    }
}
