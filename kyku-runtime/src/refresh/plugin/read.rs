//! Reading one object, or one data source.

use kyku::provider::Kind;
use kyku::provider::plugin::{Answer, Held, Session, Shape};
use kyku::{Error, Result};

use crate::crypto::mask;
use crate::data::Data;
use crate::shaped::{self, Secrecy};
use crate::state::Record;

/// The record's object as it is now, in today's schema and with its secrets marked.
pub async fn read(
    session: &dyn Session,
    kind: &'static Kind,
    record: &Record,
) -> Answer<Option<Held>> {
    let stored = shaped::held(record);
    if stored.attributes.missing().is_some() {
        return read_with_stand_ins(session, kind, record, stored).await;
    }
    let (upgraded, mut warnings) = session.upgrade(kind, &stored).await?;
    let (object, mut more) = session.read(kind, &upgraded).await?;
    warnings.append(&mut more);
    let concealed = object.map(|object| {
        // Most reads find no change, and then there is nothing new to mark.
        if object == stored {
            return object;
        }
        Secrecy::new(kind, record, &record.config).conceal_held(&object)
    });
    Ok((concealed, warnings))
}

/// With no passphrase, the provider gets stand-ins for the object's secrets. Whatever may be their
/// doing, an error or an object that cannot be found, leaves the object as it is stored.
async fn read_with_stand_ins(
    session: &dyn Session,
    kind: &'static Kind,
    record: &Record,
    stored: Held,
) -> Answer<Option<Held>> {
    let concealed = |object: Held| {
        let attributes = Secrecy::new(kind, record, &record.config).conceal(&object.attributes);
        Held { attributes: shaped::redact_secrets(&attributes), memory: object.memory }
    };
    let (upgraded, _) =
        session.upgrade(kind, &stored).await.map_err(|error| match error.next_step() {
            Some(_) => error,
            None => error
                .help("plan with the passphrase, as the provider may need the object's secrets"),
        })?;
    let upgraded = if upgraded == stored { upgraded } else { concealed(upgraded) };
    // A stand-in for its id could be the id of anything.
    let id = record.attributes.get("id");
    if id.is_some_and(Data::has_secret) {
        return Ok((Some(upgraded), Vec::new()));
    }
    Ok(match session.read(kind, &upgraded).await {
        Ok((Some(object), warnings)) => (Some(concealed(object)), warnings),
        Ok((None, warnings)) if id.is_some() => (None, warnings),
        Ok((None, _)) | Err(_) => {
            let warning = Error::new("it was not refreshed, as that needs its secrets")
                .help("set KYKU_PASSPHRASE or KYKU_IDENTITY, or give --passphrase-file");
            (Some(upgraded), vec![warning])
        }
    })
}

/// What a data source says. With no `session`, that is made up, and is the same on every run.
pub async fn look_up(
    session: Option<&dyn Session>,
    kind: &'static Kind,
    shape: &dyn Shape,
    query: Data,
) -> Result<(Record, Vec<Error>)> {
    query.secrets().into_iter().for_each(mask::remember);
    let (attributes, warnings) = match session {
        Some(session) => {
            let ((), mut warnings) = session.validate(kind, &query).await?;
            let (attributes, mut more) = session.look_up(kind, &query).await?;
            warnings.append(&mut more);
            (attributes, warnings)
        }
        None => {
            let seed = query.without_secrets().reveal_known().to_string();
            (shape.simulated(&query, &seed), Vec::new())
        }
    };
    let mut record = Record { config: query, ..Record::default() };
    let found = Held { attributes, memory: Data::default() };
    let found = Secrecy::new(kind, &record, &record.config).conceal_held(&found);
    shaped::hold(&mut record, found);
    Ok((record, warnings))
}

/// A data source that cannot be read for want of a secret. What uses it is then not compared, where
/// an unknown value would show as a change.
pub fn unread_lookup(shape: &dyn Shape, query: Data) -> Record {
    let attributes = shape
        .names()
        .into_iter()
        .map(|name| (name.to_owned(), query.get(name).cloned().unwrap_or_else(Data::redacted)));
    Record { attributes: attributes.collect(), config: query, ..Record::default() }
}
