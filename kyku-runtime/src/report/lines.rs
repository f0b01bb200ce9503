//! The changed lines of a text that has secrets in it.

use std::collections::HashSet;

use super::{FieldChange, LineChange};
use crate::crypto::mask::{mask_strong, mask_whole};
use crate::data::Data;
use crate::diff::Difference;
use crate::plan::{Action, Step};
use crate::state::{Outlines, Record, Status};

impl FieldChange {
    /// The old outline is encrypted, so a plan with no key has no lines to show.
    pub(super) fn with_lines(
        mut self,
        difference: &Difference,
        step: &Step,
        record: Option<&Record>,
    ) -> Self {
        // After an update that was cut short, the object may have either text.
        let record = record.filter(|it| it.status == Status::Ready && !difference.drift);
        let outline = |outlines: &Outlines| {
            Some(outlines.get(&self.path).and_then(Data::clear)?.as_str()?.to_owned())
        };
        let Some((old, new)) =
            record.and_then(|it| outline(&it.outlines)).zip(outline(&step.outlines))
        else {
            return self;
        };
        self.lines = changed(&old, &new);
        if old == new {
            self.note.get_or_insert_with(|| "only a secret in it changes".to_owned());
        }
        self
    }
}

fn changed(old: &str, new: &str) -> Vec<LineChange> {
    let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
    let (mut old, mut new) = (&old[..], &new[..]);
    while let ([a, old_rest @ ..], [b, new_rest @ ..]) = (old, new)
        && a == b
    {
        (old, new) = (old_rest, new_rest);
    }
    while let ([old_rest @ .., a], [new_rest @ .., b]) = (old, new)
        && a == b
    {
        (old, new) = (old_rest, new_rest);
    }
    let only_in = |these: &[&str], those: &[&str]| -> Vec<String> {
        let those: HashSet<_> = those.iter().collect();
        these.iter().filter(|line| !those.contains(line)).map(ToString::to_string).collect()
    };
    let (mut gone, mut added) = (only_in(old, new), only_in(new, old));
    // Lines were only moved or repeated.
    if gone.is_empty() && added.is_empty() {
        (gone, added) = (only_in(old, &[]), only_in(new, &[]));
    }
    // What a line had as plain text may be the very thing that has now become a secret.
    let gone =
        gone.iter().map(|text| LineChange { action: Action::Delete, text: mask_whole(text) });
    let added = added.iter().map(|it| LineChange { action: Action::Create, text: mask_strong(it) });
    gone.chain(added).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_that_change_are_shown() {
        for (old, new, expected) in [
            ("a\nb\nc\nd\n", "a\nB\nc\nD\n", "-b -d +B +D"),
            ("a\nb\nc\nd", "a\nc\nb\nd", "-b -c +c +b"),
            ("a\nb", "a\na\nb", "+a"),
            ("a", "a\n", "+"),
            ("a", "a", ""),
        ] {
            let sign = |it: &LineChange| if it.action == Action::Create { '+' } else { '-' };
            let lines: Vec<_> =
                changed(old, new).iter().map(|it| format!("{}{}", sign(it), it.text)).collect();
            assert_eq!(lines.join(" "), expected);
        }
    }
}
