//! What `cargo fuzz` holds this crate's parsers to. Each function gives `None` for input that is
//! refused, and panics if it finds a fault.

#![allow(clippy::unwrap_used, reason = "a panic is how a fault is reported")]

use kyku::data::Data;
use kyku::tfstate::{Address, File};

use crate::convert::configuration::Configuration;
use crate::convert::{Provider, Providers, convert};
use crate::schema::ProviderSchema;
use crate::value::pointer::dynamic_types;
use crate::value::samples::{TABLE, sample};
use crate::value::{data, json, msgpack};

/// An object that is read from msgpack or JSON survives each of its three spellings.
pub fn terraform_value(bytes: &[u8]) -> Option<()> {
    let block = sample();
    let _ = msgpack::read_untyped(bytes);
    let value = msgpack::read(block, bytes).or_else(|_| json::read(block, bytes)).ok()?;
    assert!(msgpack::read(block, &msgpack::write(block, &value)).unwrap() == value);

    let stored = Data::from(value.clone());
    assert!(data::read_at(block.into(), &stored, &dynamic_types(&value), "").unwrap() == value);

    let known = value.without_unknowns(block).unwrap();
    let state = json::write(block, &known.clone().into(), &dynamic_types(&known)).unwrap();
    assert!(json::read(block, state.to_string().as_bytes()).unwrap() == known);
    Some(())
}

/// Each address in a state comes back from its id. Gives the Rust files that the state converts to.
pub fn terraform_state(bytes: &[u8]) -> Option<Vec<String>> {
    let mut state = File::parse(bytes).ok()?;
    for (address, resource, _) in state.objects().ok()? {
        assert_eq!(Address::from_id(&address.id(), &resource.type_name).id(), address.id());
    }
    let mut thing = TABLE.schema().clone();
    "toy_thing".clone_into(&mut thing.name);
    let mut schema = ProviderSchema::default();
    schema.resources.insert(thing.name.clone(), thing);
    let providers =
        Providers::from([("example.com/test/toy".to_owned(), Provider::new("toy", schema, None))]);
    let configuration = Configuration::default();
    let converting = convert(&mut state, &[], &providers, &configuration, "toy");
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let mut files = runtime.block_on(converting).ok()?.files;
    files.retain(|path, _| path.ends_with(".rs"));
    Some(files.into_values().collect())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// A seed that is refused would leave the fuzzer at the parser's door.
    #[test]
    fn every_seed_is_read() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
        let each = |target: &str, is_read: fn(&[u8]) -> bool| {
            for seed in fs::read_dir(seeds.join(target)).unwrap() {
                let path = seed.unwrap().path();
                assert!(is_read(&fs::read(&path).unwrap()), "{}", path.display());
            }
        };
        each("terraform_value", |bytes| super::terraform_value(bytes).is_some());
        each("terraform_state", |bytes| super::terraform_state(bytes).is_some());
    }
}
