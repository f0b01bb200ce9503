//! What each entry does: in a run, in its replay, and over a state that it did not start from.

use std::pin::pin;

use futures_util::FutureExt;

use super::*;
use crate::data::{Content, Data};
use crate::state::store::Memory;
use crate::state::{Ledger, format};

fn key(text: &str) -> RecordKey {
    RecordKey::parse(text).unwrap()
}

/// The record of the object `id`, whose token is `t` and that id.
fn record(id: &str, status: Status) -> Record {
    let (kind, token) = ("thing".to_owned(), format!("t{id}"));
    Record { provider: "cloud".into(), kind, id: id.to_owned(), token, status, ..Record::default() }
}

fn intent(at: &str, id: &str, supersedes: &str) -> Entry {
    let record =
        Record { id: String::new(), supersedes: supersedes.into(), ..record(id, Status::Creating) };
    Entry::Intent(key(at).address, record)
}

fn created(at: &str, id: &str) -> Entry {
    Entry::Created(key(at).address, record(id, Status::Ready))
}

fn put(at: &str, id: &str, status: Status) -> Entry {
    Entry::Put(key(at), record(id, status))
}

fn attempt(id: &str, config: u32) -> Entry {
    let attempts = vec![Data::Plain(config.into())];
    Entry::Put(key("a"), Record { attempts, ..record(id, Status::Updating) })
}

fn start() -> State {
    State { records: [(key("a"), record("1", Status::Ready))].into(), ..State::default() }
}

fn outline(state: &State, intents: &Intents) -> String {
    let mut words = Vec::new();
    for (key, it) in &state.records {
        let old = if key.is_superseded() { "~" } else { "" };
        let status =
            if it.status == Status::Ready { String::new() } else { format!(":{:?}", it.status) };
        words.push(format!(
            "{}{old}={}{status}{}",
            key.address,
            it.id,
            "?".repeat(it.attempts.len())
        ));
    }
    words.extend(
        intents.values().map(|(at, it)| format!("open({at},{},{})", it.token, it.supersedes)),
    );
    words.extend(state.lost_creates.iter().map(|it| format!("lost({})", it.address)));
    words.extend(state.retained.iter().map(|it| format!("retained({})", it.provider_id)));
    words.extend(state.accounts.values().map(|it| format!("account({})", it.id)));
    words.join(" ")
}

fn replayed(journal: &str, mut state: State, state_text: &str) -> (State, Intents) {
    let journal = Journal::parse(journal.as_bytes()).unwrap().unwrap();
    let intents = journal.replay(&mut state, state_text, None).unwrap();
    (state, intents)
}

#[test]
fn each_entry_means_the_same_in_a_run_and_its_replay() {
    let account = || Entry::Account("cloud".into(), AccountRecord { id: "7".into(), region: None });
    let lost = || Entry::Lost(key("b").address, record("2", Status::Creating));
    let deleting = |id| put("a", id, Status::Deleting);
    let remove = || Entry::Remove(key("a"));
    let same_id = || {
        Entry::Created(
            key("a").address,
            Record { token: "t2".into(), ..record("1", Status::Ready) },
        )
    };
    // The entries, the state after them, and what they make of another state with the same records.
    for (entries, expected, over_another) in [
        (vec![intent("b", "2", "")], "a=1 open(b,t2,)", "a=1 open(b,t2,)"),
        (vec![intent("b", "2", ""), Entry::Abandon("t2".into())], "a=1", "a=1"),
        (vec![intent("b", "2", ""), created("b", "2")], "a=1 b=2", "a=1 open(b,t2,)"),
        (vec![intent("a", "2", "1"), created("a", "2")], "a=2 a~=1", "a=1 open(a,t2,1)"),
        (vec![intent("a", "2", "1"), same_id()], "a=1", "a=1 open(a,t2,1)"),
        (vec![intent("a", "1", ""), created("a", "1")], "a=1", "a=1"),
        (vec![lost()], "a=1 lost(b)", "a=1 lost(b)"),
        (vec![deleting("1")], "a=1:Deleting", "a=1:Deleting"),
        (vec![deleting("1"), put("a", "1", Status::Ready)], "a=1", "a=1"),
        (vec![deleting("1"), remove()], "", "a=1:Deleting"),
        (vec![deleting("9"), remove()], "", "a=1"),
        (
            vec![Entry::Put(
                key("a"),
                Record { token: "t9".into(), ..record("1", Status::Deleting) },
            )],
            "a=1:Deleting",
            "a=1",
        ),
        (vec![put("a#~superseded-x", "1", Status::Deleting)], "a=1 a~=1:Deleting", "a=1:Deleting"),
        (vec![attempt("1", 5), attempt("1", 5)], "a=1:Updating?", "a=1?"),
        (vec![attempt("1", 5), put("a", "1", Status::Ready)], "a=1", "a=1?"),
        (vec![Entry::Retain(key("a"))], "retained(1)", "a=1"),
        (vec![account()], "a=1 account(7)", "a=1"),
    ] {
        let (mut state, mut intents) = (start(), Intents::new());
        let mut journal = header("first", &state).unwrap();
        for entry in entries {
            journal += &entry.line(None).unwrap();
            entry.apply(&mut state, &mut intents);
        }
        assert_eq!(outline(&state, &intents), expected);
        assert_eq!(replayed(&journal, start(), "\u{feff}first\r"), (state, intents), "{expected}");
        let (state, intents) = replayed(&journal, start(), "another");
        assert_eq!(outline(&state, &intents), over_another, "{expected}");
    }
}

