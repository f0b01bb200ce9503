//! What an observed object means for its record.

use kyku::provider::{KeyPath, Kind, Marking, Object};
use kyku::{Error, Json, Result};

use crate::crypto::mask;
use crate::crypto::sensitive::conceal_named;
use crate::data::{Content, Data, MAX_DEPTH};
use crate::state::Record;

/// Takes the kind's attributes from `object`.
pub fn absorb(record: &mut Record, kind: &Kind, object: &Object) {
    for attribute in kind.attributes {
        let name = attribute.name;
        let Some(json) = object.attributes.get(name) else { continue };
        let mut data = Data::from(json.clone());
        let stored = record.attributes.get(name);
        if data.depth() > MAX_DEPTH || stored.and_then(Data::reveal).as_ref() == Some(json) {
            continue;
        }
        let was_secret = matches!(stored, Some(Data::Secret(_)));
        let is_secret = attribute.secret
            || was_secret
            || object.secrets.contains(name)
            || json.as_str().is_some_and(mask::echoes_secret);
        if is_secret && !json.is_null() {
            mask::remember(json);
            data = Data::secret(Content::Clear(json.clone()), None);
        } else {
            conceal_named(name, &mut data);
        }
        record.attributes.insert(name.to_owned(), data);
    }
}

pub fn has_mark(kind: &Kind) -> bool {
    matches!(kind.marking, Marking::Tags | Marking::Fixed)
}

/// Refuses an object that could carry this stack's mark, and does not.
pub fn check_owner(kind: &Kind, record: &Record, object: &Object, prefix: &str) -> Result<()> {
    let whose = match &object.mark {
        _ if !has_mark(kind) || record.adopted => return Ok(()),
        Some(mark) if mark.stack == prefix => return Ok(()),
        Some(mark) => format!("the tag of another stack, {}", mark.stack),
        None => "lost this stack's tag".to_owned(),
    };
    Err(Error::new(format!(
        "the {} {} has {whose}, so Kyku will not change or delete it",
        kind.name, record.id
    ))
    .help("if it is ours, `import` it again; if not, forget it with `state rm`"))
}

/// The keys of `config` that say where to list, if all of them are known.
pub fn scope_of(kind: &Kind, config: &Data) -> Option<Json> {
    let mut scope = Data::Map(Default::default());
    for path in kind.scope.iter().map(|keys| KeyPath::dotted(keys)) {
        scope.set(path.segments(), config.at(&path).cloned());
    }
    scope.reveal()
}
