//! Whatever happens to a state file, reading it never panics and never yields another secret.

use serde_json::json;

use super::*;
use crate::crypto::passphrase::Passphrase;
use crate::data::Content;
use crate::record_key::RecordKey;
use crate::state::{Generated, Record};

const ROUNDS: usize = 4000;

fn secret(text: &str) -> Data {
    Data::secret(Content::Clear(text.into()), None)
}

fn sample(vault: &Vault) -> String {
    let mut state = State { encryption: Some(vault.meta().clone()), ..State::default() };
    for id in ["db", "web"] {
        let config = [
            ("password".to_owned(), secret(&format!("{id} password"))),
            ("size".to_owned(), json!([1, { "a": null }]).into()),
        ];
        let record = Record {
            kind: "Thing".to_owned(),
            id: "1".to_owned(),
            config: Data::Map(config.into()),
            attributes: [("url".to_owned(), secret(&format!("{id} url")))].into(),
            ..Record::default()
        };
        state.records.insert(RecordKey::parse(id).unwrap(), record);
    }
    state.outputs.insert("token".to_owned(), secret("output token"));
    state.generated.insert(
        "key".to_owned(),
        Generated {
            version: 1,
            serial: "s".to_owned(),
            value: secret("generated key"),
            kept: false,
        },
    );
    render(&state, Some(vault)).unwrap()
}

/// Each secret, with the place where it is.
fn secrets(state: &State) -> BTreeSet<(String, String)> {
    fn walk(place: String, data: &Data, found: &mut BTreeSet<(String, String)>) {
        match data {
            Data::Secret(_) => {
                found.insert((place, data.reveal().unwrap().to_string()));
            }
            Data::Map(entries) => {
                entries.iter().for_each(|(key, it)| walk(format!("{place}/{key}"), it, found))
            }
            Data::List(items) => items.iter().for_each(|it| walk(format!("{place}/-"), it, found)),
            Data::Plain(_) | Data::Unknown { .. } => {}
        }
    }
    let mut found = BTreeSet::new();
    for (address, record) in &state.records {
        walk(format!("{address} config"), &record.config, &mut found);
        walk(format!("{address} outputs"), &Data::Map(record.attributes.clone()), &mut found);
    }
    walk("outputs".to_owned(), &Data::Map(state.outputs.clone()), &mut found);
    state.generated.iter().for_each(|(key, it)| walk(key.clone(), &it.value, &mut found));
    found
}

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let (a, b) = (random.usize(..lines.len()), random.usize(..lines.len()));
    let value = |line: &str| {
        line.split_once(": ").map_or("", |(_, it)| it.trim_end_matches(',')).to_owned()
    };
    match random.u8(..6) {
        0 => lines.swap(a, b),
        1 => drop(lines.remove(a)),
        2 => lines.insert(a, lines[b].clone()),
        3 => lines[a] = lines[a].replacen(&value(&lines[a]), &value(&lines[b]), 1),
        4 => {
            let other =
                random.choice(["null", "[]", "-1", "1e999", "\"ENC:\"", "\"ENC::\"", "\"é\""]);
            lines[a] = lines[a].replacen(&value(&lines[a]), other.unwrap(), 1);
        }
        _ => {
            let at = random.usize(..lines[a].len());
            lines[a].replace_range(at..=at, &random.alphanumeric().to_string());
        }
    }
    lines.join("\n")
}

#[test]
fn a_mutated_file_is_refused_or_has_only_the_secrets_that_it_had() {
    let passphrase = Passphrase::new("a passphrase for this test".to_owned(), "the test").unwrap();
    let vault = Vault::create(&passphrase).unwrap();
    let text = sample(&vault);
    let open = |text: &str, vault| File::parse(text)?.open(vault);
    let original = secrets(&open(&text, Some(&vault)).unwrap());
    assert_eq!(original.len(), 6);

    let (mut random, mut opened) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..ROUNDS {
        let mutated = mutate(&text, &mut random);
        let _ = open(&mutated, None).and_then(|state| render(&state, None));
        if let Ok(state) = open(&mutated, Some(&vault)) {
            assert!(secrets(&state).is_subset(&original), "{mutated}");
            opened += 1;
        }
    }
    assert!((ROUNDS / 20..ROUNDS / 2).contains(&opened), "{opened} files opened");
}
