//! Whether an entry of `replace_on` has changed since the object was last applied.
//!
//! To add or remove an entry is no change: nobody expects a replace from that.

use std::collections::HashSet;

use kyku::ResourceId;
use kyku::provider::{KeyPath, Kind};

use crate::data::Data;
use crate::diff::{Match, same};
use crate::plan::Inputs;
use crate::state::Triggers;

pub(super) const PATH: &str = "replace_on";

/// The first resource that has changed, or that is among those that this plan is `changing`.
pub(super) fn changed_resource(
    inputs: Inputs<'_>,
    last: &Triggers,
    declared: &Triggers,
    changing: &HashSet<ResourceId>,
) -> Option<String> {
    let has_changed = |(id, digest): &(&String, &String)| {
        let earlier = inputs.moved.get(id.as_str()).map_or(id.as_str(), ResourceId::as_str);
        let last = last.resources.get(*id).or(last.resources.get(earlier));
        last.is_some_and(|last| last != *digest || changing.iter().any(|it| it.is_within(id)))
    };
    declared.resources.iter().find(has_changed).map(|(id, _)| id.clone())
}

/// Values have only their positions to be known by. Where their number differs, it takes one that
/// is gone and one that is new.
pub(super) fn compare_values(kind: &Kind, last: &[Data], declared: &[Data]) -> Match {
    let path = KeyPath::dotted(PATH);
    let compare = |last, declared| same(kind, &path, last, declared);
    if last.len() == declared.len() {
        return last.iter().zip(declared).map(|(a, b)| compare(a, b)).max().unwrap_or(Match::Same);
    }
    let best = |matches: Vec<Match>| matches.into_iter().min().unwrap_or(Match::Differs);
    let gone = last.iter().map(|a| best(declared.iter().map(|b| compare(a, b)).collect())).max();
    let new = declared.iter().map(|b| best(last.iter().map(|a| compare(a, b)).collect())).max();
    gone.min(new).unwrap_or(Match::Same)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_must_change_and_not_just_come_or_go() {
        let values = |letters: &str| -> Vec<_> {
            let each = letters.chars().map(|letter| match letter {
                '?' => Data::Unknown { secret: false },
                '*' => Data::redacted(),
                letter => Data::Plain(letter.to_string().into()),
            });
            each.collect()
        };
        for (last, declared, expected) in [
            ("ab", "ab", Match::Same),
            ("ab", "ac", Match::Differs),
            ("ab", "ba", Match::Differs),
            ("a", "?", Match::Differs),
            ("", "a?", Match::Same),
            ("ab", "", Match::Same),
            ("a", "?a", Match::Same),
            ("abc", "c", Match::Same),
            ("a", "bc", Match::Differs),
            ("a*", "a*", Match::Unsure),
        ] {
            let found = compare_values(&Kind::new("any"), &values(last), &values(declared));
            assert_eq!(found, expected, "{last} to {declared}");
        }
    }
}
