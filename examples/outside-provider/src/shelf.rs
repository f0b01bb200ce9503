//! A cloud that is a directory, whose objects are JSON files.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use kyku::config::Untyped;
use kyku::prelude::*;
use kyku::provider::{
    Api, ApiError, ApiResult, Attribute, Connect, Create, Created, Key, Kind, Listing, Mark,
    Naming, Object, Page, Pair, Part, Parts, Sample, Step, Target, Update, async_trait,
};
use kyku::{Json, Provider, value};
use serde_json::json;

/// A piece of text on the shelf.
#[derive(Resource)]
#[resource(outputs = NoteOutputs)]
pub struct Note {
    /// What it says.
    pub text: Text,
}

/// The outputs of a [`Note`].
#[derive(Clone, Outputs)]
pub struct NoteOutputs {
    /// Where its file is.
    pub path: Output<String>,
}

/// What the engine must know of a note: how each key changes, and what can be learnt of it.
static NOTE: Kind = Kind::new("note")
    .keys(&[
        Key::new("name").field("name").replaces(),
        Key::new("text").field("text").updates("write"),
    ])
    .attributes(&[Attribute::new("path", Sample::Text)])
    .identity(&["name"])
    .look_first();

#[derive(Clone)]
pub struct Shelf(PathBuf);

impl Shelf {
    pub fn at(directory: impl Into<PathBuf>) -> Self {
        Self(directory.into())
    }

    fn path(&self, name: &str) -> ApiResult<PathBuf> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(ApiError::fatal(format!("{name:?} is not a note's name"))
                .help("use letters, digits and `-`"));
        }
        Ok(self.0.join(name))
    }

    fn load(&self, name: &str) -> ApiResult<Option<Object>> {
        let path = self.path(name)?;
        let stored: Json = match fs::read(&path) {
            // Only "not found" means gone. Any other error stops the plan.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => serde_json::from_slice(&bytes?)?,
        };
        let mark = Mark::from_tags(
            stored["tags"].as_array().into_iter().flatten().filter_map(Json::as_str),
        );
        Ok(Some(
            Object::new(name, stored["note"].clone())
                .mark(mark)
                .attribute("path", path.display().to_string()),
        ))
    }

    /// The mark is written with the note, so a create that a crash cut short is found again.
    fn store(&self, name: &str, note: &Json, mark: &Mark) -> ApiResult<Step> {
        fs::create_dir_all(&self.0)?;
        fs::write(self.path(name)?, json!({ "note": note, "tags": mark.tags() }).to_string())?;
        Ok(Step::Done(self.load(name)?))
    }
}

#[async_trait]
impl Provider for Shelf {
    fn name(&self) -> &'static str {
        "shelf"
    }

    fn kinds(&self) -> Vec<&'static Kind> {
        vec![&NOTE]
    }

    fn pairs(&self) -> Vec<Pair> {
        vec![Pair::offered::<Self, Note>(&NOTE)]
    }

    async fn connect(&self, _: Connect) -> ApiResult<Arc<dyn Api>> {
        Ok(Arc::new(self.clone()))
    }
}

/// The pure half: it also runs for `validate` and in the sandbox.
impl Supports<Note> for Shelf {
    type CustomConfig = Untyped;

    fn lower(&self, note: &Note, parts: &mut Parts<'_>) -> Result<()> {
        let main = parts.main(Part::new(
            &NOTE,
            value!({ "name": parts.name(Naming::up_to(63)), "text": note.text }),
        ));
        parts.output("path", main.attribute("path"));
        Ok(())
    }
}

fn name(config: &Json) -> &str {
    config["name"].as_str().unwrap_or_default()
}

/// The I/O half: single calls, which the engine orders, journals and retries.
#[async_trait]
impl Api for Shelf {
    async fn list(&self, _: &Listing<'_>) -> ApiResult<Page> {
        let mut notes = Vec::new();
        if fs::exists(&self.0)? {
            for entry in fs::read_dir(&self.0)? {
                notes.extend(self.load(&entry?.file_name().to_string_lossy())?);
            }
        }
        Ok(Page::new(notes, None))
    }

    async fn read(&self, target: &Target<'_>) -> ApiResult<Option<Object>> {
        self.load(target.id)
    }

    async fn find(&self, _: &'static Kind, config: &Json) -> ApiResult<Option<Object>> {
        self.load(name(config))
    }

    async fn create(&self, create: &Create<'_>) -> ApiResult<Created> {
        Ok(Created::new(
            name(create.body),
            self.store(name(create.body), create.body, create.mark)?,
        ))
    }

    async fn update(&self, update: &Update<'_>) -> ApiResult<Step> {
        self.store(update.target.id, update.target.config, update.mark)
    }

    async fn mark(&self, target: &Target<'_>, observed: &Object, mark: &Mark) -> ApiResult<Step> {
        self.store(target.id, &observed.config, mark)
    }

    async fn delete(&self, target: &Target<'_>, _: &Object) -> ApiResult<Step> {
        fs::remove_file(self.path(target.id)?)?;
        Ok(Step::Done(None))
    }
}