#[test]
fn a_generated_secret_gives_way_only_to_a_later_version() {
    let generated = |version, serial: &str| {
        let value = Data::secret(Content::Sealed("ENC:a:b".to_owned()), None);
        Generated { version, serial: serial.to_owned(), value, kept: false }
    };
    for (version, expected) in [(1, "stored"), (2, "stored"), (3, "journaled")] {
        let state = State { generated: [("key".into(), generated(2, "stored"))].into(), ..start() };
        let entry = Entry::Generated("key".into(), generated(version, "journaled"));
        let journal = header("first", &state).unwrap() + &entry.line(None).unwrap();
        for text in ["first", "another"] {
            assert_eq!(replayed(&journal, state.clone(), text).0.generated["key"].serial, expected);
        }
    }
}

#[test]
fn what_announces_a_request_or_holds_a_secret_is_synced() {
    let secret = Data::secret(Content::Clear("told once".into()), None);
    let with_secret = Record { config: secret, ..record("1", Status::Ready) };
    for (entry, expected) in [
        (intent("a", "1", ""), true),
        (put("a", "1", Status::Deleting), true),
        (attempt("1", 5), true),
        (Entry::Created(key("a").address, with_secret), true),
        (created("a", "1"), false),
        (put("a", "1", Status::Ready), false),
        (Entry::Remove(key("a")), false),
    ] {
        assert_eq!(entry.is_durable(), expected);
    }
}

#[test]
fn only_the_last_line_may_be_torn() {
    let (first, line) =
        (header("first", &start()).unwrap(), intent("b", "2", "").line(None).unwrap());
    let lines =
        |text: String| Journal::parse(text.as_bytes()).map(|it| it.map(|it| it.lines.len()));
    assert_eq!(lines(first.clone()), Ok(None));
    assert_eq!(lines(format!("{first}{line}{}", line.trim_end())), Ok(Some(1)));
    assert_eq!(lines(format!("{first}{line}\0\0\0\n")), Ok(Some(1)));
    assert_eq!(lines(format!("{first}\0\0\0\n{line}")).unwrap_err().message(), "line 2 is damaged");
    assert_eq!(lines(format!("{line}{line}")).unwrap_err().message(), "line 1 is damaged");
    assert_eq!(lines(first.replace("\"version\":2", "\"version\":1") + &line), Ok(Some(1)));
    let newer = lines(first.replace("\"version\":2", "\"version\":3") + &line);
    assert!(newer.unwrap_err().message().contains("newer version"));
}

#[tokio::test]
async fn a_step_that_is_cancelled_while_it_writes_loses_no_line() {
    for polls in 1..5 {
        let store = Memory::default();
        let ledger = Ledger::new(&store, None, start(), Intents::new(), String::new());
        ledger.begin().await.unwrap();
        let mut other = pin!(ledger.note(intent("c", "3", "")));
        {
            let mut cancelled = pin!(ledger.note(intent("b", "2", "")));
            for _ in 0..polls {
                if cancelled.as_mut().now_or_never().is_some() {
                    break;
                }
                assert!(other.as_mut().now_or_never().is_none());
            }
        }
        other.await.unwrap();
        let text = format::render(&start(), None).unwrap();
        let (state, intents) = replayed(&store.contents().journal, start(), &text);
        assert_eq!(outline(&state, &intents), "a=1 open(b,t2,) open(c,t3,)", "after {polls} polls");
    }
}

#[test]
fn an_entry_that_names_no_object_or_several_is_refused() {
    let start = header("", &State::default()).unwrap();
    let whole = r#"{"type":"Vm","kind":"server","providerId":"7","createId":"t"}"#;
    let several = r#"{"kind":"server","providerId":"8","parts":{"disk":{"kind":"volume"}}}"#;
    for block in [r#"{"type":"Vm","kimd":"server"}"#, several] {
        let text = format!(
            "{start}{{\"created\":[\"web\",{whole}]}}\n{{\"created\":[\"web\",{block}]}}\n"
        );
        let journal = Journal::parse(text.as_bytes()).unwrap().unwrap();
        let error = journal.replay(&mut State::default(), "", None).map(drop).unwrap_err();
        assert_eq!(error.message(), "an entry for `web` is damaged");
    }
}

#[test]
fn a_create_with_no_usable_token_is_refused() {
    let start = header("", &State::default()).unwrap();
    for entry in ["intent", "lost", "created"] {
        for token in ["", "a b", "a#b"] {
            let block = format!(r#"{{"provider":"cloud","kind":"server","createId":"{token}"}}"#);
            let text = format!("{start}{{\"{entry}\":[\"web\",{block}]}}\n");
            let journal = Journal::parse(text.as_bytes()).unwrap().unwrap();
            let error = journal.replay(&mut State::default(), "", None).map(drop).unwrap_err();
            assert_eq!(error.message(), "an entry for `web` is damaged");
        }
    }
}
