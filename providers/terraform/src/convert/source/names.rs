//! The names of the files and the variables. None hides another that its function needs.

use std::collections::{BTreeMap, BTreeSet};

use kyku::tfstate::ProviderRef;

use crate::convert::configuration::module_of;
use crate::convert::groups::Groups;
use crate::generate::module_name;
use crate::generate::names::claim;

/// What every file or function has already.
const TAKEN: [&str; 10] = [
    "core",
    "infra",
    "kyku",
    "kyku_runtime",
    "kyku_terraform",
    "plain",
    "providers",
    "raw",
    "stack",
    "std",
];
/// Names that say nothing of a resource.
const BLAND: [&str; 5] = ["default", "example", "main", "self", "this"];

pub struct Names {
    /// The stem of each group's file.
    pub files: Vec<String>,
    /// Each provider's variable and type.
    pub scopes: BTreeMap<ProviderRef, (String, String)>,
    /// Each group's variable.
    pub groups: Vec<String>,
    /// The variables that any function may have.
    shared: BTreeSet<String>,
}

impl Names {
    pub fn new<'a>(groups: &Groups<'_>, providers: impl Iterator<Item = &'a ProviderRef>) -> Self {
        let reserved = || TAKEN.map(str::to_owned).into_iter().collect::<BTreeSet<_>>();
        let (mut stems, mut by_module) = (reserved(), BTreeMap::new());
        // The root comes first, and so has its own name.
        let modules: Vec<_> = groups
            .all
            .iter()
            .map(|it| it.members.first().map(|it| module_of(&it.address)).unwrap_or_default())
            .collect();
        for module in modules.iter().collect::<BTreeSet<_>>() {
            let stem =
                if module.is_empty() { "root".to_owned() } else { identifier(&module.join("_")) };
            by_module.insert(module, claim(&mut stems, &stem));
        }
        let files = modules.iter().map(|module| by_module[module].clone()).collect();
        let mut names =
            Self { files, scopes: BTreeMap::new(), groups: Vec::new(), shared: reserved() };
        for reference in providers {
            let Some(group) = groups.all.iter().find(|group| group.source == reference.source)
            else {
                continue;
            };
            let words =
                format!("{} {}", group.provider.name, reference.kyku_alias().unwrap_or_default());
            let variable = names.claim(&identifier(&words));
            names
                .scopes
                .insert(reference.clone(), (variable, group.provider.names.provider().ident));
        }
        names
    }

    pub fn claim(&mut self, name: &str) -> String {
        claim(&mut self.shared, name)
    }

    /// A block keeps its own name where that tells it from the others of its file.
    pub fn name_groups(&mut self, groups: &Groups<'_>) {
        let own = |group: &crate::convert::groups::Group<'_>| {
            group.address.rsplit('.').next().unwrap_or_default().to_owned()
        };
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for (group, file) in groups.all.iter().zip(&self.files) {
            *counts.entry((file, own(group))).or_default() += 1;
        }
        let mut taken: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
        for (group, file) in groups.all.iter().zip(&self.files) {
            let name = own(group);
            let noun =
                group.schema.name.split_once('_').map_or(&*group.schema.name, |(_, noun)| noun);
            let taken = taken.entry(file).or_insert_with(|| self.shared.clone());
            let words = if BLAND.contains(&name.as_str()) {
                noun.to_owned()
            } else if counts[&(file, name.clone())] > 1 || taken.contains(&identifier(&name)) {
                format!("{name} {noun}")
            } else {
                name
            };
            self.groups.push(claim(taken, &identifier(&words)));
        }
    }

    /// What a loop's variables must not hide.
    pub fn visible(&self, group: usize) -> BTreeSet<String> {
        let own =
            self.groups.iter().zip(&self.files).filter(|(_, file)| **file == self.files[group]);
        own.map(|(name, _)| name).chain(&self.shared).cloned().collect()
    }
}

/// A name in snake case that rustc takes with no warning.
pub fn identifier(text: &str) -> String {
    let words =
        text.split(|mark: char| !mark.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    module_name(&if name.starts_with(|mark: char| mark.is_ascii_alphabetic()) {
        name
    } else {
        format!("n{name}")
    })
}
