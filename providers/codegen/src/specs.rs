//! The folder of API descriptions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::Result;

/// Gzipped JSON descriptions, each read once.
#[derive(Debug)]
pub struct Specs {
    dir: PathBuf,
    loaded: RefCell<HashMap<String, Rc<Value>>>,
}

impl Specs {
    /// The descriptions in `dir`.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir, loaded: RefCell::default() }
    }

    /// The description in `<name>.json.gz`.
    pub fn json(&self, name: &str) -> Result<Rc<Value>> {
        if let Some(spec) = self.loaded.borrow().get(name) {
            return Ok(Rc::clone(spec));
        }
        let spec: Rc<Value> = serde_json::from_str::<Value>(&self.text(name)?)
            .map_err(|error| format!("{name}.json.gz is not JSON: {error}"))?
            .into();
        self.loaded.borrow_mut().insert(name.to_owned(), Rc::clone(&spec));
        Ok(spec)
    }

    /// The same as text, for a reader that needs the order of keys.
    pub(crate) fn text(&self, name: &str) -> Result<String> {
        let path = self.dir.join(format!("{name}.json.gz"));
        let mut text = String::new();
        std::fs::File::open(&path)
            .and_then(|file| GzDecoder::new(file).read_to_string(&mut text))
            .map_err(|error| {
                format!(
                    "cannot read {}: {error}; KYKU_SPECS should name the folder of API descriptions",
                    path.display()
                )
            })?;
        Ok(text)
    }
}
