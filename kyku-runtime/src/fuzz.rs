//! What `cargo fuzz` holds this crate's parsers to. Each function gives `None` for input that is
//! refused, and panics if it finds a fault.

#![allow(clippy::unwrap_used, reason = "a panic is how a fault is reported")]

use crate::saved::SavedPlan;
use crate::state::State;
use crate::state::format::{File, render};
use crate::state::journal::Journal;

/// A state that opens can be written, and what is written opens to the same.
pub fn state(bytes: &[u8]) -> Option<()> {
    let state = File::parse(str::from_utf8(bytes).ok()?).ok()?.open(None).ok()?;
    assert_survives(&state);
    Some(())
}

/// The same for what a journal makes of an empty state, be that its own base or not.
pub fn journal(bytes: &[u8]) -> Option<()> {
    for base in ["", "another"] {
        let journal = Journal::parse(bytes).ok()??;
        let mut state = State::default();
        // Only a key could vouch for ciphertext, and for the names that it is bound to.
        let is_plain = journal.key().is_none() && !String::from_utf8_lossy(bytes).contains("ENC:");
        journal.replay(&mut state, base, None).ok()?;
        if is_plain {
            assert_survives(&state);
        }
    }
    Some(())
}

fn assert_survives(state: &State) {
    let written = render(state, None).unwrap();
    let again = File::parse(&written).unwrap().open(None).unwrap();
    assert_eq!(again.records.len(), state.records.len(), "{written}");
    assert_eq!(render(&again, None).unwrap(), written);
}

/// A plan file that is read is the same plan once it is written again.
pub fn plan_file(bytes: &[u8]) -> Option<()> {
    let plan = SavedPlan::parse(bytes).ok()?;
    let again = SavedPlan::parse(&serde_json::to_vec(&plan).unwrap()).unwrap();
    plan.check(&again).unwrap();
    Some(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// A seed that is refused would leave the fuzzer at the parser's door.
    #[test]
    fn every_seed_is_read() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds");
        let each = |target: &str, is_read: fn(&[u8]) -> bool| {
            for seed in fs::read_dir(seeds.join(target)).unwrap() {
                let path = seed.unwrap().path();
                assert!(is_read(&fs::read(&path).unwrap()), "{}", path.display());
            }
        };
        each("state", |bytes| super::state(bytes).is_some());
        each("journal", |bytes| super::journal(bytes).is_some());
        each("plan_file", |bytes| super::plan_file(bytes).is_some());
    }
}
