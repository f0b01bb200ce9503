//! What `kyku init --from-terraform` and `kyku import --terraform` do before the crate's own `import`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kyku::tfstate::File;
use kyku::{Error, Result};

use super::Context;
use super::changes::Changes;
use super::console::count;
use super::manifest::Manifest;
use super::project::Project;
use crate::address::Address;
use crate::convert::configuration::Configuration;
use crate::convert::{Conversion, Provider, Providers, convert, groups};
use crate::lock::{Constraint, Pin};

/// A conversion whose files are not written yet.
pub struct Converted {
    conversion: Conversion,
    pins: BTreeMap<String, Pin>,
    providers: Providers,
}

/// Converts the objects of `state` within `selected`, or all if that is empty. `folder` has the `.tf`
/// files and the lock file, if anything does. It writes nothing but the cache.
pub fn run(
    state: &mut File,
    selected: &[String],
    folder: Option<&Path>,
    stack: &str,
) -> Result<Converted> {
    super::interruptible(async |context| {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let configuration =
            folder.map(|it| Configuration::read(it, variables)).transpose()?.unwrap_or_default();
        // A new crate has no lock, whatever crate it is made in.
        let project = if stack.is_empty() { Project::find()? } else { None };
        let (mut pins, mut providers, mut unlocked) =
            (BTreeMap::<String, Pin>::new(), Providers::new(), Vec::new());
        for source in groups::sources(state, selected)? {
            let address: Address = source.parse()?;
            if let Some(other) = pins.values().find(|it| it.address.name() == address.name()) {
                return Err(Error::new(format!("the state has both {} and {address}, and a crate can have only one provider of a name", other.address))
                    .help("move one part at a time, with `kyku import --terraform FILE ADDRESS`"));
            }
            let pin = match project.as_ref().and_then(|it| it.lock.get(&address)) {
                Some(pin) => pin.clone(),
                None => {
                    let version = locked_version(&configuration, &address);
                    let constraint =
                        version.map(str::parse).transpose()?.unwrap_or_else(Constraint::default);
                    let pin = context.pin_newest(&address, &constraint).await;
                    let pin =
                        pin.map_err(|error| error.context(format!("the state needs {address}")))?;
                    unlocked.extend(version.is_none().then(|| pin.to_string()));
                    pin
                }
            };
            providers.insert(source.clone(), context.provider(&pin).await?);
            pins.insert(source, pin);
        }
        for pin in unlocked {
            context.console.warn(format!(
                "no .terraform.lock.hcl gives a version, so the newest is taken: {pin}"
            ));
        }
        let conversion = convert(state, selected, &providers, &configuration, stack).await?;
        Ok(Converted { conversion, pins, providers })
    })
}

fn locked_version<'a>(configuration: &'a Configuration, address: &Address) -> Option<&'a str> {
    let is_it = |source: &str| source.parse().is_ok_and(|other| address.is_same(&other));
    configuration
        .versions
        .iter()
        .find(|(source, _)| is_it(source))
        .map(|(_, version)| version.as_str())
}

impl Context {
    async fn provider(&self, pin: &Pin) -> Result<Provider> {
        let schema = self.schema(pin).await?;
        let binary = self.cache.binary(pin, &self.source, &self.console).await?;
        Ok(Provider::new(pin.address.name(), schema, Some(binary)))
    }
}

impl Converted {
    /// The Rust, by its paths in the crate.
    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.conversion.files
    }

    /// Whether a plan might ask the wrong server, for want of a provider's setting.
    pub fn lacks_settings(&self) -> bool {
        self.conversion.notes.lacks_settings
    }

    /// Gives the crate at `root` its providers' types, its lock and its dependency.
    pub fn add_providers(&self, root: &Path) -> Result<()> {
        let (mut project, mut changes) = (Project::at(root.to_owned(), None)?, Changes::default());
        let mut addresses = Vec::new();
        for (source, types) in &self.conversion.types {
            let (pin, provider) = (&self.pins[source], &self.providers[source]);
            project.put(pin, &provider.schema, types, &mut changes)?;
            addresses.push(&pin.address);
        }
        if let Some(manifest) = Manifest::read(root)?.filter(|_| !addresses.is_empty()) {
            manifest.add_dependency(&mut changes)?;
            project.commit(changes, &addresses, None)?;
        }
        Ok(())
    }

    /// The commands that give the crate around the current directory the types that it lacks.
    pub fn missing_types(&self) -> Result<Vec<String>> {
        let project = Project::open()?;
        let mut commands = Vec::new();
        for (source, types) in &self.conversion.types {
            let pin = &self.pins[source];
            let present = project.types(&pin.address)?.unwrap_or_else(BTreeSet::new);
            let missing: Vec<_> = types.difference(&present).map(String::as_str).collect();
            if !missing.is_empty() {
                commands.push(format!(
                    "kyku provider add {} {} --version {}",
                    pin.address.short(),
                    missing.join(" "),
                    pin.version
                ));
            }
        }
        Ok(commands)
    }

    /// What was taken, what was not and why, and what is left to do. Each line is safe to print.
    pub fn summary(&self) -> Vec<String> {
        let Conversion { objects, lookups, references, loops, notes, .. } = &self.conversion;
        let mut lines = vec![format!(
            "Declared {} and {}, with {} and {}.",
            count(*objects, "object"),
            count(*lookups, "data source"),
            count(*references, "reference"),
            count(*loops, "loop"),
        )];
        if !notes.left_out.is_empty() {
            lines.extend([String::new(), "Not declared:".to_owned()]);
            lines.extend(
                notes.left_out.iter().map(|(address, reason)| format!("  {address}: {reason}")),
            );
        }
        if !notes.todos.is_empty() {
            lines.extend([String::new(), "Left to do:".to_owned()]);
            lines.extend(notes.todos.iter().map(|todo| format!("  {todo}")));
        }
        lines.iter().map(|line| super::console::escape(line)).collect()
    }
}
