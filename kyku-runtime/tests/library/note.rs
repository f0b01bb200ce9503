//! A custom resource whose objects are files, and an engine with a folder for them.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use kyku::prelude::*;
use kyku_runtime::Engine;
use tempfile::TempDir;

/// A file. One named `slow` is written only once there is a file `go` beside it, and a text that
/// starts with `refuse` or `panic` is quoted in a failure.
#[derive(Resource)]
#[resource(custom)]
pub struct Note {
    #[resource(replace)]
    pub path: String,
    pub text: Text,
}

impl Note {
    async fn write(&self) -> Result<()> {
        let (path, text) = (Path::new(&self.path), self.text.expose()?);
        assert!(!text.starts_with("panic"), "it read {text}");
        if text.starts_with("refuse") {
            return Err(Error::new(format!("cannot write {text}")));
        }
        if path.ends_with("slow") {
            fs::write(path.with_file_name("waiting"), "")?;
            appears(&path.with_file_name("go")).await;
        }
        Ok(fs::write(path, text)?)
    }
}

impl Handler for Note {
    async fn create(self, _: &mut Report<Self>) -> Result<String> {
        self.write().await.map(|()| self.path)
    }

    async fn read(mut self, id: &str, _: &mut Report<Self>) -> Result<Option<Self>> {
        match fs::read_to_string(id) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => {
                self.text = text?.into();
                Ok(Some(self))
            }
        }
    }

    async fn update(self, _: &str, _: Self, _: &mut Report<Self>) -> Result<()> {
        self.write().await
    }

    async fn delete(self, id: &str) -> Result<()> {
        Ok(fs::remove_file(id)?)
    }
}

pub async fn appears(path: &Path) {
    for _ in 0..6000 {
        if path.exists() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("{} never appeared", path.display());
}

pub const PASSPHRASE: &str = "a passphrase for tests only";

pub struct Site(TempDir);

/// Gives the path of a note in a site.
pub type At<'a> = &'a dyn Fn(&str) -> String;

impl Site {
    pub fn new() -> Self {
        kyku_runtime::testing::use_weak_keys();
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    /// One with no passphrase.
    pub fn keyless(&self, declare: impl Fn(&Stack, At<'_>) + Send + Sync + 'static) -> Engine {
        let folder = self.0.path().to_owned();
        let at = move |name: &str| folder.join(name).display().to_string();
        let state_dir = at("state");
        Engine::new("notes", move |stack| declare(stack, &at)).state_dir(state_dir)
    }

    pub fn engine(&self, declare: impl Fn(&Stack, At<'_>) + Send + Sync + 'static) -> Engine {
        self.keyless(declare).passphrase(PASSPHRASE)
    }
}

/// Applies, checks that the next plan is empty, and returns the plan as it was shown.
pub async fn converge(engine: &Engine) -> String {
    let plan = engine.plan().await.unwrap();
    let shown = plan.to_string();
    engine.apply(plan).await.unwrap();
    let next = engine.plan().await.unwrap();
    assert!(next.is_empty(), "{next}");
    shown
}
