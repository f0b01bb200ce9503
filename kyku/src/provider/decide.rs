//! Judgements that every cloud makes alike, for [`Key::decided`](super::Key::decided),
//! [`Key::satisfied_by`](super::Key::satisfied_by) and [`Kind::before_delete`](super::Kind::before_delete).

use super::{Change, Removal, Stopping, Verdict};
use crate::value::expr::text_of;
use crate::{Error, Json, Result};

/// Whether the observed version starts with the declared one: `1.33` is met by `1.33.2-do.1`, and
/// not by `1.330`. A later patch also meets a declared patch, as the cloud applies those itself.
pub fn version_matches(declared: &Json, observed: &Json) -> bool {
    let (wanted, found) = (version(declared), version(observed));
    match (wanted.split_at_checked(2), found.split_at_checked(2)) {
        _ if wanted.is_empty() => declared == observed,
        (Some((line, patch)), Some((same, later))) => line == same && patch <= later,
        _ => found.starts_with(&wanted),
    }
}

/// Like [`version_matches`], for a cloud that raises the minor version by itself too.
pub fn minor_suffices(declared: &Json, observed: &Json) -> bool {
    let (wanted, found) = (version(declared), version(observed));
    version_matches(declared, observed)
        || !wanted.is_empty() && wanted.first() == found.first() && wanted <= found
}

/// For a change that needs the machine stopped. One that runs is replaced, unless it has
/// `allow_stop`. `afterwards` says what becomes of one that is stopped already.
pub fn if_stopped(change: &Change<'_>, is_stopped: bool, afterwards: &str) -> Verdict {
    match (Stopping::is_allowed(change.config), is_stopped) {
        (_, true) => Verdict::UpdateNoting(afterwards.to_owned()),
        (true, false) => Verdict::UpdateNoting("the machine is stopped for this, and started again".to_owned()),
        (false, false) => Verdict::Replace(
            "the machine is running, so it is replaced and its disk is lost; to keep it, set `allow_stop: true` or stop it first".to_owned(),
        ),
    }
}

/// A version may rise in place, and never fall.
pub fn never_lower(change: &Change<'_>) -> Verdict {
    let (Some(old), Some(new)) = (change.old, change.new) else {
        return Verdict::Update;
    };
    let (from, to) = (version(old), version(new));
    if to >= from || from.starts_with(&to) {
        return Verdict::Update;
    }
    let (old, new) = (text_of(old), text_of(new));
    Verdict::Refuse(
        Error::new(format!("the version cannot be lowered from {old} to {new}"))
            .help(format!("declare {old} or later, or start afresh with `--replace`")),
    )
}

/// The numbers of a version, up to any suffix: `POSTGRES_16`, `v1.33.2-gke.1`, `MYSQL_8_0`.
fn version(json: &Json) -> Vec<u64> {
    let text = text_of(json);
    let text = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '_').next();
    numbers.unwrap_or_default().split(['.', '_']).map_while(|it| it.parse().ok()).collect()
}

/// Whether storage that the cloud grows by itself is at least as large as was declared.
pub fn size_suffices(declared: &Json, observed: &Json) -> bool {
    size(declared).zip(size(observed)).is_some_and(|(declared, observed)| declared <= observed)
}

fn size(json: &Json) -> Option<f64> {
    text_of(json).parse().ok()
}

/// A size, as a number or as text, may grow in place, and never shrink.
pub fn grows_only(change: &Change<'_>) -> Verdict {
    match (change.old.and_then(size), change.new.and_then(size)) {
        (Some(old), Some(new)) if new < old => Verdict::Refuse(
            Error::new(format!("storage cannot shrink from {old} to {new}")).help(format!(
                "declare at least {old}, or declare a smaller one beside it and copy the data over"
            )),
        ),
        _ => Verdict::Update,
    }
}

/// A flag may be turned on in place, and never off again.
pub fn one_way_on(change: &Change<'_>) -> Verdict {
    if change.old == Some(&Json::Bool(true)) && change.new == Some(&Json::Bool(false)) {
        return Verdict::Refuse(
            Error::new(format!("`{}` cannot be turned off once it is on", change.path))
                .help("turn it on again, or start afresh with `--replace`"),
        );
    }
    Verdict::Update
}

/// For a key that is [sent after the create](super::Sent::AfterCreate) by its route, and can never
/// change afterwards.
pub fn fixed_once_sent(_change: &Change<'_>) -> Verdict {
    Verdict::Replace("it is set when the object is made".to_owned())
}

/// Refuses a delete unless the part's [local](super::Key::local) key `on_delete` allows it.
pub fn on_delete(removal: &Removal<'_>) -> Result<()> {
    match removal.config.get("on_delete").and_then(Json::as_str) {
        Some("discard" | "snapshot") => Ok(()),
        _ => Err(Error::new("deleting it would lose its data, and `on_delete` is \"refuse\"").help(
            "to delete it, declare it with `on_delete: \"discard\"` and apply that first; to keep it and stop managing it, use `retain: true`",
        )),
    }
}

/// The error for a portable field, or a value of one, that `cloud` cannot honour.
/// `instead` is the next step, such as `"remove it: the size sets the disk"`.
pub fn unsupported(cloud: &str, field: &str, instead: &str) -> Error {
    Error::new(format!("{cloud} cannot honour `{field}`")).help(instead)
}
