//! From a Terraform state to the Rust that declares its objects.
//!
//! Each value comes from the state, so that the first plan is empty. The `.tf` files, where they are
//! at hand, say what state cannot: which arguments were written, what each refers to, and the
//! providers' settings.
//!
//! | Step | Gives |
//! |---|---|
//! | `configuration`, `hcl` | what the `.tf` files say |
//! | `groups`, `probe` | each block's objects, in the provider's present schema |
//! | `arguments` | the values that were given, and not computed or defaulted |
//! | `secrets`, `references`, `declare` | each as an [`expr::Expr`] |
//! | `loops`, `source`, `render` | functions and files |

mod arguments;
pub mod configuration;
mod declare;
mod expr;
pub mod groups;
mod hcl;
mod loops;
mod probe;
mod references;
mod render;
mod secrets;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use kyku::Result;
use kyku::tfstate::File;

use self::configuration::Configuration;
use self::declare::Declarer;
use self::groups::Groups;
use self::probe::Probe;
use self::source::Source;
use crate::generate::names::TypeNames;
use crate::schema::ProviderSchema;

/// A provider that the state uses.
pub struct Provider {
    /// Its type, such as `aws`.
    pub name: String,
    pub schema: ProviderSchema,
    names: TypeNames,
    probe: Probe,
}

/// By `HOST/NAMESPACE/TYPE`, as the state has it.
pub type Providers = BTreeMap<String, Provider>;

impl Provider {
    /// With no `binary`, nothing is upgraded or validated, and no default is known.
    pub fn new(name: &str, schema: ProviderSchema, binary: Option<PathBuf>) -> Self {
        let names = TypeNames::new(name, &crate::generate::all_types(&schema));
        Self { name: name.to_owned(), schema, names, probe: Probe::new(binary) }
    }
}

/// What a person must read after a conversion.
#[derive(Default)]
pub struct Notes {
    /// Each address that is not declared, with the reason.
    pub left_out: BTreeMap<String, String>,
    pub todos: BTreeSet<Todo>,
    /// Whether a provider lacks a setting, so that a plan might ask the wrong server.
    pub lacks_settings: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Todo {
    /// A `.tf` file, or else an address.
    pub place: String,
    pub line: Option<usize>,
    pub text: String,
}

impl Notes {
    fn todo(&mut self, place: &str, line: Option<usize>, text: impl Into<String>) {
        self.todos.insert(Todo { place: place.to_owned(), line, text: text.into() });
    }
}

impl std::fmt::Display for Todo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.place, self.text)
    }
}

pub struct Conversion {
    /// By their paths in the crate.
    pub files: BTreeMap<String, String>,
    /// The types that the files use, by their provider's key in [`Providers`].
    pub types: BTreeMap<String, BTreeSet<String>>,
    pub notes: Notes,
    pub objects: usize,
    pub lookups: usize,
    pub references: usize,
    pub loops: usize,
}

/// Converts the objects within `selected`, or all if that is empty. `state` is left ready for the
/// stack's `import --terraform`: upgraded, and with the secrets that the Rust names.
pub async fn convert(
    state: &mut File,
    selected: &[String],
    providers: &Providers,
    configuration: &Configuration,
    stack: &str,
) -> Result<Conversion> {
    let mut notes = Notes::default();
    configuration.report(&mut notes);
    let groups = Groups::read(state, selected, providers, configuration, &mut notes).await;
    for provider in providers.values() {
        provider.probe.close().await;
    }
    let groups = groups?;
    let declared = Declarer::declare(&groups, state, configuration, &mut notes)?;
    let source = Source::write(&groups, &declared, &notes, stack);

    let mut types: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for group in &groups.all {
        types.entry(group.source.clone()).or_default().insert(group.type_name.clone());
    }
    let count = |is_data| {
        let of_mode = groups.all.iter().filter(|group| group.schema.is_data_source == is_data);
        of_mode.map(|group| group.members.len()).sum()
    };
    let (objects, lookups) = (count(false), count(true));
    state.kyku =
        Some(kyku::tfstate::Converted { secrets: declared.secrets, declarations: source.by_block });
    Ok(Conversion {
        files: source.files,
        types,
        notes,
        objects,
        lookups,
        references: declared.references,
        loops: source.loops,
    })
}
