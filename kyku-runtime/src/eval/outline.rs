//! The text around the secrets of a template, by which a plan can show what an edit changes.

use kyku::__private::Expr;
use kyku::Value;
use kyku::provider::{KeyPath, Segment};

use super::walk::Walk;
use crate::crypto::sensitive::conceal_config;
use crate::data::{Content, Data, ENCRYPTED, UNKNOWN};
use crate::keys::ignore;
use crate::program::{Node, Program};
use crate::state::Outlines;

/// One for each template in the part's `config` that is secret only for what is in its holes.
pub(super) fn of(program: &Program, walk: &mut Walk<'_>, node: &Node, config: &Data) -> Outlines {
    if !config.has_secret() {
        return Outlines::new();
    }
    let entries = program.owner(node).lifecycle.ignore_changes.iter();
    let ignored: Vec<_> = entries.flat_map(|entry| ignore::patterns(node.kind, entry)).collect();
    let (mut found, mut without_secrets) = (Vec::new(), config.clone());
    for (path, _) in config.leaves().into_iter().filter(|(_, leaf)| leaf.has_secret()) {
        if !ignored.iter().any(|pattern| path.is_within(pattern))
            && let Some(value) = declared_at(&program.part(node).body, &path)
            && let Some(outline) = outline(walk, unencoded(value))
        {
            let bare = Data::Plain(outline.replace(ENCRYPTED, "").into());
            without_secrets.set(path.segments(), Some(bare));
            found.push((path, outline));
        }
    }
    // Where the same text would be hidden anyway, as under the name `password`, it stays hidden.
    conceal_config(&mut without_secrets, node.kind, &[]);
    found.retain(|(path, _)| without_secrets.at(path).is_some_and(|it| !it.has_secret()));
    // State holds no more of a secret's surroundings in the clear than of the secret.
    let sealed = |text: String| Data::secret(Content::Clear(text.into()), None);
    found.into_iter().map(|(path, text)| (path.to_string(), sealed(text))).collect()
}

fn declared_at<'a>(body: &'a Value, path: &KeyPath) -> Option<&'a Value> {
    path.segments().iter().try_fold(body, |value, segment| match (value, segment) {
        (Value::Map(entries), Segment::Key(key)) => entries.get(key),
        (Value::List(items), Segment::Index(index)) => items.get(*index),
        _ => None,
    })
}

/// The user's own value, where a provider has turned it into text or base64.
fn unencoded(value: &Value) -> &Value {
    match value {
        Value::Deferred(deferred) => match deferred.expr() {
            Expr::Derived { input, .. } => unencoded(input),
            _ => value,
        },
        _ => value,
    }
}

/// `None` unless it is joined from pieces of which one is secret.
fn outline(walk: &mut Walk<'_>, value: &Value) -> Option<String> {
    let pieces = value.pieces();
    if pieces.len() < 2 {
        return None;
    }
    let (mut text, mut has_secret) = (String::new(), false);
    for piece in &pieces {
        let data = walk.value(piece).ok()?;
        has_secret |= data.has_secret();
        text += &if data.has_secret() {
            outline(walk, piece).unwrap_or_else(|| ENCRYPTED.to_owned())
        } else {
            data.reveal().as_ref().map_or_else(|| UNKNOWN.to_owned(), Expr::text_of)
        };
    }
    // With nothing around the secrets, there is nothing to tell.
    (has_secret && !text.replace(ENCRYPTED, "").is_empty()).then_some(text)
}
