//! Refusing a state that cannot be true, or that the credentials do not fit.

use std::collections::HashMap;

use kyku::provider::{Kind, Marking, Object};
use kyku::{Error, Result};

use super::recover;
use crate::errors::{Errors, Outcome};
use crate::keys::{has_mark, scope_of};
use crate::program::Program;
use crate::record_key::RecordKey;
use crate::state::journal::Intents;
use crate::state::{State, Status};

/// Every record must be of a known kind, and name an object of its own.
pub(super) fn check_records(program: &Program, state: &State, intents: &Intents) -> Outcome<()> {
    let (mut errors, mut holders) = (Vec::new(), HashMap::new());
    for (key, record) in &state.records {
        let kind = match program.kind_of(key, record) {
            Ok(kind) => kind,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let scope = scope_of(kind, &record.config).map(|scope| scope.to_string());
        // Deleting either record's object would delete the other's.
        if has_own_id(kind)
            && let Some(other) =
                holders.insert((&record.provider, kind.name, &record.id, scope), key)
            && other.address != key.address
        {
            let message = format!(
                "in state, `{other}` and `{key}` both name the {} {}",
                kind.name, record.id
            );
            let help = "restore state from git, or forget the wrong one with `state rm`";
            errors.push(program.blame(&key.address, Error::new(message).help(help)));
        }
    }
    for (address, record) in intents.values() {
        errors.extend(recover::kind_of(program, address, record).err());
    }
    errors.dedup_by(|a, b| a.resource() == b.resource());
    Errors::check(errors)
}

/// Whether no two objects of the kind share an id. A setting has its parent's, and a custom
/// resource has whatever its handler says.
pub(super) fn has_own_id(kind: &Kind) -> bool {
    has_mark(kind) || (kind.marking == Marking::Name && kind.listed)
}

/// Where a cloud does not tell whose the credentials are, those of another project look like the
/// loss of everything.
pub(super) fn check_any_left(
    provider: &str,
    state: &State,
    objects: &[(RecordKey, &'static Kind, Option<Object>)],
) -> Result<()> {
    let was_in_use = |key: &RecordKey| {
        !key.is_superseded() && state.records.get(key).is_some_and(|it| it.status == Status::Ready)
    };
    let marked = || objects.iter().filter(|(_, kind, _)| has_mark(kind));
    if marked().any(|(_, _, object)| object.is_some()) || !marked().any(|(key, ..)| was_in_use(key))
    {
        return Ok(());
    }
    Err(Error::new(format!("none of this state's objects on `{provider}` can be found, so the credentials may be for another project"))
        .help("check them; if the objects were really deleted, run `refresh` to confirm it"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::fixture::{RULE, TAGGED, UNMARKED, program};
    use crate::state::Record;

    fn key(text: &str) -> RecordKey {
        RecordKey::parse(text).unwrap()
    }

    #[test]
    fn a_setting_and_a_custom_resource_may_share_an_id() {
        let custom = Kind::new("custom").marking(Marking::Name).unlisted();
        let listed_setting = Kind::new("setting").marking(Marking::Parent);
        assert!(has_own_id(&TAGGED) && has_own_id(&UNMARKED));
        assert!(!has_own_id(&RULE) && !has_own_id(&custom) && !has_own_id(&listed_setting));
    }

    #[test]
    fn each_resource_of_an_unknown_kind_is_named_once() {
        let record =
            Record { provider: "things".into(), kind: "unknown".into(), ..Record::default() };
        let records = ["a", "a#part", "b"].map(|at| (key(at), record.clone()));
        let state = State { records: records.into(), ..State::default() };
        let errors =
            check_records(&program(&Arc::default(), &[]), &state, &Intents::new()).unwrap_err();
        let named: Vec<_> = errors.0.iter().map(|it| it.resource().unwrap().as_str()).collect();
        assert_eq!(named, ["a", "b"]);
    }

    #[test]
    fn the_loss_of_every_marked_object_that_was_in_use_is_not_believed() {
        let (gone, there) = (false, true);
        let lost = ("a", &TAGGED, Status::Ready, gone);
        for (records, is_believed) in [
            (vec![lost], false),
            (vec![lost, ("b", &UNMARKED, Status::Ready, there)], false),
            (vec![lost, ("b", &TAGGED, Status::Ready, there)], true),
            (vec![("a", &UNMARKED, Status::Ready, gone)], true),
            (vec![("a", &TAGGED, Status::Deleting, gone)], true),
            (vec![("a#~superseded-x", &TAGGED, Status::Ready, gone)], true),
        ] {
            let (mut state, mut objects) = (State::default(), Vec::new());
            for &(at, kind, status, exists) in &records {
                state.records.insert(key(at), Record { status, ..Record::default() });
                objects.push((key(at), kind, exists.then(Object::default)));
            }
            assert_eq!(
                check_any_left("things", &state, &objects).is_ok(),
                is_believed,
                "{records:?}"
            );
        }
    }
}
