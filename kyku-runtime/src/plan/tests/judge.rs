//! A judge that has no table, as a provider that plans its own changes has none.

use std::cell::RefCell;

use kyku::provider::{KeyPath, async_trait};
use kyku::{Error, Result};

use super::*;
use crate::diff::{Difference, Effect};
use crate::plan::{Judgement, Question};

/// Says the opposite of the tables: a note replaces, and a size updates and changes the address.
#[derive(Default)]
struct Contrary {
    saw_unknown: RefCell<Vec<bool>>,
}

#[async_trait(?Send)]
impl Judge for Contrary {
    async fn judge(&self, question: Question<'_>) -> Result<Judgement> {
        self.saw_unknown.borrow_mut().push(question.declared.has_unknown());
        if question.declared.get("note").and_then(Data::reveal) == Some("bad".into()) {
            return Err(Error::new("the provider says no"));
        }
        let mut judgement = Judgement::default();
        let Some(record) = question.record else { return Ok(judgement) };
        for (key, effect) in [("note", Effect::Replace), ("size", Effect::Update("own"))] {
            if record.config.get(key) != question.declared.get(key) {
                let difference = Difference::new(&KeyPath::dotted(key), None, None);
                judgement.diff.differences.push(Difference { effect, ..difference });
                judgement.changing.push("ip".to_owned());
                judgement.warnings.push(Error::new("the provider warns"));
            }
        }
        Ok(judgement)
    }
}

#[test]
fn its_word_decides_the_steps_and_the_guards_still_hold() {
    let judge = Contrary::default();
    let plan = |before, after| Case::applied(before).judged_by(&judge, after);
    assert_eq!(steps(&plan("a", "a note=x").unwrap()), "a: Replace");
    assert!(plan("a protect", "a protect note=x").err().unwrap().contains("it is protected"));
    assert!(plan("", "a note=bad").err().unwrap().contains("a: the provider says no"));

    let resized = plan("a", "a size=1 shown").unwrap();
    assert_eq!(steps(&resized), "a: Update");
    assert!(warnings(&resized).contains("the provider warns"));
    assert!(resized.outputs[0].new.as_ref().unwrap().has_unknown());

    judge.saw_unknown.take();
    plan("", "a; b in=a").unwrap();
    assert_eq!(judge.saw_unknown.take(), [false, true]);
}
