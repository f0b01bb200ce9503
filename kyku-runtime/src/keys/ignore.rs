//! `ignore_changes`.

use kyku::provider::Kind;

/// The patterns that one entry stands for on a kind: those of the portable field of that name, or
/// else the native path.
pub fn patterns(kind: &Kind, entry: &str) -> Vec<String> {
    let of_field: Vec<_> = kind
        .keys
        .iter()
        .filter(|key| key.field == Some(entry))
        .map(|key| key.pattern.to_owned())
        .collect();
    if !of_field.is_empty() {
        return of_field;
    }
    let path =
        entry.strip_prefix("custom_config.").unwrap_or(entry).replace('[', ".").replace(']', "");
    let rooted = (!kind.config_root.is_empty()).then(|| format!("{}.{path}", kind.config_root));
    rooted.into_iter().chain([path]).filter(|pattern| !pattern.is_empty()).collect()
}
