//! What a dry run showed, as a part of the report.

use kyku::Json;
use kyku::provider::{self, ContentAction, ContentField, ContentValue, KeyPath, Preview, Segment};

use super::{ContentChange, FieldChange, PartChange, masked};
use crate::crypto::mask::{ENCRYPTED, mask};
use crate::crypto::sensitive::{conceal, is_sensitive_name};
use crate::data::Data;
use crate::plan::Action;

impl PartChange {
    /// A saved plan holds none of this: who applies it may be able to ask more than who made it.
    pub(super) fn with_preview(mut self, preview: Option<&Preview>) -> Self {
        let Some(preview) = preview else { return self };
        if let Some(path) = &preview.explains {
            self.fields.retain(|field| field.path != path.to_string());
        }
        let notes: Vec<_> =
            self.note.take().into_iter().chain(preview.notes.iter().map(|it| mask(it))).collect();
        self.note = (!notes.is_empty()).then(|| notes.join("; "));
        self.unchecked = preview.unchecked.as_deref().map(mask);
        self.contents = preview.contents.iter().map(content).collect();
        self
    }
}

fn content(change: &provider::ContentChange) -> ContentChange {
    let action = match change.action {
        ContentAction::Create => Action::Create,
        ContentAction::Update => Action::Update,
        ContentAction::Delete => Action::Delete,
    };
    let fields = change.fields.iter().map(field).collect();
    ContentChange { name: mask(&change.name), action, fields }
}

fn field(ContentField { path, old, new, .. }: &ContentField) -> FieldChange {
    let name = mask(&path.to_string());
    let is_named =
        path.segments().iter().any(|it| matches!(it, Segment::Key(key) if is_sensitive_name(key)));
    FieldChange {
        path: name.clone(),
        field: None,
        name,
        old: side(old, is_named),
        new: side(new, is_named),
        drift: false,
        forces_replace: false,
        permanent: false,
        note: None,
        lines: Vec::new(),
    }
}

fn side(value: &ContentValue, is_named: bool) -> Json {
    match value {
        ContentValue::Absent => Json::Null,
        ContentValue::Hidden => ENCRYPTED.into(),
        ContentValue::Shown(Json::String(_) | Json::Number(_)) if is_named => ENCRYPTED.into(),
        ContentValue::Shown(json) => {
            let mut data = Data::from(json.clone());
            conceal(&mut data, None, &KeyPath::default());
            masked(&data, ENCRYPTED, &mask)
        }
    }
}
